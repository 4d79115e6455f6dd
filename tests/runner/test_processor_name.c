/* The names of processors that this machine need not have. */
#include "shell.h"

#include "runner/processor_name.h"

static void expect_name(const char *expected, const char *const *facts)
{
    hwloc_topology_t topology;
    assert_int_equal(hwloc_topology_init(&topology), 0);
    assert_int_equal(hwloc_topology_set_synthetic(topology, "package:1 core:1 pu:1"), 0);
    assert_int_equal(hwloc_topology_load(topology), 0);
    for (; *facts; facts += 2)
        hwloc_obj_add_info(hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0), facts[0],
                           facts[1]);
    assert_string_equal(processor_name(topology).text, expected);
    hwloc_topology_destroy(topology);
}

static void a_processor_is_named_by_its_model_or_its_numbers(void **state)
{
    expect_name("Some 64-Core", (const char *[]){"CPUModel", "Some 64-Core  ", NULL});
    expect_name("Arm Neoverse V2",
                (const char *[]){"CPUImplementer", "0x41", "CPUPart", "0xd4f", NULL});
    expect_name("Arm implementer 0x61, part 0x022",
                (const char *[]){"CPUImplementer", "0x61", "CPUPart", "0x022", NULL});
    expect_name("CPU", (const char *[]){NULL});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_processor_is_named_by_its_model_or_its_numbers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
