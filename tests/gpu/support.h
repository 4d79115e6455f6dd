/* What the GPU tests share. They run alike on the emulator's modules and on the real ones. */
#ifndef TESTS_GPU_SUPPORT_H
#define TESTS_GPU_SUPPORT_H

#include <convrig/device.h>

#include <setjmp.h>
#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

/* GPU code has a `fail` of its own. */
#include <cmocka.h>
#undef fail

enum { EXIT_SKIPPED = 77 };

extern const convrig_device *device;
extern convrig_device_info device_info;

const convrig_device *load_device(const char *module);
/* Opens GPU 0 through the module. Exits as skipped where there is none. */
void open_device(const char *module);
const convrig_backend *load_backend(const char *module, size_t index);

#define assert_succeeds(call) check_success(call, __FILE__, __LINE__)
#define assert_mentions(text, part) check_mention(text, part, __FILE__, __LINE__)
void check_success(const char *failure, const char *file, int line);
void check_mention(const char *text, const char *part, const char *file, int line);

/* From `low` to `high` inclusive, in the same sequence on every run. */
int64_t random_in(int64_t low, int64_t high);

/* Takes fields left at zero to be 1 (but for the padding), and sets o, p and q, the direction
 * and CONVRIG_GROUPS. */
convrig_problem complete_problem(convrig_problem problem);

/* Any stride, dilation and pads around the given channels, on a small image. It has a depth, or
 * any output padding, if `needs` has CONVRIG_3D or CONVRIG_TRANSPOSED. */
convrig_problem random_problem(uint64_t needs, int64_t c, int64_t k, int64_t groups);

/* A kernel's family is what its name starts with, as in halo-192x64. */
bool is_of_family(const char *kernel, const char *family);
/* Changes the problem as little as it takes for the kernel's family to accept it. */
convrig_problem fit_to_kernel(const char *kernel, convrig_problem problem);

/* The directions, and forward with a bias and a ReLU, in a cycle of eight. */
uint64_t nth_job(int index);
/* Plain, 3D, transposed and both, each for one cycle of the jobs. */
uint64_t nth_kind(int index);

const char *describe_problem(const convrig_problem *problem);

#ifdef __cplusplus
}
#endif

#endif
