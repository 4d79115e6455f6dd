#include "check/runner.h"

#include <stdlib.h>

bool runner_is_resident(const runner *self)
{
    return self->kind->restart != NULL;
}

void runner_restart(runner *self)
{
    if (runner_is_resident(self))
        self->kind->restart(self);
    free(self->history);
    self->history = NULL;
    self->history_count = self->cases_served = 0;
}

void runner_remember(runner *self, const conv_problem *problem)
{
    if (self->history_count / 2 == LONGEST_SEQUENCE) {
        self->history_count = LONGEST_SEQUENCE;
        memcpy(self->history, self->history + LONGEST_SEQUENCE, LONGEST_SEQUENCE * sizeof *problem);
    }
    self->history = alloc_grow(self->history, self->history_count, sizeof *self->history);
    self->history[self->history_count++] = *problem;
    self->cases_served++;
}

short_text runner_name(const char *label)
{
    return text_short("%.*s", (int)strcspn(label, ":"), label);
}

runner *runner_copy(const runner *original, const char *label)
{
    runner *copy = original->kind->copy(original);
    *copy = (runner){.kind = original->kind,
                     .label = alloc_string(label),
                     .source = alloc_string_or_null(original->source),
                     .given_as = alloc_string_or_null(original->given_as),
                     .missing = alloc_string_or_null(original->missing),
                     .environment = string_list_copy(&original->environment),
                     .takes = original->takes,
                     .takes_option = original->takes_option,
                     .layout = original->layout,
                     .memory = original->memory,
                     .seconds_to_start = original->seconds_to_start,
                     .in_process = original->in_process,
                     .debugger = original->debugger};
    text_set(copy->device, sizeof copy->device, "%s", original->device);
    return copy;
}

void runner_free(runner *self)
{
    runner_restart(self);
    shared_memory_free(&self->output);
    string_list_free(&self->environment);
    free(self->label);
    free(self->source);
    free(self->given_as);
    free(self->missing);
    free(self);
}
