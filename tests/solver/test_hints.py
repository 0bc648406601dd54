"""Hints lead to the goal: those that Play searches for, and those that a page looks up."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from playing import diagnose
from puzzles import buttons, jugs, lights_out, rooms, source_of

from worldcue.engine.engine import Engine
from worldcue.solver import hints
from worldcue.solver.publishing import prepare_page
from worldcue.world.diagnostics import Report
from worldcue.world.inputs import Click, Press, Seed, Stand, TimedInput
from worldcue.world.logic.expressions import Named
from worldcue.world.passes.lower import lower_flat

ASK = "\nWhen Key H rewind Help, play Help  Hint For 1 sec is Help\n"
LOCK = (Path(__file__).resolve().parents[2] / "samples/lock/lock.stedel").read_text()
CODE = (
    buttons("Open", "D1", "D2", "D3")
    + """Variable code "" Variable typed "" Variable open 0  Goal typed = code is Won
    When Startup play (Pick code from { "12", "31" })  When Touch Open play (Set open to 1)
    Condition length(typed) = 2 is Full  When Becomes Full If typed != code play (Set typed to "")
    """
    + "".join(f"When Touch D{n} If open play (Set typed to typed + {n})\n" for n in (1, 2, 3))
)


@cache
def published(text):
    program, report = lower_flat(source_of(text + ASK).world), Report()
    tables = prepare_page(program, report)
    return replace(program, hints=tables), [found.message for found in report.warnings]


@pytest.fixture(params=["in Play", "on a page"])
def start(request):
    def engine_of(text, *given):
        if request.param == "on a page":
            engine = Engine(published(text)[0])
        else:
            engine = Engine(source_of(text + ASK).world)
            engine.advise = hints.Adviser(engine)
        engine.step(given)
        return engine

    return engine_of


def ask(engine):
    engine.step([Press("H")])
    return engine.view.message


def obey(engine):
    """Touch what is lit until the goal holds. Returns the input, and the names of those things."""
    given, touched = [], []
    while not engine.evaluate(Named("Won")):
        assert len(given) < 60, touched
        given.append(TimedInput(engine.tick + 1, Press("H")))
        if ask(engine) == "Wait a moment.":
            engine.run(engine.tick / 60 + 1)
            continue
        touched.append(engine.program.nodes[engine.view.hinted].name)
        assert engine.view.message == f"Touch {touched[-1]}."
        given.append(
            TimedInput(engine.tick + 1, Click(engine.view.sensors_for(engine.view.hinted)[0]))
        )
        engine.step([given[-1].input])
    return given, touched


def test_hints_lead_the_shortest_way_from_wherever_the_visitor_is(start):
    text = jugs(3, 5) + "Goal b = 4 is Won"
    assert len(obey(start(text))[1]) == 6
    assert len(obey(start(text, Click("FillA"), Click("FillB")))[1]) == 6  # empty A, then five


def test_hints_open_the_lock_with_its_waits(start):
    _, touched = obey(start(LOCK + "Goal finished Open is Won"))
    assert touched == ["Red", "Red", "Red", "Green", "Blue"]


@pytest.mark.parametrize("seed", range(20, 24))
def test_hints_know_the_code_that_was_drawn(start, seed):
    engine = start(CODE, Seed(seed))
    assert obey(engine)[1] == ["Open", *(f"D{digit}" for digit in engine.view.variables["code"])]


def test_a_hint_points_at_the_button_while_the_door_is_shut(start):
    text = rooms() + "Goal won is Won When Touch Push play (Hide Door)"
    engine = start(text, Stand((-2.2, -4, 1.6)))
    assert ask(engine) == "Touch Button."
    engine.step([Click("Push")])
    assert ask(engine) == "Touch Prize."


def test_a_hint_goes_after_its_time_and_says_when_there_is_no_way(start):
    logic = """Goal Not shown B is Won When Startup play (Say "Hello")
        When Touch A play (Hide B) When Touch B play (Hide A)"""
    engine = start(buttons("A", "B") + logic)
    assert (ask(engine), engine.view.hinted) == ("Touch A.", 0)
    engine.run(1.1)
    assert (engine.view.message, engine.view.hinted) == ("Hello", None)
    engine.step([Click("B")])
    assert (ask(engine), engine.view.hinted) == ("There is no way on from here.", None)


@pytest.mark.parametrize(
    "text", [jugs(3, 5) + "Goal b = 4 is Won", LOCK + "Goal finished Open is Won", CODE]
)
def test_the_javascript_engine_gives_the_same_hints(text, javascript):
    program, _ = published(text)
    engine = Engine(program)
    engine.step()
    given, _ = obey(engine)
    for count, entry in enumerate(given, 1):
        if isinstance(entry.input, Press):
            again = Engine(program)
            again.run(entry.tick / 60, given[:count])
            found = javascript.run("play", program, given[:count], last=entry.tick)
            assert found["message"] == again.view.message


def test_publishing_says_what_it_could_not_work_out(monkeypatch):
    monkeypatch.setattr(hints, "MOST_ANSWERS", 100)
    text, dark = lights_out(3, [(0, 0)])
    assert published(f"{text} Goal {dark} is Won")[1] == [
        "'Won' has too many states to work out every hint; the page has 100"
    ]


def test_a_page_has_no_hint_that_may_be_wrong_for_a_code_with_many_values():
    program, warnings = published(
        CODE.replace('{ "12", "31" }', '{ "11", "12", "13", "21", "22", "23", "31", "32", "33" }')
    )
    assert warnings == ["the page has no hint toward 'Won' where the next step depends on chance"]
    for seed in range(40):
        engine = Engine(program)
        engine.step([Seed(seed)])
        assert ask(engine) == "Touch Open."
        engine.step([Click("Open")])
        assert ask(engine) in (f"Touch D{engine.view.variables['code'][0]}.", hints.NO_ADVICE.text)


def test_publishing_mentions_a_dead_end():
    logic = "Goal Not shown B is Won When Touch A play (Hide B) When Touch B play (Hide A)"
    _, warnings = published(buttons("A", "B") + logic)
    assert warnings == ["Won: A visitor is stuck for good after touching B."]


def test_a_hint_needs_a_goal():
    [error] = diagnose("When Startup play (Hint)").errors
    assert "needs a goal" in error.message
