import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playing import Played, rotation
from pytest import approx

BOX = "SpatialGraph < Touch T > B Box "


def started(actions, until, scene=BOX):
    plays = ", ".join(f"play ({action})" for action in actions.split(";"))
    return Played(f"{scene} When Startup {plays}", until)


@pytest.mark.parametrize(
    ("law", "formula"),
    [
        ("linear", lambda u: u),
        ("smooth", lambda u: 3 * u**2 - 2 * u**3),
        ("accelerate", lambda u: u**2),
        ("decelerate", lambda u: 1 - (1 - u) ** 2),
        ("harmonic 2", lambda u: math.sin(4 * math.pi * u)),
    ],
)
def test_laws_follow_their_formulas(law, formula):
    played = started(f"Move B by 3 0 -1 For 2 sec WithLaw {law}", 0)
    for time in (0.1, 0.7, 1.35, 2, 3):
        progress = formula(min(time / 2, 1))
        assert played.until(time).at("B") == approx((3 * progress, 0, -progress))


def test_velocity_and_acceleration_are_exact():
    played = started("Move B velocity 2 5 0 acceleration 0 -9.81 1", 3)
    assert played.at("B") == approx((6, 15 - 9.81 * 4.5, 4.5))


def test_loop_jumps_back_and_swing_takes_its_time_each_way():
    assert started("Move B by 4 0 0 For 1 sec loop", 2.25).at("B")[0] == approx(1)
    assert started("Move B by 4 0 0 For 1 sec swing", 1.25).at("B")[0] == approx(3)


def test_rotation_by_any_angle_about_a_point():
    played = started("Rotate B axis 0 1 0 angle 720 about -0.5 0 0 For 4 sec", 1.5)
    turn, hinge = rotation((0, 1, 0), 270), np.array([-0.5, 0, 0])
    assert played.matrix("B")[:3, :3] == approx(turn)
    assert played.at("B") == approx(hinge - turn @ hinge)


def test_motion_is_in_the_parents_axes_unless_local():
    scene = "rotation 0 1 0 90 SpatialGraph P { rotation 0 0 1 90 SpatialGraph B Box }"
    assert started("Move B by 1 0 0 For 1 sec", 1, scene).at("B") == approx((0, 0, -1))
    assert started("Move B by 1 0 0 local For 1 sec", 1, scene).at("B") == approx((0, 1, 0))


def test_walking_and_turning_at_once_makes_a_circle():
    played = started(
        "Move B by 0 0 6.2832 local For 8 sec; Rotate B axis 0 1 0 angle 360 For 8 sec", 4
    )
    assert played.at("B") == approx((2, 0, 0), abs=0.02)


def test_scales_multiply_and_take_children_along():
    scene = "SpatialGraph B Box { translation 1 0 0 SpatialGraph C Box }"
    played = started("Scale B by 2 1 1 For 1 sec; Scale B by 3 1 1 For 2 sec", 1, scene)
    assert played.at("C") == approx((2 * 2, 0, 0))


def test_move_to_reaches_a_moving_target():
    scene = BOX + "translation 0 5 0 SpatialGraph Goal"
    played = started("Move Goal by 4 0 0 For 1 sec; Move B to Goal For 1 sec", 1, scene)
    assert played.at("B") == approx((4, 5, 0))


@pytest.mark.parametrize(
    ("joints", "position", "normal"),
    [
        ("top out to bottom in", (0, 2.5, 0), (0, 1, 0)),
        ("right out to bottom in", (1.5, 0, 0), (1, 0, 0)),
        ("front out to bottom in", (0, 0, 3.5), (0, 0, 1)),
        ("bottom out to bottom in", (0, -2.5, 0), (0, -1, 0)),
        ("bottom out to top in", (0, -2.5, 0), (0, 1, 0)),
        ("top in to bottom in", (0, 1.5, 0), (0, -1, 0)),
        ("top right front out to bottom left back in", (1.5, 2.5, 3.5), (0, 1, 0)),
    ],
)
def test_joints_place_a_child(joints, position, normal):
    played = Played(f"SpatialGraph Box {{ size 2 4 6 }} {{ from {joints} SpatialGraph C Box }}")
    assert played.at("C") == approx(position)
    assert played.matrix("C")[:3, 1] == approx(normal)


def test_joints_on_a_sphere_and_with_z_up():
    text = "SpatialGraph Sphere { radius 2 } { from surface out 90 90 to bottom in SpatialGraph C Box }"
    assert Played(text).at("C") == approx((2.5, 0, 0))
    text = "Up z SpatialGraph Cylinder { from top out to bottom in SpatialGraph C Box {"
    text += " from front out to back in SpatialGraph D Box } }"
    assert Played(text).at("D") == approx((0, -1, 1.5))


STACK = "SpatialGraph B Box { size 2 2 2 } { from top out to bottom in SpatialGraph C Box }"


def test_joints_stay_live_when_either_end_is_resized():
    played = started("Resize B by 1 3 1 For 1 sec", 0.5, STACK)
    assert played.matrix("C") == approx(
        np.array([[1, 0, 0, 0], [0, 1, 0, 2.5], [0, 0, 1, 0], [0, 0, 0, 1]])
    )
    assert started("Resize C by 1 4 1", 0, STACK).at("C") == approx((0, 3, 0))


def test_a_jointed_node_turns_about_its_joint():
    assert started("Rotate C axis 0 0 1 angle 90 For 1 sec", 1, STACK).at("C") == approx(
        (-0.5, 1, 0)
    )


def test_a_joint_slides_over_the_surface():
    scene = STACK.replace("Box { size 2 2 2 }", "Sphere { radius 2 }")
    played = started("Slide C to surface out 90 0 For 2 sec", 1, scene)
    assert played.at("C") == approx(2.5 * np.array([0, 1, 1]) / math.sqrt(2))


def test_following_two_points_and_a_curve():
    played = started("Follow B from 1 0 0 to 5 0 0 For 2 sec; Move B by 0 2 0 For 2 sec", 1)
    assert played.at("B") == approx((3, 1, 0))
    scene = BOX + "translation 0 1 0 SpatialGraph Way Curve { points 0 0 0 3 0 0 3 0 1 }"
    played = started("Follow B curve Way For 4 sec", 3.5, scene)
    assert played.at("B") == approx((3, 1, 0.5))
    assert played.until(4).matrix("B")[:3, 2] == approx((0, 0, 1))


NUMBER = st.integers(-30, 30).map(lambda n: n / 10)
VECTOR = st.tuples(NUMBER, NUMBER, NUMBER).filter(any).map(lambda v: " ".join(map(str, v)))
FACTORS = st.tuples(*[st.sampled_from(["0.5", "1", "3"])] * 3).map(" ".join)
TIMING = st.builds(
    "For {} sec WithLaw {} {}".format,
    st.sampled_from([0.1, 0.25, 0.6]),
    st.sampled_from(["linear", "smooth", "harmonic 1"]),
    st.sampled_from(["", "loop", "swing"]),
)
LOCAL = st.sampled_from(["", "local"])
MOTION = st.one_of(
    st.builds("Move C by {} {} {}".format, VECTOR, LOCAL, TIMING),
    st.builds("Move C velocity {} acceleration {}".format, VECTOR, VECTOR),
    st.builds("Rotate C axis {} angle 200 about {} {} {}".format, VECTOR, VECTOR, LOCAL, TIMING),
    st.builds("Scale C by {} {}".format, FACTORS, TIMING),
)


@given(st.lists(MOTION, min_size=1, max_size=4), st.randoms(use_true_random=False))
def test_rewinding_everything_in_any_order_restores_the_pose(motions, random):
    names = [f"M{number}" for number in range(len(motions))]
    text = STACK + " ".join(f"{m} is {name}" for m, name in zip(motions, names, strict=True))
    text += " When Startup " + ", ".join(f"play {name}" for name in names)
    random.shuffle(names)
    text += " When Time 0.45 sec " + ", ".join(f"rewind {name}" for name in names)
    assert Played(text, 0.5).matrix("C") == approx(Played(STACK).matrix("C"), abs=1e-7)


def test_rewinding_one_turn_leaves_the_other():
    text = (
        BOX
        + """Rotate B axis 1 0 0 angle 80 For 1 sec is X Rotate B axis 0 1 0 angle 50 For 1 sec is Y
        When Startup play X, play Y When Finished Y rewind X"""
    )
    assert Played(text, 1).matrix("B")[:3, :3] == approx(rotation((0, 1, 0), 50))


def test_a_camera_keeps_its_own_axes():
    played = started("Move Cam by 0 0 -2 local", 0, "rotation 0 1 0 90 SpatialGraph Cam Camera")
    assert played.at("Cam") == approx((-2, 0, 0))
    assert played.matrix("Cam")[:3, :3] == approx(rotation((0, 1, 0), 90))
