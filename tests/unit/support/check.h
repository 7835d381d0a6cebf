#pragma once

/* What every test uses: tables, comparisons that name their case, and memory that needs no care. */

#include "lib/base/arena.h"
#include "lib/base/status.h"

#include <criterion/criterion.h>
#include <inttypes.h>

/* Lasts as long as the test. */
extern struct arena scratch;
void scratch_clear(void);

/* The timeout only turns a hang into a failure. */
#define SUITE(name) TestSuite(name, .fini = scratch_clear, .timeout = 120)
#define EACH(row, rows)                                                                            \
    for (__typeof__ (&(rows)[0])(row) = (rows); (row) < (rows) + G_N_ELEMENTS(rows); (row)++)
/* A literal that may hold NULs. */
#define BYTES(literal) ((struct bytes){literal, sizeof(literal) - 1})
#define text_of(...) arena_printf(&scratch, __VA_ARGS__)

const char *repeat(const char *text, size_t count);

void expect_number(const char *name, int64_t actual, int64_t expected);
void expect_text(const char *name, const char *actual, const char *expected);
void expect_bytes(const char *name, struct bytes actual, struct bytes expected);
/* Ends the test at a difference, for steps that build on each other. */
void require_text(const char *name, const char *actual, const char *expected);
/* With a NULL `fault`, expects success; else INVALID_ARGUMENT with `fault` in its message. Returns
 * whether there is a result to look at. */
bool expect_fault(const char *name, bool is_ok, const struct status *status, const char *fault);
