/* `convrig import` of benchdnn's files and of tables. */
#include "importing.h"

static void benchdnn_descriptors(void **state)
{
    static row rows[] = {
        {"ic3oc4ih8kh3", "{batch: 2, bias: true, dtype: f32}",
         "{input: [-1, 3, 8, 8], filter: [4, 3, 3, 3]}"},
        {"g2mb5_oc4ic8_kw2iw7_ih9kh3sh2dh1ph1_n", "batch: 5",
         "[-1, 8, 9, 7], filter: [4, 4, 3, 2], stride: [2, 1], pad: [1, 0], dilation: [2, 1], "
         "groups: 2}"},
        {"ic1oc1iw9ow5kw3sw2pw1",
         "[-1, 1, 1, 9], filter: [1, 1, 1, 3], stride: [1, 2], pad: [0, 1]}"},
        {"ic3oc8ih224oh112kh7sh2ph3", "stride: 2, pad: [3, 2, 3, 2]}"},
        {"ic3oc8ih300oh150kh3sh2", "stride: 2, pad: [0, 1, 0, 1]}"},
        {"ic3oc8ih56oh28kh1sh2", "filter: [8, 3, 1, 1], stride: 2}"},
        {"ic1oc1ih4kh1n\"res2a*4\" ic1oc1ih4kh1nother", "{name: res2a, ", "count: 5}"},
        {"ic1oc1ih4kh1n\"a*5&b*5\"", "{name: a, ", "count: 10}"},
        {"ic1oc1ih4kh1nR&D ic1oc1ih5kh1nR&D", "{name: \"R&D\", ", "{name: \"R&D-2\", "},
        {"ic1oc1ih4kh1 ic1oc1ih8oh3kh2sh2ph0n\"cut*3\"",
         "left out 3 layers (a crop, or negative padding): cut", "1 layer in 1 case; 3 left out"},
        {"ic3oc8id8od4kd3sd2",
         "[-1, 3, 8, 8, 8], filter: [8, 3, 3, 3, 3], stride: 2, pad: [0, 1, 0, 1, 0, 1]}"},
        {"ic3oc8_id9kd3dd1pd2_ih8kh2sh2_iw7kw1",
         "[-1, 3, 9, 8, 7], filter: [8, 3, 3, 2, 1], stride: [1, 2, 1], pad: [2, 0, 0], dilation: "
         "[2, 1, 1]}"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

static void benchdnn_deconvolutions(void **state)
{
    static row rows[] = {
        {"--deconv g2ic4oc6ih5kh4sh2ph1", "{transposed: true, input: [-1, 4, 5, 5], filter: [4, 3, "
                                          "4, 4], stride: 2, pad: 1, groups: 2}"},
        {"--deconv --reset ic1oc1id5od10kd3sd2pd1",
         "[1, 1, 3, 3, 3], stride: 2, pad: 1, output_padding: 1}"},
        {"--deconv ic1oc1_ih5oh10kh3sh2_iw5ow12kw3sw2",
         "pad: [0, 1, 0, 0], output_padding: [0, 1]}"},
        {"--deconv ic1oc1iw8ow5kw3pw3 ic1oc1ih5oh8kh3ph0nlong ic1oc1ih5oh9kh3nearly",
         "pad: [0, 0, 3, 2]}", "as the stride and the dilation): long", "negative padding): early"},
        {"benchdnn --deconv --dir=BWD_D ic1oc2ih4kh1\nbenchdnn ic1oc2ih4kh1nmy_deconv",
         "filter: [1, 2, 1, 1], direction: backward_data}", "filter: [2, 1, 1, 1], bias: true}",
         "no --deconv stands before them: my_deconv"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

#define LAYER " ic1oc1ih4kh1nx\n"

static void benchdnn_options(void **state)
{
    static row rows[] = {
        {"--dir=fwd_d,FWD_I,BWD_D,BWD_W, --dt=f32,bf16" LAYER,
         "{batch: 2, dtype: [f32, bf16], direction: [forward, backward_data, backward_weights]}",
         "6 layers in 6 cases\n"},
        {"--dir=BWD_WB --dt=f16:f32:f16" LAYER,
         "dtype: f16, output_dtype: f32, direction: backward_weights}",
         "does not compute the bias gradient of: x"},
        {"--dir=BWD_D --cfg=f32bf16bf16" LAYER,
         "dtype: bf16, output_dtype: f32, direction: backward_data}"},
        {"--dt=bf16:bf16:f32,u4:s8:u8,bf16:f32:bf16" LAYER, "dtype: bf16, output_dtype: f32}",
         "(a type that convrig lacks", "(mixed types"},
        {"--dir=FWD_I --bia-dt=f32 --attr-post-ops=eltwise_relu" LAYER,
         "bias: true, activation: relu"},
        {"--attr-post-ops=, \\\n  relu:0.1,\\\n # why\n sum \\\n +relu" LAYER,
         "3 layers in 3 cases\n", "residual: true, activation: relu}"},
        {"--mb=0,8,2" LAYER, "input: [2, 1,", "input: [8, 1,", "2 layers in 2 cases"},
        {"--mb=8 --dt=s8 --attr-scales=src:common:2 --match=none --reset" LAYER, "batch: 2",
         "1 case\n"},
        {"--attr-fpmath=tf32" LAYER "--attr-fpmath= --attr-zero-points=,src:common:1" LAYER,
         "(--attr-fpmath): x", "no s8 or u8 value of its tensor): x", "1 layer in 1 case"},
        {"--match=.*kh3[^0-9].* ic1oc1ih4kh3nkept" LAYER, "name: kept", "(filtered by --match)"},
        {"--pool" LAYER "--conv --dri=BWD_D" LAYER, "(not a convolution)",
         "unknown options: --dri"},
        {"./benchdnn --conv --stag=axb \\\n" LAYER, "name: x"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
    expect_text(import(4, "--strides=1x1x1x1::" LAYER), "no convolution that convrig can express");
}

#define POST_OPS "--dir=FWD_I --attr-post-ops="

static void benchdnn_epilogues(void **state)
{
    static row rows[] = {
        {POST_OPS "mul:f32:per_oc+sum+add:f32+eltwise_swish:1" LAYER,
         "scale: true, bias: true, residual: true, activation: silu,", "1 case\n"},
        {POST_OPS "relu:-0.25,relu:-0.25:0:1,clip:0:6" LAYER, "leaky_relu, alpha: -0.25}",
         "activation: relu6}", "2 layers in 2 cases\n"},
        {POST_OPS "logistic,gelu_erf,hardswish:0.166667:0.5" LAYER, "sigmoid}", "gelu}",
         "hardswish}"},
        {POST_OPS "tanh,gelu_tanh,mish" LAYER, ": tanh}", "gelu_tanh}", "mish}"},
        {POST_OPS ",swish,swish:2,clip:0:5,hardswish:0.2:0.5,relu:0:0:2,relu:x,mul:f32:per_tensor,"
                  "add:f32:per_dim_01,dw:k3s1p1,relu+sum,sum+sum,sum+mul:f32,relu+relu" LAYER,
         "(a post-op that convrig lacks): x", "in an order other than", "1 layer in 1 case;"},
        {POST_OPS "add:f32:15" LAYER "ic1oc1id4kd1ndeep", "residual: true", "lacks): deep"},
        {POST_OPS "sum:0.5 ic1oc1ih4kh1nscaled " POST_OPS
                  "add:s8:per_tensor ic1oc1ih4kh1ntyped " POST_OPS "add:f32:per_tensor" LAYER,
         "zero point: scaled, typed\n", "count: 3}"},
        {"--dir=BWD_D,FWD_I --attr-oscale=per_oc:2.25*" LAYER, "scale: true",
         "a backward direction): x"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

static void benchdnn_8_bit_types(void **state)
{
    static row rows[] = {
        {"--dt=u8:s8:s8 --attr-scales=src:common:0.25+wei:per_oc+dst:common:2 "
         "--attr-zero-points=src:common:3*+dst:common:-4 --attr-post-ops=tanh" LAYER,
         "scale: true, bias: true, activation: tanh, dtype: u8, output_dtype: s8}",
         "zero_point: {input: 3, output: -4}}", "before the post-ops: x"},
        {"--cfg=s8s8s32,u8s8u8s32 --dir=FWD_D,BWD_D" LAYER, "1], dtype: s8}",
         "scale: true, dtype: u8, output_dtype: u8}", "8-bit type in a backward direction): x"},
        {"--dt=f8_e4m3:f8_e4m3:f16,f8_e5m2,f8_e4m3:f8_e5m2:f32,u8,u8:s8:bf16,s32" LAYER,
         "dtype: e4m3, output_dtype: f16}", "(mixed types", "1 layer in 1 case"},
        {"--dt=u8:s8:s32 --attr-scales=,wei:per_oc,src:per_oc" LAYER, "(an s32 output",
         "neither common nor per_oc", "1 layer in 1 case"},
        {"--dt=u8:s8:f32 "
         "--attr-zero-points=wei:common:0,wei:common:1,src:per_dim_1,src:common:-1" LAYER,
         "for the weights", "not one number", "1 layer in 1 case; 3 left out"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
    expect_text(expect_exit(2,
                            "echo --attr-post-ops=$(seq -s, -f relu:.%%g 64) --attr-zero-points="
                            "$(seq -s, -f src:common:%%g 9) ic1oc1ih1kh1 > in; convrig import in"),
                "more than 512 combinations");
}

static void benchdnn_batch_files(void **state)
{
    expect_exit(0, "mkdir sets; echo '--mb=3 --batch=inner ic2oc2ih4kh1' > sets/outer;"
                   "echo 'ic1oc1ih4kh1 --dt=f16' > sets/inner; echo '--batch=loop' > loop");
    const char *config = expect_exit(0, "convrig import sets/outer");
    expect_text(config, "{batch: 3, bias: true}");
    expect_text(config, "filter: [1, 1, 1, 1], dtype: f32}");
    expect_text(config, "filter: [2, 2, 1, 1], dtype: f16}");
    expect_text(expect_exit(2, "convrig import loop"), "loop:1:1: loop includes itself");
    expect_exit(0, "for i in {0..39}; do echo --batch=d$((i + 1)) > d$i; done; touch d40 w9;"
                   "for i in {0..8}; do seq 10 | sed s/.*/--batch=w$((i + 1))/ > w$i; done");
    expect_text(expect_exit(2, "convrig import d0"), "nest more than 32 deep");
    expect_text(expect_exit(2, "convrig import w0"), "more than 10000 files");
    expect_text(
        expect_exit(2,
                    "{ echo --mb=$(seq -s, 64) --dt=f32,f16; seq -f ic%%goc1ih1kh1 8000; } > many;"
                    "convrig import many"),
        "more than 1000000 cases");
}

#define HEADER "name,n,c,h,w,k,r,s"

static void tables(void **state)
{
    static row rows[] = {
        {HEADER ",stride_h,stride_w,pad_t,pad_b,pad_l,pad_r,dil_h,dil_w,groups,count\n"
                "a,2,8,20,21,4,3,5,3,4,0,1,2,3,5,6,2,7\nb,2,8,20,21,4,3,5,3,4,0,1,2,3,5,6,2,1\n",
         "{name: a, input: [-1, 8, 20, 21], filter: [4, 4, 3, 5], stride: [3, 4], pad: [0, 1, 2, "
         "3], "
         "dilation: [5, 6], groups: 2, count: 8}"},
        {"My layers\r\n\r\nIn Channels;Height;Width;Filters;Kernel;Pad H;Pad "
         "W;Strid\r\n1.024;8,0;9;4;3x1;1;;2\r\n"
         "Total;;;;;;;\r\n",
         "{input: [-1, 1024, 8, 9], filter: [4, 1024, 3, 1], pad: [1, 0]}",
         "ignored the columns: Strid", "describe no layer: line 5"},
        {HEADER ",stride,pad,groups,dtype\nNA,1,8,9,9,4,3,3,NA,NaN,-,#N/A\n",
         "{name: NA, input: [-1, 8, 9, 9], filter: [4, 8, 3, 3]}", "dtype: f32"},
        {"input,filter,padding,stride,dtype,direction,activation\n"
         "1x3x8x8,\"(4, 3, 3, 3)\",same,\"2,1\",torch.float16,forward,ReLU\n",
         "activation: relu, dtype: f16}", "stride: [2, 1], pad: [0, 1, 1, 1]}"},
        {HEADER ",dtype,kd,op\na,1,1,1,1,1,1,1,,,\nb,1,1,1,1,1,1,1,int4,,\nc,1,1,1,1,1,1,1,,3,\n"
                "d,1,1,1,1,1,1,1,,,ConvTranspose\n",
         "convrig lacks): b", "(3D, with no depth for the input): c", "{name: d, transposed: true"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

static void tables_of_several_operators(void **state)
{
    static row rows[] = {
        {HEADER ",type\na,1,8,9,9,4,3,3,Conv2d\nb,1,4,7,7,4,2,2,MaxPool2d\n"
                "c,1,4,7,7,4,3,3,SeparableConv2D\n",
         "(not a convolution): b", "two convolutions): c", "1 layer in 1 case; 2 left out"},
        {HEADER ",type\na,1,8,9,9,16,3,3,DepthwiseConv2D\nb,1,4,9,9,,3,3,Conv dw\n",
         "filter: [16, 1, 3, 3], groups: 8}", "filter: [4, 1, 3, 3], groups: 4}"},
        {HEADER ",g,type\na,1,8,9,9,8,3,3,8,DWConv\nb,1,4,9,9,4,3,3,1,DWConv\n",
         "filter: [8, 1, 3, 3], groups: 8}", "fewer groups than channels): b"},
        {HEADER ",type\na,1,8,9,9,4,3,3,ConvBNReLU\n", "filter: [4, 8, 3, 3]}",
         "for plain convolutions: ConvBNReLU"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

static void a_filter_needs_no_leading_slash(void **state)
{
    import(0, HEADER "\n/layer1/Conv,1,8,9,9,4,3,3\n/layer2/Conv,1,8,9,9,5,3,3\n");
    expect_exit(0, "for glob in 'layer1*' '/layer1*'; do "
                   "convrig plan out --filter \"$glob\" --csv r.csv && grep -q layer1 r.csv && "
                   "! grep -q layer2 r.csv || exit 1; done");
}

static void tables_with_a_depth(void **state)
{
    static row rows[] = {
        {"ic,oc,id,ih,iw,kd,kh,kw,sd,sh,sw,pd,ph,pw,od,oh,ow\n2,4,9,8,7,3,2,1,2,1,1,1,0,0,5,7,7\n"
         "2,4,,8,7,,2,1,,1,1,,0,0,,7,7\n2,4,0,8,7,-,2,1,0,1,1,0,0,0,0,7,7\n",
         "[-1, 2, 9, 8, 7], filter: [4, 2, 3, 2, 1], stride: [2, 1, 1], pad: [1, 0, 0]}",
         "[-1, 2, 8, 7], filter: [4, 2, 2, 1], count: 2}"},
        {"type,c,d,h,w,k,kernel,stride,stride_d\nConv3d,1,4,5,6,2,3x1x2,2,\nConv3d,1,4,5,6,2,3,2,"
         "1\n",
         "filter: [2, 1, 3, 1, 2], stride: 2}", "filter: [2, 1, 3, 3, 3], stride: [1, 2, 2]}"},
        {HEADER ",d,t,pad_d\na,1,1,4,4,1,1,1,1,3,1\n", "[-1, 1, 1, 4, 4], filter: [1, 1, 3, 1, 1]"},
        {HEADER ",type,in_d,kd,out_d\na,1,1,4,4,1,1,1,Conv3d,,,\nb,1,1,4,4,1,1,1,Conv2d,4,1,\n"
                "c,1,1,4,4,1,1,1,,4,3,4\n",
         "say 3D but have no depth over 1: a", "says 1D or 2D): b", "an output of 2x4x4"},
        /* The same headings with other meanings. */
        {"id," HEADER ",t,o,sd,t\n7,a,1,1,4,4,1,1,1,3,x,0.5,2\n", "[-1, 1, 4, 4]",
         "ignored the columns: id, t, o, sd"},
        {"id,ic,ih,iw,oc,kd,kh,kw\n7,1,4,4,1,1,1,1\n", "[-1, 1, 4, 4]"},
        {HEADER ",d,t\na,1,1,4,4,1,1,1,1,3\n", "[-1, 1, 4, 4]", "read as 2D"},
        {"name,c,h,w,k,kernel,d\na,1,4,4,1,1,1\nb,1,4,4,1,1,2\n", "call it in_d): b"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

static void tables_of_transposed_layers(void **state)
{
    static row rows[] = {
        {"type,c,h,w,k,kernel,stride,pad,output_padding\nConvTranspose2d,4,5,5,2,3,2,1,1x0\n"
         "Transition,4,5,5,2,3,2,1,1\n",
         "filter: [4, 2, 3, 3], stride: 2, pad: 1, output_padding: [1, 0]}",
         "plain convolutions: Transition", "do not say that they are transposed: line 3"},
        {"op,c,h,w,k,kernel,stride,pad,p,q\nDeconv,4,5,5,2,3,2,1,10,9\nDeconv,4,5,5,2,3,2,1,11,9\n",
         "output_padding: [1, 0]}", "do not fit): in:3:1: the row's sizes give an output of 9x9"},
        {"transposed,input,filters,data_format,kernel,strides,Output Shape\n"
         "0,1x8x8x3,4,NHWC,3,1,anything\n1,1x8x8x3,4,NHWC,3,2,\"(None, 16, 16, 4)\"\n",
         "filter: [4, 3, 3, 3]}", "filter: [3, 4, 3, 3], stride: 2, pad: [1, 0, 1, 0]}"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

static void tables_of_fused_and_8_bit_layers(void **state)
{
    static row rows[] = {
        {HEADER ",scale,residual,alpha,zero_point,scale\na,1,1,4,4,1,1,1,1,yes,0.5,n/a,2x\n",
         "defaults: {batch: 1, dtype: f32}", "filter: [1, 1, 1, 1]}",
         "zero_point_output: scale, residual"},
        {"c;h;w;k;kernel;activation;Negative slope\n1;4;4;1;1;leaky_relu;0,2\n1;4;4;1;1;silu;-\n"
         "1;4;4;1;1;elu;1\n",
         "activation: leaky_relu, alpha: 0.2}", "activation: silu}", "convrig lacks): line 4"},
        {HEADER ",dtype,output_dtype,direction\na,1,1,4,4,1,1,1,int8,,\nb,1,1,4,4,1,1,1,f32,s8,\n"
                "c,1,1,4,4,1,1,1,u8,,backward_data\nd,1,1,0,4,1,1,1,u8,,\n",
         "dtype: s8}", "left out 3 layers (fused or 8-bit"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

static void our_own_tables_come_back_whole(void **state)
{
    write_file(
        "my.yaml",
        "- {name: '=1,\"2\"', input: [1, 2, 4, 5], filter: [2, 1, 3, 2], groups: 2, count: 3,\n"
        "   pad: [0, 1, 2, 3], dtype: [f16, bf16], output_dtype: f32, bias: true,\n"
        "   activation: relu, direction: [forward, backward_data]}\n"
        "- {input: [1, 2, 1, 4, 5], filter: [2, 2, 1, 3, 2], stride: [3, 1, 2], dilation: [2, 1, "
        "1]}\n"
        "- {transposed: true, input: [1, 4, 3, 4, 5], filter: [4, 3, 4, 3, 2], groups: 2,\n"
        "   stride: [4, 3, 2], pad: [0, 1, 2, 3, 4, 5], output_padding: [3, 2, 1]}\n"
        "- {input: [1, 1, 4, 4], filter: [1, 1, 1, 1], scale: true, residual: true,\n"
        "   activation: leaky_relu, alpha: -0.3, dtype: [f32, e4m3]}\n"
        "- {name: a, input: [1, 1, 4], filter: [1, 1, 1], direction: backward_data}\n"
        "- {name: a, input: [1, 1, 4], filter: [1, 1, 1], activation: leaky_relu, alpha: 0}\n"
        "- {input: [1, 1, 5], filter: [1, 1, 1], dtype: s8, output_dtype: u8,\n"
        "   zero_point: {input: -128, output: 255}}\n"
        "- {input: [1, 1, 6], filter: [1, 1, 1], dtype: [s8, u8]}\n");
    expect_exit(
        0, "convrig plan my.yaml --csv a.csv && convrig import a.csv --name my > b.yaml 2> said &&"
           "convrig plan b.yaml --csv b.csv && cmp a.csv b.csv && ! grep ignored said");
    expect_exit(0,
                "convrig verify --case '{input: [1, 2, 4, 4], filter: [2, 2, 3, 3], count: 3}'"
                " --backend cpu-im2col --csv r.csv && sed -n 's/cpu-im2col/other/p' r.csv > more &&"
                "cat more >> r.csv");
    assert_int_equal(csv_rows("r.csv"), 2);
    expect_text(expect_exit(0, "convrig import /dev/stdin < r.csv"), "count: 3}");
}

static void bad_input_is_named(void **state)
{
    static row rows[] = {
        {"", "in is empty"},
        {"Dear reader", "is not an ONNX model", "--from"},
        {"cases:\n- {input: [1, 1, 1, 1], n, c}", "looks like a config"},
        {"--reset\n  ic3oc4ih8", "in:2:3: in 'ic3oc4ih8': kh is missing"},
        {"ic3oc4ih8kx3", "'kx' is not a key"},
        {"g2ic3oc4ih8kh3", "2 groups do not divide the 3 input channels"},
        {"ic1oc1id4kd1ih4kh1", "both the height and the width, or neither"},
        {"--deconv ic1oc1ih2kh1ph1", "ph leaves no output"},
        {"MIOpenDriver conv -_ 3 -# 0", "--conv_stride_d and --dilation_d must be at least 1"},
        {"--dir=UP" LAYER, "in:1:1: --dir: unknown direction 'UP'"},
        {"--dt=f32:f32" LAYER, "one type, or three"},
        {"--batch=absent", "no batch file 'absent'"},
        {"--reset", "has no convolution"},
        {"x\nMIOpenDriver conv -n $N", "in:2:1: -n must be a whole number", "'$N'"},
        {"MIOpenDriver conv -n 1 2 -c 3", "'2' stands among the flags"},
        {"MIOpenDriver conv -t -n 1", "-t has no value"},
        {"MIOpenDriver conv -y 40", "the filter is larger"},
        {HEADER "\na,1,0,1,1,1,1,1\n", "in:2:3: in_channels must be at least 1"},
        {HEADER ",p,q\na,1,1,4,4,1,3,3,4,4\n", "in:2:1: the row's sizes give an output of 2x2"},
        {"n,c,h,w,k,s\n1,1,1,1,1,1\n", "there is a column 's', but no 'r'"},
    };
    expect_rows(2, rows, COUNT_OF(rows));
    expect_text(expect_exit(2, "convrig import in --from miopen"), "has no convolution");
    expect_text(expect_exit(2, "convrig import in --from caffe"), "unknown format 'caffe'");
    expect_text(expect_exit(2, "convrig import in --input-shape 1,2"), "only for ONNX");
    expect_text(expect_exit(2, "convrig import in --fuse"), "only for ONNX and PyTorch");
    expect_text(expect_exit(2, "convrig import absent"), "No such file");
    expect_text(expect_exit(2, "convrig import"), "takes one file");
    expect_text(expect_exit(2, "cp in in.csv; convrig plan in.csv"),
                "`convrig import` makes a config");
}

static void verbose_names_all_that_is_left_out(void **state)
{
    expect_exit(0, "for i in {1..20}; do echo --dt=s4 ic1oc1ih4kh1nlayer$i; done > in");
    expect_text(expect_exit(4, "convrig import in"), "layer8 and 12 more, which --verbose names");
    assert_int_equal(count_text(expect_exit(4, "convrig import in --verbose"), "  layer"), 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(benchdnn_descriptors),
        shell_test(benchdnn_deconvolutions),
        shell_test(benchdnn_options),
        shell_test(benchdnn_epilogues),
        shell_test(benchdnn_8_bit_types),
        shell_test(benchdnn_batch_files),
        shell_test(tables),
        shell_test(tables_of_several_operators),
        shell_test(a_filter_needs_no_leading_slash),
        shell_test(tables_with_a_depth),
        shell_test(tables_of_transposed_layers),
        shell_test(tables_of_fused_and_8_bit_layers),
        shell_test(our_own_tables_come_back_whole),
        shell_test(bad_input_is_named),
        shell_test(verbose_names_all_that_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
