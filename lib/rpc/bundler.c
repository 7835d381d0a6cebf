#include "lib/rpc/bundler.h"

#include "lib/base/burst.h"
#include "lib/rpc/bundle.h"

/* A bundle is given up at the last of its deadlines, so they must be as good as the same. */
enum { DEADLINE_SLACK_MS = 20 };

struct sent_bundle {
    /* First, so that its callbacks find the bundle. */
    struct exchange exchange;
    /* For the members that a last reply leaves open. */
    struct status failure;
    size_t count;
    /* NULL once it has had its answer. */
    struct exchange *members[];
};

static nng_msg *request_message(const struct bundle_request *request)
{
    struct encoder encoder;
    encoder_open(&encoder);
    bundle_write_request(&encoder, request);
    return transport_message(&encoder);
}

static void end_member(struct sent_bundle *bundle, size_t index, struct bytes reply,
                       const struct status *failure)
{
    struct exchange *member = g_steal_pointer(&bundle->members[index]);
    if (!member)
        return;
    member->carrier = bundle->exchange.carrier;
    member->done(member, reply, failure);
}

static nng_msg *take_answers(struct exchange *exchange, struct bytes message)
{
    struct sent_bundle *bundle = (struct sent_bundle *)exchange;
    struct bundle_reply reply;
    struct status refusal;
    if (!bundle_read_reply(message, &reply, &refusal)) {
        /* That is no verdict on any one call. */
        bundle->failure = refusal;
        if (!code_is_retryable(refusal.code))
            status_set(&bundle->failure, CODE_UNAVAILABLE, "%s did not take a bundle of calls: %s",
                       endpoint_url(exchange->carrier), refusal.message);
        return NULL;
    }
    for (size_t i = 0; i < reply.count; i++)
        if (reply.answers[i].index < bundle->count)
            end_member(bundle, reply.answers[i].index, reply.answers[i].reply, NULL);
    return reply.rest ? request_message(&(struct bundle_request){.rest = reply.rest}) : NULL;
}

static void end_bundle(struct exchange *exchange, G_GNUC_UNUSED struct bytes last_reply,
                       const struct status *failure)
{
    struct sent_bundle *bundle = (struct sent_bundle *)exchange;
    for (size_t i = 0; i < bundle->count; i++)
        end_member(bundle, i, (struct bytes){0}, failure ? failure : &bundle->failure);
    g_free(bundle);
}

/* How many of the exchanges, from this one on, can share a message. */
static size_t count_alike(const GList *link)
{
    int64_t earliest_ms = INT64_MAX;
    int64_t latest_ms = 0;
    size_t count = 0;
    for (size_t size = 0; link && count < BUNDLE_MAX_CALLS; link = link->next, count++) {
        const struct exchange *exchange = link->data;
        size += nng_msg_len(exchange->request);
        earliest_ms = MIN(earliest_ms, exchange->deadline_ms);
        latest_ms = MAX(latest_ms, exchange->deadline_ms);
        if (size > BUNDLE_MAX_SIZE || latest_ms - earliest_ms > DEADLINE_SLACK_MS)
            break;
    }
    return count;
}

static struct exchange *make_bundle(GQueue *exchanges, size_t count)
{
    struct sent_bundle *bundle = g_malloc(sizeof *bundle + count * sizeof(struct exchange *));
    *bundle = (struct sent_bundle){{.done = end_bundle, .follow_up = take_answers},
                                   {CODE_UNAVAILABLE, "", "the server left the call unanswered"},
                                   count};
    struct bundle_request request = {.count = count};
    for (size_t i = 0; i < count; i++) {
        struct exchange *member = bundle->members[i] = g_queue_pop_head_link(exchanges)->data;
        request.calls[i] = transport_bytes(member->request);
        bundle->exchange.deadline_ms = MAX(bundle->exchange.deadline_ms, member->deadline_ms);
    }
    bundle->exchange.request = request_message(&request);
    for (size_t i = 0; i < count; i++)
        nng_msg_free(g_steal_pointer(&bundle->members[i]->request));
    return &bundle->exchange;
}

static void send_together(void *pool, GQueue exchanges)
{
    while (exchanges.head) {
        size_t count = count_alike(exchanges.head);
        pool_send(pool, count > 1 ? make_bundle(&exchanges, count)
                                  : g_queue_pop_head_link(&exchanges)->data);
    }
}

void bundler_send(pool *pool, struct exchange *exchange)
{
    exchange->link = (GList){exchange};
    burst_add(send_together, pool, &exchange->link);
}
