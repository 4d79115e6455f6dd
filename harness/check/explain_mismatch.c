/* Names the kind of fault that a wrong output shows, and lays out the evidence. */
#include "check/explain.h"

#include "base/alloc.h"
#include "base/text_buffer.h"
#include "model/print.h"

#include <inttypes.h>
#include <stdlib.h>

const named_value math_by_tightness[] = {
    {"flushed subnormals", CONVRIG_MATH_FLUSH},         {"late bias", CONVRIG_MATH_LATE_BIAS},
    {"an approximate activation", CONVRIG_MATH_APPROX}, {"a transform", CONVRIG_MATH_TRANSFORM},
    {"an fp8 tensor core's sum", CONVRIG_MATH_FP8_SUM}, {"TF32", CONVRIG_MATH_TF32},
    {"a narrow sum", CONVRIG_MATH_NARROW_SUM},          {NULL, 0}};

typedef struct {
    error_sign sign;
    fault_kind fault;
    /* Every wrong element must show the sign, and at least this many, to rule out chance. If it is
     * 0, one element that shows the sign is enough. */
    int least;
    const char *words;
} symptom;

/* The first that fits is taken. */
static const symptom symptoms[] = {
    {SIGN_UNWRITTEN, FAULT_LOGIC, 1, "never written"},
    {SIGN_NAN_IN_TAIL, FAULT_PRECISION, 1,
     "the activation overflows, to NaN or infinity, on large sums"},
    {SIGN_SLACK, FAULT_MEMORY, 0, "NaN from memory just outside a buffer"},
    {SIGN_WORKSPACE, FAULT_MEMORY, 0, "NaN from workspace that was read before it was written"},
    {SIGN_OLD_OUTPUT, FAULT_MEMORY, 0, "NaN from the output's old contents, which were read"},
    {SIGN_UNWRITTEN, FAULT_LOGIC, 0, "partly never written"},
    {SIGN_NAN, FAULT_LOGIC, 0, "NaN, as from reading old output, workspace or past a buffer"},
    {SIGN_NO_RELU, FAULT_LOGIC, 1, "equals the result without ReLU"},
    {SIGN_EARLY_RELU, FAULT_LOGIC, 3, "equals the result with the ReLU before the bias"},
    {SIGN_NO_ACTIVATION, FAULT_LOGIC, 3, "equals the result without the activation"},
    {SIGN_NO_RESIDUAL, FAULT_LOGIC, 3, "equals the result without the residual"},
    {SIGN_LATE_RESIDUAL, FAULT_LOGIC, 3, "the residual is added after the activation"},
    {SIGN_EARLY_ACTIVATION, FAULT_LOGIC, 3, "the activation is applied before the bias"},
    {SIGN_DOUBLE_ACTIVATION, FAULT_LOGIC, 3, "the activation is applied twice"},
    {SIGN_DOUBLE_RESIDUAL, FAULT_LOGIC, 3, "the residual is added twice"},
    {SIGN_SCALED_RESIDUAL, FAULT_LOGIC, 3, "the residual is added before the scale"},
    {SIGN_NO_SCALE, FAULT_LOGIC, 3, "equals the result without the scale"},
    {SIGN_SCALED_BIAS, FAULT_LOGIC, 3, "the bias is added before the scale"},
    {SIGN_UNSCALED_BIAS, FAULT_LOGIC, 3, "the bias is added after the scale"},
    {SIGN_WRAPPED, FAULT_PRECISION, 1, "wraps where it should saturate"},
    {SIGN_NO_ZERO_POINT, FAULT_LOGIC, 3, "equals the result without the output's zero point"},
    {SIGN_HALF_AWAY, FAULT_PRECISION, 3, "rounds ties away from zero, not to even"},
    {SIGN_SATURATED, FAULT_PRECISION, 1, "saturates where it should overflow to infinity"},
    {SIGN_FLUSHED, FAULT_PRECISION, 1, "flushes subnormal results to zero"},
    {SIGN_NO_BIAS, FAULT_LOGIC, 3, "equals the result without bias"},
    {SIGN_DOUBLE_BIAS, FAULT_LOGIC, 3, "equals the result with the bias added twice"},
    {SIGN_BIAS_ROUNDING, FAULT_PRECISION, 6, "equals the result with the bias rounded to 16 bits"},
    {SIGN_TIE, FAULT_PRECISION, 1, "ties are not rounded to even"},
    {SIGN_TOWARD_ZERO, FAULT_PRECISION, 3, "rounds toward zero, not to nearest"},
    {SIGN_INEXACT_ACTIVATION, FAULT_PRECISION, 1, "the activation errs by more than a few ulps"},
    {SIGN_NEIGHBOUR, FAULT_PRECISION, 1, "not rounded to nearest"},
    {SIGN_BIAS_ONLY, FAULT_LOGIC, 3, "equals the bias alone"},
    {SIGN_CLAMPED, FAULT_LOGIC, 12, "negative results are zero, as after a ReLU"},
    {SIGN_ZERO, FAULT_LOGIC, 2, "zero"},
    {SIGN_NEGATED, FAULT_LOGIC, 3, "the sign is wrong"},
    {SIGN_INFINITE, FAULT_PRECISION, 1, "overflows where the result is finite"},
};

static const symptom *find_symptom(const mismatch *wrong)
{
    for (const symptom *each = symptoms; each < symptoms + COUNT_OF(symptoms); each++) {
        int64_t showing = wrong->signs[each->sign];
        /* One byte in a hundred or so looks like poison by chance. */
        if (!each->least && wrong->is_of_bytes && 2 * showing < wrong->count)
            continue;
        if (each->least ? showing == wrong->count && showing >= each->least : showing > 0)
            return each;
    }
    return NULL;
}

bool explain_finds_symptom(const mismatch *wrong)
{
    const symptom *found = wrong ? find_symptom(wrong) : NULL;
    return found && found->sign != SIGN_NEIGHBOUR;
}

static void name_cause(const mismatch *wrong, const conv_problem *problem, fill_kind kind,
                       outcome *result)
{
    const char *pads = wrong->pad_unwritten == wrong->pad_count ? "pad lanes are never written"
                                                                : "pad lanes are not zero";
    if (!wrong->count) {
        outcome_set(result, STATUS_FAIL, FAULT_LOGIC, "%s", pads);
        return;
    }
    char place[256];
    explain_position(wrong, problem, place, sizeof place);
    const symptom *found = find_symptom(wrong);
    bool small = wrong->signs[SIGN_SMALL] == wrong->count;
    bool spans_type = fill_spans_type(kind, problem);
    bool small_integers = fill_is_small_integers(kind) && !spans_type;
    /* Where only the range fills give NaNs or zeros, the values are the cause, not the logic. */
    if (found && found->fault == FAULT_LOGIC && found->sign != SIGN_UNWRITTEN && !small_integers &&
        kind != FILL_REAL)
        found = NULL;
    if (found && found->fault == FAULT_PRECISION)
        outcome_set(result, STATUS_FAIL, found->fault, "%s", found->words);
    else if (fill_has_rounds(kind) && !wrong->signs[SIGN_NAN]) /* the inputs decide the place */
        outcome_set(result, STATUS_FAIL, FAULT_LOGIC,
                    "wrong values, on inputs that are mostly zero");
    else if (found)
        outcome_set(result, STATUS_FAIL, found->fault, "%s, %s", found->words, place);
    else if (small_integers)
        outcome_set(result, STATUS_FAIL, FAULT_LOGIC, "wrong values, %s", place);
    else if (spans_type && kind == FILL_NEGATIVE)
        outcome_set(result, STATUS_FAIL, FAULT_PRECISION,
                    "wrong on the largest sums that integers give, %s", place);
    else if (spans_type && kind != FILL_REAL)
        outcome_set(result, STATUS_FAIL, FAULT_PRECISION, "wrong on large integers, %s", place);
    else if (problem->dtype & FP8_TYPES && fill_is_range(kind) && !small)
        outcome_set(result, STATUS_FAIL, FAULT_PRECISION,
                    "wrong at the ends of %s, whose largest value is %g and smallest %g",
                    problem_dtype_name(problem), limits_of(problem->dtype).largest,
                    limits_of(problem->dtype).smallest);
    else if (small || kind == FILL_REAL)
        outcome_set(result, STATUS_FAIL, FAULT_PRECISION, "%s, %s",
                    small ? "small errors that f32 sums do not explain" : "large errors", place);
    else
        outcome_set(result, STATUS_FAIL, FAULT_PRECISION,
                    "wrong on very small or large values, such as subnormals, or on zeros, %s",
                    place);
    if (wrong->pad_count)
        text_append(result->cause, sizeof result->cause, "; %s", pads);
}

/* In the array that the kernel writes. */
static short_text stored_indices(const tensor *output, int64_t offset)
{
    int64_t indices[COUNT_OF(output->shape)];
    for (int axis = output->rank - 1; axis >= 0; offset /= output->shape[axis--])
        indices[axis] = offset % output->shape[axis];
    return text_join(indices, output->rank, ",");
}

static void print_element(FILE *out, const wrong_element *each, const conv_problem *problem,
                          const tensor *output)
{
    tensor_id id = problem_output(problem);
    int digits = output->type == CONVRIG_S32 ? 10 : 9;
    short_text stored = stored_indices(output, each->offset),
               plain = problem_join_axes(problem, each->at, ",");
    fprintf(out, "%s[%s] (element %" PRId64, problem_tensor_name(problem, id), stored.text,
            each->offset);
    if (each->at[0] >= output->dims[0] || each->at[1] >= output->dims[1])
        fputs(", a pad lane", out);
    else if (strcmp(stored.text, plain.text) != 0)
        fprintf(out, ", %s [%s]", words_for_output(problem).plain_order, plain.text);
    fprintf(out, "): got %.*g, expected %.*g, bound %.2g\n", digits,
            isnan(each->got) ? NAN : each->got, digits, each->expected, each->bound);
}

static void print_map(FILE *out, const mismatch *wrong, const conv_problem *problem)
{
    int64_t rows = wrong->axes[AXIS_ROW].size, columns = wrong->axes[AXIS_COLUMN].size;
    if (!wrong->map_wrong || rows * columns == 1)
        return;
    fprintf(out,
            "worst plane: %s %" PRId64 ", channel %" PRId64 "%s, %" PRId64 "x%" PRId64
            "%s (x wrong, N NaN)\n",
            words_for_output(problem).axes[AXIS_OUTER], wrong->map_outer, wrong->map_channel,
            problem_is_3d(problem) ? text_short(", depth %" PRId64, wrong->map_depth).text : "",
            rows, columns, rows > MAP_ROWS || columns > MAP_COLUMNS ? ", drawn smaller" : "");
    for (int row = 0; row < wrong->map_rows; row++)
        fprintf(out, "  %s\n", wrong->map[row]);
}

static void explain_mismatch(const conv_problem *problem, const judgement *judged, fill_kind kind,
                             const char *when, outcome *result)
{
    const mismatch *wrong = judged->wrong;
    box whole = tensor_whole(&judged->output);
    name_cause(wrong, problem, kind, result);
    if (wrong->count)
        text_set(result->context, sizeof result->context, "%" PRId64 " of %" PRId64 " wrong %s",
                 wrong->count, box_elements(&whole), when);
    else
        text_set(result->context, sizeof result->context, "%" PRId64 " wrong %s", wrong->pad_count,
                 when);
    result->error_ratio = judged->worst_ratio;
    result->max_abs_error = judged->largest_error;

    free(result->evidence);
    text_buffer evidence;
    FILE *out = text_buffer_open(&evidence);
    for (int i = 0; i < wrong->first_count; i++)
        print_element(out, &wrong->first[i], problem, &judged->output);
    print_map(out, wrong, problem);
    result->evidence = text_buffer_close(&evidence);
}

/* A loose bound also passes real faults, so it is tried only if no specific symptom was found. */
static uint32_t math_to_try(const mismatch *wrong, uint32_t declared)
{
    const symptom *found = find_symptom(wrong);
    if (found && found->fault == FAULT_PRECISION && found->sign != SIGN_NEIGHBOUR &&
        wrong->count > 3)
        return CONVRIG_MATH_LATE_BIAS |
               (found->sign == SIGN_INEXACT_ACTIVATION ? CONVRIG_MATH_APPROX | CONVRIG_MATH_TF32
                                                       : 0);
    uint32_t cut = CONVRIG_MATH_TF32 | CONVRIG_MATH_NARROW_SUM;
    return CONVRIG_MATH_LATE_BIAS | CONVRIG_MATH_APPROX | CONVRIG_MATH_FP8_SUM | cut |
           (declared & cut ? 0 : CONVRIG_MATH_TRANSFORM);
}

uint32_t explain_judgement(const conv_problem *problem, const judgement *judged, fill_kind kind,
                           const char *when, outcome *result)
{
    const mismatch *wrong = judged->wrong;
    if (wrong) {
        explain_mismatch(problem, judged, kind, when, result);
        bool small = wrong->signs[SIGN_SMALL] == wrong->count && !wrong->pad_count;
        return small ? math_that_matters(problem, math_to_try(wrong, result->math)) : 0;
    }
    result->error_ratio = fmax(result->error_ratio, judged->worst_ratio);
    /* The range fills are scaled, so their absolute errors mean nothing. */
    if (kind == FILL_REAL)
        result->max_abs_error = fmax(result->max_abs_error, judged->largest_error);
    return 0;
}
