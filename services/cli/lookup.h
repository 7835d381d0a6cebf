#pragma once

/* Extra reads for a warning or a guard. A command goes on without them, so a failure gives NULL and
 * leaves nothing in `cli`. */

#include "services/cli/request.h"

json_t *lookup_reply(struct cli *cli, const char *method, json_t *body);
/* The member `key` of every page. */
json_t *lookup_rows(struct cli *cli, const char *method, json_t *body, const char *key);
json_t *lookup_levels(struct cli *cli, const json_t *skus);
json_t *lookup_warehouses(struct cli *cli);
/* Says which of these names no warehouse has, and if they must sell, which do not. */
void lookup_note_warehouses(struct cli *cli, const json_t *names, bool must_sell);
