#include "tests/unit/support/order_story.h"

#include "proto/contract/goods_codec.h"
#include "services/order/store/packing.h"
#include "services/order/wire.h"

static enum command_kind kind_of(const char *verb)
{
    static const struct {
        const char *verb;
        enum command_kind kind;
    } verbs[] = {{"submit", COMMAND_SUBMIT},   {"pay", COMMAND_PAY},
                 {"revive", COMMAND_PAY},      {"extend", COMMAND_EXTEND},
                 {"confirm", COMMAND_CONFIRM}, {"cancel", COMMAND_CANCEL},
                 {"amend", COMMAND_AMEND},     {"ship", COMMAND_SHIP},
                 {"return", COMMAND_RETURN},   {"fence", COMMAND_FENCE}};
    EACH (each, verbs)
        if (text_equal(each->verb, verb))
            return each->kind;
    require_text("the verb", verb, "expire");
    return COMMAND_EXPIRE;
}

static bool read_progress(const char *word, struct progress *progress)
{
    struct pending_hold hold = {after(word, "due="), true};
    if (!hold.name)
        hold = (struct pending_hold){after(word, "pending=")};
    if (hold.name)
        progress->holds =
            arena_append(&scratch, progress->holds, progress->hold_count++, &hold, sizeof hold);
    return hold.name || read_number(word, "applied=", &progress->applied);
}

static bool read_finding(const char *word, struct command *command, struct progress *progress)
{
    struct findings *findings = &command->findings;
    if (*word == '=') {
        struct goods goods = goods_from(word + 1);
        findings->growth = GROWTH_LOCKED;
        APPEND(findings->allocations, goods.allocation);
    } else if (text_equal(word, "ended")) {
        findings->growth = GROWTH_ENDED;
    } else if (text_equal(word, "known")) {
        findings->are_places_known = true;
    } else if (text_equal(word, "refused")) {
        findings->obstacle = "no";
    } else if (text_equal(word, "hook") ||
               read_number(word, "approved=", &findings->approved_version)) {
        command->has_hook = true;
    } else if (read_progress(word, progress)) {
        findings->progress = progress;
    } else {
        return false;
    }
    return true;
}

static void read_request(const char *word, struct command *command, struct content *content)
{
    const char *warehouse = after(word, "from=");
    if (warehouse) {
        APPEND(content->warehouses, warehouse);
    } else if (*word == '#') {
        command->id = word + 1;
    } else if (*word == '-') {
        struct goods goods = goods_from(word + 1);
        APPEND(command->remove, goods.line);
    } else if (!read_number(word, "if=", &command->if_version) &&
               !read_number(word, "at=", &command->time_ms)) {
        struct goods goods = goods_from(word);
        struct part part = {goods.move.sku, goods.move.quantity, goods.move.warehouse,
                            goods.move.damaged};
        APPEND(command->parts, part);
        APPEND(command->add, goods.line);
        content->lines = command->add;
    }
}

static const struct command *command_from(const char *words, int64_t *now_ms)
{
    const char *const *word = split(words, " ");
    struct content *content = ARENA_NEW(&scratch, struct content);
    struct progress *progress = ARENA_NEW(&scratch, struct progress);
    *content = order_absent("o").content;
    struct command command = {kind_of(*word),
                              "o",
                              "",
                              .reason = "",
                              .tracking = "",
                              .content = content,
                              .pay_window_ms = 900,
                              .revives = text_equal(*word, "revive")};
    const char *request = *word;
    while (*++word) {
        if (after(*word, "by=")) {
            command.actor = after(*word, "by=");
            continue;
        }
        if (read_number(*word, "now=", now_ms) || read_finding(*word, &command, progress))
            continue;
        read_request(*word, &command, content);
        request = joined(request, " ", *word);
    }
    if (*command.id)
        command.fingerprint = bytes_of(request);
    return arena_copy(&scratch, &command, sizeof command);
}

struct order order_as_stored(struct arena *arena, const struct order *order)
{
    struct order row = {order->id,
                        order->state,
                        order->version,
                        .payment_id = order->payment_id,
                        order->close_reason,
                        order->close_change_id,
                        order->created_at_ms,
                        order->expires_at_ms,
                        .paid_at_ms = order->paid_at_ms,
                        order->shipped_at_ms,
                        order->closed_at_ms,
                        .has_journal = order->has_journal,
                        order->stored_entries};
    /* That column is written once, before anything has shipped. */
    struct allocations locked = allocations_copy(arena, order->allocations);
    for (size_t i = 0; i < locked.count; i++) {
        locked.items[i].shipped = locked.items[i].returned = 0;
        locked.items[i].shipments = (struct shipments){0};
    }
    cr_assert(order_unpack(arena, order_pack_content(arena, order), allocations_pack(arena, locked),
                           order_pack_life(arena, order), &row));
    return row;
}

struct decision story_play(struct arena *arena, const char *commands)
{
    struct order order = order_absent("o");
    struct decision decision = {order};
    int64_t now_ms = 100;
    for (const char *const *each = split(commands, "; "); *each; each++) {
        const struct command *command = command_from(*each, &now_ms);
        if (!each[1] && order.state != ORDER_ABSENT)
            order = order_as_stored(arena, &order);
        decision = order_decide(arena, &order, command, now_ms);
        if (decision.must_write)
            order = decision.order;
    }
    return decision;
}

static const char *need_text(const struct decision *decision)
{
    const char *text = "";
    switch (decision->need) {
    case NEED_NOTHING:
        break;
    case NEED_SETTLE:
        return "settle";
    case NEED_LOCK:
        text = joined(joined("lock", " ", decision->wanted.hold), " ",
                      lines_text(decision->wanted.lines));
        for (size_t i = 0; i < decision->wanted.warehouses.count; i++)
            text = text_of("%s from=%s", text, decision->wanted.warehouses.items[i]);
        break;
    case NEED_HOOK:
        return text_of("show %s version %" PRId64 " of %s",
                       enum_name(&ls__order_state__descriptor, decision->preview->state),
                       decision->preview->version, lines_text(decision->preview->lines));
    case NEED_PLACES:
        text = "locate";
        for (size_t i = 0; i < decision->places.count; i++)
            text = text_of("%s %s@%s", text, decision->places.items[i].sku,
                           decision->places.items[i].warehouse);
    }
    return text;
}

static const char *answer_text(const struct decision *decision)
{
    const struct status *refusal = &decision->refusal;
    const char *text = "";
    for (const struct event *event = decision->events;
         event < decision->events + decision->event_count; event++)
        text = joined(text, ", ",
                      text_of("%s %s", after(event_routing_key(event->kind), "order."),
                              enum_name(&ls__order_state__descriptor, event->order.state)));
    for (size_t i = 0; i < decision->refused_holds.count; i++)
        text = joined(text, ", ", text_of("refuses %s", decision->refused_holds.items[i]));
    text = joined(text, ", ", need_text(decision));
    if (refusal->code != CODE_OK)
        text = joined(text, ", ", *refusal->reason ? refusal->reason : code_name(refusal->code));
    return *text ? joined(text, " ", shortages_text(decision->shortages)) : "OK";
}

static const char *journal_text(const struct decision *decision)
{
    const char *text = "";
    for (size_t i = 0; i < decision->entry_count; i++)
        text = joined(text, ", ", entry_text(&decision->entries[i]));
    if (*text)
        return joined(text, ", ", decision->needs_reminder ? "" : "but no reminder");
    return decision->needs_reminder ? "reminder" : "";
}

static void expect_if_given(const char *name, const char *actual, const char *expected)
{
    if (expected)
        expect_text(name, actual, expected);
}

void expect_story(const struct story *story)
{
    struct arena arena = {0};
    struct decision decision = story_play(&arena, story->commands);
    const struct order *order = &decision.order;
    struct standing standing = order_standing(order);
    expect_text(story->name, answer_text(&decision), story->answer);
    expect_if_given(story->name, journal_text(&decision), story->journal);
    expect_if_given(story->name, allocations_text(order->allocations), story->allocations);
    expect_if_given(story->name, lines_text(order->lines), story->lines);
    expect_if_given(story->name,
                    text_of("%" PRId64 " of %" PRId64 " paid%s", order->paid_total, order->total,
                            order_is_owing(order) ? ", owing" : ""),
                    story->money);
    expect_if_given(story->name,
                    text_of("%s %" PRId64,
                            enum_name(&ls__verdict__descriptor, standing_verdict(standing)),
                            standing_journal_length(standing)),
                    story->verdict);
    arena_clear(&arena);
}
