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

Test(url, has_a_form_for_the_database_and_one_for_the_broker)
{
    static const struct {
        const char *name;
        __typeof__(db_parse_url) *parse;
        const char *text, *parts, *fault;
    } rows[] = {
        {"a database", db_parse_url, "mariadb://u@h/d", "u||h|3306|d"},
        {"no user", db_parse_url, "mariadb://h/d", .fault = "a user and a database"},
        {"no database", db_parse_url, "mariadb://u@h/", .fault = "a user and a database"},
        {"a broker", mq_parse_url, "amqp://u:p@h:1/v", "u|p|h|1|v"},
        {"a broker's defaults", mq_parse_url, "amqp://h", "guest|guest|h|5672|/"},
    };
    EACH (row, rows) {
        struct status status;
        struct url url;
        if (expect_fault(row->name, row->parse(&scratch, row->text, &url, &status), &status,
                         row->fault))
            expect_text(row->name, describe(&url), row->parts);
    }
}
