#include "runner/trace/blocks.h"

#include "base/alloc.h"
#include "base/hash_map.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const unsigned char *bytes;
    uint64_t address, size;
} machine_code;

enum { LONGEST_CALL = 6, CALL_WITH_ARGUMENT = 14 }; /* in bytes */

static void add_block(block_list *self, uint64_t address, bool reached)
{
    self->items = alloc_grow(self->items, self->count, sizeof *self->items);
    self->items[self->count++] = (code_block){address, reached};
}

void blocks_add(block_list *self, const traced_library *library, const uint32_t *places,
                size_t count, bool reached)
{
    for (size_t i = 0; i < count; i++)
        if (places[i] - library->first_place - 1 < library->size)
            add_block(self, places[i] - library->first_place - 1, reached);
}

/* Of the call whose last byte is at `address`: the function, or the slot that holds its address. 0
 * if no call ends there. */
static uint64_t target_of(const machine_code *code, uint64_t address)
{
    uint64_t offset = address - code->address;
    if (offset >= code->size || offset < LONGEST_CALL)
        return 0;
    int32_t word;
    const unsigned char *last_word = code->bytes + offset + 1 - sizeof word;
    memcpy(&word, last_word, sizeof word);
#if defined(__x86_64__)
    bool direct = last_word[-1] == 0xe8, by_slot = last_word[-2] == 0xff && last_word[-1] == 0x15;
    if (direct || by_slot)
        return address + 1 + (uint64_t)word;
#elif defined(__aarch64__)
    if (address % 4 == 3 && (uint32_t)word >> 26 == 0x25)
        return address - 3 + (uint64_t)((int32_t)((uint32_t)word << 6) >> 4);
#endif
    return 0;
}

/* A block that ends a function may jump to the callback, and is then seen at the caller's place. */
static uint64_t commonest_target(const block_list *self, const machine_code *code)
{
    hash_map targets = {0};
    uint64_t best = 0;
    size_t most = 0;
    for (size_t i = 0; i < self->count; i++) {
        uint64_t each = target_of(code, self->items[i].address);
        size_t count = each ? hash_map_count(&targets, each) : 0;
        best = count > most ? each : best;
        most = count > most ? count : most;
    }
    hash_map_free(&targets);
    return best;
}

static bool add_calls(block_list *self, const machine_code *code)
{
    uint64_t callback = commonest_target(self, code);
    if (!callback)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++)
        if (target_of(code, self->items[i].address) == callback)
            self->items[kept++] = self->items[i];
    self->count = kept;
    self->lead_bytes = CALL_WITH_ARGUMENT;
    for (uint64_t address = code->address; address < code->address + code->size; address++)
        if (target_of(code, address) == callback)
            add_block(self, address, false);
    return true;
}

static bool add_calls_in_file(block_list *self, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = fd >= 0 ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;
    size_t size = 0;
    const unsigned char *bytes = (const unsigned char *)elf_rawfile(elf, &size);
    bool found = false;
    GElf_Phdr part;
    for (int i = 0; bytes && !found && gelf_getphdr(elf, i, &part); i++)
        if (part.p_type == PT_LOAD && part.p_flags & PF_X && part.p_offset <= size &&
            part.p_filesz <= size - part.p_offset)
            found = add_calls(self,
                              &(machine_code){bytes + part.p_offset, part.p_vaddr, part.p_filesz});
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return found;
}

static int by_address(const void *left, const void *right)
{
    const code_block *a = left, *b = right;
    return a->address != b->address ? (a->address < b->address ? -1 : 1) : b->reached - a->reached;
}

bool blocks_complete(block_list *self, const char *path)
{
    if (!self->count)
        return false;
    bool listed = false;
    for (size_t i = 0; i < self->count; i++)
        listed |= !self->items[i].reached;
    bool complete = listed || add_calls_in_file(self, path);
    qsort(self->items, self->count, sizeof *self->items, by_address);
    size_t kept = 1;
    for (size_t i = 1; i < self->count; i++)
        if (self->items[i].address != self->items[kept - 1].address)
            self->items[kept++] = self->items[i];
    self->count = kept;
    return complete;
}
