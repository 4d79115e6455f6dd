/* One record of oneDNN's verbose log, from MKL-DNN's on. */
#ifndef IMPORT_ONEDNN_RECORD_H
#define IMPORT_ONEDNN_RECORD_H

#include "import/span.h"

typedef struct {
    bool ran, created, considered, nested, convolves, transposed, timed;
    bool bias, scaled, zero_points, untyped, integer_kernel;
    bool has_prose;        /* a word with no colon among the tensors and attributes */
    const char *direction; /* as benchdnn names it */
    short_text types[3], fpmath, other_attribute, post_ops, shape;
} onednn_record;

/* `text` starts after the mark, such as "onednn_verbose,". */
onednn_record onednn_read_record(span text);
bool onednn_is_whole(const onednn_record *given);

#endif
