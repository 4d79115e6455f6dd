#include "runner/plugin.h"

#include "base/files.h"
#include "base/numbers.h"
#include "runner/compile_time.h"
#include "runner/sweep.h"
#include "runner/worker/explain_reply.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const double SECONDS_TO_LIST = 60;
/* Tracing adds a call to each branch and each comparison of a kernel's inner loop. */
static const double TRACING_SECONDS_A_FLOP = 5e-7;

typedef struct {
    runner common;
    worker worker;
    uint64_t packed_key; /* of the weights and the bias that it has packed */
    bool may_compile;    /* in its next call */
    compile_time compiling;
} plugin_runner;

/* Its options and environment may have been set since it was made. */
static worker *worker_of(runner *common)
{
    worker *own = &((plugin_runner *)common)->worker;
    if (!worker_running(own)) {
        const char *colon = strchr(common->label, ':');
        text_set(own->setup.options, LONGEST_OPTIONS, "%s", colon ? colon + 1 : "");
        own->environment = common->environment;
        own->in_process = common->in_process;
        own->trace = common->trace;
    }
    return own;
}

static bool ask(runner *self, const runner_task *task, const request *message, const int *fds,
                const char *function, reply *answer)
{
    *answer = worker_ask(worker_of(self), message, fds, task->timeout);
    if (*answer->device) {
        text_set(self->device, sizeof self->device, "%s", answer->device);
        text_set(self->versions, sizeof self->versions, "%s", answer->versions);
    }
    if (answer->status != REPLY_OK)
        explain_reply(task, answer, function);
    return answer->status == REPLY_OK;
}

static bool prepare(runner *self, const runner_task *task, int threads, size_t *workspace_bytes)
{
    reply answer;
    request message = {.kind = REQUEST_PREPARE, .prepare = {*task->problem, threads}};
    if (!ask(self, task, &message, NULL, "prepare", &answer))
        return false;
    ((plugin_runner *)self)->packed_key = 0;
    ((plugin_runner *)self)->may_compile = worker_is_python(worker_of(self));
    if (worker_of(self)->facts.traced)
        self->seconds_to_start =
            ceil(TRACING_SECONDS_A_FLOP * (double)problem_flops(task->problem));
    *workspace_bytes = answer.workspace_bytes;
    task->outcome->math = answer.math;
    text_set(task->outcome->algorithm, sizeof task->outcome->algorithm, "%s", answer.note);
    return true;
}

static bool ask_to_run(plugin_runner *self, runner_task task, const request *message,
                       const int *fds, reply *answer)
{
    bool first = self->may_compile;
    self->may_compile = false;
    if (first)
        task.timeout += compile_time_allowed(&self->compiling, task.timeout_given,
                                             self->common.memory == CONVRIG_CUDA);
    double start = clock_seconds();
    bool ok = ask(&self->common, &task, message, fds, "run", answer);
    /* A kernel that declines a case has compiled nothing yet. */
    if (first && answer->status != REPLY_UNSUPPORTED)
        compile_time_note(&self->compiling, answer->status != REPLY_TIMED_OUT,
                          clock_seconds() - start);
    return ok;
}

static bool run(runner *common, const runner_task *task, const runner_call *call)
{
    plugin_runner *self = (plugin_runner *)common;
    int fds[TENSOR_COUNT];
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        fds[id] = problem_reads(task->problem, id) ? call->inputs->memory[id].fd : -1;
    fds[problem_output(task->problem)] = common->output.fd;

    reply answer;
    request message = {.kind = REQUEST_PACK, .call = {call->trial->where, call->trial->misaligned}};
    uint64_t weights = random_at(inputs_version(call->inputs, TENSOR_W),
                                 random_at(inputs_version(call->inputs, TENSOR_BIAS),
                                           inputs_version(call->inputs, TENSOR_SCALE)));
    bool packs = self->worker.facts.packs_weights && problem_reads(task->problem, TENSOR_W) &&
                 weights != self->packed_key;
    for (int i = 0; packs && i <= call->trial->packs_twice; i++)
        if (!ask(common, task, &message, fds, "pack_weights", &answer))
            return false;
    self->packed_key = weights;
    message.kind = REQUEST_RUN;
    message.call.wanted = call->request;
    if (!ask_to_run(self, *task, &message, fds, &answer))
        return false;
    *call->result = answer.call;
    return true;
}

static runner *copy(const runner *common)
{
    const worker *original = &((const plugin_runner *)common)->worker;
    plugin_runner *made = alloc_zeroed(1, sizeof *made);
    made->worker = (worker){.setup = original->setup, .facts = original->facts};
    return &made->common;
}

static void print_options(const runner *self, FILE *out)
{
    if (self->given_as)
        text_print_option(out, "--plugin", self->given_as);
    char *spec = sweep_escape(self->label);
    text_print_option(out, "--backend", spec);
    free(spec);
}

static short_text spell_math(const runner *self, const char *name)
{
    if (worker_is_python(&((const plugin_runner *)self)->worker))
        return text_short("math=[\"%s\"]", name);
    short_text bit = text_short("CONVRIG_MATH_%s", name);
    for (char *letter = bit.text; *letter; letter++)
        *letter = (char)toupper(*letter);
    return bit;
}

static bool release(runner *self, const runner_task *task)
{
    reply answer;
    return !worker_running(worker_of(self)) ||
           ask(self, task, &(request){.kind = REQUEST_RELEASE}, NULL, "release", &answer);
}

static void restart(runner *self)
{
    worker_stop(worker_of(self));
}

static bool sample(runner *self, const runner_task *task, sample_request wanted,
                   sample_result *result, char *note, size_t note_size)
{
    reply answer;
    bool ok =
        ask(self, task, &(request){.kind = REQUEST_SAMPLE, .sample = wanted}, NULL, "run", &answer);
    *result = answer.sample;
    text_set(note, note_size, "%s", answer.note);
    return ok;
}

static bool device_works(runner *self, error *err)
{
    reply answer = worker_ask_device(worker_of(self), &(request){.kind = REQUEST_PROBE_DEVICE});
    return answer.status == REPLY_OK || error_fail(err, "%s", answer.note);
}

static string_list list_loaded(runner *self, bool start)
{
    worker *own = worker_of(self);
    string_list files = {0};
    if (self->missing || self->in_process || !(start || worker_running(own)))
        return files;
    int fd = memfd_create("libraries", MFD_CLOEXEC);
    if (fd < 0)
        return files;
    reply answer = worker_ask(own, &(request){.kind = REQUEST_LIBRARIES},
                              (int[TENSOR_COUNT]){fd, -1, -1, -1, -1, -1}, SECONDS_TO_LIST);
    size_t length = 0;
    char *paths = answer.status == REPLY_OK ? file_read(text_short("/proc/self/fd/%d", fd).text,
                                                        16 * MIB, &length, &(error){0})
                                            : NULL;
    if (paths)
        string_list_add(&files, self->source);
    for (const char *path = paths; paths && path < paths + length; path += strlen(path) + 1)
        if (*path && strcmp(path, own->setup.device_module) != 0)
            string_list_add(&files, path);
    free(paths);
    close(fd);
    return files;
}

static runner *create(const char *name)
{
    static const runner_kind kind = {prepare, run,     copy,   print_options, spell_math,
                                     release, restart, sample, device_works,  list_loaded};
    runner *made = alloc_zeroed(1, sizeof(plugin_runner));
    *made = (runner){&kind, .label = alloc_string(name)};
    return made;
}

runner *plugin_runner_create(const worker_setup *setup, const backend_facts *loaded)
{
    runner *made = create(loaded->name);
    ((plugin_runner *)made)->worker = (worker){.setup = *setup, .facts = *loaded};
    made->source = alloc_string(setup->library);
    made->takes = loaded->takes;
    made->layout = loaded->layout;
    made->memory = loaded->memory;
    if (!worker_is_python(&((plugin_runner *)made)->worker))
        made->debugger = loaded->memory == CONVRIG_CUDA ? "compute-sanitizer" : "gdb --args";
    return made;
}

runner *plugin_runner_missing(const char *name, const char *reason)
{
    runner *made = create(name);
    made->missing = alloc_string(reason);
    return made;
}
