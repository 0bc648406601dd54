"""Worlds without walls, whose answers are known."""

import re

import pytest
from playing import Played
from puzzles import buttons, deeds, jugs, lights_out, river, solve, wins

YES, NO, UNKNOWN = 0, 3, 4
AB = buttons("A", "B") + "Variable won 0 Variable n 0\n"


@pytest.mark.parametrize(("small", "large", "wanted", "count"), [(3, 5, 4, 6), (4, 9, 6, 8)])
def test_water_jugs_take_the_known_number_of_pourings(small, large, wanted, count):
    text, goal = jugs(small, large), f"b = {wanted}"
    found = solve(text, goal, dead_ends=True)
    assert found.sentences == [f"Can be won in {count} steps.", "A visitor cannot get stuck."]
    assert wins(text, goal, found)


def test_even_jugs_cannot_measure_an_odd_amount():
    assert solve(jugs(4, 6), "a = 3 Or b = 3").sentences == ["Cannot be won."]


def test_the_river_takes_seven_crossings_and_one_can_lose_it():
    goal = "wolf + goat + cabbage + man = 4"
    found = solve(river(), goal, dead_ends=True)
    assert (found.answer, len(found.verdict.way.deeds)) == (NO, 7)
    assert deeds(found.verdict.way)[0] == deeds(found.verdict.way)[-1] == "touch Goat"
    assert deeds(found.verdict.dead_end) in (["touch Wolf"], ["touch Cabbage"], ["touch Boat"])
    assert wins(river(), goal, found)


def test_lights_out_on_three_by_three_takes_the_corners_and_the_middle():
    found = solve(*lights_out(3, [(i, j) for i in range(3) for j in range(3)]))
    assert sorted(deeds(found.verdict.way)) == [
        f"touch B{n}" for n in ("00", "02", "11", "20", "22")
    ]


@pytest.mark.parametrize(
    ("logic", "expected"),
    [
        (
            """Timer For 3 sec is T When Touch A play T
            When Touch B If elapsed T > 1.5 And elapsed T < 1.53 play (Set won to 1)""",
            ["touch A", "touch B"],
        ),
        (  # only a second timer that starts late overlaps the end of the first
            """Timer For 1 sec is T Timer For 0.1 sec is U
            When Touch A First 1 Times play T When Touch B First 1 Times play U
            When Finished T If running U play (Set won to 1)""",
            ["touch A", "touch B"],
        ),
        ("When Time 100 sec play (Set won to 1)", []),
        (
            """When Every 1 sec play (Set n to n + 1)
            When Touch A If n = 77 play (Set won to 1)""",
            ["touch A"],
        ),
        ("When Touch A If held E play (Set won to 1)", ["hold E", "touch A"]),
        ("When Key Q Seq KeyUp Q play (Set won to 1)", ["hold Q", "release Q"]),
        ("When Hover A Seq Touch B play (Set won to 1)", ["point at A", "touch B"]),
        (
            """When Touch A play (Ask "?" { "No" Bad "Yes" Good })
            When Signal Good play (Set won to 1)""",
            ["touch A", 'answer "Yes"'],
        ),
        (
            """Variable word "" When Startup play (Ask "?" into word)
            When Changed word If word = "sesame" play (Set won to 1)""",
            ['answer "sesame"'],
        ),
        (
            """Variable word "" When Touch A play (Ask "?" into word)
            When Changed word 2 Times play (Set won to 1)""",
            ["touch A", 'answer "Visitor"', "touch A", 'answer "Guest"'],
        ),
        (
            """ScreenSlider S "n" sets n from 0 to 100 step 5
            When Touch A If n * 2 = 70 play (Set won to 1)""",
            ["set S to 35", "touch A"],
        ),
        (
            """Move B by 1 0 0 For 1 sec is M SpatialGraph < Drag D scrubs M > Lever Box
            When Passed M at 0.6 play (Set n to 1) When Finished M play (Set n to 2)
            When Touch A If n = 1 play (Set won to 1)""",
            ["drag Lever 60% of the way", "touch A"],
        ),
        (
            "When Touch A play (Carry A) When Used A on B play (Set won to 1)",
            ["touch A", "use A on B"],
        ),
        (
            """hidden SpatialGraph < Touch C > C Box When Touch C play (Set won to 1)
            When Touch A 2 Times play (Show C)""",
            ["touch A", "touch A", "touch C"],
        ),
        (
            """hidden SpatialGraph < Touch Pop > Ball Sphere
            When Touch A play (Spawn Ball at B pool 2) When Touch Pop play (Set won to 1)""",
            ["touch A", "touch Ball.1"],
        ),
        (
            """When Touch A play (Set n to 1), play (Restart keep n)
            When Startup If n play (Set won to 1)""",
            ["touch A"],
        ),
        (
            """translation 9 0 0 SpatialGraph < Proximity Near { size 2 2 2 } > Altar
            translation -9 0 0 SpatialGraph < Collision Hit > Gong Box
            When Enter Near Seq Collide Hit play (Set won to 1)""",
            ["walk to Altar", "bump into Gong"],
        ),
        (
            """Move A by 0 4 0 For 1 sec swing is M When Startup play M
            When Touch B If altitude of A > 3.9 play (Set won to 1)""",
            ["touch B"],
        ),
        (
            """translation 0 -3 0 Plane  translation 5 0 0 SpatialGraph Ball Sphere { mass 1 }
            When Touch A play (Push Ball by 0 9 0)
            Condition altitude of Ball > 1 is High When Becomes High play (Set won to 1)""",
            ["touch A"],
        ),
    ],
)
def test_each_kind_of_deed_is_found(logic, expected):
    found = solve(AB + logic, "won")
    assert (found.answer, deeds(found.verdict.way)) == (YES, expected)
    assert wins(AB + logic, "won", found)


def test_good_timing_saves_a_deed():
    text = """Timer For 1 sec is T Timer For 0.1 sec is U
        When Touch A First 1 Times play T When Touch B First 1 Times play U
        When Finished T If running U play (Set won to 1)
        When Touch A 3 Times play (Set won to 1)"""
    assert deeds(solve(AB + text, "won").verdict.way) == ["touch A", "touch B"]


@pytest.mark.parametrize(
    "logic",
    [
        "hidden SpatialGraph < Touch C > C Box When Touch C play (Set won to 1)",
        "When Touch A play (Set n to n + 2) When Touch B If n = 7 play (Set won to 1)",
        """Timer For 0.5 sec is T When Touch A First 1 Times play T
        When Finished T play (Set n to 1) When Touch B If running T And n play (Set won to 1)""",
        """When Touch A Not Intime 1 sec Touch B play (Send Late)
        When Touch A First 1 Times Intime 0.9 sec Signal Late play (Set won to 1)""",
    ],
)
def test_what_cannot_be_won_is_proved_so(logic):
    assert solve(AB + logic, "won").answer == NO


@pytest.mark.parametrize(
    ("logic", "cause"),
    [
        ("When Touch A play (Set n to n + 2) When Touch B If n mod 2 play (Set won to 1)", "'n'"),
        ('Receiver "python:/a.py!A" on A', "python:/a.py!A"),
        (
            """Plane translation 5 1 0 SpatialGraph Ball Sphere { mass 1 }
            When Touch A If altitude of Ball > 50 play (Set won to 1)""",
            "free physics moves 'Ball'",
        ),
        (
            'ScreenSlider S "" sets n from 0 to 9 When Touch A If n * n = 2 play (Set won to 1)',
            "slider 'S'",
        ),
        ('Page { origins "https://a.example" } When Signal Go play (Set won to 1)', "host page"),
        ("When Touch A play (Set won to 1 / n)", "division by zero"),
    ],
)
def test_what_keeps_it_from_being_sure_is_named(logic, cause):
    found = solve(AB + logic, "won", seconds=1)
    assert found.answer == UNKNOWN
    assert cause in found.sentences[0]


def test_the_best_attempt_comes_nearest_to_the_goal():
    logic = "When Touch A play (Set n to n + 10) When Touch B play (Set n to n - 100)"
    found = solve(AB + logic, "n = 31", seconds=1)
    assert (found.answer, deeds(found.verdict.attempt)) == (UNKNOWN, ["touch A"] * 3)


@pytest.mark.parametrize("seed", [0, 7])
def test_a_random_code_is_solved_for_the_seed(seed):
    text = buttons(*(f"D{n}" for n in range(10))) + 'Variable code "" Variable typed ""\n'
    text += "".join(f"When Touch D{n} play (Set typed to typed + {n})\n" for n in range(10))
    text += "When Startup play (Pick code from 100000 to 999999)"
    code = Played(text, 0, f"0 seed {seed}").value("code")
    found = solve(text, "typed = code", seed=seed)
    assert re.sub(r"\D", "", "".join(deeds(found.verdict.way))) == code
    assert wins(text, "typed = code", found)


KEY = buttons("Key", "Cupboard", "Door", "Again") + """Variable won 0
    When Touch Key play (Carry Key)  When Used Key on Door play (Set won to 1)
    When Touch Again play (Restart)"""  # fmt: skip


def test_a_key_that_is_used_up_is_a_dead_end_in_spite_of_a_restart():
    found = solve(KEY + "When Used Key on Cupboard play (Delete Key)", "won", dead_ends=True)
    assert found.sentences == [
        "Can be won in 2 steps.",
        "A visitor is stuck for good after touching Key, then using Key on Cupboard.",
    ]
    assert solve(KEY, "won", dead_ends=True).answer == YES


def test_a_dead_end_that_needs_exact_timing_is_found():
    text = """Timer For 1 sec is T Timer For 0.1 sec is U SpatialGraph < Touch C > C Box
        When Touch A First 1 Times play T When Touch B First 1 Times play U
        When Finished T If running U play (Hide C)  When Touch C If Not running T play (Set won to 1)"""
    found = solve(AB + text, "won", dead_ends=True)
    assert (found.answer, deeds(found.verdict.dead_end)) == (NO, ["touch A", "touch B"])
    played = Played(AB + text, 5, found.text("y").replace(";", ","))
    assert not played.engine.view.is_usable("C")


def test_a_dead_end_is_found_beside_a_counter_without_end():
    text = """When Touch A play (Set n to n + 1) When Key X play (Hide B)
        When Touch B If n mod 3 = 2 play (Set won to 1)"""
    assert deeds(solve(AB + text, "won", dead_ends=True).verdict.dead_end) == ["press X"]


HOURS = """Timer For 900 sec is T Timer For 700 sec is U Timer For 800 sec is V
    When Touch A play T When Touch B play U When Key E If finished T play V
    """


def test_long_waits_side_by_side_need_not_be_tried_tick_by_tick():
    assert solve(AB + HOURS, "running V And idle T").answer == NO
    found = solve(AB + HOURS.replace("00 sec", " sec"), "running V And running U", True)
    assert found.sentences == ["Can be won in 3 steps.", "A visitor cannot get stuck."]


TWICE = "SpatialGraph < Touch P Touch Q > Knob Box Variable won 0 Variable n 0\n"


def test_one_click_goes_to_every_touch_sensor_of_an_object():
    text = TWICE + "When Touch P And Touch Q play (Set won to 1)"
    assert solve(text, "won").sentences == ["Can be won in 1 step."]
    text = TWICE + "When Touch P If Not n play (Set won to won + 1) When Touch Q play (Set n to 1)"
    assert solve(text, "won = 2").answer == NO
    text += buttons("Key") + "When Touch Key play (Carry Key) When Used Key on Q play (Send Ow)"
    assert len(solve(text, "won = 2").verdict.way.deeds) == 3


def test_a_drag_begins_with_a_click_on_the_object():
    text = """SpatialGraph < Touch Alarm Drag Pull scrubs Out > Drawer Box Variable rung 0
        Move Drawer by 0 1 0 For 1 sec is Out  When Touch Alarm play (Set rung to 1)"""
    assert solve(text, "finished Out And Not rung").answer == NO


def test_a_keypad_that_compares_lengths_with_a_drawn_code_leaves_nobody_stuck():
    text = buttons("A", "B") + """Variable typed "" Variable code "" Variable won 0
        When Startup play (Pick code from 11 to 12)
        When Touch A play (Set typed to typed + "1")  When Touch B play (Set typed to typed + "2")
        Condition length(typed) >= length(code) And length(typed) > 0 is Entered
        Serial { Wait 0.5 sec (Set typed to "") } is Clear
        When Becomes Entered If typed = code play (Set won to 1) Else play Clear"""  # fmt: skip
    found = solve(text, "won", dead_ends=True, seconds=20)
    assert found.sentences == ["Can be won in 2 steps.", "A visitor cannot get stuck."]


SHY = "When Hover A play (Set n to 1) When Unhover A play (Set n to 2)\n"


@pytest.mark.parametrize(
    ("logic", "expected"),
    [
        ("When Touch A If n = 0 play (Set won to 1)", None),
        ("When Touch A If n = 1 play (Set won to 1)", ["touch A"]),
        ("When Touch B If n = 1 play (Set won to 1)", None),
        ("When Touch B If n = 2 play (Set won to 1)", ["point at A", "touch B"]),
        (
            """When Startup play (Carry B)
            When Used B on A If n = 0 play (Set won to 1)""",
            None,
        ),
        (
            """SpatialGraph < Drag Pull scrubs Out > Drawer Box
            Move Drawer by 0 1 0 For 1 sec is Out
            When Grab Pull If n = 1 play (Set won to 1)""",
            None,
        ),
    ],
)
def test_the_pointer_is_on_whatever_is_clicked(logic, expected):
    found = solve(AB + SHY + logic, "won")
    assert found.answer == (YES if expected else NO)
    if expected:
        assert deeds(found.verdict.way) == expected
        assert wins(AB + SHY + logic, "won", found)


@pytest.mark.parametrize(("reach", "answer"), [(2, YES), (9, NO)])
def test_a_click_from_beyond_a_sensors_reach_does_not_point_at_it(reach, answer):
    text = f"""SpatialGraph < Touch Near {{ reach {reach} }} Touch Far {{ reach 5 }} > Knob Box
        Variable won 0 Variable n 0
        When Hover Near play (Set n to 1)  When Touch Far If n = 0 play (Set won to 1)"""
    assert solve(text, "won").answer == answer
