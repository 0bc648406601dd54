"""Blender's ways of hiding an object, in a run and in what is published."""

import pytest
from artists import baked, collect, crate, drawn, empty, instance, keys, place, published, rigid
from pytest import approx
from staging import box, differences, snapshot, write_logic

from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report

HIDINGS = {
    "eye": lambda obj: obj.hide_set(True),
    "viewport": lambda obj: setattr(obj, "hide_viewport", True),
    "render": lambda obj: setattr(obj, "hide_render", True),
    "camera rays": lambda obj: setattr(obj, "visible_camera", False),
    "collection's eye": lambda obj: setattr(collect("Away", obj), "hide_viewport", True),
    "collection's render": lambda obj: setattr(
        collect("Away", obj).collection, "hide_render", True
    ),
}


def shelf_over_ground():
    box("Ground", (0, 0, -0.5), (9, 9, 1))
    return box("Shelf", (0, 0, 0.9), (2, 2, 0.2)), crate((0, 0, 1.3))


@pytest.mark.parametrize("hiding", HIDINGS)
def test_a_hidden_mesh_is_neither_published_nor_solid_nor_baked(blender, tmp_path, hiding):
    shelf, falling = shelf_over_ground()
    HIDINGS[hiding](shelf)
    assert len(drawn(published(tmp_path)[0])) == 2
    baked(1.5)
    assert place(falling, 1.5)[2] == approx(0.25, abs=0.02)
    assert shelf.animation_data is None


@pytest.mark.parametrize("hiding", HIDINGS)
def test_a_hidden_rigid_body_stays_solid_as_in_blender(blender, tmp_path, hiding):
    shelf, falling = shelf_over_ground()
    HIDINGS[hiding](rigid(shelf, "PASSIVE"))
    own = place(falling, 1)[2]
    assert len(drawn(published(tmp_path)[0])) == 2
    baked(1)
    assert place(falling, 1)[2] == approx(own, abs=0.02) == 1.25


def test_what_renders_leave_out_leaves_the_viewport_for_the_run(blender):
    guide = box("Guide")
    guide.hide_render = True
    before = snapshot()
    with Session(blender.context, Report()) as session:
        session.start().step()
        session.show()
        assert not guide.visible_get()
    assert guide.visible_get() and not differences(before)


def test_a_rule_shows_a_disabled_object_with_its_modifiers(blender):
    shelf, falling = shelf_over_ground()
    shelf.location.x = -2
    shelf.modifiers.new("Longer", "ARRAY")
    shelf.hide_viewport = shelf.hide_render = True
    write_logic("When Startup play (Show Shelf)")
    baked(1)
    assert place(falling, 1)[2] == approx(1.25, abs=0.02)


def test_an_empty_that_is_disabled_in_renders_still_senses_and_a_mesh_is_warned_of(blender):
    empty("Gate").hide_render = box("Spot", (9, 0, 0)).hide_render = True
    flag = box("Flag", (5, 5, 0))
    write_logic("""Sensors Gate < Proximity Near { size 4 4 4 } > Sensors Spot < Touch Hot >
        When Enter Near Or Touch Hot play (Move Flag by 0 0 1)""")
    assert "Spot: warning: it is disabled in renders" in baked(1, "0 avatar 0 0 1\n0.5 touch Hot")
    assert place(flag, 1)[2] == approx(1)


@pytest.mark.parametrize("operand", ["OBJECT", "COLLECTION"])
@pytest.mark.parametrize(("display", "hide_render"), [("WIRE", True), ("BOUNDS", False)])
def test_a_cutter_does_not_fill_its_hole(blender, operand, display, hide_render):
    shelf, falling = shelf_over_ground()
    cutter = box("Cutter", (0, 0, 0.9), (1, 1, 0.25))
    cutter.display_type, cutter.hide_render = display, hide_render
    cut = shelf.modifiers.new("Hatch", "BOOLEAN")
    cut.operand_type, cut.object = operand, cutter
    cut.collection = collect("Cutters", cutter).collection
    assert ("Cutter" in baked(1.5)) == (not hide_render)
    assert place(falling, 1.5)[2] == approx(0.25, abs=0.02)


@pytest.mark.parametrize(("flag", "height"), [("exclude", 0.25), ("hide_viewport", 1.25)])
def test_a_collider_goes_only_when_its_collection_is_excluded(blender, flag, height):
    shelf, falling = shelf_over_ground()
    shelf.worldcue.node.role = "COLLIDER"
    setattr(collect("Colliders", shelf), flag, True)
    baked(1.5)
    assert place(falling, 1.5)[2] == approx(height, abs=0.02)


@pytest.mark.parametrize("is_instanced", [False, True])
@pytest.mark.parametrize("path", ["hide_viewport", "hide_render"])
def test_keys_take_a_shelf_away_and_bring_one(blender, path, is_instanced):
    shelf, falling = shelf_over_ground()
    lower = box("Lower", (0, 0, 0.4), (2, 2, 0.2))
    keys(shelf, path, (1, False), (25, True))
    keys(lower, path, (1, True), (13, False))
    if is_instanced:
        instance("Shelves", (0, 0, 0), shelf, lower)
    baked(2)
    assert [place(falling, seconds)[2] for seconds in (0.9, 2)] == approx([1.25, 0.75], abs=0.02)


def test_keys_on_a_parent_leave_its_child_solid(blender):
    shelf, falling = shelf_over_ground()
    shelf.parent = post = box("Post", (0, 0, 0))
    keys(post, "hide_render", (1, False), (5, True))
    baked(1)
    assert place(falling, 1)[2] == approx(1.25, abs=0.02)
