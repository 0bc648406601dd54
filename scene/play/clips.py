"""Plays the user's own Actions when rules say so."""

from collections.abc import Mapping
from itertools import takewhile
from operator import eq
from typing import Any

import numpy as np
from bpy.types import Action

from ...engine.view import RunView
from ...world.logic.actions import Animate
from ..blender.journal import Channel, Journal
from ..exchange.played import PlayedAction
from ..objects.bullet_settings import has_only_pose_keys


class Clips:
    """Plays the user's Actions by setting what they key, so several can run at their own times."""

    def __init__(
        self, view: RunView, objects: list[Any], actions: Mapping[str, Action], journal: Journal
    ) -> None:
        self.view, self.journal = view, journal
        self._written: dict[int, tuple[float, float]] = {}  # progress and weight
        self._keys = {
            number: (entry.node, entry.term.clip)
            for number, entry in enumerate(view.program.actions)
            if isinstance(entry.term, Animate) and objects[entry.node] is not None
        }
        self._played = {
            (node, clip): PlayedAction(objects[node], actions[clip], journal)
            for node, clip in dict.fromkeys(self._keys.values())
        }
        self.nodes = {node for node, _ in self._played}
        for node in sorted(view.bodies):
            if objects[node] is not None and has_only_pose_keys(objects[node]):
                self._take_off_keys(objects[node])
        self._at_start = {c: c.value for played in self._played.values() for c in played.curves}

    def _take_off_keys(self, body: Any) -> None:
        """Blender's simulation ignores the keys of a falling body. Deltas would add to them."""
        if body.animation_data.action is not None:
            self.journal.set_up(body, "animation_data.action", None)
        for index, track in enumerate(body.animation_data.nla_tracks):
            if not track.mute:
                self.journal.set_up(body, f"animation_data.nla_tracks[{index}].mute", True)

    def write(self) -> None:
        view = self.view
        playing = {action: (at, view.clip_weight(action)) for action, at in view.clips.items()}
        is_fading = playing != self._written and any(weight < 1 for _, weight in playing.values())
        # After a restart or rewinding, and under a fade, what was written must not show through.
        if is_fading or self._written.keys() - playing.keys():
            self._written = {}
            for channel, value in self._at_start.items():
                if channel.value != value:
                    channel.write(value)
        # A later one overwrites an earlier, so all that follow a change are applied again.
        is_same = map(eq, playing.items(), self._written.items())
        for action, (progress, weight) in list(playing.items())[sum(takewhile(bool, is_same)) :]:
            if action in self._keys:
                played = self._played[self._keys[action]]
                before = {channel: channel.value for channel in played.curves} if weight < 1 else {}
                played.show(progress)
                for channel, value in before.items():
                    _fade(channel, value, weight)
        self._written = playing


def _fade(channel: Channel, before: Any, weight: float) -> None:
    """Take a channel back toward `before`. A switch or a count does not blend."""
    old, new = np.array(before), np.array(channel.value)
    if new.dtype.kind != "f":
        return
    if channel.path.endswith("rotation_quaternion") and old @ new < 0:  # the short way round
        old = -old
    mixed = (old + (new - old) * weight).tolist()
    channel.write(tuple(mixed) if new.ndim else mixed)
