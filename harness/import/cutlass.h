/* cutlass.c finds the profiler's commands in a file, and cutlass_options.c makes layers of one. */
#ifndef IMPORT_CUTLASS_H
#define IMPORT_CUTLASS_H

#include "import/logged.h"

bool cutlass_read_options(span text, const char *place, layer_set *layers, error *err);
/* Whether an option of this name, such as pad_h, gives a size. */
bool cutlass_is_size(span name);

#endif
