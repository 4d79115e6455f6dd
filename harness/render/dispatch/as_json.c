/* A dispatch table as JSON. */
#include "render/dispatch/entries.h"

#include "render/json_cells.h"

static void print_cells(FILE *out, const result_row *row, const column_id *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fprintf(out, ", \"%s\": ", column_at(columns[i]).name);
        json_print_cell(out, row, columns[i]);
    }
}

static void print_values(FILE *out, const dispatch_entry *entry)
{
    const char *comma = "";
    for (size_t i = 0; i < entry->option_count; i++) {
        const option_value *each = &entry->options[i];
        if (entry_value(entry, each->key) != each->value)
            continue;
        fputs(comma, out);
        json_print_string(out, each->key);
        fputs(": ", out);
        if (value_is_integer(each->value) || strcmp(each->value, "true") == 0 ||
            strcmp(each->value, "false") == 0)
            fputs(each->value, out);
        else
            json_print_string(out, each->value);
        comma = ", ";
    }
}

static void print_ties(FILE *out, const tuned_layer *layer)
{
    const char *comma = "";
    for (size_t i = 0; i < layer->timed; i++) {
        if (!layer_is_tied_with(layer, layer->rows[i]))
            continue;
        fputs(comma, out);
        json_print_string(out, row_options(layer->rows[i]));
        comma = ", ";
    }
}

static void print_entry(FILE *out, const dispatch_entry *entry)
{
    static const column_id names[] = {COLUMN_SUITE, COLUMN_CASE};
    static const column_id conditions[] = {COLUMN_DEVICE, COLUMN_THREADS, COLUMN_LABEL};
    const tuned_layer *layer = entry->layer;
    fputs("  {\"backend\": ", out);
    json_print_string(out, entry->backend);
    print_cells(out, layer->best, names, COUNT_OF(names));
    fputs(",\n   \"options\": ", out);
    json_print_string(out, row_options(layer->best));
    fputs(", \"values\": {", out);
    print_values(out, entry);
    fprintf(out, "}, \"winner\": %s, \"tied\": [", layer->ties ? "false" : "true");
    print_ties(out, layer);
    fprintf(out, "],\n   \"time_us\": %g", row_final_estimate(layer->best).value);
    print_cells(out, layer->best, conditions, COUNT_OF(conditions));
    fputs(",\n   \"problem\": {", out);
    for (column_id which = COLUMN_PROBLEM; which < COLUMN_END; which++) {
        fprintf(out, "%s\"%s\": ", which > COLUMN_PROBLEM ? ", " : "", column_at(which).name);
        json_print_cell(out, layer->best, which);
    }
    fputs("}}", out);
}

void dispatch_print_json(FILE *out, const entry_list *entries)
{
    fputs("{\"format\": 1, \"entries\": [", out);
    for (size_t i = 0; i < entries->count; i++) {
        fputs(i ? ",\n" : "\n", out);
        print_entry(out, &entries->items[i]);
    }
    fputs("\n]}\n", out);
}
