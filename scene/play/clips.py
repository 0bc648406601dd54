"""Plays the user's own Actions when rules say so."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from itertools import takewhile
from operator import eq
from typing import Any

import numpy as np
from bpy.types import Action, FCurve

from ...engine.view import RunView
from ...world.logic.actions import Animate
from ..blender.compat import action_curves
from ..blender.journal import Channel, Journal
from ..objects.bullet_settings import has_only_pose_keys


class Clips:
    """Plays the user's Actions by setting what they key, so several can run at their own times."""

    def __init__(
        self, view: RunView, objects: list[Any], actions: Mapping[str, Action], journal: Journal
    ) -> None:
        self.view, self.journal = view, journal
        self._curves: dict[tuple[int, str], dict[Channel, list[FCurve]]] = {}  # by node and Action
        self._ranges = {name: action.frame_range[:] for name, action in actions.items()}
        self._written: dict[int, float] = {}
        self._keys = {
            number: (entry.node, entry.term.clip)
            for number, entry in enumerate(view.program.actions)
            if isinstance(entry.term, Animate) and objects[entry.node] is not None
        }
        for node, clip in dict.fromkeys(self._keys.values()):
            self._take_over((node, clip), objects[node], actions[clip])
        self.nodes = {node for node, _ in self._curves}
        for node in sorted(view.bodies):
            if objects[node] is not None and has_only_pose_keys(objects[node]):
                self._take_off_keys(objects[node])
        self._at_start = {c: c.value for curves in self._curves.values() for c in curves}

    def _take_off_keys(self, body: Any) -> None:
        """Blender's simulation ignores the keys of a falling body. Deltas would add to them."""
        if body.animation_data.action is not None:
            self.journal.set_up(body, "animation_data.action", None)
        for index, track in enumerate(body.animation_data.nla_tracks):
            if not track.mute:
                self.journal.set_up(body, f"animation_data.nla_tracks[{index}].mute", True)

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
        playing = self.view.clips
        if self._written.keys() - playing.keys():  # the run was restarted or rewound
            self._written = {}
            for channel, value in self._at_start.items():
                channel.write(value)
        # A later one overwrites an earlier, so all that follow a change are applied again.
        is_same = map(eq, playing.items(), self._written.items())
        for action, progress in list(playing.items())[sum(takewhile(bool, is_same)) :]:
            if action in self._keys:
                self._apply(self._keys[action], progress)
        self._written = dict(playing)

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
