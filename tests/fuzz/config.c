/* Every case that a config yields prints as a config of the same problem. */
#include "target.h"

#include "config/config.h"
#include "model/print.h"

static void require_same_when_printed(const conv_problem *problem)
{
    char *yaml = problem_to_yaml(problem);
    case_list again = {0};
    error err;
    require(config_load_case(yaml, &(config_overrides){0}, &again, &err), err.message);
    require(again.count == 1 && problem_equal(&again.items->problem, problem),
            "a printed problem parses to itself");
    case_list_free(&again);
    free(yaml);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const config_overrides overrides[] = {
        {0}, {0}, {0}, {CONVRIG_F16, CONVRIG_BACKWARD_DATA, 3}};
    case_list cases = {0};
    error err = {0};
    bool ok = config_load(path_holding(data, size).text, &overrides[size % COUNT_OF(overrides)],
                          &cases, NULL, &err);
    require(ok ? cases.count > 0 : *err.message, "a config has cases, or a refusal has a cause");
    for (size_t i = 0; ok && i < cases.count; i += 1 + cases.count / 4)
        require_same_when_printed(&cases.items[i].problem);
    case_list_free(&cases);
    return 0;
}
