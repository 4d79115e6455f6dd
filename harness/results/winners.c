#include "results/winners.h"

#include <math.h>
#include <stdlib.h>

const char *row_options(const result_row *row)
{
    const char *colon = strchr(row_text(row, COLUMN_BACKEND), ':');
    return colon ? colon + 1 : "";
}

static bool was_chosen(const result_row *row)
{
    return row_is(row, COLUMN_TUNING, TUNING_CHOSEN) || row_is(row, COLUMN_TUNING, TUNING_WINNER);
}

bool layer_is_tied_with(const tuned_layer *self, const result_row *other)
{
    return other != self->best && row_is_timed(other) && !row_beats(self->best, other);
}

static int fastest_first(const void *left, const void *right)
{
    const result_row *a = *(const result_row *const *)left, *b = *(const result_row *const *)right;
    double first = row_is_timed(a) ? row_estimate(a).value : INFINITY;
    double second = row_is_timed(b) ? row_estimate(b).value : INFINITY;
    return first != second ? (first > second ? 1 : -1) : (a > b) - (a < b);
}

static void decide(tuned_layer *self)
{
    qsort(self->rows, self->count, sizeof(const result_row *), fastest_first);
    for (; self->timed < self->count && row_is_timed(self->rows[self->timed]); self->timed++)
        if (!self->best || was_chosen(self->rows[self->timed]))
            self->best = self->rows[self->timed];
    for (size_t i = 0; i < self->timed; i++)
        self->ties += layer_is_tied_with(self, self->rows[i]);
}

/* Rows of different runs were not interleaved. A run may list a case twice. */
static uint64_t layer_key(const result_row *row, hash_map *seen)
{
    uint64_t key = hash_text(row_case_key(row), row_text(row, COLUMN_RUN_ID));
    return random_at(key, hash_map_count(seen, hash_text(key, row_text(row, COLUMN_BACKEND))));
}

/* A peer with the same name as the combinations is none of them, unless it was named too. */
static bool may_win(const result_row *row)
{
    return *row_text(row, COLUMN_TUNING) || !row_is_peer(row) || row_number(row, COLUMN_NAMED) == 1;
}

typedef struct {
    tuning_list found;
    hash_map tunings, layers;
    size_t *places; /* of each of `layers` in its tuning */
} finder;

static tuning *tuning_for(finder *self, const result_row *row)
{
    const char *label = row_text(row, COLUMN_BACKEND);
    short_text name = text_short("%.*s", (int)strcspn(label, ":"), label);
    uint64_t key = hash_text(hash_text(0, name.text), row_text(row, COLUMN_RUN_ID));
    key = hash_text(hash_text(key, row_text(row, COLUMN_SUITE)), row_type_name(row).text);
    size_t index = hash_map_add(&self->tunings, key);
    tuning_list *found = &self->found;
    if (!found->items || index == found->count) {
        found->items = alloc_grow(found->items, found->count, sizeof *found->items);
        found->items[found->count++] = (tuning){name};
    }
    return &found->items[index];
}

static void add_row(finder *self, const result_row *row, uint64_t key, const result_row *peer)
{
    tuning *into = tuning_for(self, row);
    into->swept |= *row_text(row, COLUMN_TUNING) != '\0';
    hash_map_add(&into->combinations, hash_text(0, row_text(row, COLUMN_BACKEND)));
    size_t known = self->layers.count;
    size_t index = hash_map_add(&self->layers, hash_text(key, into->name.text));
    if (!self->places || index == known) {
        self->places = alloc_grow(self->places, known, sizeof *self->places);
        self->places[index] = into->count;
        into->layers = alloc_grow(into->layers, into->count, sizeof *into->layers);
        into->layers[into->count++] = (tuned_layer){.peer = peer};
    }
    tuned_layer *layer = &into->layers[self->places[index]];
    layer->rows = alloc_grow(layer->rows, layer->count, sizeof(const result_row *));
    layer->rows[layer->count++] = row;
}

static void tuning_free(tuning *self)
{
    for (size_t i = 0; i < self->count; i++)
        free(self->layers[i].rows);
    free(self->layers);
    hash_map_free(&self->combinations);
}

static void keep_real_choices(tuning_list *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        tuning *each = &list->items[i];
        for (size_t layer = 0; layer < each->count; layer++)
            decide(&each->layers[layer]);
        if ((each->swept || each->combinations.count > 1) && tuning_best_total(each, false).cases)
            list->items[kept++] = *each;
        else
            tuning_free(each);
    }
    list->count = kept;
}

tuning_list tunings_find(const result_row *rows, size_t count)
{
    hash_map seen = {0}, cases = {0};
    size_t *case_of = alloc_zeroed(count, sizeof *case_of);
    const result_row **peers = alloc_zeroed(count, sizeof(const result_row *));
    for (size_t i = 0; i < count; i++) {
        case_of[i] = hash_map_add(&cases, layer_key(&rows[i], &seen));
        if (row_is_peer(&rows[i]) && row_is_timed(&rows[i]))
            peers[case_of[i]] = &rows[i];
    }
    finder self = {0};
    for (size_t i = 0; i < count; i++)
        if (may_win(&rows[i]))
            add_row(&self, &rows[i], random_at(0, case_of[i]), peers[case_of[i]]);
    keep_real_choices(&self.found);
    free(self.places);
    hash_map_free(&self.layers);
    hash_map_free(&self.tunings);
    free(peers);
    free(case_of);
    hash_map_free(&cases);
    hash_map_free(&seen);
    return self.found;
}

void tunings_free(tuning_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        tuning_free(&list->items[i]);
    free(list->items);
}

void tunings_mark_winners(result_row *rows, size_t count)
{
    tuning_list found = tunings_find(rows, count);
    for (size_t i = 0; i < found.count; i++) {
        const tuned_layer *layer = found.items[i].layers;
        if (was_chosen(layer->best) && !layer->ties)
            row_set_text(&rows[layer->best - rows], COLUMN_TUNING, TUNING_WINNER);
    }
    tunings_free(&found);
}

static bool is_counted(const tuned_layer *layer, bool beside_peer)
{
    return layer->best && (layer->peer || !beside_peer);
}

time_sum tuning_best_total(const tuning *self, bool beside_peer)
{
    time_sum total = {0};
    for (const tuned_layer *each = self->layers; each < self->layers + self->count; each++)
        if (is_counted(each, beside_peer))
            time_sum_add(&total, each->best, row_final_estimate(each->best),
                         each->peer ? row_final_estimate(each->peer).value : NAN);
    return total;
}

time_sum tuning_peer_total(const tuning *self)
{
    time_sum total = {0};
    for (const tuned_layer *each = self->layers; each < self->layers + self->count; each++)
        if (is_counted(each, true))
            time_sum_add(&total, each->peer, row_final_estimate(each->peer), NAN);
    return total;
}

const result_row *tuning_best_single(const tuning *self, bool beside_peer, time_sum *total)
{
    time_sum *sums = alloc_zeroed(self->combinations.count, sizeof *sums);
    size_t layers = tuning_best_total(self, beside_peer).cases;
    const result_row *best = NULL;
    for (const tuned_layer *each = self->layers; each < self->layers + self->count; each++) {
        for (size_t i = 0; is_counted(each, beside_peer) && i < each->timed; i++) {
            const result_row *row = each->rows[i];
            uint64_t key = hash_text(0, row_text(row, COLUMN_BACKEND));
            time_sum *sum = &sums[hash_map_find(&self->combinations, key)];
            time_sum_add(sum, row, row_estimate(row),
                         each->peer ? row_estimate(each->peer).value : NAN);
            if (sum->cases == layers && (!best || sum->time.value < total->time.value)) {
                best = row;
                *total = *sum;
            }
        }
    }
    free(sums);
    return best;
}
