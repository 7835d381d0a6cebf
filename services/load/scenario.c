#include "services/load/workload.h"

#include <inttypes.h>
#include <math.h>

enum {
    CATALOGUE_SIZE = 10000,
    UNIT_PRICE = 999,
    MIXED_MAX_LINES = 20,
    MIXED_MAX_QUANTITY = 3,
    MIXED_CUSTOMERS = 10000,
    FLASH_SALE_TRIES = 4,
};

struct scenario {
    struct workload base;
    /* In a flash sale: whose turn it is, and how many have come. */
    struct customer *customer;
    int64_t customer_count;
};

/* Strides through the catalogue, so that an order's SKUs differ if there are enough. */
static struct basket next_even(struct workload *workload, struct arena *arena)
{
    GPtrArray *items = workload->items;
    size_t count = (size_t)MAX(workload->plan->lines, 1);
    size_t first = (size_t)g_random_int_range(0, (int)items->len);
    size_t stride = MAX(items->len / count, 1);
    struct basket_line *lines = ARENA_ARRAY(arena, struct basket_line, count);
    for (size_t i = 0; i < count; i++)
        lines[i] =
            (struct basket_line){items->pdata[(first + i * stride) % items->len], 1, UNIT_PRICE};
    return (struct basket){lines, count, workload->plan->first_customer, INTENT_KEEP};
}

/* Zipf's law: the Nth best seller sells about 1/N as much as the first. */
static struct item *skewed_item(GPtrArray *items)
{
    unsigned rank = (unsigned)pow(items->len + 1, g_random_double());
    return items->pdata[MIN(rank, items->len) - 1];
}

static enum intent mixed_intent(int percentile)
{
    if (percentile < 75)
        return INTENT_SHIP;
    if (percentile < 80)
        return INTENT_PAY;
    return percentile < 90 ? INTENT_CANCEL : INTENT_WALK_AWAY;
}

static struct basket next_mixed(struct workload *workload, struct arena *arena)
{
    const struct load_plan *plan = workload->plan;
    size_t count = (size_t)(plan->lines ? plan->lines : g_random_int_range(1, MIXED_MAX_LINES + 1));
    struct basket_line *lines = ARENA_ARRAY(arena, struct basket_line, count);
    for (size_t i = 0; i < count; i++)
        lines[i] = (struct basket_line){skewed_item(workload->items),
                                        g_random_int_range(1, MIXED_MAX_QUANTITY + 1), UNIT_PRICE};
    return (struct basket){
        lines, count,
        arena_printf(arena, "%s%d", plan->prefix, g_random_int_range(0, MIXED_CUSTOMERS)),
        mixed_intent(g_random_int_range(0, 100))};
}

static void forget_id(void *customer)
{
    g_free((char *)((struct customer *)customer)->id);
}

static void release_customer(void *customer)
{
    g_rc_box_release_full(customer, forget_id);
}

static void end_turn(void *scenario)
{
    g_clear_pointer(&((struct scenario *)scenario)->customer, release_customer);
}

/* A customer's tries follow each other, so that they are in flight together. */
static struct basket next_try(struct workload *workload, struct arena *arena)
{
    struct scenario *sale = (struct scenario *)workload;
    if (!sale->customer) {
        sale->customer = g_rc_box_new0(struct customer);
        sale->customer->id = g_strdup_printf("%s%08x-%" PRIx64, workload->plan->prefix,
                                             g_random_int(), (uint64_t)sale->customer_count++);
    }
    struct basket basket = next_even(workload, arena);
    basket.customer = arena_adopt(arena, g_rc_box_acquire(sale->customer), release_customer);
    basket.customer_id = basket.customer->id;
    if (++basket.customer->tries == FLASH_SALE_TRIES)
        end_turn(sale);
    return basket;
}

struct workload *scenario_open(struct arena *arena, const struct load_plan *plan)
{
    bool is_mixed = text_equal(plan->scenario, "mixed");
    int sku_count = is_mixed || text_equal(plan->scenario, "spread") ? CATALOGUE_SIZE : 1;
    struct workload *workload = arena_adopt(arena, ARENA_NEW(arena, struct scenario), end_turn);
    *workload = (struct workload){arena_list(arena), plan, is_mixed ? next_mixed : next_even};
    if (plan->per_customer > 0)
        workload->next = next_try;
    for (int i = 0; i < sku_count; i++) {
        struct item *item = ARENA_NEW(arena, struct item);
        item->sku = arena_printf(arena, "%s%04d", plan->prefix, i);
        g_ptr_array_add(workload->items, item);
    }
    return workload;
}
