/* Finds the traits that a backend's failures need, by rerunning failing cases without them.
 *
 * It starts from the traits that every failing case has. Any rerun that fails is one more failing
 * case, and rules out the traits that it lacks. */
#ifndef SESSION_TRAITS_EXPERIMENT_H
#define SESSION_TRAITS_EXPERIMENT_H

#include "session/traits/reruns.h"
#include "session/traits/trait.h"

enum { MOST_SAMPLES = 3 };

/* `samples` are the failing cases to rerun, the cheapest first. Narrows `shared`, and returns the
 * words of the traits that proved true. */
string_list traits_prove(reruns *runs, const problem_list *samples, trait_list *shared);

#endif
