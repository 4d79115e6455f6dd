/* ONNX models, and PyTorch files in KernelBench's form. A script finds the shapes of each. */
#include "import/import.h"

#include "import/script.h"

static exit_code import_model(const import_script *script, const char *path,
                              const import_options *options, layer_set *layers, error *err)
{
    string_list words = {0};
    for (size_t i = 0; i < options->input_shapes->count; i++)
        string_list_take(&words, alloc_format("--input-shape=%s", options->input_shapes->items[i]));
    if (options->fuse)
        string_list_add(&words, "--fuse");
    exit_code code = import_by_script(script, path, &words, layers, err);
    string_list_free(&words);
    return code;
}

exit_code import_onnx(const char *path, const import_options *options, layer_set *layers,
                      error *err)
{
    static const import_script script = {
        .module = "_onnx.command",
        .files = "ONNX models",
        .package = "onnx",
        .install = "`pip install onnx` or `apt install python3-onnx`",
        .advice = "onnx.checker can tell if the model is damaged",
    };
    return import_model(&script, path, options, layers, err);
}

exit_code import_kernelbench(const char *path, const import_options *options, layer_set *layers,
                             error *err)
{
    static const import_script script = {
        .module = "_kernelbench.command",
        .files = "PyTorch models",
        .package = "torch",
        .install = "`pip install torch`",
        .advice = "large tensors have no values there, so an extension must not read them",
    };
    return import_model(&script, path, options, layers, err);
}
