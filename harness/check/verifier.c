#include "check/verifier.h"

/* Above this a GPU's reference, where there is one, saves more than its copies cost. */
static const int64_t LARGE_FLOPS = INT64_C(2) << 30;

static const double SPOT_BUDGET = 8 * MIB;

verifier verifier_create(const verify_settings *settings)
{
    return (verifier){.settings = *settings,
                      .expected = {.threads = settings->threads, .budget = TILE_BUDGET},
                      .spot = {.threads = 1, .budget = SPOT_BUDGET}};
}

void verifier_free(verifier *self)
{
    for (int layout = 0; layout < LAYOUT_COUNT; layout++)
        inputs_free(&self->inputs[layout]);
    expected_free(&self->expected);
    expected_free(&self->spot);
}

void verifier_expect(verifier *self, const conv_problem *problem, const tensor *inputs,
                     fill_kind kind)
{
    bool large = problem_flops(problem) >= LARGE_FLOPS;
    bool is_scaled = problem_activation(problem).steep_size || fill_spans_type(kind, problem);
    expected_begin(&self->expected,
                   large ? self->settings.reference_for_large : self->settings.reference, problem,
                   inputs,
                   kind == FILL_REAL                            ? ANY_VALUES
                   : fill_is_small_integers(kind) && !is_scaled ? SMALL_INTEGERS
                                                                : EXACT_VALUES);
}
