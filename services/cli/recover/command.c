#include "lib/runtime/recovery.h"
#include "proto/contract/limits.h"
#include "services/cli/recover/recover.h"

#define COUNT "stock count --warehouse WAREHOUSE SKU QTY"

static const char *const recover_methods[PEER_COUNT] = {ORDER_METHOD("Recover"),
                                                        STOCK_METHOD("Recover")};

static struct recover *recover_of(struct audit *audit)
{
    return CONTAINER_OF(audit, struct recover, audit);
}

static bool screen(struct audit *audit, const struct pair *pair)
{
    struct recover *recover = recover_of(audit);
    const struct plan *plan = plan_for(pair);
    if (pair->order && pair->order->state == LS__ORDER_STATE__UNPAID &&
        pair->order->expires_at_ms < recover->grace_end_ms &&
        !(plan && plan->action == ACTION_CANCEL))
        json_array_append_new(recover->unpaid_ids, json_string(pair->order_id));
    return plan != NULL;
}

static bool handle(struct audit *audit, struct arena *arena, struct pair *pair, GPtrArray *repaired)
{
    struct recover *recover = recover_of(audit);
    const struct plan *plan = pair->order || pair->reservation ? plan_for(pair) : NULL;
    if (!plan)
        return true;
    bool is_trusted =
        repaired && text_equal(pair->order_id, recover->trusted_id) && plan_trusting(pair) != plan;
    if (is_trusted)
        plan = plan_trusting(pair);
    recover->has_trusted |= is_trusted;
    bool applies = (audit->may_repair || is_trusted) && repaired &&
                   (plan->action == ACTION_RESTATE || plan->action == ACTION_REPLAY);
    if (applies && !recover_apply(recover, arena, pair, plan))
        return false;
    if (applies)
        g_ptr_array_add(repaired, (void *)pair->order_id);
    if (plan->action == ACTION_CANCEL)
        recover_note_voided(recover, pair);
    struct plan explained = *plan;
    explained.description =
        arena_printf(arena, "%s (%s)", plan->description, agreement_explain(arena, pair));
    recover_add_case(recover, json_build(arena, "{ss}", "order_id", pair->order_id), &explained,
                     applies);
    return true;
}

/* The audit's own faults, of levels and damaged rows. One that no command settles must not keep
 * the shop closed. */
static void report(struct audit *audit, const char *kind, const json_t *subject,
                   const char *description, enum remedy remedy)
{
    struct plan plan = {kind, description, ACTION_RESTATE, true};
    if (remedy == REMEDY_PERSON) {
        plan.action = ACTION_ASK;
        plan.blocks = text_equal(kind, "WRONG_ON_HAND");
        plan.commands[0] = plan.blocks ? COUNT : NULL;
    }
    recover_add_case(recover_of(audit), subject, &plan, remedy == REMEDY_REPAIRED);
}

/* Goods that were locked again may be missing because a delivery is lost, or because two orders
 * have them. A count that still finds too few is an ordinary shortage. */
static bool find_short_levels(struct recover *recover)
{
    struct cli *cli = recover->audit.cli;
    struct listing levels = {STOCK_METHOD("List"), "levels",
                             json_build(&cli->arena, "{ss}", "concern", "SHORT")};
    for (const json_t *level; (level = listing_next_row(cli, &levels));) {
        bool is_counted = member_number(level, "counted_at_ms") >= recover->closed_at_ms;
        const char *description = arena_printf(
            levels.arena, "orders hold %lld, and %lld are on hand: %sreduce or cancel an order",
            (long long)member_number(level, "locked"), (long long)member_number(level, "on_hand"),
            is_counted ? "" : "count the level, or ");
        struct plan plan = {
            "SHORT",
            description,
            ACTION_ASK,
            !is_counted,
            {"stock explain SKU", "order cancel --recovery ID", is_counted ? NULL : COUNT}};
        recover_add_case(recover, level, &plan, false);
    }
    return levels.is_complete;
}

static const json_t *ask(struct cli *cli, enum peer peer, json_t *request)
{
    return request_send(cli, &cli->arena, recover_methods[peer], request);
}

static const char *name_by_time(struct arena *arena)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return arena_adopt(arena, g_date_time_format(now, "%FT%TZ"), g_free);
}

/* With `only_goes_on` it begins no recovery, and leaves the name empty if none is under way. */
static bool close_services(struct recover *recover, bool only_goes_on)
{
    struct cli *cli = recover->audit.cli;
    const json_t *states[PEER_COUNT];
    for (enum peer peer = 0; peer < PEER_COUNT; peer++) {
        states[peer] = ask(cli, peer, json_build(&cli->arena, "{}"));
        if (!states[peer])
            return false;
        if (!*recover->name)
            recover->name = member_text(states[peer], "name");
    }
    if (!*recover->name && only_goes_on)
        return true;
    if (!*recover->name)
        recover->name = name_by_time(&cli->arena);
    bool was_open = false;
    for (enum peer peer = 0; peer < PEER_COUNT; peer++) {
        if (*member_text(states[peer], "name"))
            continue;
        was_open = true;
        states[peer] = ask(cli, peer, json_build(&cli->arena, "{ss}", "close_as", recover->name));
        if (!states[peer])
            return false;
    }
    recover->closed_at_ms = member_number(states[PEER_STOCK], "closed_at_ms");
    /* The other replicas may believe for so long that they are open. */
    clock_sleep_ms(was_open ? RECOVERY_TRUST_MS : 0);
    return true;
}

/* Stock first, so that checkout works from the moment when it opens. */
static bool open_services(struct cli *cli)
{
    json_t *request = json_build(&cli->arena, "{sb}", "open", true);
    return ask(cli, PEER_STOCK, request) && ask(cli, PEER_ORDER, request);
}

static bool require_rest(const struct audit *audit)
{
    return audit->changed == 0 ||
           status_set(&audit->cli->status, CODE_UNAVAILABLE,
                      "orders are still being sent again; finish once that has ended");
}

static struct recover begin(struct cli *cli)
{
    int64_t grace_ms = member_number(cli->given, "grace_ms");
    return (struct recover){{cli, json_object_get(cli->given, "apply"), true, .is_recovery = true,
                             .screen = screen, .handle = handle, .report = report},
                            "",
                            "",
                            .cases = json_build(&cli->arena, "[]"),
                            .grace_end_ms = grace_ms > 0 ? g_get_real_time() / 1000 + grace_ms : 0,
                            .unpaid_ids = json_build(&cli->arena, "[]"),
                            .voided = json_build(&cli->arena, "[]")};
}

static bool survey(struct recover *recover)
{
    return audit_walk(&recover->audit) && find_short_levels(recover);
}

static bool require_trusted(const struct recover *recover)
{
    return !*recover->trusted_id || recover->has_trusted ||
           status_invalid(&recover->audit.cli->status, "order %s has no case that --trust settles",
                          recover->trusted_id);
}

/* Ending the orders takes a while, and a lost write may be sent again meanwhile. So all is looked
 * at once more, and what then keeps the shop closed replaces the first findings. */
static bool finish(struct recover *recover)
{
    struct recover last = begin(recover->audit.cli);
    last.name = recover->name;
    last.closed_at_ms = recover->closed_at_ms;
    if (!require_rest(&recover->audit) || !recover_end_orders(recover) || !survey(&last) ||
        !require_rest(&last.audit))
        return false;
    if (last.blocking == 0)
        return open_services(last.audit.cli);
    *recover = last;
    return true;
}

static enum exit_status run(struct cli *cli)
{
    bool is_finishing = json_object_get(cli->given, "finish");
    struct recover recover = begin(cli);
    recover.trusted_id = member_text(cli->given, "trust");
    if (!close_services(&recover, is_finishing || *recover.trusted_id) ||
        (*recover.name && !survey(&recover)) || !require_trusted(&recover) ||
        (is_finishing && *recover.name && recover.blocking == 0 && !finish(&recover)))
        return failure_report(cli);
    request_show(cli, json_build(&cli->arena, "{ss sb sO sI sI}", "recovery", recover.name,
                                 "is_closed", !is_finishing || recover.blocking > 0, "cases",
                                 recover.cases, "blocking", recover.blocking, "extended",
                                 (json_int_t)json_array_size(recover.unpaid_ids)));
    return recover.blocking > 0 ? EXIT_FAULT : EXIT_DONE;
}

const struct command recover_command = {
    .name = "recover",
    .summary = "Close the shop after a loss of data, and bring orders and stock to agree",
    .description =
        "It closes checkout, expiry and releases, even in a shop that has lost nothing, and they\n"
        "stay closed until --finish. With no flag it only shows its plan. It exits 1 while a case\n"
        "keeps the shop closed, and is safe to interrupt and to repeat. It needs the role service.",
    .examples =
        EXAMPLES("lockstock recover", "lockstock recover --apply", "lockstock recover --finish"),
    .fields = FIELDS({"--apply", "apply", FIELD_SWITCH, NULL, "do what is certain"},
                     {"--trust", "trust", FIELD_TEXT, "ID",
                      "settle that order's case by having stock follow the order as it stands"},
                     {"--finish", "finish", FIELD_SWITCH, NULL,
                      "open again, unless a case that could oversell is undecided"},
                     {"--grace", "grace_ms", FIELD_DURATION, "TIME",
                      "the least time to pay that --finish leaves each unpaid order", "24h",
                      .most = LIMIT_PAY_WINDOW_MS - DAY_MS}),
    .view = recover_view,
    .run = run,
    .retry_advice = "The recovery did not get to its end. It is safe to run it again.",
};
