"""No screen does more work in a larger shop. With -s, this prints what each one costs."""

import os
import time

from browser import Console, order_address, sku_address
from support.database import Database
from support.shop import Shop
from support.waiting import now_ms

ORDERS = int(os.environ.get("CONSOLE_ORDERS", 20_000))
# Far fewer than there are orders, so that any scan goes past it.
MAX_ROWS_READ = 2000
SKU = "old-bestseller"


def add_old_orders(shop: Shop) -> None:
    """Copies one sale in SQL. Of 100 copies, 1 is still paid, 9 were cancelled and 90 shipped."""
    shop.count(SKU, ORDERS)
    sale = shop.sell(SKU, 1)
    order_id = "CONCAT('old-', LPAD(seq, 7, '0'))"
    at_ms = f"{now_ms() - 86_400_000} - 1000 * ({ORDERS} - seq)"

    def copy(url: str, table: str, **own: str) -> None:
        """The columns that are not named keep the sale's values."""
        database = Database(url)
        own["order_id"] = order_id
        values = ", ".join(own.get(column, column)
                           for column, *_ in database.query(f"SHOW COLUMNS FROM {table}"))
        database.query(
            f"INSERT INTO {table} SELECT {values} FROM seq_1_to_{ORDERS},"
            f" (SELECT * FROM {table} WHERE order_id = '{sale}' LIMIT 1) sale")

    def state(paid: int, cancelled: int, shipped: int) -> str:
        return f"IF(seq % 100 = 0, {paid}, IF(seq % 100 < 10, {cancelled}, {shipped}))"

    copy(shop.order_db, "orders", state=state(2, 4, 3),
         customer_id="CONCAT('old-customer-', seq DIV 200)", created_at_ms=at_ms,
         expires_at_ms=at_ms, paid_at_ms=at_ms, last_shipped_at_ms="0", closed_at_ms="0", life="''")
    copy(shop.stock_db, "reservations", state=state(1, 3, 2), locked_at_ms=at_ms, ended_at_ms="0")
    copy(shop.stock_db, "allocations", state=state(1, 3, 2), locked_at_ms=at_ms)
    copy(shop.stock_db, "movements", id="NULL", on_hand=f"{ORDERS} - seq", happened_at_ms=at_ms,
         recorded_at_ms=at_ms)
    Database(shop.stock_db).query(
        "INSERT INTO levels (sku, warehouse, on_hand, locked, counted_at_ms)"
        f" SELECT {order_id}, 'main', 1, 0, 0 FROM seq_1_to_{ORDERS // 4}")


def test_no_screen_scans_a_table(console: Console, shop: Shop) -> None:
    add_old_orders(shop)
    middle = f"old-{ORDERS // 2:07}"
    far_page = shop.order.ok("List", customer_id="old-customer-0", page_size=1)
    for address, proof in [
        ("/", "Releases are keeping up"),
        ("/stock", "Next"),
        ("/stock?prefix=old-0004", "old-0004000"),
        (sku_address(SKU), "held until shipped"),
        ("/orders", "Next"),
        (f"/orders?page={far_page['next_page_token']}", "old-0000198"),
        ("/orders?state=CANCELLED", "Next"),
        ("/orders?customer=old-customer-7&state=PAID", "old-0001400"),
        (order_address(middle), "Order placed"),
    ]:
        rows_before, started = shop.database.rows_read(), time.monotonic()
        console.go(address)
        console.wait_until_loaded()
        taken_ms = (time.monotonic() - started) * 1000
        rows = shop.database.rows_read() - rows_before
        print(f"{taken_ms:6.0f} ms {rows:6} rows  {address}")
        console.see(proof)
        assert 0 < rows < MAX_ROWS_READ, address
        console.go("/nowhere")
