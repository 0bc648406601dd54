"""Records each property before its first change, so that everything can be put back exactly."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import bpy
from bpy.types import ID

from .compat import action_curves
from .placings import resolve_placing

_CUSTOM = re.compile(r'(.*)\["((?:[^"\\]|\\.)*)"\]')


class Channel:
    """One property of a data-block. Raises ValueError if the block has no such property."""

    __slots__ = ("block", "is_setup", "original", "path", "put", "value")

    def __init__(self, block: ID, path: str) -> None:
        self.block, self.path = block, path
        self.is_setup = False  # set once so that others can change, and kept by a bake
        self.put: Callable[[Any], None]
        self.original: Any
        if path.startswith("+"):
            self.original, self.put = resolve_placing(block, path)
            self.value = self.original
            return
        value = block.path_resolve(path)
        is_array = hasattr(value, "__len__") and not isinstance(value, str)
        self.original = tuple(value) if is_array else value
        self.value = self.original
        custom = _CUSTOM.fullmatch(path)
        above, name = custom.groups() if custom else path.rpartition(".")[::2]
        holder: Any = block.path_resolve(above) if above else block
        if custom:
            self.put = lambda new: holder.__setitem__(bpy.utils.unescape_identifier(name), new)
        else:
            self.put = partial(setattr, holder, name)

    def write(self, value: Any) -> None:
        self.value = value
        self.put(value)


class Journal:
    def __init__(self) -> None:
        self.channels: dict[tuple[ID, str], Channel] = {}
        self.created: list[ID] = []
        self._deferred: list[Callable[[], None]] = []

    def channel(self, block: ID, path: str) -> Channel:
        key = (block, path)
        if key not in self.channels:
            self.channels[key] = Channel(block, path)
        return self.channels[key]

    def set(self, block: ID, path: str, value: Any) -> None:
        self.channel(block, path).write(value)

    def set_up(self, block: ID, path: str, value: Any) -> None:
        self.set(block, path, value)
        self.channels[block, path].is_setup = True

    def defer(self, undo: Callable[[], None]) -> None:
        """For a change that is not a property of a data-block."""
        self._deferred.append(undo)

    def note_animated(self) -> None:
        """Changing the frame would lose edits that have no key yet."""
        for block, animation in animated_blocks():
            strips = (strip for track in animation.nla_tracks for strip in all_strips(track))
            for action in {animation.action, *(strip.action for strip in strips)} - {None}:
                for path in {curve.data_path for curve in action_curves(action, block)}:
                    with suppress(ValueError):
                        self.channel(block, path)

    def restore(self) -> None:
        """A block that a script has removed is passed over, so that the rest still returns."""
        for channel in reversed(self.channels.values()):
            with suppress(ReferenceError):
                channel.put(channel.original)
        for undo in reversed(self._deferred):
            with suppress(ReferenceError):
                undo()
        remove_blocks(self.created)
        self.channels, self.created, self._deferred = {}, [], []


def remove_blocks(blocks: list[ID]) -> None:
    alive = []
    for block in blocks:
        with suppress(ReferenceError):
            alive += [block] if block.name else []
    if alive:
        bpy.data.batch_remove(alive)


def all_strips(track: Any) -> Iterator[Any]:
    """The strips of an NLA track, and those inside its meta strips."""
    for strip in track.strips:
        yield strip
        yield from all_strips(strip)


def animated_blocks() -> Iterator[tuple[ID, Any]]:
    for kind in bpy.data.bl_rna.properties:
        if kind.type == "COLLECTION" and kind.identifier != "all_ids":
            for owner in getattr(bpy.data, kind.identifier):
                embedded = (
                    None if kind.identifier == "objects" else getattr(owner, "node_tree", None)
                )
                for block in filter(None, (owner, embedded)):
                    if (animation := getattr(block, "animation_data", None)) is not None:
                        yield block, animation
