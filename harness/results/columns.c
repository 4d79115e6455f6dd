#include "results/columns.h"

#include "base/alloc.h"
#include "base/csv.h"

#include <stdlib.h>

column_info column_at(column_id which)
{
#define AS_INFO(id, name, kind) {name, CELL_##kind},
    static const column_info table[] = {COLUMNS(AS_INFO)};
    if (which < COLUMN_PROBLEM)
        return table[which];
    const problem_field *field = &problem_fields[which - COLUMN_PROBLEM];
    return (column_info){field->column, field->words     ? CELL_TEXT
                                        : field->is_real ? CELL_FRACTION
                                                         : CELL_INTEGER};
}

static void add_fields(column_list *list, bool optional)
{
    for (column_id which = COLUMN_PROBLEM; which < COLUMN_END; which++)
        if (problem_fields[which - COLUMN_PROBLEM].optional == optional)
            column_list_add(list, which);
}

static column_list columns_between(column_id first, column_id last)
{
    column_list list = {0};
    for (column_id which = first; which <= last; which++) {
        column_list_add(&list, which);
        if (which == COLUMN_CASE)
            add_fields(&list, false);
    }
    /* Last, so that a script that counts columns still finds the older ones. */
    add_fields(&list, true);
    return list;
}

column_list columns_of_a_run(void)
{
    column_list list = columns_between(0, COLUMN_SHARD_STARTED - 1);
    for (column_id which = COLUMN_SHARD_STARTED + 1; which < COLUMN_ACCEPTED; which++)
        column_list_add(&list, which);
    return list;
}

column_list columns_of_a_plan(void)
{
    return columns_between(COLUMN_SUITE, COLUMN_COUNT);
}

static bool has_key(const column_list *list, uint64_t key)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].key == key)
            return true;
    return false;
}

static void append(column_list *list, const char *name, column_id which, uint64_t key)
{
    list->items = alloc_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = (listed_column){alloc_string(name), which, key};
}

void column_list_append(column_list *list, const char *name)
{
    for (column_id which = 0; which < COLUMN_END; which++) {
        if (column_at(which).name && csv_names_match(name, column_at(which).name)) {
            append(list, column_at(which).name, which, which);
            return;
        }
    }
    uint64_t key = csv_name_hash(name);
    while (has_key(list, key))
        key++;
    append(list, name, COLUMN_END, key);
}

bool column_list_has(const column_list *list, column_id which)
{
    return has_key(list, which);
}

void column_list_add(column_list *list, column_id which)
{
    if (!has_key(list, which))
        append(list, column_at(which).name, which, which);
}

void column_list_join(column_list *list, const column_list *other)
{
    for (const listed_column *each = other->items; each < other->items + other->count; each++)
        if (!has_key(list, each->key))
            append(list, each->name, each->which, each->key);
}

void column_list_free(column_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].name);
    free(list->items);
    *list = (column_list){0};
}
