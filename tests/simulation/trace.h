#pragma once

/* The simulated clock, the story of a run, and its end at the first fault. */

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>

extern int64_t now_ms;
extern bool is_tracing;

/* `order` may be negative, for none. */
void trace_print(int order, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define TRACE(...) (is_tracing ? trace_print(__VA_ARGS__) : (void)0)

_Noreturn void trace_fail(int order, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : trace_fail(__VA_ARGS__))
