#pragma once

/* Extra reads for a warning or a guard. A command goes on without them, so a failure gives NULL and
 * leaves nothing in `cli`. */

#include "services/cli/request.h"

json_t *lookup_reply(struct cli *cli, const char *method, json_t *body);
/* The member `key` of every page. */
json_t *lookup_rows(struct cli *cli, const char *method, json_t *body, const char *key);
/* The levels of these SKUs, however many they are. */
json_t *lookup_levels(struct cli *cli, const json_t *skus);
json_t *lookup_warehouses(struct cli *cli);
/* Says which of these names no warehouse has. */
void lookup_note_unknown_warehouses(struct cli *cli, const json_t *names);
