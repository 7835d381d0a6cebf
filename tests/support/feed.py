"""Follows a service's event feed."""

from typing import Any

from .client import Call, Client, Reply
from .waiting import wait_until
from .wire import Body

# A long poll that only an event ends, within the client's own timeout.
LONG_WAIT_MS = 25_000


class Reader:
    """Begins with the oldest event that is kept. `events` has all that it has read."""

    def __init__(self, client: Client, cursor: str = "") -> None:
        self.client = client
        self.cursor = cursor
        self.events: list[Body] = []

    @classmethod
    def from_now(cls, client: Client) -> "Reader":
        return cls(client, client.ok("Events", from_now=True)["cursor"])

    def start(self, **fields: Any) -> Call:
        """Asks for the next page, and does not move on."""
        return self.client.start("Events", after=self.cursor, **fields)

    def take(self, reply: Reply) -> list[Body]:
        page = reply.ok()
        self.cursor = page["cursor"]
        self.events += page["events"]
        return list(page["events"])

    def page(self, **fields: Any) -> list[Body]:
        return self.take(self.start(**fields).reply())

    def catch_up(self, **fields: Any) -> list[Body]:
        """Returns the events that have committed since it last read."""
        known = len(self.events)
        while self.page(**fields):
            pass
        return self.events[known:]

    def wait_for(self, count: int) -> list[Body]:
        """Returns the next events, once there are that many."""
        def has_enough() -> bool:
            self.catch_up(page_size=1000)
            return len(self.events) >= known + count

        known = len(self.events)
        wait_until(has_enough, f"{count} event(s)")
        return self.events[known:]


def versions(events: list[Body]) -> list[tuple[str, int]]:
    return [(each["order"]["order_id"], each["order"]["version"]) for each in events]
