"""Makes calls meet."""

from collections.abc import Callable, Iterable, Sequence

from .client import Call, Client, Reply
from .deployment import Deployment
from .proxy import Fault
from .sql_proxy import SqlProxy
from .waiting import wait_until
from .wire import Body


def at_once(clients: Sequence[Client], method: str, bodies: Iterable[Body]) -> list[Reply]:
    """Deals the requests to the clients in turn, before it waits for any reply."""
    calls = [clients[n % len(clients)].start(method, **body) for n, body in enumerate(bodies)]
    return [call.reply() for call in calls]


def race(shop: Deployment, database: SqlProxy, mentioning: str, first: Callable[[], Call],
         second: Callable[[], Call]) -> tuple[Reply, Reply]:
    """Starts `second` between the writes of `first` and its commit, and returns both replies."""
    commit = database.trap_commit(Fault.HOLD_REQUEST, mentioning)
    first_call = first()
    commit.wait_until_sprung()
    second_call = second()
    wait_until(lambda: second_call.payload.done() or shop.database.row_lock_waits(),
               "the second call to reach the row")
    commit.lift()
    return first_call.reply(), second_call.reply()
