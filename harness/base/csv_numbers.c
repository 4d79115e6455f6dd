/* Numbers as spreadsheets spell them in any language. */
#include "base/csv.h"

#include "base/alloc.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 64 };

#define DIGITS "0123456789"

/* The length of a mark between groups of three digits, or 0. */
static size_t group_mark(const char *at, char decimal_mark)
{
    /* Then come a no-break space, a narrow one, and a curly apostrophe. */
    static const char *const marks[] = {",",           ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf",
                                        "\xe2\x80\x99"};
    for (size_t i = 0; *at && *at != decimal_mark && i < COUNT_OF(marks); i++) {
        size_t length = strlen(marks[i]);
        if (strncmp(at, marks[i], length) == 0 && strspn(at + length, DIGITS) == 3)
            return length;
    }
    return 0;
}

/* NaN if the cell is no number under this decimal mark. */
static double read_as(const char *at, char decimal_mark)
{
    if (strlen(at) >= LONGEST_NUMBER)
        return NAN;
    char plain[LONGEST_NUMBER], *out = plain;
    at += strspn(at, " ");
    if (*at == '-' || *at == '+')
        *out++ = *at++;
    size_t leading = strspn(at, DIGITS);
    bool may_be_grouped = leading >= 1 && leading <= 3 && *at != '0';
    out = mempcpy(out, at, leading);
    at += leading;
    for (size_t mark; may_be_grouped && (mark = group_mark(at, decimal_mark)); at += mark + 3)
        out = mempcpy(out, at + mark, 3);
    if (*at == decimal_mark) {
        *out++ = '.';
        at++;
    }
    size_t rest = strspn(at, DIGITS "eE+-");
    out = mempcpy(out, at, rest);
    *out = '\0';
    at += rest + strspn(at + rest, " ");

    char *end;
    double value = strtod(plain, &end);
    bool percent = *at == '%';
    return end == plain || *end || at[percent] || isinf(value) ? NAN : value / (percent ? 100 : 1);
}

static bool is_listed(const char *name, const char *const *columns)
{
    while (columns && *columns && !csv_names_match(name, *columns))
        columns++;
    return !columns || *columns;
}

char csv_find_decimal_mark(const csv_table *table, const char *const *columns)
{
    bool points = false, commas = false;
    for (size_t column = 0; column < table->column_count; column++) {
        if (!is_listed(table->header.cells[column], columns))
            continue;
        for (size_t row = 0; row < table->row_count; row++) {
            const char *cell = table->rows[row].cells[column];
            if (!strpbrk(cell, points ? "," : ".,"))
                continue;
            bool point = !isnan(read_as(cell, '.')), comma = !isnan(read_as(cell, ','));
            points |= point && !comma;
            commas |= comma && !point;
        }
    }
    return (char)(points == commas ? '\0' : points ? '.' : ',');
}

static bool read_number(const csv_table *table, const char *cell, bool whole, double *value,
                        error *err)
{
    double by_point = read_as(cell, '.');
    double by_comma = strpbrk(cell, ".,") ? read_as(cell, ',') : by_point;
    *value = isnan(by_point) ? by_comma : by_point;
    if (isnan(*value))
        return error_fail(err, "'%s' is not a number", text_short("%s", cell).text);
    if (isnan(by_point) || isnan(by_comma) || by_point == by_comma)
        return true;

    if (table->decimal_mark)
        *value = table->decimal_mark == '.' ? by_point : by_comma;
    else if (table->separator == ',' && !strchr(cell, ','))
        *value = by_point; /* as programs write CSV */
    else if (whole && (by_point != floor(by_point) || by_comma != floor(by_comma)))
        *value = by_point == floor(by_point) ? by_point : by_comma;
    else
        return error_fail(err,
                          "'%s' may mean %g or %g, and the file's other numbers do not show "
                          "which; save it without separators between thousands, or with one more "
                          "decimal",
                          cell, by_point, by_comma);
    return true;
}

bool csv_table_number(const csv_table *table, size_t row, int column, double *value, error *err)
{
    const char *cell = table->rows[row].cells[column];
    *value = NAN;
    if (!*cell || strcasecmp(cell, "nan") == 0)
        return true;
    if (strcasecmp(cell + (*cell == '-'), "inf") == 0) {
        *value = *cell == '-' ? -INFINITY : INFINITY;
        return true;
    }
    if (read_number(table, cell, false, value, err))
        return true;
    csv_table_locate(table, row, column, err);
    return false;
}

bool csv_table_integer(const csv_table *table, size_t row, int column, int64_t *value, error *err)
{
    const char *cell = table->rows[row].cells[column];
    if (text_to_integer(cell, value))
        return true;
    double number = 0;
    bool ok = *cell ? read_number(table, cell, true, &number, err) : error_fail(err, "it is empty");
    if (ok && number != floor(number))
        ok = error_fail(err, "'%s' is not a whole number", cell);
    /* Beyond this a double has lost digits. */
    if (ok && fabs(number) > 0x1p53)
        ok = error_fail(err, "'%s' is too large", cell);
    *value = ok ? (int64_t)number : 0;
    if (!ok)
        csv_table_locate(table, row, column, err);
    return ok;
}
