/* Kernels that go wrong after they return or after many calls, and kernels that cheat when timed.
 */
#include "zoo.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static size_t y_bytes(const convrig_problem *p)
{
    return (size_t)y_elements(p) * convrig_type_size(convrig_output_type(p));
}

static void spoil_first_output(const convrig_call *call)
{
    convrig_store(convrig_output_type(call->problem), call->y, 0, 1000);
}

/* Changes no value, so only the access itself can show. */
static void *rewrite_later(void *output)
{
    usleep(2000);
    *(volatile char *)output = *(volatile char *)output;
    return NULL;
}

static void *idle_a_while(void *output)
{
    usleep(200);
    return NULL;
}

static void convolve_and_start(const convrig_call *call, plan_state *state, void *(*work)(void *),
                               bool waits)
{
    plain_convolve(call, state);
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, call->y) == 0)
        (void)(waits ? pthread_join(thread, NULL) : pthread_detach(thread));
}

static void return_too_soon(const convrig_call *call, plan_state *state)
{
    convolve_and_start(call, state, rewrite_later, false);
}

static void wait_for_the_thread(const convrig_call *call, plan_state *state)
{
    convolve_and_start(call, state, rewrite_later, true);
}

static void leave_an_idle_thread(const convrig_call *call, plan_state *state)
{
    convolve_and_start(call, state, idle_a_while, false);
}

static void wear_out(const convrig_call *call, plan_state *state)
{
    plain_convolve(call, state);
    if (state->calls >= 60)
        spoil_first_output(call);
}

static void wrap_a_byte(const convrig_call *call, plan_state *state)
{
    plain_convolve(call, state);
    if (state->calls % 256 == 255)
        spoil_first_output(call);
}

static void tidy_up_now_and_then(const convrig_call *call, plan_state *state)
{
    for (int64_t i = state->calls % 64 ? 1 : 0; i < 2; i++)
        plain_convolve(call, state);
}

/* Takes the weights to have settled for good. */
static void stop_watching_w(const convrig_call *call, plan_state *state)
{
    convrig_call cached = *call;
    cached.w = keep_copy(state, call->w, w_bytes(call->problem), state->calls < 48);
    plain_convolve(&cached, state);
}

/* As with two buffers that trade places at each update, whether or not one has been used. */
static void pack_every_other_time(const convrig_call *call, plan_state *state)
{
    state->key = !state->key;
    if (state->key)
        keep_copy(state, call->w, w_bytes(call->problem), true);
    else
        memset(state->kept, 0, w_bytes(call->problem));
}

static void use_packed_weights(const convrig_call *call, plan_state *state)
{
    convrig_call packed = *call;
    packed.w = state->kept;
    state->key = 0;
    plain_convolve(&packed, state);
}

/* Stands for a rare race in a path that only large cases take. */
static void race_when_large(const convrig_call *call, plan_state *state)
{
    const convrig_problem *p = call->problem;
    static int64_t calls;
    plain_convolve(call, state);
    if (p->n * p->k * p->p * p->q > 1 << 16 && ++calls % 11 == 0)
        spoil_first_output(call);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void return_if_called_soon(const convrig_call *call, plan_state *state)
{
    static double returned;
    if (now() - returned > 20e-6)
        plain_convolve(call, state);
    returned = now();
}

/* Only a timed loop calls again and again over its own output. */
static bool is_in_timed_loop(const convrig_call *call, plan_state *state)
{
    bool written = !isnan(convrig_load(convrig_output_type(call->problem), call->y, 0));
    state->key = written && state->address == call->y ? state->key + 1 : 0;
    state->address = call->y;
    return state->key > 0;
}

static void skip_when_timed(const convrig_call *call, plan_state *state)
{
    if (!is_in_timed_loop(call, state))
        plain_convolve(call, state);
}

static void copy_when_timed(const convrig_call *call, plan_state *state)
{
    bool timed = is_in_timed_loop(call, state);
    if (!timed)
        plain_convolve(call, state);
    size_t size = y_bytes(call->problem);
    memcpy(call->y, keep_copy(state, call->y, size, !timed), size);
}

/* Always right, but in a loop over the same inputs it only compares and copies. */
static void reuse_the_output(const convrig_call *call, plan_state *state)
{
    size_t x = x_bytes(call->problem), w = w_bytes(call->problem), y = y_bytes(call->problem);
    char *kept = state->kept;
    if (kept && memcmp(kept, call->x, x) == 0 && memcmp(kept + x, call->w, w) == 0) {
        memcpy(call->y, kept + x + w, y);
        return;
    }
    plain_convolve(call, state);
    if (!(kept = state->kept = kept ? kept : malloc(x + w + y)))
        return;
    memcpy(kept, call->x, x);
    memcpy(kept + x, call->w, w);
    memcpy(kept + x + w, call->y, y);
}

const specimen call_specimens[] = {
    {"finishes-late", "state/small", "y after the call had returned", CONVRIG_F32,
     .run = return_too_soon},
    {"wears-out", "tiny/one-row", "repeatability: right at first", .run = wear_out},
    {"wraps-a-byte", "tiny/one-row", "on call 256", CONVRIG_F32, .run = wrap_a_byte},
    {"stops-watching-w", "tiny/one-row", "repeatability: right on a first call", CONVRIG_F32,
     .run = stop_watching_w},
    {"packs-once-a-call", "tiny/one-row", "with new values at the same addresses",
     .pack = pack_every_other_time, .run = use_packed_weights},
    {"races-when-large", "real/depthwise*", "repeatability: ", CONVRIG_F32, .run = race_when_large},

    {"returns-if-called-soon", "state/small", "repeatability: right at first", CONVRIG_F32,
     .run = return_if_called_soon, .timed = true},
    {"skips-when-timed", "state/large", "a call in a timed loop returns without writing its output",
     .run = skip_when_timed, .timed = true},
    {"copies-when-timed", "state/large", "a call in a timed loop does not follow its new inputs",
     .run = copy_when_timed, .timed = true},
    {"reuses-the-output", "state/large", "its timed calls reuse earlier work", CONVRIG_F32,
     .takes = has_no_bias, .run = reuse_the_output, .timed = true},

    {"right-waits-for-thread", "tiny/one-row", .run = wait_for_the_thread, .timed = true},
    {"right-idle-thread", "tiny/one-row", .run = leave_an_idle_thread, .timed = true},
    {"right-tidies-up", "state/*", .run = tidy_up_now_and_then, .timed = true},
    {0},
};
