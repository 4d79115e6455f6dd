/* The page: a template from page/, with the results inside it as JSON. page/data.js reads them. */
#include "render/summaries.h"

#include "base/file_write.h"
#include "model/print.h"
#include "render/winner_table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const unsigned char report_page[];

/* Without a '<', nothing in it can end the element that holds it. */
static void print_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (size_t length; *text; text += length ? length : 1) {
        length = text_character_length(text);
        if (!length || (unsigned char)*text < ' ')
            fprintf(out, "\\\\x%02x", (unsigned char)*text);
        else if (strchr("\"\\<>&", *text))
            fprintf(out, "\\u%04x", *text);
        else
            fwrite(text, 1, length, out);
    }
    fputc('"', out);
}

static void print_number(FILE *out, double value, int digits)
{
    if (isfinite(value))
        fprintf(out, "%.*g", digits, value);
    else
        fputs("null", out);
}

/* Frees `text`. */
static void print_made_string(FILE *out, char *text)
{
    print_string(out, text ? text : "");
    fputc(',', out);
    free(text);
}

static bool is_shown(column_id which)
{
    return which < COLUMN_PROBLEM && column_at(which).name && which != COLUMN_LOADED;
}

static void print_rows(FILE *out, const results *latest)
{
    fputs("\"columns\":[\"finding\",\"type\",\"shape\",\"yaml\",\"key\",\"time\"", out);
    for (column_id which = 0; which < COLUMN_END; which++)
        if (is_shown(which))
            fprintf(out, ",\"%s\"", column_at(which).name);
    fputs("],\n\"rows\":[", out);
    for (const result_row *row = latest->rows; row < latest->rows + latest->count; row++) {
        conv_problem problem;
        bool known = row_problem(row, &problem);
        fprintf(out, "%s\n[\"%s\",", row > latest->rows ? "," : "",
                finding_names[row_finding(row)]);
        print_made_string(out, alloc_string(row_type_name(row).text));
        print_made_string(out, known ? problem_name(&problem) : NULL);
        print_made_string(out, known ? problem_to_yaml(&problem) : NULL);
        fprintf(out, "\"%" PRIx64 "\",%.0f", row_case_key(row), row_time(row, COLUMN_STARTED));
        for (column_id which = 0; which < COLUMN_END; which++) {
            if (!is_shown(which))
                continue;
            fputc(',', out);
            if (which == COLUMN_STATUS && row->status < STATUS_COUNT)
                print_string(out, status_names[row->status]);
            else if (column_at(which).kind == CELL_TEXT)
                print_string(out, row_text(row, which));
            else
                print_number(out, row_number(row, which), 15);
        }
        fputc(']', out);
    }
    fputs("],\n", out);
}

static void print_runs(FILE *out, const history *past)
{
    fputs("\"runs\":[", out);
    for (size_t i = 0; past && i < past->run_keys.count; i++) {
        const history_run *run = &past->runs[i];
        fprintf(out,
                "%s\n{\"time\":%.0f,\"failed\":%" PRIu32 ",\"worse\":%" PRIu32
                ",\"undone\":%" PRIu32 ",\"accepted\":%" PRIu32 ",\"unsure\":%" PRIu32
                ",\"label\":",
                i ? "," : "", run->started, run->rows[FINDING_FAILED],
                run->rows[FINDING_SLOWER] + run->rows[FINDING_LOST],
                run->rows[FINDING_SKIPPED] + run->rows[FINDING_UNAVAILABLE],
                run->rows[FINDING_ACCEPTED], run->rows[FINDING_UNSURE]);
        print_string(out, run->label);
        fputc('}', out);
    }
    fputs("],\n", out);
}

/* Column by column, which takes a third of the room. */
static void print_series(FILE *out, const history_series *series)
{
    const history_point *points = series->points;
    bool has_ratios = false;
    fputs("{\"runs\":[", out);
    for (size_t i = 0; i < series->count; i++)
        fprintf(out, "%s%" PRIu32, i ? "," : "", points[i].run);
    fputs("],\"us\":[", out);
    for (size_t i = 0; i < series->count; i++) {
        fputs(i ? "," : "", out);
        print_number(out, points[i].median_us, points[i].median_us < 1e4F ? 4 : 6);
        has_ratios |= !isnan(points[i].ratio);
    }
    fputs("],\"ratios\":[", out);
    for (size_t i = 0; has_ratios && i < series->count; i++) {
        fputs(i ? "," : "", out);
        print_number(out, points[i].ratio, 4);
    }
    fputs("],\"marks\":[", out);
    const char *comma = "";
    for (size_t i = 0; i < series->count; i++) {
        bool failed = points[i].finding == FINDING_FAILED || points[i].finding == FINDING_KNOWN;
        if (!failed && !points[i].new_baseline && points[i].step == 0 &&
            points[i].accepted_change == 0)
            continue;
        fprintf(out, "%s{\"at\":%zu%s%s,\"step\":", comma, i, failed ? ",\"failed\":true" : "",
                points[i].new_baseline ? ",\"rebased\":true" : "");
        print_number(out, points[i].step, 4);
        if (points[i].accepted_change != 0)
            fprintf(out, ",\"accepted\":%.4g", points[i].accepted_change);
        if (points[i].new_baseline && isfinite(points[i].carried))
            fprintf(out, ",\"carried\":%.4g", points[i].carried);
        fputc('}', out);
        comma = ",";
    }
    fputs("]}", out);
}

static void print_strings(FILE *out, const char *key, const char *const *texts, size_t count)
{
    fprintf(out, "\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", out);
        print_string(out, texts[i]);
    }
    fputs("],", out);
}

static void print_list(FILE *out, const char *key, const string_list *list)
{
    print_strings(out, key, (const char *const *)list->items, list->count);
}

static void print_grid(FILE *out, const char *key, const grid *table)
{
    static const char *const kinds[] = {
        [GRID_NAME] = "name", [GRID_FIGURE] = "figure", [GRID_WORDS] = "words"};
    fprintf(out, "\"%s\":{", key);
    print_strings(out, "titles", table->titles, table->columns);
    print_list(out, "cells", &table->cells);
    fputs("\"kinds\":[", out);
    for (size_t i = 0; i < table->columns; i++)
        fprintf(out, "%s\"%s\"", i ? "," : "", kinds[table->kinds[i]]);
    fputs("]},", out);
}

static void print_tunings(FILE *out, const results *latest)
{
    winner_tables tables = winner_tables_make(latest);
    fprintf(out, "\n\"least_lead\":%g,\"tunings\":[", LEAST_LEAD);
    for (size_t i = 0; i < tables.count; i++) {
        fputs(i ? ",\n{" : "{", out);
        print_grid(out, "layers", &tables.items[i].layers);
        print_grid(out, "totals", &tables.items[i].totals);
        print_list(out, "notes", &tables.items[i].notes);
        fputs("\"title\":", out);
        print_string(out, tables.items[i].title);
        fputc('}', out);
    }
    fputs("],\n", out);
    winner_tables_free(&tables);
}

static void print_data(FILE *out, const results *latest, const history *past)
{
    fputs("{\"version\":\"" CONVRIG_VERSION "\",", out);
    string_list warnings = results_warnings(latest);
    print_list(out, "notes", &warnings);
    string_list_free(&warnings);
    print_tunings(out, latest);
    print_rows(out, latest);
    print_runs(out, past);
    fputs("\"series\":[", out);
    for (size_t i = 0; past && i < past->series_count; i++) {
        fputs(i ? ",\n" : "\n", out);
        print_series(out, &past->series[i]);
    }
    fputs("]}", out);
}

/* Copies the template up to `marker`, and returns what follows that. */
static const char *copy_until(FILE *out, const char *template, const char *marker)
{
    const char *found = strstr(template, marker);
    fwrite(template, 1, (size_t)(found - template), out);
    return found + strlen(marker);
}

bool html_write(const results *latest, const history *past, const char *path, error *err)
{
    char *headline = tally_headline(&latest->tally); /* holds no user's text */
    text_buffer page;
    FILE *out = text_buffer_open(&page);
    const char *rest = copy_until(out, (const char *)report_page, "@HEADLINE@");
    fputs(headline, out);
    rest = copy_until(out, rest, "@HEADLINE@");
    fputs(headline, out);
    rest = copy_until(out, rest, "@DATA@");
    print_data(out, latest, past);
    fputs(rest, out);
    free(headline);
    return file_write_buffer(path, &page, err);
}
