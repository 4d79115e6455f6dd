#include "render/winner_table.h"

#include "render/terminal.h"

static void print_line(const grid *table, const char *const *cells, const int *widths,
                       text_style style)
{
    terminal_cell("", 0, PLAIN);
    for (size_t i = 0; i < table->columns; i++) {
        bool no_name = table->kinds[i] == GRID_NAME && !*cells[i];
        terminal_cell(no_name ? "-" : cells[i],
                      table->kinds[i] == GRID_FIGURE ? -widths[i] : widths[i], style);
    }
    terminal_end_line();
}

static void print_grid(const grid *table, size_t most_lines)
{
    const char *const *cells = (const char *const *)table->cells.items;
    size_t lines = table->lines;
    int widths[MOST_GRID_COLUMNS] = {0};
    for (size_t column = 0; column < table->columns; column++) {
        terminal_widen(&widths[column], table->titles[column]);
        for (size_t line = 0; line < lines; line++)
            terminal_widen(&widths[column], cells[line * table->columns + column]);
    }
    print_line(table, table->titles, widths, BOLD);
    for (size_t i = 0; i < lines && i < most_lines; i++)
        print_line(table, cells + i * table->columns, widths, PLAIN);
    if (lines > most_lines)
        terminal_line(PLAIN, "  %zu more; --verbose shows all", lines - most_lines);
}

bool winners_print(const results *all, size_t most_layers)
{
    winner_tables tables = winner_tables_make(all);
    for (const winner_table *each = tables.items; each < tables.items + tables.count; each++) {
        terminal_line(BOLD, "%s", each->title);
        print_grid(&each->layers, most_layers);
        terminal_end_line();
        print_grid(&each->totals, SIZE_MAX);
        terminal_lines(YELLOW, "  ", &each->notes, SIZE_MAX);
        terminal_end_line();
    }
    winner_tables_free(&tables);
    return tables.count;
}
