/* ONNX models, and PyTorch files in KernelBench's form. A script finds the shapes of each. */
#include "import/import.h"

#include "import/script.h"

exit_code import_onnx(const char *path, const string_list *input_shapes, layer_set *layers,
                      error *err)
{
    static const import_script script = {
        .module = "_onnx.command",
        .files = "ONNX models",
        .package = "onnx",
        .install = "`pip install onnx` or `apt install python3-onnx`",
        .advice = "onnx.checker can tell if the model is damaged",
    };
    string_list options = {0};
    for (size_t i = 0; i < input_shapes->count; i++)
        string_list_take(&options, alloc_format("--input-shape=%s", input_shapes->items[i]));
    exit_code code = import_by_script(&script, path, &options, layers, err);
    string_list_free(&options);
    return code;
}

exit_code import_kernelbench(const char *path, layer_set *layers, error *err)
{
    static const import_script script = {
        .module = "_kernelbench.command",
        .files = "PyTorch models",
        .package = "torch",
        .install = "`pip install torch`",
        .advice = "large tensors have no values there, so an extension must not read them",
    };
    return import_by_script(&script, path, &(string_list){0}, layers, err);
}
