#pragma once

/* What a delivery note says has arrived, all of it in one warehouse. */

#include "services/cli/stock/files/reader.h"

struct delivered {
    struct file_row row;
    int64_t quantity;
};

#define DELIVERED_AT(items, index) (&((struct delivered *)(void *)(items)->data)[index])

/* A `file_parser`, whose items are `struct delivered`. */
bool delivery_read(struct reader *reader, const struct source *source, struct status *status);
/* Its last step: adds up the lines of each SKU, and refuses what one Receive cannot take. */
bool delivery_add_up(struct reader *reader, struct status *status);
