/* The shapes that are worth mutating: one for each feature that a backend has shown, such as a
 * block of its code or an algorithm that it reports. */
#ifndef SESSION_FUZZ_CORPUS_H
#define SESSION_FUZZ_CORPUS_H

#include "base/hash_map.h"
#include "model/problem.h"

/* Start from {0} and a key for `random`. */
typedef struct {
    random_stream random;
    hash_map features, families;
    struct corpus_entry *entries; /* for each feature */
    size_t *family_sizes;
} corpus;

/* The members of a family share the weight of one feature. True if the feature is new. */
bool corpus_add(corpus *self, uint64_t family, uint64_t member, const conv_problem *shape);

/* For a shape that a backend has taken. True if it gave a new algorithm, numbers aside. */
bool corpus_add_algorithm(corpus *self, size_t backend, const char *note,
                          const conv_problem *shape);

/* It favours rare features and cheap shapes. The corpus must not be empty. */
conv_problem corpus_pick(corpus *self);

void corpus_free(corpus *self);

#endif
