/* Colour and aligned cells on standard output, and the progress bar on standard error. */
#ifndef REPORT_TERMINAL_H
#define REPORT_TERMINAL_H

#include <stddef.h>

typedef enum { PLAIN, BOLD, GREEN, RED, YELLOW } text_style;

/* Padded to `width`, on the left if that is negative. Control characters are escaped. */
void terminal_cell(const char *text, int width, text_style style);

/* Ends the line, leaving out the padding of its last cell. */
void terminal_end_line(void);

/* A whole line, escaped like a cell. */
__attribute__((format(printf, 2, 3))) void terminal_line(text_style style, const char *format, ...);

/* Drawn on a terminal only. Printing a cell clears it. */
void progress_show(double fraction, const char *label);
void progress_clear(void);

#endif
