/* The files that a command is given to read. */
#ifndef RESULTS_INPUTS_H
#define RESULTS_INPUTS_H

#include "base/alloc.h"
#include "base/error.h"

/* The *.csv at and below a folder, by name. Hidden ones and links to folders are left out. */
string_list csv_files_in(const char *folder);

/* Fails if `output`, which may be NULL, is one of the inputs. */
bool check_not_an_input(const string_list *inputs, const char *output, error *err);

#endif
