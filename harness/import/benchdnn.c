/* benchdnn's batch files: their tokens, and the files that they include. */
#include "import/benchdnn.h"

#include "base/encoding.h"
#include "base/files.h"
#include "base/numbers.h"
#include "import/import.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    DEEPEST_NESTING = 32,
    MOST_INCLUDES = 10000,
    MOST_INCLUDED_BYTES = 64 * MIB,
    LONGEST_DESCRIPTOR = 4096
};

typedef struct batch_file {
    const char *path, *at, *line_start;
    size_t line;
    struct stat status;
    const struct batch_file *includer;
    int depth;
    bool shell; /* it holds commands, in which a lone backslash only continues the line */
} batch_file;

typedef struct {
    char *text; /* NULL at the end of the file */
    size_t line, column;
} token;

typedef struct {
    layer_set *layers; /* NULL in the first walk, which only checks the limits */
    benchdnn_options options;
    benchdnn_variants variants;
    bool variants_known;
    size_t includes, included_bytes, problems;
    error *err;
} walk;

#define BLANKS " \t\r\n\v\f"

static void skip_blanks_and_comments(batch_file *file)
{
    while (isspace((unsigned char)*file->at) || *file->at == '#') {
        char passed = *file->at;
        file->at += passed == '#' ? strcspn(file->at, "\r\n") : 1;
        if (passed == '\n' || (passed == '\r' && *file->at != '\n')) {
            file->line++;
            file->line_start = file->at;
        }
    }
}

static bool is_program(const char *text)
{
    return strcmp(path_name(text), "benchdnn") == 0;
}

/* A backslash glues on the next word, even when it stands alone. */
static token next_token(batch_file *file)
{
    skip_blanks_and_comments(file);
    token found = {NULL, file->line, (size_t)(file->at - file->line_start) + 1};
    size_t used = 0, room = 0;
    for (bool glued = true; glued && *file->at;) {
        size_t length = strcspn(file->at, BLANKS);
        glued = file->at[length - 1] == '\\';
        if (used + length >= room)
            found.text = alloc_checked(realloc(found.text, room = 2 * (used + length)));
        memcpy(found.text + used, file->at, length - glued);
        found.text[used += length - glued] = '\0';
        file->at += length;
        file->shell = file->shell || (used == length && is_program(found.text));
        skip_blanks_and_comments(file);
        bool lone_next = *file->at == '\\' && strcspn(file->at, BLANKS) == 1;
        glued = (glued || (lone_next && !file->shell)) && used && strncmp(file->at, "--", 2) != 0;
    }
    return found;
}

static bool add_batches(walk *self, const benchdnn_descriptor *descriptor, const char *label)
{
    int64_t done[MOST_IN_A_LIST];
    for (int i = 0; i < self->options.batch_count; i++) {
        conv_problem problem = descriptor->problem;
        done[i] = problem.n = self->options.batches[i] ? self->options.batches[i] : problem.n;
        int first = 0;
        while (done[first] != problem.n)
            first++;
        if (first == i && !problem.n)
            layers_remark(self->layers, LEFT_OUT, "an empty batch", label, descriptor->count);
        for (int j = 0; first == i && problem.n && j < self->variants.count; j++) {
            benchdnn_apply(&self->variants.items[j], &problem);
            if (self->variants.items[j].only_2d && problem_is_3d(&problem))
                layers_remark(self->layers, LEFT_OUT, "a post-op that convrig lacks", label,
                              descriptor->count);
            else if (!layers_add(self->layers, descriptor->name, problem, descriptor->count,
                                 self->err))
                return false;
        }
    }
    return true;
}

/* glibc reports lack of memory as no match. */
static bool regex_matches(const regex_t *pattern, const char *text)
{
    errno = 0;
    bool matches = regexec(pattern, text, 0, NULL, 0) == 0;
    alloc_check_errno();
    return matches;
}

static bool add_descriptor(walk *self, const char *path, const char *text)
{
    bool filtered = self->options.match && !regex_matches(self->options.match, text);
    benchdnn_driver driver = self->options.driver;
    if (filtered || driver == DRIVER_OTHER) {
        layers_remark(self->layers, LEFT_OUT,
                      filtered ? "filtered by --match" : "not a convolution", text, 1);
        return true;
    }
    benchdnn_descriptor descriptor;
    if (!benchdnn_read_descriptor(text, driver == DRIVER_DECONV, &descriptor, self->err))
        return false;
    const char *label = *descriptor.name ? descriptor.name : text;
    /* oneDNN's own files leave the driver to the command line. */
    if (driver == DRIVER_UNSTATED && (strstr(path, "deconv") || strstr(label, "deconv")))
        layers_remark(self->layers, NOTED,
                      "read as plain convolutions, since no --deconv stands before them", label, 1);
    const char *reason = reason_in_padding(&descriptor.problem);
    if (reason) {
        layers_remark(self->layers, LEFT_OUT, reason, label, descriptor.count);
        return true;
    }
    const benchdnn_remarks *reasons = &self->variants.reasons, *notes = &self->variants.notes;
    for (int i = 0; i < reasons->count; i++)
        layers_remark(self->layers, LEFT_OUT, reasons->texts[i], label, descriptor.count);
    for (int i = 0; i < notes->count; i++)
        layers_remark(self->layers, NOTED, notes->texts[i], label, descriptor.count);
    return add_batches(self, &descriptor, label);
}

static bool read_descriptor(walk *self, const char *path, const char *text)
{
    if (!self->variants_known && !benchdnn_multiply(&self->options, &self->variants, self->err))
        return false;
    self->variants_known = true;
    self->problems += (size_t)max64(self->variants.count * self->options.batch_count, 1);
    if (self->problems > CONFIG_MOST_CASES)
        return error_fail(self->err,
                          "the lists and files make more than %d cases, which is the limit",
                          CONFIG_MOST_CASES);
    if (strlen(text) > LONGEST_DESCRIPTOR)
        return error_fail(self->err, "a descriptor is longer than %d bytes, which is the limit",
                          LONGEST_DESCRIPTOR);
    if (!self->layers || add_descriptor(self, path, text))
        return true;
    error_prefix(self->err, "in '%s': ", text_short("%s", text).text);
    return false;
}

static bool read_tokens(walk *self, batch_file file);

/* As benchdnn does: in the working directory, then beside the files that led here. */
static char *find_include(const batch_file *includer, const char *name, struct stat *status)
{
    char *path = alloc_string(name);
    while (stat(path, status) != 0 || !S_ISREG(status->st_mode)) {
        free(path);
        if (!includer)
            return NULL;
        int folder_length = *name == '/' ? 0 : (int)(path_name(includer->path) - includer->path);
        path = alloc_format("%.*s%s", folder_length, includer->path, name);
        includer = includer->includer;
    }
    return path;
}

static bool check_include(walk *self, const batch_file *file)
{
    for (const batch_file *outer = file->includer; outer; outer = outer->includer)
        if (outer->status.st_dev == file->status.st_dev &&
            outer->status.st_ino == file->status.st_ino)
            return error_fail(self->err, "%s includes itself", file->path);
    if (file->depth > DEEPEST_NESTING)
        return error_fail(self->err, "batch files nest more than %d deep, which is the limit",
                          DEEPEST_NESTING);
    self->included_bytes += (size_t)file->status.st_size;
    if (++self->includes > MOST_INCLUDES || self->included_bytes > MOST_INCLUDED_BYTES)
        return error_fail(self->err, "more than %d files or %s are included, which is the limit",
                          MOST_INCLUDES, text_bytes(MOST_INCLUDED_BYTES).text);
    return true;
}

static bool include(walk *self, const batch_file *includer, const char *name)
{
    batch_file file = {.line = 1, .includer = includer, .depth = includer->depth + 1};
    char *path = find_include(includer, name, &file.status), *bytes = NULL, *text = NULL;
    size_t length;
    file.path = path;
    if (!path)
        return error_fail(self->err, "there is no batch file '%s', here or beside %s", name,
                          includer->path);
    if (check_include(self, &file) &&
        (bytes = file_read(path, MOST_INCLUDED_BYTES, &length, self->err)))
        text = encoding_to_utf8(path, bytes, length, NULL, self->err);
    file.at = file.line_start = text;
    bool ok = text && read_tokens(self, file);
    free(text);
    free(bytes);
    free(path);
    return ok;
}

static bool read_option(walk *self, const batch_file *file, char *text)
{
    char *value = text + strcspn(text, "=");
    if (*value)
        *value++ = '\0';
    if (strcasecmp(text, "--batch") == 0)
        return include(self, file, value);
    bool known = text[1] == 'v'; /* -v2 sets the verbosity */
    self->variants_known = false;
    if (text[1] == '-' && !benchdnn_set(&self->options, text + 2, value, &known, self->err)) {
        error_prefix(self->err, "%s: ", text);
        return false;
    }
    if (!known && self->layers)
        layers_remark(self->layers, NOTED, "ignored the unknown options", text, 1);
    return true;
}

static void start_command(walk *self)
{
    benchdnn_reset(&self->options);
    self->options.driver = DRIVER_UNSTATED;
    self->variants_known = false;
}

static bool read_tokens(walk *self, batch_file file)
{
    bool ok = true;
    for (token next; ok && (next = next_token(&file)).text; free(next.text)) {
        self->err->located = false;
        if (*next.text == '-')
            ok = read_option(self, &file, next.text);
        else if (is_program(next.text))
            start_command(self);
        else if (*next.text)
            ok = read_descriptor(self, file.path, next.text);
        if (!ok && !self->err->located)
            error_locate(self->err, file.path, next.line, next.column);
    }
    return ok;
}

static bool walk_files(const char *path, const char *text, layer_set *layers, error *err)
{
    walk self = {.layers = layers, .err = err};
    batch_file file = {.path = path, .at = text, .line_start = text, .line = 1};
    stat(path, &file.status);
    benchdnn_reset(&self.options);
    bool ok = read_tokens(&self, file);
    benchdnn_reset(&self.options);
    return ok;
}

bool import_benchdnn(const char *path, const char *text, layer_set *layers, error *err)
{
    return walk_files(path, text, NULL, err) && walk_files(path, text, layers, err);
}

bool benchdnn_starts_with_shape(const char *text)
{
    text += *text == '_';
    size_t length = 0;
    while (isalpha((unsigned char)text[length]))
        length++;
    bool of_axis =
        length == 2 && strchr("iokspd", tolower(text[0])) && strchr("dhw", tolower(text[1]));
    return isdigit((unsigned char)text[length]) &&
           (of_axis ||
            benchdnn_is_among(" g mb ic oc ", text_short("%.*s", (int)length, text).text));
}

bool looks_like_benchdnn(const char *text)
{
    char *first = next_token(&(batch_file){.at = text, .line_start = text}).text;
    if (!first)
        return false;
    const char *after_number = first + strcspn(first, "0123456789");
    after_number += strspn(after_number, "0123456789");
    bool is_shape = benchdnn_starts_with_shape(first) &&
                    (*after_number == '_' || isalpha((unsigned char)*after_number));
    bool is_option = *first == '-' && (first[1] == '-' ? isalpha((unsigned char)first[2])
                                                       : tolower(first[1]) == 'v' &&
                                                             isdigit((unsigned char)first[2]));
    /* A command with its output is a terminal's text, and no batch file. */
    bool has_output =
        strstr(text, "__REPRO:") || strstr(text, "\ntests:") || strstr(text, "_verbose,");
    bool matches = is_shape || is_option || (is_program(first) && !has_output);
    free(first);
    return matches;
}
