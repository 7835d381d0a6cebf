#!/bin/sh
# A checkout with curl: stock a shelf, then order, pay and ship.
#
#     . .stack/env && docs/examples/checkout.sh
set -eu

# call TOKEN PATH [JSON]: a GET, or with JSON a POST. Every write is idempotent, so curl may retry.
call() {
    # The token goes through standard input, because anyone can read a command's arguments.
    curl --silent --show-error --fail-with-body --retry 5 --retry-connrefused \
        --header @- ${3:+--json "$3"} --write-out '\n' "$LOCKSTOCK_GATEWAY_URL$2" <<HEADER
Authorization: Bearer $1
HEADER
}

id=${1:-curl-$(date +%s)-$$}

# The warehouse reports what is on the shelf.
call "$LOCKSTOCK_TOKEN" /v1/counts \
    '{"change_id": "count-'"$id"'", "counts": [{"sku": "MUG/BLUE", "on_hand": 10}]}'

# The storefront needs only the shop token. A SKU is percent-encoded in a URL.
call "$LOCKSTOCK_SHOP_TOKEN" '/v1/availability?skus=MUG%2FBLUE'
call "$LOCKSTOCK_SHOP_TOKEN" /v1/orders \
    '{"order_id": "'"$id"'", "lines": [{"sku": "MUG/BLUE", "quantity": 2, "unit_price": 850}]}'
call "$LOCKSTOCK_SHOP_TOKEN" "/v1/orders/$id/pay" '{"payment_id": "payment-'"$id"'"}'

# The warehouse ships it.
call "$LOCKSTOCK_TOKEN" "/v1/orders/$id/ship" '{}'
