"""A shop's HookService. It approves every order unless a test has scripted that id."""

import threading
from collections import defaultdict, deque

from .server import Server
from .waiting import wait_until
from .wire import Body


class Answer:
    """The hook's answer to one call. The call waits until the test has given it."""

    def __init__(self) -> None:
        self._is_asked = False
        self._given = threading.Event()
        self._reply: Body = {}

    def wait_until_asked(self) -> None:
        wait_until(lambda: self._is_asked, "the hook to be called")

    def approve(self) -> None:
        self.give({"code": "OK", "body": {}})

    def refuse(self, message: str = "the coupon is used up") -> None:
        self.give({"code": "FAILED_PRECONDITION", "message": message})

    def fail(self, code: str = "INTERNAL") -> None:
        self.give({"code": code, "message": "the hook is broken"})

    def give(self, reply: Body) -> None:
        self._reply = reply
        self._given.set()

    def take(self) -> Body:
        self._is_asked = True
        self._given.wait()
        return self._reply


class Hook(Server):
    def __init__(self) -> None:
        self._scripts: defaultdict[str, deque[Answer]] = defaultdict(deque)
        self._answers: list[Answer] = []
        super().__init__(self._check)

    def next_call(self, order_id: str) -> Answer:
        """Scripts one more call about this order."""
        answer = Answer()
        self._answers.append(answer)
        self._scripts[order_id].append(answer)
        return answer

    def calls(self, order_id: str) -> list[Body]:
        return [call for call in self.requests if call["body"].get("order_id") == order_id]

    def close(self) -> None:
        super().close()
        for answer in self._answers:
            answer.fail()

    def _check(self, request: Body) -> Body:
        try:
            answer = self._scripts[request["body"]["order_id"]].popleft()
        except IndexError:
            return {"code": "OK", "body": {}}
        return answer.take()
