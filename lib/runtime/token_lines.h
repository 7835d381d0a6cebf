#pragma once

/* The text of TOKENS: a line "NAME ROLE TOKEN" for each caller, where the token may stand as its
 * hash. Empty lines, and those that begin with #, are left out. */

#include "lib/rpc/call.h"

#define TOKEN_HASH_PREFIX "sha256:"
#define ROLE_SERVICE "service"
#define ROLE_SHOP "shop"
/* Only SHOP_TOKEN has this one. */
#define ROLE_SHOP_TOKEN "shop-token"

enum { TOKEN_HASH_SIZE = sizeof TOKEN_HASH_PREFIX + 64 };

/* Those that a line may have, ending with NULL. */
extern const char *const token_roles[];

/* The hash as a line spells it. */
void token_hash(struct bytes token, char hash[TOKEN_HASH_SIZE]);
/* Each message goes on from the word's name. */
bool token_validate_name(const char *name, struct status *status);
bool token_validate_role(const char *role, struct status *status);

/* Adds a `struct rpc_caller` to `callers` for each sound line, by its hash; both are for `g_free`.
 * Returns how many lines are not sound, and `status` then names the first. It never quotes one. */
size_t token_lines_read(const char *text, GHashTable *callers, struct status *status);
