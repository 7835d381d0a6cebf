/* A stock file gives legal counts or a readable refusal, and any legal name survives an export. */

#include "proto/contract/fields.h"
#include "services/cli/csv/writer.h"
#include "services/cli/stock/import/counts.h"
#include "tests/fuzz/fuzz.h"

static void read_anything(struct arena *arena, struct bytes input, const char *encoding)
{
    const struct counts_format format = {"", "", "", "", encoding};
    struct status status = {0};
    struct counts counts;
    if (!counts_read(arena, &format, input, &counts, &status)) {
        check_refusal(&status);
        return;
    }
    g_assert(counts.count + counts.fault_count > 0);
    for (size_t i = 0; i < counts.fault_count; i++)
        g_assert(counts.faults[i].line > 0 && is_utf8(counts.faults[i].message));
    for (size_t i = 0; i < counts.count; i++) {
        const struct count *count = &counts.items[i];
        g_assert(is_utf8(count->sku) && field_check_sku("sku", count->sku, &status));
        g_assert(is_utf8(count->warehouse) && field_check_id("id", count->warehouse, &status));
        g_assert(count->on_hand >= 0 && count->on_hand <= LIMIT_AMOUNT);
    }
}

static void export_and_import(struct arena *arena, const char *sku)
{
    GString *csv = g_string_new("sku,warehouse,on_hand\n");
    size_t start = csv->len;
    writer_append_text(csv, sku);
    g_assert(!strchr("=+-@", csv->str[start + (csv->str[start] == '"')]));
    g_string_append(csv, ",main,1\n");

    const struct counts_format format = {"", "", "", "", ""};
    struct status status = {0};
    struct counts counts;
    g_assert(counts_read(arena, &format, bytes_of(csv->str), &counts, &status));
    g_assert(counts.fault_count == 0 && counts.count == 1 && text_equal(counts.items[0].sku, sku));
    g_string_free(csv, true);
}

static void fuzz(struct arena *arena, struct bytes input)
{
    read_anything(arena, input, "");
    read_anything(arena, input, "ISO-8859-1");
    const char *sku = arena_bytes(arena, input).data;
    struct status status = {0};
    if (is_utf8(sku) && field_check_sku("sku", sku, &status))
        export_and_import(arena, sku);
}
