"""Turns what the user's hands do during Play into a visitor's input."""

import math
import random
from typing import NamedTuple

from bpy.types import Context

from ...engine.engine import Engine
from ...engine.logic.grip import Grip
from ...world.inputs import SEEDS, Click, Drag, Input, Point, Press, Release, Seed
from ...world.logic.triggers import Hover, Unhover
from .rays import NO_AIM, has_ground_under
from .screen.controls import ScreenControls
from .viewport import Viewport
from .walk_controls import MouseLook, WalkKeys


class _Grasp(NamedTuple):
    sensor: str
    grip: Grip


class Visitor:
    """Places are pixels of the window."""

    def __init__(self, context: Context, engine: Engine, viewport: Viewport, walks: bool) -> None:
        self.engine, self.viewport = engine, viewport
        self.walk_keys, self._mouse = WalkKeys(context.window_manager), MouseLook(context.window)
        self.screen = ScreenControls(engine.view, viewport.session.journal, self._send)
        self.jumping = self.is_orbiting = False
        self.pointer: tuple[int, int] | None = None
        self.pointed: list[str] = []  # the touch and drag sensors that a click would reach
        self.is_on_control = False  # of the screen
        self._aim, self._hovered = NO_AIM, ""
        self._grasp: _Grasp | None = None
        self._held: dict[str, str] = {}  # by Blender's event type, the key that the run heard
        # For the next tick.
        self._deeds: list[Input] = [Seed(random.choice(SEEDS))] if engine.program.is_random else []
        self.walker = None
        if walks:
            home = engine.view.entrance() or viewport.as_stand()
            # With nothing underfoot, walk on Blender's grid.
            floor = -math.inf if has_ground_under(viewport.session, home.eye) else 0.0
            self.walker = engine.walker(home, floor)

    def _send(self, deed: Input) -> None:
        self._deeds.append(deed)

    def take_over(self) -> None:
        """The run has gone to another moment. What was held then is not held now."""
        view = self.engine.view
        self._hovered, self.jumping, self._grasp, self._held = view.pointed, False, None, {}
        self._deeds = [*map(Release, sorted(view.held)), *([Drag()] if view.dragged else [])]
        self.screen.take_over()
        if self.walker is not None:
            self.walker.take_over()

    def next_deeds(self) -> list[Input]:
        deeds, self._deeds, jumps, self.jumping = self._deeds, [], self.jumping, False
        keys = self.walk_keys
        stand = self.walker and self.walker.next_input(keys.heading, keys.is_fast, jumps)
        return [stand, *deeds] if stand else deeds

    def move_pointer(self, x: int, y: int, steers: bool) -> None:
        self.pointer = (x, y)
        left, up = self._mouse.turn(self.pointer)
        if self.walker is not None and steers:
            self.walker.look(left, up)
        elif self.is_orbiting:
            self.viewport.orbiter.turn(2 * left, 2 * up)

    def hold_pointer(self) -> None:
        self._mouse.keep_near(self.viewport.middle())

    def point_at(self, place: tuple[int, int] | None, steers: bool) -> None:
        """The middle of a walker's view passes over the screen's plates, but not its controls."""
        view, self._aim = self.engine.view, NO_AIM
        mark = self.screen.mark_at(*self.viewport.in_region(*place)) if place else None
        self.is_on_control = mark is not None and mark[1].deed is not None
        if place:
            self.screen.slide(self.viewport.in_region(*place)[0])
            self._drag(place)
        if place and not (self._grasp or self.is_on_control or (mark and not steers)):
            self._aim = self.viewport.aim_at(*place)
        sensors = [self._grasp.sensor] if self._grasp else self._aim.sensors
        self.pointed = list(filter(view.is_usable, sensors))
        awaited = self.engine.program.listeners
        heard = (
            name for name in self.pointed if Hover(name) in awaited or Unhover(name) in awaited
        )
        if (hovered := next(heard, "")) != self._hovered:
            self._hovered = hovered
            self._send(Point(hovered))

    def click(self, place: tuple[int, int]) -> None:
        """The button goes down where `point_at` last pointed."""
        if self.is_on_control:
            self.screen.click(*self.viewport.in_region(*place))
            return
        sensors, aim = self.engine.program.pointer_sensors, self._aim
        self._deeds += (Click(name) for name in self.pointed if not sensors[name].is_drag)
        name = next((name for name in self.pointed if sensors[name].is_drag), "")
        if name and self._grasp is None:
            x, y, z = self.viewport.eye().col[0][:3]
            self._grasp = _Grasp(name, self.engine.grip(name, aim.node, aim.point, (x, y, z)))
            self._send(Drag(name, round(self._grasp.grip.fraction, 4)))
        self.is_orbiting = not name

    def _drag(self, place: tuple[int, int]) -> None:
        if self._grasp is None:
            return
        sensor, grip = self._grasp
        if not self.engine.view.is_usable(sensor):
            self.let_go()
            return
        before = grip.fraction
        if grip.follow(*self.viewport.ray_at(*place)) != before:
            self._send(Drag(sensor, grip.fraction))

    def let_go(self) -> None:
        if self._grasp is not None:
            self._send(Drag())
        self._grasp, self.is_orbiting = None, False
        self.screen.let_go()

    def awaited_key(self, names: list[str]) -> str:
        """The first of these keys that a rule waits for, as the rules spell it, or nothing."""
        routes = self.engine.program.key_routes
        return next((routes[name] for name in names if name in routes), "")

    def press(self, key: str, event_type: str) -> None:
        if self.awaited_key([key]):
            self._held[event_type] = key
        if self.awaited_key([key]) or self.engine.has_scripts:
            self._send(Press(key))

    def release(self, event_type: str) -> None:
        """By its type, since a key that comes up has no character."""
        self.walk_keys.held.discard(event_type)
        if (key := self._held.pop(event_type, None)) and key not in self._held.values():
            self._send(Release(key))

    def release_all(self) -> None:
        for event_type in (*self._held, *self.walk_keys.held):
            self.release(event_type)
        self.let_go()
