"""A shop's hook that mostly approves, and else refuses, fails or stalls. It logs its rulings."""

import asyncio
from random import Random

from support import wire

from .catalog import FICKLE, FLAKY, NOTES, REFUSE, STALL
from .channel import Channel
from .logbook import Logbook
from .records import Line, Ruling

APPROVAL = wire.pack({"code": "OK", "body": {}})
REFUSAL = wire.pack({"code": "FAILED_PRECONDITION", "message": "refused"})
FAILURE = wire.pack({"code": "INTERNAL", "message": "broken"})

# The replies to choose from, and the longest wait in seconds.
MOODS = {
    "": ((APPROVAL,), 0.0),
    REFUSE: ((REFUSAL,), 0.0),
    FLAKY: ((APPROVAL, FAILURE), 0.0),
    # Of two calls about one change, a late refusal may follow an approval.
    FICKLE: ((APPROVAL, REFUSAL), 1.0),
    # Past the delayed check, so that the commit races the fence.
    STALL: ((APPROVAL,), 3.5),
}
# A Submit's note names its mood. An Amend or a revival draws one.
CHANGE_MOODS = NOTES | {"": 300}


class Hook(Channel):
    def __init__(self, dice: Random, logbook: Logbook) -> None:
        super().__init__(wire.REPLIER)
        self._dice = dice
        self._logbook = logbook

    def message_received(self, request_id: int, payload: bytes) -> None:
        dice, order = self._dice, wire.unpack(payload).get("body", {})
        # A call to the hook leaves out the fields that are empty.
        mood, version = order.get("note", ""), order.get("version", 0)
        if version > 1:
            mood = dice.choices(list(CHANGE_MOODS), list(CHANGE_MOODS.values()))[0]
        replies, longest_s = MOODS[mood]
        reply = dice.choice(replies)
        if version and reply != FAILURE:
            lines = tuple(Line(**each) for each in order["lines"])
            self._logbook.rulings.add(order["order_id"], Ruling(version, lines, reply == APPROVAL))
        if longest_s:
            asyncio.get_running_loop().call_later(
                dice.uniform(0, longest_s), self.send, request_id, reply)
        else:
            self.send(request_id, reply)
