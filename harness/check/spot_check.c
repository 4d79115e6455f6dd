#include "check/spot_check.h"

#include "check/bound.h"
#include "tensor/poison.h"
#include "tensor/product.h"

/* The element that the first changed input bears on, and that is computed again. */
enum { COMPUTED = CHANGED_INPUTS };
/* A transform's errors come from the outputs around one too, so its bound needs theirs. */
enum { TRANSFORM_REACH = 7, LARGEST_FACTOR = 512 };

typedef union {
    uint32_t bits;
    float single;
    uint16_t half;
} element;

/* The machines that convrig runs on are little-endian. */
static uint32_t bits_of(uint64_t type, double value)
{
    element made = {0};
    convrig_store_any(type, &made, 0, value);
    return made.bits;
}

static double value_of(uint64_t type, uint32_t bits)
{
    return convrig_load_any(type, &(element){bits}, 0);
}

static tensor *data_of(const verifier *self, const candidate *timed)
{
    return (tensor *)&self->inputs[timed->runner->layout]
        .tensors[problem_roles(timed->problem)->data];
}

/* Large enough to show in a long sum. A transform would spread a large one's errors too far. */
static double new_value(const candidate *timed, double old, random_stream *stream)
{
    type_limits limits = limits_of(timed->problem->dtype);
    if (timed->problem->dtype & INTEGER_TYPES) {
        double inward = (double)random_between(stream, 0, 31);
        return old > limits.lowest + 127 ? limits.lowest + inward : limits.largest - inward;
    }
    int exponent, of_filter;
    fill_exponents(FILL_REAL, timed->problem, &exponent, &of_filter);
    double factor =
        candidate_math(timed) & CONVRIG_MATH_TRANSFORM
            ? 1
            : fmin(fmax(sqrt((double)problem_reduction(timed->problem)) / 4, 1), LARGEST_FACTOR);
    double magnitude = 2 + 0x1p-21 * (double)random_between(stream, 0, (1 << 22) - 1);
    return copysign(fmin(ldexp(factor * magnitude, exponent), limits.largest), -old);
}

/* An element that is chosen twice is used once. */
static void add_element(spot_check *check, int index, int64_t offset, uint32_t bits)
{
    for (int other = index < CHANGED_INPUTS ? 0 : CHANGED_INPUTS; other < index; other++)
        offset = check->request.offsets[other] == offset ? -1 : offset;
    check->request.offsets[index] = offset;
    check->request.bits[index] = bits;
}

spot_check spot_check_choose(const verifier *self, const candidate *timed, int64_t calls_before,
                             bool negated, random_stream *stream)
{
    const direction_roles *roles = problem_roles(timed->problem);
    const tensor *data = data_of(self, timed), *output = &timed->output;
    spot_check check = {{.wanted = true, .negated = negated, .calls_before = calls_before}};
    product first = product_at_random(timed->problem, stream);
    for (int i = 0; i < CONVRIG_SWAPPED; i++) {
        product chosen =
            i == 0 || i == COMPUTED ? first : product_at_random(timed->problem, stream);
        if (i < CHANGED_INPUTS) {
            int64_t offset = tensor_offset_at(data, chosen.at[roles->data]);
            double old = convrig_load_any(data->type, data->data, offset);
            add_element(&check, i, offset, bits_of(data->type, new_value(timed, old, stream)));
        } else {
            memcpy(check.outputs[i], chosen.at[roles->output], sizeof check.outputs[i]);
            add_element(&check, i, tensor_offset_at(output, check.outputs[i]),
                        poison_pattern(POISON_OUTPUT, output->type));
        }
    }
    return check;
}

static box box_around(const candidate *timed, const int64_t *at)
{
    int64_t reach = candidate_math(timed) & CONVRIG_MATH_TRANSFORM ? TRANSFORM_REACH : 0;
    box part = {{at[0], at[1]}, {1, 1}};
    for (int axis = AXIS_DEPTH; axis < TENSOR_AXES; axis++) {
        part.start[axis] = max64(at[axis] - reach, 0);
        part.size[axis] = min64(at[axis] + reach + 1, timed->output.dims[axis]) - part.start[axis];
    }
    return part;
}

/* The index of a position in the current tile, or -1. */
static int64_t index_in(const box *part, const int64_t *at)
{
    int64_t index = 0;
    for (int axis = 0; axis < TENSOR_AXES; axis++) {
        int64_t within = at[axis] - part->start[axis];
        if (within < 0 || within >= part->size[axis])
            return -1;
        index = index * part->size[axis] + within;
    }
    return index;
}

static void negate_all(const tensor *data)
{
    for (size_t i = 0; i < tensor_bytes(data); i++)
        convrig_negate(data->data, data->type, i);
}

/* Whether the call's sum is minus the one that load_output computes. */
static bool is_left_negated(const spot_check *check, const tensor *data)
{
    return check->request.negated && !(data->type & INTEGER_TYPES);
}

/* Makes the tile that holds the output the current one, with the data as the call had it. Negated
 * data is left as it is, and its new elements are negated instead, which negates the sum. That
 * does not hold for integers, which wrap. */
static bool load_output(verifier *self, const candidate *timed, const spot_check *check, error *err)
{
    const check_request *request = &check->request;
    const int64_t *at = check->outputs[COMPUTED];
    tensor *data = data_of(self, timed);
    bool negates_all = request->negated && !is_left_negated(check, data);
    if (negates_all)
        negate_all(data);
    double saved[CHANGED_INPUTS] = {0};
    for (int i = 0; i < CHANGED_INPUTS && request->offsets[i] >= 0; i++) {
        double value = value_of(data->type, request->bits[i]);
        saved[i] = convrig_load_any(data->type, data->data, request->offsets[i]);
        convrig_store_any(data->type, data->data, request->offsets[i],
                          is_left_negated(check, data) ? -value : value);
    }
    box part = box_around(timed, at);
    expected_begin(&self->spot, box_elements(&part) == 1 ? naive_reference : fast_reference,
                   timed->problem, self->inputs[timed->runner->layout].tensors, ANY_VALUES);
    expected_restrict(&self->spot, &part);
    bool ok = expected_load(&self->spot, 0, err);
    for (int64_t tile = 1; ok && index_in(&self->spot.part, at) < 0; tile++)
        ok = expected_load(&self->spot, tile, err);
    for (int i = 0; i < CHANGED_INPUTS && request->offsets[i] >= 0; i++)
        convrig_store_any(data->type, data->data, request->offsets[i], saved[i]);
    if (negates_all)
        negate_all(data);
    return ok;
}

static bool fail(candidate *timed, const char *cause, const int64_t *at, const char *values)
{
    outcome *result = &timed->outcome;
    outcome_set(result, STATUS_FAIL, FAULT_REPEATABILITY, "right at first, then %s", cause);
    text_set(result->context, sizeof result->context,
             "wrong in the timed calls, at the logical position [%s] of %s%s",
             problem_join_axes(timed->problem, at, ",").text,
             problem_tensor_name(timed->problem, problem_output(timed->problem)), values);
    result->error_ratio = INFINITY;
    return false;
}

static bool judge_value(verifier *self, candidate *timed, const spot_check *check, double got)
{
    error err;
    if (!load_output(self, timed, check, &err)) {
        outcome_set(&timed->outcome, STATUS_SKIPPED, FAULT_NONE, "%s", err.message);
        return false;
    }
    const expected_output *spot = &self->spot;
    const int64_t *at = check->outputs[COMPUTED];
    expected_element each =
        expected_at(spot, &(pixel_run){at[0], at[1], .in_box = index_in(&spot->part, at)});
    if (is_left_negated(check, data_of(self, timed)))
        each.y = 2 * (each.bias + each.residual) - each.y;
    error_bound bound = bound_for_fill(timed->problem, FILL_REAL, candidate_math(timed));
    return bound_ratio(&bound, got, &each) <= 1 ||
           fail(timed, "a call in a timed loop does not follow its new inputs", at,
                text_short(": got %.9g, expected %.9g", got, bound_centre(&bound, &each)).text);
}

bool spot_check_judge(verifier *self, candidate *timed, const spot_check *check,
                      const sample_result *result)
{
    uint64_t type = timed->output.type;
    for (int i = CHANGED_INPUTS; i < CONVRIG_SWAPPED; i++)
        if (check->request.offsets[i] >= 0 && isnan(value_of(type, result->found[i])))
            return fail(timed, "a call in a timed loop returns without writing its output",
                        check->outputs[i], "");
    return judge_value(self, timed, check, value_of(type, result->found[COMPUTED]));
}
