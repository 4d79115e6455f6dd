/* What a case may have, such as dilation or an odd width, and the nearby cases that lack it. */
#ifndef SESSION_TRAITS_TRAIT_H
#define SESSION_TRAITS_TRAIT_H

#include "session/traits/variants.h"

typedef struct trait trait;

typedef struct {
    bool (*holds)(const trait *self, const conv_problem *problem);
    /* Adds cases that differ in little else. Some may still have the trait. */
    void (*vary)(const trait *self, const conv_problem *problem, problem_list *variants);
} trait_kind;

struct trait {
    const trait_kind *kind;
    short_text words; /* that follow "has" */
    int family;       /* traits that speak of the same thing; only one of them is named */
    bool derived;     /* of a product of sizes, which changes whenever one of them does */
    size_t row;       /* in its kind's table */
    int64_t number;
};

/* The traits of a family stand together, the narrowest first. Start from {0}. */
typedef struct {
    trait *items;
    size_t count;
} trait_list;

/* Adds it if the problem has it. */
void trait_list_offer(trait_list *list, trait next, const conv_problem *problem);
/* Keeps those that this problem has too. */
void trait_list_narrow(trait_list *list, const conv_problem *problem);
/* The caller frees `items`. */
trait_list traits_of(const conv_problem *problem);

bool trait_holds(const trait *self, const conv_problem *problem);

/* Nearby cases without the trait. Where that makes a case smaller, the last ones have grown again
 * in another size, so that a fault of large cases still shows. The caller frees `items`. */
problem_list trait_flips(const trait *self, const conv_problem *problem);

/* The two sources, in features.c and sizes.c. The second numbers its families from here. */
enum { FIRST_SIZE_FAMILY = 100 };
void traits_add_features(trait_list *list, const conv_problem *problem);
void traits_add_sizes(trait_list *list, const conv_problem *problem);

#endif
