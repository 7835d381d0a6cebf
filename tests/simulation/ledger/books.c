/* What each of the staff's chores must be answered, and what the levels must then say. */

#include "tests/simulation/ledger/account.h"

int64_t sellable_at(int sku, int place, int64_t locked)
{
    const struct level_account *level = &ledger.levels[sku][place];
    int64_t units = level->on_hand - locked - level->rules[KEEP_BACK] +
                    level->rules[BACKORDER_LIMIT] + level->rules[INCOMING];
    return ledger.not_for_sale[place] ? 0 : MAX(units, 0);
}

int64_t on_shelf_at(int sku, int place, int64_t locked)
{
    const struct level_account *level = &ledger.levels[sku][place];
    return ledger.not_for_sale[place] ? 0
                                      : MAX(level->on_hand - locked - level->rules[KEEP_BACK], 0);
}

static struct level_account *touch(const char *cause, int sku, int place)
{
    struct level_account *level = &ledger.levels[sku][place];
    if (level->has_existed && !level->exists)
        tally(cause, "re-created");
    level->exists = level->has_existed = true;
    return level;
}

static int64_t date_of(const struct chore *chore)
{
    return chore->at_ms > 0 ? chore->at_ms : now_ms;
}

static bool has_count_after(int sku, int place, int64_t at_ms)
{
    return ledger.levels[sku][place].counted_at_ms > at_ms;
}

/* Returns how many of the units were expected. */
static int64_t use_up_incoming(struct level_account *level, int64_t units)
{
    int64_t expected = take(&level->rules[INCOMING], &units);
    level->has_incoming_fallen |= expected > 0;
    return expected;
}

/* A count has seen these units leave. If it did not miss them, others had come in their place. */
static void correct_count(const char *cause, struct level_account *level, int64_t units,
                          int64_t at_ms)
{
    if (at_ms < level->missed_at_ms)
        take(&level->missed_units, &units);
    if (level->has_count_since_rule && use_up_incoming(level, units) > 0)
        tally(cause, "corrects a count");
}

static void book(const char *cause, struct dated_move move)
{
    g_assert(ledger.move_count < MAX_MOVES);
    ledger.moves[ledger.move_count++] = move;
    struct level_account *level = touch(cause, move.sku, move.place);
    if (has_count_after(move.sku, move.place, move.at_ms)) {
        tally(cause, "already counted");
        correct_count(cause, level, MAX(-move.units, 0), move.at_ms);
    } else {
        level->on_hand += move.units;
    }
}

void ledger_hear_move(int order, struct dated_move move)
{
    note_date(order, (struct dated_units){move.units < 0 ? LEFT : CAME_BACK, move.sku,
                                          ABS(move.units), move.at_ms});
    book("Settle", move);
}

/* Comes before `on_hand` rises. Only what was not expected may add to what is for sale. */
static void note_arrival(const char *cause, int sku, int place, int64_t units)
{
    struct level_account *level = &ledger.levels[sku][place];
    int64_t locked = ledger.stock->locked.at[sku][place];
    int64_t sellable = sellable_at(sku, place, locked);
    int64_t expected = use_up_incoming(level, MAX(units, 0));
    if (expected == 0)
        return;
    REQUIRE(ledger.stock->sellable.at[sku][place] <= sellable + units - expected, NONE,
            LEVEL "goods that were on sale as pre-orders are on sale again", OF_LEVEL);
    if (locked > MAX(level->on_hand, 0))
        tally(cause, "pre-orders arrive");
}

static void move_goods(const struct chore *chore, int sku, int place, int64_t units)
{
    note_arrival(chore_names[chore->kind], sku, place, units);
    book(chore_names[chore->kind], (struct dated_move){sku, place, units, date_of(chore)});
}

static void count(const struct chore *chore, const struct item *item)
{
    struct level_account *level = touch("Count", item->sku, chore->warehouse);
    int64_t on_hand = item->quantity;
    for (const struct dated_move *move = ledger.moves; move < ledger.moves + ledger.move_count;
         move++)
        if (move->sku == item->sku && move->place == chore->warehouse &&
            move->at_ms >= chore->at_ms)
            on_hand += move->units;
    if (level->transferred_at_ms > chore->at_ms)
        tally("Count", "from before a transfer");
    if (on_hand < level->on_hand) {
        level->missed_units += level->on_hand - on_hand;
        level->missed_at_ms = chore->at_ms;
    }
    level->has_count_since_rule = true;
    note_arrival("Count", item->sku, chore->warehouse, on_hand - level->on_hand);
    level->on_hand = on_hand;
    level->counted_at_ms = chore->at_ms;
}

static void move_units(const struct chore *chore, const struct item *item)
{
    move_goods(chore, item->sku, chore->warehouse, item->quantity);
}

static void transfer(const struct chore *chore, const struct item *item)
{
    static const char *const cases[2][2] = {{"backdated", "destination counted"},
                                            {"source counted", "both counted"}};
    const int sides[] = {chore->warehouse, chore->destination};
    if (chore->at_ms > 0)
        tally("Transfer", cases[has_count_after(item->sku, sides[0], chore->at_ms)]
                               [has_count_after(item->sku, sides[1], chore->at_ms)]);
    for (int side = 0; side < 2; side++) {
        struct level_account *level = &ledger.levels[item->sku][sides[side]];
        level->transferred_at_ms = MAX(level->transferred_at_ms, date_of(chore));
        move_goods(chore, item->sku, sides[side], side == 0 ? -item->quantity : item->quantity);
    }
}

/* Its count's date stays, for the movements that are still on their way. */
static void remove_level(const struct chore *chore, const struct item *item)
{
    struct level_account *level = &ledger.levels[item->sku][chore->warehouse];
    if (level->exists)
        tally("Remove", level->rules[BACKORDER_LIMIT] + level->rules[INCOMING] > 0 ? "with rules"
                                                                                   : "removed");
    level->exists = false;
    level->has_incoming_fallen |= level->rules[INCOMING] > 0;
    memset(level->rules, 0, sizeof level->rules);
}

static void set_rules(const struct chore *chore, const struct item *item)
{
    struct level_account *level = touch("SetRules", item->sku, chore->warehouse);
    bool opens = chore->rules[INCOMING] > level->rules[INCOMING];
    bool stays_closed = opens && chore->never_reopen && level->has_incoming_fallen;
    if (opens && chore->never_reopen)
        tally("SetRules", stays_closed ? "not reopened" : "opened with never_reopen");
    else if (opens && level->has_incoming_fallen)
        tally("SetRules", "reopened");
    int64_t incoming = level->rules[INCOMING];
    for (int rule = 0; rule < RULES; rule++)
        if (chore->rules[rule] != NONE && !(rule == INCOMING && stays_closed))
            level->rules[rule] = chore->rules[rule];
    level->has_incoming_fallen |= level->rules[INCOMING] < incoming;
    if (level->rules[INCOMING] > incoming) {
        level->has_count_since_rule = false;
        level->missed_units = 0;
    }
}

static void set_limit(G_GNUC_UNUSED const struct chore *chore, const struct item *item)
{
    int64_t *limit = &ledger.limits[item->sku];
    if (*limit == 0 && item->quantity > 0) {
        tally("SetLimit", ledger.limited_since_ms[item->sku] > 0 ? "set again" : "set");
        ledger.limited_since_ms[item->sku] = now_ms;
    } else if (*limit != item->quantity) {
        tally("SetLimit", item->quantity > 0 ? "changed" : "lifted");
    }
    *limit = item->quantity;
}

static int64_t movable(const struct chore *chore, int sku)
{
    const struct level_account *source = &ledger.levels[sku][chore->warehouse];
    if (has_count_after(sku, chore->warehouse, date_of(chore)) &&
        has_count_after(sku, chore->destination, date_of(chore)))
        return INT64_MAX;
    return MAX(source->on_hand - ledger.stock->locked.at[sku][chore->warehouse], 0) +
           (date_of(chore) < source->missed_at_ms ? source->missed_units : 0);
}

static struct answer expect_chore(const struct chore *chore)
{
    struct answer answer = {"OK"};
    for (const struct item *item = chore->items.at; item < chore->items.at + chore->items.count;
         item++) {
        int64_t on_hand = ledger.levels[item->sku][chore->warehouse].on_hand;
        int64_t locked = ledger.stock->locked.at[item->sku][chore->warehouse];
        bool is_seen = has_count_after(item->sku, chore->warehouse, date_of(chore));
        if (chore->kind == COUNT && is_seen) {
            answer.outcome = "stale";
        } else if (chore->kind == ADJUST && !is_seen && item->quantity < 0 &&
                   on_hand + item->quantity < 0) {
            answer.outcome = "BELOW_ZERO";
        } else if (chore->kind == TRANSFER && item->quantity > movable(chore, item->sku)) {
            answer.outcome = "NOT_AVAILABLE";
            answer.is_at_fault[item->sku] = true;
            answer.left[item->sku] = movable(chore, item->sku);
        } else if (chore->kind == REMOVE && (on_hand != 0 || locked != 0)) {
            answer.outcome = "NOT_EMPTY";
            answer.is_at_fault[item->sku] = true;
        }
    }
    return answer;
}

void require_answer(int order, const struct answer *answer, const struct answer *expected)
{
    REQUIRE(is_outcome(answer, expected->outcome), order, "the answer should have been %s",
            expected->outcome);
    for (int sku = 0; sku < GOODS; sku++)
        REQUIRE(answer->is_at_fault[sku] == expected->is_at_fault[sku] &&
                    answer->left[sku] == expected->left[sku],
                order, "the refusal should %sname %s, with %" PRId64 " left",
                expected->is_at_fault[sku] ? "" : "not ", sku_names[sku], expected->left[sku]);
}

void ledger_hear_chore(const struct chore *chore, const struct answer *answer)
{
    static void (*const effects[CHORES])(const struct chore *, const struct item *) = {
        [COUNT] = count,        [ADJUST] = move_units,   [RECEIVE] = move_units,
        [TRANSFER] = transfer,  [REMOVE] = remove_level, [SET_RULES] = set_rules,
        [SET_LIMIT] = set_limit};
    struct answer expected = expect_chore(chore);
    require_answer(NONE, answer, &expected);
    tally(chore_names[chore->kind], expected.outcome);
    if (is_outcome(answer, "OK") || is_outcome(answer, "stale"))
        note_delivery(chore);
    for (int i = 0; is_outcome(answer, "OK") && i < chore->items.count; i++)
        effects[chore->kind](chore, &chore->items.at[i]);
    if (chore->kind == SET_WAREHOUSE) {
        ledger.not_for_sale[chore->warehouse] = chore->not_for_sale;
        ledger.priorities[chore->warehouse] = chore->priority;
    }
}

static void require_figure(int sku, int place, const char *name, const struct units *shown,
                           int64_t own)
{
    REQUIRE(shown->at[sku][place] == own, NONE, LEVEL "%s is %" PRId64 ", and should be %" PRId64,
            OF_LEVEL, name, shown->at[sku][place], own);
}

void verify_books(void)
{
    const struct stock_view *stock = ledger.stock;
    EACH_LEVEL (sku, place) {
        const struct level_account *level = &ledger.levels[sku][place];
        REQUIRE(stock->has_level[sku][place] == level->exists, NONE, LEVEL "it should %sexist",
                OF_LEVEL, level->exists ? "" : "not ");
        require_figure(sku, place, "on_hand", &stock->on_hand, level->on_hand);
        for (int rule = 0; rule < RULES; rule++)
            require_figure(sku, place, level_rule_names[rule], &stock->rules[rule],
                           level->rules[rule]);
        require_figure(sku, place, "sellable", &stock->sellable,
                       sellable_at(sku, place, stock->locked.at[sku][place]));
    }
}
