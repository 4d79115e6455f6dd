/* Detects a file's format, and hands it to its importer. */
#include "import/import.h"

#include "base/encoding.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/python.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_TEXT = 256 * MIB };
typedef enum { UNKNOWN, ONNX, KERNELBENCH, BENCHDNN, MIOPEN, CSV } source_format;

static const named_value formats[] = {{"onnx", ONNX},         {"kernelbench", KERNELBENCH},
                                      {"benchdnn", BENCHDNN}, {"miopen", MIOPEN},
                                      {"csv", CSV},           {NULL, 0}};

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

static source_format detect_format(const char *path, const char *text, error *err)
{
    if (strstr(text, "def get_inputs(")) {
        error_set(err, "%s looks like a PyTorch model; to run it, add --from kernelbench", path);
        return UNKNOWN;
    }
    source_format format = looks_like_benchdnn(text) ? BENCHDNN
                           : looks_like_miopen(text) ? MIOPEN
                                                     : UNKNOWN;
    if (format)
        return format;
    /* The lines of a config can hold words and commas enough to pass for a header. */
    bool config = strstr(text, "cases:") || strstr(text, "\"cases\"") || strstr(text, "input:");
    if (!config && looks_like_table(text))
        return CSV;
    if (!text[strspn(text, " \t\r\n")])
        error_set(err, "%s is empty", path);
    else if (config)
        error_set(err, "%s looks like a config, which needs no importing; try convrig plan", path);
    else if (strncmp(text, "version https://git-lfs", strlen("version https://git-lfs")) == 0)
        error_set(err, "%s is only a Git LFS pointer; fetch the file with `git lfs pull`", path);
    else
        error_set(
            err,
            "%s is not an ONNX model, a benchdnn batch file, a log with MIOpenDriver commands "
            "or a table with columns such as n, c, h, w, k, r and s; --from names the format",
            path);
    return UNKNOWN;
}

/* A log holds whatever its program printed, and only the commands in it need be text. */
static char *log_as_text(const char *bytes, size_t length)
{
    char *text = alloc_zeroed(length + 1, 1);
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(bytes[i] ? bytes[i] : ' ');
    if (looks_like_miopen(text))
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
    if (!text && (!format || format == MIOPEN))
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
    if (format == KERNELBENCH || (!format && is_python_file(path)))
        return has_no_shapes(options, err) ? import_kernelbench(path, options, layers, err)
                                           : EXIT_BAD_INPUT;

    char *text = read_text(path, (source_format)format, err);
    bool ok = text && (format || (format = detect_format(path, text, err))) &&
              has_no_model_options(options, err) &&
              (format == BENCHDNN ? import_benchdnn(path, text, layers, err)
               : format == MIOPEN ? import_miopen(path, text, layers, err)
                                  : import_table(path, text, layers, err));
    free(text);
    return ok ? EXIT_PASSED : EXIT_BAD_INPUT;
}
