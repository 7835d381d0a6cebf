#include "lib/base/arena.h"

#include <stdalign.h>
#include <stdarg.h>

/* Lets AddressSanitizer see an overrun into the unused part of a block. Without it, the header's
 * macros do nothing. */
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

enum { FIRST_BLOCK_SIZE = 960, LARGEST_BLOCK_SIZE = 64 * 1024, ALIGNMENT = 8 };

struct arena_block {
    struct arena_block *previous;
    size_t used, capacity;
    alignas(ALIGNMENT) char data[];
};

struct arena_cleanup {
    struct arena_cleanup *previous;
    void *object;
    GDestroyNotify destroy;
};

static struct arena_block *add_block(struct arena *arena, size_t needed)
{
    size_t usual = CLAMP(arena->size, FIRST_BLOCK_SIZE, LARGEST_BLOCK_SIZE);
    size_t capacity = MAX(needed, usual);
    struct arena_block *block = g_malloc(sizeof *block + capacity);
    *block = (struct arena_block){.capacity = capacity};
    ASAN_POISON_MEMORY_REGION(block->data, capacity);
    arena->size += capacity;

    /* A big object gets a block of its own, behind the one that still has room. */
    struct arena_block **place =
        needed > usual && arena->block ? &arena->block->previous : &arena->block;
    block->previous = *place;
    *place = block;
    return block;
}

static void *take(struct arena *arena, size_t size)
{
    g_assert(size < G_MAXSSIZE);
    size_t padded = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    struct arena_block *block = arena->block;
    if (!block || block->capacity - block->used < padded)
        block = add_block(arena, padded);
    char *memory = block->data + block->used;
    block->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t total = 0;
    bool fits = g_size_checked_mul(&total, count, size);
    g_assert(fits);
    return memset(take(arena, total), 0, total);
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = take(arena, size);
    return size > 0 ? memcpy(copy, data, size) : copy;
}

void *arena_append(struct arena *arena, const void *items, size_t count, const void *item,
                   size_t size)
{
    char *copy = arena_alloc(arena, count + 1, size);
    if (count > 0)
        memcpy(copy, items, count * size);
    memcpy(copy + count * size, item, size);
    return copy;
}

struct bytes arena_bytes(struct arena *arena, struct bytes bytes)
{
    char *copy = take(arena, bytes.size + 1);
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return (struct bytes){copy, bytes.size};
}

const char *arena_text(struct arena *arena, const char *text)
{
    return arena_bytes(arena, bytes_of(text)).data;
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *copy = arena_text(arena, text);
    g_free(text);
    return copy;
}

void *arena_adopt(struct arena *arena, void *object, GDestroyNotify destroy)
{
    struct arena_cleanup *cleanup = ARENA_NEW(arena, struct arena_cleanup);
    *cleanup = (struct arena_cleanup){arena->cleanups, object, destroy};
    arena->cleanups = cleanup;
    return object;
}

GHashTable *arena_map(struct arena *arena)
{
    GHashTable *map = g_hash_table_new(g_str_hash, g_str_equal);
    return arena_adopt(arena, map, (GDestroyNotify)g_hash_table_unref);
}

GPtrArray *arena_list(struct arena *arena)
{
    return arena_adopt(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

void arena_clear(struct arena *arena)
{
    for (struct arena_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->previous)
        cleanup->destroy(cleanup->object);
    for (struct arena_block *block = arena->block, *previous = NULL; block; block = previous) {
        previous = block->previous;
        g_free(block);
    }
    *arena = (struct arena){0};
}
