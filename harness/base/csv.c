#include "base/csv.h"

#include "base/alloc.h"
#include "base/csv_writer.h"
#include "base/encoding.h"
#include "base/numbers.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_ABOVE_HEADER = 200, LONGEST_HEADER = 1 << 16 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Splits text into cells in place. */
typedef struct {
    char *at;
    size_t line;
    char separator;
} scanner;

typedef enum { MORE_CELLS, LINE_END, TEXT_END, OPEN_QUOTE } cell_end;

typedef struct {
    const char **cells;
    size_t count, filled; /* all its cells, and those up to the last that is not empty */
    size_t line;
    cell_end end;
} split_line;

static bool is_padding(const scanner *from, char c)
{
    return c == ' ' || (c == '\t' && from->separator != '\t');
}

static bool ends_line(const char *at)
{
    return *at == '\n' || (*at == '\r' && at[1] != '\n');
}

/* Copies what lies between quotes to `out`, and returns its end, or NULL if they never close. */
static char *unquote(scanner *from, char *out)
{
    for (char *at = from->at + 1; *at; *out++ = *at++) {
        if (*at == '"' && *++at != '"') {
            from->at = at;
            return out;
        }
        from->line += ends_line(at);
    }
    return NULL;
}

static cell_end next_cell(scanner *from, const char **cell)
{
    while (is_padding(from, *from->at))
        from->at++;
    char *start = from->at, *kept = *start == '"' ? unquote(from, start) : start, *end = kept;
    *cell = "";
    if (!kept)
        return OPEN_QUOTE;
    while (*from->at && *from->at != from->separator && *from->at != '\r' && *from->at != '\n')
        *end++ = *from->at++;
    while (end > kept && is_padding(from, end[-1]))
        end--;

    char stop = *from->at;
    from->at += stop == '\r' && from->at[1] == '\n' ? 2 : stop != '\0';
    from->line += stop == '\r' || stop == '\n';
    *end = '\0';
    *cell = start + (*start == '\'' && csv_needs_apostrophe(start + 1));
    return stop == from->separator ? MORE_CELLS : stop ? LINE_END : TEXT_END;
}

/* The caller frees `cells`. */
static split_line next_line(scanner *from)
{
    /* Joining files with cat leaves their marks in the middle. */
    if (strncmp(from->at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        from->at += strlen(BYTE_ORDER_MARK);
    split_line split = {.line = from->line};
    do {
        split.cells = alloc_grow(split.cells, split.count, sizeof *split.cells);
        split.end = next_cell(from, &split.cells[split.count]);
        if (*split.cells[split.count++])
            split.filled = split.count;
    } while (split.end == MORE_CELLS);
    return split;
}

static int folded(char c)
{
    return c == ' ' || c == '-' ? '_' : tolower((unsigned char)c);
}

bool csv_names_match(const char *cell, const char *name)
{
    cell += strspn(cell, " ");
    for (; *name; cell++, name++)
        if (folded(*cell) != folded(*name))
            return false;
    return cell[strspn(cell, " ")] == '\0';
}

uint64_t csv_name_hash(const char *name)
{
    uint64_t hash = random_at(0, 0);
    for (; *name; name++)
        hash = random_at(hash, (uint64_t)folded(*name));
    return hash;
}

bool csv_says_missing(const char *cell)
{
    static const char *const words[] = {"NA", "NaN", "N/A", "#N/A", "<NA>", "null", "None"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(cell, words[i]) == 0)
            return true;
    return false;
}

static bool is_expected(const char *cell, const csv_expectation *expected)
{
    for (const char *const *name = expected->names; *name; name++)
        if (csv_names_match(cell, *name))
            return true;
    return false;
}

static size_t count_expected(const split_line *split, const csv_expectation *expected)
{
    size_t count = 0;
    for (size_t i = 0; i < split->filled; i++)
        count += is_expected(split->cells[i], expected);
    return count;
}

/* Sets the separator under which this line has the most of the expected names, and counts them. */
static size_t try_as_header(scanner *from, const char *separators, const csv_expectation *expected)
{
    size_t most = 0;
    for (; *separators; separators++) {
        char *copy = alloc_checked(strndup(from->at, LONGEST_HEADER));
        split_line split = next_line(&(scanner){.at = copy, .separator = *separators});
        size_t count = count_expected(&split, expected);
        if (count > most) {
            most = count;
            from->separator = *separators;
        }
        free(split.cells);
        free(copy);
    }
    return most;
}

/* Goes line by line, so that a stray quote in a title does no harm. */
static bool find_header(scanner *from, const char *name, const csv_expectation *expected,
                        error *err)
{
    if (from->at[strspn(from->at, " \t\r\n")] == '\0')
        return error_fail(err, "%s is empty", name);
    char separators[] = ",;\t\0";
    for (; *from->at && from->line <= LINES_ABOVE_HEADER; from->line++) {
        const char *start = from->at + (*from->at == '"');
        if (strncasecmp(start, "sep=", 4) == 0 && ispunct((unsigned char)start[4]))
            separators[3] = start[4];
        else if (try_as_header(from, separators, expected) >= expected->least)
            return true;
        from->at += strcspn(from->at, "\r\n");
        from->at += *from->at == '\r';
        from->at += *from->at == '\n';
    }
    char names[160] = "";
    for (const char *const *each = expected->names; *each && strlen(names) < 80; each++)
        text_append(names, sizeof names, "%s%s", *names ? ", " : "", *each);
    return error_fail(err,
                      "%s has no header: no line has %zu of the columns %s, between commas, "
                      "semicolons or tabs",
                      name, expected->least, names);
}

static bool read_header(csv_table *table, scanner *from, const csv_expectation *expected,
                        error *err)
{
    split_line split = next_line(from);
    table->header = (csv_record){split.cells, split.line};
    table->column_count = split.filled;
    table->separator = from->separator;
    if (split.end == OPEN_QUOTE)
        return error_fail(err, "%s:%zu: a quote in the header is never closed", table->name,
                          split.line);
    for (const char *const *name = expected->names; *name; name++) {
        size_t count = 0;
        for (size_t i = 0; i < split.filled; i++)
            count += csv_names_match(split.cells[i], *name);
        if (count > 1)
            return error_fail(err, "%s:%zu: %zu columns are called '%s'", table->name, split.line,
                              count, *name);
    }
    return true;
}

static bool repeats_header(const csv_table *table, const split_line *split)
{
    bool same = split->filled == table->column_count;
    for (size_t i = 0; same && i < split->filled; i++)
        same = strcmp(split->cells[i], table->header.cells[i]) == 0;
    return same;
}

static bool check_row(const csv_table *table, const split_line *split,
                      const csv_expectation *expected, error *err)
{
    if (is_expected(split->cells[0], expected) &&
        count_expected(split, expected) > (split->filled + 1) / 2)
        return error_fail(err, "%s:%zu: a second header, with other columns than that on line %zu",
                          table->name, split->line, table->header.line);
    if (split->filled > table->column_count)
        return error_fail(err, "%s:%zu: this row has %zu cells, but the header has %zu%s",
                          table->name, split->line, split->filled, table->column_count,
                          table->separator == ',' ? "; a cell with a comma needs quotes" : "");
    return true;
}

static void add_row(csv_table *table, const split_line *split)
{
    const char **cells = alloc_zeroed(table->column_count, sizeof *cells);
    for (size_t i = 0; i < table->column_count; i++)
        cells[i] = i < split->count ? split->cells[i] : "";
    table->rows = alloc_grow(table->rows, table->row_count, sizeof *table->rows);
    table->rows[table->row_count++] = (csv_record){cells, split->line};
}

static bool read_rows(csv_table *table, scanner *from, bool cut_in_character,
                      const csv_expectation *expected, error *err)
{
    bool ended = text_has_suffix(from->at, "\n") || text_has_suffix(from->at, "\r");
    split_line last = {.end = LINE_END};
    size_t short_rows = 0;
    bool ok = true;
    while (ok && *from->at && last.end != OPEN_QUOTE) {
        split_line split = next_line(from);
        if (split.end == OPEN_QUOTE || (split.filled && !repeats_header(table, &split))) {
            ok = check_row(table, &split, expected, err);
            add_row(table, &split);
            short_rows += split.count < table->column_count;
            last = split;
        }
        free(split.cells);
    }
    if (!ok || !table->row_count)
        return ok;
    /* The lines that such a quote swallowed may be whole rows, which must not vanish. */
    if (last.end == OPEN_QUOTE && ended)
        return error_fail(err, "%s:%zu: a quote in this row is never closed", table->name,
                          last.line);
    /* Excel and people leave out the empty cells at the ends of rows, but not of one row alone. */
    bool cut_off = last.end == OPEN_QUOTE || (last.end == TEXT_END && cut_in_character) ||
                   (last.count < table->column_count && (last.end == TEXT_END || short_rows == 1));
    table->unended = !cut_off && last.end == TEXT_END;
    if (!cut_off)
        return true;
    free(table->rows[--table->row_count].cells);
    table->cut_off_line = last.line;
    return expected->may_be_cut_off ||
           error_fail(err, "%s:%zu: the last row is cut off: it ends in cell %zu of %zu",
                      table->name, last.line, last.count, table->column_count);
}

bool csv_table_read(csv_table *table, const char *name, const char *bytes, size_t length,
                    const csv_expectation *expected, error *err)
{
    bool cut_in_character = false;
    *table = (csv_table){.name = alloc_string(name),
                         .text = encoding_to_utf8(name, bytes, length, &cut_in_character, err)};
    scanner from = {.at = table->text, .line = 1};
    if (table->text && find_header(&from, name, expected, err) &&
        read_header(table, &from, expected, err) &&
        read_rows(table, &from, cut_in_character, expected, err)) {
        table->decimal_mark = csv_find_decimal_mark(table, expected->fractions);
        return true;
    }
    size_t header_line = table->header.line;
    csv_table_free(table);
    table->header.line = header_line;
    return false;
}

void csv_table_free(csv_table *table)
{
    for (size_t i = 0; i < table->row_count; i++)
        free(table->rows[i].cells);
    free(table->rows);
    free(table->header.cells);
    free(table->text);
    free(table->name);
    *table = (csv_table){0};
}

int csv_table_find(const csv_table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (csv_names_match(table->header.cells[i], name))
            return (int)i;
    return -1;
}

void csv_table_locate(const csv_table *table, size_t row, int column, error *err)
{
    error_prefix(err, "%s:%zu: column '%s': ", table->name, table->rows[row].line,
                 table->header.cells[column]);
}
