#pragma once

/* Rows of JSON objects as lines of CSV, with times in UTC. */

#include "services/cli/view/cell.h"

void csv_append_header(GString *csv, const struct column *columns);
void csv_append_row(GString *csv, const struct column *columns, const json_t *row);
