"""The behaviours that come with Worldcue. A file gets its own copy of each that it uses."""

from functools import cache
from pathlib import Path

from ...world.diagnostics import Report
from ...world.model import Definition
from .folders import with_folders

FILE = Path(__file__).resolve().parents[2] / "samples" / "behaviours.stedel"


@cache
def shelves() -> dict[str, list[Definition]]:
    """By the heading that a menu shows them under."""
    from ...stedel.parser import parse

    found: dict[str, list[Definition]] = {}
    world = parse(FILE.read_text(encoding="utf-8"), FILE.name, Report())
    for folder, definition in with_folders(
        s for s in world.statements if isinstance(s, Definition)
    ):
        found.setdefault(folder, []).append(definition)
    return found


def shipped() -> dict[str, Definition]:
    return {found.name: found for shelf in shelves().values() for found in shelf}


def tip_of(definition: Definition) -> str:
    """The comment above it."""
    return " ".join(line.lstrip("# ") for line in definition.note.above if line)
