#pragma once

/* Tells the user how an import ended. */

#include "services/cli/stock/import/upload.h"

void import_report(struct cli *cli, const struct upload *upload);
/* Adds how far it got, and the command that finishes it, to the failure in `cli`. */
void import_explain_stop(struct cli *cli, const struct upload *upload);
