"""The page under fingers."""

from itertools import combinations

import pytest
from pytest import approx
from visiting import PHONE, ROOM, SIDEWAYS, STUDIO


def middle_of(page, selector):
    box = page.page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_one_thumb_walks_while_the_other_looks_from_a_clickable_thing(visit):
    page = visit(
        f"{ROOM} translation 0 1.6 -9 SpatialGraph < Touch T > Wall Box {{ size 9 9 1 }}",
        **SIDEWAYS,
    )
    x, y = middle_of(page, "#stick")
    page.fingers([(x, y)], [(x + 58, y)], lift=False)
    page.frames(10)
    page.lift()
    *_, (_, rightward, _, back, yaw, _) = steps = page.stands()
    assert (rightward > 0.2, back, yaw) == (True, approx(4, abs=0.01), 0)
    assert max(steps[1:, 1] - steps[:-1, 1]) == approx(2.5 / 60, abs=1e-3)
    page.fingers([(x, y), (320, 180)], [(x, y - 100), (370, 160)], [(x, y - 100), (420, 160)])
    *_, last = page.stands()
    assert last[4:] == approx([-30, 6]) and last[3] < back
    assert page.names("Touch") == []


def test_a_tap_near_a_wire_hits_it_but_not_through_a_wall(visit):
    wire = "Cylinder { radius 0.002 height 9 }"
    text = f"""{STUDIO} translation 0 1.6 0 SpatialGraph < Touch Open > A {wire}
        translation 2 1.6 0 SpatialGraph < Touch Covered > B {wire}
        translation 2 1.6 0.1 SpatialGraph Wall Box {{ size 1 9 0.1 }}"""
    page = visit(text, **SIDEWAYS)
    page.page.touchscreen.tap(page.pixel_of((2, 1.6, 0))[0] + 5, 180)
    page.page.touchscreen.tap(320 + 24, 180)
    page.page.mouse.click(320 + 5, 180)  # a mouse is exact
    page.frames(3)
    assert page.names("Touch") == []
    page.page.touchscreen.tap(320 - 21, 140)
    page.wait_for("Touch", "Open")


def test_one_finger_orbits_and_two_zoom(visit):
    text = f"""{STUDIO} translation 0 1.6 0 SpatialGraph Cube Box {{
        translation 0.5 0 0 SpatialGraph < Touch Right > A Box {{ size 0.1 0.6 0.6 }}
        translation -0.5 0 0 SpatialGraph Left Box {{ size 0.1 0.6 0.6 }} }}"""
    page = visit(text, **SIDEWAYS)
    page.fingers([(470, 180)], [(170, 180)])
    page.page.touchscreen.tap(320 + 70, 180)
    page.frames(3)
    assert page.names("Touch") == []
    page.fingers([(290, 180), (350, 180)], [(260, 180), (380, 180)])
    page.page.touchscreen.tap(320 + 70, 180)
    page.wait_for("Touch", "Right")
    assert page.page.evaluate("visualViewport.scale") == 1
    assert "Pinch" in page.page.inner_text("#help")


@pytest.mark.parametrize("device", [PHONE, SIDEWAYS], ids=["upright", "sideways"])
def test_the_controls_are_large_apart_and_on_the_screen(visit, device):
    text = f"""{ROOM} Variable score 0 shown translation 0 1 0 SpatialGraph < Touch T > Crate Box
        When Startup Or Key E Or Key Q Or Key SPACE play (Say "{"A rather long message. " * 4}")"""
    page = visit(text, **device)
    targets = page.page.locator("#buttons button:visible, #actions button, #stick").all()
    words = page.page.locator("h1, #values, #message, #help").all()
    boxes = [tuple(found.bounding_box().values()) for found in targets + words]
    assert len(targets) == 7
    assert min(min(box[2:]) for box in boxes[: len(targets)]) >= 44
    width, height = device["viewport"].values()
    assert all(x >= 0 and y >= 0 and x + w <= width and y + h <= height for x, y, w, h in boxes)
    for a, b in combinations(boxes, 2):
        assert not all(a[i] < b[i] + b[i + 2] and b[i] < a[i] + a[i + 2] for i in (0, 1))
    assert page.page.inner_text("#help") == "The stick walks. Drag to look. Tap things."
    page.page.set_viewport_size({"width": height, "height": width})
    page.until("(wanted) => Math.abs(view.width / view.height - wanted) < 0.02", height / width)


def test_a_tapped_thing_is_highlighted_only_for_a_moment(visit):
    page = visit(
        f"""{STUDIO} ScreenTheme {{ accent 1 0 0 }}
        translation 0 1.6 0 SpatialGraph < Touch Use {{ highlight }} > Switch Box""",
        **PHONE,
    )
    plain = page.color_at(180, 320)
    page.page.evaluate("self.now = performance.now(); performance.now = () => now")
    page.fingers([(180, 320)])
    assert page.color_at(180, 320)[1] == approx(0.7 * plain[1], abs=3)
    page.page.evaluate("now += 1000")
    page.frames(3)
    assert page.color_at(180, 320) == approx(plain, abs=3)
