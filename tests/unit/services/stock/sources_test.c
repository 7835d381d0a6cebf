#include "services/stock/rules/sources.h"

#include "services/stock/rules/customers.h"
#include "services/stock/rules/locking.h"
#include "tests/unit/support/books.h"

SUITE(sources);

static struct names names_from(const char *words)
{
    const char *const *names = split(words, " ");
    return (struct names){(const char **)names, g_strv_length((char **)names)};
}

static struct lock_result submit(struct books *books, int64_t quantity, const char *warehouses,
                                 const char *customer_id)
{
    struct demand demand =
        demand_from(&scratch, lines_from(text_of("a%" PRId64, quantity)), names_from(warehouses));
    return reservation_lock(
        books, &(struct lock_request){"o", "", demand, .customer_id = customer_id}, NULL);
}

struct plan {
    const char *name, *levels, *warehouses;
    int64_t wanted;
    /* The allocations, or the shortage. */
    const char *answer;
};

static void expect_plan(const struct plan *plan)
{
    struct books books = books_from(plan->levels, 0);
    struct lock_result result = submit(&books, plan->wanted, plan->warehouses, "");
    expect_text(plan->name,
                joined(allocations_text(result.allocations), " ", shortages_text(result.shortages)),
                plan->answer);
}

Test(sources, takes_by_priority_and_then_by_name_unless_the_order_names_warehouses)
{
    static const struct plan rows[] = {
        {"by name", "a@X 1, a@Y 1, a@Z 1", "", 3, "a1@X a1@Y a1@Z"},
        {"the highest first", "a@X 1 priority=1, a@Y 1 priority=3, a@Z 1 priority=2", "", 3,
         "a1@Y a1@Z a1@X"},
        {"a tie at the top", "a@X 1, a@Y 1 priority=5, a@Z 1 priority=5", "", 3, "a1@Y a1@Z a1@X"},
        {"a tie below it", "a@X 1, a@Y 1, a@Z 1 priority=1", "", 3, "a1@Z a1@X a1@Y"},
        {"a tie goes by bytes", "a@Z 1 priority=1, a@x 1 priority=1", "", 1, "a1@Z"},
        {"a negative one comes last", "a@X 1 priority=-1, a@Y 1", "", 2, "a1@Y a1@X"},
        {"the extremes", "a@X 1 priority=-1000000000, a@Y 1 priority=1000000000", "", 1, "a1@Y"},
        {"the best has just enough", "a@X 9, a@Y 2 priority=1", "", 2, "a2@Y"},
        {"whole before the best", "a@X 9, a@Y 2 priority=1", "", 3, "a3@X"},
        {"the best is sold out", "a@X 1, a@Y 1 locked=1 priority=1", "", 1, "a1@X"},
        {"the order's own list", "a@X 1, a@Y 1 priority=9, a@Z 1", "Z Y", 2, "a1@Z a1@Y"},
        {"which may name unknown ones", "a@X 1", "U V X W X", 1, "a1@X"},
    };
    EACH (row, rows)
        expect_plan(row);
}

Test(sources, never_sells_what_is_kept_back_or_not_for_sale)
{
    static const struct plan rows[] = {
        {"8 of 10", "a@X 10 keep=2", "", 8, "a8@X"},
        {"9 of 10", "a@X 10 keep=2", "", 9, "a9>8"},
        {"kept units do not make it whole", "a@X 3 keep=1, a@Y 3", "", 3, "a3@Y"},
        {"one level's rule is not another's", "a@X 1 keep=5, a@Y 3", "", 3, "a3@Y"},
        {"damaged goods sort first", "a@D 9 unsold, a@X 1", "", 1, "a1@X"},
        {"or have the priority", "a@D 9 priority=9 unsold, a@X 1", "", 2, "a2>1"},
        {"or are named", "a@D 9 unsold, a@X 1", "D", 1, "a1>0"},
        {"or are on their way", "a@D 0 back=9 incoming=9 unsold", "", 1, "a1>0"},
    };
    EACH (row, rows)
        expect_plan(row);
}

Test(sources, backorders_only_what_no_allowed_shelf_has)
{
    static const struct plan rows[] = {
        {"the last on the shelf", "a@X 2 back=3", "", 2, "a2@X"},
        {"one more", "a@X 2 back=3", "", 3, "a3@X/b1"},
        {"the last backorder", "a@X 2 back=3", "", 5, "a5@X/b3"},
        {"one more than that", "a@X 2 back=3", "", 6, "a6>5"},
        {"with a pre-order", "a@X 0 back=3 incoming=4", "", 7, "a7@X/b7"},
        {"some are sold already", "a@X 2 locked=4 back=3", "", 2, "a2>1"},
        {"kept units stay", "a@X 3 keep=2 back=3", "", 3, "a3@X/b2"},
        {"a later shelf", "a@X 0 back=9, a@Y 2", "", 2, "a2@Y"},
        {"of a lower priority", "a@X 0 incoming=9 priority=9, a@Y 2", "", 2, "a2@Y"},
        {"or named later", "a@X 2, a@Y 0 back=9", "Y X", 2, "a2@X"},
        {"a split before a backorder", "a@X 1 back=9, a@Y 1, a@Z 1", "", 3, "a1@X a1@Y a1@Z"},
        {"every shelf, and then the rest", "a@X 1 back=9, a@Y 2", "", 5, "a3@X/b2 a2@Y"},
        {"a shelf that is not allowed", "a@X 0 back=9, a@Y 2", "X", 2, "a2@X/b2"},
        {"or not for sale", "a@X 0 back=9, a@Y 2 unsold", "", 2, "a2@X/b2"},
        {"or kept back", "a@X 0 back=9, a@Y 2 keep=2", "", 2, "a2@X/b2"},
        {"the rest whole", "a@X 1 back=1, a@Y 0 back=2", "", 3, "a1@X a2@Y/b2"},
        {"or else split", "a@X 1 back=2, a@Y 0 back=2", "", 4, "a3@X/b2 a1@Y/b1"},
        {"by priority", "a@X 0 back=2, a@Y 0 back=2 priority=1", "", 3, "a2@Y/b2 a1@X/b1"},
        {"one level's debt is not another's", "a@X 0 locked=9, a@Y 1 back=1", "", 2, "a2@Y/b1"},
    };
    EACH (row, rows)
        expect_plan(row);
}

Test(sources, says_exactly_what_a_submit_can_take)
{
    static const struct {
        const char *name, *levels, *warehouses;
        int64_t sellable, on_shelf;
        /* With a limit, the customer P asks, and has this many. */
        int64_t per_customer, bought;
    } rows[] = {
        {"an unknown SKU", "b@X 5", "", 0, 0},
        {"unknown, in a named warehouse", "b@X 5", "X", 0, 0},
        {"all warehouses", "a@X 5 keep=1, a@Y 2 back=3, b@X 50", "", 9, 6},
        {"one of them", "a@X 5 keep=1, a@Y 2 back=3", "Y", 5, 2},
        {"named twice", "a@X 5", "X X", 5, 5},
        {"none that has it", "a@X 5", "Y", 0, 0},
        {"a level that is short", "a@X 0 locked=4, a@Y 5", "", 5, 5},
        {"not for sale", "a@D 9 unsold, a@X 1", "D X", 1, 1},
        {"below the limit", "a@X 2", "", 2, 2, 3},
        {"at the limit", "a@X 2 back=1", "", 3, 2, 3},
        {"above the limit", "a@X 2 back=9", "", 3, 2, 3},
        {"the customer has some", "a@X 2 back=9", "", 1, 1, 3, 2},
        {"or all", "a@X 9", "", 0, 0, 3, 3},
        {"or more, from a higher limit", "a@X 9", "", 0, 0, 3, 4},
    };
    EACH (row, rows) {
        struct books books = books_from(row->levels, 100);
        const char *customer_id = row->per_customer > 0 ? "P" : "";
        limit_set(&books, "a", row->per_customer, "c");
        purchase_open(&books, "a", "P", 100)->stored_units = row->bought;
        struct availability shown = sources_availability(
            &books, "a", warehouses_distinct(&scratch, names_from(row->warehouses)), customer_id);
        expect_number(row->name, shown.sellable, row->sellable);
        expect_number(row->name, shown.on_shelf, row->on_shelf);
        expect_number(row->name, shown.per_customer, row->per_customer);

        cr_expect(!submit(&books, row->sellable + 1, row->warehouses, customer_id).changed,
                  "%s: one more was sold", row->name);
        if (row->sellable == 0)
            continue;
        struct allocation taken = allocations_sum(
            submit(&books, row->sellable, row->warehouses, customer_id).allocations);
        expect_number(row->name, taken.quantity, row->sellable);
        expect_number(row->name, taken.quantity - taken.backordered, row->on_shelf);
    }
}

#define FULL "9007199254740991 back=1000000000"

Test(sources, shows_a_stranger_the_whole_stock_up_to_what_one_order_can_ask_for)
{
    static const struct {
        const char *name, *levels;
        int64_t sellable;
    } rows[] = {
        {"more than the limit", "a@X 9", 9},
        {"just below the most", "a@X 1999999999998, a@Y 1", 1999999999999},
        {"just above it", "a@X 1999999999998, a@Y 3", 2000000000000},
        {"far above it", "a@X " FULL ", a@Y " FULL, 2000000000000},
    };
    EACH (row, rows) {
        struct books books = books_from(row->levels, 100);
        limit_set(&books, "a", 2, "c");
        struct availability shown = sources_availability(&books, "a", (struct names){0}, "");
        expect_number(row->name, shown.sellable, row->sellable);
        expect_number(row->name, shown.on_shelf, row->sellable);
        expect_number(row->name, shown.per_customer, 2);
    }
}
