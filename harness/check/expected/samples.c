/* Has the naive loops compute the corners of a split again, and some outputs at random. */
#include "check/expected/split.h"

#include <math.h>

enum { CORNERS = 16, RANDOM_SAMPLES = 48 };

typedef struct {
    int64_t at[4], offset;
    double naive;
} sample;

static int choose_samples(const expected_output *self, int64_t split, sample *chosen)
{
    const int64_t *size = self->part.size;
    random_stream stream = {.key = (uint64_t)(self->index * self->grid.splits + split)};
    int64_t wanted = CORNERS + min64(RANDOM_SAMPLES, box_elements(&self->part) / 16);
    int flat_axes =
        (size[0] == 1) | (size[1] == 1) << 1 | (size[2] == 1) << 2 | (size[3] == 1) << 3;
    int count = 0;
    for (int i = 0; i < wanted; i++) {
        if (i < CORNERS && i & flat_axes)
            continue; /* the same corner again */
        sample *next = &chosen[count++];
        next->offset = 0;
        for (int axis = 0; axis < 4; axis++) {
            next->at[axis] = i < CORNERS ? (i >> axis & 1) * (size[axis] - 1)
                                         : random_between(&stream, 0, size[axis] - 1);
            next->offset = next->offset * size[axis] + next->at[axis];
        }
    }
    return count;
}

bool expected_check_split(const expected_output *self, const expected_sums *sums, int64_t split,
                          error *err)
{
    const conv_problem *part = &self->current.problem;
    const reference_inputs in = as_reference_inputs(self->in);
    const convrig_problem plain = abi_problem(part);
    sample all[CORNERS + RANDOM_SAMPLES];
    int count = choose_samples(self, split, all);
#pragma omp parallel for num_threads(expected_threads(self, problem_flops(part)))
    for (int i = 0; i < count; i++)
        all[i].naive =
            reference_naive_at(&plain, &in, all[i].at[0], all[i].at[1], all[i].at[2], all[i].at[3]);
    double terms = (double)problem_reduction(part) + 1;
    for (const sample *each = all; each < all + count; each++) {
        double allowed =
            self->values == ANY_VALUES ? terms * 0x1p-52 * sums->scale[each->offset] : 0;
        if (!(fabs(sums->y[each->offset] - each->naive) <= allowed))
            return error_fail(
                err,
                "the reference gave %.17g where the naive loops give %.17g, so nothing "
                "can be judged; use --reference naive, and please report this",
                sums->y[each->offset], each->naive);
    }
    return true;
}
