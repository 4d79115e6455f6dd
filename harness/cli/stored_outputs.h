/* The files that `compare`, `merge` and `report` write. */
#ifndef CLI_STORED_OUTPUTS_H
#define CLI_STORED_OUTPUTS_H

#include "cli/options.h"
#include "stored/summaries.h"

/* Fails if a summary would replace one of the inputs. */
bool outputs_spare(const options *given, const string_list *inputs, error *err);

/* Tries each, and prints any error. `past` may be NULL. */
exit_code outputs_write(const options *given, const results *rows, const history *past);

#endif
