#include "services/cli/audit/audit.h"

bool audit_walk(struct audit *audit, audit_page *check, struct status *status)
{
    GString *token = g_string_new("");
    bool is_checked = true;
    do {
        struct arena arena = {0};
        is_checked = check(audit, &arena, token, status);
        arena_clear(&arena);
    } while (is_checked && token->len > 0);
    g_string_free(token, true);
    return is_checked;
}
