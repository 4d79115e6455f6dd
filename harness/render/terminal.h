/* Colour and aligned cells on standard output, and the progress bar on standard error. */
#ifndef RENDER_TERMINAL_H
#define RENDER_TERMINAL_H

#include "base/alloc.h"

typedef enum { PLAIN, BOLD, GREEN, RED, YELLOW } text_style;

/* Padded to `width`, on the left if that is negative. Control characters are escaped. */
void terminal_cell(const char *text, int width, text_style style);

/* Makes a column wide enough for the text, up to a limit. */
void terminal_widen(int *width, const char *text);

/* Ends the line, leaving out the padding of its last cell. */
void terminal_end_line(void);

/* A whole line, escaped like a cell. */
__attribute__((format(printf, 2, 3))) void terminal_line(text_style style, const char *format, ...);
void terminal_lines(text_style style, const char *indent, const string_list *lines, size_t most);

/* Whether a person, and not a script, reads standard output. */
bool terminal_is_interactive(void);

/* Drawn on a terminal only. Printing a cell clears it. */
void progress_show(double fraction, const char *label);
void progress_clear(void);

#endif
