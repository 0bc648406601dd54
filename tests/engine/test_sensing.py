import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playing import Played
from pytest import approx

from worldcue.physics.solids import CollisionShape, Solid, are_within
from worldcue.world.space import transforms as tf
from worldcue.world.space.meshes import Mesh, Submesh, Vertices
from worldcue.world.space.shapes import Box, MeshShape, Sphere
from worldcue.world.space.tessellation import tessellate

FLOOR = "translation 0 -0.5 0 SpatialGraph Floor Box { size 40 1 40 } "
PASSING = """SpatialGraph A Box translation -5 0 0 SpatialGraph B Sphere { radius 0.5 }
    When Startup play (Move B velocity 1 0 0) """


def test_a_collision_is_raised_on_every_tick_of_contact():
    played = Played(PASSING + "DetectCollision A B is D", 8)
    assert played.ticks("DetectedCollision") == list(range(240, 361))
    assert (played.ticks("Enter"), played.ticks("Exit")) == ([240], [361])


def test_proximity_is_between_the_closest_points():
    played = Played(PASSING + "DetectProximity A B radius 2 is D", 9)
    assert (played.ticks("Enter"), played.ticks("Exit")) == ([120], [481])
    assert Played(PASSING + "DetectProximity A B is D").ticks("Enter") == [0]


def test_true_shapes_count_and_not_their_boxes():
    text = (
        "SpatialGraph A Sphere translation {0} {0} 0 SpatialGraph B Sphere DetectCollision A B is D"
    )
    assert Played(text.format(1.43)).ticks("Enter") == []
    assert Played(text.format(1.40)).ticks("Enter") == [0]
    cone = "SpatialGraph A Cone translation 0.8 {} 0 SpatialGraph B Sphere {{ radius 0.1 }} DetectCollision A B is D"
    assert [Played(cone.format(y)).ticks("Enter") for y in (0.8, -0.8)] == [[], [0]]


def test_uneven_scale_is_part_of_the_shape():
    text = "scale 4 1 1 SpatialGraph A Sphere translation {} SpatialGraph B Sphere {{ radius 0.1 }} DetectCollision A B is D"
    assert [Played(text.format(at)).ticks("Enter") for at in ("3.9 0 0", "3 0.9 0")] == [[0], []]


@pytest.mark.parametrize(
    "motion",
    [
        "Move Spear by 200 0 0 For 0.2 sec",
        "Rotate Spear axis 0 1 0 angle 170 about 5 0 5 For 0.01 sec",
    ],
)
def test_a_fast_thin_thing_does_not_tunnel(motion):
    text = f"""translation 0 0 5 SpatialGraph Wall Box {{ size 0.01 2 30 }}
        translation -5 0 0 SpatialGraph Spear Box {{ size 0.1 0.01 0.01 }}
        DetectCollision Spear Wall is D When Startup play ({motion})"""
    played = Played(text, 1)
    assert len(played.ticks("Enter")) == 1
    assert played.ticks("Exit") == [played.ticks("Enter")[0] + 1]


def test_a_jump_hits_nothing_on_the_way():
    text = PASSING.replace("velocity 1 0 0", "by 10 0 0") + "DetectCollision A B is D"
    assert Played(text, 1).ticks("Enter") == []


def test_detectors_cover_descendants_and_skip_hidden_nodes():
    text = """SpatialGraph World { SpatialGraph Man { translation 3 0 0 SpatialGraph Hand Box }
        translation 3 0 0 SpatialGraph Deer Box } DetectCollision Man Deer is D DetectCollision World Hand is E
        When Time 1 sec play (Hide Deer)"""
    played = Played(text, 2)
    assert [played.ticks(event, name) for event in ("Enter", "Exit") for name in "DE"] == [
        [0],
        [0],
        [61],
        [61],
    ]


def test_a_detector_obeys_controls_and_its_time():
    played = Played(
        """SpatialGraph A Box SpatialGraph B Box
        DetectCollision A B For 0.05 sec is Short DetectCollision A B paused is Late
        When Time 1 sec test Late When Time 2 sec play Late When Time 2.05 sec pause Late
        When Time 3 sec kill Late, play Late""",
        4,
    )
    assert played.ticks("DetectedCollision", "Short") == [0, 1, 2, 3]
    assert played.ticks("Finished") == [3]
    assert played.ticks("DetectedCollision", "Late") == [60, 121, 122, 123]


def box_mesh(size, convex=False):
    box = tessellate(Box(size))
    part = Submesh(Vertices(box.points.astype(np.float32)), box.triangles())
    return MeshShape(Mesh("box", (part,)), convex=convex)


def solid(shape, place=tf.ZERO):
    return Solid.at(CollisionShape(shape, np.eye(3)), tf.compose(place))


def test_meshes_are_hollow():
    room, ball = solid(box_mesh((10, 10, 10))), solid(Sphere(1))
    assert [are_within(room, ball, distance) for distance in (0, 3.9, 4.1)] == [False, False, True]


KINDS = st.sampled_from([Box, box_mesh, lambda size: box_mesh(size, convex=True)])
SIZES = st.tuples(*[st.sampled_from([0.1, 1.0, 2.0, 7.0])] * 3)
PLACES = st.tuples(*[st.sampled_from([0.0, 0.5, -9.0, 12.0, 25.0])] * 3)


@settings(max_examples=300)
@given(KINDS, SIZES, KINDS, SIZES, PLACES)
def test_distances_between_boxes_match_the_formula(kind, size, other_kind, other_size, place):
    gaps = [max(abs(p) - (a + b) / 2, 0) for p, a, b in zip(place, size, other_size, strict=True)]
    one, other = solid(kind(size)), solid(other_kind(other_size), place)
    if distance := math.hypot(*gaps):
        assert are_within(one, other, distance + 0.002)
        assert not are_within(one, other, distance - 0.002)


def test_a_body_falls_lands_and_is_detected():
    text = (
        FLOOR
        + "translation 0 5.5 0 SpatialGraph Cube Box { mass 1 } DetectCollision Cube Floor is D"
    )
    played = Played(text, 0.8)
    assert played.at("Cube")[1] == approx(5.5 - 9.81 * 0.8**2 / 2, abs=0.02)
    assert played.until(5).at("Cube")[1] == approx(0.5, abs=0.01)
    assert played.ticks("Enter") == [math.ceil(60 * math.sqrt(2 * 5 / 9.81))]
    assert played.ticks("DetectedCollision")[-1] == 300


def test_each_bounce_is_detected():
    text = FLOOR + "translation 0 2.1 0 SpatialGraph Ball Sphere { radius 0.1 mass 1 bounce 0.8 }"
    fall = math.sqrt(2 * 2 / 9.81)
    times = [
        tick / 60 for tick in Played(text + " DetectCollision Ball Floor is D", 2.7).ticks("Enter")
    ]
    assert times == approx([fall, fall * 2.6, fall * 3.88], abs=0.1)


def test_dynamics_pause_while_an_action_moves_a_body():
    played = Played(
        "SpatialGraph B Box { mass 2 } When Startup play (Move B by 0 3 0 For 1 sec)", 1
    )
    assert played.at("B") == approx((0, 3, 0))
    assert played.until(1.5).at("B")[1] == approx(3 - 9.81 / 8, abs=0.02)


def test_a_push_gives_its_impulse():
    played = Played("SpatialGraph B Box { mass 2 } When Startup play (Push B by 6 0 0)", 1)
    assert played.at("B")[0] == approx(3, abs=1e-3)


def test_a_moving_solid_pushes_a_body_and_a_hidden_floor_drops_it():
    text = (
        FLOOR
        + """translation 0 0.5 0 SpatialGraph B Box { mass 1 } translation -2 0.6 0 SpatialGraph Ram Box
        When Startup play (Move Ram by 4 0 0 For 4 sec) When Time 8 sec play (Hide Floor)"""
    )
    played = Played(text, 8)
    assert played.at("B")[0] == approx(3.1, abs=0.15)
    assert played.until(9).at("B")[1] == approx(0.5 - 9.81 / 2, abs=0.2)


def test_the_same_input_gives_the_same_run():
    boxes = "".join(
        f"translation {i * 0.3} {1 + i * 1.1} 0 SpatialGraph B{i} Box {{ mass 1 }} DetectCollision B{i} Floor is D{i} "
        for i in range(8)
    )
    text = FLOOR + boxes + "When Key K play (Push B0 by 3 3 0)"
    one, two = (Played(text, 3, "1 key K") for _ in range(2))
    assert len(one.trace) > 100
    assert one.trace == two.trace
    assert one.at("B7") == two.at("B7")


def test_the_avatar_crosses_a_box_that_moves_with_its_node():
    text = """translation 5 0 0 SpatialGraph < Proximity P { size 2 4 2 center 0 1 0 } > Zone
        When Time 3 sec play (Move Zone by 9 0 0)"""
    played = Played(text, 4, "1 avatar 3.9 1.6 0; 2 avatar 4.1 2.9 0")
    assert (played.ticks("Enter"), played.ticks("Exit")) == ([120], [181])
    assert Played("SpatialGraph < Proximity P { size 9 9 9 } > Zone", 1).ticks("Enter") == []


def test_visibility_follows_the_view():
    text = "translation 0 0 -9 SpatialGraph < Visibility V { size 1 1 1 } > Thing"
    turns = "1 avatar 0 0 0; 2 avatar 0 0 0 60 0; 3 avatar 0 0 0 45 0; 4 avatar 0 0 0 0 40; 5 avatar 0 0 -9"
    played = Played(text, 5, turns)
    assert (played.ticks("Visible"), played.ticks("Not Visible")) == ([60, 180, 300], [120, 240])


def test_the_avatar_bumps_is_a_node_and_carries_things():
    text = """SpatialGraph < Collision C > Pillar { translation 0 1 0 Box } translation 3 1.6 -1 SpatialGraph Torch Box { size 0.1 0.1 0.1 }
        DetectProximity Avatar Pillar radius 1 is Near When Time 1 sec play (Attach Torch to Avatar)"""
    played = Played(
        text,
        4,
        "1 avatar 3 1.6 0; 2 avatar 1.7 1.6 0; 3 avatar 0.74 1.6 0; 4 avatar 0.7 1.6 0 90 0",
    )
    assert (played.ticks("Enter"), played.ticks("Collide")) == ([120], [180])
    assert played.at("Torch") == approx((-0.3, 1.6, 0))


def test_a_hidden_node_cannot_be_touched():
    text = "SpatialGraph P { SpatialGraph < Touch T > B Box } When Touch T play (Hide P)"
    assert Played(text, 2, "1 touch T; 2 touch T").ticks("Touch") == [60]


@pytest.mark.parametrize(
    "thing", ["1e-9 0 1 SpatialGraph { Sphere", "0 0 0.1 SpatialGraph { Cylinder"]
)
def test_a_body_that_is_squashed_to_a_line_still_runs(thing):
    text = (
        f"{FLOOR} scale {thing} {{ mass 1 }} }} translation 5 9 0 SpatialGraph B Box {{ mass 1 }}"
    )
    assert Played(text, 1).at("B")[1] == approx(9 - 9.81 / 2, abs=0.03)
