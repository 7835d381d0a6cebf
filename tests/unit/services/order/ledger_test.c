/* Random commands and clock steps go through the ledger, and through a model of the contract. */

#include "services/order/ledger.h"

#include "lib/base/clock.h"
#include "lib/codec/decode.h"
#include "lib/mq/mq.h"
#include "lockstock/v1/events.pb-c.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/dice.h"
#include "tests/unit/support/fake_db.h"

SUITE(ledger);

enum { SEEDS = 100, ROUNDS = 20, IDS = 8, MAX_BATCH = 8 };
enum state { NONE, UNPAID, PAID, SHIPPED, CANCELLED, EXPIRED, ABORTED };

struct model {
    const char *id, *payment;
    enum state state;
    const struct content *content;
    int64_t version, created_ms, expires_ms, paid_ms, shipped_ms, closed_ms;
    /* A payment that was told ALREADY_PAID, and is for good. */
    const char *refused_payment;
    /* What the latest batch must announce, of all orders. */
    GPtrArray *events;
};

static void become(struct model *model, enum state state, const char *event, int64_t now_ms)
{
    if (model->version++ == 0)
        model->created_ms = now_ms;
    model->state = state;
    g_ptr_array_add(model->events,
                    (void *)text_of("%s order.%s %" PRId64, model->id, event, model->version));
    if (state >= SHIPPED) {
        model->closed_ms = now_ms;
        g_ptr_array_add(model->events, (void *)text_of("%s stock.release.order", model->id));
    }
}

static const char *model_submit(struct model *model, const struct command *command, int64_t now_ms)
{
    bool is_locked = command->findings.growth == GROWTH_LOCKED;
    if (model->state == NONE && is_locked && !command->findings.obstacle) {
        model->content = command->content;
        model->expires_ms = now_ms + command->pay_window_ms;
        become(model, UNPAID, "created", now_ms);
        return "OK";
    }
    if (model->state == NONE && is_locked) {
        become(model, ABORTED, "aborted", now_ms);
        return "HOOK_REFUSED";
    }
    if (model->state == NONE && command->findings.growth == GROWTH_NOT_ASKED)
        return "a need";
    if (model->state == NONE)
        become(model, ABORTED, "aborted", now_ms);
    if (model->state == ABORTED)
        return "ABORTED";
    return text_equal(model->content->note, command->content->note) ? "OK" : "ALREADY_EXISTS";
}

static const char *const unless_unpaid[] = {
    [NONE] = "NOT_FOUND",         [UNPAID] = "OK",
    [PAID] = "ALREADY_PAID",      [SHIPPED] = "ALREADY_PAID",
    [CANCELLED] = "ORDER_CLOSED", [EXPIRED] = "ORDER_EXPIRED",
    [ABORTED] = "ORDER_CLOSED",
};
static const char *const unless_paid[] = {
    [NONE] = "NOT_FOUND",       [UNPAID] = "NOT_PAID",        [PAID] = "OK",
    [SHIPPED] = "OK",           [CANCELLED] = "ORDER_CLOSED", [EXPIRED] = "ORDER_CLOSED",
    [ABORTED] = "ORDER_CLOSED",
};

static const char *model_apply(struct model *model, const struct command *command, int64_t now_ms)
{
    if (model->state == UNPAID && model->expires_ms <= now_ms)
        become(model, EXPIRED, "expired", now_ms);
    enum state state = model->state;
    switch (command->kind) {
    case COMMAND_PAY:
        if (state == UNPAID) {
            model->payment = command->id;
            model->paid_ms = now_ms;
            become(model, PAID, "paid", now_ms);
        }
        if (text_equal(model->payment, command->id))
            return "OK";
        if (state == PAID)
            model->refused_payment = command->id;
        return g_strcmp0(model->refused_payment, command->id) == 0 ? "ALREADY_PAID"
                                                                   : unless_unpaid[state];
    case COMMAND_EXTEND:
        if (state == UNPAID && command->time_ms > model->expires_ms) {
            model->expires_ms = command->time_ms;
            become(model, UNPAID, "extended", now_ms);
        }
        return unless_unpaid[state];
    case COMMAND_SHIP:
        if (state == PAID) {
            model->shipped_ms = command->time_ms ? MIN(command->time_ms, now_ms) : now_ms;
            become(model, SHIPPED, "shipped", now_ms);
        }
        return unless_paid[state];
    case COMMAND_CANCEL:
        if (state == NONE)
            become(model, ABORTED, "aborted", now_ms);
        if (state == UNPAID || state == PAID)
            become(model, CANCELLED, "cancelled", now_ms);
        return state == SHIPPED ? "ALREADY_SHIPPED" : "OK";
    case COMMAND_FENCE:
        if (state == NONE)
            become(model, ABORTED, "aborted", now_ms);
        return "OK";
    case COMMAND_EXPIRE:
        return "OK";
    default:
        return model_submit(model, command, now_ms);
    }
}

static const char *describe(const struct model *model)
{
    return text_of("%s: state %d, version %" PRId64 ", payment '%s', created %" PRId64
                   ", expires %" PRId64 ", paid %" PRId64 ", shipped %" PRId64 ", closed %" PRId64,
                   model->id, model->state, model->version, model->payment, model->created_ms,
                   model->expires_ms, model->paid_ms, model->shipped_ms, model->closed_ms);
}

static const char *describe_order(const struct order *order)
{
    return describe(&(struct model){order->id, order->payment_id, (enum state)order->state, NULL,
                                    order->version, order->created_at_ms, order->expires_at_ms,
                                    order->paid_at_ms, order->shipped_at_ms, order->closed_at_ms});
}

static const char *answer_of(const struct decision *decision)
{
    const struct status *refusal = &decision->refusal;
    if (decision->need != NEED_NOTHING)
        return "a need";
    return *refusal->reason ? refusal->reason : code_name(refusal->code);
}

/* Empties the list. Events may come in any order. */
static const char *take_sorted(GPtrArray *texts)
{
    g_ptr_array_sort(texts, text_compare_indirect);
    g_ptr_array_add(texts, NULL);
    char *joined = g_strjoinv("; ", (char **)texts->pdata);
    g_ptr_array_set_size(texts, 0);
    return arena_adopt(&scratch, joined, g_free);
}

static const char *take_events(void)
{
    GPtrArray *events = arena_list(&scratch);
    while (fake.outbox->len > 0) {
        const struct mq_message *message = g_ptr_array_steal_index(fake.outbox, 0);
        const char *key = message->routing_key;
        struct status status;
        const Ls__OrderEvents *news = decode_bytes(&scratch, &ls__order_events__descriptor,
                                                   message->body, DECODE_TOLERANT, &status);
        const Ls__Reminder *reminder = decode_bytes(&scratch, &ls__reminder__descriptor,
                                                    message->body, DECODE_TOLERANT, &status);
        for (size_t i = 0; i < news->n_orders; i++)
            g_ptr_array_add(events, (void *)text_of("%s %s %" PRId64, news->orders[i]->order_id,
                                                    key, news->orders[i]->version));
        for (size_t i = 0; i < reminder->n_order_ids; i++)
            g_ptr_array_add(events, (void *)text_of("%s %s", reminder->order_ids[i], key));
    }
    return take_sorted(events);
}

/* Times lie close together, so that commands often meet an order at its very expiry. */
static struct command random_command(const struct model *model, int64_t now_ms)
{
    static const enum command_kind kinds[] = {
        COMMAND_SUBMIT, COMMAND_SUBMIT, COMMAND_SUBMIT, COMMAND_SUBMIT, COMMAND_PAY,
        COMMAND_PAY,    COMMAND_EXTEND, COMMAND_EXTEND, COMMAND_CANCEL, COMMAND_SHIP,
        COMMAND_SHIP,   COMMAND_FENCE,  COMMAND_EXPIRE};
    static struct line line = {"s", 1, .reference = ""};
    static const struct content usual = {{&line, 1}, "", "", "usual"};
    static const struct content other = {{&line, 1}, "", "", "other"};
    static struct allocation goods = {"s", "w", 1};
    static const struct findings findings[] = {
        {.growth = GROWTH_LOCKED, {&goods, 1}},
        {.growth = GROWTH_LOCKED, {&goods, 1}, .obstacle = "no"},
        {.growth = GROWTH_NOT_ASKED},
        {.growth = GROWTH_ENDED}};
    struct command command = {
        DICE_PICK(kinds), model->id,      "",
        .reason = "",     .tracking = "", .content = dice_one_in(4) ? &other : &usual};
    if (command.kind == COMMAND_SUBMIT)
        command.findings = DICE_PICK(findings);
    if (model->state == NONE && dice_one_in(2)) {
        command.kind = COMMAND_SUBMIT;
        command.findings = findings[0];
    }
    if (command.kind == COMMAND_PAY)
        command.id = dice_one_in(2) ? "one" : "two";
    else if (command.kind == COMMAND_SUBMIT)
        command.pay_window_ms = dice_between(1, 8);
    else if (command.kind == COMMAND_EXTEND || dice_one_in(2))
        command.time_ms = now_ms + dice_between(-4, 8);
    return command;
}

/* As `db_transact` does, it runs again after a conflict. */
static void transact(struct ledger_entry *entries, size_t count)
{
    if (!ledger_apply(fake.db, (struct ledger_options){.trusts_new_ids = true}, entries, count))
        cr_assert(ledger_apply(fake.db, (struct ledger_options){0}, entries, count),
                  "a conflict came twice");
}

static void play_round(const char *name, struct model *models, bool is_batched)
{
    struct ledger_entry entries[MAX_BATCH] = {0};
    const char *answers[MAX_BATCH];
    const char *orders[MAX_BATCH];
    size_t count = (size_t)dice_between(1, MAX_BATCH);
    for (size_t i = 0; i < count; i++) {
        struct model *model = &models[dice_between(0, IDS - 1)];
        entries[i].command = random_command(model, fake.now_ms);
        entries[i].is_new = entries[i].command.findings.growth == GROWTH_LOCKED;
        answers[i] = model_apply(model, &entries[i].command, fake.now_ms);
        orders[i] = describe(model);
    }
    size_t step = is_batched ? count : 1;
    for (size_t i = 0; i < count; i += step)
        transact(entries + i, step);

    for (size_t i = 0; i < count; i++) {
        require_text(name, answer_of(entries[i].decision), answers[i]);
        require_text(name, describe_order(&entries[i].decision->order), orders[i]);
    }
    for (const struct model *model = models; model < models + IDS; model++) {
        const struct order *stored = g_hash_table_lookup(fake.orders, model->id);
        require_text(name, stored ? describe_order(stored) : "no row",
                     model->state != NONE ? describe(model) : "no row");
    }
    require_text(name, take_events(), take_sorted(models->events));
}

static void require_whole_feed(const char *name, const struct model *models)
{
    int64_t versions[IDS] = {0};
    for (unsigned i = 0; i < fake.events->len; i++) {
        const Ls__Order *order = ((const Ls__OrderEvent *)fake.events->pdata[i])->order;
        expect_number(name, order->version, ++versions[order->order_id[1] - '0']);
    }
    for (int i = 0; i < IDS; i++)
        expect_number(name, versions[i], models[i].version);
}

static void play(bool is_batched)
{
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        dice_seed(seed);
        fake_db_reset(1000 * DAY_MS);
        GPtrArray *events = arena_list(&scratch);
        struct model models[IDS];
        for (int i = 0; i < IDS; i++)
            models[i] = (struct model){text_of("o%d", i), "", .events = events};
        for (int round = 0; round < ROUNDS; round++) {
            fake.now_ms += dice_between(0, 2);
            play_round(text_of("seed %u, round %d", seed, round), models, is_batched);
        }
        require_whole_feed(text_of("seed %u, the feed", seed), models);
        scratch_clear();
    }
}

Test(ledger, follows_the_model_one_command_at_a_time)
{
    play(false);
}

Test(ledger, follows_the_model_in_batches)
{
    play(true);
}
