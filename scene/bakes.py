"""A bake that is in the scene: what it changed is on record, so it can be suspended or removed.

An object holds its own records, so that a duplicate of it has them too. The scene holds the rest.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from bpy.types import ID, Object, Scene

from .journal import Channel, Journal, animated_blocks, remove_blocks
from .stored import stored

TRACK_NAME = "Worldcue Bake"
ADDED_SLOT = "+material slot"  # in the place of a path


def is_baked(scene: Scene) -> bool:
    return len(stored(scene).bake) > 0


def record_made(scene: Scene, block: ID | None) -> None:
    stored(scene).bake.add().block = block


def record_change(scene: Scene, block: ID, path: str, original: Any) -> None:
    entry = stored(block if isinstance(block, Object) else scene).bake.add()
    entry.path = path
    if not isinstance(block, Object | Scene):
        entry.block = block
    if isinstance(original, ID):
        entry.original_block = original
    else:
        entry.original = json.dumps(original)


def _holders(scene: Scene) -> list[Any]:
    return [scene, *(obj for obj in scene.objects if stored(obj).bake)] if is_baked(scene) else []


def _originals(scene: Scene) -> Iterator[tuple[Any, str, Any]]:
    for holder in _holders(scene):
        for entry in reversed(stored(holder).bake[:]):
            if entry.path:
                value = json.loads(entry.original) if entry.original else entry.original_block
                yield entry.block or holder, entry.path, value


def _tracks(scene: Scene) -> list[tuple[Any, int]]:
    """Of each block, the last first."""
    ours = {entry.block for entry in stored(scene).bake} | set(_holders(scene))
    return [
        (block, index)
        for block, animation in (animated_blocks() if ours else ())
        for index, track in reversed(list(enumerate(animation.nla_tracks)))
        if any(
            strip.action in ours or (block in ours and strip.name.startswith(TRACK_NAME))
            for strip in track.strips
        )
    ]


def suspend_bake(scene: Scene, journal: Journal) -> None:
    """Make the scene what it was before the bake, until the journal is restored."""
    mutes = [(b, f"animation_data.nla_tracks[{index}].mute", True) for b, index in _tracks(scene)]
    for block, path, value in (*mutes, *_originals(scene)):
        with suppress(ValueError):  # it is no property, or the user has removed it
            # Outside the journal's channels, which must take this state for the original one.
            channel = Channel(block, path)
            journal.defer(partial(channel.put, channel.original))
            channel.put(value)


@contextmanager
def without_bake(context: Any) -> Iterator[None]:
    """A bake is the outcome of the rules, so an export that has the rules must start before it."""
    journal = Journal()
    try:
        suspend_bake(context.scene, journal)
        context.view_layer.update()
        yield
    finally:
        journal.restore()
        context.view_layer.update()


def remove_bake(scene: Scene) -> None:
    made = [entry.block for entry in stored(scene).bake if entry.block and not entry.path]
    for block, index in _tracks(scene):
        animation = block.animation_data
        made += [strip.action for strip in animation.nla_tracks[index].strips if strip.action]
        animation.nla_tracks.remove(animation.nla_tracks[index])
        if not (animation.action or animation.nla_tracks or animation.drivers):
            block.animation_data_clear()
    for block, path, value in _originals(scene):
        if path == ADDED_SLOT and block.data.materials[:] == [None]:
            block.data.materials.clear()
        elif path == "animation_data.action":
            block.animation_data_create()
        with suppress(ValueError):
            Channel(block, path).put(value)
    for holder in _holders(scene):
        stored(holder).bake.clear()
    remove_blocks(list(dict.fromkeys(made)))
