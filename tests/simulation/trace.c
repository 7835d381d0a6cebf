#include "tests/simulation/trace.h"

#include <stdio.h>
#include <unistd.h>

int64_t now_ms;
bool is_tracing;

G_GNUC_PRINTF(3, 0)
static void print(int order, const char *label, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    printf("%6" PRId64 " ms  %c%c  %s%s\n", now_ms, order < 0 ? ' ' : 'o',
           order < 0 ? ' ' : '0' + order, label, text);
    /* An assertion in the rules may be next. */
    (void)fflush(stdout);
}

void trace_print(int order, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(order, "", format, arguments);
    va_end(arguments);
}

void trace_fail(int order, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (is_tracing)
        print(order, "FAULT: ", format, arguments);
    va_end(arguments);
    _exit(1);
}
