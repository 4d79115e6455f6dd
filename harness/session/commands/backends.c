#include "session/commands/commands.h"

#include "base/numbers.h"
#include "render/terminal.h"

#include <stdlib.h>

static void print_backend(backend *each, int name_width, int threads)
{
    char *unavailable = backend_probe(each, threads);
    const runner *kernel = each->runner;
    uint64_t takes = kernel->takes;
    terminal_cell(kernel->label, name_width, BOLD);
    terminal_cell(unavailable ? "unavailable:" : "available", 0, unavailable ? YELLOW : GREEN);
    terminal_cell(unavailable ? unavailable : "", 0, PLAIN);
    terminal_end_line();
    free(unavailable);
    if (kernel->missing)
        return;
    uint64_t features = takes & ~ALL_DTYPES & ~ALL_DIRECTIONS;
    uint64_t activations = features & ALL_ACTIVATIONS & ~CONVRIG_RELU;
    terminal_line(PLAIN, "%*s  %s, %s memory; takes %s; %s%s%s%s%s", name_width, "",
                  name_of(layout_names, kernel->layout),
                  kernel->memory == CONVRIG_CUDA ? "CUDA" : "host",
                  names_of_bits(dtype_names, takes, ", ").text,
                  names_of_bits(direction_names, takes, ", ").text, features ? "; " : "",
                  names_of_bits(feature_names, takes, ", ").text,
                  activations && activations != features ? "; " : "",
                  names_of_bits(activation_names, activations, ", ").text);
    if (kernel->given_as)
        terminal_line(PLAIN, "%*s  from %s", name_width, "", kernel->given_as);
    if (each->opt_in)
        terminal_line(PLAIN, "%*s  runs only when named: %s", name_width, "", each->opt_in);
}

exit_code command_backends(const invocation *given)
{
    machine host;
    error err;
    if (!machine_describe(0, &host, &err))
        return error_print(&err, EXIT_NOT_DONE);
    backend_list found = {0};
    backend_choice choice = given->backends;
    choice.load_all = true;
    bool ok = backends_find(&choice, &host, &found, &err);
    int64_t name_width = 0;
    for (size_t i = 0; i < found.count; i++)
        name_width = max64(name_width, text_width(found.items[i].runner->label));
    for (size_t i = 0; ok && i < found.count; i++)
        print_backend(&found.items[i], (int)name_width, host.threads);
    backend_list_free(&found);
    return ok ? EXIT_PASSED : error_print(&err, EXIT_BAD_INPUT);
}
