#include "services/cli/audit/records.h"

#include "lib/base/thread.h"
#include "lib/codec/decode.h"
#include "proto/contract/limits.h"

/* What the replies of both lists have. */
struct rows {
    void *const *messages;
    size_t count;
    const char *const *damaged_ids;
    size_t damaged_count;
    const char *next_token;
};

struct record_type {
    const char *list_method, *get_method, *damage;
    const ProtobufCMessageDescriptor *page, *message;
    struct rows (*rows_of)(const void *page);
    size_t id_offset;
};

static struct rows orders_of(const void *page)
{
    const Ls__ListOrdersResponse *reply = page;
    return (struct rows){(void *const *)reply->orders, reply->n_orders, reply->damaged_ids,
                         reply->n_damaged_ids, reply->next_page_token};
}

static struct rows reservations_of(const void *page)
{
    const Ls__ListReservationsResponse *reply = page;
    return (struct rows){(void *const *)reply->reservations, reply->n_reservations,
                         reply->damaged_ids, reply->n_damaged_ids, reply->next_page_token};
}

const struct record_type order_records = {
    .list_method = ORDER_METHOD("List"),
    .get_method = ORDER_METHOD("Get"),
    .damage = "its row cannot be read",
    .page = &ls__list_orders_response__descriptor,
    .message = &ls__order__descriptor,
    .rows_of = orders_of,
    .id_offset = offsetof(Ls__Order, order_id),
};

const struct record_type reservation_records = {
    .list_method = STOCK_METHOD("ListReservations"),
    .get_method = STOCK_METHOD("GetReservation"),
    .damage = "its reservation cannot be read",
    .page = &ls__list_reservations_response__descriptor,
    .message = &ls__reservation__descriptor,
    .rows_of = reservations_of,
    .id_offset = offsetof(Ls__Reservation, order_id),
};

void records_report_damaged(struct audit *audit, const struct record_type *type, const char *id)
{
    struct arena *arena = &audit->cli->arena;
    if (g_hash_table_add(audit->damaged,
                         (void *)arena_printf(arena, "%s %s", type->message->short_name, id)))
        audit->report(audit, "DAMAGED", json_build(arena, "{ss}", "order_id", id), type->damage,
                      REMEDY_PERSON);
}

/* The reply of a call that has ended, or NULL if its `status` says why not. */
static void *decode_reply(struct rpc_outcall *call, const ProtobufCMessageDescriptor *type)
{
    if (call->status.code != CODE_OK)
        return NULL;
    struct status fault;
    struct document document;
    void *reply = NULL;
    if (document_open(&document, call->envelope, DOCUMENT_MAX_VALUES, &fault)) {
        reply = decode_object(call->arena, type, document_find(&document.root, "body"),
                              DECODE_TOLERANT, &fault);
        document_close(&document);
    }
    if (!reply)
        status_set(&call->status, CODE_UNKNOWN, "cannot read the reply: %s", fault.message);
    return reply;
}

GHashTable *records_get(struct audit *audit, struct arena *arena, const struct record_type *type,
                        const GPtrArray *ids)
{
    struct request *requests = ARENA_ARRAY(arena, struct request, ids->len);
    for (size_t i = 0; i < ids->len; i++)
        requests[i] = (struct request){request_peer(type->get_method), type->get_method,
                                       json_build(arena, "{ss}", "order_id", ids->pdata[i])};
    request_send_all(audit->cli, arena, requests, ids->len);
    GHashTable *records = arena_map(arena);
    for (size_t i = 0; i < ids->len; i++) {
        void *record = decode_reply(&requests[i].call, type->message);
        enum code code = requests[i].call.status.code;
        if (record || code == CODE_NOT_FOUND) {
            g_hash_table_insert(records, ids->pdata[i], record);
        } else if (code == CODE_DATA_LOSS) {
            records_report_damaged(audit, type, ids->pdata[i]);
        } else {
            request_reply(audit->cli, &requests[i]);
            return NULL;
        }
    }
    return records;
}

struct scan {
    struct audit *audit;
    const struct record_type *type;
    /* The page in use. */
    struct arena *arena;
    struct rows rows;
    size_t next_row;
    /* The page after it, which is the reader's until that is joined. */
    bool has_next_page;
    pthread_t reader;
    struct arena *next_arena;
    struct request request;
};

static void *read_page(void *context)
{
    scan *scan = context;
    request_send_all(scan->audit->cli, scan->next_arena, &scan->request, 1);
    return decode_reply(&scan->request.call, scan->type->page);
}

static void read_ahead(scan *scan, const char *token)
{
    const char *method = scan->type->list_method;
    arena_clear(scan->next_arena);
    scan->request = (struct request){request_peer(method), method,
                                     json_build(scan->next_arena, "{sb si ss}", "by_id", true,
                                                "page_size", LIMIT_PAGE_SIZE, "page_token", token)};
    scan->reader = thread_start("scan", read_page, scan);
    scan->has_next_page = true;
}

static const void *await_page(scan *scan)
{
    void *page = NULL;
    if (scan->has_next_page)
        pthread_join(scan->reader, &page);
    scan->has_next_page = false;
    return page;
}

static void end_scan(void *scan)
{
    await_page(scan);
}

scan *scan_begin(struct audit *audit, struct arena *arena, const struct record_type *type)
{
    /* Here, since a reader must change nothing in `cli`. */
    if (!cli_client(audit->cli, request_peer(type->list_method)))
        return NULL;
    scan *scan = ARENA_NEW(arena, struct scan);
    *scan = (struct scan){audit, type, INNER_ARENA(arena), .next_arena = INNER_ARENA(arena)};
    read_ahead(scan, "");
    return arena_adopt(arena, scan, end_scan);
}

static bool turn_page(scan *scan)
{
    const void *page = await_page(scan);
    if (!page) {
        request_reply(scan->audit->cli, &scan->request);
        return false;
    }
    struct arena *used = scan->arena;
    scan->arena = scan->next_arena;
    scan->next_arena = used;
    scan->rows = scan->type->rows_of(page);
    scan->next_row = 0;
    if (*scan->rows.next_token)
        read_ahead(scan, scan->rows.next_token);
    for (size_t i = 0; i < scan->rows.damaged_count; i++)
        records_report_damaged(scan->audit, scan->type, scan->rows.damaged_ids[i]);
    return true;
}

bool scan_next(scan *scan, struct record *record)
{
    while (scan->next_row == scan->rows.count && scan->has_next_page)
        if (!turn_page(scan))
            return false;
    *record = (struct record){0};
    if (scan->next_row < scan->rows.count) {
        void *message = scan->rows.messages[scan->next_row++];
        *record =
            (struct record){G_STRUCT_MEMBER(const char *, message, scan->type->id_offset), message};
    }
    return true;
}
