/* The lines of TOKENS: every caller has a name that a history can hold, and a known role. */

#include "lib/runtime/token_lines.h"
#include "proto/contract/fields.h"
#include "tests/fuzz/fuzz.h"

static void check_caller(void *hash, void *value, G_GNUC_UNUSED void *context)
{
    const struct rpc_caller *caller = value;
    struct status status;
    g_assert(g_str_has_prefix(hash, TOKEN_HASH_PREFIX) && strlen(hash) == TOKEN_HASH_SIZE - 1);
    g_assert(*caller->name && field_validate_optional_id("actor", caller->name, &status));
    g_assert(g_strv_contains(token_roles, caller->role));
}

static void fuzz(struct arena *arena, struct bytes input)
{
    const char *text = arena_bytes(arena, input).data;
    g_autoptr(GHashTable) callers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct status status = {0};
    size_t faults = token_lines_read(text, callers, &status);
    if (faults > 0)
        check_refusal(&status);
    g_hash_table_foreach(callers, check_caller, NULL);

    /* No token has two owners, so a second reading adds nothing. */
    size_t count = g_hash_table_size(callers);
    g_assert(token_lines_read(text, callers, &status) == faults + count);
}
