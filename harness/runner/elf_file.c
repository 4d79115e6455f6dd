#include "runner/elf_file.h"

#include "base/files.h"
#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

/* It is read by its segments, as the loader reads it, since a stripped one may have no sections. */
typedef struct {
    int fd;
    Elf *elf;
    const char *bytes;
    size_t size, segment_count;
} elf_file;

/* All zero unless it is of this type, and lies within the file. */
static GElf_Phdr segment_at(const elf_file *file, size_t index, GElf_Word type)
{
    GElf_Phdr found;
    bool ok = gelf_getphdr(file->elf, (int)index, &found) && found.p_type == type &&
              found.p_offset <= file->size && found.p_filesz <= file->size - found.p_offset;
    return ok ? found : (GElf_Phdr){0};
}

/* Close it either way. */
static bool open_elf(const char *path, int flags, elf_file *file, error *err)
{
    *file = (elf_file){open(path, flags | O_CLOEXEC)};
    if (file->fd < 0)
        return error_fail(err, "%s: %s", path, strerror(errno));
    elf_version(EV_CURRENT);
    errno = 0;
    file->elf = elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    file->bytes = elf_rawfile(file->elf, &file->size);
    if (file->bytes && elf_getphdrnum(file->elf, &file->segment_count) == 0)
        return true;
    alloc_check_errno();
    return error_fail(err, "%s is not a shared library", path);
}

static void close_elf(const elf_file *file)
{
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
}

/* Hashes from `start` to `end`, around the file's header, its notes and its dynamic section. */
static uint64_t hash_span(const elf_file *file, uint64_t hash, size_t start, size_t end)
{
    for (size_t at = start ? start : gelf_fsize(file->elf, ELF_T_EHDR, 1, EV_CURRENT); at < end;) {
        size_t stop = end, resume = end;
        for (size_t i = 0; i < 2 * file->segment_count; i++) {
            GElf_Phdr left_out = segment_at(file, i / 2, i % 2 ? PT_DYNAMIC : PT_NOTE);
            if (left_out.p_filesz && left_out.p_offset >= at && left_out.p_offset < stop) {
                stop = left_out.p_offset;
                resume = stop + left_out.p_filesz;
            }
        }
        hash = hash_bytes(hash, file->bytes + at, stop - at);
        at = resume;
    }
    return hash;
}

bool elf_code_hash(const char *path, uint64_t *hash, error *err)
{
    elf_file file;
    bool ok = open_elf(path, O_RDONLY, &file, err);
    *hash = 0;
    for (size_t i = 0; i < file.segment_count; i++) {
        GElf_Phdr loaded = segment_at(&file, i, PT_LOAD);
        *hash = hash_span(&file, *hash, loaded.p_offset, loaded.p_offset + loaded.p_filesz);
    }
    close_elf(&file);
    return ok;
}

/* The string at a virtual address, or "". */
static const char *string_at(const elf_file *file, uint64_t address)
{
    for (size_t i = 0; i < file->segment_count; i++) {
        GElf_Phdr loaded = segment_at(file, i, PT_LOAD);
        uint64_t inside = address - loaded.p_vaddr;
        if (inside < loaded.p_filesz &&
            memchr(file->bytes + loaded.p_offset + inside, 0, loaded.p_filesz - inside))
            return file->bytes + loaded.p_offset + inside;
    }
    return "";
}

static bool detach_entries(const elf_file *file, GElf_Phdr dynamic)
{
    Elf_Data *entries = alloc_checked(
        elf_getdata_rawchunk(file->elf, (int64_t)dynamic.p_offset, dynamic.p_filesz, ELF_T_DYN));
    GElf_Dyn entry;
    uint64_t strings = 0;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++)
        strings = entry.d_tag == DT_STRTAB ? entry.d_un.d_ptr : strings;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
        /* RPATH is searched before LD_LIBRARY_PATH, and RUNPATH after it. */
        entry.d_tag = entry.d_tag == DT_RPATH ? DT_RUNPATH : entry.d_tag;
        const char *needed =
            entry.d_tag == DT_NEEDED ? string_at(file, strings + entry.d_un.d_val) : "";
        entry.d_un.d_val += (size_t)(path_name(needed) - needed);
        gelf_update_dyn(entries, i, &entry);
    }
    return pwrite(file->fd, entries->d_buf, entries->d_size, (off_t)dynamic.p_offset) ==
           (ssize_t)entries->d_size;
}

bool elf_detach(const char *path, error *err)
{
    elf_file file;
    bool ok = open_elf(path, O_RDWR, &file, err);
    for (size_t i = 0; ok && i < file.segment_count; i++) {
        GElf_Phdr dynamic = segment_at(&file, i, PT_DYNAMIC);
        ok = !dynamic.p_filesz || detach_entries(&file, dynamic) ||
             error_fail(err, "cannot write %s: %s", path, strerror(errno));
    }
    close_elf(&file);
    return ok;
}
