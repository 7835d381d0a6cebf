/* Calls go through the real flow and ledger. The test plays the stock service and the hook. */

#include "services/order/flow/flow.h"

#include "lib/codec/decode.h"
#include "lockstock/v1/hook.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "services/order/requests.h"
#include "tests/unit/support/fake_calls.h"
#include "tests/unit/support/fake_db.h"
#include "tests/unit/support/fake_peer.h"
#include "tests/unit/support/messages.h"

#define HELD(id)                                                                                   \
    "{'order_id':'" id                                                                             \
    "','outcome':'HELD','allocations':[{'sku':'s','warehouse':'w','quantity':1}]}"
#define OUTCOME(id, outcome) "{'order_id':'" id "','outcome':'" outcome "'}"

static struct order_service service;
static struct desk admit, save;

static void open_service(void)
{
    fake_db_reset(1000);
    admit.lane = lane_start(&(struct lane_config){"admit"});
    service = (struct order_service){.pay_window_ms = 500,
                                     .stock = fake_peer_new(&ls__stock_service__descriptor),
                                     .admit = &admit,
                                     .save = &save,
                                     .change = &save};
}

static void close_service(void)
{
    lane_stop(admit.lane);
    lane_free(admit.lane);
    scratch_clear();
}

TestSuite(flow, .init = open_service, .fini = close_service, .timeout = 120);

static struct fake_call *start(request_reader *read, const ProtobufCMessageDescriptor *type,
                               const char *json)
{
    struct fake_call *call = fake_call_new(message_from(type, json));
    struct command command;
    struct status status;
    cr_assert(read(&scratch, call->call.request, &command, &status), "%s", status.message);
    flow_start(&service, &call->call, &command);
    return call;
}

static struct fake_call *submit(const char *id, int quantity)
{
    return start(read_submit, &ls__submit_request__descriptor,
                 text_of("{'order_id':'%s','lines':[{'sku':'s','quantity':%d}]}", id, quantity));
}

/* The ids of the oldest Lock that is not answered yet. */
static const char *asked_to_lock(void)
{
    const Ls__LockRequest *request = fake_peer_request(service.stock);
    const char *ids = "";
    for (size_t i = 0; request && i < request->n_orders; i++)
        ids = text_of("%s%s", ids, request->orders[i]->order_id);
    return ids;
}

static void answer_lock(const char *ids, const char *results)
{
    require_text("the Lock", asked_to_lock(), ids);
    fake_peer_reply(service.stock, text_of("{'results':[%s]}", results));
}

static const char *answer_to(const struct fake_call *call)
{
    fake_desk_run(&save, &service);
    if (!call->is_finished)
        return "none";
    if (call->refusal.code != CODE_OK)
        return *call->refusal.reason ? call->refusal.reason : code_name(call->refusal.code);
    struct status status;
    const Ls__Order *order =
        decode_bytes(&scratch, &ls__order__descriptor, call->reply, DECODE_STRICT, &status);
    return text_of("%s with %zu", order->order_id, order->n_allocations);
}

Test(flow, saves_an_order_only_after_its_lock_and_answers_a_repeat_without_one)
{
    struct fake_call *first = submit("a", 1);
    expect_text("before the read", asked_to_lock(), "");
    fake_desk_run(&admit, &service);
    expect_text("before the lock", answer_to(first), "none");
    answer_lock("a", HELD("a"));
    expect_text("first", answer_to(first), "a with 1");

    struct fake_call *again = submit("a", 1);
    struct fake_call *other = submit("a", 2);
    fake_desk_run(&admit, &service);
    expect_text("no second lock", asked_to_lock(), "");
    expect_text("again", answer_to(again), "a with 1");
    expect_text("other content", answer_to(other), "ALREADY_EXISTS");
}

Test(flow, writes_nothing_unless_the_lock_is_held_or_ended)
{
    static const struct {
        const char *result, *answer;
        unsigned rows;
    } rows[] = {
        {OUTCOME("a", "OUT_OF_STOCK"), "OUT_OF_STOCK"},
        {"{'order_id':'a','outcome':'UNKNOWN_SKU','unknown_skus':['s']}", "UNKNOWN_SKU"},
        {OUTCOME("a", "LIMIT_REACHED"), "LIMIT_REACHED"},
        {OUTCOME("a", "CUSTOMER_REQUIRED"), "CUSTOMER_REQUIRED"},
        {OUTCOME("a", "CONFLICT"), "ALREADY_EXISTS"},
        {OUTCOME("a", "TOO_MANY_ALLOCATIONS"), "INVALID_ARGUMENT"},
        {OUTCOME("a", "OUTCOME_UNSPECIFIED"), "UNAVAILABLE"},
        {OUTCOME("a", "HELD"), "UNAVAILABLE"},
        {HELD("b"), "UNAVAILABLE"},
        {"", "UNAVAILABLE"},
        {OUTCOME("a", "ENDED"), "ABORTED", 1},
    };
    EACH (row, rows) {
        struct fake_call *call = submit("a", 1);
        fake_desk_run(&admit, &service);
        answer_lock("a", row->result);
        expect_text(row->result, answer_to(call), row->answer);
        expect_number(row->result, g_hash_table_size(fake.orders), row->rows);
    }
}

Test(flow, lets_only_the_order_with_a_held_row_wait)
{
    struct fake_call *busy = submit("a", 1);
    struct fake_call *free = submit("b", 1);
    fake_desk_run(&admit, &service);
    answer_lock("ab", OUTCOME("a", "BUSY") "," HELD("b"));
    expect_text("free", answer_to(free), "b with 1");
    expect_text("busy", answer_to(busy), "none");
    answer_lock("a", HELD("a"));
    expect_text("busy, later", answer_to(busy), "a with 1");
}

Test(flow, halves_a_lock_until_only_the_order_at_fault_fails)
{
    struct status damaged = {CODE_DATA_LOSS};
    struct status too_large = {CODE_INVALID_ARGUMENT, REASON_TOO_LARGE};
    struct fake_call *calls[] = {submit("a", 1), submit("b", 1), submit("c", 1)};
    fake_desk_run(&admit, &service);
    fake_peer_fail(service.stock, &too_large);
    answer_lock("a", HELD("a"));
    fake_peer_fail(service.stock, &damaged);
    fake_peer_fail(service.stock, &damaged);
    answer_lock("c", HELD("c"));
    expect_text("a", answer_to(calls[0]), "a with 1");
    expect_text("b", answer_to(calls[1]), "DATA_LOSS");
    expect_text("c", answer_to(calls[2]), "c with 1");
}

Test(flow, shares_the_lock_and_the_hook_among_identical_submits)
{
    static const struct {
        const char *id;
        struct status hook;
        const char *answer;
        enum order_state state;
    } rows[] = {
        {"a", {CODE_OK}, "a with 1", ORDER_UNPAID},
        {"b", {CODE_FAILED_PRECONDITION, "", "no"}, "HOOK_REFUSED", ORDER_ABORTED},
        {"c", {CODE_DEADLINE_EXCEEDED}, "DEADLINE_EXCEEDED", ORDER_ABSENT},
        {"d", {CODE_NOT_FOUND}, "UNAVAILABLE", ORDER_ABSENT},
    };
    rpc_client *peer = fake_peer_new(&ls__hook_service__descriptor);
    service.hook = rpc_client_stub(peer);
    EACH (row, rows) {
        struct fake_call *leader = submit(row->id, 1);
        struct fake_call *follower = submit(row->id, 1);
        fake_desk_run(&admit, &service);
        answer_lock(row->id, text_of(HELD("%s"), row->id));
        const Ls__Order *preview = fake_peer_request(peer);
        cr_assert(preview && preview->state == LS__ORDER_STATE__UNPAID &&
                  preview->n_allocations == 1);
        expect_text("before the hook", answer_to(leader), "none");
        if (row->hook.code == CODE_OK)
            fake_peer_reply(peer, "{}");
        else
            fake_peer_fail(peer, &row->hook);
        expect_text(row->id, answer_to(leader), row->answer);
        cr_expect(follower->is_finished && !fake_peer_request(peer));
        const struct order *stored = g_hash_table_lookup(fake.orders, row->id);
        expect_number(row->id, stored ? stored->state : ORDER_ABSENT, row->state);
    }
}

Test(flow, meets_a_fence_that_came_during_its_lock)
{
    struct fake_call *call = submit("a", 1);
    fake_desk_run(&admit, &service);
    struct order absent = order_absent("a");
    struct decision fence =
        order_decide(&scratch, &absent, &(struct command){COMMAND_FENCE, "a"}, 1000);
    g_hash_table_insert(fake.orders, "a", &fence.order);
    g_hash_table_add(fake.held, "a");
    answer_lock("a", HELD("a"));
    expect_text("while its row is held", answer_to(call), "none");
    g_hash_table_remove_all(fake.held);
    expect_text("afterwards", answer_to(call), "ABORTED");
}

static void save_order(void)
{
    struct fake_call *call = submit("a", 1);
    fake_desk_run(&admit, &service);
    answer_lock("a", HELD("a"));
    require_text("the Submit", answer_to(call), "a with 1");
}

static struct fake_call *grow(void)
{
    return start(read_amend, &ls__amend_request__descriptor,
                 "{'order_id':'a','change_id':'c','add':[{'sku':'s','quantity':1}]}");
}

Test(flow, opens_the_journal_before_an_amend_locks_and_lets_it_retry_until_it_has)
{
    static const struct {
        const char *name, *result, *answer;
        unsigned entries;
    } rows[] = {
        {"an unknown outcome", "", "UNAVAILABLE"},
        {"a shortage", OUTCOME("a", "OUT_OF_STOCK"), "OUT_OF_STOCK"},
        {"a limit", OUTCOME("a", "LIMIT_REACHED"), "LIMIT_REACHED"},
        {"no customer", OUTCOME("a", "CUSTOMER_REQUIRED"), "CUSTOMER_REQUIRED"},
        {"too many holds", OUTCOME("a", "TOO_MANY_HOLDS"), "TOO_MANY_CHANGES"},
        {"held", HELD("a"), "a with 1", 1},
    };
    save_order();
    EACH (row, rows) {
        struct fake_call *call = grow();
        expect_text(row->name, answer_to(call), "none");
        cr_expect(((const struct order *)g_hash_table_lookup(fake.orders, "a"))->has_journal);
        answer_lock("a", row->result);
        expect_text(row->name, answer_to(call), row->answer);
        expect_number(row->name, fake.journal->len, row->entries);
    }
}

static struct fake_call *revive(const char *payment_id)
{
    return start(read_pay, &ls__pay_request__descriptor,
                 text_of("{'order_id':'a','payment_id':'%s','revive':true}", payment_id));
}

Test(flow, settles_before_a_revival_locks_and_refuses_it_only_when_it_knows)
{
    static const struct {
        /* `lock` is NULL if it must not come to that. */
        const char *name, *payment_id, *settle, *lock, *answer;
    } rows[] = {
        {"a busy row", "p", OUTCOME("a", "BUSY"), NULL, "UNAVAILABLE"},
        {"an unknown outcome", "p", "{'outcome':'SETTLED','applied':1}", "", "UNAVAILABLE"},
        {"a shortage", "p", "{'outcome':'UNCHANGED','applied':1}", OUTCOME("a", "OUT_OF_STOCK"),
         "ORDER_EXPIRED"},
        {"a contradiction", "q", OUTCOME("a", "CONTRADICTED"), NULL, "ORDER_EXPIRED"},
        {"held", "r", "{'outcome':'UNCHANGED','applied':1}", HELD("a"), "a with 1"},
    };
    save_order();
    fake.now_ms += service.pay_window_ms;
    EACH (row, rows) {
        struct fake_call *call = revive(row->payment_id);
        require_text(row->name, answer_to(call), "none");
        const Ls__SettleRequest *settle = fake_peer_request(service.stock);
        cr_assert(settle->base.descriptor == &ls__settle_request__descriptor &&
                      settle->orders[0]->n_entries == 1,
                  "%s", row->name);
        fake_peer_reply(service.stock, text_of("{'results':[%s]}", row->settle));
        if (row->lock) {
            require_text(row->name, answer_to(call), "none");
            answer_lock("a", row->lock);
        }
        expect_text(row->name, answer_to(call), row->answer);
    }
    expect_text("the refunded payment", answer_to(revive("p")), "ORDER_EXPIRED");
}

/* Stock refuses two SKUs of the Lock that waits, which must be for this customer. */
static void expect_limit(struct fake_call *call, const char *customer_id, const char *outcome,
                         const char *reason)
{
    require_text(reason, answer_to(call), "none");
    const Ls__LockRequest *lock = fake_peer_request(service.stock);
    cr_assert(lock && lock->base.descriptor == &ls__lock_request__descriptor);
    expect_text("the customer", lock->orders[0]->customer_id, customer_id);
    const char *shortages =
        "[{'sku':'s','requested':3,'available':1},{'sku':'t','requested':2,'available':0}]";
    answer_lock("a", text_of("{'order_id':'a','outcome':'%s','shortages':%s}", outcome, shortages));
    expect_text(outcome, answer_to(call), reason);
    expect_number(reason, call->refusal.code, CODE_FAILED_PRECONDITION);
    cr_expect(strstr(call->refusal.message, "s (3 wanted, 1 allowed), t (2 wanted, 0 allowed)"),
              "%s", call->refusal.message);
    expect_text(reason, packed_to_text(call->details),
                text_of("{'shortages':%s,'unknown_skus':[]}", shortages));
}

static struct fake_call *submit_for(const char *customer_id)
{
    struct fake_call *call =
        start(read_submit, &ls__submit_request__descriptor,
              text_of("{'order_id':'a','customer_id':'%s','lines':[{'sku':'s','quantity':1}]}",
                      customer_id));
    fake_desk_run(&admit, &service);
    return call;
}

static void refuse_each_lock(const char *customer_id, const char *outcome)
{
    expect_limit(submit_for(customer_id), customer_id, outcome, outcome);
    struct fake_call *again = submit_for(customer_id);
    answer_lock("a", HELD("a"));
    require_text("the refusal has not used the id up", answer_to(again), "a with 1");

    expect_limit(grow(), customer_id, outcome, outcome);

    fake.now_ms += service.pay_window_ms;
    struct fake_call *revival = revive("p");
    require_text("it settles first", answer_to(revival), "none");
    fake_peer_reply(service.stock, "{'results':[{'outcome':'SETTLED','applied':1}]}");
    expect_limit(revival, customer_id, outcome, "ORDER_EXPIRED");
    expect_text("the refunded payment", answer_to(revive("p")), "ORDER_EXPIRED");
}

Test(flow, locks_for_the_customer_and_passes_a_limit_on_from_submit_amend_and_revival)
{
    refuse_each_lock("ann", "LIMIT_REACHED");
}

Test(flow, says_that_submit_amend_and_revival_need_a_customer)
{
    refuse_each_lock("", "CUSTOMER_REQUIRED");
}
