"""Worlds with a Start: the visitor must be able to walk there, reach it and see it."""

import math
from itertools import pairwise

import pytest
from puzzles import deeds, rooms, solve, wins

from worldcue.world.inputs import Stand

YES, NO, UNKNOWN = 0, 3, 4
OPEN = "ghost SpatialGraph Door"
SLIDE = "Move Door by 0 0 3 For 1 sec is Open\n"


def eyes(route):
    return [(e.tick, e.input.eye) for e in route.entries if isinstance(e.input, Stand)]


def test_a_walk_goes_through_the_doorway_at_a_pace_that_the_avatar_has():
    found = solve(rooms(OPEN), "won")
    assert found.sentences == ["Can be won in 1 step."]
    walk = eyes(found.verdict.way)
    assert all(math.dist(a, b) <= 5.1 / 60 for (_, a), (_, b) in pairwise(walk))
    assert all(abs(x) <= 0.6 - 0.25 for _, (x, y, _) in walk if abs(y) < 0.1)
    assert math.dist(walk[-1][1], (2, 4, 1)) < 1.5 + 0.2
    assert wins(rooms(OPEN), "won", found)


@pytest.mark.parametrize(
    "logic",
    [
        SLIDE + "When Touch Push play Open",
        SLIDE + "When Touch Push toggle Open",
        "When Touch Push play (Hide Door)",
        "When Touch Push forward (Rotate Door axis 0 0 1 angle 95 about -0.6 0 0 For 1 sec)",
    ],
)
def test_a_shut_door_must_be_opened_first(logic):
    found = solve(rooms() + logic, "won")
    assert deeds(found.verdict.way) == ["touch Button", "touch Prize"]
    assert found.verdict.is_shortest
    assert wins(rooms() + logic, "won", found)


@pytest.mark.parametrize(
    "logic",
    [
        "",
        SLIDE + "When Touch Take play Open",
        """translation 0 -4.5 1.5 SpatialGraph Shutter Box { size 1 0.1 1 }
        When Touch Push play (Move Shutter by 0 0 1 For 1 sec)""",
    ],
)
@pytest.mark.parametrize("reach", ["{ reach 1.5 }", ""])
def test_a_prize_that_is_walled_in_cannot_be_had(logic, reach):
    assert solve(rooms().replace("{ reach 1.5 }", reach) + logic, "won").answer == NO


def test_a_prize_is_touched_through_a_window_if_it_is_within_reach():
    text = rooms("SpatialGraph Door { translation 0 0 -0.8 Box { size 1.2 0.1 1.4 } }")
    text = text.replace("translation 2 4 1", "translation 0 4 2")
    assert solve(text, "won").answer == NO
    found = solve(text.replace("reach 1.5", "reach 5"), "won")
    assert found.answer == YES
    assert all(y < 0 for _, (_, y, _) in eyes(found.verdict.way))


def test_what_only_a_jump_can_reach_is_not_called_impossible():
    text = rooms("SpatialGraph Door { translation 0 0 -1.2 Box { size 1.2 0.1 0.6 } }")
    assert solve(text, "won").answer == UNKNOWN


@pytest.mark.parametrize(("seconds", "can"), [(0.3, False), (6, True)])
def test_walking_takes_time(seconds, can):
    text = rooms(OPEN) + f"When Touch Push Intime {seconds} sec Touch Take play (Set won to 2)"
    assert (solve(text, "won = 2").answer == YES) == can


def test_stairs_are_climbed():
    stairs = "".join(
        f"translation 2 {1 + 0.3 * n} {0.09 * n} Box {{ size 1.5 0.3 {0.18 * n} }}\n"
        for n in range(1, 7)
    )
    text = rooms(OPEN).replace("2 4 1 ", "2 3.2 2.8 ").replace("reach 1.5", "reach 0.5") + stairs
    found = solve(text, "won")
    assert eyes(found.verdict.way)[-1][1][2] > 2.2


def test_a_lift_is_ridden():
    text = """Up z Plane SpatialGraph Entrance Start Variable won 0
    translation 0 4 0.05 SpatialGraph Lift Box { size 2 2 0.1 } {
      translation 0 0 2 SpatialGraph < Touch Up { reach 0.5 } > Knob Sphere { radius 0.05 } }
    translation 0 7 2 Box { size 4 4 4 }
    translation 0 8 5 SpatialGraph < Proximity Top { size 1 1 2 } > Summit
    When Touch Up forward (Move Lift by 0 0 3.9 For 2 sec)  When Enter Top play (Set won to 1)"""
    found = solve(text, "won")
    assert deeds(found.verdict.way) == ["touch Knob", "walk to Summit"]
    assert wins(text, "won", found)


def test_a_teleport_leads_past_the_wall():
    logic = "translation 0 3 0 SpatialGraph Pad When Touch Push play (Teleport Avatar to Pad)"
    assert deeds(solve(rooms() + logic, "won").verdict.way) == ["touch Button", "touch Prize"]


def test_a_trap_is_walked_round_and_is_a_dead_end():
    text = rooms(OPEN) + """translation 1 2 1 SpatialGraph < Proximity In { size 3.6 1 3 } > Trap
        When Enter In play (Hide Prize)"""  # fmt: skip
    found = solve(text, "won", dead_ends=True)
    assert (deeds(found.verdict.way), deeds(found.verdict.dead_end)) == (
        ["touch Prize"],
        ["walk to Trap"],
    )


def test_a_coin_is_collected_by_walking_into_it():
    text = rooms(OPEN) + """translation -2 3 1 SpatialGraph < Collision Got > Coin Sphere { radius 0.2 }
        When Collide Got play (Hide Coin), play (Set won to 5)"""  # fmt: skip
    assert deeds(solve(text, "won = 5").verdict.way) == ["bump into Coin"]


def test_a_test_of_distance_is_met_by_walking_up():
    found = solve(rooms(OPEN), "distance from Avatar to Prize < 1.2")
    assert deeds(found.verdict.way) == ["walk up to Prize"]


@pytest.mark.parametrize("verb", ["play", "forward", "toggle"])
def test_a_door_that_opens_leaves_nobody_stuck(verb):
    assert solve(rooms() + SLIDE + f"When Touch Push {verb} Open", "won", True).answer == YES


def test_a_key_in_the_wrong_lock_leaves_the_door_shut():
    text = rooms("SpatialGraph < Touch Lock > Door Box { size 1.2 0.1 3 }") + SLIDE
    text += """translation 2 -4 1 SpatialGraph < Touch Get > Key Box { size 0.1 0.1 0.1 }
        When Touch Get play (Carry Key)  When Used Key on Lock play (Delete Key), play Open
        When Used Key on Push play (Delete Key)"""
    found = solve(text, "won", dead_ends=True)
    assert deeds(found.verdict.way) == ["touch Key", "use Key on Door", "touch Prize"]
    assert deeds(found.verdict.dead_end) == ["touch Key", "use Key on Button"]


def test_a_door_that_shuts_behind_the_visitor_is_a_dead_end():
    text = rooms() + """When Touch Push play (Hide Door), play (Set won to won + 2 * (won = 1))
        When Touch Take play (Show Door)"""  # fmt: skip
    text += " When Key E If Not won play (Set won to 3)"
    found = solve(text, "won = 3", dead_ends=True)
    assert deeds(found.verdict.dead_end) == ["touch Button", "touch Prize"]


def test_what_is_only_seen_from_far_off_is_not_called_impossible():
    text = """Up z Plane translation 0 -2 0 Start  translation 0 0 1.2 Box {{ size 3 3 2.4 }}
    translation 0 0 {} SpatialGraph < Touch Take > Prize Box {{ size 0.2 0.2 0.2 }}
    Variable won 0 When Touch Take play (Set won to 1)"""
    assert [solve(text.format(height), "won").answer for height in (2.7, 2.41)] == [YES, UNKNOWN]


def test_a_vast_floor_is_not_walked_all_over():
    text = rooms().replace("size 6 10 0.2", "size 5000 5000 0.2", 1)
    text = text.replace("translation 0 -5 1.5 Box { size 6 0.2 3 }", "")
    assert solve(text, "won").answer == NO
    found = solve(text + "When Touch Push play (Hide Door)", "won")
    assert deeds(found.verdict.way) == ["touch Button", "touch Prize"]


def corridor(middle):
    """The goal `n` is a button at the near end. It has no floor beyond y = 0."""
    return f"""Up z  translation 0 -1.5 0 Start  translation 0 -1 -1.5 Box {{ size 2 2 3 }}
    translation -1 0 0 Box {{ size 0.2 4 8 }}  translation 1 0 0 Box {{ size 0.2 4 8 }}
    translation 0 -2 0 Box {{ size 2 0.2 8 }}  translation 0 2 0 Box {{ size 2 0.2 8 }}
    translation 0 -1.9 1.5 SpatialGraph < Touch Push {{ reach 1 }} > Button Sphere {{ radius 0.1 }}
    Variable n 0  {middle}
    """


FLOOR = "translation 0 1 -0.1 Box { size 2 2 0.2 } "
CELLAR = "translation 0 1 -3.1 Box { size 2 2 0.2 } When Touch Push play (Set n to 1) "


def test_slipping_through_a_door_that_never_stands_open_is_a_dead_end():
    text = corridor(FLOOR + "SpatialGraph Door Box { size 2 0.1 8 }")
    text += """Serial { (Move Door by 2 0 0 For 0.2 sec) (Move Door by -2 0 0 For 2 sec) } is Swing
        When Touch Push If finished Swing play (Set n to 1) Else forward Swing"""
    dead_end = solve(text, "n", dead_ends=True).verdict.dead_end
    assert eyes(dead_end)[-1][1][1] > 0.3


def test_a_pit_behind_a_fence_that_can_be_jumped_is_not_called_safe():
    found = solve(corridor(CELLAR + "Box { size 2 0.1 1.2 }"), "n", dead_ends=True)
    assert found.answer == UNKNOWN
    assert "a jump or a tight squeeze might lead to" in found.sentences[1]


def test_a_lift_that_only_goes_down_is_not_called_safe():
    text = corridor(CELLAR) + """When Touch Go forward (Move Lift by 0 0 -2.8 For 1 sec)
        translation 0 1 -0.1 SpatialGraph < Touch Go > Lift Box { size 2 2 0.2 }"""  # fmt: skip
    found = solve(text, "n", dead_ends=True)
    assert found.answer != YES
    assert "onto Lift" in found.sentences[1]


def test_a_teleport_pad_leaves_nobody_stuck_if_the_goal_is_beyond_it():
    text = corridor(FLOOR + "Box { size 2 0.1 8 } translation 0 1 0 SpatialGraph Far")
    text += """translation 0 -0.5 1 SpatialGraph < Proximity On { size 1 0.5 4 } > Pad
        When Enter On play (Teleport Avatar to Far)  When Key E play (Set n to 1)"""
    assert solve(text, "n", dead_ends=True).answer == YES


def test_the_avatar_walks_up_stairs():
    stairs = "".join(
        f"translation 0 {0.3 * n} {0.09 * (n + 1)} Box {{ size 8 0.3 {0.18 * (n + 1)} }}\n"
        for n in range(6)
    )
    text = f"""Up z  translation 0 0 -0.1 Box {{ size 8 12 0.2 }}  translation 1.25 -1 0 Start
    {stairs}  translation 0 3.8 0.54 Box {{ size 8 4.4 1.08 }}  Variable won 0
    translation 1.25 3 2.7 SpatialGraph < Touch Take {{ reach 0.5 }} > Prize Sphere {{ radius 0.1 }}
    When Touch Take play (Set won to 1)"""
    assert solve(text, "won").answer == YES


def test_a_door_that_swings_until_it_is_shut_is_not_called_safe():
    text = corridor(FLOOR + "SpatialGraph Door Box { size 2 0.1 8 }")
    text += """Move Door by 2 0 0 For 0.5 sec swing is Swing  When Startup play Swing
        When Time 2 sec rewind Swing  When Touch Push play (Set n to 1)"""
    assert solve(text, "n", dead_ends=True).answer != YES


def test_one_of_many_small_lids_hides_what_is_under_it():
    lids = "".join(
        f"""hidden translation 0 {n / 2 - 1.9} 1.5 SpatialGraph Lid{n} Box {{ size 0.3 0.3 0.3 }}
        When Key Q play (Show Lid{n})\n"""
        for n in range(6)
    )
    found = solve(corridor(FLOOR + lids) + "When Touch Push play (Set n to 1)", "n", dead_ends=True)
    assert deeds(found.verdict.dead_end) == ["press Q"]
