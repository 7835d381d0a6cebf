"""Takes commands out of the docs, so that a test follows them word for word."""

import re

from .stack import CHECKOUT


def block(page: str, words: str) -> str:
    """The one fenced block of docs/`page` that contains `words`."""
    text = (CHECKOUT / "docs" / page).read_text()
    found = [each for each in re.findall(r"^```\w*\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
             if words in each]
    assert len(found) == 1, f"{page} has {len(found)} blocks with {words!r}"
    return found[0]
