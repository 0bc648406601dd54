"""The four samples that were made in Blender, each played to its end on foot and by hand."""

import math

import bpy
import driver
from mathutils import Vector
from visitor import CURRENT, click_on, eye, look_at, ticks, view, walk_to

inputs = driver.addon("world.inputs")


def middle(name):
    obj = bpy.context.scene.objects[name]
    return obj.matrix_world @ (sum(map(Vector, obj.bound_box), Vector()) / 8)


def touch(name):
    yield from look_at(middle(name))
    assert CURRENT.playing.visitor.pointed, f"{name} cannot be touched from {eye()}"
    yield from driver.press("LEFTMOUSE")
    yield from ticks()


def drag(points):
    yield from look_at(points[0])
    yield from driver.hold("LEFTMOUSE")
    for point in points[1:]:
        yield from look_at(point)
    yield from driver.release("LEFTMOUSE")


def finishing(action):
    number = view().program.action_numbers[action]
    yield from driver.wait_until(lambda: view().progress(number).phase == "finished", action)


def chair():
    for button in ("Velvet", "Near", "Parts"):
        yield from click_on(inputs.Click(button))
    yield from finishing("Explode")
    assert bpy.context.scene.objects["Seat"].active_material.name.startswith("Velvet")


def escape():
    yield from walk_to(-1.1, 0.3)
    front = middle("Drawer") - Vector((0, bpy.context.scene.objects["Drawer"].dimensions.y / 2, 0))
    yield from drag([front, front - Vector((0, 0.36, 0))])
    yield from touch("Key Shaft")
    yield from walk_to(1, 1.1)
    yield from driver.press("ONE")
    yield from touch("Door")
    yield from finishing("Open")
    for place in ((1, 3.4), (-1.4, 4.2)):
        yield from walk_to(*place)
    yield from look_at(middle("Note Text"))
    yield from driver.screenshot("note", "view")
    yield from walk_to(0, 5.3)
    for digit in bpy.context.scene.objects["Note Text"].data.body[-4:]:
        yield from touch(f"Button {digit}")
    yield from finishing("Release")
    for place in ((1.1, 5.4), (1, 6.8)):
        yield from walk_to(*place)
    assert view().variables["won"] == 1


def museum():
    yield from walk_to(0.6, -3.8)
    yield from driver.wait_until(view().screen.question, "the guide's question")
    yield from driver.screenshot("guide", "view")
    yield from driver.press("ONE")
    for place in ((-0.8, -1.6), (-1.5, 3.4)):
        yield from walk_to(*place)
    yield from driver.wait_until(lambda: (middle("Guide") - eye()).xy.length < 2.2, "the guide")
    yield from walk_to(4, 3.2)
    yield from touch("Lift Button")
    yield from finishing("Rise")
    assert abs(eye().z - 4.6) < 0.1, eye()
    yield from look_at((-2, 1, 1))


def training():
    yield from driver.wait_until(lambda: CURRENT.playing.is_typing, "the question")
    yield from driver.type_text("Trainee")
    yield from driver.press("RET")
    yield from walk_to(-1.6, -0.2)
    for thing in ("Helmet", "Padlock"):
        yield from touch(thing)
    for place in ((-1, -1), (2, -1), (2, 1.2)):
        yield from walk_to(*place)
    yield from touch("Stop Button")
    yield from driver.press("ONE")
    yield from touch("Isolator")
    for place in ((2, -1), (-1, -0.4)):
        yield from walk_to(*place)
    hub, radius = middle("Wheel"), 0.46 * bpy.context.scene.objects["Wheel"].dimensions.x
    yield from drag([hub + radius * Vector((math.sin(a), 0, math.cos(a))) for a in range(8)])
    yield from touch("Cover")
    yield from driver.wait_until(lambda: view().result, "the report")
    assert view().variables["points"] == 100


def story():
    for job in (chair, escape, museum, training):
        with driver.in_view():
            bpy.ops.worldcue.open_sample(name=job.__name__)
        yield from driver.redraw()
        with driver.in_view():
            bpy.ops.worldcue.play("INVOKE_DEFAULT")
        yield from driver.wait_until(lambda: CURRENT.playing.engine.tick > 10, "the start")
        yield from job()
        yield from driver.screenshot(job.__name__, "view")
        yield from driver.press("ESC")
        bpy.data.batch_remove(bpy.data.objects)  # or the next sample's names would get numbers


driver.run(story)
