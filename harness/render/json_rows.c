/* The rows as JSON lines, for programs: the CSV's columns, with numbers as numbers. */
#include "render/summaries.h"

#include "base/file_write.h"
#include "render/json_cells.h"

bool json_rows_write(const results *all, const char *path, error *err)
{
    text_buffer lines;
    FILE *out = text_buffer_open(&lines);
    for (const result_row *row = all->rows; row < all->rows + all->count; row++) {
        for (size_t i = 0; i < all->columns.count; i++) {
            fprintf(out, "%s\"%s\":", i ? "," : "{", all->columns.items[i].name);
            json_print_cell(out, row, all->columns.items[i].which);
        }
        fputs("}\n", out);
    }
    return file_write_buffer(path, &lines, err);
}
