#include "runner/trace/record.h"

#include "base/text.h"

#include <link.h>
#include <math.h>
#include <string.h>

enum { MOST_SWITCH_CASES = 256 };

typedef struct {
    uintptr_t start, size, first_place;
} address_range;

typedef struct {
    uint8_t *counts;
    size_t count;
    const uintptr_t *table; /* an address and flags for each counter, or NULL */
} counter_array;

static trace *recording;
static address_range ranges[MOST_TRACED_LIBRARIES];
static size_t range_count;
static counter_array counters[MOST_TRACED_LIBRARIES];
static size_t counter_array_count;

#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#define REPLACE(word, expected, value)                                                             \
    __atomic_compare_exchange_n(&(word), &(expected), value, false, __ATOMIC_RELAXED,              \
                                __ATOMIC_RELAXED)

static inline uint32_t place_of(uintptr_t address)
{
    for (size_t i = 0; i < range_count; i++)
        if (address - ranges[i].start < ranges[i].size)
            return (uint32_t)(address - ranges[i].start + ranges[i].first_place);
    return 0;
}

static void note_slot(uint32_t *count, uint32_t *used, uint32_t most, uint32_t slot)
{
    uint32_t index = __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
    if (index < most)
        used[index] = slot;
}

__attribute__((noinline)) static void add_block(trace *into, uint32_t place)
{
    for (uint32_t slot = place % BLOCK_SLOTS; LOAD(into->block_count) < MOST_BLOCKS;
         slot = (slot + 1) % BLOCK_SLOTS) {
        uint32_t held = LOAD(into->blocks[slot]);
        if (!held && REPLACE(into->blocks[slot], held, place))
            note_slot(&into->block_count, into->used_blocks, MOST_BLOCKS, slot);
        if (!held || held == place)
            return;
    }
}

/* A block that is known costs only loads, so threads do not take cache lines from each other. */
static inline void record_block(uintptr_t address)
{
    trace *into = recording;
    uint32_t place = into ? place_of(address) : 0;
    if (place && LOAD(into->blocks[place % BLOCK_SLOTS]) != place)
        add_block(into, place);
}

static traced_comparison *find_comparison(trace *in, uint64_t site)
{
    for (uint32_t slot = (uint32_t)(site + (site >> 32) * 1021) % COMPARISON_SLOTS;;
         slot = (slot + 1) % COMPARISON_SLOTS) {
        uint64_t held = LOAD(in->comparisons[slot].site);
        if (held != site && LOAD(in->comparison_count) >= MOST_COMPARISONS)
            return NULL;
        if (!held && REPLACE(in->comparisons[slot].site, held, site))
            note_slot(&in->comparison_count, in->used_comparisons, MOST_COMPARISONS, slot);
        if (!held || held == site)
            return &in->comparisons[slot];
    }
}

/* Operands beyond 32 bits are pointers, or sizes that no fuzzed case could have. */
__attribute__((noinline)) static void add_comparison(uintptr_t address, uint64_t label,
                                                     int64_t left, int64_t right)
{
    uint32_t place = left == (int32_t)left && right == (int32_t)right ? place_of(address) : 0;
    traced_comparison *found = place ? find_comparison(recording, label << 32 | place) : NULL;
    if (!found)
        return;
    relation is = left < right ? LESS : left == right ? EQUAL : GREATER;
    uint64_t pair =
        operands_pack((int32_t)left, (uint32_t)(is == LESS ? right - left : left - right));
    for (uint64_t held = LOAD(found->closest[is]);
         pair > held && !REPLACE(found->closest[is], held, pair);)
        continue;
}

static inline bool comparing(void)
{
    return recording && recording->comparing;
}

/* Estimates of work or time are large. Most other numbers are elements of the tensors. */
static void add_real_comparison(uintptr_t address, double left, double right)
{
    if (fabs(left) < INT32_MAX && fabs(right) < INT32_MAX && fabs(left) + fabs(right) >= 1000)
        add_comparison(address, 0, (int64_t)left, (int64_t)right);
}

/* The names and the arguments of the callbacks are the compilers'. */
#define CALLBACK(name) __attribute__((visibility("default"))) void __sanitizer_cov_##name
#define CALLER ((uintptr_t)__builtin_return_address(0))

CALLBACK(trace_pc)(void)
{
    record_block(CALLER);
}

CALLBACK(trace_pc_guard)(const uint32_t *guard)
{
    (void)guard;
    record_block(CALLER);
}

#define COMPARISON(name, type)                                                                     \
    CALLBACK(name)(type left, type right)                                                          \
    {                                                                                              \
        if (comparing())                                                                           \
            add_comparison(CALLER, 0, left, right);                                                \
    }
COMPARISON(trace_cmp1, uint8_t)
COMPARISON(trace_cmp2, uint16_t)
COMPARISON(trace_cmp4, int32_t)
COMPARISON(trace_cmp8, int64_t)
COMPARISON(trace_const_cmp1, uint8_t)
COMPARISON(trace_const_cmp2, uint16_t)
COMPARISON(trace_const_cmp4, int32_t)
COMPARISON(trace_const_cmp8, int64_t)

CALLBACK(trace_cmpf)(float left, float right)
{
    if (comparing())
        add_real_comparison(CALLER, left, right);
}

CALLBACK(trace_cmpd)(double left, double right)
{
    if (comparing())
        add_real_comparison(CALLER, left, right);
}

/* `cases` has their count, their width, and then their values. */
CALLBACK(trace_switch)(int64_t value, const int64_t *cases)
{
    for (int64_t i = 0; comparing() && i < cases[0] && i < MOST_SWITCH_CASES; i++)
        add_comparison(CALLER, (uint64_t)i + 1, value, cases[2 + i]);
}

/* Each object file of a library may announce the same array. */
static void add_counters(uint8_t *start, const uint8_t *end)
{
    if (counter_array_count < MOST_TRACED_LIBRARIES &&
        !(counter_array_count && counters[counter_array_count - 1].counts == start))
        counters[counter_array_count++] = (counter_array){start, (size_t)(end - start)};
}

CALLBACK(8bit_counters_init)(uint8_t *start, const uint8_t *end)
{
    add_counters(start, end);
}

CALLBACK(bool_flag_init)(uint8_t *start, const uint8_t *end)
{
    add_counters(start, end);
}

CALLBACK(pcs_init)(const uintptr_t *start, const uintptr_t *end)
{
    counter_array *last = counter_array_count ? &counters[counter_array_count - 1] : NULL;
    if (last && !last->table && (size_t)(end - start) == 2 * last->count)
        last->table = start;
}

/* These say nothing of a shape. They are here so that the library loads. */
#define IGNORED(name)                                                                              \
    CALLBACK(name)(void)                                                                           \
    {                                                                                              \
    }
IGNORED(trace_pc_guard_init)
IGNORED(trace_pc_indir)
IGNORED(trace_div4)
IGNORED(trace_div8)
IGNORED(trace_gep)
IGNORED(cfs_init)
IGNORED(load1)
IGNORED(load2)
IGNORED(load4)
IGNORED(load8)
IGNORED(load16)
IGNORED(store1)
IGNORED(store2)
IGNORED(store4)
IGNORED(store8)
IGNORED(store16)

__attribute__((visibility("default"))) _Thread_local uintptr_t __sancov_lowest_stack;

void record_into(trace *memory)
{
    recording = memory;
}

static const void *pointer_to(uintptr_t address)
{
    return (const void *)address; /* NOLINT(performance-no-int-to-ptr): the loader gives numbers */
}

/* It names a callback, and is not a sanitizer's runtime, which defines them. */
static bool is_traced(const struct dl_phdr_info *library, const ElfW(Dyn) * entry)
{
    static const char callback[] = "__sanitizer_cov_", of_runtime[] = "__sanitizer_cov_dump";
    uintptr_t address = 0, size = 0;
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        address = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : address;
        size = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : size;
    }
    /* The loader relocates the entry, unless it is read-only. */
    const char *names =
        pointer_to(address < library->dlpi_addr ? library->dlpi_addr + address : address);
    return names && memmem(names, size, callback, strlen(callback)) &&
           !memmem(names, size, of_runtime, strlen(of_runtime));
}

static int add_library(struct dl_phdr_info *library, size_t info_size, void *next_place)
{
    (void)info_size;
    const ElfW(Dyn) *dynamic = NULL;
    uintptr_t size = 0, *first = next_place;
    for (const ElfW(Phdr) *part = library->dlpi_phdr;
         part < library->dlpi_phdr + library->dlpi_phnum; part++) {
        if (part->p_type == PT_LOAD)
            size = part->p_vaddr + part->p_memsz;
        if (part->p_type == PT_DYNAMIC)
            dynamic = pointer_to(library->dlpi_addr + part->p_vaddr);
    }
    if (!*library->dlpi_name || !is_traced(library, dynamic) || *first + size > UINT32_MAX)
        return 0;
    if (recording) {
        traced_library *entry = &recording->libraries[range_count];
        *entry = (traced_library){.first_place = (uint32_t)*first, .size = (uint32_t)size};
        text_set(entry->path, sizeof entry->path, "%s", library->dlpi_name);
    }
    ranges[range_count++] = (address_range){library->dlpi_addr, size, *first};
    *first += size;
    return range_count == MOST_TRACED_LIBRARIES;
}

/* Like a return address, it is one past a byte of the block. Without a table there is only the
 * counter's own address to tell the blocks apart. */
static uintptr_t address_of_counter(const counter_array *array, size_t index)
{
    return array->table ? array->table[2 * index] + 1 : (uintptr_t)(array->counts + index);
}

bool record_find_libraries(void)
{
    range_count = 0;
    dl_iterate_phdr(add_library, &(uintptr_t){1});
    if (!recording)
        return range_count > 0;
    uint32_t listed = 0;
    for (const counter_array *each = counters; each < counters + counter_array_count; each++)
        for (size_t i = 0; i < each->count && listed < MOST_BLOCKS; i++)
            recording->listed[listed++] = place_of(address_of_counter(each, i));
    recording->listed_count = listed;
    recording->library_count = (uint32_t)range_count;
    return range_count > 0;
}

void record_counters(void)
{
    for (size_t array = 0; recording && array < counter_array_count; array++) {
        const counter_array *each = &counters[array];
        for (size_t i = 0; i < each->count; i++) {
            if (each->counts[i])
                record_block(address_of_counter(each, i));
            each->counts[i] = 0;
        }
    }
}
