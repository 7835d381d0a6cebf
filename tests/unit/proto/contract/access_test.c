#include "proto/contract/access.h"

#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "tests/unit/support/notation.h"

SUITE(access);

#define ORDER_READS "Events Get History List Stats Whoami"
#define STOCK_READS                                                                                \
    "Availability Events Get GetReservation History List ListLimits ListReservations "             \
    "ListWarehouses Locate Ping Stats Verify Whoami"

static void expect_only(const char *role, const ProtobufCServiceDescriptor *service,
                        const char *methods)
{
    const char *const *allowed = split(methods, " ");
    for (const char *const *name = allowed; *name; name++)
        cr_expect(protobuf_c_service_descriptor_get_method_by_name(service, *name), "%s", *name);
    for (unsigned i = 0; i < service->n_methods; i++) {
        const char *name = service->methods[i].name;
        expect_number(text_of("%s, %s/%s", role, service->short_name, name),
                      access_allows(role, service, name), g_strv_contains(allowed, name));
    }
}

Test(access, gives_each_role_what_the_contract_lists)
{
    static const struct {
        const char *role, *order, *stock;
    } rows[] = {
        {ROLE_SHOP_TOKEN, "Submit Get Pay Extend Cancel Whoami", "Get Availability Whoami"},
        {"shop", "Submit Get Pay Extend Cancel Amend Confirm List Whoami",
         "Get Availability Whoami"},
        {"viewer", ORDER_READS, STOCK_READS},
        {"support", ORDER_READS " Pay Extend Confirm Amend Cancel Return", STOCK_READS},
        {"warehouse", ORDER_READS " Ship Return", STOCK_READS " Count Adjust Receive Transfer"},
        {"admin", ORDER_READS " Submit Pay Extend Confirm Amend Cancel Ship Return Bookmark",
         STOCK_READS " Count Adjust Receive Transfer Remove SetRules SetLimit SetWarehouse Repair"
                     " Bookmark"},
        {"owner", "", ""},
    };
    EACH (row, rows) {
        expect_only(row->role, &ls__order_service__descriptor, row->order);
        expect_only(row->role, &ls__stock_service__descriptor, row->stock);
    }
}

Test(access, closes_a_new_method_to_all_but_a_service)
{
    for (const char *const *role = token_roles; *role; role++)
        expect_number(*role, access_allows(*role, &ls__order_service__descriptor, "Purge"),
                      text_equal(*role, ROLE_SERVICE));
    cr_expect(access_allows("", &ls__stock_service__descriptor, "Lock"), "with no tokens");
}

Test(access, has_only_a_shop_name_the_customer)
{
    struct status status = {0};
    for (const char *const *role = token_roles; *role; role++) {
        cr_expect(access_require_customer(*role, "ann", &status), "%s", *role);
        expect_number(*role, access_require_customer(*role, "", &status),
                      !text_equal(*role, ROLE_SHOP));
    }
    expect_number("the refusal", status.code, CODE_PERMISSION_DENIED);
}
