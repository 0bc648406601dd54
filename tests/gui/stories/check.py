"""Check a room, cancel, watch the way out, keep it, break it, and ask for a hint."""

import bpy
import driver
from staging import box, write_logic

ops = bpy.ops.worldcue
CURRENT = driver.addon("scene.play.current").CURRENT
CHECKED = driver.addon("scene.solving.results").CHECKED
LOGIC = """Sensors Key < Touch Take { reach 2 } > Sensors Door < Touch Lock { reach 2 } >
Sensors Cupboard < Touch Open { reach 2 } >
Goal Not shown Door is Escape
When Touch Take play (Carry Key)
When Used Key on Open play (Delete Key)
When Used Key on Lock play (Hide Door)
When Key H play (Hint For 60 sec)
Variable tries 0
When Touch Lock If tries = 3 play (Say "Try the key.")
"""


def build():
    bpy.data.batch_remove([bpy.data.objects["Cube"]])
    box("Floor", (0, 0, -0.1), (8, 8, 0.2))
    box("Key", (0.5, 1, 1), (0.4, 0.1, 0.15))
    box("Cupboard", (-2, 2, 1), (1, 0.6, 2))
    box("Door", (2, 3, 1), (1, 0.1, 2))
    bpy.ops.object.empty_add(location=(0, -2.5, 0))
    bpy.context.object.worldcue.node.is_start = True
    for name in ("rules", "actions", "sensors", "variables", "screen", "receivers", "run"):
        panel = getattr(bpy.types, f"WORLDCUE_PT_{name}")
        bpy.utils.unregister_class(panel)
        panel.poll = classmethod(lambda _panel, _context: False)  # to make room
        bpy.utils.register_class(panel)


def story():
    endless = "Goal tries = 0.5 is Never When Key A play (Set tries to tries * 2 - 1)"
    with driver.in_view():
        build()
        write_logic(LOGIC + endless + " When Key B play (Set tries to 3 - tries)")
    yield from driver.open_sidebar(expand=["Check"])
    with driver.in_view():
        assert ops.check("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from driver.wait_until(lambda: CHECKED.progress.states > 20, "some progress")
    yield from driver.screenshot("searching", "sidebar")
    ops.cancel_check()
    yield from driver.wait_until(lambda: CHECKED.progress is None, "the end")
    assert CHECKED.results is None

    with driver.in_view():
        write_logic(LOGIC)
        ops.check("INVOKE_DEFAULT")
    yield from driver.wait_until(lambda: CHECKED.results, "the answer")
    assert [remark.text for remark in CHECKED.results.goals["Escape"]] == [
        "Can be won in 2 steps.",
        "A visitor is stuck for good after touching Key, then using Key on Cupboard.",
    ]
    with driver.in_view():
        ops.keep_solution(goal="Escape")
        ops.test_runs()
    yield from driver.screenshot("checked", "sidebar")

    with driver.in_view():
        ops.show_run("INVOKE_DEFAULT", goal="Escape")
    CURRENT.playing.speed = 8
    yield from driver.wait_until(lambda: not bpy.data.objects["Door"].visible_get(), "the win")
    yield from driver.press("ESC")
    with driver.in_view():
        write_logic(LOGIC.replace("(Hide Door)", '(Say "Stuck")'))
        ops.test_runs()
    assert "Escape does not hold" in CHECKED.faults["Escape.input"][0]
    yield from driver.screenshot("broken", "sidebar")

    with driver.in_view():
        write_logic(LOGIC)
        ops.play("INVOKE_DEFAULT")
    view = CURRENT.playing.engine.view
    yield from driver.wait_until(lambda: view.clock > 5, "the start")
    yield from driver.press("H")
    yield from driver.wait_until(lambda: view.message == "Touch Key.", "the hint")
    yield from driver.screenshot("hint", "view")
    yield from driver.press("ESC")


driver.run(story)
