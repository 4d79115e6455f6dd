#include "session/commands/commands.h"

#include "base/files.h"
#include "import/import.h"

#include <stdlib.h>

static bool check_usage(const invocation *given, error *err)
{
    if (given->operands.count != 1)
        return error_fail(err,
                          "import takes one file; try: convrig import model.onnx > model.yaml");
    return !given->name || *given->name || error_fail(err, "--name must not be empty");
}

static exit_code print_config(const invocation *given, const char *path, const layer_set *layers)
{
    double left_out = layers_left_out(layers), total = 0;
    layers_print_remarks(layers, given->verbose, stderr);
    if (!layers->cases.count) {
        error err;
        error_set(&err, "%s has no convolution%s", path,
                  left_out ? " that convrig can express" : "");
        return error_print(&err, left_out ? EXIT_NOT_DONE : EXIT_BAD_INPUT);
    }
    for (size_t i = 0; i < layers->cases.count; i++)
        total += (double)layers->cases.items[i].count;
    short_text summary = text_short("%.0f layer%s in %zu case%s%s", total, total == 1 ? "" : "s",
                                    layers->cases.count, text_plural((int64_t)layers->cases.count),
                                    left_out ? text_short("; %.0f left out", left_out).text : "");
    char *stem = path_stem(path);
    printf("# Imported by convrig: %s.\n", summary.text);
    config_print(stdout, given->name ? given->name : stem, &layers->cases);
    free(stem);
    fprintf(stderr, "convrig: imported %s\n", summary.text);
    return EXIT_PASSED;
}

exit_code command_import(const invocation *given)
{
    error err;
    if (!check_usage(given, &err))
        return error_print(&err, EXIT_BAD_INPUT);
    const char *path = given->operands.items[0];
    path = strcmp(path, "-") == 0 ? "/dev/stdin" : path;
    layer_set layers = {0};
    import_options options = {given->from, &given->input_shapes, given->fuse};
    exit_code code = import_file(path, &options, &layers, &err);
    code = code == EXIT_PASSED ? print_config(given, path, &layers) : error_print(&err, code);
    layers_free(&layers);
    return code;
}
