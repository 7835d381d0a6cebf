#include "lib/base/url.h"

#include "lib/db/db.h"
#include "lib/mq/mq.h"
#include "tests/unit/support/check.h"

SUITE(url);

static const struct url_form form = {"x", 99, "x://host"};

static const char *describe(const struct url *url)
{
    return text_of("%s|%s|%s|%d|%s", url->user, url->password, url->host, url->port, url->path);
}

Test(url, splits_and_decodes_its_parts)
{
    static const struct {
        const char *name, *text, *parts, *fault;
    } rows[] = {
        {"every part", "x://u:p@h:1/d", "u|p|h|1|d"},
        {"only a host", "x://h", "||h|99|"},
        {"escapes", "x://u%3A:p%40%2F%25@h/%2f", "u:|p@/%|h|99|/"},
        {"IPv6", "x://[::1]:5", "||::1|5|"},
        {"the highest port", "x://h:65535", "||h|65535|"},
        {"a port too high", "x://h:65536", .fault = "is not a URL"},
        {"port 0", "x://h:0", .fault = "no port"},
        {"empty", "", .fault = "is not a URL"},
        {"a broken escape", "x://u:%zz@h", .fault = "is not a URL"},
        {"an escaped NUL", "x://u:a%00b@h", .fault = "is not a URL"},
        {"another scheme", "y://h", .fault = "wrong scheme"},
        {"no host", "x:///d", .fault = "no host"},
        {"a query", "x://h?ssl=1", .fault = "after ? or #"},
        {"a fragment", "x://h#f", .fault = "after ? or #"},
    };
    EACH (row, rows) {
        struct status status;
        struct url url;
        if (expect_fault(row->name, url_parse(&scratch, row->text, &form, &url, &status), &status,
                         row->fault))
            expect_text(row->name, describe(&url), row->parts);
    }
}

Test(url, keeps_the_password_out_of_errors)
{
    static const char *const texts[] = {"y://u:hunter2@h", "x://u:hunter2%@h", "x://u:hunter2@",
                                        "x://u:hunter2/@h"};
    EACH (text, texts) {
        struct status status = {0};
        struct url url;
        expect_fault(*text, url_parse(&scratch, *text, &form, &url, &status), &status, "x://host");
        cr_expect(!strstr(status.message, "hunter2"), "%s", status.message);
    }
}

Test(url, names_one_database)
{
    static const struct {
        const char *text, *parts, *fault;
    } rows[] = {
        {"mariadb://u@h/d", "u||h|3306|d"},
        {"mariadb://u:a,b@h/d", "u|a,b|h|3306|d"},
        {"mariadb://h/d", .fault = "a user and a database"},
        {"mariadb://u@h/", .fault = "a user and a database"},
        {"mariadb://u@h,i/d", .fault = "several hosts"},
        {"mariadb://u:p@h:1,i:2/d", .fault = "several hosts"},
        {"mariadb://u@h/d, mariadb://u@i/d", .fault = "several hosts"},
    };
    EACH (row, rows) {
        struct status status;
        struct url url;
        if (expect_fault(row->text, db_parse_url(&scratch, row->text, &url, &status), &status,
                         row->fault))
            expect_text(row->text, describe(&url), row->parts);
    }
}

Test(url, names_each_node_of_the_broker)
{
    static const struct {
        const char *text, *parts, *fault;
    } rows[] = {
        {"amqp://u:p@h:1/v", " u|p|h|1|v"},
        {"amqp://h", " guest|guest|h|5672|/"},
        {"amqp://u:a,b@h, amqps://u:c@i", " u|a,b|h|5672|/ u|c|i|5671|/"},
        {"amqp://u:p@h:1,i:2", .fault = "a whole URL for each"},
        {"amqp://h,http://i", .fault = "the wrong scheme"},
        {"amqp://h,amqp://i/v", .fault = "the same vhost"},
        {"", .fault = "amqp://user"},
    };
    EACH (row, rows) {
        struct status status;
        const GPtrArray *nodes = mq_parse_urls(&scratch, row->text, &status);
        const char *parts = "";
        for (unsigned i = 0; nodes && i < nodes->len; i++)
            parts = text_of("%s %s", parts, describe(nodes->pdata[i]));
        if (expect_fault(row->text, nodes != NULL, &status, row->fault))
            expect_text(row->text, parts, row->parts);
    }
}
