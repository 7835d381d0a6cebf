#pragma once

/* Calls a service. Replies stay JSON, so a newer server's fields and states reach the user. */

#include "services/cli/cli.h"

#define ORDER_METHOD(name) "lockstock.v1.OrderService/" name
#define STOCK_METHOD(name) "lockstock.v1.StockService/" name

/* Prints a reply's body for people. */
typedef void reply_view(struct cli *cli, const json_t *reply);

/* The service that has this method. What both have, such as Health, goes to the order service. */
enum peer request_peer(const char *method);

/* These return the reply's body, in `arena`, or NULL after leaving the failure in `cli`. */
json_t *request_send(struct cli *cli, struct arena *arena, const char *method,
                     const ProtobufCMessage *request);
json_t *request_send_packed(struct cli *cli, struct arena *arena, enum peer peer,
                            const char *method, struct bytes body);

/* Prints `reply` as JSON or through `view`, or the failure if it is NULL. */
enum exit_status request_show(struct cli *cli, const json_t *reply, reply_view *view);
/* Sends and shows: the whole of most commands. */
enum exit_status request_run(struct cli *cli, const char *method, const ProtobufCMessage *request,
                             reply_view *view);
