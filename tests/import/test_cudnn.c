/* `convrig import` of cuDNN's logs, in the forms of cuDNN 8.9 and 9.19 and cudnn-frontend 1. */
#include "importing.h"

#define LAYER "[-1, 8, 10, 7], filter: [12, 8, 3, 1], stride: [2, 1], pad: [1, 0]"

#define TENSOR(name, sizes)                                                                        \
    "i!     " name "Desc: type=cudnnTensorDescriptor_t:\n"                                         \
    "i!         dataType: type=cudnnDataType_t; val=CUDNN_DATA_BFLOAT16 (9);\n"                    \
    "i!         dimA: type=int; val=[" sizes "];\n"                                                \
    "i!         strideA: type=int; val=[9,9,9,9];\n"
#define STEPS                                                                                      \
    "i!     convDesc: type=cudnnConvolutionDescriptor_t:\n"                                        \
    "i!         dataType: type=cudnnDataType_t; val=CUDNN_DATA_FLOAT (0);\n"                       \
    "i!         padA: type=int; val=[1,0];\n"                                                      \
    "i!         strideA: type=int; val=[2,1];\n"                                                   \
    "i!         dilationA: type=int; val=[1,1];\n"                                                 \
    "i!         groupCount: type=int; val=1;\n"
#define CUDNN(name) "I! CuDNN (v8902) function cudnn" name "() called:\n"
#define FORWARD TENSOR("x", "5,8,10,7") TENSOR("w", "12,8,3,1") STEPS TENSOR("y", "5,12,5,7")

static void calls_of_the_convolution_functions(void **state)
{
    static row rows[] = {
        {CUDNN("GetConvolutionForwardWorkspaceSize") FORWARD CUDNN("ConvolutionForward")
             FORWARD CUDNN("ConvolutionForward") FORWARD,
         "{batch: 5, dtype: bf16}", LAYER ", count: 2}"},
        {CUDNN("ConvolutionBackwardData") TENSOR("w", "12,8,3,1") TENSOR("dy", "5,12,5,7")
             STEPS TENSOR("dx", "5,8,10,7"),
         "direction: backward_data", LAYER},
        {CUDNN("ConvolutionBackwardFilter") TENSOR("x", "5,8,10,7") TENSOR("dy", "5,12,5,7")
             STEPS TENSOR("dw", "12,8,3,1"),
         "direction: backward_weights", LAYER},
        {CUDNN("ConvolutionBiasActivationForward") FORWARD
         "i!     alpha2: type=CUDNN_DATA_FLOAT; val=1.000000;\n"
         "i!     activationDesc: type=cudnnActivationDescriptor_t:\n"
         "i!         mode: type=cudnnActivationMode_t; val=CUDNN_ACTIVATION_RELU (1);\n" CUDNN(
             "ConvolutionForward") TENSOR("x", "5,8,10,7"),
         "bias: true, residual: true, activation: relu", "1 case; 1 left out"},
        {CUDNN("ConvolutionForward") FORWARD
         "i!     beta: type=CUDNN_DATA_FLOAT; val=1.000000;\n" CUDNN(
             "ConvolutionForward") "e!     Error: CUDNN_STATUS_BAD_PARAM; Reason: a check\n",
         "residual: true", "1 layer in 1 case\n"},
        {CUDNN("FindConvolutionBackwardDataAlgorithmEx") TENSOR("filter", "12,8,3,1")
             TENSOR("diff", "5,12,5,7") STEPS TENSOR("grad", "5,8,10,7"),
         "direction: backward_data", LAYER "}"},
        {CUDNN("ConvolutionForward") FORWARD CUDNN("ConvolutionForward") TENSOR("x", "5,8,20,7")
             FORWARD,
         "do not follow from the rest): line 20", "1 case; 1 left out"},
        {STEPS CUDNN("ConvolutionForward") FORWARD CUDNN("AddTensor"),
         "usual form): the start of the log", "separately: cudnnAddTensor", LAYER "}"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

#define NODE(name, id, sizes, type, virtual)                                                       \
    "i!  " name "Desc: type=CUDNN_BACKEND_TENSOR_DESCRIPTOR:\n"                                    \
    "i!    type: type=cudnnDataType_t; val=CUDNN_DATA_" type ";\n"                                 \
    "i!    dimA: type=int; val=[" sizes "];\n"                                                     \
    "i!    uid: type=int64_t; val=" id ";\n"                                                       \
    "i!    isVirtual: type=bool; val=" virtual ";\n"
#define STORED(name, id, sizes) NODE(name, id, sizes, "HALF (2)", "false")
#define LINK(name, id) NODE(name, id, "5,12,5,7", "FLOAT (0)", "true")
#define OPERATION(name) "i! operation: type=CUDNN_BACKEND_OPERATION_" name "_DESCRIPTOR:\n"
#define CONVOLUTION(direction, x, w)                                                               \
    OPERATION("CONVOLUTION_" direction)                                                            \
    STORED(x, "1", "5,8,10,7")                                                                     \
    STORED(w, "2", "12,4,3,1")                                                                     \
    "i!  convDesc: type=CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR:\n"                                   \
    "i!    upperPadA: type=int; val=[0,0];\n"                                                      \
    "i!    lowerPadA: type=int; val=[1,0];\n"                                                      \
    "i!    strideA: type=int; val=[2,1];\n"                                                        \
    "i!    dilationA: type=int; val=[1,1];\n"
#define POINTWISE(mode)                                                                            \
    OPERATION("POINTWISE") "i!  mode: type=cudnnPointwiseMode_t; val=CUDNN_POINTWISE_" mode ";\n"
#define GRAPH(call) CUDNN(call) "i! opGraph: type=CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR:\n"
#define RESULT STORED("y", "3", "5,12,5,7")
#define PLAIN CONVOLUTION("FORWARD", "x", "w") RESULT
#define FUSING CONVOLUTION("FORWARD", "x", "w") LINK("y", "10")
#define ADD(from, sizes, to) POINTWISE("ADD (0)") LINK("x", from) STORED("b", "4", sizes) to
#define GROUPED "filter: [12, 4, 3, 1], stride: [2, 1], pad: [1, 0, 0, 0], groups: 2"

static void graphs_of_the_backend_api(void **state)
{
    static row rows[] = {
        {CUDNN("BackendSetAttribute") OPERATION("CONVOLUTION_FORWARD") CUDNN("BackendFinalize")
             PLAIN GRAPH("BackendExecute") PLAIN GRAPH("BackendExecute") PLAIN,
         "{batch: 5, dtype: f16}", GROUPED ", count: 2}", "2 layers in 1 case\n"},
        {CONVOLUTION("BACKWARD_DATA", "dx", "w") STORED("dy", "3", "5,12,5,7")
             GRAPH("BackendFinalize") CONVOLUTION("BACKWARD_FILTER", "x", "dw")
                 STORED("dy", "3", "5,12,5,7"),
         "direction: [backward_data, backward_weights]", GROUPED "}"},
        {CUDNN("BackendFinalize") FUSING GRAPH("BackendExecute") POINTWISE(
             "RELU_FWD (100)") "i!  ReluLowerClipSlope: type=double; val=0.25;\n" LINK("x", "12")
             RESULT FUSING ADD("10", "5,12,5,7", LINK("y", "11"))
                 ADD("11", "1,12,1,1", LINK("y", "12")),
         "bias: true, residual: true, activation: leaky_relu, dtype: f16}", "alpha: 0.25}",
         "1 layer in 1 case\n"},
        {GRAPH("BackendExecute")
             FUSING ADD("10", "5,12,5,7", RESULT) "i!  alpha2: type=double; val=0;\n",
         "{batch: 5, dtype: f16}"},
        {GRAPH("BackendExecute") PLAIN OPERATION("GEN_STATS") GRAPH("BackendExecute")
             PLAIN GRAPH("BackendExecute") FUSING,
         "fused operations that convrig lacks): line 1", "usual form)", "1 case; 2 left out"},
        {GRAPH("BackendFinalize") PLAIN CUDNN("BackendExecute") "i! opGraph: val=NULL_PTR;\n",
         "executions that name no operation"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

#define BUILT(id, sizes)                                                                           \
    "[cudnn_frontend] CUDNN_BACKEND_TENSOR_DESCRIPTOR : Datatype: [\"BFLOAT16\"]\n Id: " id        \
    " nDims 4 vectorDimension -1 Dim [ " sizes " ] Str [ 9,9,9,9 ]\n"
#define PARTS                                                                                      \
    BUILT("119", "12,8,3,1")                                                                       \
    BUILT("121", "5,12,5,7")                                                                       \
    BUILT("120", "5,8,10,7")                                                                       \
    "[cudnn_frontend] CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR : Mode: "                               \
    "[\"CROSS_CORRELATION\"] Num "                                                                 \
    "Dimensions: 2 PadLower [ 1,0 ] PadUpper [,1,0 ] Dilation [,1,1 "                              \
    "] Stride [,2,1]\n"
#define TAG(tag)                                                                                   \
    "[cudnn_frontend] CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR has 1 operations.\nTag: " tag "\n"

static void descriptors_of_the_frontend(void **state)
{
    static row rows[] = {
        {PARTS TAG("ConvBwdFilter_"), "dtype: bf16, direction: backward_weights}", LAYER "}"},
        {PARTS BUILT("98", "1,12,1,1") TAG("ConvFwd_ADD_RELU_FWD_") PARTS TAG("ConvFwd_GenStats_")
             PARTS,
         "bias: true, activation: relu, dtype: bf16}", "1 case; 2 left out"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

#define CONTEXT "{\"context\":{\"io_data_type\":\"HALF\"},\"cudnn_frontend_version\":1,\"nodes\":["
#define WINDOW "\"dilation\":[1,1],\"post_padding\":[1,0],\"pre_padding\":[1,0],\"stride\":[2,1]"

static void graphs_in_json(void **state)
{
    static row rows[] = {
        {"with the cudnn frontend json:\n" CONTEXT "{" WINDOW
         ",\"inputs\":{\"W\":\"w\",\"DY\":\"dy\"},\"outputs\":{\"DX\":\"::DX\"},\"tag\":\"CONV_"
         "DGRAD\"}],"
         "\"tensors\":{\"::DX\":{\"data_type\":\"HALF\",\"dim\":[5,8,10,7]},\"w\":{\"di\n"
         "m\":[12,8,3,1]},\"dy\":{\"dim\":[5,12,5,7]}}}\nEP Error\n" CONTEXT
         "{\"tag\":\"CONV_FPROP\"",
         "dtype: f16, direction: backward_data}", LAYER "}", "usual form): line 5"},
        {CONTEXT "{" WINDOW
                 ",\"inputs\":{\"W\":2,\"X\":1},\"outputs\":{\"Y\":3},\"tag\":\"CONV_FPROP\"},\n"
                 "{\"inputs\":{\"IN_0\":3},\"outputs\":{\"OUT_0\":4},\"mode\":\"RELU_FWD\",\"relu_"
                 "lower_clip\":null,"
                 "\"relu_upper_clip\":\"40C00000\",\"tag\":\"POINTWISE\"}],\"tensors\":[{\"dim\":["
                 "5,8,10,7],\"uid\":1},"
                 "{\"dim\":[12,8,3,1],\"uid\":2},{\"dim\":[],\"uid\":3},{\"data_type\":\"FLOAT\","
                 "\"uid\":4}]}",
         "activation: relu6, dtype: f16, output_dtype: f32}", LAYER "}"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(calls_of_the_convolution_functions),
        shell_test(graphs_of_the_backend_api),
        shell_test(descriptors_of_the_frontend),
        shell_test(graphs_in_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
