/* Reads other tools' descriptions of convolutions. `path` names the file in errors. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "import/layers.h"

typedef struct {
    const char *from; /* NULL to tell the format from the file */
    const string_list *input_shapes;
    bool fuse;
} import_options;

exit_code import_file(const char *path, const import_options *options, layer_set *layers,
                      error *err);

exit_code import_onnx(const char *path, const import_options *options, layer_set *layers,
                      error *err);
/* Runs the file. */
exit_code import_kernelbench(const char *path, const import_options *options, layer_set *layers,
                             error *err);
bool import_benchdnn(const char *path, const char *text, layer_set *layers, error *err);
bool import_miopen(const char *path, const char *text, layer_set *layers, error *err);
bool import_pasted_benchdnn(const char *path, const char *text, layer_set *layers, error *err);
bool import_cutlass(const char *path, const char *text, layer_set *layers, error *err);
bool import_table(const char *path, const char *text, layer_set *layers, error *err);
/* A row with a reason under `left_out` is left out, and `notes` has remarks with '|' between them.
 * Errors name no file and no position. */
bool import_script_table(const char *text, layer_set *layers, error *err);
/* These leave out what they cannot read. */
void import_akg(const char *text, layer_set *layers);
void import_cudnn_log(const char *text, layer_set *layers);
void import_onednn_log(const char *text, layer_set *layers);
void import_torch_error(const char *text, layer_set *layers);

bool looks_like_benchdnn(const char *text);
bool looks_like_miopen(const char *text);
bool looks_like_pasted_benchdnn(const char *text);
bool looks_like_onednn_log(const char *text);
bool looks_like_cudnn_log(const char *text);
bool looks_like_torch_error(const char *text);
bool looks_like_cutlass(const char *text);
bool looks_like_akg(const char *text);
bool looks_like_table(const char *text);

#endif
