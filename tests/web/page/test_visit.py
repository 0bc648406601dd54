"""Published worlds in Chromium, with a real mouse and real keys."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pages import files_of
from pytest import approx
from visiting import PHONE, ROOM, STUDIO, png, world_of

import worldcue
from worldcue.world.nodes import Node, Placement, Role
from worldcue.world.space.materials import Material, Texture
from worldcue.world.space.meshes import Mesh, Submesh, Vertices
from worldcue.world.space.shapes import MeshShape

SAMPLES = Path(__file__).resolve().parents[3] / "samples"
BUTTONS = {
    "B1": (1.93, 1.52, 0.17),
    "B2": (2.27, 1.52, 0.17),
    "B3": (1.93, 1.18, 0.17),
    "B4": (2.27, 1.18, 0.17),
}
# Notes the length of each sound that is started, and gives it a meter.
EARS = """self.heard = [];
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function (...given) {
    heard.push({ seconds: this.buffer.duration, from: given[1] });
    this.addEventListener("ended", () => (heard.ended = (heard.ended ?? 0) + 1));
    start.apply(this, given);
  };
  const { connect } = StereoPannerNode.prototype;
  StereoPannerNode.prototype.connect = function (to) { self.panner = this; return connect.call(this, to); };
  GainNode.prototype.connect = function (to) {
    self[to instanceof StereoPannerNode ? "volume" : "master"] = this.gain;
    return connect.call(this, to);
  };
  navigator.audioSession = { type: "auto" };"""


def sample(name):
    return worldcue.load(SAMPLES / name / f"{name}.stedel")


def with_node(text, node):
    world = world_of(text)
    return replace(world, statements=(*world.statements, node))


def square(material=None):
    """Two metres wide, facing +z."""
    uvs = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
    vertices = Vertices(np.c_[uvs * 2 - 1, np.zeros(4)].astype(np.float32), uvs=(uvs,))
    triangles = np.array([[0, 1, 2], [0, 2, 3]], np.uint32)
    return MeshShape(Mesh("square", (Submesh(vertices, triangles, material),)))


def test_the_lock_stays_shut_on_wrong_clicks_and_opens_on_right_ones(visit, tmp_path):
    lock = visit(sample("lock"), before=EARS)
    assert (tmp_path / "world.html").stat().st_size <= 2_000_000
    assert (lock.page.title(), lock.page.is_hidden("#loading")) == ("lock", True)
    pixels = {name: lock.pixel_of(at, eye=(0.8, 1.61, 3.4)) for name, at in BUTTONS.items()}

    def press(*names):
        before = len(lock.ticks("Touch", names[-1]))
        for name in names:
            lock.page.mouse.click(*pixels[name])
        lock.wait_for("Touch", names[-1], before + names.count(names[-1]))

    press("B1", "B1", "B1", "B2", "B3", "B4")
    assert lock.text("#message").startswith("Yellow spoilt it")
    assert lock.ticks("Started", "Open") == []
    press("B1", "B1", "B1")
    lock.wait_for("Started", "Ready")
    press("B3", "B4")
    lock.wait_for("Started", "Open")
    lock.until("new Set(heard.map((sound) => sound.seconds)).size === 3")
    lock.page.get_by_role("button", name="Restart").click()
    lock.wait_for("Startup", times=2)
    assert lock.ticks("Startup") == [0, 0]


def test_a_sound_waits_for_a_key_comes_from_its_place_and_can_be_stopped(visit, tmp_path):
    (tmp_path / "hum.wav").write_bytes((SAMPLES / "lock/rumble.wav").read_bytes())
    (tmp_path / "a.stedel").write_text(f"""{STUDIO}
        translation -4 1.6 4 SpatialGraph < Sound Hum {{ file "hum.wav" volume 0.8 range 1 loop }} > Fan Box
        When Startup play Hum When Key X stop Hum When Time 0.2 sec play (Say "later")""")
    page = visit(worldcue.load(tmp_path / "a.stedel"), before=EARS)
    assert page.page.evaluate("navigator.audioSession.type") == "playback"  # past iOS's switch
    page.page.keyboard.press("q")
    page.until("heard.length")
    volume, pan = page.page.evaluate("[volume.value, panner.pan.value]")
    assert (volume, pan < -0.5) == (approx(0.8 * 1 / 4), True)
    page.page.get_by_role("button", name="Mute").click()
    assert page.page.evaluate("master.value") == 0
    page.page.keyboard.press("x")
    page.until("heard.ended")
    assert page.page.evaluate("heard.length") == 1


def test_a_tap_and_a_key_reach_the_rules_and_words_stay_text(visit):
    words = "</script><img src=x onerror=alert(1)> ]]> $x & <!--<script>"
    text = f"""SpatialGraph < Touch "{words}" > "{words}" Box Variable "<b>" 0 shown
        When Touch "{words}" play (Say "{words}") When Hover "{words}" play (Timer)
        When Key SPACE Or Key LEFT_ARROW play (Set "<b>" to "<b>" + 1)"""
    page = visit(replace(world_of(text), name=words), **PHONE)
    page.page.touchscreen.tap(180, 320)
    page.wait_for("Touch", words)
    shown = [page.page.title(), *map(page.text, ("h1", "#message", "#things button"))]
    assert shown == [words] * 4
    assert page.ticks("Hover", words)
    page.page.keyboard.press("Space")
    page.page.keyboard.press("ArrowLeft")
    page.page.get_by_role("button", name="SPACE").tap()
    page.wait_for("Key", "SPACE", times=2)
    assert page.text("#values") == "<b>: 3"
    assert page.page.locator("img, b").count() == 0


def test_hovering_begins_and_ends_also_when_the_thing_moves_away(visit):
    page = visit(f"""{STUDIO} translation 0 1.6 0 SpatialGraph < Touch Plain Touch Watched > Crate Box
        When Hover Watched play (Timer) When Key M play (Move Crate by 3 0 0)""")
    page.page.mouse.move(320, 200)
    page.wait_for("Hover", "Watched")
    assert page.page.evaluate("getComputedStyle(view).cursor") == "pointer"
    page.page.keyboard.press("m")
    page.wait_for("Unhover", "Watched")
    page.click((3, 1.6, 0.5), "Plain")
    assert page.names("Touch") == ["Plain", "Watched"]


def test_what_is_only_seen_or_only_solid_takes_a_click_only_for_its_own_sensor(visit):
    wall = "Box { size 0.4 0.4 0.1 }"
    # What stands before a button, and the sensor that then takes the click.
    cases = [
        (f"SpatialGraph Wall {wall}", None),
        (f"ghost SpatialGraph Glass {wall}", "Button"),
        (f"collider SpatialGraph Fence {wall}", "Button"),
        (f"hidden SpatialGraph < Touch Never > Gone {wall}", "Button"),
        (f"ghost SpatialGraph Facade {wall} {{ collider SpatialGraph Proxy {wall} }}", None),
        (f"ghost SpatialGraph < Touch Decal > Poster {wall}", "Decal"),
        ("collider SpatialGraph < Touch Round > Ball Sphere { radius 0.2 }", "Round"),
        (f"SpatialGraph < Touch Pin > Needle {{ collider SpatialGraph Halo {wall} }}", "Pin"),
    ]
    places = [(0.6 * i - 2.1, 1.6, 0) for i in range(len(cases))]
    lines = (f"translation {x} 1.6 0 {c[0]}" for (x, _, _), c in zip(places, cases, strict=True))
    board = "translation 0 1.6 -2 SpatialGraph < Touch Button > Board Box { size 9 1 0.1 }"
    [spot] = world_of("SpatialGraph < Touch Flat > Spot").nodes
    spot = replace(spot, placement=Placement((0, 3.2, 0)), shape=square(), role=Role.COLLIDER)
    page = visit(with_node(" ".join([STUDIO, board, *lines]), spot))
    for place in places:
        page.page.mouse.click(*page.pixel_of(place))
    page.click((0.8, 2.5, 0), "Flat")
    assert page.names("Touch") == [*(sensor for _, sensor in cases if sensor), "Flat"]


def test_a_world_with_no_avatar_is_orbited_even_from_a_clickable_thing(visit):
    page = visit(f"""{STUDIO} translation 0 1.6 0 SpatialGraph Cube Box {{ size 1 1 1 }} {{
          translation 0 0 0.5 SpatialGraph < Touch Front > A Box {{ size 0.5 0.5 0.1 }}
          translation -0.5 0 0 SpatialGraph < Touch Left > B Box {{ size 0.1 0.5 0.5 }}
          translation 0.5 0 0 SpatialGraph < Touch Right > C Box {{ size 0.1 0.5 0.5 }} }}""")
    page.drag((320, 200), (620, 200))  # a quarter turn
    page.page.mouse.click(320 + 40, 200)  # beside the panel
    page.page.mouse.click(320, 200)
    page.page.dispatch_event("#view", "wheel", {"deltaY": -350})  # twice as near
    page.frames(3)
    page.page.mouse.click(320 + 40, 200)
    page.wait_for("Touch", "Left", times=2)
    assert page.names("Touch") == ["Left", "Left"]
    assert " avatar " not in page.saved()


def test_the_view_goes_to_a_camera_and_back_while_the_avatar_stays(visit):
    page = visit(f"""{ROOM} translation 7 3 0 SpatialGraph < Proximity Near {{ size 1 1 1 }} > Lens Camera {{ angle 30 }}
        translation 8 3.5 -4 SpatialGraph < Touch Far > A Box {{ size 0.2 0.2 0.2 }}
        translation 0 1.6 0 SpatialGraph < Touch Ahead > B Box {{ size 0.2 0.2 0.2 }}
        View from Lens For 0.1 sec is Watch When Key C toggle Watch""")
    page.page.keyboard.press("c")
    page.wait_for("Finished", "Watch")
    page.drag((100, 200), (300, 200))  # this turns nothing now
    page.click((8, 3.5, -4), "Far", eye=(7, 3, 0), angle=30)
    page.page.keyboard.press("c")
    page.wait_for("Reversed", "Watch")
    page.click((0, 1.6, 0), "Ahead")
    assert page.ticks("Enter", "Near") == []


def test_hidden_things_and_shear_are_drawn_as_the_engine_has_them(visit):
    page = visit("""translation 0 0 8 SpatialGraph Lens Camera
        scale 2 1 1 SpatialGraph < Touch T > Shelf { translation -1 0 0 SpatialGraph Cover Box { color 0 0 1 } }
        translation 2 0 0 rotation 0 0 1 30 SpatialGraph Cube Box { color 1 0 0 }
        Parallel { (Attach Cube to Shelf) (Hide Cover) (Resize Cube by 1 2 3) } is All When Key A play All""")

    def seen_at(point):
        return np.array(page.color_at(*page.pixel_of(point, eye=(0, 0, 8))), float)

    assert seen_at((-2, 0, 0)) != approx(seen_at((-4, 0, 0)), abs=20)
    page.page.keyboard.press("a")
    page.wait_for("Finished", "All")
    page.page.get_by_role("button", name="Restart").hover()
    # Under a stretched parent, it is still a turned box: its corner is where it was.
    turn = np.array([[math.cos(math.pi / 6), -0.5], [0.5, math.cos(math.pi / 6)]])
    inside, outside = ((*(turn @ corner + (2, 0)), 1.5) for corner in ((0.35, 0.8), (0.7, 0.8)))
    assert [seen_at(at).argmax() == 0 for at in (inside, outside)] == [True, False]
    assert seen_at((-2, 0, 0)) == approx(seen_at((-4, 0, 0)), abs=6)
    page.click(inside, "T", eye=(0, 0, 8))  # it is below the sensor now


def test_a_body_falls_and_only_then_is_rapier_in_the_page(visit, tmp_path):
    text = """translation 0 -0.5 0 SpatialGraph Floor Box
        translation 0 3 0 SpatialGraph Ball Sphere { radius 0.5 %s } DetectCollision Ball Floor is Lands"""
    page = visit(text % "mass 1")
    page.wait_for("Enter", "Lands")
    assert page.ticks("Enter", "Lands") == approx([60 * math.sqrt(5 / 9.81)], abs=1)
    assert "Apache License" in page.text("details")
    worldcue.save(world_of("SpatialGraph < Touch T > Crate Box"), tmp_path / "still.html")
    assert not any("rapier" in name for name in files_of(tmp_path / "still.html"))
    assert (tmp_path / "still.html").stat().st_size < 600_000


def test_a_run_that_cannot_go_on_says_why(visit):
    page = visit("Variable n 0 When Startup play (Set n to 1 / n)")
    assert page.text("#message") == "The world has stopped: division by zero"


@pytest.mark.parametrize(("offset", "colors"), [(0, [0, 1, 2]), (0.5, [2, 2, 1])])
def test_a_texture_is_the_right_way_up(visit, offset, colors):
    red, green, blue = (255, 0, 0), (0, 255, 0), (0, 0, 255)
    image = png([[red] * 4 + [green] * 4] * 4 + [[blue] * 8] * 4)
    texture = Texture("flag.png", data=image, offset=(0, offset))
    flag = Node(
        "Flag", Placement((0, 1.6, 0)), square(Material("Flag", (1, 1, 1), textures=(texture,)))
    )
    page = visit(with_node(STUDIO, flag))
    seen = [
        page.color_at(*page.pixel_of(at)) for at in ((-0.5, 2.1, 0), (0.5, 2.1, 0), (0.5, 1.1, 0))
    ]
    assert [int(np.argmax(color)) for color in seen] == colors


def test_without_blender_copies_are_drawn_and_wear_a_material_of_a_mesh(visit):
    text = f"""{STUDIO} hidden SpatialGraph Crate Box translation 0 1.6 0 SpatialGraph Here
        When Startup play (Spawn Crate at Here) When Key E play (Dress Crate with "Lime")"""
    lime = square(Material("Lime", color=(0, 0, 0), glow=(0, 1, 0)))
    page = visit(with_node(text, Node("Swatch", Placement((0, 9, 0)), shape=lime)))
    grey = page.color_at(320, 200)
    assert max(grey) - min(grey) < 25 < max(page.color_at(5, 200)) - min(page.color_at(5, 200))
    page.page.keyboard.press("e")
    page.wait_for("Key", "E")
    red, green, blue = page.color_at(320, 200)
    assert green > 200 > 60 > max(red, blue)


@pytest.mark.filterwarnings("ignore:.*its length counts as 0")
def test_a_film_that_the_browser_cannot_show_is_named(visit, tmp_path):
    (tmp_path / "bad.webm").write_bytes(b"\x1a\x45\xdf\xa3" + bytes(99))
    (source := tmp_path / "a.stedel").write_text(
        'SpatialGraph < Video Intro { file "bad.webm" } > Wall Box When Startup play Intro'
    )
    page = visit(worldcue.load(source))
    page.until("() => document.body.innerText.includes('cannot show the film Intro')")
