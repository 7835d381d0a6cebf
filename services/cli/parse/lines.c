#include "services/cli/parse/lines.h"

#include "proto/contract/limits.h"
#include "services/cli/parse/values.h"

#define REFERENCE ",ref="
#define DAMAGED "damaged="

/* SKU:QUANTITY[@PRICE][,MARK][,ref=REFERENCE]. What is left out is NULL. */
struct parts {
    const char *text, *sku, *quantity, *price, *mark, *reference;
};

/* Without a SKU and a colon, all but `text` are NULL. */
static struct parts split(struct arena *arena, const char *text)
{
    char *sku = arena_copy(arena, text, strlen(text) + 1);
    char *colon = strchr(sku, ':');
    char *reference = colon ? strstr(colon, REFERENCE) : NULL;
    if (reference) {
        *reference = '\0';
        reference += strlen(REFERENCE);
    }
    colon = strrchr(sku, ':');
    if (!colon || colon == sku)
        return (struct parts){text};
    *colon = '\0';
    char *mark = colon + 1;
    char *price = strsep(&mark, ",");
    const char *quantity = strsep(&price, "@");
    return (struct parts){text, sku, quantity, price, mark, reference};
}

static json_t *refuse_form(const struct parts *parts, const char *form, struct status *status)
{
    status_invalid(status, "'%s' must be %s", parts->text, form);
    return NULL;
}

static bool read_number(const struct parts *parts, const char *name, const char *text,
                        int64_t least, int64_t most, int64_t *number, struct status *status)
{
    return parse_number(name, text, least, most, number, status) ||
           status_prefix(status, "in '%s', ", parts->text);
}

static bool read_quantity(const struct parts *parts, int64_t *quantity, struct status *status)
{
    return read_number(parts, "the quantity", parts->quantity, 1, LIMIT_QUANTITY, quantity, status);
}

/* The service validates text, and names the field that is not UTF-8. */
static json_t *pack_goods(const struct parts *parts, int64_t quantity)
{
    return json_pack("{so sI}", "sku", json_string_nocheck(parts->sku), "quantity",
                     (json_int_t)quantity);
}

static bool is_line(const struct parts *parts)
{
    return parts->sku && (!parts->mark || text_equal(parts->mark, "no-stock"));
}

static json_t *read_line(const struct parts *parts, struct status *status)
{
    int64_t quantity = 0;
    int64_t price = 0;
    bool is_stocked = !parts->mark;
    if (is_stocked && parts->price && *parts->price == '-') {
        status_invalid(status, "in '%s', the price may be negative only with ,no-stock after it",
                       parts->text);
        return NULL;
    }
    if (!read_quantity(parts, &quantity, status) ||
        (parts->price &&
         !read_number(parts, "the price, in minor units such as cents,", parts->price,
                      is_stocked ? 0 : -LIMIT_AMOUNT, LIMIT_AMOUNT, &price, status)))
        return NULL;
    json_t *line = pack_goods(parts, quantity);
    json_object_set_new(line, "unit_price", json_integer(price));
    if (!is_stocked)
        json_object_set_new(line, "no_stock", json_true());
    if (parts->reference)
        json_object_set_new(line, "reference", json_string_nocheck(parts->reference));
    return line;
}

static bool is_bare(const struct parts *parts)
{
    return parts->sku && !parts->price && !parts->mark && !parts->reference;
}

json_t *parse_line(struct arena *arena, const char *text, struct status *status)
{
    struct parts parts = split(arena, text);
    if (!is_line(&parts))
        return refuse_form(&parts, "SKU:QTY[@PRICE][,no-stock][,ref=TEXT], such as TEA:2@450",
                           status);
    return read_line(&parts, status);
}

/* Without its sign, TEA:8 could be meant as "make it 8". Without a price, goods would be free. */
json_t *parse_amendment(struct arena *arena, const char *text, struct status *status)
{
    struct parts parts = split(arena, text);
    if (is_line(&parts) && *parts.quantity == '+' && parts.price)
        return read_line(&parts, status);
    if (!is_bare(&parts) || *parts.quantity != '-')
        return refuse_form(&parts,
                           "SKU:-QTY to remove units, or SKU:+QTY@PRICE[,no-stock][,ref=TEXT] to "
                           "add some, such as MUG:-1 or TEA:+2@450",
                           status);
    int64_t quantity = 0;
    return read_number(&parts, "the quantity", parts.quantity, -LIMIT_QUANTITY, -1, &quantity,
                       status)
               ? pack_goods(&parts, quantity)
               : NULL;
}

json_t *parse_shipped(struct arena *arena, const char *text, struct status *status)
{
    struct parts parts = split(arena, text);
    if (!is_bare(&parts))
        return refuse_form(&parts, "SKU:QTY, such as TEA:2", status);
    int64_t quantity = 0;
    return read_quantity(&parts, &quantity, status) ? pack_goods(&parts, quantity) : NULL;
}

json_t *parse_returned(struct arena *arena, const char *text, struct status *status)
{
    struct parts parts = split(arena, text);
    if (!parts.sku || parts.price || parts.reference ||
        (parts.mark && !g_str_has_prefix(parts.mark, DAMAGED)))
        return refuse_form(&parts, "SKU:QTY[,damaged=N], such as TEA:2 or TEA:2,damaged=1", status);
    int64_t quantity = 0;
    int64_t damaged = 0;
    if (!read_quantity(&parts, &quantity, status) ||
        (parts.mark && !read_number(&parts, "damaged", parts.mark + strlen(DAMAGED), 0, quantity,
                                    &damaged, status)))
        return NULL;
    json_t *line = pack_goods(&parts, quantity);
    json_object_set_new(line, "damaged", json_integer(damaged));
    return line;
}
