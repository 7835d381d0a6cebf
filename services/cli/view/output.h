#pragma once

/* What is not a table. `main` checks once, at the end, that stdout took it all. */

#include <glib.h>
#include <jansson.h>

/* One line on stdout, for programs. */
void output_json(const json_t *value);
/* Indented, for people. */
void output_indented_json(const json_t *value);
void output_append_json(GString *text, const json_t *value);
/* An escaped line on stderr, after all that stdout has so far. */
void output_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
