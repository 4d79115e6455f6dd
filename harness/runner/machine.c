#include "runner/machine.h"

#include "base/alloc.h"
#include "base/numbers.h"
#include "base/text.h"
#include "runner/processor_name.h"

#include <errno.h>
#include <hwloc.h>
#include <string.h>
#include <unistd.h>

static hwloc_obj_type_t core_type(hwloc_topology_t topology)
{
    return hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE) > 0 ? HWLOC_OBJ_CORE : HWLOC_OBJ_PU;
}

/* Takes one more hardware thread of each core, until there are `most`. */
static void take_round(hwloc_topology_t topology, hwloc_bitmap_t unused, hwloc_bitmap_t taken,
                       int most)
{
    for (hwloc_obj_t core = NULL;
         (core = hwloc_get_next_obj_by_type(topology, core_type(topology), core));) {
        int cpu = hwloc_bitmap_first(core->cpuset);
        while (cpu >= 0 && !hwloc_bitmap_isset(unused, (unsigned)cpu))
            cpu = hwloc_bitmap_next(core->cpuset, cpu);
        if (cpu >= 0 && hwloc_bitmap_weight(taken) < most) {
            hwloc_bitmap_set(taken, (unsigned)cpu);
            hwloc_bitmap_clr(unused, (unsigned)cpu);
        }
    }
}

static size_t cache_bytes_under(hwloc_obj_t object, hwloc_const_bitmap_t cpus)
{
    if (!hwloc_bitmap_intersects(object->cpuset, cpus))
        return 0;
    size_t bytes = hwloc_obj_type_is_dcache(object->type) ? object->attr->cache.size : 0;
    for (unsigned i = 0; i < object->arity; i++)
        bytes += cache_bytes_under(object->children[i], cpus);
    return bytes;
}

static void describe(hwloc_topology_t topology, hwloc_bitmap_t unused, hwloc_bitmap_t taken,
                     int threads, machine *found)
{
    if (hwloc_get_cpubind(topology, unused, HWLOC_CPUBIND_PROCESS) != 0)
        hwloc_bitmap_copy(unused, hwloc_topology_get_allowed_cpuset(topology));
    take_round(topology, unused, taken, threads ? threads : CPU_SETSIZE);
    for (int before = 0; before < hwloc_bitmap_weight(taken) && threads;) {
        before = hwloc_bitmap_weight(taken);
        take_round(topology, unused, taken, threads);
    }
    *found = (machine){.threads = threads ? threads : hwloc_bitmap_weight(taken),
                       .cache_bytes = cache_bytes_under(hwloc_get_root_obj(topology), taken)};
    for (int cpu = -1; (cpu = hwloc_bitmap_next(taken, cpu)) >= 0;)
        CPU_SET(cpu, &found->cpus);
    if (!found->cache_bytes)
        found->cache_bytes = 64 * MIB; /* some virtual machines hide their caches */

    text_set(found->processor, sizeof found->processor, "%s", processor_name(topology).text);
    gethostname(found->host, sizeof found->host - 1);
}

bool machine_describe(int threads, machine *found, error *err)
{
    alloc_check_room(16 * MIB);
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return error_fail(err, "hwloc cannot start: %s", strerror(errno));
    hwloc_bitmap_t unused = hwloc_bitmap_alloc(), taken = hwloc_bitmap_alloc();
    bool ok = unused && taken && hwloc_topology_load(topology) == 0;
    if (ok)
        describe(topology, unused, taken, threads, found);
    ok = (ok && CPU_COUNT(&found->cpus) > 0) ||
         error_fail(err, "hwloc finds no processor to run on");
    hwloc_bitmap_free(unused);
    hwloc_bitmap_free(taken);
    hwloc_topology_destroy(topology);
    return ok;
}
