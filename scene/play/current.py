"""The run that is playing, and what is left of the last one. None of it is saved in the .blend."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent

from ...world.inputs import TICKS_PER_SECOND, TimedInput
from ..blender.compat import QUITTING
from .log import Log, LogLine

if TYPE_CHECKING:
    from ..blender.journal import Journal
    from .course import Course
    from .live import Playing


@dataclass
class Record:
    """Holds names and no Blender data, which undo would pull from under it."""

    scene: str = ""
    entries: list[TimedInput] = field(default_factory=list)
    end: int = 0  # its last tick
    moment: int = 0  # the tick at which it was stopped, which is earlier if it was rewound
    was_paused: bool = False
    error: str = ""
    log: Log = field(default_factory=Log)
    events: list[LogLine] = field(default_factory=list)  # the log without the shutting down
    course: "Course | None" = None
    differences: list[str] = field(default_factory=list)  # from the run that it continued
    rules: dict[int, tuple[str, str]] = field(default_factory=dict)  # each one's object and id
    states: dict[tuple[str, str], str] = field(default_factory=dict)  # by a rule's object and id

    @property
    def seconds(self) -> float:
        return self.end / TICKS_PER_SECOND


class _Current:
    playing: "Playing | None" = None
    last: Record | None = None
    on_leaving: set[Callable[[], None]] = set()  # what the operators of runs must give back


CURRENT = _Current()
# Anything that would store the played state, or take the scene away under it.
INTERRUPTIONS = ("save_pre", "undo_pre", "redo_pre", "load_pre", *QUITTING)


def leave(give_back: Callable[[], None]) -> None:
    if give_back in CURRENT.on_leaving:
        CURRENT.on_leaving.remove(give_back)
        give_back()


def suspend_undo(journal: "Journal") -> None:
    """A script may push an undo step at any time. With no steps allowed, Blender ignores that."""
    preferences: Any = bpy.context.preferences
    steps, was_dirty = preferences.edit.undo_steps, preferences.is_dirty

    def resume() -> None:
        was_saved = not preferences.is_dirty  # with no steps, so they must be saved again
        preferences.edit.undo_steps = steps
        preferences.is_dirty = was_dirty or was_saved

    journal.defer(resume)
    preferences.edit.undo_steps, preferences.is_dirty = 0, True


def stop() -> None:
    playing, CURRENT.playing = CURRENT.playing, None
    if playing is not None:
        playing.stop()


@persistent  # type: ignore[untyped-decorator]
def _interrupt(*_arguments: Any) -> None:
    stop()


@persistent  # type: ignore[untyped-decorator]
def _forget(*_arguments: Any) -> None:
    CURRENT.last = None


def register() -> None:
    for name in INTERRUPTIONS:
        getattr(bpy.app.handlers, name).append(_interrupt)
    bpy.app.handlers.load_post.append(_forget)


def unregister() -> None:
    stop()
    for give_back in list(CURRENT.on_leaving):
        leave(give_back)
    CURRENT.last = None
    for name in INTERRUPTIONS:
        getattr(bpy.app.handlers, name).remove(_interrupt)
    bpy.app.handlers.load_post.remove(_forget)
