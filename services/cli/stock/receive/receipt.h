#pragma once

/* One run of `stock receive`. */

#include "services/cli/stock/bulk/bulk.h"
#include "services/cli/stock/files/delivery.h"

struct receipt {
    struct stock_file note;
    bool is_dry_run, is_repeat;
    /* The reply to its Receive. */
    const json_t *reply;
    /* Those of its SKUs before that. NULL for a repeat. */
    const json_t *places;
};

void receipt_report(struct cli *cli, const struct receipt *receipt);
