/* `convrig import` of MIOpenDriver's commands. */
#include "importing.h"

#define LOGGED "MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver "
#define SEARCHED "MIOpen(HIP): Command [LogCmdFindConvolution] ./bin/MIOpenDriver "

static void miopen_commands(void **state)
{
    static row rows[] = {
        {"MIOpenDriver conv",
         "{batch: 100, dtype: f32, direction: [forward, backward_data, backward_weights]}",
         "{input: [-1, 3, 32, 32], filter: [32, 3, 3, 3]}"},
        {"noise \xff\n" LOGGED
         "convbfp16 -n 2 -c 8 -H 20 -W 21 -k 4 -y 3 -x 5 -p 1 -q 2 -u 3 -v 4 -l 5 -j 6 "
         "--in_layout NHWC -m conv -g 2 -F 2 -t 1\n",
         "{batch: 2, dtype: bf16, direction: backward_data}",
         "[-1, 8, 20, 21], filter: [4, 4, 3, 5], stride: [3, 4], pad: [1, 2], dilation: [5, 6], "
         "groups: 2}"},
        {"\"$d/MIOpenDriver\" convfp16 --batchsize 2 \\\r\n --fil_w=1 --forw 5 -b 1 -g 0 -# 2 2>&1 "
         "| tee -p x",
         "{batch: 2, bias: true, dtype: f16, direction: [forward, backward_weights]}",
         "[32, 3, 3, 1]}", "ignored the depth's flags"},
        {"MIOpenDriver conv -z same -y 4 -x 5 -v 2 -p 9", "stride: [1, 2], pad: 1}"},
        {"MIOpenDriver conv -z same -l 2 -p 9", "pad: [9, 0], dilation"},
        {"MIOpenDriver conv -z valid -p 9", "filter: [32, 3, 3, 3]}"},
        {"MIOpenDriver convfp16 -F 4 --wei_cast_type fp32", "dtype: f16, output_dtype: f32"},
        {SEARCHED "conv -F 1\n" LOGGED "conv -F 1\n" LOGGED "conv -F 1 -t 1" LOGGED "conv -F 1\n",
         "count: 3}"},
        {"MIOpenDriver convint8 -b 1", "bias: true, dtype: s8}",
         "2 layers (an 8-bit type in a backward"},
        {"MIOpenDriver convbfp8 -F 1\nMIOpenDriver convfp16 -F 1 -U fp8 -R fp8", "dtype: e5m2}",
         "dtype: e4m3, output_dtype: f16}", "for an fp8 output: line 1, line 2"},
        {"MIOpenDriver conv -i 9 --stride 2", "does not have: --stride in line 1"},
        {"MIOpenDriver conv -n 2 $FLAGS\nMIOpenDriver conv -F 1, -u 2\nMIOpenDriver pool -n 2",
         "no flag: $FLAGS in line 1", "no command: line 2", "other operations: pool"},
        {"# MIOpenDriver conv -F 1\nPRNG seed: 1", "1 layer in 1 case\n"},
        {"# MIOpenDriver conv -F 1\nMIOpenDriver conv -F 2", "(commented out): line 1"},
        {SEARCHED "conv -F 1", "1 layer in 1 case"},
        {"     12 MIOpenDriver conv -F 1\n12 MIOpenDriver conv -F 1", "count: 13}"},
        {"MIOpenDriver conv\nMIOpenDriver conv -q -1\nMIOpenDriver conv -m trans -Y "
         "1\nMIOpenDriver "
         "convint4 -n 1\n"
         "MIOpenDriver conv -F 1 -U fp8\nMIOpenDriver bnorm -m 1\nMIOpenDriver conv failed",
         "negative padding): line 2", "the dilation): line 3",
         "type that convrig lacks): line 4\n"},
        {LOGGED "conv -F 1 -t 1\n" LOGGED "conv -n 1 -c 6", "1 case; 1 left out", "the log ends"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

#define DEPTH                                                                                      \
    "[-1, 3, 9, 32, 32], filter: [32, 3, 2, 3, 3], stride: [3, 1, 1], pad: [4, 0, 0], dilation: "  \
    "[5, 1, 1]}"

static void miopen_commands_with_a_depth(void **state)
{
    static row rows[] = {
        {"MIOpenDriver conv\u00a0-_\u00a03", "[-1, 3, 32, 32, 32], filter: [32, 3, 3, 3, 3]}"},
        {"MIOpenDriver conv -_ 3 '-!' 9 -@ 2 -# 3 -\\$ 4 \"-^\" 5", DEPTH},
        {"MIOpenDriver conv --in_d 9 --fil_d 2 --conv_stride_d 3 --pad_d 4 --dilation_d 5", DEPTH,
         "read as 3D the commands with --in_d"},
        {"MIOpenDriver conv --spatial_dim 2 --in_d 9 --conv_stride_d 0 -Y 1", "[32, 3, 3, 3]}"},
        {"MIOpenDriver conv -_ 3 -z same -@ 5", "pad: [2, 1, 1]}"},
        {"MIOpenDriver conv -_ 3 -z same -^ 2", "[32, 3, 3, 3, 3], dilation"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

static void miopen_transposed_commands(void **state)
{
    static row rows[] = {
        {"MIOpenDriver conv -m trans -_ 3 -c 4 -k 6 -g 2 -# 4 -u 3 -v 2 -% 3 -Y 2 -X 1 -F 2",
         "direction: backward_data}",
         "[-1, 4, 32, 32, 32], filter: [4, 3, 3, 3, 3], stride: [4, 3, 2]",
         "output_padding: [3, 2, 1]"},
        {"MIOpenDriver conv -m trans -z valid -p 1 -q 1", "filter: [3, 32, 3, 3], pad: 1}"},
        {LOGGED "conv -c 4 -k 6 -u 2 -v 2 -m trans -g 2 -F 1 -t 1\n", "filter: [4, 6, 3, 3]",
         "one group's channels", "which MIOpen does not log: line 1"},
        {"MIOpenDriver conv -c 4 -k 1 -m trans -g 4", "filter: [4, 1, 3, 3]"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

#define WRAPPED "[-1, 16, 20, 32], filter: [8, 16, 3, 3], stride: [2, 1], pad: [1, 0]}"
#define CUT "other output cuts it): line 1"

static void wrapped_commands_are_joined(void **state)
{
    static row rows[] = {
        {"MIOpenDriver conv -c 16 -H 20 -k 8\n -p 1 -u 2\r\n--forw 4", WRAPPED,
         "1 layer in 1 case"},
        {LOGGED "conv -c 16 -H\n20 -k 8 -p 1 -u 2 -m\nconv -F 1 -t 1\n", WRAPPED},
        {"$ MIOpenDriver conv\n  -c 16 -H 20 -k 8 -p 1 -u 2 -F 1\n- a note\n-----\n", WRAPPED},
        {"MIOpenDriver conv -c 16 -H 20 -k 8 --in_layout\nNHWC -p 1 -u 2 -F 1", WRAPPED},
        {"MIOpenDriver conv -c 16 -H 20 -k 8\n\n\u2010p 1 -u 2 -F 1\n\ndone", WRAPPED},
        {"convfp16 -c 16 -H 20 -k 8 -p 1 -u 2 -m conv -F 1", WRAPPED, "dtype: f16"},
        {"other-driver conv -c 16 -H 20 \\\n -k 8 -p 1 -u 2 -F 1", WRAPPED},
        {"MIOpenDriver conv -c 16 -H 20 -k 8 -p 1 -u 2 -F 1\n-c 5 -F 2\nsrun -n 4 -c 8 train",
         WRAPPED, "belong to no command: line 2\n"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

static void cut_commands_are_left_out(void **state)
{
    static row rows[] = {
        {LOGGED "conv -c 16 -H 2" LOGGED "conv -c 5 -F 1 -t 1\n0 -k 8 -p 1 -u 2 -F 1 -t 1\n", CUT,
         "[-1, 5, 32, 32]", "1 layer in 1 case; 1 left out"},
        {LOGGED "conv -c 16 " LOGGED "conv -c 5 -F 1 -t 1\n -k 8 -F 1 -t 1\n", CUT,
         "filter: [32, 5, 3, 3]", "belong to no command: line 2"},
        {LOGGED "conv -c 16 epoch 3 done\n -k 8 -F 1 -t 1\n" LOGGED "conv -F 1 -t 1", CUT,
         "1 layer in 1 case"},
        {"MIOpenDriver conv -H 2\n0 -k 8 -p 1 -u 2\nMIOpenDriver conv -F 1", CUT, "1 layer in"},
        {"MIOpenDriver conv -c 16 MIOpenDriver conv -F 1", CUT, "1 layer in"},
        {"MIOpenDriver conv \\\n(pid=7) -k 8 -p 1 -u 2\nMIOpenDriver conv -F 1", CUT, "1 layer in"},
        {"MIOpenDriver conv -I NH\nWC -F 2\nMIOpenDriver conv -F 1", CUT, "1 layer in"},
        {"MIOpenDriver conv -c 16; MIOpenDriver conv -F 1", "4 layers in"},
    };
    expect_rows(0, rows, COUNT_OF(rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(miopen_commands),
        shell_test(miopen_commands_with_a_depth),
        shell_test(miopen_transposed_commands),
        shell_test(wrapped_commands_are_joined),
        shell_test(cut_commands_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
