#pragma once

/* Calls the services. Replies stay JSON, so a newer server's fields and states reach the user. */

#include "services/cli/cli.h"

#define ORDER_METHOD(name) "lockstock.v1.OrderService/" name
#define STOCK_METHOD(name) "lockstock.v1.StockService/" name
/* An arena that ends with `outer` at the latest. */
#define INNER_ARENA(outer)                                                                         \
    arena_adopt(outer, ARENA_NEW(outer, struct arena), (GDestroyNotify)arena_clear)

struct request {
    enum peer peer;
    const char *method;
    json_t *body;
    /* Optional, in place of the peer's usual one. */
    rpc_client *client;
    /* Set by sending. Its `status` says how it went. */
    struct rpc_outcall call;
};

/* The service that has this method. What both have, such as Health, goes to the order service. */
enum peer request_peer(const char *method);
/* Sends all at once, and waits for their answers, which belong to `arena`. */
void request_send_all(struct cli *cli, struct arena *arena, struct request *requests, size_t count);
/* These return the reply, or NULL after leaving the failure in `cli`. */
json_t *request_reply(struct cli *cli, const struct request *request);
json_t *request_send(struct cli *cli, struct arena *arena, const char *method, json_t *body);
/* The levels of these SKUs, however many they are. */
json_t *request_levels(struct cli *cli, struct arena *arena, const json_t *skus);
/* By the clock that dates movements, which is that of the stock service's database. */
bool request_stock_time(struct cli *cli, int64_t *now_ms);

/* Prints `reply` as JSON or through the command's view, or the failure if it is NULL. */
enum exit_status request_show(struct cli *cli, const json_t *reply);
/* Sends `cli->given` to the command's method, and shows the reply. */
enum exit_status request_run(struct cli *cli);
