#include "render/winner_table.h"

#include "base/text_buffer.h"

#include <math.h>
#include <stdlib.h>

enum { TIES_NAMED = 3 };

static void add_column(grid *self, const char *title, grid_kind kind)
{
    self->titles[self->columns] = title;
    self->kinds[self->columns++] = kind;
}

static const char *combination_name(const result_row *row)
{
    return *row_options(row) ? row_options(row) : "(no options)";
}

static char *describe_tie(const tuned_layer *layer)
{
    text_buffer words;
    FILE *out = text_buffer_open(&words);
    fprintf(out, "too close to call: %s", combination_name(layer->best));
    for (size_t i = 0, named = 1; i < layer->timed && named < TIES_NAMED; i++) {
        if (!layer_is_tied_with(layer, layer->rows[i]))
            continue;
        fprintf(out, "; %s", combination_name(layer->rows[i]));
        named++;
    }
    if (layer->ties >= TIES_NAMED)
        fprintf(out, "; and %zu more", layer->ties + 1 - TIES_NAMED);
    return text_buffer_close(&words);
}

static char *describe_others(const tuned_layer *layer)
{
    if (!layer->best)
        return alloc_string("none was timed");
    if (layer->ties)
        return describe_tie(layer);
    if (layer->timed == 1)
        return alloc_string("no other was timed");
    const result_row *next = layer->rows[1];
    double ratio = row_estimate(next).value / row_estimate(layer->best).value;
    return alloc_format("%s takes %s", combination_name(next), change_text(ratio).text);
}

static void add_layer(grid *into, const tuned_layer *layer, bool has_peer)
{
    estimate time = layer->best ? row_final_estimate(layer->best) : (estimate){NAN, NAN, NAN};
    double spread = estimate_spread(time);
    double speedup = layer->peer ? row_final_estimate(layer->peer).value / time.value : NAN;
    string_list *cells = &into->cells;
    into->lines++;
    string_list_add(cells, row_text(layer->rows[0], COLUMN_CASE));
    string_list_add(cells, layer->best && !layer->ties ? combination_name(layer->best) : "");
    string_list_add(cells, microseconds_text(time.value).text);
    string_list_add(cells, isnan(spread) ? "" : text_short("%.0f%%", ceil(100 * spread)).text);
    if (has_peer)
        string_list_add(cells, isnan(speedup) ? "" : text_short("%.2fx", speedup).text);
    string_list_take(cells, describe_others(layer));
}

static grid list_layers(const tuning *from, bool has_peer)
{
    grid made = {0};
    add_column(&made, "layer", GRID_NAME);
    add_column(&made, "winner", GRID_NAME);
    add_column(&made, "time", GRID_FIGURE);
    add_column(&made, "+/-", GRID_FIGURE);
    if (has_peer)
        add_column(&made, "speedup", GRID_FIGURE);
    add_column(&made, "the others", GRID_WORDS);
    for (size_t i = 0; i < from->count; i++)
        add_layer(&made, &from->layers[i], has_peer);
    return made;
}

/* Takes `name` over. */
static void add_total(grid *into, char *name, const time_sum *sum, bool has_peer)
{
    estimate speedup = time_sum_speedup(sum);
    string_list *cells = &into->cells;
    into->lines++;
    string_list_take(cells, name);
    string_list_add(cells, text_short("%zu", sum->cases).text);
    string_list_add(cells, microseconds_text(sum->time.value).text);
    string_list_add(cells, time_interval_text(sum->time).text);
    if (!has_peer)
        return;
    string_list_add(cells, isnan(speedup.value) ? "" : text_short("%.2fx", speedup.value).text);
    string_list_add(cells, isnan(speedup.value) ? "" : speedup_interval_text(speedup).text);
}

static grid list_totals(const tuning *from, const result_row *peer)
{
    grid made = {0};
    add_column(&made, "total, weighted by count", GRID_WORDS);
    add_column(&made, "layers", GRID_FIGURE);
    add_column(&made, "time", GRID_FIGURE);
    add_column(&made, "interval", GRID_FIGURE);
    if (peer) {
        add_column(&made, "speedup", GRID_FIGURE);
        add_column(&made, "interval", GRID_FIGURE);
    }
    time_sum all = tuning_best_total(from, false), best = tuning_best_total(from, peer), single;
    if (all.cases > best.cases)
        add_total(&made, alloc_string("best on each layer"), &all, peer);
    add_total(&made, alloc_string("best on each layer"), &best, peer);
    const result_row *alone = tuning_best_single(from, peer, &single);
    if (alone && best.cases > 1)
        add_total(&made, alloc_format("%s throughout", combination_name(alone)), &single, peer);
    time_sum theirs = tuning_peer_total(from);
    if (peer)
        add_total(&made, alloc_format("%s, the peer", row_text(peer, COLUMN_BACKEND)), &theirs,
                  true);
    return made;
}

/* A fault that showed on one layer may only have stayed hidden on another. */
static void note_failing_choices(const results *all, const tuning *from, string_list *notes)
{
    hash_map said = {0};
    for (const tuned_layer *each = from->layers; each < from->layers + from->count; each++) {
        const char *label = each->best ? row_text(each->best, COLUMN_BACKEND) : "";
        const backend_tally *counts = each->best ? tally_backend(&all->tally, label) : NULL;
        int64_t failures = counts ? counts->known_failures : 0;
        for (row_status status = 0; counts && status < STATUS_COUNT; status++)
            failures += status_is_failure(status) ? counts->statuses[status] : 0;
        if (failures && hash_map_is_new(&said, hash_text(0, label)))
            string_list_take(notes, alloc_format("%s is the fastest on %s, where it passed, but it "
                                                 "failed %" PRId64 " other case%s",
                                                 label, row_text(each->best, COLUMN_CASE), failures,
                                                 text_plural(failures)));
    }
    hash_map_free(&said);
}

static winner_table make_table(const results *all, const tuning *from)
{
    const result_row *first = from->layers[0].rows[0], *peer = NULL;
    size_t winners = 0, timed = 0, not_retimed = 0;
    for (const tuned_layer *each = from->layers; each < from->layers + from->count; each++) {
        if (!each->best)
            continue;
        timed++;
        winners += !each->ties;
        not_retimed += each->timed > 1 && isnan(row_number(each->best, COLUMN_RETIMED_US));
        peer = each->peer ? each->peer : peer;
    }
    const char *suite = row_text(first, COLUMN_SUITE);
    size_t combinations = from->combinations.count;
    winner_table made = {
        alloc_format("Tuning %s on %s%s%s: %zu combination%s, and a winner on %zu of %zu layer%s",
                     from->name.text, suite, *suite ? ", " : "", row_type_name(first).text,
                     combinations, text_plural((int64_t)combinations), winners, from->count,
                     text_plural((int64_t)from->count)),
        list_layers(from, peer), list_totals(from, peer)};
    if (winners < timed)
        string_list_add(&made.notes, "Where no winner shows, the time is that of the first that is "
                                     "listed; more --rounds may tell them apart");
    if (not_retimed)
        string_list_add(&made.notes, "The best were not timed again after the choice, so their "
                                     "total may flatter them");
    note_failing_choices(all, from, &made.notes);
    return made;
}

winner_tables winner_tables_make(const results *all)
{
    /* `compare` is about changes, and keeps the new run's times only for that. */
    tuning_list found = tunings_find(all->rows, all->tally.stored_times ? 0 : all->count);
    winner_tables made = {alloc_zeroed(found.count, sizeof(winner_table)), found.count};
    for (size_t i = 0; i < found.count; i++)
        made.items[i] = make_table(all, &found.items[i]);
    tunings_free(&found);
    return made;
}

void winner_tables_free(winner_tables *tables)
{
    for (winner_table *each = tables->items; each < tables->items + tables->count; each++) {
        free(each->title);
        string_list_free(&each->layers.cells);
        string_list_free(&each->totals.cells);
        string_list_free(&each->notes);
    }
    free(tables->items);
}
