"""What is hollow and what is filled, and which modifiers count, beside Blender's own simulation."""

import pytest
from artists import add, baked, crate, drawn, empty, place, published, rigid
from pytest import approx
from staging import box, write_logic

import worldcue


@pytest.mark.parametrize("body", [None, "MESH"])
@pytest.mark.parametrize("size", [(8, 8, 3), (0.9, 0.9, 1.5)])
def test_a_crate_stays_on_the_floor_inside_a_cube(blender, tmp_path, size, body):
    room = box("Room", (0, 0, size[2] / 2), size)
    if body:
        rigid(room, "PASSIVE", body)
    inside = crate((0, 0, 1))
    blender.ops.worldcue.export_stedel(filepath=str(tmp_path / "room.stedel"))
    engine = worldcue.Engine(worldcue.load(tmp_path / "room.stedel"))
    engine.run(2)
    baked(2)
    assert place(inside, 2)[2] == approx(0.25, abs=0.06)
    assert engine.poses()["Crate"][11] == approx(0.25, abs=0.06)


def test_the_avatar_does_not_touch_a_sphere_sky_from_inside(blender):
    add("uv_sphere", "Sky", radius=50)
    flag = box("Flag", (9, 9, 0))
    write_logic("Sensors Sky < Collision Edge > When Collide Edge play (Move Flag by 0 0 1)")
    baked(2, "0 avatar 0 0 1.6\n1 avatar 49.7 0 1.6")
    assert [place(flag, seconds)[2] for seconds in (0.9, 2)] == approx([0, 1])


@pytest.mark.parametrize("role", ["BOTH", "SURFACE"])
@pytest.mark.parametrize("kind", ["cube", "uv_sphere", "cylinder"])
def test_a_room_is_published_with_both_sides(blender, tmp_path, kind, role):
    add(kind, "Room", scale=(5, 5, 2)).worldcue.node.role = role
    (shape,) = drawn(published(tmp_path)[0])
    assert shape.find("IndexedFaceSet").get("solid") == "false"


def test_a_small_cube_with_flipped_normals_is_a_room_and_a_wall_is_not(blender, tmp_path):
    box("Niche").data.flip_normals()
    box("Wall", (5, 0, 0), (8, 0.3, 3))
    root, _ = published(tmp_path)
    assert [shape[-1].tag for shape in drawn(root)] == ["IndexedFaceSet", "Box"]


def test_a_start_inside_a_filled_body_is_warned_of(blender):
    room = rigid(box("Room", (0, 0, 1.5), (8, 8, 3)), "PASSIVE", "CONVEX_HULL")
    empty("Entrance").worldcue.node.is_start = True
    assert "Room: warning: the avatar starts inside it" in baked(0)
    room.rigid_body.collision_shape = "MESH"
    assert "Room" not in baked(0)


@pytest.mark.parametrize("shape", ["MESH", "CONVEX_HULL", "BOX"])
@pytest.mark.parametrize("source", ["BASE", "DEFORM", "FINAL"])
def test_a_bodys_source_says_which_modifiers_collide(blender, source, shape):
    floor = box("Floor", (0, 0, -0.5), (9, 9, 1))
    lift = floor.modifiers.new("Lift", "DISPLACE")
    lift.direction, lift.strength = "Z", 0.6
    floor.modifiers.new("Storey", "ARRAY").relative_offset_displace = (0, 0, 1)
    rigid(floor, "PASSIVE", shape, mesh_source=source, use_margin=True, collision_margin=0)
    falling = crate((0, 0, 3))
    own = place(falling, 2)[2]
    warnings = baked(2)
    assert place(falling, 2)[2] == approx(own, abs=0.03)
    assert ("without the modifier 'Storey'" in warnings) == (source != "FINAL" and shape != "BOX")
