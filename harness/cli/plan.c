#include "cli/commands.h"

#include "base/interrupt.h"
#include "check/verify.h"
#include "report/csv_file.h"
#include "report/table.h"
#include "report/terminal.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_shapes(const convrig_problem *problem, const char *title, convrig_layout layout)
{
    printf("  %s", title);
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        if (!problem_has(problem, id))
            continue;
        tensor t = tensor_describe(problem, id, layout);
        printf("  %s [%s]", problem_tensor_name(problem, id),
               text_join(t.shape, t.rank, ", ").text);
    }
    putchar('\n');
}

static short_text flops_text(double flops)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    int prefix = 0;
    for (; flops >= 1000 && prefix < 5; prefix++)
        flops /= 1000;
    return text_short("%.4g %sFLOP", flops, prefixes[prefix]);
}

static void print_case(const table *names, const conv_case *item)
{
    const convrig_problem *p = &item->problem;
    char *name = table_case_name(names, item);
    terminal_line(BOLD, "%s  %s%s%s", name, table_type_name(p).text,
                  p->needs & CONVRIG_RELU ? " relu" : "",
                  item->count > 1 ? text_short("  count %" PRId64, item->count).text : "");
    free(name);
    /* The rest holds no text of the user's, so it needs no escaping, which is slow on a long plan.
     */
    printf(
        "  pad [%s]  stride [%s]  dilation [%s]  groups %" PRId64 "\n",
        text_join((int64_t[]){p->pad_top, p->pad_bottom, p->pad_left, p->pad_right}, 4, ", ").text,
        text_join((int64_t[]){p->stride_h, p->stride_w}, 2, ", ").text,
        text_join((int64_t[]){p->dilation_h, p->dilation_w}, 2, ", ").text, p->groups);
    print_shapes(p, "4D", CONVRIG_NCHW);
    print_shapes(p, "5D", CONVRIG_NC1HWC0);
    printf("  %s  %s of tensors  %s of memory to verify in 5D\n",
           flops_text((double)problem_flops(p)).text, text_bytes(problem_bytes(p)).text,
           text_bytes(footprint_of_one(p, CONVRIG_NC1HWC0)).text);
}

static exit_code write_csv(const options *given, const case_list *cases)
{
    csv_file csv;
    error err;
    if (!csv_open(&csv, given->csv,
                  (csv_shape){.set = COLUMNS_PROBLEM, .style = (csv_style)given->csv_style}, &err))
        return error_print(&err, EXIT_NOT_DONE);
    for (size_t i = 0; i < cases->count && !csv.failure; i++)
        csv_write(&csv, &(row){.item = &cases->items[i]});
    return csv_close(&csv, true, &err) ? EXIT_PASSED : error_print(&err, EXIT_NOT_DONE);
}

static void print_plan(const case_list *cases)
{
    table names = table_create(cases, NULL, false, false);
    double flops = 0;
    for (const conv_case *item = cases->items; item < cases->items + cases->count; item++) {
        if (!ferror(stdout) && !interrupt_requested())
            print_case(&names, item);
        flops += (double)item->count * (double)problem_flops(&item->problem);
    }
    terminal_end_line();
    terminal_line(BOLD, "%zu case%s, %s weighted by count", cases->count,
                  text_plural((int64_t)cases->count), flops_text(flops).text);
}

exit_code command_plan(const options *given)
{
    case_list cases = {0};
    exit_code code = load_cases(given, &cases);
    if (code == EXIT_PASSED)
        print_plan(&cases);
    if (code == EXIT_PASSED && given->csv && !interrupt_requested())
        code = write_csv(given, &cases);
    case_list_free(&cases);
    return code;
}
