#include "render/refusals.h"

#include "render/terminal.h"

#include <stdlib.h>

enum { OTHER_CAUSES_SHOWN = 3 };

void refusals_add(refusal_list *list, const result_row *row)
{
    if (row->status == STATUS_UNAVAILABLE && !list->why_unavailable)
        list->why_unavailable = alloc_string(row_cause(row));
    if (row->status != STATUS_UNSUPPORTED)
        return;
    char *pattern = row_cause_pattern(row);
    size_t known = list->causes.count, index = hash_map_add(&list->causes, hash_text(0, pattern));
    free(pattern);
    if (index == known) {
        list->groups = alloc_grow(list->groups, known, sizeof *list->groups);
        list->groups[index] = (refusal_group){alloc_string(row_cause(row))};
    }
    list->groups[index].rows++;
}

static int commonest_first(const void *left, const void *right)
{
    const refusal_group *a = left, *b = right;
    return a->rows != b->rows ? (a->rows < b->rows ? 1 : -1) : strcmp(a->cause, b->cause);
}

/* A type or a direction that the kernel does not declare is no news to its author. Any other cause
 * may say what to do, so the first must not hide it. */
static void print_other_causes(const refusal_list *list, bool all)
{
    size_t count = list->causes.count - 1, shown = 0;
    refusal_group *others = alloc_copy(list->groups + 1, count, sizeof *others);
    qsort(others, count, sizeof *others, commonest_first);
    for (size_t i = 0; i < count; i++)
        if (all || (!cause_is_undeclared_kind(others[i].cause) && shown++ < OTHER_CAUSES_SHOWN))
            terminal_line(YELLOW, "  %" PRId64 " because: %s", others[i].rows, others[i].cause);
    if (shown > OTHER_CAUSES_SHOWN)
        terminal_line(YELLOW, "  --verbose shows the other causes");
    free(others);
}

void refusals_print(const refusal_list *list, const backend_tally *counts, bool all)
{
    int64_t unsupported = counts->statuses[STATUS_UNSUPPORTED];
    short_text left_out =
        text_short("left out %" PRId64 " case%s", unsupported, text_plural(unsupported));
    if (list->why_unavailable) {
        terminal_line(YELLOW, "%s is unavailable: %s", counts->label, list->why_unavailable);
    } else if (unsupported) {
        terminal_line(YELLOW, "%s %s; the first because: %s", counts->label,
                      backend_took_none(counts) ? "took no case" : left_out.text,
                      list->groups[0].cause);
        print_other_causes(list, all);
    }
}

void refusals_free(refusal_list *list)
{
    for (size_t i = 0; i < list->causes.count; i++)
        free(list->groups[i].cause);
    free(list->groups);
    free(list->why_unavailable);
    hash_map_free(&list->causes);
}
