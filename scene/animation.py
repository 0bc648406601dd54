"""Runs Blender's own animation along with the engine."""

import math
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from bpy.types import Action, FCurve, Scene, ViewLayer

from ..engine.stage import Stage
from ..world.actions import Animate
from ..world.inputs import TICKS_PER_SECOND
from ..world.terms import descend
from .compat import action_curves
from .journal import Channel, Journal, animated_blocks


class Timeline:
    """Starts at the current frame and does not wrap."""

    def __init__(self, scene: Scene, view_layer: ViewLayer) -> None:
        self.scene, self.view_layer = scene, view_layer
        self.start = (scene.frame_current, scene.frame_subframe)
        self.rate = scene.render.fps / scene.render.fps_base
        # Changing the frame costs more than an update, and only time-dependent things need it.
        self.matters = any(True for _ in animated_blocks()) or any(
            obj.modifiers or obj.constraints for obj in scene.objects
        )
        self._clock = 0

    def frame_at(self, clock: int) -> float:
        return sum(self.start) + clock * self.rate / TICKS_PER_SECOND

    def show(self, clock: int) -> None:
        if self.matters and clock != self._clock:
            self._clock, frame = clock, self.frame_at(clock) + 1e-9
            self.scene.frame_set(math.floor(frame), subframe=frame % 1)
        else:
            self.view_layer.update()

    def rewind(self) -> None:
        if (self.scene.frame_current, self.scene.frame_subframe) != self.start:
            self.scene.frame_set(self.start[0], subframe=self.start[1])


class Clips:
    """Plays the user's Actions by setting what they key, so several can run at their own times."""

    def __init__(
        self, stage: Stage, objects: list[Any], actions: Mapping[str, Action], journal: Journal
    ) -> None:
        self.stage, self.journal = stage, journal
        self._curves: dict[tuple[int, str], dict[Channel, list[FCurve]]] = {}
        self._ranges = {name: action.frame_range[:] for name, action in actions.items()}
        self._written: dict[tuple[int, str], float] = {}
        live = (found.term for found in stage.world.declarations if not found.muted)
        for term in (part for whole in live for part in descend(whole)):
            node = stage.graph.index.get(getattr(term, "node", ""))
            if isinstance(term, Animate) and node is not None and objects[node] is not None:
                self._take_over((node, term.clip), objects[node], actions[term.clip])
        self.nodes = {node for node, _ in self._curves}
        self._at_start = {c: c.value for curves in self._curves.values() for c in curves}

    def _take_over(self, key: tuple[int, str], obj: Any, action: Action) -> None:
        curves: defaultdict[Channel, list[FCurve]] = defaultdict(list)
        self._curves[key], was_playing = curves, False
        for block in filter(None, (obj, obj.data, getattr(obj.data, "shape_keys", None))):
            for curve in action_curves(action, block):
                with suppress(ValueError):  # as Blender does, pass over what the object lacks
                    curves[self.journal.channel(block, curve.data_path)].append(curve)
            # An Action that a rule plays must not also run with the timeline.
            animation = block.animation_data
            if animation is not None and animation.action == action:
                self.journal.set_up(block, "animation_data.action", None)
                was_playing = True
            for index, track in enumerate(animation.nla_tracks if animation else ()):
                if not track.mute and any(strip.action == action for strip in track.strips):
                    self.journal.set_up(block, f"animation_data.nla_tracks[{index}].mute", True)
                    was_playing = True
        if was_playing:
            self._apply(key, 0.0)

    def write(self) -> None:
        playing = self.stage.clips
        if self._written.keys() - playing.keys():  # the run was restarted
            self._written = {}
            for channel, value in self._at_start.items():
                channel.write(value)
        for key, progress in playing.items():
            if self._written.get(key) != progress and key in self._curves:
                self._written[key] = progress
                self._apply(key, progress)

    def _apply(self, key: tuple[int, str], progress: float) -> None:
        first, last = self._ranges[key[1]]
        for channel, curves in self._curves[key].items():
            is_array = bool(np.ndim(channel.value))
            parts: list[Any] = list(channel.value) if is_array else [channel.value]
            for curve in curves:
                index = curve.array_index if is_array else 0
                if not curve.mute and index < len(parts) and not isinstance(parts[index], str):
                    parts[index] = type(parts[index])(
                        curve.evaluate(first + (last - first) * progress)
                    )
            channel.write(tuple(parts) if is_array else parts[0])
