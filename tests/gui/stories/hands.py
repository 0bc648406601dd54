"""The screen and the hands: a button, a slider, questions, a drawer, a key, and going round."""

import math

import bpy
import driver
from mathutils import Vector
from staging import box, differences, snapshot, write_logic
from visitor import click_on, eye, look_at, ticks, view

CURRENT = driver.addon("scene.play.current").CURRENT
inputs = driver.addon("world.inputs")
marks = driver.addon("scene.play.screen.marks")

COLORS = {"Floor": (0.5, 0.55, 0.5), "Desk": (0.5, 0.25, 0.1), "Drawer": (0.7, 0.45, 0.2)}
COLORS |= {"Door": (0.4, 0.1, 0.06), "Key": (1, 0.8, 0.1)}
LOGIC = """
ScreenTheme { title "The Study" logo "ICON" accent 0.1 0.55 1 }
Variable who ""  Variable lamp 0.5  Variable code 0  Variable taps 0
Variable left 245 shown "Time {left as clock}" as bar of 300
ScreenButton Begin "Begin" image "ICON" at center
ScreenButton Look "Look at the desk" at top right
ScreenSlider Lamp "Lamp: {lamp}" sets lamp from 0 to 2 step 0.5 at bottom left
ScreenCard Label { title "Oak door" text "Locked since 1911" on Door }
hidden ScreenCard Won { title "Well done, {who}" link "https://example.org/study"
  text "The door is open. You found the key in the drawer, which is where keys usually are." closable }
Sensors Drawer < Drag Pull scrubs Slid { reach 3 highlight } >
Sensors Key < Touch Take >  Sensors Door < Touch Lock >  Sensors Bell < Touch Far { reach 1 } >
Move Drawer by 0 -0.4 0 For 1 sec is Slid
Serial { (Ask "Your name?" into who) (Ask "A hint, {who}?" { "Yes, please" Hint "No" None }) } is Talk
When Touch Begin play (Hide Begin), play Talk, play (Pick code from 1000 to 9999)
When Signal Hint play (Say "Try the drawer")
When KeyUp E play (Set taps to taps + 1)
When Touch Take play (Carry Key as "Brass key" image "ICON")
When Used Key on Lock play (Show Won), play (Report score 80 of 100 passed 1)
When Touch Look play (View from Camera For 0.2 sec orbit Desk zoom 2 6 tilt 5 60)
When Key B play (View from Avatar For 100 sec)
"""


def build():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    box("Floor", (0, 0, -0.05), (9, 9, 0.1))
    box("Desk", (0, 0, 0.4), (1.4, 0.7, 0.8))
    drawer = box("Drawer", (0, -0.08, 0.62), (0.6, 0.6, 0.15))
    bpy.ops.object.transform_apply()
    box("Key", (0, -0.15, 0.71), (0.25, 0.12, 0.03)).parent = drawer
    box("Door", (-1.6, 1, 1), (0.9, 0.1, 2))
    box("Bell", (1.2, 1, 1), (0.3, 0.3, 0.3))
    camera = bpy.data.objects["Camera"]
    camera.location, camera.rotation_euler = (0, -4, 2.4), (math.atan2(4, 2), 0, 0)
    bpy.ops.object.empty_add(location=(0, -1.8, 0))
    bpy.context.object.worldcue.node.is_start = True
    for name, color in COLORS.items():
        bpy.data.objects[name].active_material = material = bpy.data.materials.new(name)
        material.diffuse_color = (*color, 1)


def use_the_screen():
    assert not CURRENT.playing.is_steering, "a button in the middle frees the pointer"
    yield from click_on(marks.SliderRail("Lamp", 0, 2), 0.7)
    yield from click_on(inputs.Click("Begin"))
    yield from driver.wait_until(lambda: CURRENT.playing.is_typing, "the question")
    yield from driver.type_text("Ζωή P!")
    yield from driver.press("BACK_SPACE")
    yield from driver.screenshot("typing", "view")
    yield from driver.press("RET")
    yield from driver.wait_until(lambda: view().screen.question().answers, "the second question")
    yield from driver.screenshot("question", "view")
    yield from driver.press("ONE")
    yield from driver.wait_until(lambda: view().message == "Try the drawer", "the hint")
    assert (view().variables["who"], view().variables["lamp"]) == ("Ζωή P", 1.5)
    yield from driver.hold("E")
    yield from ticks()
    assert view().variables["taps"] == 0
    yield from driver.release("E")
    yield from driver.wait_until(lambda: view().variables["taps"] == 1, "the key's release")


def use_the_hands(drawer):
    assert CURRENT.playing.is_steering
    yield from look_at((1.2, 1, 1))
    assert CURRENT.playing.visitor.pointed == [], "the bell is out of reach"
    yield from look_at((0.2, -0.38, 0.62))
    yield from driver.hold("LEFTMOUSE")
    yield from look_at((0.2, -0.48, 0.62))
    yield from ticks()
    yield from driver.release("LEFTMOUSE")
    assert abs(drawer.delta_location.y + 0.1) < 0.01, drawer.delta_location
    yield from look_at((0, 0, 0.9))
    yield from driver.press("TAB")
    yield from driver.hover((0.2, -0.48, 0.62))
    yield from driver.hold("LEFTMOUSE")
    yield from driver.hover((0.2, -0.74, 0.62))
    yield from ticks()
    yield from driver.screenshot("drawer", "view")
    yield from driver.release("LEFTMOUSE")
    assert abs(drawer.delta_location.y + 0.36) < 0.02, drawer.delta_location
    yield from driver.click(bpy.data.objects["Key"])
    yield from driver.wait_until(view().screen.things, "the key")
    yield from driver.press("ONE")
    yield from driver.click((-1.45, 0.95, 0.06))
    yield from driver.wait_until(lambda: view().result, "the door")
    yield from driver.screenshot("won", "view")
    yield from click_on(inputs.Click("Won"))


def go_round():
    yield from ticks()
    yield from driver.press("TAB")
    yield from click_on(inputs.Click("Look"))
    yield from driver.wait_until(view().orbit, "the flight")
    x, y = driver.centre()
    yield from driver.hover((x + 150, y + 150))
    yield from driver.hold("LEFTMOUSE")
    yield from driver.hover((x - 150, y - 150))
    yield from driver.release("LEFTMOUSE")
    for _ in range(4):
        yield from driver.hold("WHEELDOWNMOUSE")
    yield from ticks()
    # A quarter turn, and as high and as far as it may go.
    there = Vector((3, 0, 0.4 + 6 * math.sin(math.radians(60))))
    assert (eye() - there).length < 0.01, eye()
    yield from driver.press("B")
    yield from ticks()
    assert not view().orbit() and (eye() - there).length < 0.3, "it flies on from there"


def story():
    with driver.in_view():
        build()
    with bpy.context.temp_override(area=None):
        write_logic(LOGIC.replace("ICON", str(driver.INPUT / "key.png")))
    before = snapshot()
    with driver.in_view():
        bpy.ops.worldcue.play("INVOKE_DEFAULT")
    yield from driver.wait_until(lambda: CURRENT.playing.engine.tick > 10, "the avatar to land")
    yield from use_the_screen()
    yield from use_the_hands(bpy.data.objects["Drawer"])
    yield from go_round()
    values = view().variables
    yield from driver.press("ESC")
    assert not (changed := differences(before)), changed
    assert "key.png" not in bpy.data.images
    assert isinstance(CURRENT.last.entries[1].input, inputs.Seed)

    with driver.in_view():
        bpy.ops.worldcue.continue_run("INVOKE_DEFAULT")
    yield from driver.wait_until(lambda: CURRENT.playing.resumption is None, "catching up")
    assert view().variables == values
    assert CURRENT.playing.record.differences[0].endswith("the run is as it was.")
    yield from driver.press("ESC")


driver.run(story)
