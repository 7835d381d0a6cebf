#pragma once

/* The id that makes a change of stock or of an order safe to repeat. */

#include "services/cli/request.h"

/* clang-format off */
#define CHANGE_ID_FIELD {"--change-id", "change_id", FIELD_TEXT, "ID", \
    "the same id never counts twice (default a new one, or an unfinished run's)"}
#define DRY_RUN_FIELD {"--dry-run", "dry_run", FIELD_SWITCH, NULL, \
    "show what would happen, and store nothing"}
/* clang-format on */

#define DRY_RUN_NOTE "This is a dry run: nothing was stored."
#define REPEAT_NOTE "This change id was already recorded, so nothing changed."

/* May refuse a change, and then leaves the reason in `cli`. A dry run's id may be empty. */
typedef bool change_guard(struct cli *cli, const char *change_id, void *context);

/* Like `request_run`, with a change id if none was given. Until the outcome is known, that id is
 * kept in a file, where a rerun of the same command finds it. A dry run needs none. */
enum exit_status change_run(struct cli *cli);
enum exit_status change_run_guarded(struct cli *cli, change_guard *guard, void *context);
/* Asks whether any change of stock has used this id, which may be empty. A repeat is answered like
 * the first call, so only this tells them apart. A failure is left in `cli`. */
bool change_find_id(struct cli *cli, const char *change_id, bool *is_used);
