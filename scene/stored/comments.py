"""Comments and foreign data, which Blender only keeps for the next export."""

from collections.abc import Iterable
from typing import Any

from ...world.nodes import Foreign


def joined(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def lines(text: str) -> tuple[str, ...]:
    return tuple(text.split("\n")[:-1])


def store_foreign(group: Any, foreign: Iterable[Foreign]) -> None:
    """`group` is a node's or a model's stored properties."""
    for found in foreign:
        entry = group.foreign.add()
        entry.format, entry.label, entry.text = found.format, found.label, found.text


def read_foreign(group: Any) -> tuple[Foreign, ...]:
    return tuple(Foreign(entry.format, entry.label, entry.text) for entry in group.foreign)
