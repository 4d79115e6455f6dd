/* From an address in a shared library to its source line, by the library's own DWARF. */
#ifndef RUNNER_TRACE_SOURCE_LINES_H
#define RUNNER_TRACE_SOURCE_LINES_H

#include <stdint.h>

typedef struct source_lines source_lines;

typedef struct {
    const char *file; /* NULL if it is not known; it lasts until source_lines_close */
    int line;
} source_line;

/* NULL if the library was built without -g. */
source_lines *source_lines_open(const char *library);
void source_lines_close(source_lines *self);

/* For code that was inlined from the system's headers or convrig's, such as an intrinsic, it is
 * the line that calls it. A file under the current folder is named from there. */
source_line source_lines_find(source_lines *self, uint64_t address);

#endif
