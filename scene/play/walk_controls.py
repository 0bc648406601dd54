"""The keys and the mouse with which the user walks during Play."""

import math
import sys
from typing import Any

import bpy

_DEGREES_A_PIXEL = 0.15  # as in Blender's own Walk Navigation
_SLACK = 60  # pixels that the pointer may stray from the middle before it is put back
# By their names in the Walk keymap, in the order of "WASD": rightward and forward.
_DIRECTIONS = {"FORWARD": (0, 1), "LEFT": (-1, 0), "BACKWARD": (0, -1), "RIGHT": (1, 0)}
_FAST = "FAST_ENABLE"


class WalkKeys:
    """The keys of Walk Navigation in the user's keymap. A key is a Blender event type."""

    def __init__(self, window_manager: Any) -> None:
        self.held: set[str] = set()
        self._bound: dict[str, list[str]] = {use: [] for use in (*_DIRECTIONS, _FAST)}
        keymap = window_manager.keyconfigs.user.keymaps.get("View3D Walk Modal")
        for item in keymap.keymap_items if keymap else ():
            if item.active and item.propvalue in self._bound:
                self._bound[item.propvalue].append(item.type)

    def __contains__(self, key: str) -> bool:
        return any(key in keys for keys in self._bound.values())

    def _is_held(self, use: str) -> bool:
        return not self.held.isdisjoint(self._bound[use])

    @property
    def heading(self) -> tuple[int, int]:
        """Rightward and forward, each from -1 to 1."""
        ways = [way for use, way in _DIRECTIONS.items() if self._is_held(use)]
        return sum(x for x, _ in ways), sum(y for _, y in ways)

    @property
    def is_fast(self) -> bool:
        return self._is_held(_FAST)

    def hints(self) -> list[str]:
        """Such as "WASD walk" and "Left Shift run"."""
        types: Any = bpy.types.Event.bl_rna.properties["type"]
        first = {use: types.enum_items[keys[0]].name for use, keys in self._bound.items() if keys}
        names = [first[use] for use in _DIRECTIONS if use in first]
        walk = ("" if all(len(name) == 1 for name in names) else ", ").join(names)
        hints = {"walk": walk, "run": first.get(_FAST)}
        return [f"{keys} {verb}" for verb, keys in hints.items() if keys]


class MouseLook:
    """Measures how far the mouse moves, and keeps the pointer from reaching the screen's edge."""

    def __init__(self, window: Any) -> None:
        self._window = window
        self._last: tuple[int, int] | None = None
        self._warped_to: tuple[int, int] | None = None  # until an event shows the pointer there

    def turn(self, pointer: tuple[int, int]) -> tuple[float, float]:
        """The degrees to the left and up by which the pointer has moved. Give it every place."""
        before, self._last = self._last or pointer, pointer
        # Moves from before a warp may still be on their way, and the warp looks like any other.
        target = self._warped_to
        if target and math.dist(pointer, target) < math.dist(pointer, before):
            before, self._warped_to = target, None
        degrees = _DEGREES_A_PIXEL / _pixel_scale()
        return (before[0] - pointer[0]) * degrees, (pointer[1] - before[1]) * degrees

    def keep_near(self, middle: tuple[int, int]) -> None:
        if self._last is None or math.dist(self._last, middle) <= _SLACK * _pixel_scale():
            return
        self._window.cursor_warp(*middle)
        if sys.platform == "win32":  # it merges the warp and the moves after it into one event
            self._last = middle
        else:
            self._warped_to = middle


def _pixel_scale() -> float:
    """2 on a Retina screen, where the same move of the hand covers twice the pixels."""
    preferences: Any = bpy.context.preferences
    # Screens are scaled in quarters. X's 100 dpi, which Blender makes 1.04, is no scaling.
    return float(round(preferences.system.ui_scale * 4) / 4)
