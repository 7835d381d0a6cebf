/* A client's call, which follows the rules' needs as services/order/flow does. */

#include "proto/contract/goods_codec.h"
#include "tests/simulation/world.h"

static void decide(struct message *call);

static void lock(struct message *call)
{
    struct findings *findings = &call->command.findings;
    struct lock_result result = stock_service_lock(&call->attempt, call->decision);
    if (result.outcome == LOCK_HELD || result.outcome == LOCK_ENDED) {
        call->attempt.has_been_locked = true;
        findings->growth = result.outcome == LOCK_HELD ? GROWTH_LOCKED : GROWTH_ENDED;
        findings->allocations = allocations_from_wire(
            &world.arena, allocations_to_wire(&world.arena, result.allocations),
            result.allocations.count);
    } else if (call->command.kind == COMMAND_PAY) {
        call->attempt.is_short = true;
        findings->obstacle = "stock has refused";
        findings->shortages = result.shortages;
    } else {
        return;
    }
    bag_send(call, decide, 0);
}

static void ask_hook(struct message *call)
{
    static const char *const answers[] = {"silent", "refuses", "approves"};
    int roll = dice_between(0, 11);
    TRACE(call->order, "#%d hook: %s", call->attempt.request->serial, answers[MIN(roll, 2)]);
    if (roll == 0) {
        tally("hook", "silent");
        return;
    }
    if (roll == 1) {
        call->attempt.is_refused_by_hook = true;
        call->command.findings.obstacle = "the hook refused";
    } else {
        call->attempt.approved_version = call->decision->preview->version;
        call->command.findings.approved_version = call->decision->preview->version;
    }
    bag_send(call, decide, 0);
}

static void settle(struct message *call)
{
    struct progress progress = stock_service_settle(call->order, &call->resolution).progress;
    call->command.findings.progress = arena_copy(&world.arena, &progress, sizeof progress);
    bag_send(call, decide, 0);
}

/* Every warehouse exists, but not every level. */
static void locate(struct message *call)
{
    for (size_t i = 0; i < call->decision->places.count; i++) {
        const struct part *place = &call->decision->places.items[i];
        if (*place->sku &&
            !stock_view.has_level[sku_number(place->sku)][warehouse_number(place->warehouse)]) {
            TRACE(call->order, "#%d Locate: UNKNOWN_LEVEL", call->attempt.request->serial);
            tally("Ship", "UNKNOWN_LEVEL");
            return;
        }
    }
    call->command.findings.are_places_known = true;
    bag_send(call, decide, 0);
}

static void decide(struct message *call)
{
    static void (*const next[])(struct message *) = {
        [NEED_SETTLE] = settle, [NEED_LOCK] = lock, [NEED_HOOK] = ask_hook, [NEED_PLACES] = locate};
    call->decision = order_service_decide(call->order, &call->command, &call->attempt);
    if (call->decision->need == NEED_SETTLE)
        call->resolution = order_service_resolution(call->order, call->command.findings.progress,
                                                    call->decision->refused_holds);
    if (call->decision->need != NEED_NOTHING)
        bag_send(call, next[call->decision->need], 0);
}

struct lines lines_of(const struct items *items)
{
    struct lines lines = {ARENA_ARRAY(&world.arena, struct line, REQUEST_ITEMS)};
    for (const struct item *item = items->at; item < items->at + items->count; item++)
        lines.items[lines.count++] = (struct line){sku_names[item->sku], item->quantity,
                                                   item->price, item->sku >= GOODS, ""};
    return lines;
}

static struct parts parts_of(const struct items *items)
{
    struct parts parts = {ARENA_ARRAY(&world.arena, struct part, REQUEST_ITEMS)};
    for (const struct item *item = items->at; item < items->at + items->count; item++)
        parts.items[parts.count++] = (struct part){
            sku_names[item->sku], item->quantity,
            item->warehouse == NONE ? "" : warehouse_names[item->warehouse], item->damaged};
    return parts;
}

struct names buyer_warehouses(const struct buyer *buyer)
{
    struct names warehouses = {ARENA_ARRAY(&world.arena, const char *, WAREHOUSES)};
    for (int i = 0; i < buyer->warehouse_count; i++)
        warehouses.items[warehouses.count++] = warehouse_names[buyer->warehouses[i]];
    return warehouses;
}

const char *buyer_customer_id(const struct buyer *buyer)
{
    return buyer->customer == NONE ? "" : customer_names[buyer->customer];
}

static const struct content *content_of(const struct request *request, const char *note)
{
    struct content content = {
        lines_of(&request->items), buyer_customer_id(&request->buyer), "", note,
        request->time_ms,          buyer_warehouses(&request->buyer)};
    return arena_copy(&world.arena, &content, sizeof content);
}

static struct command command_of(const struct request *request)
{
    static const enum command_kind kinds[METHODS] = {
        COMMAND_SUBMIT, COMMAND_PAY,   COMMAND_EXTEND, COMMAND_CONFIRM,
        COMMAND_CANCEL, COMMAND_AMEND, COMMAND_SHIP,   COMMAND_RETURN};
    const char *serial = arena_printf(&world.arena, "%d", request->serial);
    struct command command = {kinds[request->method],
                              order_ids[request->order],
                              request->id == NONE ? ""
                                                  : arena_printf(&world.arena, "%d", request->id),
                              .reason = "",
                              .tracking = "",
                              .if_version = request->if_version,
                              .revives = request->revives,
                              .has_hook = world.has_hook};
    if (request->id != NONE && request->method != PAY)
        command.fingerprint = bytes_of(serial);
    if (request->method == SUBMIT) {
        command.content = content_of(request, serial);
        command.pay_window_ms = request->time_ms;
    } else if (request->method == AMEND) {
        command.add = lines_of(&request->items);
        command.remove = lines_of(&request->removals);
    } else {
        command.parts = parts_of(&request->items);
        command.time_ms = request->time_ms;
    }
    return command;
}

void call_start(const struct request *request)
{
    struct message call = {.order = request->order,
                           .attempt = {request, now_ms, world.has_hook},
                           .command = command_of(request)};
    bag_send(&call, decide, 0);
}
