#include "runner/elf_file.h"

#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef ElfW(Ehdr) elf_header;
typedef ElfW(Phdr) elf_segment;
typedef ElfW(Dyn) elf_entry;

typedef struct {
    char *bytes;
    size_t size;
    const elf_segment *segments, *end;
} elf_file;

static bool holds(const elf_file *file, uint64_t offset, uint64_t bytes)
{
    return offset <= file->size && bytes <= file->size - offset;
}

static bool find_segments(elf_file *file)
{
    const elf_header *header = (const elf_header *)file->bytes;
    if (!holds(file, 0, sizeof *header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phentsize != sizeof(elf_segment) ||
        !holds(file, header->e_phoff, header->e_phnum * sizeof(elf_segment)))
        return false;
    file->segments = (const elf_segment *)(file->bytes + header->e_phoff);
    file->end = file->segments + header->e_phnum;
    for (const elf_segment *each = file->segments; each < file->end; each++)
        if (!holds(file, each->p_offset, each->p_filesz))
            return false;
    return true;
}

static bool map_file(const char *path, bool writable, elf_file *file, error *err)
{
    int fd = open(path, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC);
    struct stat status;
    file->bytes = MAP_FAILED;
    if (fd >= 0 && fstat(fd, &status) == 0) {
        file->size = (size_t)status.st_size;
        file->bytes = mmap(NULL, file->size, PROT_READ | (writable ? PROT_WRITE : 0),
                           writable ? MAP_SHARED : MAP_PRIVATE, fd, 0);
    }
    bool ok = file->bytes != MAP_FAILED || error_fail(err, "%s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    if (ok && !find_segments(file)) {
        munmap(file->bytes, file->size);
        return error_fail(err, "%s is not a shared library", path);
    }
    return ok;
}

/* Hashes from `start` to `end`, around the file's header, its notes and its dynamic section. */
static uint64_t hash_span(const elf_file *file, uint64_t hash, size_t start, size_t end)
{
    for (size_t at = start ? start : sizeof(elf_header); at < end;) {
        size_t stop = end, resume = end;
        for (const elf_segment *each = file->segments; each < file->end; each++) {
            bool left_out = each->p_type == PT_DYNAMIC || each->p_type == PT_NOTE;
            if (left_out && each->p_filesz && each->p_offset >= at && each->p_offset < stop) {
                stop = each->p_offset;
                resume = stop + each->p_filesz;
            }
        }
        hash = hash_bytes(hash, file->bytes + at, stop - at);
        at = resume;
    }
    return hash;
}

bool elf_hash(const char *path, uint64_t *hash, error *err)
{
    elf_file file;
    if (!map_file(path, false, &file, err))
        return false;
    *hash = 0;
    for (const elf_segment *each = file.segments; each < file.end; each++)
        if (each->p_type == PT_LOAD)
            *hash = hash_span(&file, *hash, each->p_offset, each->p_offset + each->p_filesz);
    munmap(file.bytes, file.size);
    return true;
}

/* The string at a virtual address, or "". */
static const char *string_at(const elf_file *file, uint64_t address)
{
    for (const elf_segment *each = file->segments; each < file->end; each++) {
        uint64_t inside = address - each->p_vaddr;
        if (each->p_type == PT_LOAD && inside < each->p_filesz &&
            memchr(file->bytes + each->p_offset + inside, 0, each->p_filesz - inside))
            return file->bytes + each->p_offset + inside;
    }
    return "";
}

static void detach_entries(const elf_file *file, elf_entry *entries, size_t count)
{
    uint64_t strings = 0;
    for (size_t i = 0; i < count; i++)
        if (entries[i].d_tag == DT_STRTAB)
            strings = entries[i].d_un.d_ptr;
    for (elf_entry *each = entries; each < entries + count; each++) {
        /* RPATH is searched before LD_LIBRARY_PATH, and RUNPATH after it. */
        if (each->d_tag == DT_RPATH)
            each->d_tag = DT_RUNPATH;
        const char *needed =
            each->d_tag == DT_NEEDED ? string_at(file, strings + each->d_un.d_val) : "";
        const char *slash = strrchr(needed, '/');
        if (slash)
            each->d_un.d_val += (size_t)(slash + 1 - needed);
    }
}

bool elf_detach(const char *path, error *err)
{
    elf_file file;
    if (!map_file(path, true, &file, err))
        return false;
    for (const elf_segment *each = file.segments; each < file.end; each++)
        if (each->p_type == PT_DYNAMIC)
            detach_entries(&file, (elf_entry *)(file.bytes + each->p_offset),
                           each->p_filesz / sizeof(elf_entry));
    munmap(file.bytes, file.size);
    return true;
}
