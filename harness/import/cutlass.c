/* cutlass_profiler's commands, the arguments that it prints, and its CSV of results. */
#include "import/cutlass.h"
#include "import/import.h"

#include "base/csv.h"
#include "base/text_buffer.h"

#include <ctype.h>
#include <stdlib.h>

static const char PROGRAM[] = "cutlass_profiler", PRINTED[] = "Arguments: --conv_kind";
/* The starts of the options that choose a kernel or say how to profile it. */
static const char OTHER_OPTIONS[] =
    "accum alpha append cluster compute- cta_ device dist enable- epsilon eq error- function "
    "ignore- "
    "initialization- inst iterator_ junit- kernels library- llc- max min mode nonzero- op output "
    "print- profiling- providers report- save- seed sleep- sm- sort- split stages tags testlist- "
    "threadblock- use- verbose verification- warmup- warp workspace-";
static const char READ_OPTIONS[] =
    " Activation Filter Output conv_kind conv_mode beta epilogue::alpha epilogue::beta ";

static bool is_option(span word)
{
    if (!span_skip_prefix(&word, "--"))
        return false;
    span name = span_before(word, "="), starts = span_of(OTHER_OPTIONS);
    if (cutlass_is_size(name) ||
        strstr(READ_OPTIONS, text_short(" %s ", span_text(name).text).text))
        return word.end > name.end + 1;
    for (span start; span_next_word(&starts, " ", &start);)
        if (span_starts_with(name, span_text(start).text))
            return true;
    return false;
}

/* The profiler ignores them too, so a mistyped size would take its default in silence. */
static void note_other_words(span text, const char *place, layer_set *layers)
{
    for (span word; span_next_word(&text, " \t\n\\", &word);) {
        span_skip(&word, "\"'");
        if (word.at < word.end && !is_option(word))
            layers_remark(layers, NOTED,
                          "ignored the words that are not cutlass_profiler's options",
                          text_short("%s in %s", span_text(word).text, place).text, 1);
    }
}

static bool starts_command(span line)
{
    return span_holds(line, PROGRAM) || span_holds(line, PRINTED);
}

static bool has_options(span line)
{
    for (span word; span_next_word(&line, " \t\\\"'", &word);)
        if (is_option(word))
            return true;
    return false;
}

/* A line, and if it starts a command, those that continue it with more options. */
static span take_command(span *rest)
{
    span whole = span_before(*rest, "\n"), line = whole;
    for (bool continues = starts_command(whole);; whole.end = line.end) {
        *rest = span_after(*rest, "\n");
        bool joins = span_ends_in_backslash(line);
        line = span_before(*rest, "\n");
        if (!continues || rest->at == rest->end || starts_command(line) ||
            !(joins || has_options(line)))
            return whole;
    }
}

/* From the program's name to where the shell or Markdown takes over. */
static span options_of(span line)
{
    static const char *const ends[] = {"|", " >", " 2>", ";", " &", " #", "`"};
    line = span_after(line, span_holds(line, PROGRAM) ? PROGRAM : "Arguments:");
    span_skip_prefix(&line, ".exe");
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        line = span_before(line, ends[i]);
    return line;
}

static bool read_commands(const char *path, const char *text, layer_set *layers, error *err)
{
    line_counter lines = {text, 1};
    for (span rest = span_of(text); rest.at < rest.end;) {
        span whole = take_command(&rest);
        if (!has_options(whole))
            continue;
        short_text place = line_counter_place(&lines, whole.at);
        if (!starts_command(whole)) {
            layers_remark(layers, NOTED, "ignored the options that belong to no command",
                          place.text, 1);
            continue;
        }
        span options = options_of(whole);
        if (!span_holds(options, "="))
            continue;
        note_other_words(options, place.text, layers);
        if (!cutlass_read_options(options, place.text, layers, err)) {
            error_locate(err, path, lines.line, 1);
            return false;
        }
    }
    return true;
}

/* The columns are named as the options are. A spreadsheet may have changed the letter case, and
 * pandas writes whole numbers as 3.0 in a column with empty cells. */
static void print_option(FILE *out, const char *column, const char *cell)
{
    short_text name = text_short("%s", column);
    for (char *at = name.text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (strstr(" activation filter output ", text_short(" %s ", name.text).text))
        *name.text = (char)toupper((unsigned char)*name.text);
    int length = (int)strlen(cell) - (text_has_suffix(cell, ".0") ? 2 : 0);
    /* This column names a kernel, where the option names its kind. */
    if (*cell && strcmp(name.text, "operation") != 0)
        fprintf(out, "--%s=%.*s ", name.text, length, cell);
}

static bool read_results(const char *path, const char *text, layer_set *layers, error *err)
{
    static const char *const names[] = {"Disposition", "conv_kind", "Activation", NULL};
    csv_table table;
    if (!csv_table_read(&table, path, text, strlen(text), &(csv_expectation){names, 3}, err))
        return false;
    bool ok = true;
    for (const csv_record *row = table.rows; ok && row < table.rows + table.row_count; row++) {
        text_buffer options;
        FILE *out = text_buffer_open(&options);
        for (size_t i = 0; i < table.column_count; i++)
            print_option(out, table.header.cells[i], row->cells[i]);
        ok = cutlass_read_options(span_of(text_buffer_close(&options)),
                                  text_short("line %zu", row->line).text, layers, err);
        free(options.text);
        if (!ok)
            error_locate(err, path, row->line, 1);
    }
    csv_table_free(&table);
    return ok;
}

static bool is_results(const char *text)
{
    const char *start = strcasestr(text, "Disposition");
    if (!start)
        return false;
    while (start > text && start[-1] != '\n')
        start--;
    char *header = alloc_checked(strndup(start, strcspn(start, "\n")));
    bool has_columns = strcasestr(header, "conv_kind") && strcasestr(header, "Activation");
    free(header);
    return has_columns;
}

bool import_cutlass(const char *path, const char *text, layer_set *layers, error *err)
{
    return (is_results(text) ? read_results : read_commands)(path, text, layers, err);
}

bool looks_like_cutlass(const char *text)
{
    return is_results(text) || strstr(text, PRINTED) ||
           (strstr(text, PROGRAM) && strstr(strstr(text, PROGRAM), "--"));
}
