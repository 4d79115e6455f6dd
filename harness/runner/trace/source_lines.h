/* From an address in a shared library to its source line, by the library's own DWARF. */
#ifndef RUNNER_TRACE_SOURCE_LINES_H
#define RUNNER_TRACE_SOURCE_LINES_H

#include <stdbool.h>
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

/* Every line that has a part in the code there: those that left no instruction of their own, and
 * the calls through which it was inlined. */
typedef void line_visitor(void *context, source_line line);
void source_lines_visit(source_lines *self, uint64_t address, line_visitor *visit, void *context);

/* The next address that has a row in the table of lines, or UINT64_MAX. */
uint64_t source_lines_next(source_lines *self, uint64_t address);
bool source_lines_in_one_function(source_lines *self, uint64_t address, uint64_t other);
bool source_lines_is_by_gcc(source_lines *self, uint64_t address);

#endif
