/* The problems that the lists of benchdnn's options multiply to. */
#include "import/benchdnn.h"

static void add_remark(benchdnn_remarks *remarks, const char *text)
{
    for (int i = 0; i < remarks->count; i++)
        if (strcmp(remarks->texts[i], text) == 0)
            return;
    remarks->texts[remarks->count++] = text;
}

void benchdnn_apply(const benchdnn_variant *variant, conv_problem *problem)
{
    problem_set_needs(problem, variant->needs);
    problem->alpha = variant->alpha;
    problem->zero_point_input = variant->zero_point_input;
    problem->zero_point_output = variant->zero_point_output;
}

/* Why the types and the epilogue do not go together, or NULL. */
static const char *misfit_in(const benchdnn_variant *variant)
{
    conv_problem problem = {0};
    benchdnn_apply(variant, &problem);
    if (problem_is_consistent(&problem))
        return NULL;
    problem.zero_point_input = problem.zero_point_output = 0;
    return problem_is_consistent(&problem) ? "a zero point that is no s8 or u8 value of its tensor"
                                           : "an s32 output with more than a bias and a ReLU";
}

static void note_what_changes(benchdnn_variants *variants, const benchdnn_epilogue *epilogue,
                              uint64_t output_type)
{
    if (epilogue->needs & CONVRIG_RESIDUAL &&
        (epilogue->residual_differs ||
         epilogue->residual_zero_point != epilogue->zero_point_output ||
         (epilogue->residual_type && epilogue->residual_type != output_type)))
        add_remark(&variants->notes, "gave the residual the output's type, scale and zero point");
    /* A factor passes through the two ReLUs, and through nothing else. */
    if (epilogue->scaled_last && epilogue->needs & (CONVRIG_RESIDUAL | ALL_ACTIVATIONS) &
                                     ~(CONVRIG_RELU | CONVRIG_LEAKY_RELU))
        add_remark(&variants->notes, "moved the output's scale before the post-ops");
}

static void add_variant(benchdnn_variants *variants, const benchdnn_variant *variant)
{
    for (benchdnn_variant *each = variants->items; each < variants->items + variants->count;
         each++) {
        if (each->needs == variant->needs && each->alpha == variant->alpha &&
            each->zero_point_input == variant->zero_point_input &&
            each->zero_point_output == variant->zero_point_output) {
            each->only_2d &= variant->only_2d;
            return;
        }
    }
    variants->items[variants->count++] = *variant;
}

static void add_types(benchdnn_variants *variants, const benchdnn_options *options,
                      uint64_t direction, uint64_t bias, const benchdnn_epilogue *epilogue)
{
    for (int i = 0; i < options->type_count; i++) {
        benchdnn_variant variant = {0, epilogue->alpha, epilogue->zero_point_input,
                                    epilogue->zero_point_output, epilogue->only_2d};
        const char *reason = needs_of_types(direction, options->types[i], &variant.needs);
        variant.needs |= bias | epilogue->needs;
        if (reason || (reason = misfit_in(&variant))) {
            add_remark(&variants->reasons, reason);
            continue;
        }
        note_what_changes(variants, epilogue, output_type_of(variant.needs));
        add_variant(variants, &variant);
    }
}

static void add_directions(benchdnn_variants *variants, const benchdnn_options *options,
                           const benchdnn_epilogue *epilogue)
{
    uint64_t directions = options->directions;
    if (directions & FWD_BIAS || (directions & FWD && options->biases & ON))
        add_types(variants, options, CONVRIG_FORWARD, CONVRIG_BIAS, epilogue);
    if (directions & FWD && options->biases & OFF)
        add_types(variants, options, CONVRIG_FORWARD, 0, epilogue);
    if (epilogue->needs) {
        if (directions & ~(FWD | FWD_BIAS))
            add_remark(&variants->reasons, "post-ops or scales on a backward direction");
        return;
    }
    if (directions & BWD_DATA)
        add_types(variants, options, CONVRIG_BACKWARD_DATA, 0, epilogue);
    int before = variants->count;
    if (directions & (BWD_WEIGHTS | BWD_WEIGHTS_BIAS))
        add_types(variants, options, CONVRIG_BACKWARD_WEIGHTS, 0, epilogue);
    if (variants->count > before && (directions & BWD_WEIGHTS_BIAS || options->biases & ON))
        add_remark(&variants->notes, "backward_weights does not compute the bias gradient of");
}

/* The lists' items that `index` picks, as a digit for each list. */
static benchdnn_epilogue combination(const benchdnn_options *options, int index)
{
    const benchdnn_epilogue *picked[EPILOGUE_LISTS];
    for (int i = 0; i < EPILOGUE_LISTS; i++) {
        picked[i] = &options->epilogues[i].items[index % options->epilogues[i].count];
        index /= options->epilogues[i].count;
    }
    benchdnn_epilogue whole = *picked[POST_OPS];
    whole.needs |= picked[SCALES]->needs | picked[OUTPUT_SCALES]->needs;
    whole.scaled_last = picked[SCALES]->scaled_last;
    whole.zero_point_input = picked[ZERO_POINTS]->zero_point_input;
    whole.zero_point_output = picked[ZERO_POINTS]->zero_point_output;
    return whole;
}

bool benchdnn_multiply(const benchdnn_options *options, benchdnn_variants *variants, error *err)
{
    variants->count = variants->reasons.count = variants->notes.count = 0;
    int combinations = 1;
    for (int i = 0; i < MOST_ATTRIBUTES; i++) {
        if (options->attribute_reasons[i])
            add_remark(&variants->reasons, options->attribute_reasons[i]);
        combinations = options->never_neutral[i] ? 0 : combinations;
    }
    for (const benchdnn_list *list = options->epilogues; list < options->epilogues + EPILOGUE_LISTS;
         list++) {
        for (int i = 0; i < list->reason_count; i++)
            add_remark(&variants->reasons, list->reasons[i]);
        combinations *= list->count;
    }
    if (combinations * options->type_count > MOST_COMBINATIONS)
        return error_fail(err,
                          "the types, post-ops, scales and zero points make more than %d "
                          "combinations, which is the limit",
                          MOST_COMBINATIONS);
    for (int i = 0; i < combinations; i++) {
        benchdnn_epilogue epilogue = combination(options, i);
        add_directions(variants, options, &epilogue);
    }
    return true;
}
