/* The parts of the cuDNN importer. cudnn_log.c reads the library's own log, cudnn_frontend.c and
 * cudnn_json.c read cudnn-frontend's two forms, and cudnn_graph.c makes a layer of what each finds.
 */
#ifndef IMPORT_CUDNN_H
#define IMPORT_CUDNN_H

#include "import/logged.h"

#include <math.h>

typedef struct {
    number_list sizes;
    uint64_t type;   /* 0 for one that convrig lacks */
    uint64_t id;     /* 0 if the tensor is absent */
    bool is_virtual; /* it only links two operations */
} graph_tensor;

/* x, w and y have their meaning in the forward direction. */
typedef struct {
    uint64_t direction;
    graph_tensor x, w, y;
    number_list pad, pad_after, stride, dilation;
    int64_t groups; /* 0 to follow from the channels */
    bool flips, scales, accumulates;
} graph_convolution;

typedef struct {
    short_text mode; /* such as ADD or RELU_FWD */
    graph_tensor x, b, y;
    bool scales_x, ignores_b;
    double lower_clip, upper_clip, slope, swish_beta;
} graph_pointwise;

#define PLAIN_POINTWISE ((graph_pointwise){.upper_clip = INFINITY, .swish_beta = 1})

enum { MOST_POINTWISE = 8 };

typedef struct {
    graph_convolution convolution; /* with no direction if there is none */
    graph_pointwise pointwise[MOST_POINTWISE];
    int pointwise_count;
    bool has_other_operations;
} cudnn_graph;

void graph_set_convolution(cudnn_graph *graph, const graph_convolution *convolution);
void graph_add_pointwise(cudnn_graph *graph, const graph_pointwise *operation);
/* For forms that imply the links: applies `mode` to the last result, with an operand or NULL. */
void graph_chain_pointwise(cudnn_graph *graph, const char *mode, const graph_tensor *operand);

typedef struct {
    layer_set *layers;
    line_counter lines;
    hash_map seen; /* a log repeats a graph at each step of its planning */
} cudnn_reader;

/* Adds the layer, or leaves it out with the reason. `at` is its place in the text. */
void graph_add_layer(const cudnn_graph *graph, int64_t calls, const char *at, cudnn_reader *into);

void cudnn_read_frontend(span text, cudnn_reader *into);
/* Returns whether the text holds a graph in JSON. */
bool cudnn_read_json(span text, cudnn_reader *into);

#endif
