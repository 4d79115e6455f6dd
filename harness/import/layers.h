/* What an importer finds: the distinct layers, and those that it could not take as they are. */
#ifndef IMPORT_LAYERS_H
#define IMPORT_LAYERS_H

#include "base/hash_map.h"
#include "config/config.h"

typedef enum { LEFT_OUT, NOTED } remark_kind;

typedef struct {
    remark_kind kind;
    char *text;
    double count;
    string_list names;
} remark;

/* Start from {0}. */
typedef struct {
    case_list cases; /* in the order of first appearance */
    remark *remarks;
    size_t remark_count;
    hash_map by_problem, names_taken;
} layer_set;

/* Completes the problem, and adds it or raises an equal one's count. The name may be empty. A count
 * of 0 says that the layer exists, but was not run. */
bool layers_add(layer_set *layers, const char *name, conv_problem problem, int64_t count,
                error *err);

void layers_count_at_least_once(layer_set *layers);

/* The index in `cases` of a completed problem, or -1. */
int64_t layers_find(const layer_set *layers, const conv_problem *problem);

/* `text` is the reason for LEFT_OUT. It must be one of a few, so details go in the name. */
void layers_remark(layer_set *layers, remark_kind kind, const char *text, const char *name,
                   int64_t count);
void layers_print_remarks(const layer_set *layers, bool every_name, FILE *out);
double layers_left_out(const layer_set *layers);

void layers_free(layer_set *layers);

/* Reasons that several formats share. */
extern const char REASON_CROP[], REASON_OTHER_TYPE[], REASON_OTHER_ACTIVATION[],
    REASON_EPILOGUE_ORDER[];

enum { LARGEST_LOGGED_SLOPE = 16 }; /* of leaky_relu */

/* Adds a fused operation to those before it. False if convrig's order cannot express that. */
bool epilogue_append(uint64_t *epilogue, uint64_t step);

/* Why convrig cannot express the problem's padding, or NULL. */
const char *reason_in_padding(const conv_problem *problem);

/* From a direction and the types of x, w and y, each 0 if it is not one of ours. Returns NULL, or
 * the reason that there is no such problem. */
const char *needs_of_types(uint64_t direction, const uint64_t types[3], uint64_t *needs);

#endif
