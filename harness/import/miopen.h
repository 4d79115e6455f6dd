/* The parts of the MIOpen importer: miopen_lines.c finds the commands in a file, miopen_flags.c
 * reads the flags of one, and miopen.c makes layers of them. */
#ifndef IMPORT_MIOPEN_H
#define IMPORT_MIOPEN_H

#include "import/layers.h"
#include "import/span.h"

typedef struct {
    span text; /* with the lines that continue it */
    size_t number;
    bool hash_is_prompt;     /* and does not start a comment */
    bool before_loose_flags; /* the next line has flags that could not be joined to it */
} miopen_line;

/* Moves `at` and `line` past it. */
miopen_line miopen_next_line(const char **at, size_t *line);

/* Both give the driver's name, or an empty span at the end. A line's first command may lack the
 * name, and then the span is empty before the operation. */
span miopen_find_driver(span text);
span miopen_find_first_command(span line);

/* Whether the text looks like a part of a command's flags. */
bool miopen_has_loose_flags(span text);

/* The type of an operation such as convfp16, or 0. */
uint64_t miopen_type_of(const char *operation);
bool miopen_knows_flag(const char *word);

/* The next word. It is empty where the command ends, as at a pipe or the quote that closes it. */
short_text miopen_next_word(span *rest);

typedef struct {
    conv_problem problem; /* with no type, direction or bias */
    int64_t bias, directions, spatial_dim, pad_mode;
    uint64_t types[3];       /* of x, w and y */
    const char *note;        /* on how the depth was read, or NULL */
    short_text unknown_flag; /* the first, if any */
    short_text stray_word;   /* the first after the last flag that counts, if any */
} miopen_command;

/* `type` is that of the tensors that no flag casts. */
bool miopen_read_flags(span rest, uint64_t type, miopen_command *given, error *err);

#endif
