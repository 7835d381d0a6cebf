#pragma once

/* What a stock file says: its counts, or everything that is wrong with it. */

#include "lib/base/arena.h"
#include "lib/base/status.h"

#include <stdint.h>

/* The flags that say how to read it. An empty text is one that was not given. */
struct counts_format {
    const char *sku_column, *quantity_column, *warehouse_column;
    /* For the rows that name none. */
    const char *warehouse;
    const char *encoding;
};

struct count {
    const char *sku, *warehouse;
    int64_t on_hand;
    size_t line;
};

struct count_fault {
    size_t line;
    const char *message;
};

struct counts {
    /* One for each level, by SKU and then warehouse. */
    const struct count *items;
    size_t count;
    /* By line. If there are any, the counts must not be used. */
    const struct count_fault *faults;
    size_t fault_count;
    /* The good rows, repeats included, and those of them that name no warehouse. */
    size_t rows, homeless_rows;
    const char *default_warehouse;
};

/* Fails if the file as a whole cannot be read; bad rows are `faults`. Results are in `arena`. */
bool counts_read(struct arena *arena, const struct counts_format *format, struct bytes content,
                 struct counts *counts, struct status *status);
