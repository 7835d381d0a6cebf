#include "lib/runtime/recovery.h"

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/metrics.h"
#include "lib/db/query.h"
#include "lockstock/rpc/v1/recovery.pb-c.h"

enum { MAX_NAME_SIZE = 64 };

#define INSERT_RECOVERY                                                                            \
    "INSERT INTO recoveries (name, closed_at_ms, is_finished) VALUES (?, " DB_NOW_SQL ", 0)"       \
    " ON DUPLICATE KEY UPDATE "

static const struct metric recovering = {"lockstock_recovering", METRIC_GAUGE,
                                         "Whether the service is closed for a recovery."};

static const char *wanted_name = "";
static _Atomic int64_t open_until_ms;

static bool validate_name(G_GNUC_UNUSED struct arena *arena, const char *name,
                          struct status *status)
{
    bool is_plain = strlen(name) <= MAX_NAME_SIZE;
    for (const char *at = name; *at; at++)
        is_plain &= g_ascii_isgraph(*at) != 0;
    return is_plain ||
           status_invalid(status, "must be up to %d printable ASCII characters, with no spaces",
                          MAX_NAME_SIZE);
}

struct setting recovery_setting(void)
{
    return (struct setting){"recovery",
                            SETTING_TEXT,
                            &wanted_name,
                            "NAME",
                            "after a loss of data: a new name keeps checkout closed until "
                            "lockstock recover --finish",
                            .validate = validate_name};
}

/* The setting closes the service even before its name is stored. */
static bool read_rows(db *db, struct recovery *recovery, bool *is_name_new)
{
    int64_t asked_at_ms = clock_now_ms();
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT name, closed_at_ms, is_finished FROM recoveries"
                   " WHERE NOT is_finished OR name = ? ORDER BY closed_at_ms",
                   DB_ARGS(DB_TEXT(wanted_name))))
        return false;
    *recovery = (struct recovery){""};
    *is_name_new = *wanted_name;
    for (size_t i = 0; i < rows.count; i++) {
        const struct bytes *row = rows.rows[i];
        *is_name_new &= !text_equal(row[0].data, wanted_name);
        if (!db_int(row[2]))
            *recovery = (struct recovery){row[0].data, db_int(row[1])};
    }
    if (*is_name_new)
        recovery->name = wanted_name;
    open_until_ms = *recovery->name ? 0 : asked_at_ms + RECOVERY_TRUST_MS;
    return true;
}

bool recovery_read(db *db, struct recovery *recovery)
{
    bool is_name_new = false;
    return read_rows(db, recovery, &is_name_new);
}

static bool store_and_read(db *db, struct recovery *recovery)
{
    bool is_name_new = false;
    return read_rows(db, recovery, &is_name_new) &&
           (!is_name_new ||
            (db_execute(db, INSERT_RECOVERY "name = name", DB_ARGS(DB_TEXT(wanted_name))) &&
             recovery_read(db, recovery)));
}

static bool is_believed_open(void)
{
    return clock_now_ms() < open_until_ms;
}

bool recovery_is_open(db *db, bool *is_open)
{
    struct recovery recovery = {""};
    bool is_known = is_believed_open() || recovery_read(db, &recovery);
    *is_open = is_known && !*recovery.name;
    return is_known;
}

bool recovery_measure(db *db)
{
    static bool was_closed;
    struct recovery recovery;
    if (!store_and_read(db, &recovery))
        return false;
    bool is_closed = *recovery.name;
    if (is_closed && !was_closed)
        log_warning("closed for a recovery", LOG_TEXT("name", recovery.name));
    if (was_closed && !is_closed)
        log_info("open again");
    was_closed = is_closed;
    metric_set(&recovering, NO_LABELS, is_closed);
    return true;
}

struct entrant {
    struct task task;
    bool is_recovery, is_admitted;
    recovery_next *next;
    void *context;
};

static bool judge_entrants(struct batch *batch)
{
    struct recovery recovery;
    if (!recovery_read(batch->db, &recovery))
        return false;
    bool is_closed = *recovery.name;
    struct status refusal;
    if (is_closed)
        status_set_reason(&refusal, CODE_UNAVAILABLE, "RECOVERING",
                          "the shop is closed while lost data is recovered (%s); send the same "
                          "request again later",
                          recovery.name);
    else
        status_refuse(&refusal, "NOT_RECOVERING",
                      "the request is part of a recovery, but the service is not closed for one");
    for (size_t i = 0; i < batch->count; i++) {
        struct entrant *entrant = CONTAINER_OF(batch->tasks[i], struct entrant, task);
        entrant->is_admitted = entrant->is_recovery == is_closed;
        if (!entrant->is_admitted)
            rpc_prepare_error(entrant->task.call, &refusal);
    }
    return true;
}

static void pass_entrants_on(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        const struct entrant *entrant = CONTAINER_OF(batch->tasks[i], struct entrant, task);
        if (entrant->is_admitted)
            entrant->next(entrant->context, entrant->task.call);
        else
            rpc_finish(entrant->task.call);
    }
}

void recovery_admit(desk *reading, struct rpc_call *call, bool is_recovery, recovery_next *next,
                    void *context)
{
    static const struct step step = {judge_entrants, .then = pass_entrants_on};
    if (!is_recovery && is_believed_open()) {
        next(context, call);
        return;
    }
    struct entrant *entrant = ARENA_NEW(&call->arena, struct entrant);
    *entrant = (struct entrant){{.call = call}, is_recovery, false, next, context};
    desk_take_task(reading, &step, &entrant->task, 1);
}

static bool close_or_open(struct batch *batch)
{
    const Rpc__RecoverRequest *request = batch_request(batch, 0);
    struct recovery recovery;
    if (!store_and_read(batch->db, &recovery))
        return false;
    if (*request->close_as && !*recovery.name &&
        !(db_execute(batch->db,
                     INSERT_RECOVERY "closed_at_ms = VALUE(closed_at_ms), is_finished = 0",
                     DB_ARGS(DB_TEXT(request->close_as))) &&
          recovery_read(batch->db, &recovery)))
        return false;
    /* Not read back: this replica must not believe it before the commit. */
    if (request->open &&
        !db_execute(batch->db, "UPDATE recoveries SET is_finished = ?", DB_ARGS(DB_INT(true))))
        return false;
    Rpc__Recovery reply = RPC__RECOVERY__INIT;
    reply.name = request->open ? "" : recovery.name;
    reply.closed_at_ms = request->open ? 0 : recovery.closed_at_ms;
    return batch_reply(batch, 0, &reply.base);
}

void recovery_take_call(desk *writing, struct rpc_call *call)
{
    static const struct step step = {close_or_open, .is_alone = true};
    const Rpc__RecoverRequest *request = call->request;
    struct status fault;
    desk_take_if(
        (validate_name(NULL, request->close_as, &fault) || status_prefix(&fault, "close_as ")) &&
            (!*request->close_as || !request->open ||
             status_invalid(&fault, "close_as and open exclude each other")),
        &fault, writing, &step, call, 1);
}
