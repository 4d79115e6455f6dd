/* Prints cuDNN's description of a GPU as JSON, for planning on a machine without one.
 *
 * usage: cudnn-describe-card [INDEX]            describes that GPU, by default 0
 *        cudnn-describe-card --echo JSON-TEXT   has cuDNN read a description and write it again
 *
 * Exits with 77 where there is no GPU. */
#include "common/failure.h"
#include "common/gpu.h"
#include "cudnn/descriptors.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cudnnStatus_t print_description(descriptor_pool *pool, attribute source)
{
    descriptor card;
    TRY_STATUS(descriptor_build(pool, CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR,
                                (attribute[]){source, {0}}, &card));
    static char json[1 << 16];
    int64_t length = 0;
    TRY_STATUS(cudnn.BackendGetAttribute(card, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                                         CUDNN_TYPE_CHAR, sizeof json, &length, json));
    printf("%.*s\n", (int)length, json);
    return CUDNN_STATUS_SUCCESS;
}

static const char *describe(attribute source)
{
    TRY(cudnn_load());
    descriptor_pool pool = {0};
    const char *failure = cudnn_failure(print_description(&pool, source), "describing the GPU");
    TRY(descriptor_pool_free(&pool, failure));
    return fflush(stdout) == 0 ? NULL : "cannot write the description";
}

static int finish(const char *failure, int failure_code)
{
    if (failure)
        fprintf(stderr, "cudnn-describe-card: %s\n", failure);
    return failure ? failure_code : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--echo") == 0)
        return finish(describe((attribute){CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                                           CUDNN_TYPE_CHAR, (int64_t)strlen(argv[2]), argv[2]}),
                      EXIT_FAILURE);
    char *end = "";
    int32_t index = argc == 2 ? (int32_t)strtol(argv[1], &end, 10) : 0;
    if (argc > 2 || *end)
        return finish("usage: cudnn-describe-card [INDEX]", 2);
    int count;
    const char *no_gpu = gpu_count(&count);
    if (no_gpu) {
        fprintf(stderr, "skipped: %s\n", no_gpu);
        return 77;
    }
    return finish(
        describe((attribute){CUDNN_ATTR_DEVICEPROP_DEVICE_ID, CUDNN_TYPE_INT32, 1, &index}),
        EXIT_FAILURE);
}
