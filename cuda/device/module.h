/* The functions of the device module. Each does what its member of convrig_device says. */
#ifndef CUDA_DEVICE_MODULE_H
#define CUDA_DEVICE_MODULE_H

#include <convrig/device.h>

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* device.c */
cudaStream_t device_stream(void);
const char *device_upload(void *device, const void *host, size_t bytes);
const char *device_download(void *host, const void *device, size_t bytes);

/* timing.c */
const char *timing_open(size_t l2_bytes);
const char *timing_sample(convrig_device_launch *launch, void *context, convrig_sampling how,
                          convrig_sample *sample);
void timing_forget_launch(void);

/* change.cu: queue the changes that convrig_checked_call describes. Each undoes itself. */
const char *device_swap(convrig_element *on_device);
const char *device_negate(const convrig_checked_call *checked);

/* delay.cu: keeps the stream busy for that long, without touching memory. */
const char *device_delay(double seconds);

/* peaks.cu */
const char *device_peak(convrig_device_roof roof, double *per_second);

/* probe.cu */
const char *device_probe(void);

/* clocks.c */
bool device_clocks(char *text, size_t size);

/* reference.cu */
const char *device_reference(const convrig_problem *problem, double *x, double *w, double *bias,
                             double *y);

#ifdef __cplusplus
}
#endif

#endif
