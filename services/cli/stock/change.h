#pragma once

/* The id that makes a count or an adjustment safe to repeat. */

#include "services/cli/request.h"

/* The row for --change-id in a table of flags. */
/* clang-format off */
#define CHANGE_ID_FLAG(target) {"change-id", SETTING_TEXT, target, "ID", \
    "the same id never changes the stock twice (default a new one)", .is_flag_only = true}
/* clang-format on */

/* `given`, or a new id if that is empty. */
const char *change_id_choose(struct arena *arena, const char *given);
/* Like `request_run`, but after an unknown outcome it tells the user the id to retry with. */
enum exit_status change_run(struct cli *cli, const char *method, const ProtobufCMessage *request,
                            const char *change_id, reply_view *view);
/* Warns a person who may have forgotten --warehouse, if the SKU is kept elsewhere too. */
void change_note_other_warehouses(struct cli *cli, const char *sku, const char *warehouse);
