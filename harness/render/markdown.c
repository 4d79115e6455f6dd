/* A summary that is short enough for a comment on a pull request. */
#include "render/summaries.h"

#include "base/file_write.h"
#include "base/files.h"
#include "base/hash_map.h"
#include "base/numbers.h"
#include "render/winner_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 20, LONGEST_NAME = 100, LONGEST_SENTENCE = 300 };

/* GitHub takes 65,536 characters; the rest is for the headings and the last row. */
enum { MOST_BYTES = 60000 };

/* As code, in which nothing is markup, a link or a mention. */
static void print_code(FILE *out, const char *whole, size_t longest, bool in_table)
{
    char text[LONGEST_SENTENCE];
    text_set(text, longest, "%s", whole);
    char *shown = text_escaped(text);
    size_t fence = *shown != '\0';
    for (const char *at = shown; *at; at++)
        if (strspn(at, "`") >= fence)
            fence = strspn(at, "`") + 1;
    for (size_t i = 0; i < fence; i++)
        fputc('`', out);
    fputs(fence > 1 ? " " : "", out);
    for (const char *at = shown; *at; at++) {
        /* Renderers disagree on a backslash before an escaped bar. */
        if (in_table && *at == '\\' && at[1] == '|')
            fputs("\\x5c", out);
        else
            fprintf(out, "%s%c", in_table && *at == '|' ? "\\" : "", *at);
    }
    fputs(fence > 1 ? " " : "", out);
    for (size_t i = 0; i < fence; i++)
        fputc('`', out);
    free(shown);
}

static void print_name_cell(FILE *out, const char *text)
{
    fputs("| ", out);
    print_code(out, text, LONGEST_NAME, true);
    fputc(' ', out);
}

/* A word joiner breaks up mentions, references and emoji, which a backslash does not. */
static void print_prose(FILE *out, const char *whole)
{
    char text[LONGEST_SENTENCE];
    text_set(text, sizeof text, "%s", whole);
    char *shown = text_escaped(text);
    for (const char *at = shown; *at; at++) {
        fprintf(out, "%s%c", strchr("\\`*_[]<>&~$|", *at) ? "\\" : "", *at);
        if ((strchr("@#:", *at) && at[1] != ' ') || strncasecmp(at, "www.", 4) == 0)
            fputs("&#8288;", out);
    }
    free(shown);
}

static double change_size(const result_row *row)
{
    double size = fabs(log(row_number(row, COLUMN_BASELINE_RATIO)));
    return isnan(size) ? 0 : size;
}

static int largest_change_first(const void *a, const void *b)
{
    const result_row *first = *(const result_row *const *)a,
                     *second = *(const result_row *const *)b;
    double difference = change_size(second) - change_size(first);
    return difference != 0 ? (difference > 0 ? 1 : -1) : (first > second) - (first < second);
}

static void print_row(FILE *out, const result_row *row, bool as_change)
{
    char *name = row_case_name(row);
    print_name_cell(out, name);
    free(name);
    print_name_cell(out, row_type_name(row).text);
    print_name_cell(out, row_text(row, COLUMN_BACKEND));
    if (as_change) {
        fprintf(out, "| %s | %s | %s |\n",
                microseconds_text(row_number(row, COLUMN_BASELINE_US)).text,
                microseconds_text(row_number(row, COLUMN_MEDIAN_US)).text, row_change(row).text);
        return;
    }
    print_name_cell(out, row_text(row, COLUMN_STATUS));
    fputs("| ", out);
    const char *known = row_text(row, COLUMN_KNOWN);
    print_code(out, *known ? known : row_text(row, COLUMN_DETAIL), LONGEST_SENTENCE, true);
    fputs(" |\n", out);
}

/* Whether item `index` of a list is printed. In place of the first that is not, it says so. */
static bool has_room(FILE *out, size_t index, size_t count, size_t most)
{
    bool room = index < most && ftell(out) < MOST_BYTES;
    if (!room && index < count)
        fprintf(out, "\nAnd %zu more.\n", count - index);
    return room && index < count;
}

static bool goes_on(FILE *out, size_t index, size_t count)
{
    return has_room(out, index, count, MOST_ROWS);
}

static void print_notes(FILE *out, const string_list *notes)
{
    for (size_t i = 0; goes_on(out, i, notes->count); i++) {
        fputs("\n> Note: ", out);
        print_prose(out, notes->items[i]);
        fputc('\n', out);
    }
}

/* The command is an indented block, in which nothing is markup, and is never cut short. */
static void print_command(FILE *out, const result_row *row)
{
    char *name = row_case_name(row);
    fputs("\nTo repeat ", out);
    print_code(out, name, LONGEST_NAME, false);
    free(name);
    fputs(", which slowed from ", out);
    print_code(out, row_baseline_name(row), LONGEST_NAME, false);
    fputs(" to ", out);
    print_code(out, row_build_name(row), LONGEST_NAME, false);
    fputs(":\n\n    ", out);
    text_print(out, row_text(row, COLUMN_REPRODUCE));
    fputc('\n', out);
}

/* FINDING_PASSED stands for the known failures that pass. */
static void print_section(FILE *out, const results *all, finding wanted, const char *title)
{
    const result_row **rows = alloc_zeroed(all->count, sizeof(const result_row *));
    size_t count = 0;
    for (const result_row *row = all->rows; row < all->rows + all->count; row++)
        if (wanted == FINDING_PASSED ? row_is_fixed(row) : row_finding(row) == wanted)
            rows[count++] = row;
    qsort(rows, count, sizeof(const result_row *), largest_change_first);
    bool as_change =
        wanted == FINDING_SLOWER || wanted == FINDING_ACCEPTED || wanted == FINDING_FASTER;
    if (count)
        fprintf(out, "\n### %s\n\n| case | type | backend | %s |\n| --- | --- | --- | %s |\n",
                title, as_change ? "baseline | now | change in time" : "status | cause",
                as_change ? "---: | ---: | ---" : "--- | ---");
    for (size_t i = 0; goes_on(out, i, count); i++)
        print_row(out, rows[i], as_change);
    for (size_t i = 0; i < count && i < MOST_ROWS; i++)
        if (row_can_repeat_slowdown(rows[i]) &&
            (size_t)ftell(out) + strlen(row_text(rows[i], COLUMN_REPRODUCE)) < MOST_BYTES / 2)
            print_command(out, rows[i]);
    free(rows);
}

static void print_grid(FILE *out, const grid *table)
{
    fputc('\n', out);
    for (size_t i = 0; i < table->columns; i++)
        fprintf(out, "| %s ", table->titles[i]);
    fputs("|\n", out);
    for (size_t i = 0; i < table->columns; i++)
        fputs(table->kinds[i] == GRID_FIGURE ? "| ---: " : "| --- ", out);
    fputs("|\n", out);
    for (size_t line = 0; has_room(out, line, table->lines, SIZE_MAX); line++) {
        for (size_t i = 0; i < table->columns; i++) {
            const char *text = table->cells.items[line * table->columns + i];
            fputs("| ", out);
            if (table->kinds[i] == GRID_NAME)
                print_code(out, text, LONGEST_NAME, true);
            else
                print_prose(out, text);
            fputc(' ', out);
        }
        fputs("|\n", out);
    }
}

static void print_winners(FILE *out, const results *all)
{
    winner_tables tables = winner_tables_make(all);
    for (size_t i = 0; goes_on(out, i, tables.count); i++) {
        const winner_table *each = &tables.items[i];
        fputs("\n### ", out);
        print_prose(out, each->title);
        fputc('\n', out);
        print_grid(out, &each->totals);
        print_notes(out, &each->notes);
        print_grid(out, &each->layers);
    }
    winner_tables_free(&tables);
}

typedef struct {
    const result_row *first;
    size_t rows, passed, timed, compared;
    double log_gflops, log_ratios;
} backend_sum;

static void print_sum(FILE *out, const backend_sum *sum)
{
    print_name_cell(out, row_text(sum->first, COLUMN_BACKEND));
    print_name_cell(out, row_type_name(sum->first).text);
    fprintf(out, "| %zu of %zu | ", sum->passed, sum->rows);
    if (sum->timed)
        fprintf(out, "%.1f", exp(sum->log_gflops / (double)sum->timed));
    fputs(" | ", out);
    if (sum->compared)
        fprintf(out, "%+.1f%%", 100 * expm1(sum->log_ratios / (double)sum->compared));
    fputs(" |\n", out);
}

static void print_backends(FILE *out, const results *all)
{
    hash_map keys = {0};
    backend_sum *sums = alloc_zeroed(all->count, sizeof *sums);
    for (const result_row *row = all->rows; row < all->rows + all->count; row++) {
        uint64_t key = hash_text(0, row_text(row, COLUMN_BACKEND));
        backend_sum *sum = &sums[hash_map_add(&keys, hash_text(key, row_type_name(row).text))];
        double speed = log(row_number(row, COLUMN_GFLOPS));
        double ratio = log(row_number(row, COLUMN_BASELINE_RATIO));
        sum->first = sum->first ? sum->first : row;
        sum->rows++;
        sum->passed += row->status == STATUS_PASS;
        sum->timed += isfinite(speed) != 0;
        sum->log_gflops += isfinite(speed) ? speed : 0;
        sum->compared += isfinite(ratio) != 0;
        sum->log_ratios += isfinite(ratio) ? ratio : 0;
    }
    if (keys.count)
        fputs("\n### Backends\n\nSpeeds and changes are geometric means over each backend's own "
              "timed rows.\n\n| backend | type | passed | GFLOP/s | change in time |\n"
              "| --- | --- | ---: | ---: | ---: |\n",
              out);
    for (size_t i = 0; goes_on(out, i, keys.count); i++)
        print_sum(out, &sums[i]);
    free(sums);
    hash_map_free(&keys);
}

/* Lists the few values that a column takes. */
static void print_fact(FILE *out, const results *all, column_id which)
{
    enum { MOST_VALUES = 3 };
    hash_map seen = {0};
    for (const result_row *row = all->rows; row < all->rows + all->count; row++) {
        short_text digits;
        const char *value = row_spell(row, which, &digits);
        if (!*value || !hash_map_is_new(&seen, hash_text(0, value)) || seen.count > MOST_VALUES)
            continue;
        fputs(seen.count == 1 ? text_short("- %s: ", column_at(which).name).text : ", ", out);
        print_code(out, value, LONGEST_NAME, false);
    }
    if (seen.count)
        fputs(seen.count > MOST_VALUES ? " and others\n" : "\n", out);
    hash_map_free(&seen);
}

/* Other commands of a GitHub job write to the same file. */
static bool is_step_summary(const char *path)
{
    const char *shared = getenv("GITHUB_STEP_SUMMARY");
    return shared && file_is_same(shared, path);
}

bool markdown_write(const results *all, const char *path, error *err)
{
    static const column_id facts[] = {COLUMN_LABEL, COLUMN_BASELINE_LABEL, COLUMN_STARTED,
                                      COLUMN_HOST,  COLUMN_DEVICE,         COLUMN_THREADS};
    text_buffer summary;
    FILE *out = text_buffer_open(&summary);
    bool shared = is_step_summary(path);
    /* An empty line ends whatever block came before. */
    fputs(shared ? "\n\n" : "", out);
    char *headline = tally_headline(&all->tally);
    fprintf(out, "## convrig: %s\n\n", headline);
    free(headline);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        print_fact(out, all, facts[i]);
    string_list warnings = results_warnings(all);
    print_notes(out, &warnings);
    string_list_free(&warnings);
    print_section(out, all, FINDING_FAILED, "Failures");
    print_section(out, all, FINDING_LOST, "Lost: only the baseline takes them");
    print_section(out, all, FINDING_SLOWER, "Slower");
    print_section(out, all, FINDING_SKIPPED, "Not judged");
    print_section(out, all, FINDING_ACCEPTED, "Slower, and accepted as the new baseline");
    print_section(out, all, FINDING_FASTER, "Faster");
    print_section(out, all, FINDING_KNOWN, "Known failures");
    print_section(out, all, FINDING_PASSED, "Listed as known failures, but passed");
    print_winners(out, all);
    print_backends(out, all);
    bool ok = (shared ? file_append : file_write)(path, text_buffer_close(&summary), err);
    free(summary.text);
    return ok;
}
