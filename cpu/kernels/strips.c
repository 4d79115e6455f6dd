/* Depthwise filters of 3, 5 or 7 adjacent columns. A strip is some pixels of a row, one vector
 * deep. Its sums and a row of taps stay in registers, so each input is loaded once for all the taps
 * that meet it. */
#include "kernels/depthwise_row.h"

enum { MAX_COLUMNS = 7, LONG_STRIP = 8, MIDDLE_STRIP = 7, SHORT_STRIP = 4 };
enum { PREFETCH_AHEAD = 2048 /* bytes */ };

typedef struct {
    uint64_t type;
    int pixels, columns, stride;
    int spacing;  /* of the inputs */
    bool grouped; /* a group has several channels, which come to its lanes one after another */
} form;

#define FOR_EACH(i, count)                                                                         \
    UNROLLED                                                                                       \
    for (int(i) = 0; (i) < (count); (i)++)

/* The inputs under a strip, with their gaps counted. */
typedef struct {
    range inside;     /* the others are padding, which without gaps is at most half a filter wide */
    int64_t channels; /* of a group */
    vector_mask lanes; /* that each lane takes its input from */
} strip_inputs;

/* `x` is the first input under the strip, which follows a gap if `gap` is 1. */
SPECIALISED void add_taps(form is, int gap, const convrig_problem *problem, vector *sums,
                          const void *x, const float *w, strip_inputs of)
{
    const int inputs = (is.pixels - 1) * is.stride + is.columns,
              half = is.spacing > 1 ? inputs : is.columns / 2;
    vector taps[MAX_COLUMNS];
    FOR_EACH (s, is.columns)
        taps[s] = load(w + s * of.channels * CONVRIG_C0);
    FOR_EACH (j, inputs) {
        if (j % is.spacing != gap ||
            __builtin_expect(
                (j < half && j < of.inside.begin) || (j >= inputs - half && j >= of.inside.end), 0))
            continue;
        vector input = load_inputs(is.type, problem, x, j / is.spacing * block_lanes(is.type));
        if (is.grouped)
            input = pick_lanes(input, of.lanes);
        FOR_EACH (s, is.columns) {
            int i = (j - s) / is.stride;
            if (j >= s && (j - s) % is.stride == 0 && i < is.pixels)
                sums[i] = multiply_add(input, taps[s], sums[i]);
        }
    }
}

SPECIALISED void sum_block(form is, int gap, const convrig_problem *problem,
                           const depthwise_row *row, const void *x, strip_inputs of, float *out)
{
    const int64_t size = (int64_t)convrig_type_size(is.type),
                  taps = is.columns * of.channels * CONVRIG_C0;
    NOT_UNROLLED
    for (int64_t lane = 0; lane < CONVRIG_C0; lane += LANES) {
        vector sums[LONG_STRIP];
        FOR_EACH (i, is.pixels)
            sums[i] = load(row->bias + lane);
        for (int64_t t = 0; t < row->depths; t++) {
            const void *under = bytes_after(x, (t * depth_step(is.type, problem) + lane) * size);
            for (const float *w = row->w + t * taps; w < row->w_end; w += problem->t * taps) {
                of.lanes = group_starts(of.channels);
                NOT_UNROLLED
                for (int64_t c = 0; c < of.channels; c++, of.lanes += 1) {
                    KEEP_IN_REGISTER(under);
                    add_taps(is, gap, problem, sums, under, w + c * CONVRIG_C0 + lane, of);
                }
                under = bytes_after(under, row_step(is.type, problem) * size);
            }
        }
        if (problem->needs & CONVRIG_RELU) {
            FOR_EACH (i, is.pixels)
                sums[i] = rectify(sums[i]);
        }
        FOR_EACH (i, is.pixels)
            store(out + i * CONVRIG_C0 + lane, sums[i]);
    }
}

/* Prefetches the input rows that the next output row reads and this one does not. In 3D only
 * those at the last depth are new. */
SPECIALISED void prefetch_below(form is, const convrig_problem *problem, const void *x)
{
    const int64_t pixel = block_bytes(is.type);
    int64_t below = (problem->r - 1) * problem->dilation_h + 1;
    FOR_EACH (j, is.stride)
        FOR_EACH (i, is.pixels * is.stride / is.spacing)
            __builtin_prefetch(
                bytes_after(x, ((below + j) * problem->w + i) * pixel + PREFETCH_AHEAD));
}

/* The problem is copied, since a vector's store may alias anything. */
SPECIALISED void sum_rows(form is, const depthwise_rows *job)
{
    const convrig_problem problem = *job->problem;
    const int64_t size = (int64_t)convrig_type_size(is.type);
    for (row_walk walk = start_rows(job); walk.index < job->rows.end;) {
        const depthwise_row row = next_row(is.type, job, &problem, &walk);
        for (int64_t next = 0; next < problem.q; next += is.pixels) {
            /* The last strip may overlap the one before it. */
            int64_t q = min(next, problem.q - is.pixels), y = row.y + q * job->to.pixel;
            int64_t first = q * is.stride - problem.pad_left, gap = first & (is.spacing - 1);
            const void *x = bytes_after(job->x, row.x * size + ((first + gap) >> (is.spacing - 1)) *
                                                                   block_bytes(is.type));
            if (job->prefetch)
                prefetch_below(
                    is, &problem,
                    bytes_after(x, (row.depths - 1) * depth_step(is.type, &problem) * size));
            float copy[LONG_STRIP * CONVRIG_C0];
            float *out = row.plain ? (float *)job->y + y : copy;
            const strip_inputs of = {.inside = {-first, problem.w * is.spacing - first},
                                     .channels = is.grouped ? walk.channels : 1};
            if (gap)
                sum_block(is, 1, &problem, &row, x, of, out);
            else
                sum_block(is, 0, &problem, &row, x, of, out);
            if (!row.plain)
                ISA_NAME(finish_pixels)(job, y, row.filters, copy, is.pixels);
        }
    }
}

typedef void row_loop(const depthwise_rows *job);

/* f32 has strips of several lengths. The other types have one, since rounding takes more time than
 * the choice of length could save. */
typedef struct {
    row_loop *long_strips, *middle_strips, *f16, *bf16;
    row_loop *short_strips, *bytes; /* may be NULL */
} row_loops;

#define DEFINE_LOOP(name, ...)                                                                     \
    static void name(const depthwise_rows *job)                                                    \
    {                                                                                              \
        sum_rows((form){__VA_ARGS__}, job);                                                        \
    }

#define DEFINE_FLOAT_LOOPS(name, ...)                                                              \
    DEFINE_LOOP(name##_long, CONVRIG_F32, LONG_STRIP, __VA_ARGS__)                                 \
    DEFINE_LOOP(name##_middle, CONVRIG_F32, MIDDLE_STRIP, __VA_ARGS__)                             \
    DEFINE_LOOP(name##_f16, CONVRIG_F16, MIDDLE_STRIP, __VA_ARGS__)                                \
    DEFINE_LOOP(name##_bf16, CONVRIG_BF16, MIDDLE_STRIP, __VA_ARGS__)

#define DEFINE_LOOPS(name, columns, stride)                                                        \
    DEFINE_FLOAT_LOOPS(name, columns, stride, 1)                                                   \
    DEFINE_LOOP(name##_short, CONVRIG_F32, SHORT_STRIP, columns, stride, 1)                        \
    DEFINE_LOOP(name##_bytes, CONVRIG_U8, MIDDLE_STRIP, columns, stride, 1)                        \
    static const row_loops name = {name##_long, name##_middle, name##_f16,                         \
                                   name##_bf16, name##_short,  name##_bytes};

#define DEFINE_FEWER_LOOPS(name, ...)                                                              \
    DEFINE_FLOAT_LOOPS(name, __VA_ARGS__)                                                          \
    static const row_loops name = {name##_long, name##_middle, name##_f16, name##_bf16};

DEFINE_LOOPS(three, 3, 1)
DEFINE_LOOPS(five, 5, 1)
DEFINE_LOOPS(seven, 7, 1)
DEFINE_LOOPS(three_strided, 3, 2)
DEFINE_LOOPS(five_strided, 5, 2)
DEFINE_LOOPS(seven_strided, 7, 2)
DEFINE_FEWER_LOOPS(three_spaced, 3, 1, 2)
DEFINE_FEWER_LOOPS(five_spaced, 5, 1, 2)
DEFINE_FEWER_LOOPS(seven_spaced, 7, 1, 2)
DEFINE_FEWER_LOOPS(grouped, 3, 1, 1, true)
DEFINE_FEWER_LOOPS(grouped_strided, 3, 2, 1, true)
DEFINE_FEWER_LOOPS(grouped_spaced, 3, 1, 2, true)

/* Each strip has an overhead of about two pixels' work. */
static int64_t row_cost(int64_t outputs, int64_t pixels)
{
    return pixels > outputs ? INT64_MAX : ceil_div(outputs, pixels) * (pixels + 2);
}

static row_loop *loop_for(const row_loops *loops, uint64_t type, int64_t outputs)
{
    if (type != CONVRIG_F32)
        return outputs < MIDDLE_STRIP ? NULL
               : type & INTEGERS      ? loops->bytes
               : type == CONVRIG_F16  ? loops->f16
                                      : loops->bf16;
    int64_t in_long = row_cost(outputs, LONG_STRIP), in_middle = row_cost(outputs, MIDDLE_STRIP);
    if (loops->short_strips && row_cost(outputs, SHORT_STRIP) < min(in_long, in_middle))
        return loops->short_strips;
    return outputs < MIDDLE_STRIP ? NULL
           : in_long < in_middle  ? loops->long_strips
                                  : loops->middle_strips;
}

bool ISA_NAME(sum_by_strips)(const depthwise_rows *job)
{
    /* At stride 1, at stride 2, and with gaps. */
    static const row_loops *const depthwise[][MAX_COLUMNS + 1] = {
        {[3] = &three, [5] = &five, [7] = &seven},
        {[3] = &three_strided, [5] = &five_strided, [7] = &seven_strided},
        {[3] = &three_spaced, [5] = &five_spaced, [7] = &seven_spaced}};
    static const row_loops *const of_groups[][MAX_COLUMNS + 1] = {
        {[3] = &grouped}, {[3] = &grouped_strided}, {[3] = &grouped_spaced}};
    const convrig_problem *problem = job->problem;
    bool has_gaps = job->input_spacing > 1;
    if (problem->s > MAX_COLUMNS || problem->stride_w > 2 || problem->dilation_w > 1 ||
        (!has_gaps && max(problem->pad_left, problem->pad_right) > problem->s / 2))
        return false;
    bool is_grouped = LANES >= 8 && problem->c > problem->groups;
    const row_loops *loops =
        (is_grouped ? of_groups : depthwise)[has_gaps ? 2 : problem->stride_w - 1][problem->s];
    row_loop *loop = loops ? loop_for(loops, convrig_input_type(problem), problem->q) : NULL;
    if (loop)
        loop(job);
    return loop;
}
