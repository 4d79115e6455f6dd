#include "session/fuzz/settings.h"

#include "base/hash.h"
#include "config/config.h"
#include "model/print.h"

#include <stdlib.h>

/* A list of types or directions makes several. */
static bool cases_with(const char *settings, const conv_problem *shape, case_list *cases,
                       error *err)
{
    char *yaml = problem_to_yaml(shape);
    bool ok = config_load_case(yaml, &(config_overrides){.settings = settings}, cases, err);
    free(yaml);
    return ok;
}

bool settings_apply(const char *settings, conv_problem *shape, error *err)
{
    if (!settings)
        return true;
    case_list cases = {0};
    bool ok = cases_with(settings, shape, &cases, err);
    size_t chosen = ok ? hash_bytes(0, shape, sizeof *shape) % cases.count : 0;
    for (size_t i = 0; ok && i < cases.count; i++)
        chosen = problem_equal(&cases.items[i].problem, shape) ? i : chosen;
    if (ok)
        *shape = cases.items[chosen].problem;
    case_list_free(&cases);
    return ok;
}

bool settings_hold(const char *settings, const conv_problem *shape)
{
    conv_problem changed = *shape;
    return settings_apply(settings, &changed, &(error){0}) && problem_equal(&changed, shape);
}
