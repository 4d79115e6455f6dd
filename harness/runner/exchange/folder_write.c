#include "runner/exchange/folder.h"

#include "base/files.h"
#include "base/text_buffer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_NAME_BYTES = 120 };

static uint32_t code_point(const char *text, size_t length)
{
    uint32_t point = (unsigned char)*text & (length == 1 ? 0x7f : 0x7f >> length);
    for (size_t i = 1; i < length; i++)
        point = point << 6 | (text[i] & 0x3f);
    return point;
}

static void print_list(FILE *out, const char *key, const int64_t *values, int count)
{
    fprintf(out, "    %s: [%s]\n", key, text_join(values, count, ", ").text);
}

char *folder_case_yaml(const folder_case *described)
{
    const convrig_problem *p = &described->item.problem;
    text_buffer yaml;
    FILE *out = text_buffer_open(&yaml);
    fputs("name: ", out);
    config_print_quoted(out, described->item.suite);
    fprintf(out, "\nlayout: %s\nfill: %s\nseed: %" PRIu64 "\ncases:\n  - name: ",
            name_of(layout_names, described->layout), fill_name(&described->data).text,
            described->seed);
    config_print_quoted(out, described->item.name);
    fputc('\n', out);
    print_list(out, "input", (int64_t[]){p->n, p->c, p->h, p->w}, 4);
    print_list(out, "filter", (int64_t[]){p->k, p->c / p->groups, p->r, p->s}, 4);
    print_list(out, "stride", (int64_t[]){p->stride_h, p->stride_w}, 2);
    print_list(out, "pad", (int64_t[]){p->pad_top, p->pad_bottom, p->pad_left, p->pad_right}, 4);
    print_list(out, "dilation", (int64_t[]){p->dilation_h, p->dilation_w}, 2);
    fprintf(out,
            "    groups: %" PRId64 "\n    bias: %s\n    activation: %s\n    dtype: %s\n"
            "    output_dtype: %s\n    direction: %s\n    count: %" PRId64 "\n",
            p->groups, p->needs & CONVRIG_BIAS ? "true" : "false",
            name_of(activation_names, p->needs & CONVRIG_RELU), problem_dtype_name(p),
            name_of(dtype_names, convrig_output_type(p)), problem_direction_name(p),
            described->item.count);
    return text_buffer_close(&yaml);
}

static bool write_case_yaml(const char *folder_path, const folder_case *described, error *err)
{
    char *path = alloc_format("%s/case.yaml", folder_path), *text = folder_case_yaml(described);
    bool ok = access(path, F_OK) == 0 || file_write(path, text, err);
    free(text);
    free(path);
    return ok;
}

bool folder_write(const char *folder_path, const folder_case *described,
                  const tensor inputs[TENSOR_COUNT], file_format format, error *err)
{
    const convrig_problem *problem = &described->item.problem;
    bool ok = write_case_yaml(folder_path, described, err);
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
        bool plain = length > 1 ? code_point(text, length) > 0xa0
                                : isalnum((unsigned char)*text) || (used && strchr(".-=", *text));
        memcpy(name + used, plain ? text : "_", plain ? length : 1);
        used += plain ? length : 1;
    }
    const convrig_problem *problem = &described->item.problem;
    return alloc_format("%.*s.%s.%s.%s", (int)used, name, problem_dtype_name(problem),
                        problem_direction_name(problem), fill_name(&described->data).text);
}
