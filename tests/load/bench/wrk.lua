-- For wrk: one-line orders over numbered SKUs. It ends with a line of JSON, under the names that
-- `lockstock load --json` uses. Its arguments are a tag for the ids, and the SKUs' format and count.

local tag, sku_format, sku_count, head
local serial = 0

function init(args)
    tag, sku_format, sku_count = args[1], args[2], tonumber(args[3])
    math.randomseed(os.time())
    head = "POST /v1/orders HTTP/1.1\r\nHost: " .. wrk.host .. "\r\nAuthorization: Bearer " ..
        os.getenv("LOCKSTOCK_TOKEN") .. "\r\nContent-Type: application/json\r\nContent-Length: "
end

-- The random part of an id comes first, so that ids land all over an index.
function request()
    serial = serial + 1
    local body = string.format(
        '{"order_id":"%08x-%s-%x","customer_id":"customer",' ..
            '"lines":[{"sku":"%s","quantity":1,"unit_price":999}]}',
        math.random(0, 0x7fffffff), tag, serial,
        string.format(sku_format, math.random(0, sku_count - 1)))
    return head .. #body .. "\r\n\r\n" .. body
end

-- wrk counts each status from 400 up as an error, and the gateway's only other one here is 200.
function done(summary, latency)
    local errors, seconds = summary.errors, summary.duration / 1e6
    local orders = summary.requests - errors.status
    print(string.format(
        '{"seconds":%.3f,"orders":%d,"orders_per_second":%.1f,"failures":%d,' ..
            '"latency_ms":{"p50":%.3f,"p99":%.3f}}',
        seconds, orders, orders / seconds,
        errors.status + errors.connect + errors.read + errors.write + errors.timeout,
        latency:percentile(50) / 1000, latency:percentile(99) / 1000))
end
