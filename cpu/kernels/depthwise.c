/* Depthwise layers, whose products are lane by lane. */
#include "common/numbers.h"
#include "kernels/kernels.h"
#include "kernels/vector.h"

/* Eight sums, or four of AVX-512's. */
enum { TILE_PIXELS = BLOCK_VECTORS > 2 ? 2 : 4 };

SPECIALISED void depthwise_tile(uint64_t type, const depthwise_product *job, int64_t first)
{
    int64_t size = (int64_t)convrig_type_size(type);
    const char *x[TILE_PIXELS];
    vector sums[TILE_PIXELS][BLOCK_VECTORS];
    UNROLLED
    for (int i = 0; i < TILE_PIXELS; i++) {
        int64_t pixel = smaller(first + i, job->pixels - 1);
        x[i] = (const char *)job->x + job->x_offsets[pixel] * size;
        UNROLLED
        for (int v = 0; v < BLOCK_VECTORS; v++)
            sums[i][v] = load(job->bias + v * LANES);
    }
    for (int64_t row = 0; row < job->rows; row++) {
        const float *w = job->w + row * job->w_row_step;
        int64_t tap = row * job->x_row_step;
        for (int64_t column = 0; column < job->columns; column++) {
            UNROLLED
            for (int v = 0; v < BLOCK_VECTORS; v++) {
                vector weights = load(w + v * LANES);
                UNROLLED
                for (int i = 0; i < TILE_PIXELS; i++)
                    sums[i][v] += load_as(type, x[i], tap + v * LANES) * weights;
            }
            w += CONVRIG_C0;
            tap += job->x_column_step;
        }
    }
    UNROLLED
    for (int i = 0; i < TILE_PIXELS; i++) {
        float *y = job->y + job->y_offsets[smaller(first + i, job->pixels - 1)];
        UNROLLED
        for (int v = 0; v < BLOCK_VECTORS; v++) {
            vector sum = job->relu ? rectify(sums[i][v]) : sums[i][v];
            if (job->stream)
                stream(y + v * LANES, sum);
            else
                store(y + v * LANES, sum);
        }
    }
}

SPECIALISED void depthwise_as(uint64_t type, const depthwise_product *job)
{
    for (int64_t first = 0; first < job->pixels; first += TILE_PIXELS)
        depthwise_tile(type, job, first);
}

void ISA_NAME(depthwise)(const depthwise_product *job)
{
    /* Copied, since a vector's store may alias anything. */
    const depthwise_product own = *job;
    WITH_TYPE(depthwise_as, own.x_type, &own);
}
