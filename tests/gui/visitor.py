"""What a story does during Play."""

import math

import driver
from mathutils import Vector

CURRENT = driver.addon("scene.play.current").CURRENT
marks = driver.addon("scene.play.screen.marks")


def view():
    return CURRENT.playing.engine.view


def eye():
    return driver.region().data.view_matrix.inverted().translation


def place_of(deed, across=0.5):
    """The window's pixel on the control that does this."""
    yield from driver.redraw()
    found = CURRENT.playing.visitor.screen.marks
    (area,) = (b for b, what in found if isinstance(what, marks.Clickable) and what.deed == deed)
    region = driver.region()
    return region.x + area.left + area.width * across, region.y + (area.bottom + area.top) / 2


def click_on(deed, across=0.5):
    yield from driver.click((yield from place_of(deed, across)))


def look_at(point):
    walker, way = CURRENT.playing.visitor.walker, Vector(point) - eye()
    walker.yaw = math.degrees(math.atan2(-way.x, way.y))
    walker.pitch = math.degrees(math.atan2(way.z, way.xy.length))
    yield from ticks()


def ticks():
    end = CURRENT.playing.engine.tick + 3
    yield from driver.wait_until(lambda: CURRENT.playing.engine.tick > end, "ticks")
    yield from driver.redraw()


def walk_to(x, y):
    def is_there():
        way = Vector((x, y)) - eye().xy
        CURRENT.playing.visitor.walker.yaw = math.degrees(math.atan2(-way.x, way.y))
        return way.length < 0.3

    is_there()
    yield from driver.hold("W")
    yield from driver.wait_until(is_there, f"the way to {x}, {y}")
    yield from driver.release("W")
    yield from ticks()
