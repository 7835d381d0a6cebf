/* Each change is a command, dated 200. books.h has the levels and the history.
 *
 *     adjust UNITS      of the first level
 *     receive GOODS     into X
 *     transfer GOODS    from X to Y
 *     remove            all the levels
 *     rules RULES       with `file` in place of `rules`, it never reopens */

#include "services/stock/rules/changes.h"

#include "proto/contract/goods_codec.h"
#include "services/stock/wire.h"
#include "tests/unit/support/books.h"

SUITE(changes);

#define FULL "9007199254740991"
#define NEARLY_FULL "9007199254740990"

static bool set_rules(struct books *books, const char *rules, bool never_reopen, struct cause cause,
                      struct refusal *refusal)
{
    struct {
        struct rule_change *items;
        size_t count;
    } changes = {0};
    for (const char *const *each = split(rules, ", "); *each; each++) {
        struct rule_change change = rule_change_from(*each);
        APPEND(changes, change);
    }
    return books_set_rules(books, changes.items, changes.count, never_reopen, cause, refusal);
}

static bool run(struct books *books, const char *command, struct refusal *refusal)
{
    struct cause cause = {"c", "", 200};
    const char *space = strchr(command, ' ');
    const char *rest = space ? space + 1 : "";
    int64_t delta = 0;
    if (read_number(command, "adjust ", &delta))
        return books_adjust(books, books->levels.items, delta, cause, refusal);
    if (after(command, "receive"))
        return books_receive(books, "X", lines_from(rest), cause, refusal);
    if (after(command, "transfer"))
        return books_transfer(books, "X", "Y", lines_from(rest), cause, refusal);
    if (after(command, "remove"))
        return books_remove(books, cause, refusal);
    return set_rules(books, rest, after(command, "file"), cause, refusal);
}

struct accepted {
    const char *name, *before, *command, *after;
    /* A NULL is not compared. */
    const char *history;
};

static void expect_accepted(const struct accepted *row)
{
    struct books books = books_from(row->before, 300);
    struct refusal refusal = {0};
    expect_fault(row->name, run(&books, row->command, &refusal), &refusal.status, NULL);
    expect_text(row->name, levels_text(books.levels), row->after);
    if (row->history)
        expect_text(row->name, movements_text(&books), row->history);
    for (unsigned i = 0; i < books.movements->len; i++) {
        const struct movement *each = books.movements->pdata[i];
        const struct level *level = levels_find(books.levels, each->sku, each->warehouse);
        cr_expect(level->is_changed && each->on_hand == level->on_hand &&
                      text_equal(each->change_id, "c") && each->happened_at_ms == 200 &&
                      each->recorded_at_ms == 300,
                  "%s: entry %u of the history", row->name, i);
    }
}

Test(changes, adjusts_and_receives)
{
    static const struct accepted rows[] = {
        {"down to nothing", "a@X 2 locked=2", "adjust -2", "a@X 0 locked=2", "ADJUSTMENT a@X -2"},
        {"a loss that a count has seen", "a@X 2 counted=201", "adjust -3", "a@X 2 counted=201",
         "ADJUSTMENT a@X -3 delta=0"},
        {"up, and still short", "a@X -3", "adjust 1", "a@X -2"},
        {"a note, whole", "a@X 1, b@X absent, c@X removed", "receive a2 b3 c4",
         "a@X 3, b@X 3, c@X 4", "RECEIPT a@X 2, RECEIPT b@X 3, RECEIPT c@X 4"},
        {"each line by its own count", "a@X 1 counted=200, b@X 1 counted=201", "receive a2 b2",
         "a@X 3 counted=200, b@X 1 counted=201", "RECEIPT a@X 2, RECEIPT b@X 2 delta=0"},
        {"a pre-order", "a@X 0 locked=60 incoming=100", "receive a100",
         "a@X 100 locked=60 arrived"},
        {"nothing was expected", "a@X 0 back=5", "receive a1", "a@X 1 back=5"},
        {"up to the most", "a@X " NEARLY_FULL, "receive a1", "a@X " FULL},
        {"a count has seen it there", "a@X " FULL " counted=201", "receive a1",
         "a@X " FULL " counted=201"},
    };
    EACH (row, rows)
        expect_accepted(row);
}

Test(changes, transfers_what_no_order_holds)
{
    static const struct accepted rows[] = {
        {"2 of 10", "a@X 10 locked=8, a@Y absent", "transfer a2", "a@X 8 locked=8, a@Y 2",
         "TRANSFER a@X -2 with=Y, TRANSFER a@Y 2 with=X"},
        {"two SKUs", "a@X 1, a@Y 1, b@X 5, b@Y 0", "transfer a1 b3", "a@X 0, a@Y 2, b@X 2, b@Y 3"},
        {"kept units", "a@X 2 keep=2, a@Y 0", "transfer a2", "a@X 0 keep=2, a@Y 2"},
        {"out of transit", "a@X 2 unsold, a@Y 0", "transfer a2", "a@X 0 unsold, a@Y 2"},
        {"only the destination expects less", "a@X 2 incoming=5, a@Y 0 incoming=5", "transfer a2",
         "a@X 0 incoming=5, a@Y 2 incoming=3 arrived"},
        {"at the time of both counts", "a@X 2 counted=200, a@Y 0 counted=200", "transfer a2",
         "a@X 0 counted=200, a@Y 2 counted=200"},
        {"the source's count has seen it", "a@X 0 locked=1 counted=201 missed=2, a@Y 0",
         "transfer a2", "a@X 0 locked=1 counted=201, a@Y 2",
         "TRANSFER a@X -2 delta=0 with=Y, TRANSFER a@Y 2 with=X"},
        {"both have", "a@X 0 counted=201, a@Y 2 counted=201", "transfer a2",
         "a@X 0 counted=201, a@Y 2 counted=201"},
        {"the destination's has", "a@X 2, a@Y 2 counted=201", "transfer a2",
         "a@X 0, a@Y 2 counted=201", "TRANSFER a@X -2 with=Y, TRANSFER a@Y 2 delta=0 with=X"},
        {"up to the most", "a@X 1, a@Y " NEARLY_FULL, "transfer a1", "a@X 0, a@Y " FULL},
    };
    EACH (row, rows)
        expect_accepted(row);
}

Test(changes, removes_empty_levels_with_their_rules)
{
    static const struct accepted rows[] = {
        {"two", "a@X 0, a@Y 0", "remove", "a@X 0 removed, a@Y 0 removed",
         "REMOVAL a@X, REMOVAL a@Y"},
        {"the count's date stays", "a@X 0 counted=50 keep=1 back=2 incoming=3 low=4", "remove",
         "a@X 0 counted=50 arrived removed"},
        {"those that do not exist", "a@X absent, b@X removed", "remove",
         "a@X 0 absent, b@X 0 removed", ""},
    };
    EACH (row, rows)
        expect_accepted(row);
}

#define RULED "a@X 5 keep=1 back=2 incoming=3 low=4"

Test(changes, sets_the_rules_that_are_given)
{
    static const struct accepted rows[] = {
        {"all", "a@X 5", "rules a@X keep=1 back=2 incoming=3 low=4", RULED,
         "RULES a@X (keep_back 0 to 1, backorder_limit 0 to 2, incoming 0 to 3, low_at 0 to 4)"},
        {"a zero", RULED, "rules a@X back=0", "a@X 5 keep=1 incoming=3 low=4",
         "RULES a@X (backorder_limit 2 to 0)"},
        {"no change", RULED, "rules a@X keep=1", RULED, ""},
        {"holds stay", "a@X 0 locked=5 back=5", "rules a@X back=0 keep=9", "a@X 0 locked=5 keep=9"},
        {"a new level", "a@X absent", "rules a@X incoming=100", "a@X 0 incoming=100"},
        {"with no rule", "a@X absent, b@X removed", "rules a@X, b@X", "a@X 0, b@X 0",
         "RULES a@X, RULES b@X"},
        {"each level its own", "a@X 0, a@Y 0", "rules a@Y low=2, a@X low=1",
         "a@X 0 low=1, a@Y 0 low=2"},
        {"two that agree", "a@X 0", "rules a@X keep=1, a@X low=2, a@X keep=1", "a@X 0 keep=1 low=2",
         "RULES a@X (keep_back 0 to 1, low_at 0 to 2)"},

        {"a second pre-order", "a@X 9 arrived", "rules a@X incoming=9", "a@X 9 incoming=9 arrived"},
        {"but not from a file", "a@X 9 arrived", "file a@X incoming=9", "a@X 9 arrived", ""},
        {"whose other rules apply", "a@X 9 arrived", "file a@X incoming=9 keep=1",
         "a@X 9 keep=1 arrived"},
        {"a part has arrived", "a@X 4 incoming=5 arrived", "file a@X incoming=6",
         "a@X 4 incoming=5 arrived"},
        {"a file may lower it", "a@X 4 incoming=5 arrived", "file a@X incoming=4",
         "a@X 4 incoming=4 arrived"},
        {"or leave it out", "a@X 4 incoming=5 arrived", "file a@X", "a@X 4 incoming=5 arrived"},
        {"or raise it before any arrives", "a@X 4 incoming=5", "file a@X incoming=6",
         "a@X 4 incoming=6"},
    };
    EACH (row, rows)
        expect_accepted(row);
}

/* The shortages, or the keys of the levels. */
static const char *details_text(const struct refusal *refusal)
{
    const ProtobufCMessage *details = refusal_to_wire(&scratch, refusal);
    if (!details)
        return "";
    if (details->descriptor == &ls__stock_refusal__descriptor) {
        const Ls__StockRefusal *stock = (const Ls__StockRefusal *)details;
        return shortages_text(shortages_from_wire(&scratch, stock->shortages, stock->n_shortages));
    }
    const Ls__LevelRefusal *levels = (const Ls__LevelRefusal *)details;
    const char *text = "";
    for (size_t i = 0; i < levels->n_levels; i++)
        text = joined(text, " ",
                      text_of("%s@%s", levels->levels[i]->sku, levels->levels[i]->warehouse));
    return text;
}

Test(changes, names_all_that_is_at_fault_and_leaves_the_books_alone)
{
    static const struct {
        /* An empty reason stands for INVALID_ARGUMENT. */
        const char *name, *levels, *command, *reason, *details, *message;
    } rows[] = {
        {"below zero", "a@X 2 back=5", "adjust -3", "BELOW_ZERO", "", "a has 2 on hand in X"},
        {"adjusted past the most", "a@X " FULL, "adjust 1", "", "", "past " FULL " for a"},
        {"received past it", "a@X 0 incoming=1, b@X " FULL ", c@X absent, d@X " NEARLY_FULL,
         "receive a1 b1 c1 d2", "", "", "for b, d"},
        {"moved past it", "a@X 1, a@Y " FULL, "transfer a1", "", "", "for a"},
        {"3 of 10", "a@X 10 locked=8, a@Y absent", "transfer a3", "NOT_AVAILABLE", "a3>2",
         "a (3 wanted, 2 can move)"},
        {"sellable is not there", "a@X 1 back=9 incoming=9, a@Y 0", "transfer a2", "NOT_AVAILABLE",
         "a2>1", "X has too few"},
        {"at the count's own time", "a@X 0 counted=200, a@Y 0", "transfer a1", "NOT_AVAILABLE",
         "a1>0", ""},
        {"only the destination was counted", "a@X 0, a@Y 1 counted=201", "transfer a1",
         "NOT_AVAILABLE", "a1>0", ""},
        {"two of three", "a@X 5, a@Y 0 incoming=5, b@X 1 locked=3, b@Y 9, c@X absent, c@Y absent",
         "transfer a5 b1 c2", "NOT_AVAILABLE", "b1>0 c2>0",
         "b (1 wanted, 0 can move), c (2 wanted, 0 can move)"},
        {"a unit on hand", "a@X 1 unsold", "remove", "NOT_EMPTY", "a@X",
         "a in X (1 on hand, 0 locked)"},
        {"a backorder", "a@X 0 locked=1 back=1", "remove", "NOT_EMPTY", "a@X", "1 locked"},
        {"a unit owed", "a@X -1", "remove", "NOT_EMPTY", "a@X", "-1 on hand"},
        {"two of four", "a@X 0 keep=1, a@Y 1 locked=1, b@X 0, c@X 2", "remove", "NOT_EMPTY",
         "a@Y c@X", "a in Y (1 on hand, 1 locked), c in X"},
        {"rules that disagree", "a@X 0, b@X absent, c@X 0",
         "rules a@X low=1, b@X keep=1, c@X incoming=0, b@X keep=2, c@X incoming=1", "", "",
         "keep_back of b in X, incoming of c in X"},
        {"across one that is silent", "a@X 0", "rules a@X, a@X low=1, a@X, a@X low=0", "", "",
         "low_at of a in X"},
    };
    EACH (row, rows) {
        struct books books = books_from(row->levels, 300);
        const char *before = levels_text(books.levels);
        struct refusal refusal = {0};
        expect_number(row->name, run(&books, row->command, &refusal), false);
        expect_number(row->name, refusal.status.code,
                      *row->reason ? CODE_FAILED_PRECONDITION : CODE_INVALID_ARGUMENT);
        expect_text(row->name, refusal.status.reason, row->reason);
        expect_text(row->name, details_text(&refusal), row->details);
        cr_expect(strstr(refusal.status.message, row->message), "%s: %s", row->name,
                  refusal.status.message);
        expect_text(row->name, levels_text(books.levels), before);
        expect_text(row->name, movements_text(&books), "");
        for (size_t i = 0; i < books.levels.count; i++)
            expect_number(row->name, books.levels.items[i].is_changed, false);
    }
}

Test(changes, says_how_many_more_are_at_fault_and_has_them_all_in_the_details)
{
    enum { SKUS = 5000 };
    const char *source = repeat("w", 64);
    struct lines lines = {ARENA_ARRAY(&scratch, struct line, SKUS), SKUS};
    struct books books =
        books_of(ARENA_ARRAY(&scratch, struct level, 2 * SKUS), (size_t)2 * SKUS, 0);
    for (size_t i = 0; i < SKUS; i++) {
        lines.items[i] = (struct line){text_of("%0128zu", i), 2};
        books.levels.items[2 * i] = (struct level){lines.items[i].sku, source, 1};
        books.levels.items[2 * i + 1] = (struct level){lines.items[i].sku, "x"};
    }
    struct refusal moving = {0};
    cr_assert(!books_transfer(&books, source, "x", lines, (struct cause){"c"}, &moving));
    cr_expect(g_str_has_suffix(moving.status.message, " and 4999 more"), "%s",
              moving.status.message);
    expect_number("shortages", (int64_t)moving.shortages.count, SKUS);

    struct refusal removing = {0};
    cr_assert(!books_remove(&books, (struct cause){"c"}, &removing));
    cr_expect(g_str_has_suffix(removing.status.message, " and 4999 more"), "%s",
              removing.status.message);
    expect_number("levels", removing.levels->len, SKUS);
}
