"""Check the escape room, cancel, watch the way out, keep it, break it, and ask for a hint."""

import bpy
import driver
from staging import logic_text, write_logic

ops = bpy.ops.worldcue
CURRENT = driver.addon("scene.play.current").CURRENT
CHECKED = driver.addon("scene.solving.results").CHECKED
MORE = """
Goal won = 1 is Escape
When Key H play (Hint For 60 sec)
When Touch Lock If won = 2 play (Say "Back again?")"""


def story():
    with driver.in_view():
        ops.open_sample(name="escape")
    yield from driver.redraw()
    with driver.in_view():
        logic = "\n".join(line for line in logic_text().split("\n") if not line.startswith("Goal"))
        write_logic(logic + MORE)
    for name in ("rules", "actions", "sensors", "variables"):
        if panel := getattr(bpy.types, f"WORLDCUE_PT_{name}", None):
            bpy.utils.unregister_class(panel)  # to make room
    yield from driver.open_sidebar(expand=["Check"])
    with driver.in_view():
        assert ops.check("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from driver.wait_until(lambda: CHECKED.progress.states > 20, "some progress")
    yield from driver.screenshot("searching", "sidebar")
    ops.cancel_check()
    yield from driver.wait_until(lambda: CHECKED.progress is None, "the end")
    assert CHECKED.results is None

    with driver.in_view():
        ops.check("INVOKE_DEFAULT", seconds=200)
    yield from driver.wait_until(lambda: CHECKED.results, "the answer", timeout=220)
    way, dead_end = CHECKED.results.goals["Escape"][:2]
    assert way.text.startswith("Can be won in 8 steps.")
    assert dead_end.text == "A visitor is stuck for good after waiting 5:00."
    with driver.in_view():
        ops.keep_solution(goal="Escape")
        ops.test_runs()
    yield from driver.screenshot("checked")

    with driver.in_view():
        ops.show_run("INVOKE_DEFAULT", goal="Escape")
    CURRENT.playing.speed = 8
    yield from driver.wait_until(lambda: CURRENT.playing.engine.view.variables["won"], "the win")
    yield from driver.press("ESC")
    with driver.in_view():
        write_logic(logic.replace("play Open", 'play (Say "Stuck")') + MORE)
        ops.test_runs()
    assert "'Door' is in the avatar's way" in CHECKED.faults["Escape.input"][0]
    yield from driver.screenshot("broken", "sidebar")

    with driver.in_view():
        write_logic(logic + MORE)
        ops.play("INVOKE_DEFAULT")
    view = CURRENT.playing.engine.view
    yield from driver.wait_until(lambda: view.clock > 5, "the start")
    yield from driver.press("H")
    yield from driver.wait_until(lambda: view.message.startswith("Drag Drawer"), "the hint")
    yield from driver.screenshot("hint", "view")
    yield from driver.press("ESC")


driver.run(story)
