#pragma once

/* Catches a person's slips in a change of an order, which the services take as they are told. */

#include "services/cli/request.h"

/* The order that the command names, as it is now. NULL if the lookup fails. */
const json_t *review_order(struct cli *cli);
/* A `change_guard`: refuses an Amend, Ship or Return that the history has under another id. */
bool review_is_new(struct cli *cli, const char *change_id, void *context);
/* Refuses a movement's `date`, which may be NULL, if it is long before the order and a count would
 * swallow it. */
bool review_date(struct cli *cli, const json_t *order, const json_t *levels, const json_t *date);
/* Whether the command succeeded, and left the order as it was `before`. */
bool review_is_unchanged(const struct cli *cli, const json_t *before);

/* The levels that a Ship or Return may move. Stock follows the reply at a moment of its own, so
 * read them before sending. */
const json_t *review_levels(struct cli *cli, const json_t *order);
/* After it: warns of a level that it leaves short, or that has a later count. */
void review_movements(struct cli *cli, const json_t *before, const json_t *levels,
                      const json_t *date);
