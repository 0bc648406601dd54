import pytest
from playing import Played
from pytest import approx

from worldcue.world.diagnostics import RunError

SLIDER = """SpatialGraph B Box Move B by 4 0 0 For 4 sec is M
    Move B by 1 0 0 For 1 sec is X Move B by 0 2 0 For 2 sec is Y Variable n 0 """


def scripted(script, until, name="M", extra=""):
    """`script` is like "0 play, 1 pause"."""
    rules = (f"When Time {step.replace(' ', ' sec ', 1)} {name} " for step in script.split(", "))
    return Played(SLIDER + extra + " " + "".join(rules), until)


@pytest.mark.parametrize(
    ("script", "x", "finished", "reversed_"),
    [
        ("0 play", 4, [4], []),
        ("0 play, 1 play", 4, [4], []),
        ("0 play, 5 play", 8, [4, 9], []),
        ("0 forward, 5 forward", 4, [4], []),
        ("0 play, 1 pause", 1, [], []),
        ("0 play, 1 pause, 3 play", 4, [6], []),
        ("0 play, 1 stop, 3 play", 5, [7], []),
        ("0 play, 1 kill, 3 play, 4 rewind", 1, [], []),
        ("0 play, 1 rewind", 0, [], []),
        ("0 play, 5 play, 6 rewind, 7 rewind", 4, [4], []),
        ("0 play, 5 rewind, 6 forward", 4, [4, 10], []),
        ("0 play, 3 reverse", 0, [], [6]),
        ("0 play, 3 reverse, 4 play", 4, [6], []),
        ("0 play, 5 reverse, 10 forward", 2, [4], [9]),
        ("0 reverse", 0, [], []),
        ("0 toggle, 5 toggle", 0, [4], [9]),
        ("0 toggle, 2 toggle, 3 toggle", 4, [6], []),
    ],
)
def test_controls(script, x, finished, reversed_):
    played = scripted(script, 12)
    assert played.at("B")[0] == approx(x)
    assert played.ticks("Finished") == [60 * time for time in finished]
    assert played.ticks("Reversed") == [60 * time for time in reversed_]


def test_an_action_first_moves_in_the_tick_after_it_is_played():
    played = scripted("1 play", 1)
    assert played.at("B")[0] == 0
    assert played.until(61 / 60).at("B")[0] == approx(1 / 60)
    assert played.ticks("Started", "M") == [60]


def test_serial_members_start_in_the_tick_that_the_last_finished():
    played = scripted("0 play", 9, "G", "Serial { X Wait 0.5 sec (Set n to time) Y X } is G")
    assert [played.ticks("Finished", name) for name in "XYG"] == [[60, 270], [210], [270]]
    assert (played.value("n"), played.at("B")) == (1.5, approx((2, 2, 0)))


def test_a_wait_in_parallel_delays_the_next_member_alone():
    played = scripted("0 play", 9, "G", "Parallel { Wait 3 sec X Y } is G")
    assert [played.ticks("Finished", name) for name in "XYG"] == [[240], [120], [240]]


@pytest.mark.parametrize(
    ("script", "until", "position"),
    [
        ("0 play, 1.5 pause", 9, (1.5, 0.5, 0)),
        ("0 play, 1.5 pause, 3 play", 9, (2, 2, 0)),
        ("0 play, 2.5 rewind", 9, (0, 0, 0)),
        ("0 play, 4 play, 5.5 rewind", 9, (2, 2, 0)),
        ("0 play, 1.5 kill, 3 play", 9, (1.5, 0.5, 0)),
        ("0 play, 4 reverse", 4.5, (2, 1.5, 0)),
        ("0 play, 4 reverse", 5.5, (1.5, 0.5, 0)),
        ("0 play, 4 reverse", 7, (0, 0, 0)),
        ("0 play, 4 toggle, 6.5 toggle", 9, (2, 2, 0)),
    ],
)
def test_a_control_reaches_the_members_of_nested_groups(script, until, position):
    played = scripted(script, until, "G", "Parallel { X Y } is P Serial { X P } is G")
    assert played.at("B") == approx(position)


def test_events_of_one_step_come_in_the_order_of_declaration():
    text = "Timer For 1 sec is A Timer For 1 sec is B When Startup play B, play A"
    assert [e.name for e in Played(text, 1).trace if e.event == "Finished"] == ["A", "B"]


def test_passing_a_fraction():
    assert scripted("0 play", 9, extra="When Passed M at 0.25 play X").fired() == [60]
    text = "SpatialGraph B Move B by 1 0 0 For 1 sec loop is L When Passed L at 0.5 play (Timer)"
    assert Played(text + " When Startup play L", 2).fired() == [30, 90]


def test_restart_puts_everything_back_but_what_it_keeps():
    extra = """Variable best 0 When Startup play M, play (Set n to n + 1), play (Set best to best + 1)
        When Key R play (Restart keep best) When Time 1 sec play (Hide B)"""
    played = Played(SLIDER + extra, 2.5, "2 key R")
    assert played.ticks("Startup") == [0, 120]
    assert played.engine.view.variables == {"n": 1, "best": 2}
    assert played.at("B")[0] == approx(0.5)
    assert played.until(4).fired(3) == [60, 180]


def test_restart_inside_a_group():
    played = scripted("0 play", 2.5, "G", "Serial { X (Restart) Y } is G")
    assert played.ticks("Startup") == [0, 60, 120]
    assert played.at("B") == approx((0.5, 0, 0))


TREE = """translation 1 0 0 SpatialGraph P { translation 0 1 0 SpatialGraph Q { translation 0 0 1 SpatialGraph R } }
    translation 10 0 0 SpatialGraph Far
    spare translation 0 5 0 SpatialGraph G { translation 2 0 0 SpatialGraph H } Variable n 0 """


def after(action, then="Move P by 0 0 0"):
    rules = f"{action} is A When Startup play A When Finished A play ({then}) When Key Z rewind A"
    return Played(TREE + rules, 2, "3 key Z")


def test_attaching_keeps_the_place_or_flies_there():
    assert after("Attach Q to Far", "Move Far by 1 0 0").at("R") == approx((2, 1, 1))
    played = after("Attach Q to Far at 0 2 0 For 4 sec")
    assert played.at("Q") == approx((5.5, 1.5, 0))
    assert played.until(3).at("Q") == approx((1, 1, 0))
    assert after("Detach Q", "Move P by 5 0 0").at("Q") == approx((1, 1, 0))


def test_a_node_cannot_be_attached_below_itself():
    with pytest.raises(RunError, match=r"test.stedel:3:.*'P' cannot go under 'R'"):
        after("Attach P to R")


def test_inserting_under_between_and_by_an_inner_node():
    played = after("Insert G under P", "Set n to exists H")
    assert (played.at("H"), played.value("n")) == (approx((3, 5, 0)), 1)
    assert after("Insert G under P above Q").at("Q") == approx((1, 6, 0))
    played = after("Insert G under P held by H", "Rotate H axis 0 1 0 angle 180")
    assert (played.at("H"), played.at("G")) == (approx((1, 5, 0)), approx((3, 5, 0)))
    assert after("Insert G under P held by H").until(3).at("H") == approx((2, 5, 0))


def test_deleting_a_subtree_or_an_inner_node():
    assert after("Delete Q", "Set n to exists R").value("n") == 0
    played = after("Delete Q alone", "Set n to 2 * (exists R) + exists Q")
    assert (played.value("n"), played.at("R")) == (2, approx((1, 1, 1)))


def test_messages_fill_in_their_expressions_and_end():
    played = Played(
        SLIDER + 'When Startup play M, play (Say "{remaining M} s {{left}}" For 2 sec)', 1.5
    )
    assert played.engine.view.message == "2.5 s {left}"
    assert played.until(2).engine.view.message == ""


def test_the_view_flies_between_cameras():
    text = """SpatialGraph One Camera translation 8 0 0 SpatialGraph Two Camera
        When Startup play (View from One), play (View from Two For 2 sec)"""
    assert Played(text, 0.5).engine.view.eye()[:3, 3] == approx((2, 0, 0))


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1 + 2 * 3 - 8 / -4", 9),
        ("10 - 3 - 2", 5),
        ("0.1 + 0.2 = 0.3", 1),
        ("Not 1 > 2 And (0 Or 3 <> 3)", 0),
        ("time * 100 + elapsed Go * 10 + remaining Go", 113),
        ("(running Go) + 2 * (finished Go) + 4 * (idle Tint)", 1),
        ("distance from A to B", 5),
        ("speed of A", 3),
        ("width of B * 100 + height of B * 10 + depth of B", 248),
        ("size of B + altitude of B", 12),
        ("(B above A) + 2 * (B left of A) + 4 * (B below A) + 8 * (A right of B)", 11),
        ("(C in front of A) + 2 * (C behind A)", 1),
        ("(A receding from B) + 2 * (A approaching B) + 4 * (still B) + 8 * (moving A)", 13),
        ("(C inside B) + 2 * (A inside B) + 4 * (C touching B) + 8 * (A touching B)", 5),
        ("(A has shape Sphere) + 2 * (B has shape Sphere)", 1),
        ("(A has color 0.5 0 0.5) + 2 * (A has color 1 0 0)", 1),
    ],
)
def test_expressions(expression, value):
    text = f"""SpatialGraph A Sphere {{ color 1 0 0 }} Variable n -1
        translation 0 4 0 scale 2 2 2 SpatialGraph B Box {{ size 1 2 4 }} translation 0 4 1 SpatialGraph C Box
        Move A by 12 0 0 For 4 sec is Go Paint A color 0 0 1 For 2 sec is Tint
        When Startup play Go, play Tint When Time 1 sec play (Set n to {expression})"""
    assert Played(text, 1).value("n") == approx(value)


def test_division_by_zero_stops_the_run_at_its_line():
    with pytest.raises(RunError, match=r"test.stedel:2:1: error: division by zero"):
        Played("Variable n 0\nWhen Startup play (Set n to 1 / n)")


def test_changes_of_size_and_look_are_events():
    text = """SpatialGraph B Box When Resized B play (Timer) When Restyled B play (Timer)
        When Time 1 sec play (Resize B by 2 2 2) When Time 2 sec play (Change glow of B to 2)"""
    played = Played(text, 3)
    assert (played.fired(1), played.fired(2)) == ([60], [120])


def test_placed_models_are_scopes():
    text = """Variable score 0 Variable order 100
        Define Valve { Variable order 0 SpatialGraph < Touch Grip > Wheel Box
          Move Wheel by 1 0 0 is Turn When Touch Grip play Turn, play (Set score to score + order) }
        SpatialGraph V1 Model Valve { order 1 } translation 0 3 0 SpatialGraph V7 Model Valve { order 7 }
        When Finished V7.Turn play (Set order to 0)"""
    played = Played(text, 1, "1 touch V7.Grip")
    assert played.engine.view.variables == {"score": 7, "order": 0, "V1.order": 1, "V7.order": 7}
    assert (played.at("V1.Wheel"), played.at("V7.Wheel")) == ((0, 0, 0), (1, 3, 0))


def test_restarting_at_every_start_is_an_endless_loop():
    with pytest.raises(RunError, match="endless loop within tick 0: these keep firing: rule 1"):
        Played("SpatialGraph A Box { mass 1 } When Startup play (Restart)")
