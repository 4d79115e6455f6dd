#include "model/cases.h"

#include <fnmatch.h>
#include <stdlib.h>

static void case_free(conv_case *item)
{
    free(item->suite);
    free(item->name);
}

bool case_matches_any(const conv_case *item, const string_list *globs)
{
    char *full_name = alloc_format("%s/%s", item->suite, item->name);
    /* PyTorch's ONNX exporter starts every name with a slash. */
    const char *relative_name = item->name + (*item->name == '/');
    bool matches = false;
    for (size_t i = 0; i < globs->count && !matches; i++) {
        const char *glob = globs->items[i];
        /* A name such as "conv[0]" must be selectable as it is printed. */
        matches = strcmp(glob, item->name) == 0 || fnmatch(glob, item->name, 0) == 0 ||
                  fnmatch(glob, relative_name, 0) == 0 ||
                  (strchr(glob, '/') && fnmatch(glob, full_name, 0) == 0);
    }
    free(full_name);
    return matches;
}

void case_list_select(case_list *cases, const string_list *filters, const string_list *exclusions)
{
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++) {
        conv_case *item = &cases->items[i];
        if ((!filters->count || case_matches_any(item, filters)) &&
            !case_matches_any(item, exclusions))
            cases->items[kept++] = *item;
        else
            case_free(item);
    }
    cases->count = kept;
}

conv_case *case_list_add(case_list *cases, const char *suite, const char *name,
                         const conv_problem *problem, int64_t count)
{
    cases->items = alloc_grow(cases->items, cases->count, sizeof *cases->items);
    cases->items[cases->count++] =
        (conv_case){alloc_string(suite), alloc_string(name), *problem, count};
    return &cases->items[cases->count - 1];
}

void case_list_free(case_list *cases)
{
    for (size_t i = 0; i < cases->count; i++)
        case_free(&cases->items[i]);
    free(cases->items);
    *cases = (case_list){0};
}
