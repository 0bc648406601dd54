"""No window, and no script, can put the played state into undo."""

import bpy
import driver
from staging import box, differences, snapshot, write_logic

CURRENT = driver.addon("scene.play.current").CURRENT


def windows():
    return bpy.context.window_manager.windows


def view_of(window):
    return next(area for area in window.screen.areas if area.type == "VIEW_3D")


def opened(operator):
    count = len(windows())
    with driver.in_view():
        operator("INVOKE_DEFAULT")
    yield from driver.wait_until(lambda: len(windows()) > count, "a window")
    yield
    return windows()[-1]


def press_in(window, key, **modifiers):
    place = {"x": window.width // 2, "y": window.height // 2}
    window.event_simulate("MOUSEMOVE", "NOTHING", **place)
    yield
    for value in ("PRESS", "RELEASE"):
        window.event_simulate(key, value, **place, **modifiers)
        yield
        yield


def play(window):
    with bpy.context.temp_override(window=window, area=view_of(window)):
        assert bpy.ops.worldcue.play("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from driver.wait_until(lambda: bpy.data.objects["Box"].delta_location.x > 0.05, "motion")


def ends_as_it_began(before):
    yield from driver.wait_until(
        lambda: CURRENT.playing is None and not any(w.modal_operators for w in windows()),
        "Play to let go of every window",
    )
    assert not (changed := differences(before)), changed


def selected():
    return [obj.name for obj in driver.window().view_layer.objects.selected]


def edit_and_undo(window, before):
    yield from press_in(window, "A")
    assert len(selected()) > 1, "the window takes input again"
    yield from press_in(window, "Z", ctrl=True)
    assert selected() == ["Box"]
    assert not (changed := differences(before)), changed


def other_windows(main, before):
    early = yield from opened(bpy.ops.wm.window_new)
    yield from play(main)
    late = yield from opened(bpy.ops.wm.window_new)
    for window in (early, late):
        yield from press_in(window, "A")
        assert selected() == ["Box"]
    with bpy.context.temp_override(window=late):
        bpy.ops.wm.window_close()
    yield
    assert CURRENT.playing, "only closing the window that plays stops the run"
    yield from press_in(early, "ESC")
    yield from ends_as_it_began(before)
    yield from edit_and_undo(early, before)

    yield from play(early)
    with bpy.context.temp_override(window=early):
        bpy.ops.wm.window_close()
    yield from ends_as_it_began(before)


def scripts(main, before):
    bpy.context.preferences.is_dirty = False
    yield from play(main)
    with driver.in_view():
        bpy.ops.ed.undo_push(message="A timer of another add-on")
        bpy.ops.object.select_all("EXEC_DEFAULT", True, action="INVERT")
        bpy.ops.object.select_all("EXEC_DEFAULT", True, action="INVERT")
    yield from press_in(main, "ESC")
    yield from ends_as_it_began(before)
    assert bpy.context.preferences.edit.undo_steps == 32
    assert not bpy.context.preferences.is_dirty
    yield from edit_and_undo(main, before)


def losing_the_view(main, before):
    area, layout = view_of(main), main.workspace
    space = area.spaces.active
    for holder, name, value in (
        (area, "type", "TEXT_EDITOR"),
        (main, "workspace", bpy.data.workspaces["Animation"]),
        (main, "scene", bpy.data.scenes["Other"]),
    ):
        yield from play(main)
        own = getattr(holder, name)
        setattr(holder, name, value)
        yield from driver.wait_until(lambda: CURRENT.playing is None, f"a new {name} to stop Play")
        setattr(holder, name, own)
        yield from driver.wait_until(lambda: main.workspace == layout)
        yield from ends_as_it_began(before)
        assert space.overlay.show_overlays

    with driver.in_view():
        bpy.ops.screen.area_split()
    yield from driver.redraw()
    yield from play(main)
    with driver.in_view():
        bpy.ops.screen.area_close()
    yield from ends_as_it_began(before)


def preferences(main, before):
    yield from play(main)
    window = yield from opened(bpy.ops.screen.userpref_show)
    yield from press_in(window, "ESC")
    yield from ends_as_it_began(before)


def story():
    main = driver.window()
    bpy.data.scenes.new("Other")
    with driver.in_view():
        box("Box", (0, 3, 0))
        bpy.data.orphans_purge()
    with bpy.context.temp_override(area=None):
        write_logic("Move Box by 2 0 0 For 1 sec swing is Go When Startup play Go")
    with driver.in_view():
        bpy.ops.ed.undo_push()
    before = snapshot()
    for part in (other_windows, scripts, losing_the_view, preferences):
        yield from part(main, before)


driver.run(story)
