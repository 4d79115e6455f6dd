/* The command line: one table of options, from which parsing and help both follow. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "session/invocation.h"

/* `arguments` are those after the command's name. */
bool options_parse(invocation *parsed, int count, char **arguments, error *err);
/* The last step of parsing. */
bool options_check(const invocation *given, error *err);
void options_print_help(FILE *out, command_id command);
void options_free(invocation *parsed);

#endif
