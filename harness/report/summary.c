#include "report/summary.h"

#include "report/table.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FIXED_CASES_SHOWN = 10 };

void backend_record_add(backend_record *record, const char *case_name, const row *line)
{
    const outcome *result = line->outcome;
    bool failed = status_is_failure(result->status), passed = result->status == STATUS_PASS;
    if (failed && result->known) {
        record->known_failures++;
        return;
    }
    record->statuses[result->status]++;
    if (status_is_refusal(result->status) && !record->first_causes[result->status])
        record->first_causes[result->status] = alloc_string(result->cause);
    if (failed || passed)
        failures_add(&record->failures, case_name, line);
    if (passed && result->known)
        string_list_take(&record->fixed,
                         alloc_format("%s, %s (%s)", case_name,
                                      table_type_name(&line->item->problem).text, result->known));
    verdicts_add(&record->verdicts, case_name, line);
}

static int64_t rows_run(const backend_record *record)
{
    return record->failures.traits.failed + record->failures.traits.passed + record->known_failures;
}

bool backend_record_took_none(const backend_record *record)
{
    return record->statuses[STATUS_UNSUPPORTED] && !rows_run(record) &&
           !record->statuses[STATUS_SKIPPED];
}

void backend_record_free(backend_record *record)
{
    failures_free(&record->failures);
    verdicts_free(&record->verdicts);
    string_list_free(&record->fixed);
    for (int status = 0; status < STATUS_COUNT; status++)
        free(record->first_causes[status]);
}

static void print_fixed(const backend *runner, const string_list *fixed)
{
    if (fixed->count)
        terminal_line(YELLOW, "%s passes %zu case%s that --known-failures lists:", runner->label,
                      fixed->count, text_plural((int64_t)fixed->count));
    for (size_t i = 0; i < fixed->count && i < FIXED_CASES_SHOWN; i++)
        terminal_line(YELLOW, "  %s", fixed->items[i]);
    if (fixed->count > FIXED_CASES_SHOWN)
        terminal_line(YELLOW, "  and %zu more", fixed->count - FIXED_CASES_SHOWN);
}

/* Says why a backend left cases out, and whether that leaves the job undone. */
static exit_code account_for(const backend *runner, const backend_record *record)
{
    int64_t unavailable = record->statuses[STATUS_UNAVAILABLE];
    int64_t unsupported = record->statuses[STATUS_UNSUPPORTED];
    bool took_none = backend_record_took_none(record) && !record->takes_other_shards;
    if (unavailable)
        terminal_line(YELLOW, "%s is unavailable: %s", runner->label,
                      record->first_causes[STATUS_UNAVAILABLE]);
    else if (unsupported)
        terminal_line(YELLOW, "%s %s; the first because: %s", runner->label,
                      took_none ? "took no case"
                                : text_short("left out %" PRId64 " case%s", unsupported,
                                             text_plural(unsupported))
                                      .text,
                      record->first_causes[STATUS_UNSUPPORTED]);
    print_fixed(runner, &record->fixed);
    if (record->failures.count)
        return EXIT_KERNEL_FAILED;
    bool undone = record->statuses[STATUS_SKIPPED] || (runner->named && (unavailable || took_none));
    return undone ? EXIT_NOT_DONE : EXIT_PASSED;
}

exit_code summary_print(const backend_record *records, const backend_list *backends,
                        exit_code sofar)
{
    static const char *const words[STATUS_COUNT] = {
        "passed",      "failed",      "crashed", "timed out", "returned an error",
        "unsupported", "unavailable", "skipped"};
    exit_code code = sofar;
    int64_t statuses[STATUS_COUNT] = {0}, verdicts[VERDICT_COUNT] = {0}, ran = 0, known = 0;
    for (size_t i = 0; i < backends->count; i++) {
        const backend *runner = &backends->items[i];
        code = exit_code_join(code, account_for(runner, &records[i]));
        ran += runner->peer_only ? 0 : rows_run(&records[i]);
        known += records[i].known_failures;
        for (int status = 0; status < STATUS_COUNT; status++)
            statuses[status] += records[i].statuses[status];
        for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
            verdicts[verdict] += records[i].verdicts.counts[verdict];
    }
    char line[512] = "";
    for (int status = 0; status < STATUS_COUNT; status++)
        if (statuses[status] || status <= STATUS_FAIL)
            text_append(line, sizeof line, "%s%" PRId64 " %s", status ? ", " : "", statuses[status],
                        words[status]);
    if (known)
        text_append(line, sizeof line, ", %" PRId64 " known failure%s", known, text_plural(known));
    const char *separator = "; ";
    for (int verdict = VERDICT_SAME; verdict < VERDICT_COUNT; verdict++) {
        if (!verdicts[verdict])
            continue;
        text_append(line, sizeof line, "%s%" PRId64 " %s", separator, verdicts[verdict],
                    verdict_names[verdict]);
        separator = ", ";
    }
    code = exit_code_join(code, ran ? EXIT_PASSED : EXIT_NOT_DONE);
    terminal_line(code ? RED : GREEN, "%s%s", ran ? "Summary: " : "Nothing ran: ", line);
    return code;
}
