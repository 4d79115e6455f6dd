/* Puts backends through a case's trials together, so that each input is made, and each expected
 * output computed, once for all of them. */
#ifndef CHECK_VERIFY_H
#define CHECK_VERIFY_H

#include "check/candidate.h"
#include "check/expected/expected.h"

typedef struct {
    uint64_t seed;
    int threads;
    double timeout;  /* 0 scales it to the case */
    int repeats;     /* 0 for the default */
    bool misaligned; /* tensors are aligned only to their elements */
    bool timed;      /* the memory for timing must be there too */
    bool checksum;   /* outputs are judged by projections, where that costs less */
    reference_method reference, reference_for_large;
} verify_settings;

/* Holds its memory from case to case. */
typedef struct {
    verify_settings settings;
    input_set inputs[LAYOUT_COUNT];
    expected_output expected;
    expected_output spot; /* for single outputs, so that `expected` keeps its tile */
} verifier;

verifier verifier_create(const verify_settings *settings);
void verifier_free(verifier *self);

/* Makes `expected` compute its tiles from these inputs. */
void verifier_expect(verifier *self, const conv_problem *problem, const tensor *inputs,
                     fill_kind kind);

/* The candidates share one problem. Those still live afterwards have passed, and hold the plan and
 * the inputs of the real pass, ready to be timed. Call candidate_finish on each. */
void verify_case(verifier *self, candidate *candidates, size_t count);

/* The last pass alone, for fresh workers of backends that have passed the case. It leaves them
 * ready to be timed, as verify_case does. */
void verify_timed_pass(verifier *self, candidate *candidates, size_t count);

/* One backend on one case, finished. `only` is a single trial to run, or NULL for all.
 * The outcome is the caller's to free. */
candidate verify_alone(verifier *self, runner *kernel, const conv_problem *problem,
                       const trial *only, uint32_t assumed_math);
/* The same in a fresh worker. */
candidate verify_afresh(verifier *self, runner *kernel, const conv_problem *problem,
                        const trial *only, uint32_t assumed_math);

/* These three are in footprint.c. */

/* What verifying takes with one backend of this layout, leaving out its workspace. */
double footprint_of_one(const conv_problem *problem, convrig_layout layout);
/* Fails, naming the size, if that is more than is free. */
bool footprint_allows_one(verifier *self, const conv_problem *problem, convrig_layout layout,
                          error *err);
/* Skips the live candidates, naming the size, if together they need more memory than is free. */
void footprint_check(verifier *self, candidate *candidates, size_t count);

#endif
