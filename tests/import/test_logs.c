/* `convrig import` of what people paste from logs, terminals and bug reports. */
#include "importing.h"

#define SHAPE "mb5_ic8oc12_ih10oh5kh3sh2dh0ph1_iw7ow7kw1sw1dw0pw0"
#define LAYER "[-1, 8, 10, 7], filter: [12, 8, 3, 1], stride: [2, 1], pad: [1, 0]"
#define V3 "onednn_verbose,v1,primitive,exec,cpu,convolution,jit:avx2,"
#define F32                                                                                        \
    "src:f32::blocked:abcd::f0 wei:f32:a:blocked:abcd::f0 bia:undef::undef::: "                    \
    "dst:f32::blocked:abcd::f0,"
#define CALL(direction, tensors, attributes)                                                       \
    V3 direction "," tensors attributes ",alg:convolution_direct," SHAPE ",0.5\n"

static void onednn_logs_of_every_version(void **state)
{
    static row rows[] = {
        {"step 1 \xff\n" CALL("forward_training", F32, "")
             CALL("forward_inference", F32, "attr-scratchpad:user"),
         "{batch: 5, dtype: f32}", LAYER ", count: 2}"},
        {"mkldnn_verbose,exec,reorder,jit:uni,undef,in:f32_nchw out:f32_nChw8c,num:1,5x8x10x7,0.1\n"
         "mkldnn_verbose,exec,convolution,jit:avx2,forward_training,fsrc:nChw8c fwei:OIhw8i8o "
         "fbia:x \\\n"
         "  fdst:nChw8c,alg:convolution_direct," SHAPE ",0.2\n",
         "bias: true, dtype: f32}", LAYER, "MKL-DNN logs no types: line 2"},
        {"[rank 0] "
         "dnnl_verbose,1693.5,exec,cpu,convolution,gemm:jit,forward_inference,src_bf16::blocked:"
         "abcd:f0 "
         "wei_bf16::blocked:abcd:f0 bia_f32::blocked:a:f0 "
         "dst_bf16::blocked:abcd:f0,scratchpad_mode:user;"
         "post_ops:'sum;eltwise_relu;';,alg:convolution_direct," SHAPE ",1",
         "bias: true, residual: true, activation: relu, dtype: bf16}", LAYER},
        {CALL("backward_data", F32, "") CALL("backward_weights", F32, ""), "backward_data",
         "backward_weights"},
        {CALL("forward_inference",
              "src:u8::blocked:acdb::f0 wei:s8::blocked:abcd::f0 dst:s8::blocked:acdb::f0,",
              "attr-scales:wei:1:f32 attr-zero-points:src0:0:s32 attr-post-ops:eltwise_swish:1"),
         "activation: silu", "dtype: u8, output_dtype: s8", "took 0 for the zero points"},
        {"onednn_verbose,create:cache_miss,cpu,deconvolution,conv:any,forward_training," F32
         ",alg:deconvolution_direct,mb2_ic4oc6_ih5oh10kh3sh2dh0ph1_iw5ow10kw3sw2dw0pw1,0.1",
         "transposed: true", "stride: 2, pad: 1, output_padding: 1}", "1 layer in 1 case"},
        {CALL("forward_training", F32, "")
             CALL("forward_training", F32, "attr-post-ops:eltwise_elu:1") V3
         "forward_training," F32 ",alg:convolution_direct,mb5_ic8oc12_ih10oh5kh3",
         "post-op that convrig lacks): line 2", "usual form): line 3", "1 case; 2 left out"},
        {V3 "forward_infer\nence," F32 "attr-post-o\nps:eltwise_bounded_relu:6,alg:x,"
            "mb5_ic8oc12_ih10oh10kh1sh1dh0ph0_iw7ow7kw23sw1dw0pw1\n1,0.5",
         "activation: relu6", "pad: [0, 11]}"},
        {CALL("forward_training", F32, "attr-epoch 3 done\npost-ops:eltwise_relu")
             CALL("backward_data", F32, ""),
         "usual form): line 1\n", "1 layer in 1 case; 1 left out"},
        {"     12 " CALL("forward_training", F32, "attr-dropout:abx") V3
         "forward_training," F32 ",,mb1_ic8oc8_ih1oh1kh0_pw0,1",
         "count: 12}", "attr-dropout in line 1", "do not fit): line 2"},
        {V3 "forward_training," F32 "attr-post-ops:binary_add:f32:14:acdb,,"
            "mb1_ic8oc8_ih4oh4kh1sh1dh0ph0_iw4ow4kw1sw1dw0pw0,1",
         "residual: true"},
        {"onednn_verbose,primitive,create:dispatch,convolution,cpu,convolution,ref:any,backward_"
         "data," F32 ",alg:convolution_direct," SHAPE ",unsupported isa,file.cpp:1\n"
         "onednn_verbose,primitive,create:check,convolution,bad dimensions\n",
         "backward_data", LAYER "}", "1 layer in 1 case\n"},
        {"f0,,alg:convolution_direct," SHAPE ",0.5\nonednn_verbose,exec,cpu,conv" CALL(
             "forward_training", F32, "") "olution,jit,backward_data," F32
                                          ",alg:convolution_direct," SHAPE ",1\n",
         "usual form): line 1, line 3\n", "1 layer in 1 case; 2 left out"},
        {CALL(
             "forward_training", F32,
             "") "onednn_verbose,create:persistent_cache_hit,gpu,convolution,jit,backward_data," F32
                 ",," SHAPE ",1\n"
                 "onednn_verbose,create:dispatch,cpu,convolution,ref,backward_weights," F32
                 ",," SHAPE ",why\n"
                 "onednn_verbose,create:dispatch,cpu,convolution,ref,backward_weights," F32 ",,"
                 "mb1_ic8oc8_ih4oh4kh1sh1dh0ph0_iw4ow4kw1sw1dw0pw0,why\n",
         "direction: [forward, backward_data]}", "never created: line 4\n"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

#define SNIPPET(type)                                                                              \
    "data = torch.randn([5, 8, 10, 7], dtype=torch." type ", device='cuda')\n"                     \
    "net = torch.nn.Conv2d(8, 12, kernel_size=[3, 1], padding=[1, 0], stride=[2, 1], "             \
    "dilation=[1, 1], groups=1)\n"
#define PARAMETERS                                                                                 \
    "ConvolutionParams\n    data_type = CUDNN_DATA_BFLOAT16\n    padding = [1, 0, 0]\n"            \
    "    stride = [2, 1, 0]\n    dilation = [1, 1, 0]\n    groups = 1\n"                           \
    "input: TensorDescriptor 0x1\n    dimA = 5, 8, 10, 7, \n    strideA = 560, 70, 7, 1, \n"       \
    "output: TensorDescriptor 0x2\n    dimA = 5, 12, 5, 7, \n"                                     \
    "weight: FilterDescriptor 0x3\n    dimA = 12, 8, 3, 1, \n"
#define DIRECTIONS "direction: [forward, backward_data, backward_weights]}"

static void torch_errors(void **state)
{
    static row rows[] = {
        {"RuntimeError: cuDNN error\n" SNIPPET("half"), "bias: true, dtype: f16, " DIRECTIONS,
         LAYER},
        {PARAMETERS PARAMETERS, "{batch: 5, dtype: bf16, " DIRECTIONS, LAYER "}"},
        {SNIPPET("unsupported") PARAMETERS, "bias: true, dtype: bf16", "3 layers in 3 cases"},
        {SNIPPET("float") "ConvolutionParams\n    data_type = CUDNN_DATA_FLOAT", "dtype: f32",
         LAYER},
        {PARAMETERS "Backward data algorithm: 1\n", "dtype: bf16, direction: backward_data}"},
        {SNIPPET("half") PARAMETERS "Forward algorithm: 1\n", DIRECTIONS, "forward that failed"},
        {"data = torch.randn(5, 8, 10, 7).half()\n"
         "net = nn.Conv2d(8, 12, (3,\n 1), (2, 1), padding=(1, 0), bias=False)\n"
         "data = torch.randn(5, 8, 10, 7)\nnet = nn.ConvTranspose2d(8, 8, 3)\n"
         "data = torch.randn(5, 8, 10, 7)\nnet = nn.Conv2d(8, 8, 3, padding_mode='reflect')\n"
         "data = torch.randn(5, 8, 10, 7)\nnet = nn.Conv2d(8, 8, 3, stride=2",
         "{batch: 5, dtype: f16, ", LAYER "}", "3 cases; 3 left out"},
        {SNIPPET("unsupported") "net = nn.Conv2d(12, 4, 1)", "dtype: bf16",
         "after a snippet's first"},
        {"data = torch.randn([6, 8, 10, 7], dtype=torch.half)\\nnet = nn.Conv2d(8, 12, 1, "
         "bias=0)\n" PARAMETERS,
         "[6, 8, 10, 7], filter: [12, 8, 1, 1], dtype: f16}", "6 layers in 6 cases"},
        {"ConvolutionParams\\n data_type = CUDNN_DATA_HALF\\n padding = [0, 0, 0]\\n stride = [1, "
         "1, 0]\\n"
         " dilation = [1, 1, 0]\\n groups = 1\\ninput: \\n dimA = 1, 2, 3, 4, \\nweight: dimA = 5, "
         "2, 1, 1,",
         "dtype: f16", "[-1, 2, 3, 4], filter: [5, 2, 1, 1]}"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
    write_file("repro.py", "raise SystemExit(1)\n" SNIPPET("half"));
    expect_text(expect_exit(0, "convrig import repro.py"), LAYER);
}

#define SIZES "--n=5 --c=8 --h=10 --w=7 --k=12 --r=3 --s=1 --pad_w=0 --stride_h=2"

static void cutlass_commands_and_results(void **state)
{
    static row rows[] = {
        {"$ CUDA_VISIBLE_DEVICES=1 ./cutlass_profiler --operation=Conv2d --conv_kind=dgrad \\\n "
         " " SIZES "\n --Activation=f16:nhwc\ndone",
         "dtype: f16, direction: backward_data}", LAYER "}"},
        {"cutlass_profiler --kernels=*fprop* --k=8:24:8 --r=1,3 --q=15", "6 layers in 6 cases",
         "[-1, 64, 16, 16], filter: [24, 64, 1, 3], pad: [1, 1, 1, 0]}", "took f32"},
        {"cutlass_profiler --operation=Conv3d --Activation=bf16 --Output=f32 --conv_kind=fprop\n"
         "cutlass_profiler --operation=Gemm --m=8",
         "[-1, 32, 8, 14, 14], filter: [32, 32, 3, 3, 3], pad: 1}", "output_dtype: f32",
         "(not a convolution): line 2"},
        {"   Arguments: --conv_kind=fprop " SIZES " \\\n   --Activation=s8:nhwc --Filter=s8:nhwc\n",
         "dtype: s8", LAYER},
        {"N,C,H,W,K,R,S,PAD_W,STRIDE_H,CONV_KIND,ACTIVATION,DISPOSITION\n"
         "5.0,8,10,7,12,3,1,0,2,dgrad,bf16:nhwc,passed\n",
         "{batch: 5, dtype: bf16, direction: backward_data}", LAYER "}"},
        {"Problem,OperationKind,Disposition,conv_kind,n,c,h,w,k,r,s,p,pad_w,stride_h,Activation\n"
         "1,conv2d,passed,wgrad,5,8,10,7,12,3,1,5,0,2,f16:nhwc\n"
         "1,conv2d,failed,wgrad,5,8,10,7,12,3,1,5,0,2,f16:nhwc\n",
         "direction: backward_weights", LAYER "}", "1 layer in 1 case"},
        {"cutlass_profiler --kernels=cutlass_tensorop_s16816wgrad_optimized_bf16_64x64 --pad=2 \\ "
         "\n"
         "INFO " SIZES " | tee --k=1\n\n--c=4",
         "dtype: bf16, direction: backward_weights}",
         "options: --pad=2 in line 1, INFO in line 1\n", "belong to no command: line 4"},
        {"$ cutlass_profiler --kernels=*fprop " SIZES "\n Disposition: Passed\n"
         " Arguments: --conv_kind=fprop " SIZES " \\\n --Activation=f16:nhwc --Output=f32:nhwc\n",
         "dtype: f16, output_dtype: f32}", "1 layer in 1 case\n"},
        {"make cutlass_profiler && cutlass_profiler --kernels=*dgrad --beta=1 --n=2 --n=3; "
         "cutlass_profiler --kernels=*conv3d_fprop*",
         "[1, 32, 8, 14, 14]", "for its beta: line 1", "given twice: --n in line 1"},
        {"CSV "
         "Results:\n\nDisposition,conv_kind,n,p,Activation\npassed,fprop,2,NA,f16\nrerun\npassed,"
         "fprop,3,,f16\n"
         "$ cutlass_profiler --conv_kind=fprop --n=4,5 --Activation=f16\n"
         "Disposition,n,conv_kind,Activation\npassed,6,fprop,f16\n$ exit\n",
         "5 layers in 5 cases", "(not a convolution): line 5\n"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
    expect_text(import(2, "\ncutlass_profiler --operation=Conv2d --k=many"), "in:2:1: --k must be");
    expect_text(import(2, "cutlass_profiler --operation=Conv2d --conv_kind=bwd"), "must be fprop");
}

static void akg_tuples(void **state)
{
    static row rows[] = {
        {"('first', conv_run, ((5, 8, 10, 7), (12, 8, 3, 1),\n (1, 2, 3, 4), (2, 1), [1, 2], True, "
         "[8, 16])),\n"
         "# ('old', conv_run, ((1, 8, 9, 9), (4, 8, 1, 1), (0, 0, 0, 0), (1, 1), (1, 1), False)),\n"
         "('gpu', conv_run, ((1, 8, 9, 9), (4, 8, 1, 1), (1, 1), (0, 0, 0, 0), (1, 1), "
         "'float32')),\n",
         "{name: first, input: [-1, 8, 10, 7], filter: [12, 8, 3, 1], stride: [2, 1], pad: [1, 2, "
         "3, 4], dilation: [1, 2]}",
         "{batch: 5, bias: true, dtype: f16}", "1 case; 2 left out"},
        {"('dx', conv_backprop_input_run, (\n(5, 8, 10, 7), (12, 8,\n 3, 1), (1, 1, 0, 0), (2, 1), "
         "(1, 1))),",
         "direction: backward_data}", LAYER "}"},
        {"(\n 'dw',\n conv_backprop_filter_run,  # the first\n [(5, 8, 10, 7), (12, 8, 3, 1), (1, "
         "1, 0, "
         "0), (2, 1), (1, 1)])",
         "direction: backward_weights}", "name: dw, input: " LAYER "}"},
        {"This fails: ((5, 8, 10, 7), (12, 8, 3, 1), (1, 1, 0, 0), (2, 1), (1, 1), True)\n"
         "((5, 8, 10, 7), (12, 8, 3, 1), (1, 1, 0, 0), (2, 1), (1, 1))",
         "bias: true, dtype: f16}", LAYER "}", "to give its direction): line 2"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

static void benchdnn_in_a_terminal(void **state)
{
    static row rows[] = {
        {"cd build\nme@box:~$ A=1 ./benchdnn --conv \\\n --dir=BWD_D " SHAPE " 2>&1 | tee log\n"
         "0:PASSED __REPRO: --conv --dir=BWD_D " SHAPE "\ntests:1 passed:1\n",
         "direction: backward_data", "1 layer in 1 case"},
        {"0:FAILED (errors:3) __REPRO: --conv --dt=bf16 " SHAPE "\ntests:1 failed:1\n",
         "dtype: bf16"},
        {"./benchdnn --conv --dt=f16\n" SHAPE "\n" CALL("forward_training", F32, "") "tests:1\n",
         "dtype: f16", "which --from reads: onednn"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
    expect_text(import(2, "cd x\n$ benchdnn --conv ic3"), "in:2:19: ");
    expect_text(import(2, "$ benchdnn --conv --batch=absent\n" CALL("forward_training", F32, "")),
                "--from onednn reads the rest");
}

/* Each is one wrapped command, which a prefix or a sign must not cut short. */
static void what_pasting_adds_is_ignored(void **state)
{
#define WRAPPED(prefix, end)                                                                       \
    {prefix "cutlass_profiler --operation=Conv2d --conv_kind=fprop --Activation=f16" end prefix    \
         SIZES end,                                                                                \
     LAYER "}", "}\nconvrig: imported"},                                                           \
    {                                                                                              \
        prefix "MIOpenDriver conv -n 5 -c 8 -H 10 -W 7" end prefix                                 \
               "-k 12 -x 1 -p 1 -u 2 -F 1" end,                                                    \
            LAYER "}", "}\nconvrig: imported"                                                      \
    }
    static row rows[] = {
        WRAPPED("> > ", "\r"),
        WRAPPED("[rank3]: ", " \\\r\n"),
        WRAPPED("2030-01-31T08:15:00.123Z 12: ", "\n"),
        WRAPPED("[08:15:00] \033[1;32m", "\033[0m\n"),
        WRAPPED("\u00a0\u200b", "\u00a0\n"),
        WRAPPED("\u2003\u2060", " `\r\n"),
        {"MIOpenDriver.exe conv -n 5 -c 8 -H 10 -W 7 ^\n -k 12 -x 1 -p 1 -u 2 -F 1", LAYER "}"},
        {"Try `benchdnn \u2013conv \u2014dt=f16 " SHAPE "` please", "dtype: f16"},
        {"0: MIOpenDriver conv -c 16\n1: -k 8 -p 1 -u 2\n0: MIOpenDriver conv \u2013F 1",
         "1 layer in 1 case; 1 left out"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

static void a_dash_is_the_standard_input(void **state)
{
    expect_text(expect_exit(0, "echo " SHAPE " | convrig import -"), "name: stdin");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(onednn_logs_of_every_version), shell_test(torch_errors),
        shell_test(cutlass_commands_and_results), shell_test(akg_tuples),
        shell_test(benchdnn_in_a_terminal),       shell_test(what_pasting_adds_is_ignored),
        shell_test(a_dash_is_the_standard_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
