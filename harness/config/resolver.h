/* What resolve.c and resolve_padding.c share while they turn a spec into a problem. */
#ifndef CONFIG_RESOLVER_H
#define CONFIG_RESOLVER_H

#include "config/spec.h"

#include <inttypes.h>

typedef struct {
    const case_spec *spec;
    const case_values *given;
    case_key *culprit;
    error *err;
    int axes; /* spatial: 1 to 3. They are the last ones of each array here, and the rest are 1. */
    int64_t n, c, size[SPATIAL_AXES], k, kernel[SPATIAL_AXES];
    bool keras_input;
} resolver;

#define fail_at_key(self, key, ...) (*(self)->culprit = (key), error_fail((self)->err, __VA_ARGS__))

static inline int first_axis(const resolver *self)
{
    return SPATIAL_AXES - self->axes;
}

static inline bool is_set(const resolver *self, case_key key)
{
    return self->spec->source[key].spelled != NULL;
}

/* 0 if it is not set. */
static inline int level(const resolver *self, case_key key)
{
    return self->spec->source[key].level;
}

static inline const char *spelled(const resolver *self, case_key key)
{
    return is_set(self, key) ? self->spec->source[key].spelled->name : "";
}

static inline bool spelled_as(const resolver *self, case_key key, const char *name)
{
    return strcmp(spelled(self, key), name) == 0;
}

/* 0 if it is a bare number or a word, or is not set. */
static inline int list_length(const resolver *self, case_key key)
{
    const node *value = self->spec->source[key].value;
    return value && value->kind == NODE_LIST ? value->length : 0;
}

static inline bool disagree(const resolver *self, case_key key, case_key other)
{
    const key_source *source = self->spec->source;
    return fail_at_key(self, key, "%s is %s, which disagrees with %s, %s, on line %" PRIu32,
                       spelled(self, key), spec_value_text(source[key].value).text,
                       spelled(self, other), spec_value_text(source[other].value).text,
                       source[other].value->line);
}

/* A list must have as many numbers as the input has axes, or one. */
static inline bool wrong_rank(const resolver *self, case_key key, int axes)
{
    return fail_at_key(self, key, "%s is for %dD, but the input is %dD", spelled(self, key), axes,
                       self->axes);
}

/* Sets the pads, and any output padding that follows from a mode or from the output's size. */
bool resolve_padding(const resolver *self, conv_problem *problem);

#endif
