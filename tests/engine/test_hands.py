"""Reach, dragging, carrying and held keys, in both engines."""

import math

import pytest
from playing import Played, diagnose
from pytest import approx

FLOOR = "Up z translation 0 0 -0.5 SpatialGraph Floor Box { size 40 40 1 } "


@pytest.mark.parametrize(
    ("avatar", "takes"), [("0 -2.9 0", True), ("0 -3.1 0", False), ("6.9 0 0", True), (None, False)]
)
def test_reach_is_measured_to_the_shape(agreed, avatar, takes):
    text = (
        "Up z SpatialGraph < Touch Use { reach 2 } > Top { scale 5 1 1 ghost Box { size 2 2 2 } }"
    )
    played = agreed(text, 1, f"0 avatar {avatar}; " * bool(avatar) + "1 hover Use; 1 touch Use")
    assert played.ticks("Touch") == played.ticks("Hover") == [60] * takes


DRAWER = """Up z SpatialGraph < Drag Pull scrubs Slid { If Not locked } > Drawer Box Variable locked 0
    Move Drawer by 0 -0.4 0 {} is Slid
    When Grab Pull Or LetGo Pull Or Passed Slid at 0.6 play (Timer)
    When Key P play Slid When Key T toggle Slid When Key L play (Set locked to 1)"""


@pytest.mark.parametrize("timing", ["", "For 1 sec", "For 0.3 sec WithLaw accelerate"])
@pytest.mark.parametrize("fraction", [0.001, 0.33, 1, 7])
def test_a_drag_puts_the_motion_at_its_fraction_and_play_goes_on_from_there(
    agreed, timing, fraction
):
    text, inputs = DRAWER.replace("{}", timing), f"1 drag Pull {fraction}; 2 drag; 4 key T"
    assert agreed(text, 3, inputs).at("Drawer") == approx((0, -0.4 * min(fraction, 1), 0))
    assert agreed(text, 6, inputs).at("Drawer") == approx((0, -0.4 * (fraction < 0.5), 0))


def test_a_drag_raises_the_actions_events(agreed):
    inputs = "1 drag Pull 0.5; 2 drag Pull 1; 3 drag Pull 1; 4 drag Pull 0; 5 drag; 6 key L; 7 drag Pull 1"
    played = agreed(DRAWER.replace("{}", "For 1 sec"), 8, inputs)
    events = [(tick // 60, kind) for tick, kind, _, rule in played.trace if not rule and tick]
    assert events == [
        *((1, "Grab"), (1, "Started"), (2, "Passed"), (2, "Finished"), (4, "Reversed")),
        *((5, "LetGo"), (6, "Key")),
    ]


def test_only_a_single_gradual_action_can_be_dragged():
    text = "SpatialGraph < Drag D scrubs A > B Move B by 1 0 0 For 1 sec loop is A"
    assert "'A' cannot be dragged" in diagnose(text).errors[0].message


def test_a_grip_follows_a_valve_through_two_turns(javascript):
    engine = Played(
        "Up z SpatialGraph < Drag D scrubs Turn > V Rotate V axis 0 0 1 angle 720 is Turn"
    ).engine
    angles = range(30, 720, 60)
    rays = [((3 * math.cos(a) / 3, math.sin(a), 5), (0, 0, -2)) for a in map(math.radians, angles)]
    before, grip = engine.snapshot(), engine.grip("D", 0, (1, 0, 0), (1, 0, 0))
    expected = approx([angle / 720 for angle in angles], abs=0.002)
    assert [grip.follow(*ray) for ray in rays] == expected
    assert (
        javascript.run("grip", engine.program, sensor="D", node=0, point=(1, 0, 0), rays=rays)
        == expected
    )
    assert engine.snapshot() == before


ROOM = f"""{FLOOR} translation 5 5 1 SpatialGraph < Touch Take > Key Box {{ size 0.1 0.1 0.1 }}
    translation 0 9 1 SpatialGraph < Touch Lock > Door Box Variable has 0
    When Touch Take play (Carry Key as "Brass key") When Key D play (Drop Key)
    When Used Key on Lock play (Delete Key) When Touch Lock play (Say "Locked")
    When Shutdown play (Set has to carrying Key)"""


def test_a_carried_thing_leaves_the_scene_for_the_bar(agreed):
    played = agreed(ROOM, 3, "0 avatar 0 0 1.6; 1 touch Take; 2 touch Take; 3 touch Lock")
    assert (played.screen["things"], played.variables["has"]) == ([["Key", "Brass key", False]], 1)
    assert (played.ticks("Touch", "Take"), played.is_shown("Key"), played.message) == (
        [60],
        False,
        "Locked",
    )


def test_a_chosen_thing_is_used_in_place_of_a_touch(agreed):
    played = agreed(ROOM, 3, "0.5 choose Key; 1 touch Take; 2 choose Key; 3 touch Lock")
    assert (played.ticks("Used", "Key on Lock"), played.message) == ([180], "")
    assert (played.screen["things"], played.variables["has"]) == ([], 0)


@pytest.mark.parametrize(
    ("avatar", "place"),
    [
        ("0 avatar 0 0 1.6 90 0", (-0.7, 0, 0.05)),
        ("0 avatar 0 0 1.6 0 0", (0, 0.2, 0.05)),  # a wall is 0.3 m ahead
        ("0 avatar 19.9 0 1.6 -90 0", (19.9, 0, 0.05)),  # the floor ends there
        ("", (5, 5, 1)),
    ],
)
def test_a_thing_is_dropped_where_it_can_be_taken_again(agreed, avatar, place):
    text = f"{ROOM} translation 0 0.4 1 Box {{ size 1 0.2 2 }}"
    played = agreed(text, 2, f"{avatar}; 1 touch Take; 2 key D", tolerance=1e-4)
    assert played.at("Key") == approx(place, abs=1e-3)
    assert played.is_shown("Key") and not played.variables["has"]


def test_a_body_is_held_in_view_and_thrown_along_the_look(agreed):
    text = f"""{FLOOR} translation 3 3 0.1 SpatialGraph Ball Sphere {{ radius 0.1 mass 2 }}
        When Key C play (Carry Ball) When Key T play (Throw Ball speed 10)"""
    inputs = "0 avatar 0 0 1.6 0 30; 1 key C; 2 key T"
    held = agreed(text, 1.5, inputs, tolerance=1e-2)
    assert held.is_shown("Ball") and math.dist(held.at("Ball"), (0, 0, 1.6)) < 1
    along = 0.6 + 10 * 0.5  # the line of sight
    flown = (0, along * math.cos(math.pi / 6), 1.6 + along / 2 - 9.81 / 2 * 0.5**2)
    assert agreed(text, 2.5, inputs, tolerance=1e-2).at("Ball") == approx(flown, abs=0.05)


@pytest.mark.parametrize("gap", [0.31, 0.4, 0.7])
def test_a_body_that_is_held_through_a_wall_is_thrown_against_it(agreed, gap):
    text = f"""{FLOOR} translation 3 -3 0.1 SpatialGraph Ball Sphere {{ radius 0.08 mass 0.5 }}
        translation 0 0.05 1.5 Box {{ size 20 0.1 3 }}
        When Key C play (Carry Ball) When Key T play (Throw Ball)"""
    thrown = agreed(text, 1.3, f"0 avatar 0 {-gap} 1.6 0 0; 0.5 key C; 1 key T", tolerance=0.3)
    assert thrown.at("Ball")[1] < 0


def test_a_teleported_thing_is_no_longer_carried(agreed):
    text = f"{ROOM} translation 4 4 2 SpatialGraph Home When Key T play (Teleport Key to Home)"
    played = agreed(text, 3, "0 avatar 0 0 1.6; 1 touch Take; 2 key T; 2.5 avatar 0.3 0 1.6")
    assert played.at("Key") == approx((4, 4, 2))
    assert played.is_shown("Key") and not played.variables["has"]


def test_a_key_is_held_until_its_release(agreed):
    text = """Variable n 0 When Every 0.5 sec If held SHIFT play (Set n to n + 1)
        When KeyUp ONE play (Timer) When Key R play (Restart keep n)"""
    inputs = (
        "0.1 key LEFT_SHIFT; 1.1 key R; 1.7 release LEFT_SHIFT; 2 release 1; 2.5 key 1; 3 release 1"
    )
    played = agreed(text, 4, inputs)
    assert (played.variables["n"], played.ticks("KeyUp")) == (3, [180])
