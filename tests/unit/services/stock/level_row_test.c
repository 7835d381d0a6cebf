#include "services/stock/store/level_row.h"

#include "tests/unit/support/books.h"
#include "tests/unit/support/fake_db.h"

SUITE(level_row);

/* 5 of a are on hand and 2 locked, counted at 9. `selling` is what the warehouse's row gives. */
static const struct bytes *row_with(const char *warehouse, struct bytes terms, const char *selling)
{
    struct bytes row[LEVEL_COLUMN_COUNT] = {BYTES("a"), bytes_of(warehouse), BYTES("5"),
                                            BYTES("2"), BYTES("9"),          terms,
                                            BYTES("0"), bytes_of(selling)};
    return arena_copy(&scratch, row, sizeof row);
}

#define STOCKED "a@X 5 locked=2 counted=9"

Test(level_row, keeps_the_rules_of_a_level)
{
    static const struct {
        const char *level, *selling;
    } rows[] = {
        {STOCKED, "0"},
        {STOCKED " keep=1 back=2 incoming=3 low=4", "0"},
        {STOCKED " keep=1000000000 back=1000000000 incoming=1000000000 low=1000000000 arrived",
         "0"},
        {STOCKED " arrived", "0"},
        {STOCKED " priority=-1000000000", "-1000000000"},
        {STOCKED " unsold", "unsold"},
    };
    fake_db_reset(0);
    EACH (row, rows) {
        struct bytes terms = level_pack_terms(&scratch, books_from(row->level, 0).levels.items);
        struct level level;
        cr_expect(level_from_row(fake.db, row_with("X", terms, row->selling), &level), "%s",
                  row->level);
        expect_text("read back", levels_text((struct levels){&level, 1}), row->level);
        cr_expect(terms.size <= 128, "%s does not fit its column", row->level);
    }
}

Test(level_row, remembers_how_far_a_count_fell)
{
    static const struct {
        const char *name;
        int64_t fall;
        bool is_sound;
    } rows[] = {{"not at all", 0, true},
                {"from the fullest shelf", 9007199254740991, true},
                {"a negative fall", -1, false}};
    fake_db_reset(0);
    EACH (row, rows) {
        struct level level = {
            .is_incoming_counted = true, .missed_units = row->fall, .missed_at_ms = 7};
        struct bytes terms = level_pack_terms(&scratch, &level);
        expect_number(row->name, level_from_row(fake.db, row_with("X", terms, "0"), &level),
                      row->is_sound);
        expect_number(row->name, level.is_incoming_counted, row->is_sound);
        expect_number(row->name, level_missed_since(&level, 6), row->is_sound ? row->fall : 0);
        expect_number(row->name, level_missed_since(&level, 7), 0);
    }
}

/* Stored bytes outlive the program that wrote them. */
Test(level_row, packs_terms_as_they_are_stored)
{
    const struct {
        const char *level;
        struct bytes terms;
    } rows[] = {
        {STOCKED " priority=3 unsold", BYTES("")},
        {"a@X keep=1 back=2 incoming=3 low=4", BYTES("\x08\x01\x10\x02\x18\x03\x20\x04")},
        {"a@X arrived", BYTES("\x28\x01")},
    };
    EACH (row, rows)
        expect_bytes(row->level, level_pack_terms(&scratch, books_from(row->level, 0).levels.items),
                     row->terms);
    expect_bytes("a limit", limit_pack_terms(&scratch, &(struct limit){"a", 1, 2}),
                 BYTES("\x48\x01\x50\x02"));
}

Test(level_row, keeps_a_limit_and_when_a_lifted_one_began)
{
    static const int64_t numbers[] = {0, 1, 1000000000};
    fake_db_reset(0);
    EACH (number, numbers) {
        const struct bytes *row = row_with(
            "", limit_pack_terms(&scratch, &(struct limit){"a", *number, 1800000000000}), "");
        struct limit limit;
        cr_assert(level_row_is_limit(row) && limit_from_row(fake.db, row, &limit));
        expect_number("per_customer", limit.per_customer, *number);
        expect_number("since_ms", limit.since_ms, 1800000000000);
        cr_expect(limit.is_stored && !limit.is_changed);
    }
}

static struct bytes terms_of(const char *rules)
{
    return level_pack_terms(&scratch, books_from(text_of("a@X %s", rules), 0).levels.items);
}

Test(level_row, reads_damaged_terms_as_none_and_names_the_row)
{
    const struct {
        const char *name;
        struct bytes terms;
    } rows[] = {
        {"no message", BYTES("\xff")},
        {"cut short", BYTES("\x08\x01\x10")},
        {"an unknown field", BYTES("\x08\x01\x78\x01")},
        {"a negative rule", terms_of("keep=-1")},
        {"too many backorders", terms_of("back=1000000001")},
        {"too many incoming", terms_of("incoming=1000000001")},
        {"too high a mark", terms_of("low=1000000001")},
        {"a negative limit", limit_pack_terms(&scratch, &(struct limit){"a", -1})},
        {"too high a limit", limit_pack_terms(&scratch, &(struct limit){"a", 1000000001})},
    };
    EACH (row, rows) {
        fake_db_reset(0);
        struct level level;
        struct limit limit;
        expect_number(row->name, level_from_row(fake.db, row_with("X", row->terms, "0"), &level),
                      false);
        expect_text(row->name, levels_text((struct levels){&level, 1}), STOCKED);
        expect_number(row->name, db_status(fake.db)->code, CODE_DATA_LOSS);
        cr_expect(strstr(db_status(fake.db)->message, "(a, X)"), "%s", db_status(fake.db)->message);
        expect_number(row->name, limit_from_row(fake.db, row_with("", row->terms, ""), &limit),
                      false);
    }
}
