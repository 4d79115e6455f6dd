/* The parts of the MIOpen importer: miopen.c finds the commands in a file, and miopen_flags.c reads
 * the flags of one. */
#ifndef IMPORT_MIOPEN_H
#define IMPORT_MIOPEN_H

#include "import/layers.h"

typedef struct {
    const char *at, *end;
} span;

/* The next word. It is empty where the command ends, as at a pipe or the quote that closes it. */
short_text miopen_next_word(span *rest);

typedef struct {
    conv_problem problem; /* with no type, direction or bias */
    int64_t bias, directions, spatial_dim, pad_mode;
    uint64_t types[3]; /* of x, w and y */
    const char *note;  /* on how the depth was read, or NULL */
} miopen_command;

/* `type` is that of the tensors that no flag casts. */
bool miopen_read_flags(span rest, uint64_t type, miopen_command *given, error *err);

#endif
