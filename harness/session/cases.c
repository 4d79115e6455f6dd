#include "session/cases.h"

static bool load_all(const invocation *given, case_list *cases, error *err)
{
    if (!given->operands.count && !given->inline_cases.count)
        return error_fail(err, "name a config or a suite, or give --case; try: convrig %s smoke",
                          given->command_name);
    for (size_t i = 0; i < given->operands.count; i++)
        if (!config_load(given->operands.items[i], &given->overrides, cases, NULL, err))
            return false;
    for (size_t i = 0; i < given->inline_cases.count; i++)
        if (!config_load_case(given->inline_cases.items[i], &given->overrides, cases, err))
            return false;
    return true;
}

exit_code load_all_shards(const invocation *given, case_list *cases)
{
    error err;
    if (!load_all(given, cases, &err))
        return error_print(&err, EXIT_BAD_INPUT);
    size_t loaded = cases->count;
    for (size_t i = 0; given->trials && i < loaded; i++)
        cases->items[i].few_trials = given->trials == TRIALS_FEW;
    case_list_select(cases, &given->filters, &given->exclusions);
    if (cases->count)
        return EXIT_PASSED;
    error_set(&err,
              "--filter and --exclude leave none of the %zu case%s; `convrig plan` lists names",
              loaded, text_plural((int64_t)loaded));
    return error_print(&err, EXIT_NOT_DONE);
}

exit_code load_cases(const invocation *given, case_list *cases)
{
    exit_code code = load_all_shards(given, cases);
    if (code)
        return code;
    case_list others = shard_split(given->shard, cases);
    error err;
    error_set(&err, "this shard is empty: there are only %zu cases", others.count);
    case_list_free(&others);
    return cases->count ? EXIT_PASSED : error_print(&err, EXIT_NOT_DONE);
}
