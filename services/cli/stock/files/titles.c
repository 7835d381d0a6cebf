#include "services/cli/stock/files/titles.h"

#define N SHEET_NAMES
#define UNITS N("quantity", "qty", "units", "pieces", "pcs")

const char *const *const delivery_sku_titles =
    N("Variant SKU", "Your SKU", "Item Code", "Item number", "Item No", "Product code",
      "Stock code", "Part number", "Part No", "Article number", "Article No", "Internal Reference");

/* Takes the first of the words that begins or ends `*key` off it. */
static bool strip(char **key, const char *const *words)
{
    for (; *words; words++) {
        if (g_str_has_prefix(*key, *words)) {
            *key += strlen(*words);
            return true;
        }
        if (g_str_has_suffix(*key, *words)) {
            (*key)[strlen(*key) - strlen(*words)] = '\0';
            return true;
        }
    }
    return false;
}

static bool mentions(const char *key, const char *const *words)
{
    while (*words && !strstr(key, *words))
        words++;
    return *words != NULL;
}

static enum quantity_kind classify(const char *key)
{
    g_autofree char *copy = g_strdup(key);
    char *word = copy;
    bool has_unit = false;
    while (strip(&word, UNITS))
        has_unit = true;
    if (has_unit && !*word)
        return QUANTITY_PLAIN;
    if (sheet_is_one_of(word, N("delivered", "received", "shipped", "supplied", "dispatched",
                                "despatched", "accepted", "rcvd", "recd")) ||
        (has_unit && sheet_is_one_of(word, N("delivery", "receipt", "ship", "sent", "del", "rec"))))
        return QUANTITY_ARRIVED;
    if (text_equal(word, "ordered") || (has_unit && sheet_is_one_of(word, N("order", "ord"))))
        return QUANTITY_ORDERED;
    if (sheet_is_one_of(word, N("backordered", "backorder", "backorders", "b/o", "bo", "tofollow",
                                "outstanding", "remaining")))
        return QUANTITY_OUTSTANDING;
    if (has_unit)
        return mentions(word, N("deliver", "receiv", "ship")) ? QUANTITY_UNCLEAR : QUANTITY_NONE;
    /* "Delivered today", but not "Received by" or "Date received". */
    bool is_remark = strip(&word, N("by", "to", "on", "at", "from", "via", "date", "time"));
    return !is_remark && mentions(word, N("delivered", "received", "shipped")) ? QUANTITY_UNCLEAR
                                                                               : QUANTITY_NONE;
}

size_t titles_find_quantity(const struct sheet *sheet, size_t from, enum quantity_kind kind)
{
    for (size_t place = from; place < sheet->width; place++)
        if (classify(sheet->keys[place]) == kind)
            return place;
    return SHEET_ABSENT;
}
