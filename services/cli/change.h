#pragma once

/* The id that makes a change of stock or of an order safe to repeat. */

#include "services/cli/request.h"

/* clang-format off */
#define CHANGE_ID_FIELD {"--change-id", "change_id", FIELD_TEXT, "ID", \
    "the same id never counts twice (default a new one, or an unfinished run's)"}
#define DRY_RUN_FIELD {"--dry-run", "dry_run", FIELD_SWITCH, NULL, \
    "show what would happen, and store nothing"}
/* clang-format on */

/* May refuse a change for which the user gave no id, and then leaves the reason in `cli`. */
typedef bool change_guard(struct cli *cli, const char *change_id);

/* Like `request_run`, with a change id if none was given. Until the outcome is known, that id is
 * kept in a file, where a rerun of the same command finds it. A dry run needs none. `guard` is
 * optional. */
enum exit_status change_run(struct cli *cli, change_guard *guard);
