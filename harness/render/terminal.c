#include "render/terminal.h"

#include "base/numbers.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_CELLS = 24, CELL_GAP = 2, WIDEST_COLUMN = 48 };

static bool bar_showing;
static int spaces_owed; /* printed only if more text follows on the line */

static bool is_terminal(int fd)
{
    const char *kind = getenv("TERM");
    return isatty(fd) && !(kind && strcmp(kind, "dumb") == 0);
}

bool terminal_is_interactive(void)
{
    return is_terminal(STDOUT_FILENO);
}

static bool use_colour(void)
{
    static int decided = -1;
    if (decided < 0) {
        const char *no_color = getenv("NO_COLOR");
        decided = terminal_is_interactive() && !(no_color && *no_color);
    }
    return decided;
}

void terminal_cell(const char *text, int width, text_style style)
{
    static const char *const codes[] = {"", "\033[1m", "\033[32m", "\033[31m", "\033[33m"};
    progress_clear();
    int padding = abs(width) > text_width(text) ? abs(width) - text_width(text) : 0;
    spaces_owed += width < 0 ? padding : 0;
    if (*text) {
        bool coloured = style != PLAIN && use_colour();
        printf("%*s%s", spaces_owed, "", coloured ? codes[style] : "");
        text_print(stdout, text);
        fputs(coloured ? "\033[0m" : "", stdout);
        spaces_owed = 0;
    }
    spaces_owed += CELL_GAP + (width < 0 ? 0 : padding);
}

void terminal_widen(int *width, const char *text)
{
    *width = (int)max64(*width, min64(text_width(text), WIDEST_COLUMN));
}

void terminal_lines(text_style style, const char *indent, const string_list *lines, size_t most)
{
    for (size_t i = 0; i < lines->count && i < most; i++)
        terminal_line(style, "%s%s", indent, lines->items[i]);
}

void terminal_end_line(void)
{
    progress_clear();
    spaces_owed = 0;
    putchar('\n');
    fflush(stdout);
}

void terminal_line(text_style style, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    terminal_cell(alloc_checked(length < 0 ? NULL : text), 0, style);
    terminal_end_line();
    free(text);
}

void progress_show(double fraction, const char *label)
{
    if (!is_terminal(STDERR_FILENO))
        return;
    char bar[BAR_CELLS + 1] = "";
    for (int i = 0; i < BAR_CELLS; i++)
        bar[i] = i < (int)(fraction * BAR_CELLS) ? '#' : '.';
    struct winsize window = {0};
    int columns =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    /* A line that wrapped could not be cleared. */
    int room = columns - BAR_CELLS - (int)sizeof "[] 100% ";
    if (room < 0)
        return;
    fprintf(stderr, "\r\033[K[%s] %3.0f%% ", bar, 100 * fraction);
    text_print(stderr, text_width(label) <= room ? label : "");
    bar_showing = true;
}

void progress_clear(void)
{
    if (bar_showing)
        fputs("\r\033[K", stderr);
    bar_showing = false;
}
