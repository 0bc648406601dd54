"""What a caller may tell readers and writers. Each format takes the options that concern it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..world.diagnostics import Report
from ..world.hints import HintTable
from ..world.program import Program

if TYPE_CHECKING:  # only a name for the type: options come before the formats that take them
    from .web.picture import Picture


def _no_hints(_program: Program, _report: Report) -> tuple[HintTable, ...]:
    return ()


@dataclass(frozen=True, slots=True)
class Options:
    # The folder that the file's references may not leave; for Deeptown, the media root.
    root: Path | None = None
    trust: bool = False  # whether Python receivers may run
    strict: bool = False  # Deeptown: write only the tags that its own documentation shows
    bxd: Path | None = None  # Deeptown's own converter, to write BXL with
    ogre_version: str = "1.100"
    unshared_geometry: bool = False  # OGRE: give each submesh its own vertices
    # A web page: works out its hints, and warns of dead ends. The solver comes after the formats.
    solve: Callable[[Program, Report], tuple[HintTable, ...]] = _no_hints
    picture: "Picture | None" = None  # a web page: what it draws, if not the world's own shapes
