/* Detects a file's format, and hands it to its importer. */
#include "import/import.h"

#include "base/encoding.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/python.h"
#include "import/pasted.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_TEXT = 256 * MIB };
typedef enum {
    UNKNOWN,
    ONNX,
    KERNELBENCH,
    BENCHDNN,
    MIOPEN,
    ONEDNN,
    CUDNN,
    TORCH,
    CUTLASS,
    AKG,
    CSV
} source_format;

static const named_value formats[] = {{"onnx", ONNX},
                                      {"kernelbench", KERNELBENCH},
                                      {"benchdnn", BENCHDNN},
                                      {"miopen", MIOPEN},
                                      {"onednn", ONEDNN},
                                      {"cudnn", CUDNN},
                                      {"torch-error", TORCH},
                                      {"cutlass", CUTLASS},
                                      {"akg", AKG},
                                      {"csv", CSV},
                                      {NULL, 0}};

typedef struct {
    source_format format;
    bool (*recognises)(const char *text);
    bool (*read)(const char *path, const char *text, layer_set *layers, error *err);
    void (*collect)(const char *text, layer_set *layers); /* in place of `read`; it cannot fail */
} text_importer;

static bool looks_like_a_config(const char *text)
{
    return strstr(text, "cases:") || strstr(text, "\"cases\"") || strstr(text, "input:");
}

/* The lines of a config can hold words and commas enough to pass for a header. */
static bool is_table(const char *text)
{
    return !looks_like_a_config(text) && looks_like_table(text);
}

/* A text that has several formats is read in the first. */
static const text_importer importers[] = {
    {BENCHDNN, looks_like_benchdnn, import_benchdnn},
    {MIOPEN, looks_like_miopen, import_miopen},
    {BENCHDNN, looks_like_pasted_benchdnn, import_pasted_benchdnn},
    {TORCH, looks_like_torch_error, .collect = import_torch_error},
    {CUDNN, looks_like_cudnn_log, .collect = import_cudnn_log},
    {ONEDNN, looks_like_onednn_log, .collect = import_onednn_log},
    {CUTLASS, looks_like_cutlass, import_cutlass},
    {AKG, looks_like_akg, .collect = import_akg},
    {CSV, is_table, import_table}};

/* A table is read as it is, since its cells are the user's own text. */
typedef struct {
    const char *raw, *tidy;
} file_text;

static const char *text_for(const text_importer *importer, const file_text *text)
{
    return importer->format == CSV ? text->raw : text->tidy;
}

/* NULL if no format is named and none is recognised. */
static const text_importer *find_importer(const file_text *text, source_format named)
{
    const text_importer *fallback = NULL;
    for (const text_importer *each = importers; each < importers + COUNT_OF(importers); each++) {
        if ((!named || each->format == named) && each->recognises(text_for(each, text)))
            return each;
        fallback = !fallback && each->format == named ? each : fallback;
    }
    return fallback;
}

/* A model starts with the tag of its first field, ir_version. No text starts with a backspace. */
enum { ONNX_FIRST_BYTE = 0x08 };

/* Without reading it all, as a model may have gigabytes. */
static bool is_onnx_file(const char *path)
{
    struct stat status;
    int fd =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    char first = 0;
    bool onnx = fd >= 0 && read(fd, &first, 1) == 1 && first == ONNX_FIRST_BYTE;
    if (fd >= 0)
        close(fd);
    return onnx;
}

static const text_importer *detect_format(const char *path, const file_text *file, error *err)
{
    const char *text = file->raw;
    if (strstr(text, "def get_inputs(")) {
        error_set(err, "%s looks like a PyTorch model; to run it, add --from kernelbench", path);
        return NULL;
    }
    const text_importer *found = find_importer(file, UNKNOWN);
    if (found)
        return found;
    if (!text[strspn(text, " \t\r\n")])
        error_set(err, "%s is empty", path);
    else if (looks_like_a_config(text))
        error_set(err, "%s looks like a config, which needs no importing; try convrig plan", path);
    else if (strncmp(text, "version https://git-lfs", strlen("version https://git-lfs")) == 0)
        error_set(err, "%s is only a Git LFS pointer; fetch the file with `git lfs pull`", path);
    else
        error_set(err,
                  "%s is not an ONNX model, a batch file, command or log of a known tool, "
                  "or a table with columns such as n, c, h, w, k, r and s; --from names the format",
                  path);
    return NULL;
}

/* A log holds whatever its program printed, and only the commands in it need be text. */
static char *log_as_text(const char *bytes, size_t length)
{
    char *text = alloc_zeroed(length + 1, 1);
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(bytes[i] ? bytes[i] : ' ');
    if (looks_like_miopen(text) || looks_like_onednn_log(text) || looks_like_cudnn_log(text))
        return text;
    free(text);
    return NULL;
}

static char *read_text(const char *path, source_format format, error *err)
{
    size_t length;
    char *bytes = file_read(path, LARGEST_TEXT, &length, err);
    if (!bytes)
        return NULL;
    char *text = encoding_to_utf8(path, bytes, length, NULL, err);
    if (!text && (!format || format == MIOPEN || format == ONEDNN || format == CUDNN))
        text = log_as_text(bytes, length);
    if (!text && !format && *bytes == ONNX_FIRST_BYTE)
        error_set(err, "%s: an ONNX model in a pipe needs --from onnx", path);
    else if (!text && (text_has_suffix(path, ".pt") || text_has_suffix(path, ".pth") ||
                       text_has_suffix(path, ".keras") || text_has_suffix(path, ".h5") ||
                       text_has_suffix(path, ".tflite") || text_has_suffix(path, ".mindir")))
        error_set(err, "%s is a framework's own file; export the model to ONNX first", path);
    free(bytes);
    return text;
}

static bool has_no_shapes(const import_options *options, error *err)
{
    return !options->input_shapes->count ||
           error_fail(err, "--input-shape is only for ONNX models");
}

static bool has_no_model_options(const import_options *options, error *err)
{
    return has_no_shapes(options, err) &&
           (!options->fuse ||
            error_fail(err, "--fuse is only for ONNX and PyTorch models; other files state what "
                            "they fuse"));
}

static bool is_other_format(const text_importer *used, const text_importer *other, const char *text)
{
    return used->format != CSV && other->format != CSV && other->format != used->format &&
           other->recognises(text);
}

static void note_other_formats(const text_importer *used, const char *text, layer_set *layers)
{
    for (const text_importer *each = importers; each < importers + COUNT_OF(importers); each++)
        if (is_other_format(used, each, text))
            layers_remark(layers, NOTED,
                          "ignored the other formats in the text, which --from reads",
                          name_of(formats, each->format), 1);
}

/* A command that cannot be read may stand above a log that can. */
static void suggest_other_format(const text_importer *used, const char *text, error *err)
{
    for (const text_importer *each = importers; each < importers + COUNT_OF(importers); each++) {
        if (is_other_format(used, each, text)) {
            text_append(err->message, sizeof err->message, "; --from %s reads the rest of the text",
                        name_of(formats, each->format));
            return;
        }
    }
}

static bool import_text(const char *path, const char *raw, source_format format,
                        const import_options *options, layer_set *layers, error *err)
{
    char *tidy = pasted_tidy(raw);
    const file_text text = {raw, tidy};
    const text_importer *importer =
        format ? find_importer(&text, format) : detect_format(path, &text, err);
    bool ok = importer && has_no_model_options(options, err);
    if (ok && importer->collect)
        importer->collect(tidy, layers);
    else if (ok && !(ok = importer->read(path, text_for(importer, &text), layers, err)) && !format)
        suggest_other_format(importer, tidy, err);
    if (ok && !format)
        note_other_formats(importer, tidy, layers);
    free(tidy);
    return ok;
}

/* PyTorch's snippet and AKG's tests are Python too, but they are read and not run. */
static bool is_model_file(const char *path)
{
    struct stat status;
    if (!is_python_file(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return is_python_file(path);
    error ignored;
    char *text = read_text(path, KERNELBENCH, &ignored);
    bool is_model = !text || strstr(text, "get_inputs") ||
                    !(looks_like_torch_error(text) || looks_like_akg(text));
    free(text);
    return is_model;
}

exit_code import_file(const char *path, const import_options *options, layer_set *layers,
                      error *err)
{
    const char *from = options->from;
    uint64_t format = UNKNOWN;
    if (from && !name_parse(formats, "format", from, &format, err)) {
        error_prefix(err, "--from: ");
        return EXIT_BAD_INPUT;
    }
    if (format == ONNX || (!format && is_onnx_file(path)))
        return import_onnx(path, options, layers, err);

    /* A file is run only for its name or for --from, and never for what it holds. */
    if (format == KERNELBENCH || (!format && is_model_file(path)))
        return has_no_shapes(options, err) ? import_kernelbench(path, options, layers, err)
                                           : EXIT_BAD_INPUT;

    char *text = read_text(path, (source_format)format, err);
    bool ok = text && import_text(path, text, (source_format)format, options, layers, err);
    free(text);
    layers_count_at_least_once(layers);
    return ok ? EXIT_PASSED : EXIT_BAD_INPUT;
}
