#include "lib/rpc/unbundler.h"

#include "lib/base/burst.h"
#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/random.h"

#include <pthread.h>

struct bundle_place {
    GList link;
    struct served_bundle *bundle;
    nng_msg *reply;
};

struct served_bundle {
    unbundler *unbundler;
    /* Its name as a rest, which only the same connection may ask for. */
    uint64_t number;
    uint32_t pipe_id;
    int64_t deadline_ms;
    /* Whether `ticket` is open, or else it is in the list of the unasked, or its client is gone. */
    enum { STARTING, ASKED, UNASKED, ABANDONED } state;
    struct ticket ticket;
    GList link;
    int64_t unasked_since_ms;
    size_t running;
    /* Of the places whose replies wait. */
    GQueue ready;
    struct bundle_place places[];
};

struct unbundler {
    unbundler_start *start;
    void *context;
    pthread_mutex_t mutex;
    uint64_t last_number;
    /* The same bundles, by number and oldest first. */
    GHashTable *unasked_by_number;
    GQueue unasked;
};

unbundler *unbundler_new(unbundler_start *start, void *context)
{
    unbundler *unbundler = g_new(struct unbundler, 1);
    /* Numbers begin anywhere, so that none means another bundle after a restart. */
    *unbundler = (struct unbundler){start, context, PTHREAD_MUTEX_INITIALIZER,
                                    (uint64_t)random_below(UINT32_MAX) << 20U,
                                    g_hash_table_new(g_int64_hash, g_int64_equal)};
    return unbundler;
}

/* From here to `advance`, all need the mutex. */

static void list_as_unasked(struct served_bundle *bundle)
{
    bundle->state = UNASKED;
    bundle->unasked_since_ms = clock_now_ms();
    g_queue_push_tail_link(&bundle->unbundler->unasked, &bundle->link);
    g_hash_table_insert(bundle->unbundler->unasked_by_number, &bundle->number, bundle);
}

static void unlist(struct served_bundle *bundle)
{
    g_queue_unlink(&bundle->unbundler->unasked, &bundle->link);
    g_hash_table_remove(bundle->unbundler->unasked_by_number, &bundle->number);
}

static void drop_first_reply(struct served_bundle *bundle)
{
    const struct bundle_place *place = g_queue_pop_head_link(&bundle->ready)->data;
    listener_drop_reply(bundle->ticket, place->reply);
}

static nng_msg *take_replies(struct served_bundle *bundle)
{
    struct bundle_reply reply = {0};
    size_t size = 0;
    for (const GList *link = bundle->ready.head; link; link = link->next) {
        const struct bundle_place *place = link->data;
        size += nng_msg_len(place->reply);
        if (size > BUNDLE_MAX_SIZE && reply.count > 0)
            break;
        reply.answers[reply.count++] =
            (struct bundle_answer){(size_t)(place - bundle->places), transport_bytes(place->reply)};
    }
    reply.rest = bundle->running + bundle->ready.length > reply.count ? bundle->number : 0;
    struct encoder encoder;
    encoder_open(&encoder);
    bundle_write_reply(&encoder, &reply);
    for (size_t i = 0; i < reply.count; i++)
        drop_first_reply(bundle);
    return transport_message(&encoder);
}

/* Sends or drops what it can, and frees the bundle when nothing is left of it. */
static void advance(struct served_bundle *bundle)
{
    while (bundle->state == ABANDONED && bundle->ready.head)
        drop_first_reply(bundle);
    if (bundle->state == ASKED && bundle->ready.head) {
        listener_send(bundle->ticket, take_replies(bundle));
        list_as_unasked(bundle);
    }
    if (bundle->state == STARTING || bundle->running + bundle->ready.length > 0)
        return;
    if (bundle->state == UNASKED)
        unlist(bundle);
    g_free(bundle);
}

static void abandon_unasked(unbundler *unbundler, int64_t since_ms)
{
    for (struct served_bundle *oldest = NULL; (oldest = g_queue_peek_head(&unbundler->unasked)) &&
                                              oldest->unasked_since_ms <= since_ms;) {
        log_warning("dropped the answers that a client did not ask for");
        unlist(oldest);
        oldest->state = ABANDONED;
        advance(oldest);
    }
}

static void ask(struct served_bundle *bundle, struct ticket ticket)
{
    bundle->state = ASKED;
    bundle->ticket = ticket;
    listener_set_deadline(ticket, bundle->deadline_ms);
    advance(bundle);
}

static void add_replies(void *context, GQueue places)
{
    struct served_bundle *bundle = context;
    unbundler *unbundler = bundle->unbundler;
    pthread_mutex_lock(&unbundler->mutex);
    for (GList *link = NULL; (link = g_queue_pop_head_link(&places)); bundle->running--) {
        struct bundle_place *place = link->data;
        place->reply = listener_keep_reply(bundle->ticket, place->reply);
        g_queue_push_tail_link(&bundle->ready, link);
    }
    advance(bundle);
    pthread_mutex_unlock(&unbundler->mutex);
}

void return_path_answer(struct return_path path, nng_msg *reply)
{
    if (!path.place) {
        listener_answer(path.ticket, reply);
        return;
    }
    path.place->reply = reply;
    burst_add(add_replies, path.place->bundle, &path.place->link);
}

static void refuse(struct ticket ticket, enum code code, const char *cause)
{
    struct status status;
    status_set(&status, code, "%s; send the same requests again", cause);
    listener_answer(ticket, transport_error(&status, NULL));
}

static void start_calls(unbundler *unbundler, struct ticket ticket,
                        const struct bundle_request *request)
{
    struct served_bundle *bundle =
        g_malloc(sizeof *bundle + request->count * sizeof *bundle->places);
    *bundle = (struct served_bundle){unbundler, .pipe_id = listener_pipe_id(ticket),
                                     .ticket = ticket, .link = {bundle}, .running = request->count};
    int64_t latest_ms = 0;
    burst_begin();
    for (size_t i = 0; i < request->count; i++) {
        struct bundle_place *place = &bundle->places[i];
        *place = (struct bundle_place){{place}, bundle};
        int64_t deadline_ms = unbundler->start(
            unbundler->context, (struct return_path){ticket, place}, request->calls[i]);
        latest_ms = MAX(latest_ms, deadline_ms);
    }
    burst_end();
    pthread_mutex_lock(&unbundler->mutex);
    bundle->number = ++unbundler->last_number;
    bundle->deadline_ms = latest_ms > 0 ? latest_ms : INT64_MAX;
    ask(bundle, ticket);
    pthread_mutex_unlock(&unbundler->mutex);
}

static bool ask_for_rest(unbundler *unbundler, struct ticket ticket, uint64_t number)
{
    pthread_mutex_lock(&unbundler->mutex);
    struct served_bundle *bundle = g_hash_table_lookup(unbundler->unasked_by_number, &number);
    bool is_found = bundle && bundle->pipe_id == listener_pipe_id(ticket);
    if (is_found) {
        unlist(bundle);
        ask(bundle, ticket);
    }
    pthread_mutex_unlock(&unbundler->mutex);
    return is_found;
}

void unbundler_take(unbundler *unbundler, struct ticket ticket,
                    const struct bundle_request *request)
{
    if (request->rest) {
        if (!ask_for_rest(unbundler, ticket, request->rest))
            refuse(ticket, CODE_UNAVAILABLE, "the rest of this bundle is no longer kept");
    } else if (listener_is_overfull(ticket)) {
        refuse(ticket, CODE_RESOURCE_EXHAUSTED, "too many replies are waiting to be read");
    } else {
        start_calls(unbundler, ticket, request);
    }
}

void unbundler_abandon(unbundler *unbundler, int64_t since_ms)
{
    pthread_mutex_lock(&unbundler->mutex);
    abandon_unasked(unbundler, since_ms);
    pthread_mutex_unlock(&unbundler->mutex);
}

void unbundler_free(unbundler *unbundler)
{
    g_assert(!unbundler->unasked.head);
    g_hash_table_unref(unbundler->unasked_by_number);
    pthread_mutex_destroy(&unbundler->mutex);
    g_free(unbundler);
}
