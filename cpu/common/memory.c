#include "common/memory.h"

#include "common/numbers.h"
#include "common/options.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { KIB = 1024 };

/* Returns the first word of a sysfs file that describes a cache, or "". */
static const char *describe_cache(int index, const char *file, char word[16])
{
    char path[96];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cache/index%d/%s", sched_getcpu(),
             index, file);
    FILE *stream = fopen(path, "r");
    if (!stream || fscanf(stream, "%15s", word) != 1)
        *word = '\0';
    if (stream)
        fclose(stream);
    return word;
}

/* Reads sysfs, because on AMD sysconf gives the sum of all the package's last-level caches. */
cache_sizes caches_for(const char *options)
{
    if (option_is_set(options, "caches=tiny"))
        return (cache_sizes){4 * KIB, 4 * KIB, 4 * KIB};
    cache_sizes found = {32 * KIB, 512 * KIB, 0};
    char word[16];
    for (int index = 0; *describe_cache(index, "level", word); index++) {
        long level = strtol(word, NULL, 10);
        int64_t bytes = strtol(describe_cache(index, "size", word), NULL, 10) * KIB;
        if (bytes <= 0 || strcmp(describe_cache(index, "type", word), "Instruction") == 0)
            continue;
        if (level == 1)
            found.level1 = bytes;
        if (level == 2)
            found.level2 = bytes;
        found.last = max(found.last, bytes);
    }
    if (found.last < found.level2)
        found.last = 16 * found.level2;
    return found;
}

void *allocate_packed(size_t bytes)
{
    size_t alignment = suits_huge_pages(bytes) ? HUGE_PAGE : CACHE_LINE;
    size_t rounded = (bytes / alignment + 1) * alignment;
    void *memory = aligned_alloc(alignment, rounded);
    if (memory && alignment == HUGE_PAGE)
        madvise(memory, rounded, MADV_HUGEPAGE);
    return memory ? memset(memory, 0, bytes) : NULL;
}
