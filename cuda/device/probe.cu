/* A kernel too simple to be wrong: if it fails, the card is at fault. */
#include "common/launch.cuh"
#include "device/module.h"

namespace
{

constexpr int probe_words = 1024;

__global__ void square_kernel(uint32_t *words)
{
    words[first_item()] *= words[first_item()];
}

const char *probe_with(uint32_t *device_words)
{
    uint32_t words[probe_words];
    for (uint32_t i = 0; i < probe_words; i++)
        words[i] = i;
    TRY(device_upload(device_words, words, sizeof words));
    TRY(launch(square_kernel, item_grid(probe_words), device_stream(), device_words));
    TRY(device_download(words, device_words, sizeof words));
    for (uint32_t i = 0; i < probe_words; i++)
        if (words[i] != i * i)
            return fail("the GPU squared %u to %u", i, words[i]);
    return nullptr;
}

} // namespace

const char *device_probe(void)
{
    void *words;
    TRY_CUDA(cudaMalloc(&words, probe_words * sizeof(uint32_t)));
    const char *failure = probe_with(static_cast<uint32_t *>(words));
    return CUDA_FAILURE_AFTER(failure, cudaFree(words));
}
