#include "runner/backend.h"

#include "base/numbers.h"
#include "runner/gpu_hold.h"

#include <stdlib.h>

static const double SECONDS_TO_PROBE = 120;

reply backend_ask(backend *self, const request *message, const int *fds, double timeout)
{
    double start = clock_seconds();
    reply answer = worker_ask(&self->worker, message, fds, timeout);
    self->spent.seconds += clock_seconds() - start;
    gpu_hold(&self->worker, &answer);
    return answer;
}

reply backend_prepare_tiny(backend *self, int threads)
{
    uint64_t dtypes = self->facts.takes & ALL_DTYPES,
             directions = self->facts.takes & ALL_DIRECTIONS;
    convrig_problem tiny = {.needs = (dtypes & -dtypes) | (directions & -directions),
                            .n = 1,
                            .c = 16,
                            .h = 8,
                            .w = 8,
                            .k = 16,
                            .r = 1,
                            .s = 1,
                            .p = 8,
                            .q = 8,
                            .groups = 1,
                            .stride_h = 1,
                            .stride_w = 1,
                            .dilation_h = 1,
                            .dilation_w = 1};
    return backend_ask(self, &(request){.kind = REQUEST_PREPARE, .prepare = {tiny, threads}}, NULL,
                       SECONDS_TO_PROBE);
}

char *backend_probe(backend *self, int threads)
{
    if (self->missing)
        return alloc_string(self->missing);
    reply answer = backend_prepare_tiny(self, threads);
    backend_restart(self);
    /* Any other trouble is the backend's own, and shows in its rows. */
    return answer.status == REPLY_UNAVAILABLE ? alloc_string(answer.note) : NULL;
}

void backend_restart(backend *self)
{
    worker_stop(&self->worker);
    free(self->history);
    self->history = NULL;
    self->history_count = 0;
}

void backend_identify(backend *self)
{
    for (backend *side = self; side; side = side->baseline) {
        if (side->missing || side->command.text || side->worker.in_process)
            continue;
        loaded_update(&side->loaded, &side->worker);
        side->code = loaded_hash(&side->loaded);
    }
}

bool backend_is_gated(const backend *self)
{
    return !self->peer_only && !self->command.text;
}

backend backend_copy(const backend *original, const char *label)
{
    const worker *model = &original->worker;
    return (backend){.label = alloc_string(label),
                     .facts = original->facts,
                     .plugin = alloc_string_or_null(original->plugin),
                     .missing = alloc_string_or_null(original->missing),
                     .command = original->command,
                     .worker = {.setup = model->setup,
                                .environment = string_list_copy(&model->environment),
                                .in_process = model->in_process,
                                .facts = model->facts}};
}

void backend_free(backend *self)
{
    if (self->baseline)
        backend_free(self->baseline);
    backend_restart(self);
    shared_memory_free(&self->output);
    string_list_free(&self->worker.environment);
    loaded_free(&self->loaded);
    free(self->baseline);
    free(self->label);
    free(self->plugin);
    free(self->missing);
    free(self->opt_in);
}

backend *backend_list_add(backend_list *list, const backend *item)
{
    list->items = alloc_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count] = *item;
    return &list->items[list->count++];
}

const backend *backend_list_find(const backend_list *list, const char *label)
{
    size_t length = strcspn(label, ":");
    for (const backend *each = list->items; each < list->items + list->count; each++)
        if (strcspn(each->label, ":") == length && strncmp(each->label, label, length) == 0)
            return each;
    return NULL;
}

void backend_list_free(backend_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        backend_free(&list->items[i]);
    free(list->items);
    *list = (backend_list){0};
}
