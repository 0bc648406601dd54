"""What a story does to a Blender window. It runs inside Blender.

A story is a generator. At each `yield` Blender handles its events and draws, so every function
here that is itself a generator needs `yield from`:

    def story():
        yield from driver.open_sidebar()
        yield from driver.click((0, 0, 1))
        yield from driver.wait_until(lambda: bpy.context.object.name == "Cube")
        yield from driver.screenshot("selected", "sidebar")

    driver.run(story)
"""

import importlib
import inspect
import itertools
import math
import os
import subprocess
import time
import traceback
from contextlib import suppress
from pathlib import Path

import bpy
import xinput
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

INPUT = Path.home() / "input"
OUTPUT = Path.home() / "output"
PACKAGE = "bl_ext.user_default.worldcue"

_pointer = [0, 0]  # a simulated event has no place unless it is given one


def run(story):
    """Step through a story, given as its function, and then quit Blender."""

    def whole():
        with suppress(ImportError):  # a story may have yet to install the add-on
            addon("operators.play").QUICK_START = 600  # however busy the machine is
        yield from redraw()
        yield from hover(centre())  # keys go to the region under the pointer
        yield from story()

    steps = whole()

    def step():
        try:
            if inspect.isgenerator(next(steps)):
                raise TypeError("a step was started with `yield`; it needs `yield from`")
        except StopIteration:
            print("STORY ENDED")
            with in_view():
                bpy.ops.wm.quit_blender()  # the usual way out, which unregisters the add-on
            return None
        except BaseException:  # Blender would print it and stay open
            traceback.print_exc()
            try:
                _capture("failure", None)
            finally:
                os._exit(1)
        return 0.01

    bpy.app.timers.register(step, persistent=True)  # persistent: a story may open a file


def addon(module=""):
    """The installed add-on, or one of its modules, such as "scene.stored"."""
    return importlib.import_module(f"{PACKAGE}.{module}" if module else PACKAGE)


def wait_until(predicate, what="a condition", timeout=60):
    """Let Blender run until `predicate()` is true, and return that value."""
    deadline = time.monotonic() + timeout
    while not (value := predicate()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        yield
    return value


def redraw():
    """Wait until the 3D view has been drawn anew, and the rest of the window with it."""
    drawn = []
    space = bpy.types.SpaceView3D
    handler = space.draw_handler_add(drawn.append, (True,), "WINDOW", "POST_PIXEL")
    for each in window().screen.areas:
        each.tag_redraw()
    yield from wait_until(lambda: drawn, "the window to be drawn")
    space.draw_handler_remove(handler, "WINDOW")
    yield


def window():
    return bpy.context.window_manager.windows[0]


def area():
    """The 3D view's area."""
    return next(each for each in window().screen.areas if each.type == "VIEW_3D")


def region(kind="WINDOW"):
    """A region of the 3D view: "WINDOW" is the view itself and "UI" the sidebar."""
    return next(each for each in area().regions if each.type == kind)


def in_view():
    """A context for `with`, in which operators run as if from the 3D view. Do not yield in it."""
    return bpy.context.temp_override(window=window(), area=area(), region=region())


def open_sidebar(tab="Worldcue", expand=()):
    """Show a tab of the sidebar, at its default width.

    `expand` holds the labels of Worldcue panels to show open. It works only the first time, since
    Blender then remembers each panel's state and Python cannot change it.
    """
    if expand:
        _open_by_default(expand)

    def chosen():
        try:
            region("UI").active_panel_category = tab
        except (AttributeError, TypeError):  # a tab exists only once it has been drawn
            return False
        return True

    area().spaces.active.show_region_ui = True
    yield from wait_until(chosen, f"the sidebar's {tab} tab")
    yield from redraw()
    # The sidebar slides in, for a tenth of a second by the clock.
    slid = time.monotonic() + 0.2
    yield from wait_until(lambda: time.monotonic() > slid)
    yield from redraw()


def set_view(eye, target, shading=None):
    """Look from `eye` at `target`, in perspective. `shading` is "SOLID", "MATERIAL" and so on."""
    space = area().spaces.active
    back = Vector(eye) - Vector(target)
    space.region_3d.view_perspective = "PERSP"
    space.region_3d.view_location = target
    space.region_3d.view_distance = back.length
    space.region_3d.view_rotation = back.to_track_quat("Z", "Y")
    if shading:
        space.shading.type = shading
    yield from redraw()


def centre(kind="WINDOW"):
    """The pixel in the middle of a region."""
    box = region(kind)
    return box.x + box.width // 2, box.y + box.height // 2


def pixel(place):
    """A place as a pixel of the window, counted from its bottom left.

    A place is such a pixel, a point (x, y, z) of the world, or an object, meaning its origin.
    """
    if isinstance(place, bpy.types.Object):
        place = place.matrix_world.translation
    if len(place) == 2:
        return round(place[0]), round(place[1])
    view = region()
    point = location_3d_to_region_2d(view, view.data, Vector(place))
    if point is None or not (0 <= point.x < view.width and 0 <= point.y < view.height):
        raise ValueError(f"{tuple(place)} is not in view")
    return view.x + round(point.x), view.y + round(point.y)


def hover(place):
    """Move the pointer to a place; see `pixel`."""
    _pointer[:] = pixel(place)
    yield from _send("MOUSEMOVE", "NOTHING")


def move_mouse(right, up=0, step=20):
    """Move the real mouse by so many pixels, `step` at a time, as a hand does."""
    count = max(math.ceil(math.hypot(right, up) / step), 1)
    path = [(round(right * n / count), round(up * n / count)) for n in range(count + 1)]
    moves = [(x - x0, y - y0) for (x0, y0), (x, y) in itertools.pairwise(path)]
    # Blender can bring the pointer back only between frames, which are slow here.
    burst = max(min(window().width, window().height) // 4 // step, 1)
    for first in range(0, count, burst):
        sending = xinput.start_moving(moves[first : first + burst])
        yield from wait_until(lambda sending=sending: sending.poll() is not None, "xdotool")
        assert sending.returncode == 0
        yield from _handled()


def aim_at(point):
    """During a walk, move the real mouse until the middle of the view is on a point."""
    walker = addon("scene.play.current").CURRENT.playing.visitor.walker
    way = Vector(point) - region().data.view_matrix.inverted().translation
    left = (math.degrees(math.atan2(-way.x, way.y)) - walker.yaw + 180) % 360 - 180
    up = math.degrees(math.atan2(way.z, way.xy.length)) - walker.pitch
    yield from move_mouse(-left / 0.15, up / 0.15)
    yield from redraw()


def click(place, button="LEFTMOUSE", **modifiers):
    yield from hover(place)
    yield from press(button, **modifiers)


def hold(key, **modifiers):
    """Put a key or a mouse button down. It has Blender's name: "W", "ESC", "LEFTMOUSE"."""
    yield from _send(key, "PRESS", **modifiers)


def release(key, **modifiers):
    yield from _send(key, "RELEASE", **modifiers)


def press(key, **modifiers):
    """Hold and release a key. The modifiers are `shift`, `ctrl` and `alt`."""
    if bpy.app.use_event_simulate:
        yield from hold(key, **modifiers)
    else:  # with no frame between, which can take so long that the key repeats
        xinput.set_key(key, True, **modifiers)
    yield from release(key, **modifiers)


def type_text(text):
    """Type into the field that is being edited."""
    if bpy.app.use_event_simulate:
        for character in text:
            yield from _send("A", "PRESS", unicode=character)
        yield from release("A")
    else:
        xinput.type_text(text)
        yield from _handled()


def screenshot(name, part="window"):
    """Save the "window", the 3D "view" or the "sidebar" as NAME.png, and return its path."""
    yield from redraw()
    return _capture(name, {"window": None, "view": area(), "sidebar": region("UI")}[part])


def _open_by_default(labels):
    panels = [cls for cls in addon("registration")._classes() if issubclass(cls, bpy.types.Panel)]
    if unknown := set(labels) - {panel.bl_label for panel in panels}:
        raise ValueError(f"no panel has the label {sorted(unknown)}")
    for panel in reversed(panels):
        bpy.utils.unregister_class(panel)
    for panel in panels:
        if panel.bl_label in labels:
            panel.bl_options = getattr(panel, "bl_options", set()) - {"DEFAULT_CLOSED"}
        bpy.utils.register_class(panel)


def _send(kind, value, **details):
    if bpy.app.use_event_simulate:
        window().event_simulate(kind, value, x=_pointer[0], y=_pointer[1], **details)
    elif kind == "MOUSEMOVE":
        xinput.move_to(_pointer[0], window().height - 1 - _pointer[1])
    else:
        xinput.set_key(kind, value == "PRESS", **details)
    yield from _handled()


def _handled():
    yield  # the event is handled
    yield  # and so are the events that it gave rise to


def _capture(name, box):
    # From the X server, so that the picture is what a user would see, with menus and dialogs.
    commands = [["xwd", "-root", "-silent"], ["xwdtopnm", "-quiet"], ["pnmdepth", "255"]]
    if box:
        top = window().height - box.y - box.height
        commands.append(["pnmcut", *map(str, (box.x, top, box.width, box.height))])
    picture = b""
    for command in [*commands, ["pnmtopng"]]:
        picture = subprocess.run(command, input=picture, capture_output=True, check=True).stdout
    path = OUTPUT / f"{name}.png"
    path.write_bytes(picture)
    return path
