"""In text, a comment such as `# Folder: Keypad` puts what follows into that folder."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from ...world.logic.rules import Declaration
from ...world.model import Definition

_MARK = "# Folder:"
T = TypeVar("T", Declaration, Definition)


def with_folders(statements: Iterable[T]) -> Iterator[tuple[str, T]]:
    """Each with its folder, and without the comment that named that."""
    folder = ""
    for found in statements:
        marks = [line for line in found.note.above if line.startswith(_MARK)]
        folder = marks[-1].removeprefix(_MARK).strip() if marks else folder
        above = tuple(line for line in found.note.above if line not in marks)
        yield folder, replace(found, note=replace(found.note, above=above)) if marks else found


def marked(found: Declaration, folder: str) -> Declaration:
    """As the first of a folder, or the first after one."""
    above = found.note.above
    at = 1 if above[:1] == ("",) else 0  # after a blank line
    lines = (*above[:at], f"{_MARK} {folder}".rstrip(), *above[at:])
    return replace(found, note=replace(found.note, above=lines))
