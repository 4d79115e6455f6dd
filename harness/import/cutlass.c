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

/* From after the program's name to where the shell or Markdown takes over. */
static span options_of(span rest)
{
    static const char *const ends[] = {PROGRAM, "|", " >", " 2>", ";", " &", " #", "`"};
    span_skip_prefix(&rest, ".exe");
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        rest = span_before(rest, ends[i]);
    return rest;
}

/* The first arguments that are printed before the next command, or nothing. */
static span first_printed(span rest)
{
    rest = span_before(rest, PROGRAM);
    rest.at = span_before(rest, PRINTED).end;
    return take_command(&rest);
}

/* A line may have several, as in `make cutlass_profiler && ./cutlass_profiler`. */
static bool read_line(span line, span after, const char *place, layer_set *layers, error *err)
{
    bool is_typed = span_holds(line, PROGRAM);
    span printed = is_typed ? first_printed(after) : span_of("");
    while (span_skip_past(&line, is_typed ? PROGRAM : "Arguments:")) {
        span options = options_of(line);
        if (!span_holds(options, "="))
            continue;
        note_other_words(options, place, layers);
        if (!cutlass_read_options(options, printed, place, layers, err))
            return false;
    }
    return true;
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
        } else if (!read_line(whole, rest, place.text, layers, err)) {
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

/* `above` is the number of the file's lines before the text. */
static bool read_table(const char *path, span text, size_t above, layer_set *layers, error *err)
{
    static const char *const names[] = {"Disposition", "conv_kind", "Activation", NULL};
    csv_table table;
    char *name = above ? alloc_format("%s, after line %zu", path, above) : alloc_string(path);
    bool ok = csv_table_read(&table, name, text.at, (size_t)(text.end - text.at),
                             &(csv_expectation){names, 3}, err);
    free(name);
    for (size_t r = 0; ok && r < table.row_count; r++) {
        size_t line = above + table.rows[r].line;
        text_buffer options;
        FILE *out = text_buffer_open(&options);
        for (size_t i = 0; i < table.column_count; i++)
            if (!csv_says_missing(table.rows[r].cells[i]))
                print_option(out, table.header.cells[i], table.rows[r].cells[i]);
        ok = cutlass_read_options(span_of(text_buffer_close(&options)), span_of(""),
                                  text_short("line %zu", line).text, layers, err);
        free(options.text);
        if (!ok)
            error_locate(err, path, line, 1);
    }
    csv_table_free(&table);
    return ok;
}

static bool is_header(span line)
{
    char *text = alloc_checked(strndup(line.at, (size_t)(line.end - line.at)));
    bool has_columns = strcasestr(text, "Disposition") && strcasestr(text, "conv_kind") &&
                       strcasestr(text, "Activation") && !strchr(text, '=');
    free(text);
    return has_columns;
}

static size_t count_separators(span line)
{
    size_t count = 0;
    for (; line.at < line.end; line.at++)
        count += strchr(",;\t", *line.at) != NULL;
    return count;
}

/* The profiler prints its CSV after its other output, so a terminal's text can hold several. One
 * ends with its last whole row, or with a cut one right after that. */
static bool take_table(span *rest, span *table)
{
    do {
        if (!span_next_word(rest, "\n", table))
            return false;
    } while (!is_header(*table));
    size_t enough = count_separators(*table) / 2;
    for (span ahead = *rest, line; span_next_word(&ahead, "\n", &line) && !is_header(line);) {
        size_t count = starts_command(line) ? 0 : count_separators(line);
        if (count > enough || (count && line.at == rest->at + 1))
            *rest = ahead;
    }
    table->end = rest->at + (rest->at < rest->end);
    return true;
}

bool import_cutlass(const char *path, const char *text, layer_set *layers, error *err)
{
    line_counter lines = {text, 1};
    bool ok = read_commands(path, text, layers, err);
    for (span rest = span_of(text), table; ok && take_table(&rest, &table);) {
        line_counter_place(&lines, table.at);
        ok = read_table(path, table, lines.line - 1, layers, err);
    }
    return ok;
}

bool looks_like_cutlass(const char *text)
{
    span whole = span_of(text), table;
    return strstr(text, PRINTED) ||
           (strstr(text, PROGRAM) && strstr(strstr(text, PROGRAM), "--")) ||
           (strcasestr(text, "conv_kind") && take_table(&whole, &table));
}
