#include "proto/contract/page.h"

#include "lib/codec/stored.h"
#include "proto/contract/fields.h"

enum { MAX_TOKEN_SIZE = 512 };

bool page_read(struct arena *arena, int32_t size, const char *token, struct page *page,
               struct status *status)
{
    if (!field_validate_range("page_size", size, 0, LIMIT_PAGE_SIZE, status))
        return false;
    *page = (struct page){.size = size > 0 ? (size_t)size : DEFAULT_PAGE_SIZE,
                          .items = arena_list(arena),
                          .damaged_ids = arena_list(arena),
                          .next_token = ""};
    if (!*token)
        return true;
    if (strlen(token) <= MAX_TOKEN_SIZE)
        page->after = stored_unpack_text(arena, &ls__page_position__descriptor, token);
    return (page->after && page->after->base.n_unknown_fields == 0) ||
           status_invalid(status, "page_token is not the next_page_token of an earlier reply");
}

int64_t page_number(const struct page *page, bool is_rising)
{
    return page->after ? page->after->number : is_rising ? 0 : INT64_MAX;
}

const char *page_key(const struct page *page)
{
    return page->after ? page->after->key : "";
}

const char *page_subkey(const struct page *page)
{
    return page->after ? page->after->subkey : "";
}

const char *page_token(struct arena *arena, int64_t number, const char *key, const char *subkey)
{
    Ls__PagePosition position = LS__PAGE_POSITION__INIT;
    position.number = number;
    position.key = key;
    position.subkey = subkey;
    return stored_pack_text(arena, &position.base);
}

size_t page_row_limit(const struct page *page)
{
    return (size_t)CLAMP(page_number(page, false), 1, (int64_t)page->size);
}

void page_end_at_key(struct arena *arena, struct page *page, size_t count, bool is_cut,
                     const char *last_key)
{
    size_t next_limit = is_cut ? count : count + count / 4 + 1;
    if (is_cut || count == page_row_limit(page))
        page->next_token = page_token(arena, (int64_t)next_limit, last_key, "");
}
