/* One turn of a check. The test plays both services. */

#include "services/release-worker/checks.h"

#include "lib/codec/encode.h"
#include "lockstock/v1/stock.pb-c.h"
#include "tests/unit/support/fake_db.h"
#include "tests/unit/support/fake_peer.h"
#include "tests/unit/support/messages.h"

SUITE(checks);

#define REPLAY "'verdict':'REPLAY','journal_length':2"
#define HOLD "'holds':[{'name':'h','is_due':true}]"

static struct peers open_peers(void)
{
    fake_db_reset(0);
    return (struct peers){fake_peer_new(&ls__order_service__descriptor),
                          fake_peer_new(&ls__stock_service__descriptor)};
}

static const char *resolved(const char *id, const char *fields)
{
    return text_of("{'states':['PAID'],'results':[{'order_id':'%s',%s}]}", id, fields);
}

static const char *settled(const char *id, const char *fields)
{
    return text_of("{'results':[{'order_id':'%s',%s}]}", id, fields);
}

static bool take_turn(const struct peers *peers, struct check *check)
{
    struct status status;
    check->fate = FATE_OPEN;
    return checks_run(peers, &scratch, &check, 1, &status);
}

Test(checks, goes_on_until_the_order_service_has_heard_that_stock_is_done)
{
    static const struct {
        const char *name;
        /* What stock has said in the turn before, or NULL; and NULL if it must not be called. */
        const char *progress, *resolution, *result;
        enum fate fate;
    } rows[] = {
        {"hold", NULL, "'verdict':'HOLD'", NULL, FATE_DONE},
        {"an unknown verdict", NULL, "'journal_length':0", NULL, FATE_OPEN},
        {"a verdict takes one turn", NULL, "'verdict':'DEDUCT'", "'outcome':'SETTLED','applied':1",
         FATE_DONE},
        {"nothing to release", NULL, "'verdict':'RELEASE'", "'outcome':'UNCHANGED'", FATE_DONE},
        {"a verdict meets a hold", NULL, "'verdict':'RELEASE'",
         "'outcome':'SETTLED','applied':1," HOLD, FATE_AGAIN},
        {"or later entries", NULL, "'verdict':'RELEASE'", "'outcome':'UNCHANGED','applied':2",
         FATE_AGAIN},
        {"no entries, but stock may have a hold", NULL, "'verdict':'REPLAY'",
         "'outcome':'UNCHANGED'," HOLD, FATE_AGAIN},
        {"or be behind", NULL, REPLAY, "'outcome':'UNCHANGED','applied':1", FATE_AGAIN},
        {"or have nothing to do", NULL, REPLAY, "'outcome':'UNCHANGED','applied':2", FATE_DONE},
        {"the last entry must be confirmed", "{'applied':1}", REPLAY ",'entries':[{'number':2}]",
         "'outcome':'SETTLED','applied':2", FATE_AGAIN},
        {"it is", "{'applied':2}", REPLAY, NULL, FATE_DONE},
        {"an undecided hold has its own check", "{'applied':2," HOLD "}", REPLAY, NULL, FATE_DONE},
        {"a refused one is freed", "{'applied':2," HOLD "}", REPLAY ",'refused_holds':['h']",
         "'outcome':'SETTLED','applied':2", FATE_DONE},
        {"stock is ahead", "{'applied':3}", REPLAY, NULL, FATE_PARK},
        {"contradicted", NULL, REPLAY, "'outcome':'CONTRADICTED'", FATE_PARK},
        {"no reservation", NULL, REPLAY, "'outcome':'NO_RESERVATION'", FATE_PARK},
        {"busy", NULL, REPLAY, "'outcome':'BUSY'", FATE_OPEN},
        {"an unknown outcome", NULL, REPLAY, "'applied':2", FATE_OPEN},
    };
    EACH (row, rows) {
        struct peers peers = open_peers();
        struct check check = {
            "o", .progress =
                     row->progress ? message_from(&ls__progress__descriptor, row->progress) : NULL};
        fake_peer_will_reply(peers.order, resolved("o", row->resolution));
        if (row->result)
            fake_peer_will_reply(peers.stock, settled("o", row->result));
        expect_number(row->name, take_turn(&peers, &check), true);
        expect_number(row->name, check.fate, row->fate);
        expect_number(row->name, fake_peer_last_request(peers.stock) != NULL, row->result != NULL);
    }
}

static const char *last_request(rpc_client *peer)
{
    return packed_to_text(encode_request_to_arena(&scratch, fake_peer_last_request(peer)));
}

Test(checks, tells_each_service_what_the_other_has_said)
{
    struct peers peers = open_peers();
    struct check check = {"o"};
    const char *resolution =
        REPLAY ",'entries':[{'number':2,'rest':'DEDUCT'}],'refused_holds':['g']";
    fake_peer_will_reply(peers.order, resolved("o", resolution));
    fake_peer_will_reply(peers.stock, settled("o", "'outcome':'SETTLED','applied':2," HOLD));
    take_turn(&peers, &check);
    expect_text("Settle", last_request(peers.stock),
                text_of("{'orders':[{'order_id':'o',%s}]}", resolution));
    fake_peer_will_reply(peers.order, resolved("o", REPLAY));
    take_turn(&peers, &check);
    expect_text("Resolve", last_request(peers.order),
                "{'order_ids':['o'],'progress':[{'order_id':'o','applied':2," HOLD "}]}");
}

Test(checks, stays_open_without_an_answer_about_its_own_order)
{
    const char *release = "'verdict':'RELEASE'";
    const struct {
        const char *name, *resolve, *settle;
    } rows[] = {
        {"order is down"},
        {"no resolution", "{}"},
        {"another order's", resolved("p", release), settled("o", "'outcome':'SETTLED'")},
        {"stock is down", resolved("o", release)},
        {"no result", resolved("o", release), "{}"},
        {"another order's result", resolved("o", release), settled("p", "'outcome':'SETTLED'")},
    };
    EACH (row, rows) {
        struct peers peers = open_peers();
        struct check check = {"o"};
        fake_peer_will_reply(peers.order, row->resolve);
        fake_peer_will_reply(peers.stock, row->settle);
        expect_number(row->name, take_turn(&peers, &check), false);
        expect_number(row->name, check.fate, FATE_OPEN);
    }
}
