"""A shop's hook that approves most orders, and refuses, stalls or fails as their notes ask."""

import asyncio
from random import Random

from support import wire

from .catalog import FICKLE, FLAKY, STALL
from .channel import Channel
from .records import ALWAYS_REFUSED

APPROVAL = wire.pack({"code": "OK", "body": {}})
REFUSAL = wire.pack({"code": "FAILED_PRECONDITION", "message": "refused"})
FAILURE = wire.pack({"code": "INTERNAL", "message": "broken"})

# Past the delayed check, so that a slow Submit races the fence.
LONGEST_STALL_S = 3.5


class Hook(Channel):
    def __init__(self, dice: Random) -> None:
        super().__init__(wire.REPLIER)
        self._dice = dice

    def message_received(self, request_id: int, payload: bytes) -> None:
        note = wire.unpack(payload).get("body", {}).get("note")
        if note == STALL:
            self._answer_within(LONGEST_STALL_S, request_id, APPROVAL)
        elif note == FICKLE:
            # Of two calls about one id, a late refusal may follow an approval.
            self._answer_within(1.0, request_id, self._dice.choice((APPROVAL, REFUSAL)))
        elif note == FLAKY:
            self.send(request_id, self._dice.choice((APPROVAL, FAILURE)))
        else:
            self.send(request_id, REFUSAL if note == ALWAYS_REFUSED else APPROVAL)

    def _answer_within(self, seconds: float, request_id: int, reply: bytes) -> None:
        asyncio.get_running_loop().call_later(
            self._dice.uniform(0, seconds), self.send, request_id, reply)
