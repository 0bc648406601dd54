"""A rule takes its key from the keyboard, and Play hears keys by any of their names."""

import bpy
import driver
from staging import write_logic

CURRENT = driver.addon("scene.play.current").CURRENT


def first_key():
    return (
        driver.addon("scene.editing.selection").active_item(bpy.context, "RULES").get().terms[1].key
    )


def take(key, picture=""):
    with driver.in_view():
        bpy.ops.worldcue.take_key("INVOKE_DEFAULT", True, index=1)
    if picture:
        yield from driver.screenshot(picture)
    yield from driver.press(key)
    assert not driver.window().modal_operators
    return first_key()


def story():
    with bpy.context.temp_override(area=None):
        write_logic("""When Key SPCAE play (Timer) When Key ONE play (Timer) When Key UP play (Timer)
            When Key "?" play (Timer) When Key SHIFT play (Timer) When Key RETURN play (Timer)""")
    bpy.context.window_manager.worldcue.rules.active = 0
    yield from driver.open_sidebar()
    yield from driver.screenshot("unknown")
    assert (yield from take("ESC", "waiting")) == "SPCAE"
    assert (yield from take("TWO")) == "2"
    assert (yield from take("DEL")) == "DEL"
    assert "Cube" in bpy.data.objects
    yield from driver.screenshot("taken")

    with driver.in_view():
        bpy.ops.worldcue.play("INVOKE_DEFAULT")
    for key in ("DEL", "ONE", "UP_ARROW", "SLASH"):
        yield from driver.press(key)
    yield from driver.press("SLASH", shift=True)
    yield from driver.press("NUMPAD_ENTER")
    yield from driver.wait_until(lambda: "fired" in CURRENT.playing.engine.view.explain(6), "Enter")
    yield from driver.press("ESC")
    heard = [line.text for line in CURRENT.last.log if line.text.startswith("Key")]
    assert heard == [f"Key {key}" for key in ("DEL", "ONE", "UP", "SHIFT", "?", "RETURN")], heard


driver.run(story)
