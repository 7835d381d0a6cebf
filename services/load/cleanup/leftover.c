#include "services/load/cleanup/leftover.h"

#include "proto/contract/limits.h"

#include <inttypes.h>

struct leftover *leftovers_find(const struct cleanup *cleanup, const char *sku,
                                const char *warehouse)
{
    return text_equal(warehouse, DEFAULT_WAREHOUSE)
               ? g_hash_table_lookup(cleanup->leftovers_by_sku, sku)
               : NULL;
}

void leftovers_show_progress(const struct cleanup *cleanup, const char *doing, int64_t count,
                             const char *things)
{
    /* A first Ctrl-C does not stop a clean-up, but deserves an answer. */
    cleanup->plan->is_interrupted();
    cleanup->plan->show_progress("cleaning up: %s %" PRId64 " %s", doing, count, things);
}

/* Reads a page for each of the first few in the queue. Those with more to read stay in front. */
static void read_next_pages(struct cleanup *cleanup, const struct sku_listing *listing,
                            GQueue *queue)
{
    struct arena arena = {0};
    GPtrArray *asked = arena_list(&arena);
    GPtrArray *requests = arena_list(&arena);
    size_t most = MIN(listing->most_at_once, (size_t)cleanup->plan->concurrency);
    while (requests->len < most && !g_queue_is_empty(queue)) {
        struct leftover *leftover = g_queue_pop_head(queue);
        const ProtobufCMessage *request = listing->ask(&arena, leftover);
        if (request) {
            g_ptr_array_add(asked, leftover);
            g_ptr_array_add(requests, (void *)request);
        }
    }
    const struct channel_call *calls = channel_ask_all(
        cleanup->channel, &arena, &(struct questions){(void *)requests->pdata, requests->len, true},
        plan_patience_ms(cleanup->plan));
    for (unsigned i = 0; i < asked->len && cleanup->failure.code == CODE_OK; i++) {
        struct leftover *leftover = asked->pdata[i];
        const char *token = reply_text(calls[i].reply, "next_page_token");
        if (calls[i].status.code != CODE_OK) {
            cleanup->failure = calls[i].status;
            status_prefix(&cleanup->failure, "cannot %s of %s: ", listing->job, leftover->sku);
        } else if (listing->read(listing->context, leftover, calls[i].reply) && *token) {
            leftover->page_token = arena_text(cleanup->arena, token);
            g_queue_push_head(queue, leftover);
        }
    }
    arena_clear(&arena);
}

bool leftovers_read_each(struct cleanup *cleanup, const struct sku_listing *listing)
{
    GQueue queue = G_QUEUE_INIT;
    for (unsigned i = 0; i < cleanup->leftovers->len; i++) {
        struct leftover *leftover = cleanup->leftovers->pdata[i];
        leftover->page_token = "";
        g_queue_push_tail(&queue, leftover);
    }
    while (!g_queue_is_empty(&queue) && cleanup->failure.code == CODE_OK) {
        if (listing->doing)
            leftovers_show_progress(cleanup, listing->doing, queue.length, "levels");
        read_next_pages(cleanup, listing, &queue);
    }
    g_queue_clear(&queue);
    return cleanup->failure.code == CODE_OK;
}
