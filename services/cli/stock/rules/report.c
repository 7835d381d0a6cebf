/* Tells the user what the rules did. */

#include "services/cli/stock/rules/ruling.h"
#include "services/cli/view/text.h"

static json_t *describe(const void *item)
{
    const struct ruled *ruled = item;
    const struct level_rules *asked = ruled->asked;
    json_t *before = json_object();
    json_t *wanted = json_object();
    json_t *row = json_pack("{ss ss sI sb ss sI so so}", "sku", asked->row.sku, "warehouse",
                            asked->row.warehouse, "line", (json_int_t)asked->row.line, "is_new",
                            ruled->is_new, "other_warehouse", ruled->other_warehouse, "sellable",
                            ruled->sellable, "previous", before, "asked", wanted);
    for (size_t i = 0; i < RULEBOOK_WIDTH; i++) {
        json_object_set_new(row, rulebook_keys[i], json_integer(ruled->after[i]));
        if (ruled->before[i] != ruled->after[i])
            json_object_set_new(before, rulebook_keys[i], json_integer(ruled->before[i]));
        if (asked->values[i] != RULEBOOK_BLANK)
            json_object_set_new(wanted, rulebook_keys[i], json_integer(asked->values[i]));
    }
    return row;
}

static const char *describe_before(struct arena *arena, const json_t *row)
{
    if (json_is_true(json_object_get(row, "is_new")))
        return "new";
    const char *text = "";
    for (const char *const *key = rulebook_keys; *key; key++) {
        const json_t *value = json_object_get(json_object_get(row, "previous"), *key);
        if (value)
            text = arena_printf(arena, "%s%s%s %lld", text, *text ? ", " : "", *key,
                                json_integer_value(value));
    }
    return *text ? text : "the same";
}

static const char *asked_incoming(struct arena *arena, const json_t *row)
{
    return cell_format(arena, CELL_NUMBER,
                       json_object_get(json_object_get(row, "asked"), "incoming"));
}

static const struct column change_columns[] = {
    {"SKU", "sku"},
    {"WAREHOUSE", "warehouse"},
    {"KEEP BACK", "keep_back", CELL_NUMBER},
    {"BACKORDER LIMIT", "backorder_limit", CELL_NUMBER},
    {"INCOMING", "incoming", CELL_NUMBER},
    {"LOW AT", "low_at", CELL_NUMBER},
    {"SELLABLE", "sellable", CELL_NUMBER},
    {"BEFORE", .derive = describe_before},
    {0},
};

static const struct column not_raised_columns[] = {
    {"LINE", "line", CELL_NUMBER},        {"SKU", "sku"},
    {"WAREHOUSE", "warehouse"},           {"IN THE FILE", NULL, CELL_NUMBER, asked_incoming},
    {"SET NOW", "incoming", CELL_NUMBER}, {0},
};

static const struct column raised_columns[] = {
    {"LINE", "line", CELL_NUMBER},
    {"SKU", "sku"},
    {"WAREHOUSE", "warehouse"},
    {"INCOMING", "incoming", CELL_NUMBER},
    {"BEFORE", .derive = describe_before},
    {0},
};

static void print_json(struct arena *arena, const struct ruling *ruling)
{
    json_t *totals =
        json_build(arena, "{sb ss sI sI sI sI sI sI}", "dry_run", ruling->is_dry_run, "change_id",
                   ruling->chunks.change_id, "rows", (json_int_t)ruling->rules.rows, "levels",
                   ruling->chunks.done, "created", (json_int_t)ruling->new_levels->len, "changed",
                   ruling->changed, "unchanged", ruling->unchanged, "repeated", ruling->repeated);
    const struct bulk_list lists[] = {
        {"new_levels", ruling->new_levels},
        {"raised", ruling->raised},
        {"not_raised", ruling->not_raised},
        {ruling->is_dry_run || !ruling->is_file ? "changes" : NULL, ruling->changes},
        {0}};
    bulk_print_json(arena, totals, &ruling->rules, lists, describe);
}

static void print_totals(struct arena *arena, const struct ruling *ruling)
{
    const struct stock_file *file = &ruling->rules;
    if (ruling->changes->len > 0)
        (void)putchar('\n');
    bulk_print_notes(arena, file);
    printf("%s the rules of %lld level%s: %u new, %lld changed, %lld unchanged.\n",
           ruling->is_dry_run ? "Would set" : "Set", ruling->chunks.done,
           plural_ending(ruling->chunks.done), ruling->new_levels->len, ruling->changed,
           ruling->unchanged);
    bulk_print_columns(arena, file);
    bulk_print_warehouses(arena, file);
    if (file->blank_rows > 0)
        printf("Rows that give no rule, and change nothing: %zu.\n", file->blank_rows);
}

void ruling_report(struct cli *cli, const struct ruling *ruling)
{
    struct arena *arena = &cli->arena;
    if (cli->options.is_json) {
        print_json(arena, ruling);
        return;
    }
    if (ruling->changes->len > 0)
        bulk_print_table(arena, ruling->changes, describe, change_columns);
    if (ruling->is_file)
        print_totals(arena, ruling);
    if (ruling->repeated > 0)
        printf("Already stored by an earlier run with this --change-id, and left alone: %lld.\n",
               ruling->repeated);
    if (ruling->raised->len > 0) {
        printf("\nIncoming %s raised on these levels, which sell it as pre-orders.\n",
               ruling->is_dry_run ? "would be" : "is");
        bulk_print_table(arena, ruling->raised, describe, raised_columns);
    }
    if (ruling->not_raised->len > 0) {
        puts("\nIncoming is not raised on these levels, where an arrival, a rule or a removal has "
             "lowered it.\n"
             "A file gives what is STILL to come: if 80 are ordered and 60 have arrived, it is "
             "20.\n"
             "If SET NOW is not what is still to come, set that with: " SET_INCOMING);
        bulk_print_table(arena, ruling->not_raised, describe, not_raised_columns);
    }
    bulk_print_new_levels(arena, ruling->new_levels, describe);
    if (ruling->is_dry_run)
        puts(DRY_RUN_NOTE);
    else if (ruling->new_levels->len > 0)
        puts("Undo a wrong one with: lockstock stock remove SKU --warehouse NAME");
}
