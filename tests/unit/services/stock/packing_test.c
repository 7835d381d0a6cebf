/* stock_story.c sends each of its reservations through these. */

#include "services/stock/store/packing.h"

#include "proto/contract/goods_codec.h"
#include "tests/unit/support/notation.h"

SUITE(stock_packing);

/* As 0.2.0 stored 2 of a, from X. */
#define OLD_DEMAND BYTES("\x12\x05\x0a\x01\x61\x10\x02")
#define OLD_ALLOCATIONS BYTES("\x0a\x08\x0a\x01\x61\x12\x01X\x18\x02")

Test(stock_packing, tells_a_row_with_no_life_from_its_columns)
{
    static const struct {
        const char *name;
        enum reservation_state state;
        int64_t applied;
        const char *held, *shown;
    } rows[] = {
        {"locked", RESERVATION_LOCKED, 0, "a2@X", "a2@X"},
        {"deducted", RESERVATION_DEDUCTED, 1, "", "a2@X/s2"},
        {"released", RESERVATION_RELEASED, 1, "", "a2@X"},
    };
    EACH (row, rows) {
        struct reservation old = {"o", row->state};
        cr_assert(reservation_unpack(&scratch, OLD_DEMAND, OLD_ALLOCATIONS, BYTES(""), &old));
        expect_number(row->name, old.applied, row->applied);
        expect_text(row->name, allocations_text(reservation_held(&scratch, &old, HOLD_JOINED)),
                    row->held);
        expect_text(row->name, allocations_text(reservation_allocations(&scratch, &old)),
                    row->shown);
        expect_bytes(row->name, reservation_pack_demand(&scratch, &old), OLD_DEMAND);
        expect_number(row->name, (int64_t)reservation_pack_life(&scratch, &old).size, 0);
    }
}

Test(stock_packing, keeps_whose_limit_an_allocation_counts_against)
{
    static const struct {
        /* `counted` is NULL if it is damaged. */
        const char *name, *allocation, *counted;
    } rows[] = {
        {"none", "a2@X", ""},
        {"a part", "a2@X/c1/t9", "P/c1/t9"},
        {"all", "a2@X/c2/t1800000000000", "P/c2/t1800000000000"},
        {"more than it has", "a2@X/c3/t9"},
    };
    EACH (row, rows) {
        struct allocations read;
        bool is_read = allocations_unpack(
            &scratch, allocations_pack(&scratch, allocations_from(row->allocation)), &read);
        expect_number(row->name, is_read, row->counted != NULL);
        if (is_read && row->counted)
            expect_text(row->name, counted_text(read.items->counted), row->counted);
    }
    expect_bytes("with no units, it takes no room",
                 allocations_pack(&scratch, allocations_from("a2@X/c0/t9")), OLD_ALLOCATIONS);
}

Test(stock_packing, reads_no_damaged_row)
{
    const struct {
        const char *name;
        struct bytes demand, allocations, life;
    } rows[] = {
        {"the demand", BYTES("\xff"), OLD_ALLOCATIONS},
        {"the allocations", OLD_DEMAND, BYTES("\xff")},
        {"no allocations and no life", OLD_DEMAND, BYTES("")},
        {"the life", OLD_DEMAND, OLD_ALLOCATIONS, BYTES("\xff")},
        {"a hold in no state", OLD_DEMAND, OLD_ALLOCATIONS, BYTES("\x12\x00")},
    };
    EACH (row, rows) {
        struct reservation old = {"o", RESERVATION_LOCKED};
        expect_number(row->name,
                      reservation_unpack(&scratch, row->demand, row->allocations, row->life, &old),
                      false);
    }
}
