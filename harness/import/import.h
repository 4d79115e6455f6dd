/* Reads other tools' descriptions of convolutions. `path` names the file in errors. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "import/layers.h"

/* `from` is the value of --from, or NULL to tell it from the file. */
exit_code import_file(const char *path, const char *from, const string_list *input_shapes,
                      layer_set *layers, error *err);

exit_code import_onnx(const char *path, const string_list *input_shapes, layer_set *layers,
                      error *err);
/* Runs the file. */
exit_code import_kernelbench(const char *path, layer_set *layers, error *err);
bool import_benchdnn(const char *path, const char *text, layer_set *layers, error *err);
bool import_miopen(const char *path, const char *text, layer_set *layers, error *err);
/* `reason_heading` may be NULL. Each row that gives a reason under it is left out. */
bool import_table(const char *path, const char *text, const char *reason_heading, layer_set *layers,
                  error *err);

bool looks_like_benchdnn(const char *text);
bool looks_like_miopen(const char *text);
bool looks_like_table(const char *text);

#endif
