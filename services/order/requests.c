#include "services/order/requests.h"

#include "lib/codec/stored.h"
#include "proto/contract/fields.h"
#include "proto/contract/goods_codec.h"

/* Without `recovery`, so that the shop's own late repeat finds a change that was sent again. */
static struct bytes fingerprint(struct arena *arena, const ProtobufCMessage *request)
{
    const ProtobufCMessageDescriptor *type = request->descriptor;
    ProtobufCMessage *plain = arena_copy(arena, request, type->sizeof_message);
    G_STRUCT_MEMBER(protobuf_c_boolean, plain,
                    protobuf_c_message_descriptor_get_field_by_name(type, "recovery")->offset) =
        false;
    return stored_fingerprint(arena, plain);
}

bool read_submit(struct arena *arena, const void *message, struct command *command,
                 struct status *status)
{
    const Ls__SubmitRequest *request = message;
    struct content content = {lines_from_wire(arena, request->lines, request->n_lines),
                              request->customer_id,
                              request->currency,
                              request->note,
                              request->pay_window_ms,
                              {request->warehouses, request->n_warehouses}};
    *command = (struct command){COMMAND_SUBMIT, request->order_id,
                                .content = arena_copy(arena, &content, sizeof content),
                                request->pay_window_ms};
    int64_t total = 0;
    return field_validate_id("order_id", request->order_id, status) &&
           field_validate_lines("lines", request->lines, request->n_lines, 1, status) &&
           field_validate_optional_id("customer_id", request->customer_id, status) &&
           field_validate_optional_id("currency", request->currency, status) &&
           field_validate_note("note", request->note, status) &&
           (request->pay_window_ms == 0 ||
            field_validate_range("pay_window_ms", request->pay_window_ms, LIMIT_LEAST_PAY_WINDOW_MS,
                                 LIMIT_PAY_WINDOW_MS, status)) &&
           field_validate_warehouses(request->warehouses, request->n_warehouses, status) &&
           order_total(content.lines, &total, status) &&
           order_require_steady_skus(&content.lines, 1, status);
}

bool read_pay(G_GNUC_UNUSED struct arena *arena, const void *message, struct command *command,
              struct status *status)
{
    const Ls__PayRequest *request = message;
    *command = (struct command){COMMAND_PAY, request->order_id, request->payment_id,
                                .revives = request->revive};
    return field_validate_id("order_id", request->order_id, status) &&
           field_validate_id("payment_id", request->payment_id, status);
}

bool read_extend(G_GNUC_UNUSED struct arena *arena, const void *message, struct command *command,
                 struct status *status)
{
    const Ls__ExtendRequest *request = message;
    *command =
        (struct command){COMMAND_EXTEND, request->order_id, .time_ms = request->expires_at_ms};
    return field_validate_id("order_id", request->order_id, status) &&
           (request->expires_at_ms > 0 ||
            status_invalid(status, "expires_at_ms is required, in Unix milliseconds"));
}

bool read_confirm(G_GNUC_UNUSED struct arena *arena, const void *message, struct command *command,
                  struct status *status)
{
    const Ls__ConfirmRequest *request = message;
    *command = (struct command){COMMAND_CONFIRM, request->order_id};
    return field_validate_id("order_id", request->order_id, status);
}

bool read_cancel(G_GNUC_UNUSED struct arena *arena, const void *message, struct command *command,
                 struct status *status)
{
    const Ls__CancelRequest *request = message;
    *command = (struct command){COMMAND_CANCEL, request->order_id, request->change_id,
                                .reason = request->reason};
    return field_validate_id("order_id", request->order_id, status) &&
           field_validate_optional_id("change_id", request->change_id, status) &&
           field_validate_note("reason", request->reason, status);
}

static bool validate_part(const char *field, size_t index, struct part part, struct status *status)
{
    return (field_validate_sku("sku", part.sku, status) &&
            field_validate_range("quantity", part.quantity, 1, LIMIT_QUANTITY, status) &&
            field_validate_optional_id("warehouse", part.warehouse, status) &&
            field_validate_range("damaged", part.damaged, 0, part.quantity, status)) ||
           status_prefix(status, "%s[%zu].", field, index);
}

static bool validate_parts(struct parts parts, size_t least, struct status *status)
{
    if (!field_validate_count("lines", parts.count, least, LIMIT_LINES, status))
        return false;
    for (size_t i = 0; i < parts.count; i++)
        if (!validate_part("lines", i, parts.items[i], status))
            return false;
    return true;
}

bool read_amend(struct arena *arena, const void *message, struct command *command,
                struct status *status)
{
    const Ls__AmendRequest *request = message;
    if (!field_validate_id("order_id", request->order_id, status) ||
        !field_validate_id("change_id", request->change_id, status) ||
        !field_validate_lines("add", request->add, request->n_add, 0, status) ||
        !field_validate_count("remove", request->n_remove, 0, LIMIT_LINES, status) ||
        !field_validate_range("if_version", request->if_version, 0, LIMIT_AMOUNT, status) ||
        !field_validate_note("reason", request->reason, status))
        return false;
    struct lines remove = {ARENA_ARRAY(arena, struct line, request->n_remove), request->n_remove};
    for (size_t i = 0; i < remove.count; i++) {
        const Ls__Removal *each = request->remove[i];
        if (!validate_part("remove", i, (struct part){each->sku, each->quantity, ""}, status))
            return false;
        remove.items[i] = (struct line){each->sku, each->quantity, .reference = ""};
    }
    *command = (struct command){COMMAND_AMEND,
                                request->order_id,
                                request->change_id,
                                fingerprint(arena, &request->base),
                                request->reason,
                                .add = lines_from_wire(arena, request->add, request->n_add),
                                remove,
                                request->if_version};
    return request->n_add + request->n_remove > 0 ||
           status_invalid(status, "add and remove are both empty");
}

bool read_ship(struct arena *arena, const void *message, struct command *command,
               struct status *status)
{
    const Ls__ShipRequest *request = message;
    struct parts parts = {ARENA_ARRAY(arena, struct part, request->n_lines), request->n_lines};
    for (size_t i = 0; i < parts.count; i++)
        parts.items[i] = (struct part){request->lines[i]->sku, request->lines[i]->quantity,
                                       request->lines[i]->warehouse};
    *command = (struct command){COMMAND_SHIP,           request->order_id,
                                request->change_id,     .tracking = request->tracking,
                                request->shipped_at_ms, .parts = parts};
    if (*request->change_id)
        command->fingerprint = fingerprint(arena, &request->base);
    return field_validate_id("order_id", request->order_id, status) &&
           field_validate_optional_id("change_id", request->change_id, status) &&
           (parts.count == 0 || *request->change_id ||
            status_invalid(
                status,
                "change_id is required with lines, so that a repeat ships nothing twice")) &&
           validate_parts(parts, 0, status) &&
           field_validate_label("tracking", request->tracking, status);
}

bool read_return(struct arena *arena, const void *message, struct command *command,
                 struct status *status)
{
    const Ls__ReturnRequest *request = message;
    struct parts parts = {ARENA_ARRAY(arena, struct part, request->n_lines), request->n_lines};
    for (size_t i = 0; i < parts.count; i++) {
        const Ls__ReturnLine *each = request->lines[i];
        parts.items[i] = (struct part){each->sku, each->quantity, each->warehouse, each->damaged};
    }
    *command = (struct command){COMMAND_RETURN,     request->order_id,
                                request->change_id, fingerprint(arena, &request->base),
                                request->reason,    .time_ms = request->returned_at_ms,
                                .parts = parts};
    return field_validate_id("order_id", request->order_id, status) &&
           field_validate_id("change_id", request->change_id, status) &&
           validate_parts(parts, 1, status) &&
           field_validate_note("reason", request->reason, status);
}

bool validate_list(const Ls__ListOrdersRequest *request, struct status *status)
{
    return field_validate_optional_id("customer_id", request->customer_id, status) &&
           field_validate_optional_id("warehouse", request->warehouse, status) &&
           field_validate_range("created_from_ms", request->created_from_ms, 0, LIMIT_AMOUNT,
                                status) &&
           field_validate_range("created_before_ms", request->created_before_ms, 0, LIMIT_AMOUNT,
                                status);
}

static bool validate_progress(const Ls__Progress *progress, struct status *status)
{
    for (size_t i = 0; i < progress->n_holds; i++)
        if (!field_validate_hold("name", progress->holds[i]->name, status))
            return status_prefix(status, "holds[%zu].", i);
    return field_validate_id("order_id", progress->order_id, status) &&
           field_validate_range("applied", progress->applied, 0, LIMIT_AMOUNT, status) &&
           field_validate_count("holds", progress->n_holds, 0, LIMIT_HOLDS + 1, status);
}

bool validate_resolve(const Ls__ResolveRequest *request, struct status *status)
{
    if (!field_validate_ids("order_ids", request->order_ids, request->n_order_ids, LIMIT_KEYS,
                            status) ||
        !field_validate_count("progress", request->n_progress, 0, request->n_order_ids, status))
        return false;
    for (size_t i = 0; i < request->n_progress; i++)
        if (!validate_progress(request->progress[i], status))
            return status_prefix(status, "progress[%zu].", i);
    return true;
}
