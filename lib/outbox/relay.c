#include "lib/outbox/relay.h"

#include "lib/base/backoff.h"
#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/ticker.h"
#include "lib/db/query.h"
#include "lib/outbox/merge.h"

enum {
    MAX_ENTRIES = 128,
    MAX_SIZE = 4 * 1024 * 1024,
    /* A lease, not a row lock, keeps other replicas off an entry, so that no transaction stays open
     * while the broker is asked. */
    LEASE_MS = 5000,
    /* A message that one full queue refuses reaches all other queues again at each try. So the
     * pause doubles, up to about five minutes. */
    MAX_DOUBLINGS = 6,
    /* Lets entries gather, so that a round's commits are shared by many. */
    GAP_MS = 100,
    POLL_MS = 1000,
    RETRY_FIRST_MS = 100,
    RETRY_CAP_MS = 3000,
};

struct relay {
    const struct mq_source *broker;
    db *db;
    mq *mq;
    ticker *ticker;
    struct backoff backoff;
};

struct round {
    struct mq_message messages[MAX_ENTRIES];
    struct db_value ids[MAX_ENTRIES];
    size_t count;
    bool has_more;
};

struct outcome {
    struct db_value confirmed[MAX_ENTRIES], refused[MAX_ENTRIES];
    size_t confirmed_count, refused_count;
};

/* There is no cursor: an entry with a lower id can commit after one with a higher. Entries
 * that were never tried go first, so that those which the broker refuses hold up no others. */
static bool claim(db *db, void *context)
{
    struct round *round = context;
    struct db_rows rows;
    int64_t now_ms = 0;
    db_waive_durability(db);
    if (!db_now(db, &now_ms) ||
        !db_select_some(db, &rows, MAX_SIZE,
                        "SELECT id, exchange, routing_key, is_mandatory, expiration_ms, body"
                        " FROM outbox FORCE INDEX (by_lease) WHERE leased_until_ms <= ?"
                        " ORDER BY leased_until_ms, id LIMIT ? FOR UPDATE SKIP LOCKED",
                        DB_ARGS(DB_INT(now_ms), DB_INT(MAX_ENTRIES))))
        return false;
    round->count = rows.count;
    round->has_more = rows.is_cut || rows.count == MAX_ENTRIES;
    for (size_t i = 0; i < rows.count; i++) {
        const struct bytes *row = rows.rows[i];
        round->ids[i] = DB_INT(db_int(row[0]));
        round->messages[i] =
            (struct mq_message){row[1].data, row[2].data, row[5], .expiration_ms = db_int(row[4]),
                                .is_mandatory = db_int(row[3]) != 0};
    }
    /* This commit also makes the entries' own durable before anyone hears of them. */
    return rows.count == 0 ||
           db_execute(db,
                      "UPDATE outbox FORCE INDEX (PRIMARY) SET leased_until_ms = ? WHERE id IN ?",
                      DB_ARGS(DB_INT(now_ms + LEASE_MS), DB_LIST(round->ids, round->count)));
}

/* Deletes the confirmed entries. Any other is published again when its lease ends. A queue that
 * is changing its leader refuses too, so only an event that is refused again and again waits
 * longer. A reminder never does, since it goes to one queue. */
static bool conclude(db *db, void *context)
{
    const struct outcome *outcome = context;
    db_waive_durability(db);
    return (outcome->confirmed_count == 0 ||
            db_execute(db, "DELETE outbox FROM outbox FORCE INDEX (PRIMARY) WHERE id IN ?",
                       DB_ARGS(DB_LIST(outcome->confirmed, outcome->confirmed_count)))) &&
           (outcome->refused_count == 0 ||
            db_execute(db,
                       "UPDATE outbox FORCE INDEX (PRIMARY) SET leased_until_ms = leased_until_ms"
                       " + ? * ((1 << refusals) - 1), refusals = LEAST(refusals + 1, ?)"
                       " WHERE id IN ? AND NOT is_mandatory",
                       DB_ARGS(DB_INT(LEASE_MS), DB_INT(MAX_DOUBLINGS),
                               DB_LIST(outcome->refused, outcome->refused_count))));
}

/* Returns whether the connection is still good. */
static bool publish(relay *relay, struct round *round, struct status *status)
{
    struct merged merged = merge_messages(db_arena(relay->db), round->messages, round->count);
    bool is_published = mq_publish(relay->mq, merged.messages, merged.count, status);
    struct outcome outcome = {0};
    for (size_t i = 0; i < round->count; i++) {
        const struct mq_message *carrier = &merged.messages[merged.carriers[i]];
        if (carrier->is_confirmed)
            outcome.confirmed[outcome.confirmed_count++] = round->ids[i];
        else if (carrier->is_refused)
            outcome.refused[outcome.refused_count++] = round->ids[i];
    }
    db_transact(relay->db, conclude, &outcome, clock_now_ms() + LEASE_MS);
    if (is_published || status->code != CODE_RESOURCE_EXHAUSTED)
        return is_published;
    log_warning("cannot publish the outbox", LOG_TEXT("cause", status->message));
    return true;
}

static bool reach_broker(relay *relay, bool *is_blocked, struct status *status)
{
    if (!relay->mq) {
        relay->mq = mq_open(relay->broker, status);
        if (!relay->mq)
            return false;
        log_info("broker ready");
    }
    return mq_attend(relay->mq, is_blocked, status);
}

/* The next connection declares the topology again, which also cures a returned message. */
static struct pause give_up_connection(relay *relay, const struct status *status)
{
    log_warning("cannot publish the outbox", LOG_TEXT("cause", status->message));
    mq_close(g_steal_pointer(&relay->mq));
    return pause_for(backoff_next_ms(&relay->backoff));
}

static struct pause tick(void *context)
{
    relay *relay = context;
    struct status status;
    struct round round;
    bool is_blocked = false;
    bool is_reached = reach_broker(relay, &is_blocked, &status);
    metric_set(&mq_broker_up, NO_LABELS, is_reached && !is_blocked);
    if (!is_reached)
        return give_up_connection(relay, &status);
    if (is_blocked || !db_transact(relay->db, claim, &round, clock_now_ms() + LEASE_MS))
        return pause_for(POLL_MS);

    if (round.count > 0 && !publish(relay, &round, &status))
        return give_up_connection(relay, &status);
    backoff_reset(&relay->backoff);
    return round.has_more ? pause_for(0) : (struct pause){GAP_MS, POLL_MS};
}

relay *relay_start(struct db_source *database, const struct mq_source *broker)
{
    relay *relay = g_new(struct relay, 1);
    *relay = (struct relay){broker, db_new(database, DB_FOR_BACKGROUND),
                            .backoff = {RETRY_FIRST_MS, RETRY_CAP_MS}};
    relay->ticker = ticker_start("relay", tick, relay);
    return relay;
}

void relay_wake(relay *relay)
{
    ticker_wake(relay->ticker);
}

void relay_free(relay *relay)
{
    if (!relay)
        return;
    ticker_free(relay->ticker);
    mq_close(relay->mq);
    db_free(relay->db);
    g_free(relay);
}
