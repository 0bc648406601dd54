"""Published worlds in Chromium, with real clicks, taps and keys."""

import math
import struct
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import worldcue
from worldcue.io.formats import write_world
from worldcue.io.options import Options
from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Report
from worldcue.world.nodes import Node
from worldcue.world.space.materials import Material, Texture
from worldcue.world.space.meshes import Mesh, Submesh, Vertices
from worldcue.world.space.shapes import MeshShape

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
ROOM = """translation 0 -0.5 0 SpatialGraph Floor Box { size 40 1 40 }
    translation 0 0 4 SpatialGraph Entrance Start """
BUTTONS = {
    "B1": (1.93, 1.52, 0.17),
    "B2": (2.27, 1.52, 0.17),
    "B3": (1.93, 1.18, 0.17),
    "B4": (2.27, 1.18, 0.17),
}


def sample(name):
    return worldcue.load(SAMPLES / name / f"{name}.stedel")


def world_of(text):
    return parse(text, "test.stedel", Report())


def test_the_lock_stays_shut_on_wrong_clicks_and_opens_on_right_ones(visit, tmp_path):
    lock = visit(sample("lock"))
    assert (tmp_path / "world.html").stat().st_size < 5_000_000
    assert (lock.page.title(), lock.page.is_hidden("#loading")) == ("lock", True)
    pixels = {name: lock.pixel_of(point) for name, point in BUTTONS.items()}

    def press(*names):
        before = len(lock.ticks("Touch", names[-1]))
        for name in names:
            lock.page.mouse.click(*pixels[name])
        lock.wait_for("Touch", names[-1], before + names.count(names[-1]))

    red, green, _ = lock.color_at(*pixels["B1"])
    assert red > 2 * green
    press("B1", "B1", "B1", "B2", "B3", "B4")
    assert lock.text("#message").startswith("Yellow spoilt it")
    assert (lock.ticks("Started", "Open"), lock.field("Door", "rotation")[3]) == ([], 0)
    press("B1", "B1", "B1")
    lock.wait_for("Started", "Ready")
    press("B3", "B4")
    lock.wait_for("Finished", "Open")
    assert lock.field("Door", "rotation") == approx([0, 1, 0, math.radians(95)], abs=1e-5)
    assert lock.field("Rumble", "startTime") > 0
    lock.page.get_by_role("button", name="Restart").click()
    lock.wait_for("Startup", times=2)
    assert lock.field("Door", "rotation")[3] == 0


def test_a_click_counts_when_the_pointer_left_the_last_one_within_a_frame(visit):
    page = visit(
        world_of("""translation 0 0 8 SpatialGraph Lens Camera
        translation -2 0 0 SpatialGraph < Touch A > Left Box
        translation 2 0 0 SpatialGraph < Touch B > Right Box
        When Touch A Or Touch B play (Timer)""")
    )
    clicks = """async ([first, second]) => {
      const send = ([clientX, clientY], ...types) => types.forEach((type) => document
        .elementFromPoint(clientX, clientY)
        .dispatchEvent(new MouseEvent(type, { clientX, clientY, bubbles: true, cancelable: true })));
      send(first, "mousemove", "mousedown", "mouseup");
      send(second, "mousemove");
      for (let frame = 0; frame < 3; frame++) await view.browser.nextFrame();
      send(second, "mousedown", "mouseup");
    }"""
    page.page.evaluate(clicks, [page.pixel_of((x, 0, 0)) for x in (-2, 2)])
    page.frames(5)
    assert [len(page.ticks(event, name)) for name in "AB" for event in ("Touch", "Hover")] == [
        1
    ] * 4


def test_the_hunt_plays(visit):
    hunt = visit(sample("hunt"))
    hunt.page.keyboard.down("w")
    hunt.wait_for("Enter", "Beside")
    hunt.page.keyboard.up("w")
    hunt.wait_for("Finished", "Watch")
    for step in (1, 2):
        hunt.click(np.add(hunt.field("Hunter", "translation"), (0, 2.25, 0)), "Ahead", angle=55)
        hunt.wait_for("Finished", "Walk", times=step)
    assert hunt.field("Hunter", "translation") == approx([0, 0, -2], abs=1e-4)
    assert hunt.ticks("Enter", "Startle")
    for throw in range(1, 6):  # the doe wanders
        hunt.click((0.29, 1.3, -2), "Arm", angle=55)
        hunt.wait_for("Finished", "Fetch", times=throw)
        if hunt.ticks("Enter", "Doe.Hit"):
            break
    assert hunt.text("#values") == "caught: 1"


def test_a_tap_and_a_key_reach_the_rules_and_words_stay_text(visit):
    words = "</script><img src=x onerror=alert(1)> ]]> $x & <!--<script>"
    text = f"""SpatialGraph < Touch "{words}" > "{words}" Box Variable "<b>" 0 shown
        When Touch "{words}" play (Say "{words}") When Hover "{words}" play (Timer)
        When Key SPACE Or Key LEFT_ARROW play (Set "<b>" to "<b>" + 1)"""
    page = visit(replace(world_of(text), name=words))
    page.click((0, 0, 0), words, tap=True)
    assert [page.page.title(), page.text("h1"), page.text("#message")] == [words] * 3
    assert page.ticks("Hover", words)
    page.page.keyboard.press("Space")
    page.page.keyboard.press("ArrowLeft")
    page.page.get_by_role("button", name="SPACE").tap()
    page.wait_for("Key", "SPACE", times=2)
    assert page.text("#values") == "<b>: 3"
    assert page.page.locator("img, header b").count() == 0


def test_walking_meets_sensors_and_walls_and_an_action_carries_the_visitor(visit):
    page = visit(
        world_of(f"""{ROOM}
        translation 0 1 0 SpatialGraph < Collision Bump Proximity Near {{ size 4 4 4 }} > Wall Box {{ size 9 4 1 }}
        translation 0 1 2.5 ghost SpatialGraph Curtain Box {{ size 9 4 0.1 }}
        translation 0 1 9 SpatialGraph < Visibility Seen {{ size 1 1 1 }} > Sign
        Move Avatar by 0 0 12 is Away When Key J play Away""")
    )
    page.page.keyboard.down("w")
    page.wait_for("Collide", "Bump")
    page.frames(5)
    page.page.keyboard.up("w")
    assert page.field("Tracker", "position_changed") == approx([0, 1.6, 0.75], abs=0.03)
    assert (len(page.ticks("Enter", "Near")), page.ticks("Visible", "Seen")) == (1, [])
    page.page.keyboard.press("j")
    page.wait_for("Visible", "Seen")
    page.wait_for("Exit", "Near")
    assert page.field("Carrier", "translation") == approx([0, 0, 12], abs=1e-4)
    assert len(page.ticks("Collide", "Bump")) == 1
    page.page.get_by_role("button", name="Restart").click()
    page.wait_for("Startup", times=2)
    page.frames(8)
    assert page.field("Tracker", "position_changed") == approx([0, 1.6, 4], abs=0.05)
    assert page.field("Carrier", "translation") == [0, 0, 0]


def test_without_a_start_or_a_floor_the_visitor_walks_at_height_zero(visit):
    page = visit(
        world_of("translation 0 1 0 SpatialGraph < Proximity Near { size 6 6 6 } > Door Box")
    )
    page.page.mouse.move(40, 300)
    page.page.mouse.down()
    page.page.mouse.move(40, 100)
    page.wait_for("Enter", "Near")
    assert page.field("Tracker", "position_changed")[:2] == approx([0, 1.6], abs=0.05)


def test_the_view_goes_to_a_camera_and_back_while_the_avatar_stays(visit):
    page = visit(
        world_of(f"""{ROOM} translation 7 3 0 SpatialGraph < Proximity Near {{ size 1 1 1 }} > Lens Camera
        View from Lens For 0.2 sec is Watch When Key C toggle Watch""")
    )
    for event, place in (("Finished", [7, 3, 0]), ("Reversed", [0, 1.6, 4])):
        page.page.keyboard.press("c")
        page.wait_for(event, "Watch")
        page.frames(8)
        assert page.field("Tracker", "position_changed") == approx(place, abs=0.05)
    assert page.field("Eye", "isBound")
    assert page.ticks("Enter", "Near") == []


def test_looks_parents_and_shear_follow_the_engine(visit):
    page = visit(
        world_of("""translation 0 0 8 SpatialGraph Lens Camera
        scale 2 1 1 SpatialGraph < Touch T > Shelf { translation -1 0 0 SpatialGraph Cover Box { color 0 0 1 } }
        translation 2 0 0 rotation 0 0 1 30 SpatialGraph Cube Box { color 1 0 0 }
        translation 0 2 0 SpatialGraph Model2 Box { color 0 0.4 0 }
        Parallel { (Attach Cube to Shelf) (Paint Cube color 0 0.4 0) (Hide Cover) (Resize Cube by 1 2 3) } is All
        When Key A play All When Touch T play (Timer)""")
    )
    sky, cover = page.color_at(*page.pixel_of((-4, 0, 0))), page.pixel_of((-2, 0, 0))
    assert page.color_at(*cover)[:2] == approx((0, 0), abs=30)
    page.page.keyboard.press("a")
    page.wait_for("Finished", "All")
    assert page.color_at(*cover) == approx(sky, abs=3)
    painted, made = (page.color_at(*page.pixel_of(at)) for at in ((2, 0, 1.5), (0, 2, 0.5)))
    assert painted == approx(made, abs=12)
    page.click((2, 0, 1.5), "T")  # it is below the sensor now
    # Under a stretched parent, it is still a turned box: its corner is where it was.
    turn = np.array([[math.cos(math.pi / 6), -0.5], [0.5, math.cos(math.pi / 6)]])
    inside, outside = ((*(turn @ corner + (2, 0)), 1.5) for corner in ((0.4, 0.9), (0.65, 0.9)))
    assert page.color_at(*page.pixel_of(inside))[0] < 30 < page.color_at(*page.pixel_of(outside))[0]


def test_a_body_falls_and_only_then_is_rapier_in_the_page(visit, tmp_path):
    text = f"{ROOM} translation 0 3 0 SpatialGraph Ball Sphere {{ radius 0.5 %s }} DetectCollision Ball Floor is Lands"
    worldcue.save(world_of(text % ""), tmp_path / "still.html")
    page = visit(world_of(text % "mass 1"))
    page.wait_for("DetectedCollision", "Lands", times=30)
    assert page.ticks("Enter", "Lands") == approx([60 * math.sqrt(5 / 9.81)], abs=1)
    assert page.field("Ball", "translation") == approx([0, 0.5, 0], abs=0.02)
    assert "Apache License" in page.text("details")
    assert (tmp_path / "still.html").stat().st_size < 2_000_000


def test_a_run_that_cannot_go_on_says_why(visit):
    page = visit(world_of("Variable n 0 When Startup play (Set n to 1 / n)"))
    assert page.text("#message") == "The world has stopped: division by zero"


def png(rows):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 2, 0, 0, 0)
    pixels = b"".join(b"\0" + bytes(np.ravel(row).tolist()) for row in rows)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(pixels))
        + chunk(b"IEND", b"")
    )


def test_a_texture_is_the_right_way_up(visit):
    red, green, blue = (255, 0, 0), (0, 255, 0), (0, 0, 255)
    image = png([[red] * 4 + [green] * 4] * 4 + [[blue] * 8] * 4)
    uvs = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
    vertices = Vertices(np.c_[uvs * 4 - 2, np.zeros(4)].astype(np.float32), uvs=(uvs,))
    material = Material("Flag", (1, 1, 1), textures=(Texture("flag.png", data=image),))
    part = Submesh(vertices, np.array([[0, 1, 2], [0, 2, 3]], np.uint32), material)
    world = world_of("translation 0 0 6 SpatialGraph Lens Camera")
    page = visit(
        replace(
            world, statements=(*world.statements, Node("Flag", shape=MeshShape(Mesh("m", (part,)))))
        )
    )
    seen = [page.color_at(*page.pixel_of(at)) for at in ((-1, 1, 0), (1, 1, 0), (1, -1, 0))]
    assert [int(np.argmax(color)) for color in seen] == [0, 1, 2]


@pytest.mark.parametrize("extension", [".x3d", ".wrl"])
def test_a_scene_file_plays_in_a_stock_x3d_browser(visit, tmp_path, stock_viewer, extension):
    text = f"""{ROOM} Variable rings 0 shown
        translation 0 1.6 0 SpatialGraph < Touch Bell Collision Bump > Door Box {{ size 2 3 0.2 }}
        When Touch Bell play (Move Door by 0 0 -1 For 0.1 sec), play (Say "a \\"b\\" ]]>"), play (Set rings to 1)
        When Key K Or Collide Bump play (Set rings to rings + 1)"""
    path = tmp_path / f"door{extension}"
    write_world(world_of(text), path, Report(), Options())
    page = visit(stock_viewer(path))
    caption = (
        "() => document.getElementById('view').browser.currentScene.getNamedNode('Caption').string"
    )

    def wait_for_caption(*lines):
        page.until(f"lines => self.isLoaded && [...({caption})()].join() === lines.join()", lines)

    wait_for_caption("rings: 0", "")
    page.frames(2)
    page.page.mouse.move(*page.pixel_of((0, 1.6, 0)))
    page.frames(2)
    page.page.mouse.click(*page.pixel_of((0, 1.6, 0)))
    wait_for_caption("rings: 1", 'a "b" ]]>')
    page.frames(10)
    assert page.field("Door", "translation") == approx([0, 1.6, -1])
    if extension == ".x3d":
        page.page.keyboard.press("k")
        wait_for_caption("rings: 2", 'a "b" ]]>')
    page.page.mouse.move(30, 380)
    page.page.mouse.down()
    page.page.mouse.move(30, 230)
    page.until("() => view.browser.currentScene.getNamedNode('Tracker').position_changed.z < 0.4")
    page.page.mouse.move(30, 355)  # X_ITE by itself stops a whole step short of a wall
    wait_for_caption(f"rings: {3 if extension == '.x3d' else 2}", 'a "b" ]]>')
    page.frames(20)  # leaning on the door is one contact
    assert page.field("Caption", "string")[0] == f"rings: {3 if extension == '.x3d' else 2}"
