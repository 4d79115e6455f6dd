/* How a worker reaches a GPU without linking CUDA: a module exports convrig_device_get().
 *
 * This interface is private to one build of convrig, and is not installed. A function that returns
 * a string returns NULL on success, else the cause, valid until the next call. */
#ifndef CONVRIG_DEVICE_H
#define CONVRIG_DEVICE_H

#include <convrig/layout.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    char name[128];
    char versions[128]; /* of the driver and the runtime */
    void *stream;
} convrig_device_info;

typedef enum {
    CONVRIG_ROOF_COPY,   /* bytes read and written by a copy that L2 cannot hold */
    CONVRIG_ROOF_FMA,    /* f32 FLOPs */
    CONVRIG_ROOF_TENSOR, /* FLOPs of the tensor cores, on 16-bit inputs with f32 sums */
    CONVRIG_ROOF_COUNT
} convrig_device_roof;

/* Queues one call of a kernel on the stream. False if the kernel reported an error. */
typedef bool convrig_device_launch(void *context);

typedef struct {
    void *address;
    uint32_t bytes, bits; /* 1, 2 or 4, and a value of that size; 0 for no element */
} convrig_element;

enum { CONVRIG_SWAPPED = 18 };

/* One more call among the timed ones, whose own time stays out of theirs. Its elements are swapped
 * with those in memory just before it, and again just after it. So it meets new inputs and spoilt
 * outputs, and what it wrote to those outputs comes back in `swapped`. */
typedef struct {
    int64_t calls_before; /* fewer than the timed ones */
    convrig_element swapped[CONVRIG_SWAPPED];
    /* A tensor whose elements are all negated for the call. */
    void *negated;
    size_t negated_count;
    uint64_t negated_type;

    double seconds;         /* that it took */
    double seconds_a_timed; /* call, in the faster of the stretches before and after it */
} convrig_checked_call;

CONVRIG_INLINE void convrig_swap(convrig_element *element)
{
    uint32_t bits = element->bits;
    if (element->bytes == 1) {
        element->bits = *(uint8_t *)element->address;
        *(uint8_t *)element->address = (uint8_t)bits;
    } else if (element->bytes == 2) {
        element->bits = *(uint16_t *)element->address;
        *(uint16_t *)element->address = (uint16_t)bits;
    } else if (element->bytes == 4) {
        element->bits = *(uint32_t *)element->address;
        *(uint32_t *)element->address = bits;
    }
}

/* A zero stays as it is, since it may be a pad lane. Integers wrap. */
CONVRIG_INLINE void convrig_negate(void *elements, uint64_t type, size_t index)
{
    if (type & (CONVRIG_S8 | CONVRIG_U8))
        ((uint8_t *)elements)[index] = (uint8_t) - ((uint8_t *)elements)[index];
    else if (type & CONVRIG_8_BIT)
        ((uint8_t *)elements)[index] ^= ((uint8_t *)elements)[index] & 0x7fu ? 0x80u : 0u;
    else if (type != CONVRIG_F32)
        ((uint16_t *)elements)[index] ^= ((uint16_t *)elements)[index] ? 0x8000u : 0u;
    else
        ((uint32_t *)elements)[index] ^= ((uint32_t *)elements)[index] ? 0x80000000u : 0u;
}

typedef struct {
    int64_t calls;
    bool cold;  /* before each call, and outside its time, a buffer the size of L2 is overwritten */
    bool plain; /* the launch must not be captured in a graph */
    convrig_checked_call *checked; /* or NULL */
    /* Queues the copy of the checked call's output to its buffer, or is NULL if it lies there. */
    convrig_device_launch *fetch;
} convrig_sampling;

typedef struct {
    double seconds; /* of all the calls */
    /* There is no sample, and the kernel's own CUDA runtime may hold an error that nothing else can
     * clear. Ask for plain launches, in another process. */
    bool capture_failed;
    bool includes_launch; /* the cold calls could not be queued before their time began */
} convrig_sample;

typedef struct {
    /* Fails where there is no usable device. */
    const char *(*open)(int index, convrig_device_info *info);
    const char *(*free_bytes)(size_t *bytes);
    /* Aligned to 256 bytes. */
    const char *(*allocate)(size_t bytes, void **memory);
    const char *(*release)(void *memory);
    /* Copies are complete on return. */
    const char *(*upload)(void *device, const void *host, size_t bytes);
    const char *(*download)(void *host, const void *device, size_t bytes);
    /* Waits for the whole device, and reports any error of the work queued so far. */
    const char *(*finish)(void);
    /* Times launches between device events. The first use after `forget_launch` makes further,
     * untimed ones, and captures the graph that all then replay. Fails if `launch` does outside a
     * capture, or if it left work running on another stream. */
    const char *(*time)(convrig_device_launch *launch, void *context, convrig_sampling how,
                        convrig_sample *sample);
    void (*forget_launch)(void);
    /* Runs a trivial kernel and checks its result. In a fresh process, tells a dead card from a
     * bad kernel. */
    const char *(*probe)(void);
    /* The clocks, and why they are held down. Empty where NVML does not load. True if the card is
     * throttled: held down by power or heat, and not by a setting. */
    bool (*clocks)(char *text, size_t size);
    /* The convolution in fp64 on host arrays, of which it writes the direction's output. The arrays
     * are in the layout CONVRIG_NCHW, and bias may be NULL. */
    const char *(*reference)(const convrig_problem *problem, double *x, double *w, double *bias,
                             double *y);
    /* Measures the device's peak rate. */
    const char *(*peak)(convrig_device_roof roof, double *per_second);
} convrig_device;

__attribute__((visibility("default"))) const convrig_device *convrig_device_get(void);

#ifdef __cplusplus
}
#endif

#endif
