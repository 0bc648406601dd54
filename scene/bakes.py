"""A bake that is in the scene: what it changed is on record, so it can be suspended or removed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from bpy.types import ID, Action, Scene

from .journal import Channel, Journal, animated_blocks, remove_blocks
from .stored import stored

TRACK_NAME = "Worldcue Bake"


def is_baked(scene: Scene) -> bool:
    return len(stored(scene).bake) > 0


def record(scene: Scene, block: ID, channel: Channel | None = None) -> None:
    """Note a property's value from before the bake, or else a block that the bake made."""
    entry = stored(scene).bake.add()
    # A pointer to the scene itself would count as one of its users.
    entry.block = None if block == scene else block
    if channel is not None:
        entry.path = channel.path if block != scene else f"scene:{channel.path}"
        if isinstance(channel.original, ID):
            entry.original_block = channel.original
        else:
            entry.original = json.dumps(channel.original)


def _originals(scene: Scene) -> Iterator[tuple[ID, str, Any]]:
    for entry in reversed(stored(scene).bake[:]):
        block = scene if entry.path.startswith("scene:") else entry.block
        if block is not None and entry.path:
            value = json.loads(entry.original) if entry.original else entry.original_block
            yield block, entry.path.removeprefix("scene:"), value


def _made(scene: Scene) -> list[ID]:
    return [entry.block for entry in stored(scene).bake if entry.block and not entry.path]


def _tracks(scene: Scene) -> Iterator[tuple[Any, int]]:
    """Found by their Actions, since the user may have renamed the tracks or copied the objects."""
    actions = {block for block in _made(scene) if isinstance(block, Action)}
    for block, animation in list(animated_blocks()) if actions else ():
        for index, track in reversed(list(enumerate(animation.nla_tracks))):
            if track.strips and all(strip.action in actions for strip in track.strips):
                yield block, index


def suspend_bake(scene: Scene, journal: Journal) -> None:
    """Make the scene what it was before the bake, until the journal is restored."""
    changes = [(b, f"animation_data.nla_tracks[{index}].mute", True) for b, index in _tracks(scene)]
    for block, path, value in (*changes, *_originals(scene)):
        with suppress(ValueError):  # the user has removed what it belonged to
            # Outside the journal's channels, which must take this state for the original one.
            channel = Channel(block, path)
            journal.defer(partial(channel.put, channel.original))
            channel.put(value)


def remove_bake(scene: Scene) -> None:
    for block, index in _tracks(scene):
        animation = block.animation_data
        animation.nla_tracks.remove(animation.nla_tracks[index])
    for block, path, value in _originals(scene):
        with suppress(ValueError):
            Channel(block, path).put(value)
    for entry in stored(scene).bake:
        animation = getattr(entry.block, "animation_data", None)
        if animation and not (animation.action or animation.nla_tracks or animation.drivers):
            entry.block.animation_data_clear()
    made = _made(scene)
    stored(scene).bake.clear()
    remove_blocks(made)
