"""The search boxes, the eyedropper's deferred work, the expression dialog and undo."""

import bpy
import driver
from staging import box, write_logic

ops = bpy.ops.worldcue


def search(text):
    yield from driver.redraw()
    yield from driver.type_text(text)
    yield from driver.screenshot(text.replace(" ", "_"))
    yield from driver.press("RET")


def story():
    with driver.in_view():
        box("Bell"), box("Ball")
    with bpy.context.temp_override(area=None):
        write_logic(
            "Sensors Bell < Touch Ring > Variable rings 0 When Touch Ring play (Set rings to 1)"
        )
    yield from driver.open_sidebar()
    with driver.in_view():
        bpy.ops.ed.undo_push()
        ops.change_kind("INVOKE_DEFAULT", True, index=1, search=True)
    yield from search("pointer over")
    with driver.in_view():
        bpy.ops.ed.undo()
    assert bpy.data.objects["Bell"].worldcue.logic[-1].terms[1].kind == "Touch"
    with driver.in_view():
        bpy.ops.ed.redo()
    assert bpy.data.objects["Bell"].worldcue.logic[-1].terms[1].kind == "Hover"
    bpy.data.objects["Bell"].worldcue.logic[-1].terms[1].target = bpy.data.objects["Ball"]
    yield from driver.wait_until(
        lambda: len(bpy.data.objects["Ball"].worldcue.logic) == 2, "the rule to move"
    )
    with driver.in_view():
        ops.pick_name("INVOKE_DEFAULT", True, index=1)
    yield from search("ring")
    assert bpy.data.objects["Bell"].worldcue.logic[-1].terms[1].target.name == "Bell"
    with driver.in_view():
        ops.edit_expression("INVOKE_DEFAULT", True, field="test")
    yield from driver.redraw()
    yield from driver.type_text("rings < 9 And sp")
    yield from driver.screenshot("expression")
    for key in ("DOWN_ARROW", "RET"):
        yield from driver.press(key)
        yield from driver.redraw()
    x, y = driver.centre()
    yield from driver.click((x - 60, y - 55))  # OK
    yield from driver.redraw()
    kinds = [row.kind for row in bpy.data.objects["Bell"].worldcue.logic[-1].terms]
    assert "MeasureOf" in kinds, kinds


driver.run(story)
