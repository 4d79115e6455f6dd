/* cutlass.c finds the profiler's commands in a file, and cutlass_options.c makes layers of one. */
#ifndef IMPORT_CUTLASS_H
#define IMPORT_CUTLASS_H

#include "import/logged.h"

/* `printed` is what the profiler printed for the command's first kernel, or else empty. It gives
 * the types of a command that states none. */
bool cutlass_read_options(span text, span printed, const char *place, layer_set *layers,
                          error *err);
/* Whether an option of this name, such as pad_h, gives a size. */
bool cutlass_is_size(span name);

#endif
