#include "runner/processor_name.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

/* On Arm, Linux gives no model, but the numbers of the core's maker and of its part. */
static const struct {
    long implementer, part;
    const char *name;
} arm_cores[] = {{0x41, 0xd08, "Arm Cortex-A72"},        {0x41, 0xd0b, "Arm Cortex-A76"},
                 {0x41, 0xd0c, "Arm Neoverse N1"},       {0x41, 0xd40, "Arm Neoverse V1"},
                 {0x41, 0xd42, "Arm Cortex-A78AE"},      {0x41, 0xd49, "Arm Neoverse N2"},
                 {0x41, 0xd4f, "Arm Neoverse V2"},       {0x41, 0xd84, "Arm Neoverse V3"},
                 {0x41, 0xd8e, "Arm Neoverse N3"},       {0x46, 0x001, "Fujitsu A64FX"},
                 {0x48, 0xd01, "HiSilicon Kunpeng 920"}, {0xc0, 0xac3, "AmpereOne"}};

/* hwloc describes the whole machine in place of its packages where it cannot tell those apart. */
static const char *fact(hwloc_topology_t topology, const char *name)
{
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *value = package ? hwloc_obj_get_info_by_name(package, name) : NULL;
    return value ? value : hwloc_obj_get_info_by_name(hwloc_get_root_obj(topology), name);
}

short_text processor_name(hwloc_topology_t topology)
{
    const char *implementer = fact(topology, "CPUImplementer"), *part = fact(topology, "CPUPart");
    if (implementer && part) {
        for (size_t i = 0; i < COUNT_OF(arm_cores); i++)
            if (arm_cores[i].implementer == strtol(implementer, NULL, 0) &&
                arm_cores[i].part == strtol(part, NULL, 0))
                return text_short("%s", arm_cores[i].name);
        return text_short("Arm implementer %s, part %s", implementer, part);
    }
    const char *model = fact(topology, "CPUModel");
    short_text name = text_short("%s", model ? model : "CPU");
    for (size_t end = strlen(name.text); end && name.text[end - 1] == ' ';)
        name.text[--end] = '\0';
    return name;
}
