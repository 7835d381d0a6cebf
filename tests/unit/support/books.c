#include "tests/unit/support/books.h"

struct books books_of(struct level *levels, size_t count, int64_t now_ms)
{
    struct books books = books_open(&scratch);
    books.levels = (struct levels){levels, count};
    books.now_ms = now_ms;
    return books;
}
