/* An exchange folder: case.yaml, the inputs, and the output that the user adds. */
#ifndef RUNNER_EXCHANGE_FOLDER_H
#define RUNNER_EXCHANGE_FOLDER_H

#include "config/config.h"
#include "runner/exchange/array_file.h"
#include "tensor/fill.h"

typedef struct {
    conv_case item;
    convrig_layout layout;
    bool generated; /* it names a fill and a seed, which its tensors may or may not still match */
    fill data;
    uint64_t seed;
} folder_case;

enum { LAYOUT_NOT_GIVEN = LAYOUT_COUNT };

/* From --layout, --format, --math and --takes. */
typedef struct {
    uint64_t layout, format, math, takes;
} exchange_settings;

/* NC1HWC0 unless another was given. */
convrig_layout exchange_layout(exchange_settings settings);
/* The options that were given, each after a space. */
void exchange_print_options(exchange_settings settings, FILE *out);

/* The text of case.yaml, with every setting spelled out for the scripts that read it. */
char *folder_case_yaml(const folder_case *described);

/* Writes case.yaml and the inputs, except those that the folder already has. */
bool folder_write(const char *folder, const folder_case *described,
                  const tensor inputs[TENSOR_COUNT], file_format format, error *err);

/* A folder's name for a case: safe as a file name and as a word, but not always unique. */
char *folder_name(const folder_case *described);

/* Every folder at or below `top` that has a case.yaml, sorted. */
bool folders_find(const char *top, string_list *found, error *err);

/* A kernel declines a case by writing this file in place of the output, with any reason in it. */
#define DECLINED_FILE "unsupported.txt"

/* The reason, for the caller to free, or NULL if the case is not declined. */
char *folder_declined(const char *folder, const conv_problem *problem);

typedef struct {
    char *path;
    case_list cases; /* of one, which owns the names in `described` */
    folder_case described;
    tensor tensors[TENSOR_COUNT];
    bool has_output;
} exchange_folder;

/* Reads case.yaml. `layout` is the user's choice, or NULL. Close it either way. */
bool folder_open(const char *path, const convrig_layout *layout, exchange_folder *self, error *err);
/* Reads the tensors, and refuses inputs that cannot be judged. A missing output is no error. */
bool folder_load(exchange_folder *self, error *err);
void folder_unload(exchange_folder *self);
void folder_close(exchange_folder *self);

#endif
