"""Texts, functions, chance and formulas, in both engines."""

from collections import Counter

import pytest
from playing import Played, diagnose, rotation
from pytest import approx

from worldcue.cli import main


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('"ab" + "ω😀"', "abω😀"),
        ('"n " + 1 / 3', "n 0.33"),
        ('1 + 2 + "c" + 1 + 2', "3c12"),
        ('length("aω😀")', 3),
        ('"a" + "b" = "ab"', 1),
        ('"a" != "A"', 1),
        ("round(2.5) * 10 + round(-2.5)", 27),
        ("round(2.49)", 2),
        ("floor(-0.5)", -1),
        ("floor(0.3 / 0.1)", 3),
        ("abs(-3) + min(1, 2) * max(10, 20)", 23),
        ("7 mod 3", 1),
        ("-1 mod 3", 2),
        ("1 mod -3", -2),
        ("1 + 7.5 mod 2 * 2", 4),
        ("300 as clock", "5:00"),
        ("60 + 4.2 as clock", "1:05"),
        ("3725 as clock", "1:02:05"),
        ("-5 as clock", "-0:05"),
        ("-0.2 as clock", "0:00"),
    ],
)
def test_an_expression_has_its_value(agreed, expression, expected):
    start = '""' if isinstance(expected, str) else 0
    played = agreed(f"Variable v {start} When Startup play (Set v to {expression})", 0)
    assert played.variables["v"] == expected


def test_a_quoted_word_is_the_nearest_variable_or_else_a_text(agreed):
    text = """Variable "my n" 2  Variable outer ""
        Define D { Variable "my n" 5  Variable inner ""  When Startup play (Set inner to "my n" + "my m") }
        SpatialGraph P Model D  When Startup play (Set outer to "my n" + "inner")"""
    variables = agreed(text, 0).variables
    assert (variables["outer"], variables["P.inner"]) == ("2inner", "5my m")


@pytest.mark.parametrize(
    ("logic", "message"),
    [
        ('Set n to "hi" is A', """'n' holds numbers, but "hi" is a text"""),
        ('Set n to "scoer" is A', "did you mean 'score'?"),
        ("Set t to n is A", """'t' holds texts, but n is a number; write "" + (n)"""),
        ("Set n to t * 2 is A", "'*' needs numbers, but t is a text"),
        ("Condition t = 1 is A", "t is a text and 1 is a number, so they are never equal"),
        ('Condition t < "b" is A', "'<' needs numbers"),
        ("When Startup If t play (Timer)", "a number or a test is needed here, but t is a text"),
        ("Set n to length(n) is A", "'length' needs a text, but n is a number"),
        ("Timer For (t) sec is A", "a number or a test is needed here"),
        ('Pick n from { 1, "b" } is A', "'n' holds numbers"),
        ("Pick n from 2 to 1 is A", "from the lower number to the higher"),
        ("Pick n from 1.2 to 1.8 is A", "no whole number from 1.2 to 1.8"),
        ('Ask "?" into n is A', "'n' is a number variable, not a text variable"),
        ("When Time (n) sec play (Timer)", "only an action's numbers can be expressions"),
        ('Variable u "" shown as bar', "a text cannot be shown as a bar"),
    ],
)
def test_a_wrong_type_is_said_plainly(logic, message):
    errors = diagnose(f'Variable n 0 Variable score 0 Variable t "" {logic}').errors
    assert message in errors[0].message


def test_a_quoted_name_that_could_be_meant_as_a_word_is_warned_of():
    [warning] = diagnose(
        'Variable red 0 Variable t "" When Startup play (Set t to "" + "red")'
    ).warnings
    assert '"red" means the value of red' in warning.message
    assert not diagnose('Variable red 0 When Startup play (Set red to "red" + 1)').diagnostics


@pytest.mark.parametrize(
    ("logic", "error"),
    [
        ('When Every 0.01 sec play (Set t to t + t + "a")', "longer than 10000 letters"),
        ("When Startup play (Set n to 1 mod n)", "division by zero"),
        ("When Startup play (Pick n from 1 to (n))", "no whole number from 1 to 0"),
        ("When Startup play (Timer For (1 / n) sec)", "division by zero"),
    ],
)
def test_a_value_that_cannot_be_had_stops_the_run(agreed, logic, error):
    assert error in agreed(f'Variable n 0 Variable t "" {logic}').error


def test_changed_is_raised_only_for_another_value(agreed):
    text = """Variable t "a" Variable n 0 When Changed t play (Set n to n + 1)
        When Key A play (Set t to "a") When Key B play (Set t to "b")"""
    assert agreed(text, 4, "1 key A; 2 key B; 3 key B; 4 key A").ticks("Changed", "t") == [120, 240]


def test_a_die_is_fair_and_has_both_ends(agreed):
    text = """Variable d 0 Variable all "" When Every 0.01 sec play (Pick d from 1 to 6), play (Set all to all + d)"""
    counts = Counter(agreed(text, 20).variables["all"])
    assert counts.keys() == set("123456")
    assert sum((count - 200) ** 2 / 200 for count in counts.values()) < 20.5  # χ², 5 degrees, 0.1%


CODE = 'Variable code "" When Startup play (Pick code from 1000 to 9999) When Key R play (Restart)'


def test_the_seed_decides_and_a_restart_draws_anew(agreed):
    codes = [agreed(CODE, 0, f"0 seed {seed}").variables["code"] for seed in (0, 1, 2, 2**32 - 1)]
    assert len(set(codes)) == 4 and all(len(code) == 4 for code in codes)
    assert agreed(CODE, 0).variables["code"] == codes[0]
    assert agreed(CODE, 1, "1 key R").variables["code"] != codes[0]


def test_the_seed_flag_overrules_the_input_file(tmp_path, capsys):
    (world := tmp_path / "a.stedel").write_text(
        "SpatialGraph A Variable x 0 When Startup play (Pick x from 1 to 1e9), play (Move A by (x) 0 0)"
    )
    (inputs := tmp_path / "a.input").write_text("0 seed 5")

    def poses(*more):
        assert main(["run", str(world), "--until", "0", "--poses", "-", *map(str, more)]) == 0
        return capsys.readouterr().out

    assert poses() == poses("--seed", 0) == poses("--seed", 0, "--input", inputs)
    assert poses() != poses("--seed", 5) == poses("--input", inputs)
    assert main(["run", str(world), "--until", "0", "--seed", "-1"]) == 2


def test_one_of_several_values_or_actions_is_picked(agreed):
    text = """Variable t "" Variable all "" Variable a 0 Variable b 0
        Pick { (Set a to a + 1) Serial { (Set b to b + 1) } } is One
        When Every 0.1 sec play (Pick t from { "x", "y" + "z" }), play (Set all to all + t), play One"""
    played = agreed(text, 4)
    values = played.variables
    assert values["all"].count("x") + values["all"].count("yz") == 40 > values["all"].count("x") > 0
    assert values["a"] + values["b"] == len(played.ticks("Finished", "One")) == 40 > values["a"] > 0


def test_a_picked_action_alone_runs_back_and_forth(agreed):
    text = """Up z SpatialGraph A SpatialGraph B
        Pick { (Move A by 1 0 0 For 1 sec) (Move B by 1 0 0 For 1 sec) } is One When Key T toggle One"""
    played = agreed(text, 3, "0 key T; 0.5 key T; 0.75 key T")
    assert sorted([played.at("A")[0], played.at("B")[0]]) == approx([0, 1])


LIFT = """SpatialGraph Lift Box Variable storey 2
    Move Lift by 0 (storey * 3) 0 For (storey) sec is Go
    When Key G play Go When Key S play (Set storey to 1) When Key W rewind Go"""


def test_a_formula_is_read_when_its_action_is_played(agreed):
    played = agreed(LIFT, 5, "0 key G; 1 key S; 3 key G")
    assert played.ticks("Finished", "Go") == [120, 240]
    assert played.at("Lift") == approx((0, 0, 9))
    assert agreed(LIFT, 3, "0 key G; 1 key S; 3 key W").at("Lift") == approx((0, 0, 0))


def test_formulas_turn_with_the_axes():
    text = """SpatialGraph A Variable n 2 When Startup play (Move A by (n) -(n + 1) (n + 2)),
        play (Rotate A axis 0 0 (n) angle (n * 15)), play (Scale A by 1 (n) 1)"""
    matrix = Played(text).matrix("A")
    assert matrix[:3, 3] == approx((2, -3, 4))
    assert matrix[:3, :3] == approx(rotation((0, 0, 1), 30) * (1, 2, 1))


def test_a_formula_is_held_within_its_fields_limits(agreed):
    text = "Variable n -5 Serial { Wait (n) sec (Timer For (1 - n) sec) } is T When Startup play T"
    assert agreed(text, 7).ticks("Finished", "T") == [360]


def test_a_group_takes_back_each_run_with_its_own_numbers(agreed):
    text = """Up z SpatialGraph A Variable n 2 Scale A by (n) 1 1 is Grow
        Serial { Grow (Set n to 5) Grow } is Both When Startup play Both When Key W rewind Both"""
    assert agreed(text, 0).matrix("A")[0, 0] == approx(10)
    assert agreed(text, 1, "1 key W").matrix("A")[0, 0] == approx(1)


def test_a_saved_variable_is_recalled_and_outlasts_a_restart(agreed):
    text = """Variable best 0 saved Variable who "" saved Variable seen 0
        When Startup play (Set seen to best) When Key R play (Set best to best + 1), play (Restart)"""
    played = agreed(text, 1, '0 saved best 7; 0 saved who "Zoë K"; 1 key R')
    assert played.variables == {"best": 8, "who": "Zoë K", "seen": 8}
