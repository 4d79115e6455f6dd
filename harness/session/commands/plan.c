#include "session/commands/commands.h"

#include "base/interrupt.h"
#include "check/footprint.h"
#include "check/verify.h"
#include "model/print.h"
#include "render/table.h"
#include "render/terminal.h"
#include "results/csv_file.h"
#include "session/cases.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_shapes(const conv_problem *problem, const char *title, convrig_layout layout)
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

static void print_window(const conv_problem *problem)
{
    fputs(problem->transposed ? "  transposed" : "", stdout);
    key_values each;
    /* The pad comes before the stride here. */
    for (int i = 0; (each = problem_key_at(problem, i < 2 ? !i : i)).key; i++)
        printf(each.axes ? "  %s [%s]" : "  %s %s", each.key,
               text_join(each.values, each.count, ", ").text);
    puts(problem_constants_to_yaml(problem, "  ").text);
}

static void print_case(const table *names, const conv_case *item)
{
    const conv_problem *p = &item->problem;
    char *name = table_case_name(names, item->suite, item->name);
    terminal_line(BOLD, "%s  %s%s%s", name, problem_type_name(p).text,
                  p->activation ? text_short(" %s", name_of(activation_names, p->activation)).text
                                : "",
                  item->count > 1 ? text_short("  count %" PRId64, item->count).text : "");
    free(name);
    /* The rest holds no text of the user's, so it needs no escaping, which is slow on a long plan.
     */
    print_window(p);
    bool is_3d = problem_is_3d(p);
    print_shapes(p, is_3d ? "NCDHW   " : "4D", CONVRIG_NCHW);
    print_shapes(p, is_3d ? "NDC1HWC0" : "5D", CONVRIG_NC1HWC0);
    printf("  %s  %s of tensors  %s of memory to verify in %s\n",
           flops_text((double)problem_flops(p)).text, text_bytes(problem_bytes(p)).text,
           text_bytes(footprint_of_one(p, CONVRIG_NC1HWC0)).text, is_3d ? "NDC1HWC0" : "5D");
}

static exit_code write_csv(const invocation *given, const case_list *cases)
{
    csv_file csv;
    error err;
    column_list columns = columns_of_a_plan();
    result_row row = row_empty();
    bool ok = csv_open(&csv, given->csv, &columns, (csv_style)given->csv_style, &err);
    for (size_t i = 0; ok && i < cases->count && !csv.failure; i++) {
        row_set_case(&row, &cases->items[i]);
        csv_write(&csv, &row);
    }
    ok = ok && csv_close(&csv, true, &err);
    row_free(&row);
    column_list_free(&columns);
    return ok ? EXIT_PASSED : error_print(&err, EXIT_NOT_DONE);
}

static void print_plan(const case_list *cases)
{
    table names = table_create(cases);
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

exit_code command_plan(const invocation *given)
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
