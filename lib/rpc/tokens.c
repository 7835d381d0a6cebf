#include "lib/rpc/tokens.h"

struct bytes tokens_first(const char *tokens)
{
    return (struct bytes){tokens, strcspn(tokens, ",")};
}

static bool matches(struct bytes token, struct bytes offered)
{
    volatile unsigned char difference = token.size != offered.size;
    for (size_t i = 0; i < token.size; i++)
        difference |= (unsigned char)(token.data[i] ^ offered.data[i % offered.size]);
    return difference == 0;
}

bool tokens_contain(const char *tokens, struct bytes offered)
{
    bool is_found = false;
    while (*tokens && offered.size > 0) {
        struct bytes token = tokens_first(tokens);
        is_found |= matches(token, offered);
        tokens += token.size + (tokens[token.size] == ',');
    }
    return is_found;
}

bool tokens_refuse(struct bytes offered, struct status *status)
{
    return status_set(status, CODE_UNAUTHENTICATED, "%s",
                      offered.size > 0 ? "the token is wrong" : "the request carries no token");
}
