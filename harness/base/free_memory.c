#include "base/free_memory.h"

#include "base/files.h"
#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *membership; /* what comes before the path in /proc/self/cgroup */
    const char *mount, *limit, *usage;
    const char *active_cache, *inactive_cache; /* counted as usage, but given up on demand */
} cgroup_version;

static const cgroup_version versions[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", "active_file ", "inactive_file "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_active_file ", "total_inactive_file "},
};

static double read_number(const char *folder, const char *name, const char *prefix, double absent)
{
    char *path = alloc_format("%s/%s", folder, name);
    char *text = file_line_after(path, prefix), *end = text;
    double value = text ? strtod(text, &end) : absent;
    bool found = end != text;
    free(text);
    free(path);
    return found ? value : absent;
}

static double room_from(const char *root, const cgroup_version *version, char *group)
{
    double room = INFINITY;
    for (char *cut = group + strlen(group); cut; cut = strrchr(group, '/')) {
        *cut = '\0';
        char *folder = alloc_format("%s%s%s", root, version->mount, group);
        double limit = read_number(folder, version->limit, "", INFINITY);
        if (limit < 0x1p62)
            room = fmin(room, limit - read_number(folder, version->usage, "", 0) +
                                  read_number(folder, "memory.stat", version->active_cache, 0) +
                                  read_number(folder, "memory.stat", version->inactive_cache, 0));
        free(folder);
    }
    return room;
}

double free_memory_bytes_under(const char *root)
{
    double room = 1024 * read_number(root, "proc/meminfo", "MemAvailable:", INFINITY);
    char *path = alloc_format("%s/proc/self/cgroup", root);
    char *groups = file_read(path, MIB, &(size_t){0}, &(error){0});
    for (char *rest = groups, *line; (line = strsep(&rest, "\n"));) {
        for (size_t i = 0; i < COUNT_OF(versions); i++) {
            char *found = strstr(line, versions[i].membership);
            if (found)
                room = fmin(room,
                            room_from(root, &versions[i], found + strlen(versions[i].membership)));
        }
    }
    free(groups);
    free(path);
    return fmax(room, 0);
}

double free_memory_bytes(void)
{
    return free_memory_bytes_under("");
}
