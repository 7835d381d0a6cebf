#include "services/stock/store/level_row.h"

#include "lib/codec/stored.h"
#include "lib/db/query.h"
#include "lockstock/v1/stored.pb-c.h"
#include "proto/contract/limits.h"

static bool is_sound(const Ls__StoredTerms *terms)
{
    const int64_t numbers[] = {terms->keep_back, terms->backorder_limit, terms->incoming,
                               terms->low_at, terms->per_customer};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (numbers[i] < 0 || numbers[i] > LIMIT_QUANTITY)
            return false;
    return terms->missed_units >= 0 && terms->missed_units <= LIMIT_AMOUNT &&
           terms->base.n_unknown_fields == 0;
}

/* Those that are damaged read as none. */
static bool read_terms(db *db, const struct bytes *row, const Ls__StoredTerms **terms)
{
    static const Ls__StoredTerms none = LS__STORED_TERMS__INIT;
    *terms = row[5].size == 0 ? &none
                              : stored_unpack(db_arena(db), &ls__stored_terms__descriptor, row[5]);
    if (*terms && is_sound(*terms))
        return true;
    *terms = &none;
    return db_damaged(db, "levels",
                      arena_printf(db_arena(db), "(%s, %s)", row[0].data, row[1].data));
}

bool level_from_row(db *db, const struct bytes *row, struct level *level)
{
    const Ls__StoredTerms *terms = NULL;
    bool is_whole = read_terms(db, row, &terms);
    *level = (struct level){
        row[0].data,
        row[1].data,
        db_int(row[2]),
        db_int(row[3]),
        db_int(row[4]),
        .is_stored = true,
        .is_removed = db_int(row[6]) != 0,
        .has_incoming_fallen = terms->has_incoming_fallen,
        .is_incoming_counted = terms->is_incoming_counted,
        .missed_units = terms->missed_units,
        .was_not_for_sale = terms->was_not_for_sale,
        .missed_at_ms = terms->missed_at_ms,
        .not_for_sale = text_equal(row[7].data, "unsold"),
        .priority = db_int(row[7]),
        .rules = {terms->keep_back, terms->backorder_limit, terms->incoming, terms->low_at}};
    return is_whole;
}

bool limit_from_row(db *db, const struct bytes *row, struct limit *limit)
{
    const Ls__StoredTerms *terms = NULL;
    bool is_whole = read_terms(db, row, &terms);
    *limit =
        (struct limit){row[0].data, terms->per_customer, terms->limit_since_ms, .is_stored = true};
    return is_whole;
}

struct bytes level_pack_terms(struct arena *arena, const struct level *level)
{
    Ls__StoredTerms terms = LS__STORED_TERMS__INIT;
    terms.keep_back = level->rules[RULE_KEEP_BACK];
    terms.backorder_limit = level->rules[RULE_BACKORDER_LIMIT];
    terms.incoming = level->rules[RULE_INCOMING];
    terms.low_at = level->rules[RULE_LOW_AT];
    terms.has_incoming_fallen = level->has_incoming_fallen;
    terms.is_incoming_counted = level->is_incoming_counted;
    terms.was_not_for_sale = level->was_not_for_sale;
    terms.missed_units = level->missed_units;
    terms.missed_at_ms = level->missed_units > 0 ? level->missed_at_ms : 0;
    return stored_pack(arena, &terms.base);
}

struct bytes limit_pack_terms(struct arena *arena, const struct limit *limit)
{
    Ls__StoredTerms terms = LS__STORED_TERMS__INIT;
    terms.per_customer = limit->per_customer;
    terms.limit_since_ms = limit->since_ms;
    return stored_pack(arena, &terms.base);
}
