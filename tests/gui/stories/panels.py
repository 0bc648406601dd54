"""Every panel, menu and overlay."""

import bpy
import driver
from staging import box, select, write_logic

ops = bpy.ops.worldcue

LOGIC = """
Sensors Bell < Touch Ring Sound Chime > Sensors Door < Proximity Porch { size 3 20 1.5 } >
DetectCollision Door Ball is Hit
Rotate Door axis 0 0 1 angle 90 about -0.5 0 0 For 1 sec WithLaw smooth is Open
Move Ball by 0 2 1 For 1 sec is Roll
Serial { Open Wait 1 sec Roll (Say "Rung {rings} times") } is Welcome
Variable rings 0 shown Condition rings >= 3 is Eager
Receiver "gide:/media/scripts/bell.gbc!Bell" on Bell
When (Touch Ring 3 Times Not Intime 5 sec Enter Hit) Seq Enter Porch If Not Eager
  play Welcome, play Chime Else play (Set rings to 0)
When Touch Ring play (Set rings to rings + 1)
Move Door by 0 0 (rings * 3) For (rings) sec is Rise
Ask "A tour?" { "Yes" Go "No" Bye } is Offer  Pick rings from { 1, 2, rings + 1 } is Draw
Sensors Door < Drag Pull scrubs Open { reach 2 } >
Variable left 300 shown "Time {left as clock}" as bar
ScreenCard Info { title "Door" text "Rung {rings} times" on Door closable }
ScreenTheme { title "Porch" }
When KeyUp E Or Touch Info play Rise, play Offer, play Draw, play (Show Info)
"""


def activate(section, index):
    getattr(bpy.context.window_manager.worldcue, section).active = index


def show_every_kind():
    activate("rules", 2), activate("actions", 3), activate("sensors", 4), activate("variables", 2)
    yield from driver.screenshot("expressions", "sidebar")
    activate("actions", 4)
    yield from driver.screenshot("question", "sidebar")
    for index, name in enumerate(("card", "theme")):  # the sidebar is too short for these
        activate("screen", index)
        with driver.in_view():
            bpy.ops.wm.call_panel(name="WORLDCUE_PT_screen")
        yield from driver.screenshot(name, "view")
        yield from driver.press("ESC")
    with driver.in_view():
        ops.add_item("INVOKE_DEFAULT", section="ACTIONS")
    yield from driver.screenshot("actions_menu")
    yield from driver.press("ESC")
    with driver.in_view():
        ops.change_kind("INVOKE_DEFAULT", index=2)
    yield from driver.screenshot("events_menu")
    yield from driver.press("A")  # the letter of the first entry that has it
    yield from driver.redraw()
    kinds = {row.kind for obj in bpy.data.objects for i in obj.worldcue.logic for row in i.terms}
    assert "KeyUp" not in kinds, "the menu's entry changes this very event"


def show_behaviours():
    with driver.in_view():
        for name in ("Locked Door and Key", "Keypad", "Finish Picker"):
            ops.add_behaviour(name=name)
    yield from driver.screenshot("behaviours", "sidebar")
    with driver.in_view():
        ops.open_behaviour(name="Locked Door and Key")
    activate("sensors", 1)
    yield from driver.screenshot("behaviour_open", "sidebar")
    with driver.in_view():
        ops.open_behaviour()
        for _ in range(3):
            ops.remove_item(section="BEHAVIOURS")
        ops.add_item(kind="Rule")
    yield from driver.screenshot("new_rule", "sidebar")


def story():
    with driver.in_view():
        bpy.data.batch_remove(list(bpy.data.objects))
        door = box("Door", (0, 0, 1), (1, 0.1, 2))
    yield from driver.open_sidebar(
        expand=["Variables and Conditions", "Screen", "Event Receivers", "Record", "Overlays"]
    )
    yield from driver.set_view((4, -7, 4), (1, 0, 1))
    yield from driver.screenshot("empty")
    with driver.in_view():
        bpy.ops.wm.call_menu(name="WORLDCUE_MT_behaviours")
    yield from driver.screenshot("behaviours_menu")
    yield from driver.press("ESC")
    yield from show_behaviours()
    with driver.in_view():
        box("Bell", (-2, 0, 1.2), (0.2, 0.1, 0.2))
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.4, location=(2, 0, 0.4))
        ball = bpy.context.object
        ball.name = "Ball"
        bpy.ops.rigidbody.object_add()
        ball.rigid_body.collision_shape = "BOX"
        bpy.ops.object.empty_add(location=(2, 0, 2), radius=0.1)
        bpy.ops.rigidbody.constraint_add(type="HINGE")
        bpy.context.object.rigid_body_constraint.object2 = ball
        select(ball, door)
    with bpy.context.temp_override(area=None):
        write_logic(LOGIC)
    bpy.context.window_manager.worldcue.show_shapes = True
    activate("actions", 2), activate("sensors", 2), activate("variables", 1)
    yield from driver.screenshot("lock_rule")
    activate("actions", 0), activate("sensors", 3), activate("rules", 1), activate("variables", 0)
    yield from driver.screenshot("simple_rule")
    yield from show_every_kind()
    with driver.in_view():
        select(bpy.data.objects["Door"])
        bpy.ops.object.delete()
    activate("rules", 0)
    yield from driver.screenshot("problem")
    with driver.in_view():
        ops.edit_text(discard=True)
        try:
            ops.apply_text()
        except RuntimeError as error:
            assert "there is no" in str(error), error
        else:
            raise AssertionError("a text with a missing action was applied")
    yield from driver.screenshot("text")


driver.run(story)
