/* Random Locks and Settles go through their steps, and through a model that moves unit by unit. */

#include "services/stock/service.h"

#include "lib/codec/decode.h"
#include "lockstock/v1/events.pb-c.h"
#include "services/stock/rules/customers.h"
#include "services/stock/rules/reservation.h"
#include "services/stock/store/levels.h"
#include "tests/unit/support/books.h"
#include "tests/unit/support/dice.h"
#include "tests/unit/support/fake_calls.h"
#include "tests/unit/support/fake_db.h"
#include "tests/unit/support/messages.h"

SUITE(lock_settle);

enum {
    SEEDS = 120,
    ROUNDS = 16,
    IDS = 12,
    SKUS = 4,
    WAREHOUSES = 3,
    MAX_CALLS = 4,
    MAX_ORDERS = 3
};
enum { NOBODY = 0, CUSTOMERS = 2, MAX_PRIORITY = 1 };
enum { COUNTED_AT_MS = 100, NOW_MS = 200, DELAY_MS = 7 };

struct shelf {
    bool exists;
    int on_hand, locked, keep_back, backorder_limit, incoming;
};

struct wish {
    int quantities[SKUS];
    /* A digit for each warehouse, without repeats. */
    char warehouses[WAREHOUSES + 1];
};

struct claim {
    /* NULL if the id has no reservation. */
    const char *state;
    struct wish wish;
    int customer;
    int taken[SKUS][WAREHOUSES], backordered[SKUS][WAREHOUSES];
    /* Against the SKU's limit, until that is lifted; and against any, ever. */
    bool counts[SKUS], has_counted;
    /* The wish as it was sent, for a resend. */
    const char *json;
};

struct model {
    struct shelf shelves[SKUS][WAREHOUSES];
    bool is_unsold[WAREHOUSES];
    int priorities[WAREHOUSES], limits[SKUS];
    struct claim holds[IDS];
    /* The ids of the new locks, and the units deducted. */
    const char *locks;
    int deducted;
};

static bool is_known(const struct model *model, int sku)
{
    for (int w = 0; w < WAREHOUSES; w++)
        if (model->shelves[sku][w].exists)
            return true;
    return false;
}

/* Whole from the first that has enough, or else unit by unit. Returns how many are missing. */
static int take(const int *offered, const char *warehouses, int wanted, int *taken)
{
    for (const char *w = warehouses; *w; w++) {
        if (offered[*w - '0'] >= wanted) {
            taken[*w - '0'] = wanted;
            return 0;
        }
    }
    for (const char *w = warehouses; *w; w++)
        for (int i = *w - '0'; wanted > 0 && taken[i] < offered[i]; wanted--)
            taken[i]++;
    return wanted;
}

static const char *by_priority(const struct model *model)
{
    const char *warehouses = "";
    for (int priority = MAX_PRIORITY; priority >= -MAX_PRIORITY; priority--)
        for (int w = 0; w < WAREHOUSES; w++)
            if (model->priorities[w] == priority)
                warehouses = text_of("%s%d", warehouses, w);
    return warehouses;
}

static bool cover(const struct model *model, int sku, struct claim *hold)
{
    int on_shelf[WAREHOUSES] = {0};
    int beyond[WAREHOUSES] = {0};
    for (int w = 0; w < WAREHOUSES; w++) {
        const struct shelf *shelf = &model->shelves[sku][w];
        int spare = shelf->on_hand - shelf->locked - shelf->keep_back;
        for (int unit = 1;
             !model->is_unsold[w] && unit <= spare + shelf->backorder_limit + shelf->incoming;
             unit++)
            (unit <= spare ? on_shelf : beyond)[w]++;
    }
    const char *warehouses = *hold->wish.warehouses ? hold->wish.warehouses : by_priority(model);
    int missing = take(on_shelf, warehouses, hold->wish.quantities[sku], hold->taken[sku]);
    missing = take(beyond, warehouses, missing, hold->backordered[sku]);
    for (int w = 0; w < WAREHOUSES; w++)
        hold->taken[sku][w] += hold->backordered[sku][w];
    return missing == 0;
}

/* It keeps no count, but adds up the holds. */
static bool passes_limit(const struct model *model, int sku, const struct claim *hold)
{
    int units = hold->wish.quantities[sku];
    if (units == 0 || model->limits[sku] == 0)
        return false;
    EACH (other, model->holds)
        if (other->counts[sku] && other->customer == hold->customer &&
            !text_equal(other->state, "RELEASED"))
            units += other->wish.quantities[sku];
    return hold->customer == NOBODY || units > model->limits[sku];
}

static const char *describe_units(const char *mark, const int *units)
{
    char *text = arena_alloc(&scratch, SKUS * WAREHOUSES + 1, 1);
    for (int i = 0; i < SKUS * WAREHOUSES; i++)
        text[i] = (char)('0' + units[i]);
    return text[strspn(text, "0")] ? text_of("%s%s", mark, text) : "";
}

static const char *describe_goods(const struct claim *hold)
{
    return text_of("%s%s", describe_units(" ", (const int *)hold->taken),
                   describe_units(" backordered ", (const int *)hold->backordered));
}

static const char *model_repeat(const struct claim *old, const struct claim *hold)
{
    if (!text_equal(old->state, "LOCKED"))
        return "ENDED";
    if (memcmp(&old->wish, &hold->wish, sizeof hold->wish) != 0 ||
        (old->has_counted && old->customer != hold->customer))
        return "CONFLICT";
    return text_of("HELD%s", describe_goods(old));
}

static const char *model_lock(struct model *model, int id, struct claim hold)
{
    if (model->holds[id].state)
        return model_repeat(&model->holds[id], &hold);
    bool is_allowed = true;
    bool is_covered = true;
    for (int s = 0; s < SKUS; s++) {
        if (hold.wish.quantities[s] > 0 && !is_known(model, s))
            return "UNKNOWN_SKU";
        is_allowed &= !passes_limit(model, s, &hold);
        is_covered &= cover(model, s, &hold);
        hold.counts[s] = model->limits[s] > 0 && hold.wish.quantities[s] > 0;
        hold.has_counted |= hold.counts[s];
    }
    if (!is_allowed)
        return hold.customer == NOBODY ? "CUSTOMER_REQUIRED" : "LIMIT_REACHED";
    if (!is_covered)
        return "OUT_OF_STOCK";
    for (int s = 0; s < SKUS; s++)
        for (int w = 0; w < WAREHOUSES; w++)
            model->shelves[s][w].locked += hold.taken[s][w];
    hold.state = "LOCKED";
    model->holds[id] = hold;
    model->locks = text_of("%s o%d", model->locks, id);
    return text_of("HELD%s", describe_goods(&hold));
}

static const char *model_settle(struct model *model, int id, bool is_shipped)
{
    struct claim *hold = &model->holds[id];
    const char *end = is_shipped ? "DEDUCTED" : "RELEASED";
    if (!hold->state)
        return is_shipped ? "NO_RESERVATION" : "UNCHANGED";
    if (!text_equal(hold->state, "LOCKED"))
        return text_equal(hold->state, end) ? "UNCHANGED" : "CONTRADICTED";
    hold->state = end;
    for (int s = 0; s < SKUS; s++) {
        for (int w = 0; w < WAREHOUSES; w++) {
            model->shelves[s][w].locked -= hold->taken[s][w];
            model->deducted += is_shipped ? hold->taken[s][w] : 0;
            if (is_shipped)
                model->shelves[s][w].on_hand -= hold->taken[s][w];
        }
    }
    return "SETTLED";
}

static struct claim random_claim(void)
{
    struct wish wish = {0};
    const char *lines = "";
    for (int i = dice_between(1, 3); i > 0; i--) {
        int sku = dice_between(0, SKUS - 1);
        int quantity = dice_between(1, 4);
        wish.quantities[sku] += quantity;
        lines = text_of("%s{'sku':'s%d','quantity':%d}%s", lines, sku, quantity, i > 1 ? "," : "");
    }
    const char *warehouses = "";
    for (int i = dice_one_in(3) ? 0 : dice_between(1, 4); i > 0; i--) {
        char digit = (char)('0' + dice_between(0, WAREHOUSES - 1));
        if (!strchr(wish.warehouses, digit))
            wish.warehouses[strlen(wish.warehouses)] = digit;
        warehouses = text_of("%s'w%c'%s", warehouses, digit, i > 1 ? "," : "");
    }
    return (struct claim){.wish = wish,
                          .json = text_of("'lines':[%s],'warehouses':[%s]", lines, warehouses)};
}

/* These two give one order of a request as JSON, and the model's answer to it. */

static const char *random_lock(struct model *model, int id, const char **answer)
{
    const struct claim *old = &model->holds[id];
    struct claim hold = old->state && dice_one_in(2)
                            ? (struct claim){.wish = old->wish, .json = old->json}
                            : random_claim();
    hold.customer = dice_one_in(8) ? NOBODY : dice_between(1, CUSTOMERS);
    *answer = model_lock(model, id, hold);
    return text_of("{'order_id':'o%d','customer_id':'%s',%s}", id,
                   unless(NOBODY, "c", hold.customer), hold.json);
}

static const char *random_settle(struct model *model, int id, const char **answer)
{
    bool is_shipped = dice_one_in(2);
    /* Every lock follows the count, so no date lets that swallow a deduction. */
    int shipped_at_ms = COUNTED_AT_MS + dice_between(-1, 1);
    *answer = model_settle(model, id, is_shipped);
    return text_of("{'order_id':'o%d','verdict':'%s','shipped_at_ms':%d}", id,
                   is_shipped ? "DEDUCT" : "RELEASE", shipped_at_ms);
}

static struct fake_call *random_call(struct model *model, bool is_lock, const char **answers)
{
    const char *orders = "";
    *answers = "";
    for (int i = dice_between(1, MAX_ORDERS); i > 0; i--) {
        int id = dice_between(0, IDS - 1);
        const char *answer = NULL;
        const char *order = (is_lock ? random_lock : random_settle)(model, id, &answer);
        orders = text_of("%s%s%s", orders, order, i > 1 ? "," : "");
        *answers = text_of("%so%d %s; ", *answers, id, answer);
    }
    return fake_call_new(
        message_from(is_lock ? &ls__lock_request__descriptor : &ls__settle_request__descriptor,
                     text_of("{'orders':[%s]}", orders)));
}

static void *read_back(const ProtobufCMessageDescriptor *type, const struct bytes *packed)
{
    struct status status;
    return decode_bytes(&scratch, type, *packed, DECODE_STRICT, &status);
}

static const char *lock_answers(const struct fake_call *call)
{
    const Ls__LockResponse *reply = read_back(&ls__lock_response__descriptor, &call->reply);
    const char *text = "";
    for (size_t i = 0; i < reply->n_results; i++) {
        const Ls__LockResult *result = reply->results[i];
        struct claim hold = {0};
        for (size_t j = 0; j < result->n_allocations; j++) {
            const Ls__Allocation *part = result->allocations[j];
            int s = part->sku[1] - '0';
            int w = part->warehouse[1] - '0';
            hold.taken[s][w] += (int)part->quantity;
            hold.backordered[s][w] += (int)part->backordered;
        }
        text = text_of("%s%s %s%s; ", text, result->order_id,
                       enum_name(&ls__lock_result__outcome__descriptor, result->outcome),
                       describe_goods(&hold));
    }
    return text;
}

static const char *settle_answers(const struct fake_call *call)
{
    const Ls__SettleResponse *reply = read_back(&ls__settle_response__descriptor, &call->reply);
    const char *text = "";
    for (size_t i = 0; i < reply->n_results; i++)
        text =
            text_of("%s%s %s; ", text, reply->results[i]->order_id,
                    enum_name(&ls__settle_result__outcome__descriptor, reply->results[i]->outcome));
    return text;
}

static void require_same_rows(const char *name, const struct model *model)
{
    for (size_t i = 0; i < fake.levels.count; i++) {
        const struct level *level = &fake.levels.items[i];
        const struct shelf *shelf = &model->shelves[level->sku[1] - '0'][level->warehouse[1] - '0'];
        cr_assert(level->on_hand == shelf->on_hand && level->locked == shelf->locked,
                  "%s: the level of %s in %s", name, level->sku, level->warehouse);
    }
    for (int id = 0; id < IDS; id++) {
        const struct reservation *stored =
            g_hash_table_lookup(fake.reservations, text_of("o%d", id));
        require_text(name,
                     stored ? enum_name(&ls__reservation_state__descriptor, stored->state) : "none",
                     model->holds[id].state ? model->holds[id].state : "none");
    }
}

static bool is_on_sale(const struct model *model, int s, int w)
{
    const struct shelf *shelf = &model->shelves[s][w];
    return !model->is_unsold[w] && shelf->on_hand + shelf->backorder_limit + shelf->incoming >
                                       shelf->locked + shelf->keep_back;
}

/* The round's events say once of each level that it has sold out, or is back, if it has. */
static void require_true_events(const char *name, const struct model *before,
                                const struct model *model)
{
    int changes[SKUS][WAREHOUSES] = {0};
    while (fake.events->len > 0) {
        const Ls__StockEvent *event = g_ptr_array_steal_index(fake.events, 0);
        changes[event->level->sku[1] - '0'][event->level->warehouse[1] - '0'] +=
            text_equal(event->kind, "stock.back") - text_equal(event->kind, "stock.sold_out");
    }
    for (int s = 0; s < SKUS; s++)
        for (int w = 0; w < WAREHOUSES; w++)
            expect_number(name, changes[s][w], is_on_sale(model, s, w) - is_on_sale(before, s, w));
}

/* Each new lock has one delayed reminder, and each unit that left is in the history. */
static void require_same_records(const char *name, const struct model *model)
{
    const char *locks = "";
    for (unsigned i = 0; i < fake.outbox->len; i++) {
        const struct mq_message *message = fake.outbox->pdata[i];
        if (!text_equal(message->routing_key, "stock.locked"))
            continue;
        cr_assert(message->is_mandatory && message->expiration_ms == DELAY_MS, "%s: a reminder",
                  name);
        const Ls__Reminder *reminder = read_back(&ls__reminder__descriptor, &message->body);
        for (size_t j = 0; j < reminder->n_order_ids; j++)
            locks = text_of("%s %s", locks, reminder->order_ids[j]);
    }
    require_text(name, locks, model->locks);
    int64_t deducted = 0;
    for (unsigned i = 0; i < fake.movements->len; i++)
        deducted -= ((const struct movement *)fake.movements->pdata[i])->quantity;
    expect_number(name, deducted, model->deducted);
}

/* Sets a limit, changes its number or lifts it. */
static void change_a_limit(struct model *model)
{
    int s = dice_between(0, SKUS - 1);
    model->limits[s] = dice_one_in(3) ? 0 : dice_between(2, 8);
    EACH (hold, model->holds)
        hold->counts[s] &= model->limits[s] > 0;

    const char *sku = text_of("s%d", s);
    struct books books = books_of(NULL, 0, NOW_MS);
    store_lock_limits(fake.db, (struct names){&sku, 1}, &books);
    limit_set(&books, sku, model->limits[s], "c");
    store_write_books(fake.db, &books);
}

/* Returns the answers. */
static const char *play_round(const char *name, struct model *model, bool is_batched)
{
    if (dice_one_in(2))
        change_a_limit(model);
    const struct model before = *model;
    bool is_lock = dice_one_in(2);
    struct fake_call *calls[MAX_CALLS];
    const char *answers[MAX_CALLS];
    size_t count = (size_t)dice_between(1, MAX_CALLS);
    for (size_t i = 0; i < count; i++)
        calls[i] = random_call(model, is_lock, &answers[i]);

    struct stock_service service = {.delay_ms = DELAY_MS};
    struct desk desk = {0};
    struct task tasks[MAX_CALLS];
    for (size_t i = 0; i < count; i++) {
        tasks[i] = (struct task){.call = &calls[i]->call};
        desk_take_task(&desk, is_lock ? &lock_step : &settle_step, &tasks[i], 1);
        if (!is_batched || i + 1 == count)
            fake_desk_run(&desk, &service);
    }
    const char *all = "";
    for (size_t i = 0; i < count; i++) {
        require_text(name, (is_lock ? lock_answers : settle_answers)(calls[i]), answers[i]);
        all = joined(all, "", answers[i]);
    }
    require_same_rows(name, model);
    require_true_events(name, &before, model);
    return all;
}

static int random_rule(void)
{
    return dice_one_in(3) ? dice_between(1, 4) : 0;
}

/* Some levels are missing, and some have more locked than on hand, as after a low count. */
static void stock_shelves(struct model *model)
{
    fake.levels.items = ARENA_ARRAY(&scratch, struct level, SKUS * WAREHOUSES);
    for (int w = 0; w < WAREHOUSES; w++) {
        model->is_unsold[w] = dice_one_in(8);
        model->priorities[w] = dice_between(-MAX_PRIORITY, MAX_PRIORITY);
    }
    for (int s = 0; s < SKUS; s++) {
        for (int w = 0; w < WAREHOUSES; w++) {
            if (dice_one_in(3))
                continue;
            struct shelf *shelf = &model->shelves[s][w];
            shelf->exists = true;
            shelf->on_hand = dice_between(0, 9);
            shelf->locked = dice_between(0, 2);
            shelf->keep_back = random_rule();
            shelf->backorder_limit = random_rule();
            shelf->incoming = random_rule();
            fake.levels.items[fake.levels.count++] = (struct level){
                text_of("s%d", s),
                text_of("w%d", w),
                shelf->on_hand,
                shelf->locked,
                COUNTED_AT_MS,
                .is_stored = true,
                .not_for_sale = model->is_unsold[w],
                .was_not_for_sale = model->is_unsold[w],
                .priority = model->priorities[w],
                .rules = {shelf->keep_back, shelf->backorder_limit, shelf->incoming}};
        }
    }
}

static void play(bool is_batched)
{
    g_autoptr(GString) answers = g_string_new("");
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        dice_seed(seed);
        fake_db_reset(NOW_MS);
        struct model model = {.locks = ""};
        stock_shelves(&model);
        for (int round = 0; round < ROUNDS; round++)
            g_string_append(
                answers, play_round(text_of("seed %u, round %d", seed, round), &model, is_batched));
        require_same_records(text_of("seed %u", seed), &model);
        scratch_clear();
    }
    static const char *const words[] = {
        "backordered",       "OUT_OF_STOCK", "UNKNOWN_SKU", "LIMIT_REACHED",
        "CUSTOMER_REQUIRED", "CONFLICT",     "ENDED",       "SETTLED"};
    EACH (word, words)
        cr_expect(strstr(answers->str, *word), "no seed comes to %s", *word);
}

Test(lock_settle, follows_the_model_one_call_at_a_time)
{
    play(false);
}

Test(lock_settle, follows_the_model_in_batches)
{
    play(true);
}

static const char *answers_with_held(const char *key, const struct step *step, const char *orders)
{
    struct fake_call *call = fake_call_new(message_from(
        step == &lock_step ? &ls__lock_request__descriptor : &ls__settle_request__descriptor,
        text_of("{'orders':[%s]}", orders)));
    struct desk desk = {0};
    struct task task = {.call = &call->call};
    g_hash_table_remove_all(fake.held);
    g_hash_table_add(fake.held, (void *)key);
    desk_take_task(&desk, step, &task, 1);
    fake_desk_run(&desk, &(struct stock_service){0});
    if (!call->is_finished)
        return "it waits";
    return step == &lock_step ? lock_answers(call) : settle_answers(call);
}

#define ORDER(id, sku) "{'order_id':'" id "','lines':[{'sku':'" sku "','quantity':1}]}"
#define RELEASE_BOTH "{'order_id':'a','verdict':'RELEASE'},{'order_id':'b','verdict':'RELEASE'}"

Test(lock_settle, decides_all_but_the_orders_that_need_a_held_row)
{
    fake_db_reset(NOW_MS);
    struct level levels[] = {{"s0", "w0", 5, .is_stored = true},
                             {"s1", "w0", 5, .is_stored = true}};
    fake.levels = (struct levels){levels, 2};
    expect_text("alone", answers_with_held("s0", &lock_step, ORDER("a", "s0")), "it waits");
    expect_text("in company",
                answers_with_held("s0", &lock_step, ORDER("a", "s0") "," ORDER("b", "s1")),
                "a BUSY; b HELD 000100000000; ");
    expect_text("later", answers_with_held("", &lock_step, ORDER("a", "s0")),
                "a HELD 100000000000; ");
    expect_text("a level", answers_with_held("s0", &settle_step, RELEASE_BOTH),
                "a BUSY; b SETTLED; ");
    expect_text("a reservation", answers_with_held("a", &settle_step, RELEASE_BOTH),
                "a BUSY; b UNCHANGED; ");
    cr_expect(levels[0].locked == 1 && levels[1].locked == 0);
}
