#include "tests/unit/support/notation.h"

enum { USUAL_PRICE = 10 };

static const char *const move_words[] = {[MOVE_SHIP] = "ship", "free", "back", NULL};

const char *const *split(const char *text, const char *separator)
{
    return arena_adopt(&scratch, g_strsplit(text, separator, 0), (GDestroyNotify)g_strfreev);
}

const char *joined(const char *text, const char *separator, const char *more)
{
    return text_of("%s%s%s", text, *text && *more ? separator : "", more);
}

const char *after(const char *word, const char *prefix)
{
    return g_str_has_prefix(word, prefix) ? word + strlen(prefix) : NULL;
}

bool read_number(const char *word, const char *prefix, int64_t *number)
{
    const char *digits = after(word, prefix);
    if (digits)
        *number = g_ascii_strtoll(digits, NULL, 10);
    return digits != NULL;
}

static int64_t number_at(const char *word, const char *mark, int64_t otherwise)
{
    const char *at = strstr(word, mark);
    return at ? g_ascii_strtoll(at + strlen(mark), NULL, 10) : otherwise;
}

static const char *letter_at(const char *word, char mark)
{
    const char *at = strchr(word, mark);
    return at ? text_of("%c", at[1]) : "";
}

struct goods goods_from(const char *word)
{
    cr_assert(g_ascii_islower(word[0]) && g_ascii_isdigit(word[1]), "\"%s\" is not goods", word);
    const char *sku = text_of("%c", word[0]);
    const char *warehouse = letter_at(word, '@');
    int64_t quantity = number_at(word, sku, 0);
    struct counted counted = {number_at(word, "/c", 0), "P", number_at(word, "/t", 0)};
    return (struct goods){
        {sku, quantity, number_at(word, "$", USUAL_PRICE), strchr(word, '!') != NULL, ""},
        {sku, warehouse, quantity, number_at(word, "/s", 0), number_at(word, "/r", 0),
         number_at(word, "/b", 0), .counted = counted},
        {.sku = sku, warehouse, quantity, letter_at(word, '>'), number_at(word, "/d", 0)}};
}

struct lines lines_from(const char *words)
{
    struct lines lines = {0};
    for (const char *const *word = split(words, " "); *word; word++) {
        struct goods goods = goods_from(*word);
        APPEND(lines, goods.line);
    }
    return lines;
}

struct allocations allocations_from(const char *words)
{
    struct allocations allocations = {0};
    for (const char *const *word = split(words, " "); *word; word++) {
        struct goods goods = goods_from(*word);
        APPEND(allocations, goods.allocation);
    }
    return allocations;
}

static bool read_move_kind(const char *word, enum move_kind *kind)
{
    for (enum move_kind each = MOVE_SHIP; move_words[each]; each++) {
        if (text_equal(word, move_words[each])) {
            *kind = each;
            return true;
        }
    }
    return false;
}

struct journal_entry entry_from(const char *words)
{
    const char *const *word = split(words, " ");
    struct journal_entry entry = journal_rest(number_at(*word, "", 0), VERDICT_NONE, 0);
    enum move_kind kind = MOVE_SHIP;
    while (*++word) {
        if (after(*word, "join=")) {
            entry.joined_hold = after(*word, "join=");
        } else if (text_equal(*word, "deduct")) {
            entry.rest = VERDICT_DEDUCT;
        } else if (text_equal(*word, "release")) {
            entry.rest = VERDICT_RELEASE;
        } else if (!read_number(*word, "at=", &entry.happened_at_ms) &&
                   !read_move_kind(*word, &kind)) {
            struct move move = goods_from(*word).move;
            move.kind = kind;
            APPEND(entry.moves, move);
        }
    }
    return entry;
}

const char *unless(int64_t usual, const char *mark, int64_t number)
{
    return number == usual ? "" : text_of("%s%" PRId64, mark, number);
}

const char *enum_name(const ProtobufCEnumDescriptor *type, unsigned value)
{
    return protobuf_c_enum_descriptor_get_value(type, (int)value)->name;
}

const char *lines_text(struct lines lines)
{
    const char *text = "";
    for (size_t i = 0; i < lines.count; i++) {
        const struct line *line = &lines.items[i];
        text =
            joined(text, " ",
                   text_of("%s%" PRId64 "%s%s", line->sku, line->quantity,
                           unless(USUAL_PRICE, "$", line->unit_price), line->no_stock ? "!" : ""));
    }
    return text;
}

const char *allocations_text(struct allocations allocations)
{
    const char *text = "";
    for (size_t i = 0; i < allocations.count; i++) {
        const struct allocation *each = &allocations.items[i];
        text = joined(text, " ",
                      text_of("%s%" PRId64 "@%s%s%s%s", each->sku, each->quantity, each->warehouse,
                              unless(0, "/s", each->shipped), unless(0, "/r", each->returned),
                              unless(0, "/b", each->backordered)));
    }
    return text;
}

const char *counted_text(struct counted counted)
{
    if (counted.units == 0)
        return "";
    return text_of("%s/c%" PRId64 "/t%" PRId64, counted.customer_id, counted.units,
                   counted.since_ms);
}

const char *entry_text(const struct journal_entry *entry)
{
    const char *text = text_of("%" PRId64 "%s%s", entry->number,
                               *entry->joined_hold ? " join=" : "", entry->joined_hold);
    for (size_t i = 0; i < entry->moves.count; i++) {
        const struct move *move = &entry->moves.items[i];
        if (i == 0 || move->kind != move[-1].kind)
            text = joined(text, " ", move_words[move->kind]);
        text =
            text_of("%s %s%" PRId64 "@%s%s", text, move->sku, move->quantity,
                    joined(move->warehouse, ">", move->elsewhere), unless(0, "/d", move->damaged));
    }
    if (entry->rest != VERDICT_NONE)
        text = joined(text, " ", entry->rest == VERDICT_DEDUCT ? "deduct" : "release");
    return joined(text, " ", unless(0, "at=", entry->happened_at_ms));
}

const char *shortages_text(struct shortages shortages)
{
    const char *text = "";
    for (size_t i = 0; i < shortages.count; i++)
        text = joined(text, " ",
                      text_of("%s%" PRId64 ">%" PRId64, shortages.items[i].sku,
                              shortages.items[i].requested, shortages.items[i].available));
    return text;
}
