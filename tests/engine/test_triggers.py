import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playing import Played

from worldcue.world.diagnostics import RunError
from worldcue.world.logic.triggers import Touch

CASES = json.loads((Path(__file__).parents[1] / "conformance/triggers.json").read_text())
BUTTONS = "SpatialGraph < Touch A Touch B Touch C Touch D > Panel Box Variable n 0 "


def firings(trigger, touches, until):
    inputs = ";".join(f"{time} touch {name}" for time, name in touches)
    return Played(f"{BUTTONS} When {trigger} play (Set n to n + 1)", until, inputs).fired()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["about"])
def test_worked_case(case):
    expected = [round(time * 60) for time in case["fires_at"]]
    assert firings(case["when"], case["touches"], case["until"]) == expected


def test_the_worked_cases_are_the_shared_ones(shared):
    assert json.loads((shared / "conformance/triggers.json").read_text()) == CASES


# A second reading of the definition. It keeps no machines: it goes through a whole history, and
# reads a right side anew from the event after the one that started the wait. A moment is
# (tick, 0, position) for a touch, and (tick, 1, the moment its wait began, its place in the
# trigger) for a time-out.


def naive(trigger, history, after=(-1,), place=""):
    if isinstance(trigger, str):
        return [moment for moment, name in history if name == trigger and moment > after]
    word, left, *rest = trigger
    lefts = naive(left, history, after, place + "l")
    if word in ("Times", "First"):
        return lefts[rest[0] - 1 :: rest[0]] if word == "Times" else lefts[: rest[0]]
    if word in ("Seq", "Intime", "Not Intime"):
        return naive_waits(
            word,
            lefts,
            lambda start: naive(rest[0], history, start, place + "r"),
            rest[1],
            place + "z",
        )
    rights = naive(rest[0], history, after, place + "r")
    if word == "And":
        fired = [after]
        while all(sides := [[m for m in side if m > fired[-1]] for side in (lefts, rights)]):
            fired.append(max(side[0] for side in sides))
        return fired[1:]
    if word == "And Not":
        return [m for m in lefts if not rights or m < rights[0]]
    either = sorted({*lefts, *rights})
    if word == "Or" or not (lefts and rights):
        return either
    return [m for m in either if m < max(lefts[0], rights[0])]


def naive_waits(word, lefts, rights_after, limit, place):
    fired = []
    for start, newer in zip(lefts, [*lefts[1:], (10**9,)], strict=False):
        if word != "Not Intime" and fired and start <= fired[-1]:
            continue
        answer, deadline = [*rights_after(start), (10**9,)][0], (start[0] + limit, 1, start, place)
        if word == "Seq" or (word == "Intime" and answer <= newer and answer[0] <= deadline[0]):
            fired.append(answer)
        elif word == "Not Intime" and deadline < min(answer, newer):
            fired.append(deadline)
    return [moment for moment in fired if moment[0] < 10**9]


def spell(trigger):
    if isinstance(trigger, str):
        return f"Touch {trigger}"
    word, left, *rest = trigger
    if word in ("Times", "First"):
        return f"({spell(left)}) {'First' * (word == 'First')} {rest[0]} Times"
    timed = f"{rest[1] / 60} sec" if "Intime" in word else ""
    return f"({spell(left)}) {word} {timed} ({spell(rest[0])})"


WORDS = ["And", "Or", "And Not", "Exclusive Or", "Seq", "Intime", "Not Intime"]
TRIGGERS = st.recursive(
    st.sampled_from("ABC"),
    lambda inner: (
        st.tuples(st.sampled_from(WORDS), inner, inner, st.integers(1, 6))
        | st.tuples(st.sampled_from(["Times", "First"]), inner, st.integers(1, 3))
    ),
    max_leaves=6,
)


@settings(max_examples=400)
@given(
    TRIGGERS,
    st.lists(st.tuples(st.integers(0, 30), st.sampled_from("ABC")), min_size=8, max_size=24),
)
def test_any_nesting_agrees_with_a_naive_reading(trigger, touches):
    touches.sort(key=lambda touch: touch[0])
    history = [((tick, 0, number), name) for number, (tick, name) in enumerate(touches)]
    expected = [moment[0] for moment in naive(trigger, history)]
    found = firings(spell(trigger), [(tick / 60, name) for tick, name in touches], 1.2)
    assert found == expected


def test_every_if_is_evaluated_before_any_control():
    text = (
        BUTTONS
        + """
        When Touch A If n = 0 play (Set n to 1)
        When Touch A If n = 1 play (Set n to 0)"""
    )
    played = Played(text, 1.5, "1 touch A; 2 touch A")
    assert played.value("n") == 1
    assert played.until(2).value("n") == 0


def test_a_false_if_uses_up_the_trigger_and_takes_the_else():
    text = BUTTONS + "When Touch A 2 Times If time > 2.5 play (Set n to 9) Else play (Set n to -1)"
    played = Played(text, 3, "1 touch A; 2 touch A; 3 touch A; 4 touch A")
    assert played.value("n") == -1
    assert played.until(4).value("n") == 9


def test_clock_key_signal_hover_and_end_events():
    played = Played(
        BUTTONS
        + """
        When Time 0.5 sec play (Send Go)    When Every 0.75 sec play (Timer)
        When Signal Go play (Timer)         When Key space play (Timer)
        When Hover A play (Timer)           When Unhover A play (Timer)
        When Shutdown play (Timer)""",
        2,
        "1 key SPACE; 1.1 hover A; 1.2 hover A; 1.3 hover B",
    )
    played.engine.finish()
    expected = [[30], [45, 90], [30], [60], [66], [78], [120]]
    assert [played.fired(rule) for rule in range(1, 8)] == expected


def test_becomes_is_raised_each_time_that_a_condition_turns_true():
    text = (
        BUTTONS
        + """Condition n > 0 is Some Condition time >= 4 is Late
        When Touch A play (Set n to n + 1) When Touch B play (Set n to 0)
        When Becomes Some Or Becomes Late play (Timer)"""
    )
    assert Played(text, 5, "1 touch A; 2 touch A; 3 touch B; 3 touch A").fired(3) == [60, 180, 240]


def test_an_event_reaches_only_the_rules_that_name_it():
    played = Played(BUTTONS + "When Touch A play (Timer) When Touch B play (Timer)", 1, "1 touch A")
    assert played.engine.program.listeners == {Touch("A"): (1,), Touch("B"): (2,)}
    assert (played.fired(1), played.fired(2)) == ([60], [])


def test_an_endless_cascade_names_the_rules_in_the_loop():
    text = """When Startup play (Send a)
        When Signal a play (Send b)
        When Signal b play (Send a)"""
    with pytest.raises(RunError, match=r"firing: rule 2 \(line 2\), rule 3 \(line 3\)$"):
        Played(text)


def test_a_long_cascade_that_ends_is_no_error():
    text = "Variable n 0 Set n to n + 1 is Up When Startup Or Finished Up If n < 3000 play Up"
    assert Played(text).value("n") == 3000


def test_rules_say_their_state_in_words():
    text = (
        BUTTONS
        + """When Touch A 3 Times play (Timer)
        When Touch B Not Intime 5 sec Touch C play (Timer)
        When Touch A If n = 7 play (Timer)
        When Touch A play (Set n to n + 1)"""
    )
    engine = Played(text, 2.8, "1 touch A; 1 touch B; 2 touch A").engine
    assert engine.view.explain(1) == "has 2 of 3 touches of A"
    assert engine.view.explain(2) == "waiting, 3.2 s left"
    assert engine.view.explain(3).startswith("condition false: n is 1")
    assert engine.view.explain(4).startswith("fired 2 times, last at 2 s")
