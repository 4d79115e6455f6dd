/* The command that shows a failure again. Inputs depend on the seed and the problem alone, so one
 * --case gets the very values that it had in its suite. */
#include "cli/job.h"

#include "base/text_buffer.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_option(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s ", name);
    text_print_shell_word(out, value);
}

static void print_case(FILE *out, const convrig_problem *problem)
{
    char *yaml = problem_to_yaml(problem);
    print_option(out, "--case", yaml);
    free(yaml);
}

static void print_file_options(FILE *out, const options *given)
{
    if (given->layout != LAYOUT_NOT_GIVEN)
        print_option(out, "--layout", name_of(layout_names, given->layout));
    if (given->format == FORMAT_RAW)
        print_option(out, "--format", "raw");
    if (given->math)
        print_option(out, "--math", names_of_bits(math_names, given->math, ",").text);
}

static void print_verify(FILE *out, const job *self, const backend *runner,
                         const failure_group *group)
{
    const options *given = self->given;
    fputs(group->outcome.while_timed ? " run" : " verify", out);
    for (size_t i = 0; i < group->outcome.earlier_count; i++)
        print_case(out, &group->outcome.earlier[i]);
    print_case(out, &group->problem);
    if (runner->plugin)
        print_option(out, "--plugin", runner->plugin);
    if (runner->command.text)
        print_option(out, "--exec", runner->command.text);
    else
        print_option(out, "--backend", runner->label);
    fprintf(out, " --threads %d", self->host.threads);
    if (given->seed != DEFAULT_SEED)
        fprintf(out, " --seed %" PRId64, given->seed);
    if (given->repeats)
        fprintf(out, " --repeat %" PRId64, given->repeats);
    if (given->backends.timeout)
        fprintf(out, " --timeout %g", given->backends.timeout);
    if (given->device)
        fprintf(out, " --device %" PRId64, given->device);
}

char *reproduce_command(const void *context, const backend *runner, const failure_group *group)
{
    const job *self = context;
    text_buffer line;
    FILE *out = text_buffer_open(&line);
    text_print_shell_word(out, self->given->program);
    if (group->outcome.folder)
        print_option(out, "check", group->outcome.folder);
    else
        print_verify(out, self, runner, group);
    if (runner->command.text)
        print_file_options(out, self->given);
    return text_buffer_close(&line);
}
