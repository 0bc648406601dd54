"""The Blender Actions that rules play, and how to put an object at some point of one."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object, Scene

from ...world.logic.actions import Animate
from ...world.logic.terms import descend
from ...world.model import World
from ..blender.compat import action_curves
from ..blender.journal import Channel, Journal


class PlayedAction:
    """Takes the Action off the timeline, until the journal is restored."""

    def __init__(self, obj: Object, action: Action, journal: Journal) -> None:
        self.obj, self.action = obj, action
        self.curves: dict[Channel, list[FCurve]] = {}
        was_playing = False
        for block in animatable_blocks(obj):
            for curve in action_curves(action, block):
                with suppress(ValueError):  # as Blender does, pass over what the object lacks
                    channel = journal.channel(block, curve.data_path)
                    self.curves.setdefault(channel, []).append(curve)
            animation = block.animation_data
            if animation is not None and animation.action == action:
                journal.set_up(block, "animation_data.action", None)
                was_playing = True
            for index, track in enumerate(animation.nla_tracks if animation else ()):
                if not track.mute and any(strip.action == action for strip in track.strips):
                    journal.set_up(block, f"animation_data.nla_tracks[{index}].mute", True)
                    was_playing = True
        if was_playing:
            self.show(0.0)

    def show(self, progress: float) -> None:
        first, last = self.action.frame_range[:]
        for channel, curves in self.curves.items():
            is_array = bool(np.ndim(channel.value))
            parts: list[Any] = list(channel.value) if is_array else [channel.value]
            for curve in curves:
                index = curve.array_index if is_array else 0
                if not curve.mute and index < len(parts) and not isinstance(parts[index], str):
                    value = curve.evaluate(first + (last - first) * progress)
                    parts[index] = type(parts[index])(value)
            channel.write(tuple(parts) if is_array else parts[0])


def animatable_blocks(obj: Any) -> Iterator[Any]:
    """The object, and those of its data-blocks that can have an Action."""
    materials = [slot.material for slot in obj.material_slots if slot.material]
    trees = (getattr(block, "node_tree", None) for block in (obj.data, *materials))
    blocks = (obj, obj.data, getattr(obj.data, "shape_keys", None), *trees)
    return (block for block in dict.fromkeys(blocks) if hasattr(block, "animation_data"))


def played_actions(world: World, scene: Scene, journal: Journal) -> list[PlayedAction]:
    """Of a world that was read off the scene, with its objects' own names."""
    terms = (term for d in world.declarations if not d.muted for term in descend(d.term))
    pairs = dict.fromkeys((term.node, term.clip) for term in terms if isinstance(term, Animate))
    found: Iterator[tuple[Any, Any]] = (
        (scene.objects.get(name), bpy.data.actions.get(clip)) for name, clip in pairs
    )
    return [PlayedAction(obj, action, journal) for obj, action in found if obj and action]
