/* A device whose memory is the host's, so that the zoo's faults can meet the worker's device path.
 * DEVICE_FAULT makes it fail: `kernel` poisons the context on a large buffer, `card` fails the
 * probe as well, `memory` refuses large buffers, and `graph` loses the timed work. A call
 * counts as 1 ms, and as 2 ms while throttled: with `hot` always, and with `hot-spell` for a while.
 */
#include <convrig/device.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGE = 100000, ALIGNMENT = 256 };

static bool poisoned;
static int timings;

static bool fault_is(const char *kind)
{
    const char *wanted = getenv("DEVICE_FAULT");
    return wanted && strcmp(wanted, kind) == 0;
}

static const char *open_device(int index, convrig_device_info *info)
{
    *info = (convrig_device_info){.name = "host memory"};
    return NULL;
}

static const char *free_bytes(size_t *bytes)
{
    *bytes = fault_is("memory") ? LARGE : SIZE_MAX;
    return NULL;
}

static const char *allocate(size_t bytes, void **memory)
{
    poisoned |= bytes > LARGE && (fault_is("kernel") || fault_is("card"));
    *memory = aligned_alloc(ALIGNMENT, bytes);
    return *memory ? NULL : "out of memory";
}

static const char *release(void *memory)
{
    free(memory);
    return NULL;
}

static const char *copy(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
    return NULL;
}

static const char *finish(void)
{
    return poisoned ? "an illegal memory access was encountered" : NULL;
}

static bool is_throttled(void)
{
    return fault_is("hot") || (fault_is("hot-spell") && timings >= 12 && timings < 16);
}

static void negate_data(const convrig_checked_call *checked)
{
    for (size_t i = 0; i < checked->negated_count; i++)
        convrig_negate(checked->negated, checked->negated_type, i);
}

static bool make_checked_call(convrig_device_launch *launch, void *context, convrig_sampling how)
{
    convrig_checked_call *checked = how.checked;
    negate_data(checked);
    for (int i = 0; i < CONVRIG_SWAPPED; i++)
        convrig_swap(&checked->swapped[i]);
    bool launched = launch(context) && (!how.fetch || how.fetch(context));
    for (int i = 0; i < CONVRIG_SWAPPED; i++)
        convrig_swap(&checked->swapped[i]);
    negate_data(checked);
    return launched;
}

static const char *time_calls(convrig_device_launch *launch, void *context, convrig_sampling how,
                              convrig_sample *sample)
{
    timings++;
    double seconds = is_throttled() ? 2e-3 : 1e-3;
    *sample = (convrig_sample){.seconds = (double)how.calls * seconds};
    if (fault_is("graph"))
        return NULL;
    if (how.checked) {
        how.checked->seconds = how.checked->seconds_a_timed = seconds;
        if (!launch(context) || !make_checked_call(launch, context, how))
            return "the launch failed";
    }
    return launch(context) ? NULL : "the launch failed";
}

static void forget_launch(void)
{
}

static const char *probe(void)
{
    return fault_is("card") ? "an uncorrectable ECC error was encountered" : NULL;
}

static bool clocks(char *text, size_t size)
{
    snprintf(text, size, "%s", is_throttled() ? "slow clocks" : "full clocks");
    return is_throttled();
}

/* Each answer is one more than it would have been before, so that a test sees what is asked again.
 */
static const char *peak(convrig_device_roof roof, double *per_second)
{
    static int asked;
    *per_second = 1e6 * (roof + 1) + asked++;
    return probe();
}

const convrig_device *convrig_device_get(void)
{
    static const convrig_device device = {open_device, free_bytes, allocate,   release,       copy,
                                          copy,        finish,     time_calls, forget_launch, probe,
                                          clocks,      NULL,       peak};
    return &device;
}
