#include "runner/backend.h"

#include <stdlib.h>

static const double SECONDS_TO_PROBE = 120;

char *backend_prepare_tiny(backend *self, int threads)
{
    runner *kernel = self->runner;
    if (kernel->missing)
        return alloc_string(kernel->missing);
    uint64_t dtypes = kernel->takes & ALL_DTYPES, directions = kernel->takes & ALL_DIRECTIONS;
    conv_problem tiny = {.n = 1,
                         .c = 16,
                         .k = 16,
                         .groups = 1,
                         .axes = {UNIT_AXIS, {8, 1, 8, 1, 1}, {8, 1, 8, 1, 1}}};
    problem_set_needs(&tiny, (dtypes & -dtypes) | (directions & -directions));
    outcome result = outcome_start();
    kernel->kind->prepare(kernel, &(runner_task){&tiny, SECONDS_TO_PROBE, "", &result}, threads,
                          &(size_t){0});
    /* Any other trouble is the backend's own, and shows in its rows. */
    return result.status == STATUS_UNAVAILABLE ? alloc_string(result.cause) : NULL;
}

char *backend_probe(backend *self, int threads)
{
    char *unavailable = backend_prepare_tiny(self, threads);
    runner_restart(self->runner);
    return unavailable;
}

void backend_identify(backend *self)
{
    for (backend *side = self; side; side = side->baseline) {
        loaded_update(&side->loaded, side->runner, true);
        side->code = loaded_hash(&side->loaded);
    }
}

bool backend_is_gated(const backend *self)
{
    return !self->peer_only && runner_is_resident(self->runner);
}

backend *backend_list_add(backend_list *list, runner *kernel)
{
    list->items = alloc_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count] = (backend){kernel};
    return &list->items[list->count++];
}

const backend *backend_list_find(const backend_list *list, const char *label)
{
    for (const backend *each = list->items; each < list->items + list->count; each++)
        if (strcmp(runner_name(each->runner->label).text, runner_name(label).text) == 0)
            return each;
    return NULL;
}

const backend *backend_list_find_source(const backend_list *list, const char *source)
{
    for (const backend *each = list->items; each < list->items + list->count; each++)
        if (each->runner->source && strcmp(each->runner->source, source) == 0)
            return each;
    return NULL;
}

bool backend_list_is_swept(const backend_list *list)
{
    for (const backend *each = list->items; each < list->items + list->count; each++)
        if (each->swept)
            return true;
    return false;
}

static void backend_free(backend *self)
{
    if (self->baseline)
        backend_free(self->baseline);
    runner_free(self->runner);
    loaded_free(&self->loaded);
    free(self->baseline);
    free(self->build_label);
    free(self->opt_in);
}

void backend_list_remove(backend_list *list, const backend *item)
{
    size_t index = (size_t)(item - list->items);
    backend_free(&list->items[index]);
    memmove(&list->items[index], item + 1, (--list->count - index) * sizeof *item);
}

void backend_list_free(backend_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        backend_free(&list->items[i]);
    free(list->items);
    *list = (backend_list){0};
}
