#include "runner/exchange/folder.h"

#include "base/encoding.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/tree.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

bool folders_find(const char *top, string_list *found, error *err)
{
    /* Links are followed; fts notices loops. */
    FTS *walk = tree_open(top, FTS_LOGICAL);
    if (!walk)
        return error_fail(err, "%s: %s", top, strerror(errno));
    bool ok = true;
    size_t count_before = found->count;
    for (FTSENT *entry; ok && (entry = tree_next(walk));) {
        const char *slash = strrchr(entry->fts_path, '/');
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR)
            ok = error_fail(err, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (entry->fts_info != FTS_DP &&
                 strcmp(slash ? slash + 1 : entry->fts_path, "case.yaml") == 0)
            string_list_take(
                found, slash ? alloc_format("%.*s", (int)(slash - entry->fts_path), entry->fts_path)
                             : alloc_string("."));
    }
    fts_close(walk);
    return ok && (found->count > count_before ||
                  error_fail(err, "there is no case.yaml at or below %s", top));
}

static char *read_reason(const char *path)
{
    size_t length;
    char *bytes = file_read(path, MIB, &length, &(error){0});
    char *text = bytes ? encoding_to_utf8(path, bytes, length, &(bool){0}, &(error){0}) : NULL;
    const char *line = text ? text + strspn(text, " \t\r\n") : "";
    char *reason = *line ? alloc_format("%.*s", (int)strcspn(line, "\r\n"), line)
                         : alloc_string(DECLINED_FILE " gives no reason that can be read");
    free(text);
    free(bytes);
    return reason;
}

char *folder_declined(const char *folder, const conv_problem *problem)
{
    const char *name = problem_tensor_name(problem, problem_output(problem));
    char *path = alloc_format("%s/" DECLINED_FILE, folder), *output = NULL;
    /* An output is always judged, since the file may be left from an earlier kernel. */
    bool declined =
        access(path, F_OK) == 0 && array_find(folder, name, &output, &(error){0}) && !output;
    char *reason = declined ? read_reason(path) : NULL;
    free(output);
    free(path);
    return reason;
}

static bool find_input(const exchange_folder *self, tensor_id id, char **path, error *err)
{
    const char *name = problem_tensor_name(&self->described.item.problem, id);
    return array_find(self->path, name, path, err) &&
           (*path ||
            error_fail(err, "%s: the input %s.npy (or %s.bin) is missing", self->path, name, name));
}

static bool guess_layout(exchange_folder *self, error *err)
{
    char *path = NULL;
    npy_header header;
    bool ok = find_input(self, problem_roles(&self->described.item.problem)->data, &path, err) &&
              array_header(path, &header, err);
    int rank = ok ? header.rank : 0;
    const conv_problem *problem = &self->described.item.problem;
    tensor blocked_x = tensor_describe(problem, TENSOR_X, CONVRIG_NC1HWC0);
    int plain_rank = TENSOR_AXES - problem_first_axis(problem);
    /* A 3D case of depth 1 is read as 2D, so its plain tensors have an axis too many. */
    bool blocked =
        rank > AXIS_DEPTH && rank > plain_rank &&
        (header.shape[rank - 1] == blocked_x.pixel_stride || header.shape[AXIS_DEPTH] != 1);
    self->described.layout = blocked ? CONVRIG_NC1HWC0 : CONVRIG_NCHW;
    if (ok && (rank < plain_rank || rank > TENSOR_AXES + 1))
        ok = error_fail(
            err, "%s: its axes do not tell the layout; give --layout, or `layout:` in case.yaml",
            path);
    free(path);
    return ok;
}

bool folder_open(const char *path, const convrig_layout *layout, exchange_folder *self, error *err)
{
    *self = (exchange_folder){.path = alloc_string(path)};
    char *config = alloc_format("%s/case.yaml", path);
    config_tensors keys;
    folder_case *described = &self->described;
    bool ok = config_load(config, &(config_overrides){0}, &self->cases, &keys, err);
    if (ok && self->cases.count != 1)
        ok = error_fail(err,
                        "%s: it must describe one case in one type and direction, but makes %zu",
                        config, self->cases.count);
    if (ok)
        *described = (folder_case){.item = self->cases.items[0],
                                   .layout = layout ? *layout : keys.layout,
                                   .seed = (uint64_t)keys.seed};
    free(config);
    /* A fill that this version does not know leaves the tensors the user's own. */
    described->generated = ok && keys.has_seed && fill_parse(keys.fill, &described->data) &&
                           fill_applies(described->data.kind, &described->item.problem);
    return ok && (layout || keys.has_layout || guess_layout(self, err));
}

/* Finds the first value that is not finite, or with `zeros_only` the first that is not zero. */
typedef struct {
    const tensor *input;
    bool zeros_only, found;
    int64_t at[TENSOR_AXES];
    float value;
} value_search;

static void search_run(void *context, const pixel_run *run)
{
    value_search *search = context;
    float values[RUN_LENGTH];
    tensor_read_run(search->input, run, values);
    for (int64_t i = 0; i < run->length && !search->found; i++) {
        if (search->zeros_only ? values[i] == 0 : isfinite(values[i]))
            continue;
        search->found = true;
        search->value = values[i];
        tensor_locate(search->input, run->outer, run->channel, run->pixel + i, search->at);
    }
}

static short_text position_of(const conv_problem *problem, const value_search *search)
{
    return text_short("%s [%s]", problem_is_3d(problem) ? "NCDHW" : "NCHW",
                      problem_join_axes(problem, search->at, ",").text);
}

static bool check_values(const char *path, const conv_problem *problem, const tensor *input,
                         error *err)
{
    box whole = tensor_whole(input), pads[2];
    tensor_pad_boxes(input, pads);
    value_search search = {.input = input};
    tensor_visit(input, &whole, 1, search_run, &search);
    if (search.found)
        return error_fail(err, "%s: it holds %g at %s; only finite inputs can be judged", path,
                          search.value, position_of(problem, &search).text);
    search.zeros_only = true;
    for (int i = 0; i < 2; i++) {
        tensor_visit(input, &pads[i], 1, search_run, &search);
        if (search.found)
            return error_fail(err,
                              "%s: its pad lanes are not zero (%g at %s); if they hold data, round "
                              "the channels up in case.yaml, from %" PRId64 " to %" PRId64,
                              path, search.value, position_of(problem, &search).text,
                              input->dims[1 - i], input->padded[1 - i]);
    }
    return true;
}

static bool load_tensor(exchange_folder *self, tensor_id id, error *err)
{
    const conv_problem *problem = &self->described.item.problem;
    bool input = problem_reads(problem, id);
    tensor *t = &self->tensors[id];
    *t = tensor_describe(problem, id, self->described.layout);
    char *path = NULL;
    bool ok = input ? find_input(self, id, &path, err)
                    : array_find(self->path, problem_tensor_name(problem, id), &path, err);
    if (ok && path) {
        t->data = malloc(tensor_bytes(t));
        if (!t->data) {
            error_set(err, "%s: cannot allocate %s of memory", path,
                      text_bytes((double)tensor_bytes(t)).text);
            err->not_done = true;
        }
        ok = t->data && array_read(path, t, err) && (!input || check_values(path, problem, t, err));
    }
    self->has_output |= !input && path;
    free(path);
    return ok;
}

/* Leaving a key such as `bias: true` out of a hand-written case.yaml would fail a right kernel. */
static bool check_is_absent(const exchange_folder *self, tensor_id id, error *err)
{
    const char *name = problem_tensor_name(&self->described.item.problem, id);
    char *path = NULL;
    bool ok =
        array_find(self->path, name, &path, err) &&
        (!path || error_fail(err, "%s: case.yaml has no %s; add `%s: true`, or remove the file",
                             path, name, name));
    free(path);
    return ok;
}

bool folder_load(exchange_folder *self, error *err)
{
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        if (!(problem_has(&self->described.item.problem, id) ? load_tensor(self, id, err)
                                                             : check_is_absent(self, id, err)))
            return false;
    return true;
}

void folder_unload(exchange_folder *self)
{
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        free(self->tensors[id].data);
        self->tensors[id].data = NULL;
    }
}

void folder_close(exchange_folder *self)
{
    folder_unload(self);
    case_list_free(&self->cases);
    free(self->path);
}
