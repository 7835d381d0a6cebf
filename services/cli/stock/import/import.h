#pragma once

/* The steps of `stock import` that need the stock service. Failures are left in `cli`. */

#include "services/cli/stock/bulk/bulk.h"
#include "services/cli/stock/bulk/chunks.h"
#include "services/cli/stock/files/counts.h"

/* Where a count's time comes from, best first. */
enum time_origin { TIME_FLAG, TIME_COLUMN, TIME_FILE, TIME_NOW };

extern const struct time_origin_words {
    /* For programs, and for people. */
    const char *name, *explanation;
} time_origins[];

/* What a count did to its level. */
struct effect {
    const struct count *count;
    bool is_new;
    json_int_t previous_on_hand, on_hand, locked;
};

struct import {
    struct stock_file counts;
    bool is_dry_run;
    /* The best origin that any count has, and the span of their times. */
    enum time_origin origin;
    int64_t earliest_ms, latest_ms;
    /* Chunk N is sent with the change id "`change_id`-N". */
    struct chunks chunks;

    /* What became of the levels that are confirmed. */
    json_int_t created, changed, unchanged, stale, repeated;
    /* Those that hold more than is on hand only because their rules let them. */
    json_int_t backordered;
    /* Of `struct effect`: levels below what is locked, and in a dry run those that would change. */
    GArray *below_locked, *changes;
};

/* Refuses guessed warehouses that would stock a SKU a second time.
 * With --complete, adds a count of 0, on line 0, for each level of the file's
 * warehouses that it leaves out. */
bool import_compare_levels(struct cli *cli, const struct warehouses *warehouses,
                           struct stock_file *counts);
/* Gives each count its time, puts them in the order of their times, and drops the skipped ones.
 * Refuses a time that Count would, so that nothing is stored. `modified_at_ms` may be 0. */
bool import_date(struct cli *cli, struct import *import, int64_t modified_at_ms);
/* Our export shows a shipment only once it has been deducted. This takes those that were still on
 * their way off its rows, since as a count a row would bring them back. */
bool import_correct_export(struct cli *cli, struct stock_file *counts);
bool import_upload(struct cli *cli, struct import *import);
void import_report(struct cli *cli, const struct import *import);
/* Adds how far it got, and the command that finishes it, to the failure in `cli`. */
void import_explain_stop(struct cli *cli, const struct import *import);
