/* A tuning in words and figures, which the terminal, Markdown and the page each lay out. */
#ifndef RENDER_WINNER_TABLE_H
#define RENDER_WINNER_TABLE_H

#include "results/winners.h"

typedef enum {
    GRID_NAME, /* a user's text, or "" */
    GRID_FIGURE,
    GRID_WORDS
} grid_kind;

enum { MOST_GRID_COLUMNS = 6 };

typedef struct {
    size_t columns, lines;
    const char *titles[MOST_GRID_COLUMNS];
    grid_kind kinds[MOST_GRID_COLUMNS];
    string_list cells; /* line by line */
} grid;

typedef struct {
    char *title;
    grid layers, totals;
    string_list notes;
} winner_table;

typedef struct {
    winner_table *items;
    size_t count;
} winner_tables;

/* One for each tuning among the rows. */
winner_tables winner_tables_make(const results *all);
void winner_tables_free(winner_tables *tables);

/* To the terminal, with at most so many layers of each. Returns whether there were any. */
bool winners_print(const results *all, size_t most_layers);

#endif
