/* Pings the stock service all the time, to know whether this replica can use it, and how far the
 * clocks of the two databases are apart. */

#include "lib/base/clock.h"
#include "lib/base/thread.h"
#include "lib/db/query.h"
#include "lockstock/v1/stock.pb-c.h"
#include "services/order/service.h"
#include "services/order/store/clock.h"

enum { PERIOD_MS = 1000, RETRY_MS = 200, TIMEOUT_MS = 2000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct status latest_outcome = {CODE_UNAVAILABLE, "", "it has not answered yet"};

static bool ping(db *db, void *stock)
{
    int64_t before_ms = 0;
    int64_t after_ms = 0;
    if (!db_now(db, &before_ms))
        return false;
    struct rpc_outcall call = {db_arena(db), clock_now_ms() + TIMEOUT_MS};
    Ls__PingRequest request = LS__PING_REQUEST__INIT;
    ls__stock_service__ping(rpc_client_stub(stock), &request, NULL, &call);
    pthread_mutex_lock(&mutex);
    latest_outcome = call.status;
    pthread_mutex_unlock(&mutex);
    const Ls__PingResponse *reply = call.reply;
    /* The other clock was read between our two readings, each of which is cut to a millisecond. */
    return reply && db_now(db, &after_ms) &&
           order_store_bound_clock_offset(db, reply->now_ms - after_ms - 1,
                                          reply->now_ms - before_ms + 1);
}

static struct pause tick(db *db, void *stock)
{
    return pause_for(db_read(db, ping, stock, clock_now_ms() + TIMEOUT_MS) ? PERIOD_MS : RETRY_MS);
}

void stock_watch_start(struct storage *storage, rpc_client *stock)
{
    storage_add_chore(storage, "stock-watch", DB_FOR_BACKGROUND, tick, stock);
}

const char *stock_watch_fault(struct arena *arena)
{
    pthread_mutex_lock(&mutex);
    struct status outcome = latest_outcome;
    pthread_mutex_unlock(&mutex);
    return outcome.code == CODE_OK
               ? ""
               : arena_printf(arena, "%s: %s", code_name(outcome.code), outcome.message);
}
