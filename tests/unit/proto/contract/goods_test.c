#include "proto/contract/goods.h"

#include "tests/unit/support/notation.h"

SUITE(goods);

Test(goods, merges_allocations_by_level_in_the_order_of_taking)
{
    static const struct {
        const char *name, *first, *second, *merged;
    } rows[] = {
        {"nothing", "", "", ""},
        {"sorted by SKU", "c1@X a1@X", "b1@X", "a1@X b1@X c1@X"},
        {"but not by warehouse", "a1@Z a1@X", "a1@Y a1@Z", "a2@Z a1@X a1@Y"},
        {"every number adds up", "a5@X/s2/r1/b1", "a7@X/s4/r3/b2", "a12@X/s6/r4/b3"},
        {"within one list too", "a1@X b1@X a2@X", "", "a3@X b1@X"},
        {"an empty one goes", "a0@X a1@Y", "b0@X", "a1@Y"},
        {"but keeps its place if it fills", "a0@X a1@Y", "a2@X", "a2@X a1@Y"},
    };
    EACH (row, rows) {
        struct allocations first = allocations_from(row->first);
        expect_text(
            row->name,
            allocations_text(ALLOCATIONS_MERGE(&scratch, first, allocations_from(row->second))),
            row->merged);
        expect_text(row->name, allocations_text(first), row->first);
    }
}

Test(goods, merges_what_counts_against_the_latest_limit)
{
    static const struct {
        const char *name, *first, *second, *counted;
    } rows[] = {
        {"neither counts", "a1@X", "a2@X", ""},
        {"the first", "a1@X/c1/t7", "a2@X", "P/c1/t7"},
        {"the second", "a1@X", "a2@X/c2/t7", "P/c2/t7"},
        {"one limit", "a1@X/c1/t7", "a3@X/c2/t7", "P/c3/t7"},
        {"a later limit", "a1@X/c1/t7", "a2@X/c2/t8", "P/c2/t8"},
        {"an earlier limit", "a1@X/c1/t8", "a2@X/c2/t7", "P/c1/t8"},
    };
    EACH (row, rows) {
        struct allocations merged = ALLOCATIONS_MERGE(&scratch, allocations_from(row->first),
                                                      allocations_from(row->second));
        expect_text(row->name, counted_text(merged.items->counted), row->counted);
    }
}

Test(goods, finds_the_allocations_of_a_sku)
{
    static const struct {
        const char *sku, *found;
    } rows[] = {{"a", ""}, {"b", "b1@Y b2@X"}, {"bb", ""}, {"c", ""}, {"d", "d3@X"}, {"e", ""}};
    struct allocations all = allocations_from("b1@Y b2@X d3@X");
    EACH (row, rows)
        expect_text(row->sku, allocations_text(allocations_of_sku(all, row->sku)), row->found);
    cr_expect(allocations_find(all, "b", "X") == &all.items[1]);
    cr_expect(!allocations_find(all, "d", "Y"));
}

Test(goods, knows_where_a_sku_last_left_and_how_early_it_can_be_back)
{
    static const struct {
        const char *name, *shipments;
        int64_t returned, earliest_ms;
        const char *warehouse;
    } rows[] = {
        {"one shipment", "1 ship a2@X at=200", 2, 200, "X"},
        {"from two warehouses", "1 ship a2@Y a2@X at=200", 4, 200, "X"},
        {"as many as the first had", "1 ship a2@X at=200, 2 ship a1@Y at=300", 2, 200, "Y"},
        {"one more", "1 ship a2@X at=200, 2 ship a1@Y at=300", 3, 300, "Y"},
        {"from the same warehouse", "1 ship a2@X at=200, 2 ship a1@X at=300", 3, 300, "X"},
        {"the second from two", "1 ship a1@X at=200, 2 ship a1@X a1@Y at=300", 2, 300, "Y"},
        {"back at the first warehouse", "1 ship a1@X a1@Y at=200, 2 ship a1@X at=300", 1, 200, "X"},
        {"the second of three", "1 ship a1@X at=200, 2 ship a1@X at=300, 3 ship a1@X at=400", 2,
         300, "X"},
        {"the first is dated last", "1 ship a1@X at=300, 2 ship a1@X at=200", 2, 300, "X"},
        {"the second is dated first", "1 ship a1@X at=300, 2 ship a1@Y at=200", 1, 200, "Y"},
    };
    EACH (row, rows) {
        struct allocations all = {0};
        for (const char *const *each = split(row->shipments, ", "); *each; each++) {
            struct journal_entry entry = entry_from(*each);
            for (size_t i = 0; i < entry.moves.count; i++) {
                struct allocation left = {"a", entry.moves.items[i].warehouse,
                                          entry.moves.items[i].quantity};
                allocation_ship(&scratch, &left, entry.number, entry.happened_at_ms);
                all = ALLOCATIONS_MERGE(&scratch, all, ((struct allocations){&left, 1}));
            }
        }
        struct move back = {MOVE_BACK, "a", "X", row->returned, ""};
        expect_number(row->name, journal_date_return(&scratch, all, (struct moves){&back, 1}, 100),
                      row->earliest_ms);
        expect_text(row->name, allocations_latest_shipped(all)->warehouse, row->warehouse);
    }
    cr_expect(!allocations_latest_shipped(allocations_from("a1@X")));
}

Test(goods, keeps_the_dates_of_32_shipments_and_counts_more_as_part_of_the_last)
{
    for (int64_t count = 31; count <= 33; count++) {
        struct allocation allocation = {"a", "X"};
        while (allocation.quantity < count) {
            allocation.quantity++;
            allocation_ship(&scratch, &allocation, allocation.quantity, 100 + allocation.quantity);
        }
        struct move back = {MOVE_BACK, "a", "X", count, ""};
        expect_number("all are back",
                      journal_date_return(&scratch, (struct allocations){&allocation, 1},
                                          (struct moves){&back, 1}, 100),
                      100 + MIN(count, 32));
    }
}
