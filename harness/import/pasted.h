/* What terminals, mail, web pages and launchers add to a log or a command. */
#ifndef IMPORT_PASTED_H
#define IMPORT_PASTED_H

#include "import/span.h"

/* A copy with the same lines, but without colours, typographic signs, quoting, timestamps and
 * repeated labels of ranks. The caller's to free. */
char *pasted_tidy(const char *text);

/* The count that `uniq -c` wrote at the start of a line, or else 1. */
int64_t pasted_count(span line);

#endif
