/* What all checks of a run share: the settings, the inputs and the expected output. */
#ifndef HARNESS_CHECK_VERIFIER_H
#define HARNESS_CHECK_VERIFIER_H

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

#endif
