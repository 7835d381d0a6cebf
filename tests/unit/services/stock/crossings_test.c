#include "services/stock/rules/crossings.h"

#include "tests/unit/support/books.h"

SUITE(crossings);

static const char *crossings_text(const struct level *level)
{
    static const char *const names[CROSSING_COUNT] = {"back", "low", "sold_out", "short"};
    const char *text = "";
    for (enum crossing crossing = 0; crossing < CROSSING_COUNT; crossing++)
        text = joined(text, " ", level_has_crossed(level, crossing) ? names[crossing] : "");
    return text;
}

/* A word is lock=N, adjust=N, count=N, receive=N, or a rule. */
static struct level_change change_from(const struct level *level, const char *word)
{
    struct level_change change = {.happened_at_ms = 100};
    if (read_number(word, "adjust=", &change.quantity)) {
        change.kind = MOVEMENT_ADJUSTMENT;
    } else if (read_number(word, "count=", &change.quantity)) {
        change.kind = MOVEMENT_COUNT;
    } else if (read_number(word, "receive=", &change.quantity)) {
        change.kind = MOVEMENT_RECEIPT;
    } else if (!read_number(word, "lock=", &change.locked)) {
        struct rule_change wanted = rule_change_from(text_of("a@X %s", word));
        for (enum rule rule = 0; rule < RULE_COUNT; rule++)
            if (wanted.rules[rule] == RULE_LEFT_OUT)
                wanted.rules[rule] = level->rules[rule];
        change.kind = MOVEMENT_RULES;
        change.rules = arena_copy(&scratch, wanted.rules, sizeof wanted.rules);
    }
    return change;
}

Test(crossings, go_by_the_whole_transaction)
{
    static const struct {
        const char *level, *changes, *crossings;
    } rows[] = {
        {"a@X 5", "", ""},
        {"a@X 5 locked=9 low=2", "", ""},
        {"a@X 5", "lock=4", ""},
        {"a@X 5", "lock=5", "sold_out"},
        {"a@X 5 keep=2", "lock=3", "sold_out"},
        {"a@X 5 back=1", "lock=5", ""},
        {"a@X 5", "keep=5", "sold_out"},
        {"a@X 5 locked=5", "lock=-1", "back"},
        {"a@X 0", "incoming=3", "back"},
        {"a@X 0 absent", "count=3", "back"},
        {"a@X 0 absent", "count=0", ""},
        {"a@X 5 locked=5", "lock=-5 adjust=-5", ""},
        {"a@X 5", "lock=5 lock=-5", ""},
        {"a@X 0 locked=3 incoming=3", "receive=3", ""},
        {"a@X 5 low=2", "lock=2", ""},
        {"a@X 5 low=2", "lock=3", "low"},
        {"a@X 2 low=2", "lock=1", ""},
        {"a@X 5 low=2", "lock=5", "low sold_out"},
        {"a@X 0 low=2", "adjust=1", "back"},
        {"a@X 5 locked=3", "count=3", "sold_out"},
        {"a@X 5 locked=3", "count=2", "sold_out short"},
        {"a@X 2 locked=3", "count=1", ""},
        {"a@X 2 locked=3", "count=3", ""},
        {"a@X 3 locked=3 keep=2", "adjust=-1", "short"},
        {"a@X 0 locked=3 back=1 incoming=2", "back=0", "short"},
    };
    EACH (row, rows) {
        struct books books = books_from(row->level, 100);
        struct level *level = books.levels.items;
        for (const char *const *word = split(row->changes, " "); *word; word++)
            level_apply(&books, level, change_from(level, *word));
        expect_text(text_of("%s: %s", row->level, row->changes), crossings_text(level),
                    row->crossings);
    }
}

Test(crossings, tell_of_a_warehouse_with_the_next_change_and_only_then)
{
    static const struct {
        const char *level;
        bool was_not_for_sale;
        const char *crossings;
    } rows[] = {{"a@X 5 unsold", false, "sold_out"},
                {"a@X 5 unsold", true, ""},
                {"a@X 0 unsold", false, ""},
                {"a@X 5", true, "back"},
                {"a@X 0", true, ""}};
    EACH (row, rows) {
        struct books books = books_from(row->level, 100);
        struct level *level = books.levels.items;
        level->was_not_for_sale = row->was_not_for_sale;
        level_apply(&books, level, (struct level_change){MOVEMENT_NONE});
        expect_text(row->level, crossings_text(level), row->crossings);
        level->is_changed = false;
        level_apply(&books, level, (struct level_change){MOVEMENT_NONE});
        expect_text(row->level, crossings_text(level), "");
    }
}

Test(crossings, a_level_has_one_concern)
{
    static const struct {
        const char *level;
        enum concern concern;
    } rows[] = {
        {"a@X 0", CONCERN_NONE},
        {"a@X 3 low=2", CONCERN_NONE},
        {"a@X 2 low=2", CONCERN_LOW},
        {"a@X 5 locked=5 low=2", CONCERN_LOW},
        {"a@X 5 keep=3 low=2", CONCERN_LOW},
        {"a@X 0 incoming=3 low=2", CONCERN_NONE},
        {"a@X 0 locked=3 back=1 incoming=2", CONCERN_NONE},
        {"a@X 0 locked=4 back=1 incoming=2 low=2", CONCERN_SHORT},
        {"a@X -1", CONCERN_SHORT},
    };
    EACH (row, rows)
        expect_number(row->level, level_concern(books_from(row->level, 0).levels.items),
                      row->concern);
}
