/* Page tokens: only a text that `page_token` would write is accepted. */

#include "proto/contract/page.h"
#include "tests/fuzz/fuzz.h"

static void check_token(struct arena *arena, const char *token)
{
    struct status status = {0};
    struct page page;
    if (!page_read(arena, 0, token, &page, &status))
        check_refusal(&status);
    else if (*token)
        g_assert(text_equal(token, page_token(arena, page_number(&page, false), page_key(&page),
                                              page_subkey(&page))));
    else
        g_assert(!page.after);
}

static void fuzz(struct arena *arena, struct bytes input)
{
    check_token(arena, arena_bytes(arena, input).data);

    /* Also as the bytes inside a token, which mutations of base64 would seldom reach. */
    char *token =
        arena_adopt(arena, g_base64_encode((const guchar *)input.data, input.size), g_free);
    g_strdelimit(g_strdelimit(token, "+", '-'), "/", '_');
    check_token(arena, g_strdelimit(token, "=", '\0'));
}
