#include "runner/exchange/folder.h"

#include "base/file_write.h"
#include "base/text_buffer.h"
#include "model/needs.h"
#include "model/print.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_NAME_BYTES = 120 };

convrig_layout exchange_layout(exchange_settings settings)
{
    return settings.layout == LAYOUT_NOT_GIVEN ? CONVRIG_NC1HWC0 : (convrig_layout)settings.layout;
}

void exchange_print_options(exchange_settings settings, FILE *out)
{
    if (settings.layout != LAYOUT_NOT_GIVEN)
        text_print_option(out, "--layout", name_of(layout_names, settings.layout));
    if (settings.format == FORMAT_RAW)
        text_print_option(out, "--format", "raw");
    if (settings.math)
        text_print_option(out, "--math", names_of_bits(math_names, settings.math, ",").text);
    if (settings.takes)
        text_print_option(out, "--takes", names_of_bits(takes_names(), settings.takes, ",").text);
}

char *folder_case_yaml(const folder_case *described)
{
    const conv_problem *p = &described->item.problem;
    text_buffer yaml;
    FILE *out = text_buffer_open(&yaml);
    fputs("name: ", out);
    config_print_quoted(out, described->item.suite);
    fprintf(out, "\nlayout: %s\nfill: %s\nseed: %" PRIu64 "\ncases:\n  - name: ",
            name_of(layout_names, described->layout), fill_name(&described->data).text,
            described->seed);
    config_print_quoted(out, described->item.name);
    fprintf(out, "\n    input: [%s]\n    filter: [%s]\n", problem_dims_text(p, TENSOR_X, ", ").text,
            problem_dims_text(p, TENSOR_W, ", ").text);
    if (p->transposed)
        fputs("    transposed: true\n", out);
    key_values each;
    for (int i = 0; (each = problem_key_at(p, i)).key; i++)
        fprintf(out, each.count == 1 ? "    %s: %s\n" : "    %s: [%s]\n", each.key,
                text_join(each.values, each.count, ", ").text);
    fprintf(out,
            "    bias: %s\n    activation: %s\n    dtype: %s\n"
            "    output_dtype: %s\n    direction: %s\n    count: %" PRId64 "\n",
            p->bias ? "true" : "false", name_of(activation_names, p->activation),
            problem_dtype_name(p), name_of(type_names, p->output_dtype), problem_direction_name(p),
            described->item.count);
    fprintf(out, "%s%s", p->scale ? "    scale: true\n" : "",
            p->residual ? "    residual: true\n" : "");
    if (p->activation == CONVRIG_LEAKY_RELU)
        fprintf(out, "    alpha: %s\n", text_float((float)p->alpha).text);
    if (p->dtype & INTEGER_TYPES)
        fprintf(out, "    zero_point: {input: %g, output: %g}\n", p->zero_point_input,
                p->zero_point_output);
    return text_buffer_close(&yaml);
}

bool folder_write(const char *folder_path, const folder_case *described,
                  const tensor inputs[TENSOR_COUNT], file_format format, error *err)
{
    const conv_problem *problem = &described->item.problem;
    char *config = alloc_format("%s/case.yaml", folder_path), *yaml = folder_case_yaml(described);
    bool ok = access(config, F_OK) == 0 || file_write(config, yaml, err);
    free(yaml);
    free(config);
    for (tensor_id id = 0; ok && id < TENSOR_COUNT; id++) {
        if (!problem_reads(problem, id))
            continue;
        char *path = array_path(folder_path, problem_tensor_name(problem, id), format);
        ok = access(path, F_OK) == 0 || array_write(path, &inputs[id], err);
        free(path);
    }
    return ok;
}

char *folder_name(const folder_case *described)
{
    char name[LONGEST_NAME_BYTES + 4];
    size_t used = 0;
    const char *text = described->item.name;
    for (size_t length; *text && used < LONGEST_NAME_BYTES; text += length ? length : 1) {
        length = text_character_length(text);
        bool plain = length > 1 ? text_code_point(text, length) > 0xa0
                                : isalnum((unsigned char)*text) || (used && strchr(".-=", *text));
        memcpy(name + used, plain ? text : "_", plain ? length : 1);
        used += plain ? length : 1;
    }
    const conv_problem *problem = &described->item.problem;
    return alloc_format("%.*s.%s.%s.%s", (int)used, name, problem_dtype_name(problem),
                        problem_direction_name(problem), fill_name(&described->data).text);
}
