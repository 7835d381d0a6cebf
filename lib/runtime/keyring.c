#include "lib/runtime/keyring.h"

#include "lib/base/log.h"
#include "lib/base/metrics.h"
#include "lib/base/ticker.h"
#include "lib/rpc/tokens.h"

#include <pthread.h>

enum { READ_EVERY_MS = 1000 };

static const struct metric file_faults = {
    "lockstock_tokens_file_faults", METRIC_GAUGE,
    "Lines of the tokens' file that are ignored, or 1 if it cannot be read."};

struct keyring {
    struct keyring_config config;
    pthread_rwlock_t lock;
    /* A `struct rpc_caller` by the hash of its token. The time that a search takes then says
     * nothing about a token. */
    GHashTable *callers;
    /* The watcher's own: the file as it is in force, and as it was last read. */
    char *text, *seen_text;
    size_t faults;
    ticker *watcher;
};

static void add_list(GHashTable *callers, const char *list, const char *role)
{
    g_auto(GStrv) tokens = g_strsplit(list, ",", -1);
    for (char **token = tokens; *token; token++) {
        char hash[TOKEN_HASH_SIZE];
        token_hash(bytes_of(*token), hash);
        g_hash_table_insert(callers, g_strdup(hash),
                            g_memdup2(&(struct rpc_caller){"", role}, sizeof(struct rpc_caller)));
    }
}

/* The sound lines count even beside others, so that a slip in one keeps no revoked token alive. */
static bool adopt_lines(keyring *keyring, const char *text, struct status *status)
{
    GHashTable *callers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    add_list(callers, keyring->config.shop_tokens, ROLE_SHOP_TOKEN);
    add_list(callers, keyring->config.tokens, ROLE_SERVICE);
    keyring->faults = token_lines_read(text, callers, status);
    g_free(keyring->text);
    keyring->text = g_strdup(text);
    pthread_rwlock_wrlock(&keyring->lock);
    g_clear_pointer(&keyring->callers, g_hash_table_unref);
    keyring->callers = callers;
    pthread_rwlock_unlock(&keyring->lock);
    return keyring->faults == 0;
}

/* NULL after a failure. */
static char *read_file(const char *path, struct status *status)
{
    char *text = NULL;
    g_autoptr(GError) error = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &text, &size, &error)) {
        status_invalid(status, "cannot be read: %s", error->message);
    } else if (strlen(text) < size) {
        status_invalid(status, "must be UTF-8 text");
        g_free(g_steal_pointer(&text));
    }
    return text;
}

/* A change counts once it has been read twice, since the file may be half written. */
static struct pause watch(void *context)
{
    keyring *keyring = context;
    struct status status;
    char *text = read_file(keyring->config.path, &status);
    if (!text) {
        log_warning("the tokens stay as they were", LOG_TEXT("cause", status.message));
    } else if (g_strcmp0(text, keyring->seen_text) == 0 && !text_equal(text, keyring->text)) {
        if (!adopt_lines(keyring, text, &status))
            log_error("a line of the tokens is ignored", LOG_TEXT("cause", status.message),
                      LOG_NUMBER("lines", keyring->faults));
        log_info("tokens read");
    }
    metric_set(&file_faults, NO_LABELS, text ? (double)keyring->faults : 1);
    g_free(keyring->seen_text);
    keyring->seen_text = text;
    return pause_for(READ_EVERY_MS);
}

static void close_keyring(void *context)
{
    keyring *keyring = context;
    ticker_free(keyring->watcher);
    g_clear_pointer(&keyring->callers, g_hash_table_unref);
    g_free(keyring->text);
    g_free(keyring->seen_text);
    pthread_rwlock_destroy(&keyring->lock);
}

static bool load(keyring *keyring, struct status *status)
{
    const struct keyring_config *config = &keyring->config;
    if (!*config->path)
        return adopt_lines(keyring, config->lines, status) ||
               status_prefix(status, "LOCKSTOCK_TOKENS (--tokens) ");
    if (*config->lines)
        return status_invalid(status, "set LOCKSTOCK_TOKENS or LOCKSTOCK_TOKENS_FILE, not both");
    g_autofree char *text = read_file(config->path, status);
    if (!text || !adopt_lines(keyring, text, status))
        return status_prefix(status, "LOCKSTOCK_TOKENS_FILE (--tokens-file) ");
    keyring->watcher = ticker_start("tokens", watch, keyring);
    return true;
}

keyring *keyring_open(struct arena *arena, const struct keyring_config *config,
                      struct status *status)
{
    keyring *keyring = arena_adopt(arena, ARENA_NEW(arena, struct keyring), close_keyring);
    keyring->config = *config;
    pthread_rwlock_init(&keyring->lock, NULL);
    return load(keyring, status) ? keyring : NULL;
}

bool keyring_admit(void *context, const ProtobufCServiceDescriptor *service, const char *method,
                   struct bytes token, struct rpc_caller *caller, struct status *status)
{
    keyring *keyring = context;
    char hash[TOKEN_HASH_SIZE];
    token_hash(token, hash);
    pthread_rwlock_rdlock(&keyring->lock);
    const struct rpc_caller *known = g_hash_table_lookup(keyring->callers, hash);
    bool is_known = known && token.size > 0;
    if (is_known)
        *caller = *known;
    pthread_rwlock_unlock(&keyring->lock);
    if (!is_known)
        return tokens_refuse(token, status);
    if (keyring->config.allows(caller->role, service, method))
        return true;
    bool is_shop_token = text_equal(caller->role, ROLE_SHOP_TOKEN);
    return status_set(status, CODE_PERMISSION_DENIED, "the %s%s may not call %s/%s",
                      is_shop_token ? "shop token" : "role ", is_shop_token ? "" : caller->role,
                      service->name, method);
}
