#include "lib/rpc/address.h"

#include "tests/unit/support/check.h"

SUITE(address);

Test(address, reads_a_list_of_hosts_and_ports)
{
    static const struct {
        const char *name, *text, *found, *fault;
    } rows[] = {
        {"one", "tcp://a:1", "a 1;"},
        {"several, with spaces", " tcp://a:1 , tcp://[::1]:2/", "a 1;::1 2;"},
        {"none", "", .fault = "is empty"},
        {"a comma at the end", "tcp://a:1,", .fault = "is not a URL"},
        {"the second has no port", "tcp://a:1,tcp://b", .fault = "no port"},
        {"another scheme", "http://a:1", .fault = "wrong scheme"},
        {"a user", "tcp://u@a:1", .fault = "only a host and a port"},
        {"a path", "tcp://a:1/p", .fault = "only a host and a port"},
    };
    EACH (row, rows) {
        struct status status;
        const GPtrArray *urls = address_parse_list(&scratch, row->text, &status);
        const char *found = "";
        for (unsigned i = 0; urls && i < urls->len; i++) {
            const struct url *url = urls->pdata[i];
            found = text_of("%s%s %d;", found, url->host, url->port);
        }
        if (expect_fault(row->name, urls, &status, row->fault))
            expect_text(row->name, found, row->found);
    }
}

Test(address, knows_loopback)
{
    static const struct {
        const char *host;
        bool is_loopback;
    } rows[] = {{"localhost", true},    {"::1", true},          {"127.0.0.1", true},
                {"127.255.0.9", true},  {"0.0.0.0", false},     {"::", false},
                {"192.0.2.127", false}, {"127.example", false}, {"localhost.example", false}};
    EACH (row, rows)
        expect_number(row->host, address_is_loopback(&(struct url){.host = row->host}),
                      row->is_loopback);
}

Test(address, resolves_a_numeric_host_to_itself)
{
    struct status status;
    GPtrArray *urls = arena_list(&scratch);
    struct url url = {.scheme = "tcp", .host = "127.0.0.1", .port = 7};
    cr_assert(address_resolve(&scratch, &url, urls, &status) && urls->len == 1);
    expect_text("URL", urls->pdata[0], "tcp://127.0.0.1:7");
}
