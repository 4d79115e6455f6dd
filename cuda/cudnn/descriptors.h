/* cuDNN's descriptors, each built from a table of attributes and owned by a pool. */
#ifndef CUDA_CUDNN_DESCRIPTORS_H
#define CUDA_CUDNN_DESCRIPTORS_H

#include "cudnn/library.h"

#include <stdint.h>

typedef cudnnBackendDescriptor_t descriptor;

/* A table of these ends with a count of zero. */
typedef struct {
    cudnnBackendAttributeName_t name;
    cudnnBackendAttributeType_t type;
    int64_t count;
    const void *values;
} attribute;

/* Starts zeroed. Descriptors refer to each other, so they all live as long as the pool. */
typedef struct {
    descriptor *items;
    size_t count, capacity;
} descriptor_pool;

/* Creates an empty descriptor, for cuDNN to fill. */
cudnnStatus_t descriptor_create(descriptor_pool *pool, cudnnBackendDescriptorType_t type,
                                descriptor *made);

/* Creates a descriptor, sets its attributes, and finalises it. */
cudnnStatus_t descriptor_build(descriptor_pool *pool, cudnnBackendDescriptorType_t type,
                               const attribute *attributes, descriptor *made);

/* Reads an attribute that has a single value. */
cudnnStatus_t descriptor_get(descriptor source, cudnnBackendAttributeName_t name,
                             cudnnBackendAttributeType_t type, void *value);

/* Returns `earlier` if that is a failure. */
const char *descriptor_pool_free(descriptor_pool *pool, const char *earlier);

#define TRY_STATUS(call)                                                                           \
    do {                                                                                           \
        cudnnStatus_t try_status = (call);                                                         \
        if (try_status != CUDNN_STATUS_SUCCESS)                                                    \
            return try_status;                                                                     \
    } while (0)

#endif
