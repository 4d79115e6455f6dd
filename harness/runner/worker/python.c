/* A Python kernel as a backend. Its words are read here, by the model's tables. */
#include "runner/worker/server.h"

#include "base/text_buffer.h"
#include "model/fields.h"
#include "model/needs.h"
#include "tensor/tensor.h"

#include <inttypes.h>
#include <stdlib.h>

static convrig_status noted(server *self, python_status status)
{
    self->python_status = status;
    return status == PYTHON_OK ? CONVRIG_OK : CONVRIG_ERROR;
}

bool python_explain(const server *self, reply *answer)
{
    static const reply_status statuses[] = {
        [PYTHON_OK] = REPLY_ERROR,
        [PYTHON_UNSUPPORTED] = REPLY_UNSUPPORTED,
        [PYTHON_UNAVAILABLE] = REPLY_UNAVAILABLE,
        [PYTHON_ERROR] = REPLY_ERROR,
        [PYTHON_WRONG_OUTPUT] = REPLY_WRONG_OUTPUT,
    };
    return reply_fail(answer, statuses[self->python_status], "%s", self->python->message);
}

static void print_tensors(FILE *out, const server *self)
{
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        tensor t = tensor_describe(&self->problem, id, self->backend->layout);
        fputs(id ? "," : "", out);
        if (problem_has(&self->problem, id))
            fprintf(out, "{\"name\":\"%s\",\"dtype\":\"%s\",\"shape\":[%s]}",
                    problem_tensor_name(&self->problem, id), name_of(type_names, t.type),
                    text_join(t.shape, t.rank, ",").text);
        else
            fputs("null", out);
    }
}

/* The problem has the names of its CSV columns. The options, which are the user's text, follow the
 * JSON on a line of their own. */
static char *describe_case(const server *self)
{
    text_buffer text;
    FILE *out = text_buffer_open(&text);
    fputs("{\"problem\":{", out);
    for (const problem_field *field = problem_fields; field < problem_fields + FIELD_COUNT;
         field++) {
        int64_t value = field_get(field, &self->problem);
        fprintf(out, "%s\"%s\":", field > problem_fields ? "," : "", field->column);
        if (field->words)
            fprintf(out, "\"%s\"", name_of(field->words, (uint64_t)value));
        else if (field->is_real)
            fprintf(out, "%.9g", field_get_real(field, &self->problem));
        else
            fprintf(out, "%" PRId64, value);
    }
    fputs("},\"tensors\":[", out);
    print_tensors(out, self);
    fprintf(out, "],\"layout\":\"%s\",\"axes\":%d,\"threads\":%d,\"device\":%d}\n%s",
            name_of(layout_names, self->backend->layout),
            SPATIAL_AXES - problem_first_axis(&self->problem), self->threads,
            self->setup.device_index, self->setup.options);
    return text_buffer_close(&text);
}

static bool read_words(const named_value *table, const char *what, const char *words,
                       uint64_t *bits, error *err)
{
    return !*words || names_parse_list(table, what, words, bits, err);
}

/* A kernel lists its types apart. They come first in the table. */
static const named_value *takes_without_types(void)
{
    const named_value *row = takes_names();
    while (row->value & ALL_DTYPES)
        row++;
    return row;
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    static error err;
    server *self = (server *)call->user;
    char *description = describe_case(self);
    python_status status = self->python->prepare(description);
    free(description);
    uint64_t math = 0;
    if (status == PYTHON_OK && !read_words(math_names, "math", self->python->math, &math, &err)) {
        self->python->message = err.message;
        status = PYTHON_ERROR;
    }
    plan->state = self;
    plan->math = (uint32_t)math;
    text_set(plan->note, sizeof plan->note, "%s", self->python->message);
    return noted(self, status);
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    (void)call;
    server *self = plan->state;
    return noted(self, self->python->run());
}

static void release(convrig_plan *plan)
{
    ((server *)plan->state)->python->release();
}

bool python_load(server *self, int traceback, reply *answer)
{
    static convrig_backend backend;
    const python_hooks *kernel = self->python;
    if (noted(self, kernel->load(self->setup.library, self->setup.index, traceback)) != CONVRIG_OK)
        return reply_fail(answer, REPLY_ERROR, "%s", kernel->message);
    self->backend = NULL;
    if (!kernel->name)
        return true;
    uint64_t takes = 0, layout = 0, math = 0;
    error err;
    if (!name_parse(layout_names, "layout", kernel->layout, &layout, &err) ||
        !read_words(dtype_names, "dtype", kernel->dtypes, &takes, &err) ||
        !read_words(direction_names, "direction", kernel->directions, &takes, &err) ||
        !read_words(takes_without_types(), "word in `takes`", kernel->takes, &takes, &err) ||
        !read_words(math_names, "math", kernel->math, &math, &err))
        return reply_fail(answer, REPLY_ERROR, "the kernel '%s': %s", kernel->name, err.message);
    backend = (convrig_backend){.abi_version = CONVRIG_ABI_VERSION,
                                .name = kernel->name,
                                .takes = takes,
                                .layout = (convrig_layout)layout,
                                .memory = kernel->on_device ? CONVRIG_CUDA : CONVRIG_HOST,
                                .prepare = prepare,
                                .run = run,
                                .release = release,
                                .user = self};
    self->backend = &backend;
    self->library = kernel->library;
    return true;
}

bool python_bind(server *self, void *const buffers[BUFFER_COUNT], bool timed, reply *answer)
{
    return !self->python ||
           noted(self, self->python->bind(buffers, self->device_info.stream, timed)) ==
               CONVRIG_OK ||
           python_explain(self, answer);
}

bool server_returns_output(const server *self)
{
    return self->python && self->python->returns_output;
}

convrig_status server_fetch_output(server *self, convrig_status so_far, bool again)
{
    return so_far == CONVRIG_OK && server_returns_output(self)
               ? noted(self, self->python->fetch(again))
               : so_far;
}
