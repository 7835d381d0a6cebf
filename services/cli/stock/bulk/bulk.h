#pragma once

/* What the commands that take a file of levels share. Failures are left in `cli`. */

#include "proto/contract/limits.h"
#include "services/cli/listing.h"
#include "services/cli/stock/changed.h"
#include "services/cli/stock/files/reader.h"
#include "services/cli/stock/places.h"

/* clang-format off */
#define BULK_FILE_FIELDS \
    {"--warehouse", "warehouse", FIELD_ID, "NAME", "the warehouse of rows that name none, in " \
     "place of a guessed column (default " DEFAULT_WAREHOUSE ")", .most = LIMIT_ID_SIZE}, \
    {"--sheet", "sheet", FIELD_TEXT, "NAME", \
     "the sheet of a workbook (default the one that has the columns)"}, \
    {"--encoding", "encoding", FIELD_TEXT, "NAME", \
     "the file's encoding, such as windows-1252 (default UTF-8)"}, \
    {"--sku-column", "sku_column", FIELD_TEXT, "NAME", \
     "the column of SKUs (default a known one, such as sku)"}, \
    {"--warehouse-column", "warehouse_column", FIELD_TEXT, "NAME", \
     "the column of warehouses (default warehouse, or a guess such as location)"}
/* clang-format on */

/* load.c */

/* With the command's flags. */
struct reader bulk_reader(struct cli *cli, unsigned item_size);
/* Reads the file that the first operand names, and names each bad row. The command's
 * `retry_advice` says that nothing has happened. */
bool bulk_read(struct cli *cli, file_parser *parse, struct source *source, struct reader *reader);
/* For a command that was given no file: refuses the flags that only a file has a use for. */
bool bulk_refuse_file_flags(struct cli *cli);
/* The places of the SKUs of these items, or NULL. */
json_t *bulk_request_places(struct cli *cli, struct arena *arena, const GArray *items, size_t first,
                            size_t count);

typedef bool bulk_filter(const void *item);

/* Refuses items that are in the default warehouse only because nothing names one, while their SKU
 * is expected only elsewhere, or kept only elsewhere: the same goods would sell in both places.
 * `is_at_risk` is optional, and chooses the items that could do that. */
bool bulk_require_warehouse(struct cli *cli, const GArray *items, bulk_filter *is_at_risk);

/* report.c. There may be a million levels, so their rows are made one at a time. */

/* Returns a new reference. */
typedef json_t *bulk_describer(const void *item);

struct bulk_list {
    /* NULL ends a table of them. */
    const char *key;
    const GArray *items;
};

/* One object, with the totals, the file's notes and the lists. */
void bulk_print_json(struct arena *arena, const json_t *totals, const struct stock_file *file,
                     const struct bulk_list *lists, bulk_describer *describe);
void bulk_print_table(struct arena *arena, const GArray *items, bulk_describer *describe,
                      const struct column *columns);
void bulk_print_notes(struct arena *arena, const struct stock_file *file);
/* Those that were read, and those that were not. */
void bulk_print_columns(struct arena *arena, const struct stock_file *file);
void bulk_print_warehouses(struct arena *arena, const struct stock_file *file);
/* Names the levels that a file has created or would, for rows with an `other_warehouse`. */
void bulk_print_new_levels(struct arena *arena, const GArray *items, bulk_describer *describe);
