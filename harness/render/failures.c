#include "render/failures.h"

#include "model/print.h"
#include "render/terminal.h"

#include <inttypes.h>
#include <stdlib.h>

enum { GROUPS_SHOWN = 3 };

void failures_add(failure_list *list, const char *case_name, const result_row *row)
{
    conv_problem problem;
    bool failed = status_is_failure(row->status);
    if (!row_problem(row, &problem))
        return;
    list->passed += !failed;
    if (!failed)
        return;
    list->cases = alloc_grow(list->cases, list->failed, sizeof *list->cases);
    list->cases[list->failed++] = (failed_case){problem, row->status};
    list->unrepeatable |= row_is(row, COLUMN_FAULT, fault_names[FAULT_REPEATABILITY]);
    char *key = row_cause_pattern(row);
    size_t index = 0;
    while (index < list->count && strcmp(list->groups[index].key, key) != 0)
        index++;
    if (index == list->count) {
        list->groups = alloc_grow(list->groups, list->count, sizeof *list->groups);
        list->groups[list->count++] = (failure_group){.key = alloc_string(key)};
    }
    failure_group *group = &list->groups[index];
    if (group->rows++ == 0 || problem_flops(&problem) < problem_flops(&group->problem)) {
        free(group->case_name);
        row_free(&group->row);
        group->case_name = alloc_string(case_name);
        group->problem = problem;
        group->row = row_copy(row);
    }
    free(key);
}

static int commonest_first(const void *left, const void *right)
{
    const failure_group *a = left, *b = right;
    if (!a->shrunk != !b->shrunk)
        return a->shrunk ? -1 : 1;
    return a->rows != b->rows ? (a->rows < b->rows ? 1 : -1) : strcmp(a->key, b->key);
}

size_t failures_rank(failure_list *list, bool all)
{
    if (list->count)
        qsort(list->groups, list->count, sizeof *list->groups, commonest_first);
    size_t shrunk = 0;
    while (shrunk < list->count && list->groups[shrunk].shrunk)
        shrunk++;
    size_t most = shrunk ? shrunk : GROUPS_SHOWN;
    return all || list->count < most ? list->count : most;
}

static void free_group(failure_group *group)
{
    free(group->key);
    free(group->shrunk);
    free(group->case_name);
    row_free(&group->row);
}

void failures_merge_equal(failure_list *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        failure_group *group = &list->groups[i], *twin = list->groups;
        while (twin < list->groups + kept && !problem_equal(&twin->problem, &group->problem))
            twin++;
        if (twin < list->groups + kept && group->shrunk) {
            twin->rows += group->rows;
            free_group(group);
        } else {
            list->groups[kept++] = *group;
        }
    }
    list->count = kept;
}

static void print_evidence(const char *evidence)
{
    for (size_t length; *evidence; evidence += length + 1) {
        length = strcspn(evidence, "\n");
        terminal_line(PLAIN, "    %.*s", (int)length, evidence);
    }
}

static void print_group(const failure_group *group, bool with_evidence)
{
    const result_row *row = &group->row;
    const char *fault = row_text(row, COLUMN_FAULT), *context = row_text(row, COLUMN_CONTEXT);
    char *yaml = problem_to_yaml(&group->problem);
    terminal_line(RED, "  %" PRId64 " %s%s%s: %s", group->rows, status_names[row->status],
                  *fault ? ", " : "", fault, row_cause(row));
    terminal_line(PLAIN, "    case %s, %s%s%s", group->case_name,
                  problem_dtype_name(&group->problem), *context ? ": " : "", context);
    if (with_evidence)
        print_evidence(row_text(row, COLUMN_EVIDENCE));
    if (group->shrunk) {
        terminal_line(PLAIN, "    the smallest case that fails, as a config:");
        terminal_line(PLAIN, "      cases:");
        terminal_line(PLAIN, "        - %s", yaml);
        terminal_line(PLAIN, "      # %s", group->shrunk);
    }
    terminal_line(PLAIN, "    reproduce: %s", row_text(row, COLUMN_REPRODUCE));
    if (with_evidence && *row_text(row, COLUMN_DEBUGGER))
        terminal_line(PLAIN, "    to debug it, add --in-process and put `%s` in front",
                      row_text(row, COLUMN_DEBUGGER));
    free(yaml);
}

static void print_traits(const string_list *traits)
{
    char words[512] = "";
    for (size_t i = 0; i < traits->count; i++)
        text_append(words, sizeof words, "%s%s",
                    !i                      ? ""
                    : i + 1 < traits->count ? ", "
                                            : " and ",
                    traits->items[i]);
    if (traits->count)
        terminal_line(PLAIN, "  every failing case has %s; those rerun without %s pass", words,
                      traits->count > 1 ? "any one of these" : "that");
}

void failures_print(failure_list *list, const char *backend, bool all)
{
    if (!list->count)
        return;
    int64_t rows_left = (int64_t)list->failed, ran = rows_left + (int64_t)list->passed;
    terminal_line(BOLD, "%s failed %zu of the %" PRId64 " case%s that it ran", backend,
                  list->failed, ran, text_plural(ran));
    print_traits(&list->traits);
    size_t shown = failures_rank(list, all);
    for (size_t i = 0; i < shown; i++) {
        print_group(&list->groups[i], all || i == 0);
        rows_left -= list->groups[i].rows;
    }
    if (rows_left)
        terminal_line(PLAIN, "  %" PRId64 " more in %zu other pattern%s; --verbose shows all",
                      rows_left, list->count - shown, text_plural((int64_t)(list->count - shown)));
    terminal_end_line();
}

void failures_free(failure_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free_group(&list->groups[i]);
    free(list->groups);
    free(list->cases);
    string_list_free(&list->traits);
    *list = (failure_list){0};
}
