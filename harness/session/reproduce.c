#include "session/reproduce.h"

#include "base/text_buffer.h"
#include "model/print.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_case(FILE *out, const conv_problem *problem)
{
    char *yaml = problem_to_yaml(problem);
    text_print_option(out, "--case", yaml);
    free(yaml);
}

void reproduce_set(result_row *row, const invocation *given, const runner *kernel,
                   const conv_problem *problem, const outcome *result)
{
    text_buffer line;
    FILE *out = text_buffer_open(&line);
    text_print_shell_word(out, given->program);
    fputs(result->while_timed ? " run" : " verify", out);
    for (size_t i = 0; i < result->earlier_count; i++)
        print_case(out, &result->earlier[i]);
    print_case(out, problem);
    kernel->kind->print_options(kernel, out);
    fprintf(out, " --threads %.0f", row_number(row, COLUMN_THREADS));
    if (given->seed != DEFAULT_SEED)
        fprintf(out, " --seed %" PRId64, given->seed);
    if (given->misaligned)
        fputs(" --align element", out);
    if (given->cache && result->while_timed)
        fputs(" --cache cold", out);
    if (given->repeats)
        fprintf(out, " --repeat %" PRId64, given->repeats);
    if (given->backends.timeout)
        fprintf(out, " --timeout %g", given->backends.timeout);
    if (given->backends.device_index)
        fprintf(out, " --device %" PRId64, given->backends.device_index);
    row_take_text(row, COLUMN_REPRODUCE, text_buffer_close(&line));
    row_set_text(row, COLUMN_DEBUGGER, result->while_timed ? NULL : kernel->debugger);
}

void reproduce_set_folder(result_row *row, const invocation *given, const char *folder)
{
    text_buffer line;
    FILE *out = text_buffer_open(&line);
    text_print_shell_word(out, given->program);
    text_print_option(out, "check", folder);
    exchange_print_options(given->backends.files, out);
    row_take_text(row, COLUMN_REPRODUCE, text_buffer_close(&line));
}
