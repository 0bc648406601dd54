"""Turns what the user's hands do during Play into a visitor's input."""

import math

from bpy.types import Context

from ...engine.engine import Engine
from ...world.inputs import Click, Input, Point, Press
from ...world.logic.sensors import CollisionSensor, ProximitySensor, VisibilitySensor
from ...world.logic.triggers import Hover, Unhover
from ...world.model import World
from ...world.nodes import walk
from ...world.space.shapes import Start
from .rays import has_ground_under
from .viewport import Viewport
from .walk_controls import MouseLook, WalkKeys

_FOR_AVATAR = (CollisionSensor, ProximitySensor, VisibilitySensor)


def is_for_walking(world: World) -> bool:
    return any(
        isinstance(node.shape, Start) or any(isinstance(s.term, _FOR_AVATAR) for s in node.sensors)
        for node, _ in walk(world.nodes)
    )


class Visitor:
    def __init__(self, context: Context, engine: Engine, viewport: Viewport, walks: bool) -> None:
        self.engine, self.viewport = engine, viewport
        self.walk_keys, self._mouse = WalkKeys(context.window_manager), MouseLook(context.window)
        self.jumping = False
        self.pointer: tuple[int, int] | None = None
        self.pointed: list[str] = []  # the touch sensors that a click would reach
        self._hovered = ""
        self._deeds: list[Input] = []  # for the next tick
        self.walker = None
        if walks:
            home = engine.view.entrance() or viewport.as_stand()
            # With nothing underfoot, walk on Blender's grid.
            floor = -math.inf if has_ground_under(viewport.session, home.eye) else 0.0
            self.walker = engine.walker(home, floor)

    def take_over(self) -> None:
        """The run has gone to another moment."""
        self._deeds, self._hovered, self.jumping = [], self.engine.view.pointed, False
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

    def hold_pointer(self) -> None:
        self._mouse.keep_near(self.viewport.middle())

    def point_at(self, place: tuple[int, int] | None) -> None:
        self.pointed = self.viewport.sensors_at(*place) if place else []
        awaited = self.engine.program.listeners
        heard = (
            name for name in self.pointed if Hover(name) in awaited or Unhover(name) in awaited
        )
        if (hovered := next(heard, "")) != self._hovered:
            self._hovered = hovered
            self._deeds.append(Point(hovered))

    def click(self) -> None:
        self._deeds += map(Click, self.pointed)

    def awaited_key(self, names: list[str]) -> str:
        """The first of these keys that a rule waits for, as the rules spell it, or nothing."""
        routes = self.engine.program.key_routes
        return next((routes[name] for name in names if name in routes), "")

    def press(self, key: str) -> None:
        if self.awaited_key([key]) or self.engine.has_scripts:
            self._deeds.append(Press(key))
