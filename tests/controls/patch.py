"""Exact replacements in the source."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


class StalePatch(Exception):
    pass


@dataclass(frozen=True)
class Patch:
    path: str
    old: str
    new: str


def patched_files(root: Path, patches: Iterable[Patch]) -> dict[str, str]:
    """Returns the new text of each file that the patches change. It writes nothing."""
    texts: dict[str, str] = {}
    for patch in patches:
        if not (root / patch.path).exists():
            raise StalePatch(f"{patch.path} is gone")
        text = texts.get(patch.path) or (root / patch.path).read_text()
        if (matches := text.count(patch.old)) != 1:
            raise StalePatch(f"{patch.path} has this {matches} times, not once: {patch.old}")
        texts[patch.path] = text.replace(patch.old, patch.new)
    return texts
