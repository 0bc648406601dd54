"""Reach, dragging, carrying, held keys, chance and orbiting in a page."""

import math

import pytest
from pages import files_of
from pytest import approx
from visiting import ROOM, SIDEWAYS, STUDIO, world_of

import worldcue

DRAWER = f"""{STUDIO} translation 0 1.6 0 SpatialGraph < Drag Pull scrubs Slid Touch Knock > Drawer Box {{ size 0.4 0.4 0.01 }}
    Move Drawer by 2 0 0 For 1 sec is Slid When Grab Pull Or LetGo Pull play (Timer)"""


def fractions(page):
    return [float(line.split()[-1]) for line in page.saved().splitlines() if " drag Pull " in line]


def test_a_world_with_a_reach_is_walked_and_nothing_is_used_from_afar(visit):
    page = visit(
        f"""{STUDIO} translation 0 1.6 0 SpatialGraph < Touch Use {{ reach 3 }} > Switch Box"""
    )
    cursor, switch = "getComputedStyle(view).cursor", page.page.get_by_role("button", name="Switch")
    page.page.mouse.click(320, 200)
    page.frames(3)
    assert (page.page.evaluate(cursor), switch.count()) == ("grab", 0)
    assert " touch " not in page.saved()
    page.page.keyboard.down("w")
    page.wait_for("Hover", "Use")
    page.page.keyboard.up("w")
    assert (page.page.evaluate(cursor), switch.count()) == ("pointer", 1)
    page.click((0, 1.6, 0), "Use")


def test_a_mouse_and_the_keys_drag_a_thing_along_its_way(visit, tmp_path):
    page = visit(DRAWER)
    page.drag(page.pixel_of((0.1, 1.6, 0)), page.pixel_of((1.1, 1.9, 0)))
    page.wait_for("LetGo", "Pull")
    assert (fractions(page)[-1], page.names("Touch")) == (approx(0.5, abs=0.01), [])
    page.click((1, 1.6, 0), "Knock")  # so the view has not turned
    for _ in range(2):
        page.page.keyboard.press("Tab")
    slider = page.page.get_by_role("slider", name="Drawer")
    assert (page.focused(), slider.input_value()) == ("Drawer", "50")
    page.page.keyboard.press("ArrowRight")
    page.page.keyboard.press("End")
    page.wait_for("LetGo", "Pull", times=3)
    assert (fractions(page)[-2:], page.names("Finished")) == ([0.6, 1], ["Slid"])
    page.check_replay(DRAWER, tmp_path)


def test_a_finger_beside_a_thing_drags_it(visit):
    page = visit(DRAWER, **SIDEWAYS)
    (x, y), (far, _) = page.pixel_of((0.2, 1.6, 0)), page.pixel_of((1.7, 1.6, 0))
    page.fingers([(x + 15, y)], [(x + 60, y)], [(far + 15, y)])
    page.wait_for("LetGo", "Pull")
    assert fractions(page)[-1] == approx(0.75, abs=0.01)


def test_a_carried_thing_is_chosen_and_used_and_keys_are_let_go(visit, tmp_path):
    text = f"""{ROOM} translation -1 1.6 0 SpatialGraph < Touch Take > Key Box translation 1 1.6 0 SpatialGraph < Touch Lock > Door Box
        When Touch Take play (Carry Key as "Brass key") When Used Key on Lock play (Drop Key) When KeyUp F play (Timer)"""
    page = visit(text)
    page.click((-1, 1.6, 0), "Take")
    page.page.get_by_role("button", name="Brass key").click()
    page.page.get_by_role("button", name="Brass key", pressed=True).wait_for()
    page.page.keyboard.press("1")
    page.click((1, 1.6, 0), "Lock")
    page.page.keyboard.press("1")
    page.page.mouse.click(*page.pixel_of((1, 1.6, 0)))
    page.wait_for("Used", "Key on Lock")
    assert page.page.is_hidden("#carried")
    page.page.keyboard.down("f")
    page.wait_for("Key", "F")
    assert page.names("KeyUp") == []
    page.page.keyboard.up("f")
    page.page.get_by_role("button", name="F", exact=True).click()
    page.page.keyboard.down("f")
    page.page.evaluate("dispatchEvent(new Event('blur'))")
    page.wait_for("KeyUp", "F", times=3)
    page.check_replay(text, tmp_path)


def test_each_visit_has_a_fresh_seed_that_is_recorded(visit, tmp_path):
    picks = " ".join(f"(Send S{number})" for number in range(50))
    text = f"Pick {{ {picks} }} is Draw When Startup play Draw, play Draw, play Draw"
    page = visit(text)
    page.check_replay(text, tmp_path)
    first = page.saved().splitlines()[2]
    page.page.get_by_role("button", name="Restart").click()
    page.wait_for("Startup", times=2)
    second = page.saved().splitlines()[2]
    assert first != second and first.split()[:2] == second.split()[:2] == ["0", "seed"]


def test_a_page_whose_characters_walk_has_physics(tmp_path):
    text = "SpatialGraph A Box SpatialGraph B Box When Startup play (Chase A after B)"
    worldcue.save(world_of(text), tmp_path / "a.html")
    assert "rapier.wasm" in files_of(tmp_path / "a.html")


CHAIR = f"""{STUDIO} translation 0 1.6 0 SpatialGraph Seat Box ScreenCard Label {{ text "x" on Mark }}
    translation 0.5 1.6 0.5 SpatialGraph Mark translation 0 1.6 3 SpatialGraph Detail Camera
    View from Detail For 0.1 sec orbit Seat zoom 2 5 tilt 0 30 is Near When Key N play Near
    View from Lens For 100000 sec is Away When Key F play Away"""


@pytest.fixture
def chair(visit):
    page = visit(CHAIR)
    page.mark = lambda: page.page.evaluate(
        "document.querySelector('.line').style.translate.split(' ').map(parseFloat)"
    )
    return page


def test_a_view_is_orbited_within_its_limits_and_the_next_flight_starts_there(chair):
    chair.page.keyboard.press("n")
    chair.wait_for("Finished", "Near")
    assert chair.mark() == approx(chair.pixel_of((0.5, 1.6, 0.5), eye=(0, 1.6, 3)), abs=1)
    chair.drag((500, 150), (200, 100))  # a quarter turn, and downward in vain
    chair.page.dispatch_event("#view", "wheel", {"deltaY": -5000})
    chair.frames(2)
    assert chair.mark() == approx(chair.pixel_of((0.5, 1.6, 0.5), eye=(2, 1.6, 0), yaw=90), abs=1)
    chair.drag((500, 100), (500, 350))
    chair.page.dispatch_event("#view", "wheel", {"deltaY": 5000})
    chair.frames(2)
    # From 5 m away and 30 degrees up.
    seen = chair.pixel_of((-0.5, -0.25, 0.5 * math.cos(math.pi / 6)), eye=(0, 0, 5))
    assert chair.mark() == approx(seen, abs=1)
    chair.page.keyboard.press("f")
    chair.wait_for("Started", "Away")
    chair.frames(4)
    assert chair.mark() == approx(seen, abs=1)


def test_a_flight_starts_from_where_the_opening_view_was_orbited_to(chair):
    chair.drag((500, 150), (200, 150))
    seen = chair.pixel_of((0.5, 1.6, 0.5), eye=(4, 1.6, 0), yaw=90)
    assert chair.mark() == approx(seen, abs=1)
    chair.page.keyboard.press("f")
    chair.wait_for("Started", "Away")
    chair.frames(4)
    assert chair.mark() == approx(seen, abs=1)


def test_the_highlight_lights_up_what_is_pointed_at_and_not_what_covers_it(visit):
    page = visit(f"""{STUDIO} ScreenTheme {{ accent 1 0 0 }}
        translation 0 1.6 0 SpatialGraph < Touch Use {{ highlight }} > Switch Box {{
            translation 1 0 0 SpatialGraph Knob Box {{ size 0.5 0.5 0.5 }} }}
        translation 0 1.9 1 SpatialGraph Cover Box {{ size 0.2 0.2 0.01 }}""")
    places = [page.pixel_of(point) for point in ((0, 1.5, 0.5), (1, 1.6, 0.25), (0, 1.9, 1))]
    before = [page.color_at(*place) for place in places]
    page.page.mouse.move(*places[0])
    page.frames(4)
    lit = [[0.7 * a + 0.3 * b for a, b in zip(old, (255, 0, 0), strict=True)] for old in before]
    wanted = [approx(color, abs=3) for color in (*lit[:2], before[2])]
    assert [page.color_at(*place) for place in places] == wanted
    page.page.mouse.move(5, 200)
    page.frames(4)
    assert page.color_at(*places[0]) == approx(before[0], abs=3)
