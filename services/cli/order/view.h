#pragma once

/* Shows an order to a person. */

#include "services/cli/command.h"

reply_view view_order;
/* What is still to be paid, or an empty text. */
cell_maker order_owing;
