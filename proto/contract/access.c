#include "proto/contract/access.h"

#include <stddef.h>

const char *const order_shop_methods[] = {"Submit", "Get", "Pay", "Extend", "Cancel", NULL};
const char *const stock_shop_methods[] = {"Get", "Availability", NULL};
