"""Records the databases, queues and answers that release 0.2.0 leaves after `trade.py`.

In tests/: LOCKSTOCK_BIN_DIR=ITS_PROGRAMS /usr/bin/python3 -m support.releases.record
"""

import json
import os
import tempfile
from contextlib import closing
from pathlib import Path

from ..broker import QUEUES, Message
from ..database import Database
from ..shop import Shop
from ..stack import lent_or_temporary_stack
from ..waiting import now_ms
from ..wire import Body
from . import FOLDER, RELEASE
from .trade import trade


def literal(value: object) -> str:
    if not isinstance(value, bytes):
        return "NULL" if value is None else str(value)
    is_plain = value.replace(b"-", b"").replace(b" ", b"").isalnum() or not value
    return f"'{value.decode()}'" if is_plain else f"x'{value.hex()}'"


def dump(database: Database) -> str:
    statements = []
    for (table,) in database.query("SHOW TABLES"):
        statements.append(database.query(f"SHOW CREATE TABLE {table}")[0][1])
        if rows := database.query(f"SELECT * FROM {table}"):
            statements.append(f"INSERT INTO `{table}` VALUES\n" + ",\n".join(
                f"({', '.join(map(literal, row))})" for row in rows))
    return "".join(f"{statement};\n" for statement in statements)


def own_headers(message: Message) -> Body:
    return {key: value for key, value in message.headers.items() if key.startswith("x-lockstock-")}


def record(shop: Shop, folder: Path) -> None:
    answers = trade(shop)
    messages = [{"queue": queue, "hex": message.data.hex(), "headers": own_headers(message)}
                for queue in QUEUES for message in shop.broker.take(queue)]

    folder.mkdir(exist_ok=True)
    (folder / "messages.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in messages))
    (folder / "order.sql").write_text(dump(Database(shop.order_db)))
    (folder / "stock.sql").write_text(dump(Database(shop.stock_db)))
    lists = "".join(f',\n"{kind}": [\n' + ",\n".join(map(json.dumps, rows)) + "]"
                    for kind, rows in answers.items())
    (folder / "answers.json").write_text(f'{{"stopped_at_ms": {now_ms()}{lists}}}\n')


if __name__ == "__main__":
    with lent_or_temporary_stack(Path(os.environ["LOCKSTOCK_BIN_DIR"])) as stack:
        with tempfile.TemporaryDirectory() as logs, closing(Shop(stack, Path(logs))) as shop:
            record(shop, FOLDER / RELEASE)
