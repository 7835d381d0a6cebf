#include "services/load/names.h"

#include <inttypes.h>

#define HEX_DIGITS "0123456789abcdef"
#define LETTERS_AND_DIGITS HEX_DIGITS "ghijklmnopqrstuvwxyz"

enum { PREFIX_RANDOM_SIZE = 7, ID_RANDOM_SIZE = 10 };

const char *names_new_prefix(struct arena *arena)
{
    char random[PREFIX_RANDOM_SIZE + 1] = "";
    for (int i = 0; i < PREFIX_RANDOM_SIZE; i++)
        random[i] = LETTERS_AND_DIGITS[g_random_int_range(0, sizeof LETTERS_AND_DIGITS - 1)];
    return arena_printf(arena, NAMES_START "%s-", random);
}

bool names_has_prefix(const char *text)
{
    return g_str_has_prefix(text, NAMES_START) &&
           strspn(text + strlen(NAMES_START), LETTERS_AND_DIGITS) == PREFIX_RANDOM_SIZE &&
           text[NAMES_PREFIX_SIZE - 1] == '-';
}

/* The random part comes first, so that ids land all over an index, as a shop's would. */
const char *names_order_id(struct arena *arena, const char *id_prefix, int64_t number)
{
    return arena_printf(arena, "%s%08x%02x-%" PRIx64, id_prefix, g_random_int(),
                        g_random_int() & 0xFF, (uint64_t)number);
}

bool names_is_order_id(const char *text, struct bytes id_prefix)
{
    if (strncmp(text, id_prefix.data, id_prefix.size) != 0)
        return false;
    const char *random = text + id_prefix.size;
    if (strspn(random, HEX_DIGITS) != ID_RANDOM_SIZE || random[ID_RANDOM_SIZE] != '-')
        return false;
    const char *number = random + ID_RANDOM_SIZE + 1;
    return *number && strspn(number, HEX_DIGITS) == strlen(number);
}
