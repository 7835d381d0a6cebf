#include "services/cli/view/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80 };

void progress_show(const char *format, ...)
{
    struct winsize terminal;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* A line that wraps cannot be rewritten. */
    int width = (terminal.ws_col > 0 ? terminal.ws_col : USUAL_WIDTH) - 1;
    (void)fprintf(stderr, "\r%.*s\033[K", width, line);
    g_free(line);
}

void progress_clear(void)
{
    progress_show("%s", "");
}
