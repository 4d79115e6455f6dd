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

static void print_settings(FILE *out, const result_row *row, const invocation *given, bool timed)
{
    fprintf(out, " --threads %.0f", row_number(row, COLUMN_THREADS));
    if (given->seed != DEFAULT_SEED)
        fprintf(out, " --seed %" PRId64, given->seed);
    if (given->misaligned)
        fputs(" --align element", out);
    if (given->cache && timed)
        fputs(" --cache cold", out);
    if (given->repeats)
        fprintf(out, " --repeat %" PRId64, given->repeats);
    if (given->backends.timeout)
        fprintf(out, " --timeout %g", given->backends.timeout);
    if (given->backends.device_index)
        fprintf(out, " --device %" PRId64, given->backends.device_index);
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
    print_settings(out, row, given, result->while_timed);
    row_take_text(row, COLUMN_REPRODUCE, text_buffer_close(&line));
    row_set_text(row, COLUMN_DEBUGGER, result->while_timed ? NULL : kernel->debugger);
}

static void print_each(FILE *out, const char *option, const string_list *values)
{
    for (size_t i = 0; i < values->count; i++)
        text_print_option(out, option, values->items[i]);
}

void reproduce_set_slowdown(result_row *row, const invocation *given, const runner *kernel,
                            const conv_case *item)
{
    text_buffer line;
    FILE *out = text_buffer_open(&line);
    text_print_shell_word(out, given->program);
    fputs(" run", out);
    print_case(out, &item->problem);
    kernel->kind->print_options(kernel, out);
    print_each(out, "--baseline", &given->backends.baselines);
    print_each(out, "--baseline-env", &given->backends.baseline_environment);
    if (given->threshold)
        fprintf(out, " --threshold %g", 100 * given->threshold);
    if (given->budget)
        fprintf(out, " --budget %g", given->budget);
    if (given->rounds)
        fprintf(out, " --rounds %" PRId64, given->rounds);
    if (item->few_trials)
        fputs(" --trials few", out);
    if (given->reference == REFERENCE_CHECKSUM)
        fputs(" --reference checksum", out);
    print_settings(out, row, given, true);
    if (given->backends.time_identical)
        fputs(" --time-identical", out);
    row_take_text(row, COLUMN_REPRODUCE, text_buffer_close(&line));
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
