"""How a story looks in the terminal."""

import os
import shlex
import sys
from collections.abc import Sequence

BOLD, RED, GREEN, CYAN = "1", "31", "32", "36"


def heading(text: str) -> None:
    print()
    _show(text, BOLD)


def command(words: Sequence[str]) -> None:
    _show(f"   $ {shlex.join(words)}", CYAN)


def reply(text: str) -> None:
    print(f"     {text}")


def fault(text: str) -> None:
    _show(f"   ! {text}", RED)


def event(text: str) -> None:
    print(f"   - {text}")


def level(moment: str, text: str) -> None:
    _show(f"   {moment + ':':<8}{text}", GREEN)


def _show(text: str, style: str) -> None:
    has_colour = (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    print(f"\033[{style}m{text}\033[0m" if has_colour else text)
