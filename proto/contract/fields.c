#include "proto/contract/fields.h"

#include <inttypes.h>

static bool validate_name(const char *field, const char *name, size_t max_size,
                          struct status *status)
{
    size_t size = strlen(name);
    if (size == 0 || size > max_size)
        return status_invalid(status, "%s must have 1 to %zu bytes, not %zu", field, max_size,
                              size);
    gunichar last = 0;
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        last = g_ascii_isprint(*at) ? (gunichar)*at : g_utf8_get_char(at);
        if (!g_ascii_isprint(*at) && g_unichar_iscntrl(last))
            return status_invalid(status, "%s must hold no control character, but has U+%04X",
                                  field, last);
    }
    return (!g_unichar_isspace(g_utf8_get_char(name)) && !g_unichar_isspace(last)) ||
           status_invalid(status, "%s must not begin or end with a space", field);
}

bool field_validate_id(const char *field, const char *id, struct status *status)
{
    return validate_name(field, id, LIMIT_ID_SIZE, status);
}

bool field_validate_optional_id(const char *field, const char *id, struct status *status)
{
    return !*id || field_validate_id(field, id, status);
}

bool field_validate_ids(const char *field, const char *const *ids, size_t count, size_t max_count,
                        struct status *status)
{
    if (!field_validate_count(field, count, 0, max_count, status))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!field_validate_id("", ids[i], status))
            return status_prefix(status, "%s[%zu]", field, i);
    return true;
}

bool field_validate_sku(const char *field, const char *sku, struct status *status)
{
    return validate_name(field, sku, LIMIT_SKU_SIZE, status);
}

bool field_validate_note(const char *field, const char *note, struct status *status)
{
    return strlen(note) <= LIMIT_NOTE_SIZE ||
           status_invalid(status, "%s has %zu bytes; the limit is 4 KiB (%d)", field, strlen(note),
                          LIMIT_NOTE_SIZE);
}

bool field_validate_label(const char *field, const char *label, struct status *status)
{
    return strlen(label) <= LIMIT_LABEL_SIZE ||
           status_invalid(status, "%s has %zu bytes; the limit is %d", field, strlen(label),
                          LIMIT_LABEL_SIZE);
}

bool field_validate_range(const char *field, int64_t value, int64_t least, int64_t most,
                          struct status *status)
{
    return (value >= least && value <= most) ||
           status_invalid(status, "%s must be from %" PRId64 " to %" PRId64 ", not %" PRId64, field,
                          least, most, value);
}

bool field_validate_count(const char *field, size_t count, size_t least, size_t most,
                          struct status *status)
{
    return (count >= least && count <= most) ||
           status_invalid(status, "%s must have %zu to %zu entries, not %zu", field, least, most,
                          count);
}

bool field_validate_lines(const char *field, Ls__Line *const *lines, size_t count, size_t least,
                          struct status *status)
{
    if (!field_validate_count(field, count, least, LIMIT_LINES, status))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!field_validate_sku("sku", lines[i]->sku, status) ||
            !field_validate_range("quantity", lines[i]->quantity, 1, LIMIT_QUANTITY, status) ||
            !field_validate_range("unit_price", lines[i]->unit_price,
                                  lines[i]->no_stock ? -LIMIT_AMOUNT : 0, LIMIT_AMOUNT, status) ||
            !field_validate_label("reference", lines[i]->reference, status))
            return status_prefix(status, "%s[%zu].", field, i);
    return true;
}

bool field_validate_warehouses(const char *const *warehouses, size_t count, struct status *status)
{
    return field_validate_ids("warehouses", warehouses, count, LIMIT_WAREHOUSES, status);
}

bool field_validate_hold(const char *field, const char *name, struct status *status)
{
    return validate_name(field, name, 2 * LIMIT_ID_SIZE, status);
}

bool field_resolve_time(const char *field, int64_t given_ms, int64_t now_ms, int64_t *time_ms,
                        struct status *status)
{
    if (given_ms != 0 && given_ms < now_ms - LIMIT_PAST_MS)
        return status_invalid(status, "%s is more than 90 days ago; times are Unix milliseconds",
                              field);
    if (given_ms > now_ms + LIMIT_AHEAD_MS)
        return status_invalid(status, "%s is more than 1 minute ahead of the database's clock",
                              field);
    *time_ms = given_ms == 0 ? now_ms : MIN(given_ms, now_ms);
    return true;
}
