#include "session/commands/commands.h"

#include "base/interrupt.h"
#include "check/bound.h"
#include "check/footprint.h"
#include "check/given.h"
#include "render/terminal.h"
#include "session/reproduce.h"
#include "session/session.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define LABEL "external"

typedef struct {
    exchange_folder *items;
    size_t count;
} folder_list;

/* Why a folder cannot be judged here, though nothing is wrong with it. */
static bool can_judge(session *work, const exchange_folder *each, error *err)
{
    return footprint_allows_one(&work->verifier, &each->described.item.problem,
                                each->described.layout, err);
}

/* Every file is read once before anything is judged, so that bad input stops the run at its start.
 */
static bool open_all(session *work, folder_list *folders, error *err)
{
    const invocation *given = work->given;
    string_list paths = {0};
    bool ok = given->operands.count ||
              error_fail(err, "check needs a folder, such as one that export wrote");
    for (size_t i = 0; ok && i < given->operands.count; i++)
        ok = folders_find(given->operands.items[i], &paths, err);
    folders->items = alloc_zeroed(paths.count, sizeof *folders->items);
    convrig_layout layout = exchange_layout(given->backends.files);
    for (; ok && folders->count < paths.count && !interrupt_requested(); folders->count++) {
        exchange_folder *next = &folders->items[folders->count];
        ok = folder_open(paths.items[folders->count],
                         given->backends.files.layout == LAYOUT_NOT_GIVEN ? NULL : &layout, next,
                         err) &&
             (!can_judge(work, next, &(error){0}) || folder_load(next, err));
        folder_unload(next);
    }
    string_list_free(&paths);
    return ok;
}

static outcome judge_one(session *work, exchange_folder *each)
{
    const folder_case *described = &each->described;
    const conv_problem *problem = &described->item.problem;
    outcome result = outcome_start();
    error err;
    char *declined = folder_declined(each->path, problem);
    if (declined)
        outcome_set(&result, STATUS_UNSUPPORTED, FAULT_NONE, "%s", declined);
    else if (!can_judge(work, each, &err) || !folder_load(each, &err))
        outcome_set(&result, STATUS_SKIPPED, FAULT_NONE, "%s", err.message);
    else if (!each->has_output)
        outcome_set(&result, STATUS_SKIPPED, FAULT_NONE,
                    "no output to check: %s/%s.npy is missing; " DECLINED_FILE
                    " in its place declines the case",
                    each->path, problem_tensor_name(problem, problem_output(problem)));
    else
        result = check_given(&work->verifier,
                             &(given_tensors){problem, each->tensors,
                                              described->generated ? &described->data : NULL,
                                              described->seed},
                             (uint32_t)work->given->backends.files.math);
    free(declined);
    folder_unload(each);
    return result;
}

/* The lowest decides a case. The exact fill comes first because it tells logic from precision. */
static int rank_of(const outcome *result)
{
    if (result->status == STATUS_FAIL)
        return result->fault == FAULT_PRECISION;
    return result->status == STATUS_UNSUPPORTED ? 2 : result->status == STATUS_SKIPPED ? 3 : 4;
}

static void join(outcome *sofar, outcome *next)
{
    if (rank_of(next) < rank_of(sofar)) {
        outcome earlier = *sofar;
        *sofar = *next;
        *next = earlier;
    }
    if (sofar->status == STATUS_PASS && next->status == STATUS_PASS) {
        sofar->error_ratio = fmax(sofar->error_ratio, next->error_ratio);
        sofar->max_abs_error = fmax(sofar->max_abs_error, next->max_abs_error);
        sofar->by_checksums |= next->by_checksums;
        if (*next->context)
            text_set(sofar->context, sizeof sofar->context, "%s", next->context);
    }
    outcome_free(next);
}

/* The fills of one exported case make one row. */
static bool same_case(const folder_case *a, const folder_case *b)
{
    return a->generated && b->generated && a->seed == b->seed && a->layout == b->layout &&
           problem_equal(&a->item.problem, &b->item.problem) &&
           strcmp(a->item.name, b->item.name) == 0 && strcmp(a->item.suite, b->item.suite) == 0;
}

static bool has_fill(const exchange_folder *folders, size_t count, const fill *wanted)
{
    for (size_t i = 0; i < count; i++)
        if (folders[i].described.data.kind == wanted->kind &&
            folders[i].described.data.round == wanted->round &&
            folders[i].described.data.negated == wanted->negated)
            return true;
    return false;
}

/* Declared math loosens the usual fills, and without its own a logic fault would get through.
 * Returns whether any other fill is absent. */
static bool require_fills(const exchange_folder *folders, size_t count, uint32_t math,
                          outcome *result)
{
    const conv_problem *problem = &folders->described.item.problem;
    trial_list trials = trials_to_export(problem);
    bool absent = false;
    for (const trial *each = trials.items; each < trials.items + trials.count; each++) {
        if (!bound_applies(problem, each->data.kind, math) || has_fill(folders, count, &each->data))
            continue;
        absent = true;
        if (fill_has_rounds(each->data.kind) && result->status == STATUS_PASS)
            outcome_set(
                result, STATUS_SKIPPED, FAULT_NONE,
                "this math cannot be judged without the %s fill; export again with --math %s",
                fill_name(&each->data).text, names_of_bits(math_names, math, ",").text);
    }
    return absent;
}

static bool report_one(session *work, const folder_case *described, const outcome *result,
                       const char *folder)
{
    result_row row = session_row(work, &described->item, LABEL, result);
    row_set_text(&row, COLUMN_SEED, text_short("%" PRIu64, described->seed).text);
    reproduce_set_folder(&row, work->given, folder);
    return report_case(&work->report, &row, 1, false);
}

static bool check_all(session *work, const folder_list *folders)
{
    bool go_on = true, own_tensors = false, fills_absent = false;
    for (size_t first = 0, end; go_on && first < folders->count; first = end) {
        const folder_case *described = &folders->items[first].described;
        progress_show((double)first / (double)folders->count, described->item.name);
        outcome result = judge_one(work, &folders->items[first]);
        const char *deciding = folders->items[first].path;
        bool any_passed = result.status == STATUS_PASS;
        for (end = first + 1;
             end < folders->count && same_case(described, &folders->items[end].described); end++) {
            outcome next = judge_one(work, &folders->items[end]);
            deciding = rank_of(&next) < rank_of(&result) ? folders->items[end].path : deciding;
            any_passed |= next.status == STATUS_PASS;
            join(&result, &next);
        }
        /* Otherwise a kernel could decline just the values that it gets wrong. */
        if (any_passed && result.status == STATUS_UNSUPPORTED)
            outcome_set(&result, STATUS_ERROR, FAULT_NONE,
                        "it declined %s, but has an output in another folder of that case",
                        deciding);
        if (described->generated && result.status == STATUS_PASS)
            fills_absent |= require_fills(&folders->items[first], end - first,
                                          (uint32_t)work->given->backends.files.math, &result);
        own_tensors |= result.status == STATUS_PASS && *result.context;
        go_on = !interrupt_requested() && report_one(work, described, &result, deciding);
        outcome_free(&result);
    }
    if (own_tensors)
        string_list_add(&work->notes,
                        "Some tensors are your own, so the bound was widened for sums "
                        "that share a sign. Exported ones are judged more strictly.");
    if (fills_absent)
        string_list_add(&work->notes,
                        "Some cases lack folders that export wrote, and were judged on the rest.");
    return go_on && !interrupt_requested();
}

static exit_code report_on(session *work, const folder_list *folders)
{
    case_list cases = {alloc_zeroed(folders->count, sizeof(conv_case)), folders->count};
    for (size_t i = 0; i < folders->count; i++)
        cases.items[i] = folders->items[i].described.item;
    exit_code code = session_open_report(work, &cases);
    terminal_widen(&work->report.view.table.backend_width, LABEL);
    free(cases.items);
    return code ? code : session_finish(work, check_all(work, folders));
}

exit_code command_check(const invocation *given)
{
    folder_list folders = {0};
    session work;
    error err;
    exit_code code = session_start(&work, given);
    code = code ? code : session_choose_reference(&work);
    if (!code && !open_all(&work, &folders, &err))
        code = error_print(&err, EXIT_BAD_INPUT);
    code = code ? code : report_on(&work, &folders);
    session_free(&work);
    for (size_t i = 0; i < folders.count; i++)
        folder_close(&folders.items[i]);
    free(folders.items);
    return code;
}
