#include "lib/base/arena.h"

#include "tests/unit/support/check.h"

SUITE(arena);

Test(arena, gives_zeroed_aligned_memory_that_never_overlaps)
{
    /* On both sides of the first block and of the largest. */
    static const size_t sizes[] = {0,   1, 7,     8,     9,     959, 960,
                                   961, 3, 65535, 65536, 65537, 5,   1 << 20};
    char *parts[G_N_ELEMENTS(sizes)];
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        parts[i] = arena_alloc(&scratch, sizes[i], 1);
        cr_expect((uintptr_t)parts[i] % 8 == 0, "%zu bytes are not aligned", sizes[i]);
        for (size_t j = 0; j < sizes[i]; j++)
            parts[i][j] = (char)(parts[i][j] + 'a' + (int)i);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        cr_expect(memcmp(parts[i], repeat(text_of("%c", 'a' + (int)i), sizes[i]), sizes[i]) == 0,
                  "%zu bytes were not zero, or were overwritten", sizes[i]);
}

Test(arena, keeps_filling_its_block_after_a_big_object)
{
    const char *first = arena_alloc(&scratch, 1, 8);
    arena_alloc(&scratch, 1, 100000);
    cr_expect(arena_alloc(&scratch, 1, 8) == first + 8);
}

Test(arena, copies_texts_and_ends_them)
{
    struct bytes copy = arena_bytes(&scratch, (struct bytes){"a\0bc", 3});
    expect_bytes("with its NUL", (struct bytes){copy.data, copy.size + 1}, BYTES("a\0b\0"));
    expect_text("nothing", arena_bytes(&scratch, (struct bytes){0}).data, "");
    expect_text("printed", arena_printf(&scratch, "%s-%d", "a", 7), "a-7");
}

static void take_turn(void *turn)
{
    static int turns;
    *(int *)turn = ++turns;
}

Test(arena, destroys_what_it_adopted_once_and_newest_first)
{
    struct arena arena = {0};
    int older = 0;
    int newer = 0;
    arena_adopt(&arena, &older, take_turn);
    arena_adopt(&arena, &newer, take_turn);
    arena_clear(&arena);
    expect_number("size", (int64_t)arena.size, 0);
    expect_text("used again", arena_text(&arena, "again"), "again");
    arena_clear(&arena);
    expect_number("newer", newer, 1);
    expect_number("older", older, 2);
}
