#include "proto/contract/goods_codec.h"

#include "lib/codec/decode.h"
#include "lib/codec/stored.h"
#include "proto/contract/limits.h"

struct lines lines_from_wire(struct arena *arena, Ls__Line *const *messages, size_t count)
{
    struct line *lines = ARENA_ARRAY(arena, struct line, count);
    for (size_t i = 0; i < count; i++)
        lines[i] = (struct line){messages[i]->sku, messages[i]->quantity, messages[i]->unit_price,
                                 messages[i]->no_stock, messages[i]->reference};
    return (struct lines){lines, count};
}

Ls__Line **lines_to_wire(struct arena *arena, struct lines lines)
{
    Ls__Line **messages = ARENA_ARRAY(arena, Ls__Line *, lines.count);
    for (size_t i = 0; i < lines.count; i++) {
        messages[i] = message_new(arena, &ls__line__descriptor);
        messages[i]->sku = lines.items[i].sku;
        messages[i]->quantity = lines.items[i].quantity;
        messages[i]->unit_price = lines.items[i].unit_price;
        messages[i]->no_stock = lines.items[i].no_stock;
        messages[i]->reference = lines.items[i].reference;
    }
    return messages;
}

struct lines lines_from_stored(struct arena *arena, Ls__StoredLine *const *messages, size_t count)
{
    struct line *lines = ARENA_ARRAY(arena, struct line, count);
    for (size_t i = 0; i < count; i++)
        lines[i] = (struct line){messages[i]->sku, messages[i]->quantity, messages[i]->unit_price,
                                 messages[i]->no_stock, messages[i]->reference};
    return (struct lines){lines, count};
}

Ls__StoredLine **lines_to_stored(struct arena *arena, struct lines lines)
{
    Ls__StoredLine **messages = ARENA_ARRAY(arena, Ls__StoredLine *, lines.count);
    for (size_t i = 0; i < lines.count; i++) {
        messages[i] = message_new(arena, &ls__stored_line__descriptor);
        messages[i]->sku = lines.items[i].sku;
        messages[i]->quantity = lines.items[i].quantity;
        messages[i]->unit_price = lines.items[i].unit_price;
        messages[i]->no_stock = lines.items[i].no_stock;
        messages[i]->reference = lines.items[i].reference;
    }
    return messages;
}

struct allocations allocations_from_wire(struct arena *arena, Ls__Allocation *const *messages,
                                         size_t count)
{
    struct allocation *items = ARENA_ARRAY(arena, struct allocation, count);
    for (size_t i = 0; i < count; i++)
        items[i] = (struct allocation){
            arena_text(arena, messages[i]->sku), arena_text(arena, messages[i]->warehouse),
            messages[i]->quantity, .backordered = messages[i]->backordered};
    return (struct allocations){items, count};
}

Ls__Allocation **allocations_to_wire(struct arena *arena, struct allocations allocations)
{
    Ls__Allocation **messages = ARENA_ARRAY(arena, Ls__Allocation *, allocations.count);
    for (size_t i = 0; i < allocations.count; i++) {
        messages[i] = message_new(arena, &ls__allocation__descriptor);
        messages[i]->sku = allocations.items[i].sku;
        messages[i]->warehouse = allocations.items[i].warehouse;
        messages[i]->quantity = allocations.items[i].quantity;
        messages[i]->shipped = allocations.items[i].shipped;
        messages[i]->returned = allocations.items[i].returned;
        messages[i]->backordered = allocations.items[i].backordered;
    }
    return messages;
}

Ls__StoredAllocation **allocations_to_stored(struct arena *arena, struct allocations allocations)
{
    Ls__StoredAllocation **messages = ARENA_ARRAY(arena, Ls__StoredAllocation *, allocations.count);
    for (size_t i = 0; i < allocations.count; i++) {
        const struct allocation *each = &allocations.items[i];
        messages[i] = message_new(arena, &ls__stored_allocation__descriptor);
        messages[i]->sku = each->sku;
        messages[i]->warehouse = each->warehouse;
        messages[i]->quantity = each->quantity;
        messages[i]->shipped = each->shipped;
        messages[i]->returned = each->returned;
        messages[i]->backordered = each->backordered;
        messages[i]->shipment_times_ms = each->shipments.at_ms;
        messages[i]->shipment_units = each->shipments.units;
        messages[i]->n_shipment_times_ms = messages[i]->n_shipment_units = each->shipments.count;
        messages[i]->latest_shipment = each->shipments.latest;
        if (each->counted.units > 0) {
            messages[i]->counted_units = each->counted.units;
            messages[i]->counted_customer_id = each->counted.customer_id;
            messages[i]->counted_since_ms = each->counted.since_ms;
        }
    }
    return messages;
}

static bool is_sound(const Ls__StoredAllocation *item)
{
    for (size_t i = 0; i < item->n_shipment_units; i++)
        if (item->shipment_units[i] < 0 || item->shipment_units[i] > item->shipped)
            return false;
    return item->quantity >= 1 && item->quantity <= LIMIT_SKU_QUANTITY && item->returned >= 0 &&
           item->returned <= item->shipped && item->shipped <= item->quantity &&
           item->backordered >= 0 && item->backordered <= item->quantity - item->shipped &&
           item->counted_units >= 0 && item->counted_units <= item->quantity &&
           item->n_shipment_units == item->n_shipment_times_ms;
}

bool allocations_from_stored(struct arena *arena, Ls__StoredAllocation *const *messages,
                             size_t count, struct allocations *allocations)
{
    *allocations = (struct allocations){ARENA_ARRAY(arena, struct allocation, count), count};
    for (size_t i = 0; i < count; i++) {
        const Ls__StoredAllocation *item = messages[i];
        if (!is_sound(item) || (i > 0 && strcmp(messages[i - 1]->sku, item->sku) > 0))
            return false;
        allocations->items[i] = (struct allocation){
            item->sku,
            item->warehouse,
            item->quantity,
            item->shipped,
            item->returned,
            item->backordered,
            {item->shipment_times_ms, item->shipment_units, item->n_shipment_units,
             item->latest_shipment},
            {item->counted_units, item->counted_customer_id, item->counted_since_ms}};
    }
    return true;
}

struct bytes allocations_pack(struct arena *arena, struct allocations allocations)
{
    Ls__StoredAllocations stored = LS__STORED_ALLOCATIONS__INIT;
    stored.items = allocations_to_stored(arena, allocations);
    stored.n_items = allocations.count;
    return stored_pack(arena, &stored.base);
}

bool allocations_unpack(struct arena *arena, struct bytes packed, struct allocations *allocations)
{
    const Ls__StoredAllocations *stored =
        stored_unpack(arena, &ls__stored_allocations__descriptor, packed);
    return stored && allocations_from_stored(arena, stored->items, stored->n_items, allocations);
}

struct shortages shortages_from_wire(struct arena *arena, Ls__Shortage *const *messages,
                                     size_t count)
{
    struct shortage *items = ARENA_ARRAY(arena, struct shortage, count);
    for (size_t i = 0; i < count; i++)
        items[i] = (struct shortage){arena_text(arena, messages[i]->sku), messages[i]->requested,
                                     messages[i]->available};
    return (struct shortages){items, count};
}

Ls__Shortage **shortages_to_wire(struct arena *arena, struct shortages shortages)
{
    Ls__Shortage **messages = ARENA_ARRAY(arena, Ls__Shortage *, shortages.count);
    for (size_t i = 0; i < shortages.count; i++) {
        messages[i] = message_new(arena, &ls__shortage__descriptor);
        messages[i]->sku = shortages.items[i].sku;
        messages[i]->requested = shortages.items[i].requested;
        messages[i]->available = shortages.items[i].available;
    }
    return messages;
}
