#include "report/verdicts.h"

#include "base/files.h"
#include "base/hash.h"
#include "report/table.h"

#include <math.h>
#include <stdlib.h>

enum { LINES_SHOWN = 10 };

short_text verdict_change(double ratio)
{
    return text_short("%+.1f%%", 100 * (ratio - 1));
}

text_style verdict_style(verdict_kind verdict)
{
    if (verdict == VERDICT_SLOWER || verdict == VERDICT_LOST)
        return RED;
    return verdict == VERDICT_UNSURE ? YELLOW : verdict == VERDICT_FASTER ? GREEN : PLAIN;
}

void verdicts_add(verdict_record *record, const char *case_name, const row *line)
{
    const outcome *result = line->outcome;
    const baseline_result *versus = &result->versus;
    short_text type = table_type_name(&line->item->problem);
    record->counts[versus->verdict]++;
    if (versus->rounds) {
        record->ratios++;
        record->log_ratios += log(versus->ratio);
    }
    if (versus->baseline_absent && !record->why_absent)
        record->why_absent = outcome_detail(result);
    if (versus->verdict == VERDICT_LOST)
        string_list_take(&record->regressions,
                         alloc_format("lost: %s, %s: %s", case_name, type.text, result->cause));
    if (status_is_failure(versus->baseline_status) && !record->baseline_failures++)
        record->first_failure = outcome_detail(result);
    record->baseline_wrong += versus->baseline_status == STATUS_FAIL;
    bool slower = versus->verdict == VERDICT_SLOWER;
    if (slower || (versus->verdict == VERDICT_UNSURE && versus->low > 1))
        string_list_take(
            slower ? &record->regressions : &record->suspects,
            alloc_format("%s: %s, %s: %s in time (%s to %s), from %s to %s",
                         verdict_names[versus->verdict], case_name, type.text,
                         verdict_change(versus->ratio).text, verdict_change(versus->low).text,
                         verdict_change(versus->high).text, text_duration(versus->seconds).text,
                         text_duration(result->time.median).text));
}

/* What the distribution installs is expected on both sides. */
static bool is_system_library(const char *path)
{
    return strncmp(path, "/lib", 4) == 0 || strncmp(path, "/usr/lib", 8) == 0;
}

static void explain_libraries(const backend *runner, string_list *notes)
{
    const loaded_list *today = &runner->loaded, *earlier = &runner->baseline->loaded;
    if (!today->count || !earlier->count)
        return;
    bool same_module = today->items[0].hash == earlier->items[0].hash;
    if (loaded_hash(today) == loaded_hash(earlier))
        string_list_take(
            notes, alloc_format("%s and its baseline are the same code (%s), libraries included",
                                runner->label, hash_name(runner->code).text));
    for (const loaded_file *old = earlier->items + 1; old < earlier->items + earlier->count;
         old++) {
        const loaded_file *now = loaded_namesake(today, old);
        if (now && file_is_same(now->path, old->path) && !is_system_library(old->path))
            string_list_take(notes,
                             alloc_format("%s and its baseline both load %s, so a change in it is "
                                          "not seen; `convrig keep` copies such libraries",
                                          runner->label, old->path));
        else if (now && now->hash != old->hash && (same_module || is_system_library(now->path)))
            string_list_take(notes,
                             alloc_format("%s loads %s (%s), and its baseline %s (%s)",
                                          runner->label, now->path, hash_name(now->hash).text,
                                          old->path, hash_name(old->hash).text));
    }
}

void verdicts_explain(const verdict_record *record, const backend *runner, string_list *notes)
{
    if (runner->baseline)
        explain_libraries(runner, notes);
    else if (record->counts[VERDICT_NEW])
        string_list_take(notes, alloc_format("The baseline has no backend named %s, so it was "
                                             "compared with nothing",
                                             runner->facts.name));
    if (record->baseline_failures)
        string_list_take(notes, alloc_format("%s has %" PRId64
                                             " case%s that its baseline fails; in the first, %s",
                                             runner->label, record->baseline_failures,
                                             text_plural(record->baseline_failures),
                                             record->first_failure));
    if (record->why_absent)
        string_list_take(
            notes, alloc_format("%s could not be compared: %s", runner->label, record->why_absent));
}

static void print_some(const string_list *lines, text_style style, bool all)
{
    size_t shown = all || lines->count < LINES_SHOWN ? lines->count : LINES_SHOWN;
    for (size_t i = 0; i < shown; i++)
        terminal_line(style, "  %s", lines->items[i]);
    if (shown < lines->count)
        terminal_line(style, "  %zu more; --verbose shows all", lines->count - shown);
}

exit_code verdicts_print(const verdict_record *record, const backend *runner, bool all)
{
    char counts[256] = "";
    for (int verdict = VERDICT_SAME; verdict < VERDICT_COUNT; verdict++)
        if (record->counts[verdict])
            text_append(counts, sizeof counts, "%s%" PRId64 " %s", *counts ? ", " : "",
                        record->counts[verdict], verdict_names[verdict]);
    if (record->ratios > 1)
        text_append(counts, sizeof counts, "; %s in time (geometric mean)",
                    verdict_change(exp(record->log_ratios / (double)record->ratios)).text);
    if (*counts)
        terminal_line(BOLD, "%s against its baseline: %s", runner->label, counts);
    print_some(&record->regressions, RED, all);
    print_some(&record->suspects, YELLOW, all);
    /* A baseline that only ever crashes is broken, and would leave every night green. */
    bool broken = record->baseline_failures && !record->baseline_wrong && !record->ratios;
    return record->regressions.count      ? EXIT_SLOWER
           : record->why_absent || broken ? EXIT_NOT_DONE
                                          : EXIT_PASSED;
}

void verdicts_free(verdict_record *record)
{
    string_list_free(&record->regressions);
    string_list_free(&record->suspects);
    free(record->first_failure);
    free(record->why_absent);
}
