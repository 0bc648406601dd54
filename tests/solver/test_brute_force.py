"""Seeded random worlds, against trying everything. $WORLDCUE_WORLDS makes more of them."""

import os
import random

import pytest
from playing import Played
from puzzles import buttons, solve, source_of, wins

from worldcue.solver.bounds import Bounds
from worldcue.solver.hazards import ways_to_stop
from worldcue.solver.inquiry import Inquiry
from worldcue.solver.likeness import Likeness
from worldcue.solver.limits import Allowance, finished
from worldcue.solver.relevance import Slice, Wiring
from worldcue.solver.trial import Trial
from worldcue.solver.untimed import Untimed, suits
from worldcue.solver.ways import Anywhere
from worldcue.stedel.parser import parse_expression
from worldcue.world.diagnostics import Report, RunError
from worldcue.world.inputs import Click
from worldcue.world.logic.expressions import Named, Number

WORLDS = range(int(os.environ.get("WORLDCUE_WORLDS", "25")))
YES, NO = 0, 3
DEEDS = [[], [Click("A")], [Click("B")]]


def timeless(chance):
    """A world of three dials, with the same rules as Python functions."""
    text, moves = buttons(*"ABC") + "Variable v0 0 Variable v1 0 Variable v2 0\n", []
    for name in "ABC":
        asked, barred, changed, other, step = (chance.randrange(3) for _ in range(5))
        text += f"""When Touch {name} If v{asked} != {barred + 1}
            play (Set v{changed} to (v{changed} + v{other} + {step}) mod 4)\n"""

        def move(v, asked=asked, barred=barred, changed=changed, other=other, step=step):
            new = (v[changed] + v[other] + step) % 4
            return v if v[asked] == barred + 1 else (*v[:changed], new, *v[changed + 1 :])

        moves.append(move)
    return text, moves


def distances(start, moves, is_goal):
    found = {start: 0}
    for state in (queue := [start]):
        for after in (move(state) for move in moves if not is_goal(state)):
            if after not in found:
                found[after] = found[state] + 1
                queue.append(after)
    return found


@pytest.mark.parametrize("seed", range(3 * len(WORLDS)))
def test_ways_and_dead_ends_are_the_shortest_that_there_are(seed):
    chance = random.Random(seed)
    (text, moves), wanted = timeless(chance), chance.randint(2, 4)

    def is_goal(state):
        return state[0] + state[1] == wanted

    states = distances((0, 0, 0), moves, is_goal)
    ways = [count for state, count in states.items() if is_goal(state)]
    dead = [
        n for state, n in states.items() if not any(map(is_goal, distances(state, moves, is_goal)))
    ]
    verdict = solve(text, f"v0 + v1 = {wanted}", dead_ends=True).verdict
    assert verdict.answer == (NO if dead else YES)
    assert (verdict.way and len(verdict.way.deeds)) == min(ways, default=None)
    assert (verdict.dead_end and len(verdict.dead_end.deeds)) == (
        min(dead) if ways and dead else None
    )


def timed(chance):
    """Everything in it takes a few ticks, so that every timing can be tried."""
    pick = chance.choice

    def time():
        return f"{chance.randint(1, 4) / 60:.4f} sec"

    def event():
        return pick(
            [
                *["Touch A", "Touch B"] * 4,
                *(f"{pick(['Finished', 'Started', 'Reversed'])} {pick('TMG')}", "Signal S"),
                *(
                    "Changed x",
                    "Becomes Two",
                    "Passed M at 0.5",
                    f"Every {time()}",
                    f"Time {time()}",
                ),
            ]
        )

    def trigger():
        operator = pick(["Seq", "And", "Or", "And Not", f"Intime {time()}", f"Not Intime {time()}"])
        counted = f"{event()} {pick(['', 'First'])} 2 Times"
        return pick([event(), event(), counted, f"{event()} {operator} {event()}"])

    def test():
        phase = f"{pick(['running', 'finished', 'idle', 'paused'])} {pick('TMG')}"
        return pick(
            [
                f"x = {pick('012')}",
                "y >= 2",
                phase,
                phase,
                "shown B",
                "elapsed T > 0.02",
                "altitude of Lift > 0.6",
                "carrying B",
                "time > 0.06",
                'word = "a" + "b"',
            ]
        )

    def simple():
        return pick(
            [
                *("(Set x to (x + 1) mod 3)", f"(Set x to {pick('012')})", "(Set y to y + 1)"),
                *("(Hide B)", "(Show B)", "(Hide A)", "(Send S)", "(Carry B)"),
                f'(Set word to word + "{pick("ab")}")',
            ]
        )

    def control():
        verbs = ["play", "play", "play", "toggle", "forward", "reverse", "stop", "pause", "rewind"]
        return pick([f"play {simple()}", f"{pick([*verbs, 'kill'])} {pick('TMG')}"])

    rules = (
        f"When {trigger()} {pick(['', f'If {test()}'])} {control()}, {control()}\n"
        for _ in range(chance.randint(3, 5))
    )
    return f"""{buttons("A", "B")} SpatialGraph Lift Box
        Variable x 0 Variable y 0 Variable word "" Condition x = 2 is Two
        Timer For {time()} is T  Move Lift by 0 1 0 For {time()} is M
        {pick(["Serial", "Parallel"])} {{ {pick(["T", "M", simple()])} Wait {time()} {simple()} }} is G
        When Touch A {control()}  {"".join(rules)}
        Condition {test()} And {pick(["x = 1", "x = 2", "y >= 1", "finished G", "finished M"])} is Won"""


def step(engine, given):
    """Whether the goal then holds."""
    engine.step(given)
    return bool(engine.evaluate(Named("Won")))


def fewest(engine, deeds, ticks):
    """The fewest deeds that win within so many ticks, or None."""
    moment, found = engine.snapshot(), []
    for given in DEEDS[: 3 if deeds else 1] if ticks else ():
        engine.restore(moment)
        rest = 0 if step(engine, given) else fewest(engine, deeds - len(given), ticks - 1)
        found += [] if rest is None else [rest + len(given)]
    return min(found, default=None)


def sound_world(seed):
    """One in which no rule sets itself off."""
    for attempt in range(100):
        text = timed(random.Random(100 * seed + attempt))
        rules = text.split("When ")[1:]
        heads = (("Signal", "Changed", "Becomes", "Started", "Reversed"), ("Finished", "Passed"))
        if sum(
            any(word in rule for words in heads for word in words) for rule in rules
        ) < 3 and not any(
            word in rule
            and any(
                end in rule
                for end in (" G,", " G\n", "Send", "Set x", " T,", " T\n", " M,", " M\n")
            )
            for rule in rules
            for word in heads[0]
        ):
            return text
    raise AssertionError(seed)


@pytest.mark.parametrize("seed", WORLDS)
def test_no_timing_beats_the_answer(seed):
    text = sound_world(seed)
    engine, found = Played(text).engine, solve(text, "Won", dead_ends=True, seconds=0.4)
    verdict, best = found.verdict, fewest(engine, deeds=3, ticks=7)
    if verdict.way is None:
        assert best is None or verdict.answer != NO
    else:
        assert wins(text, "Won", found)
        assert best is None or not verdict.is_shortest or len(verdict.way.deeds) <= best
    ways = Anywhere(Inquiry(found.subject, Named("Won"), Allowance(), 0).setting)
    if suits(ways) and verdict.way is not None:  # it must allow all that is really possible
        untimed = Untimed(ways, fewer_than=len(verdict.way.deeds) + 1)
        list(untimed.run(5000))
        assert untimed.goal or not untimed.is_complete
    if verdict.dead_end is not None:
        engine.restore(verdict.dead_end.moment)
        assert fewest(engine, deeds=3, ticks=7) is None


@pytest.mark.parametrize("seed", WORLDS)
def test_states_that_are_merged_or_given_up_have_the_future_that_is_claimed(seed):
    chance = random.Random(seed)
    starting = f"When Touch B {chance.choice(['play', 'toggle'])} {chance.choice('TMG')}"
    engine = Played(f"{sound_world(seed + 10_000)} {starting}").engine
    watched = chance.sample(["x", "y >= 2", "running T", "finished M", "running G", "shown B"], 3)
    probe = parse_expression("({}) + 4 * ({}) + 16 * ({})".format(*watched), Report())
    trial = Trial(Slice(Wiring(engine.program), probe))
    likeness, start, known = Likeness(trial, is_loose=False), engine.snapshot(), {}
    futures = [[[]] * 4, chance.choices(DEEDS, [2, 1, 1], k=6)]

    def seen(run, given):
        run.step(given)
        return run.evaluate(probe)

    for _ in range(6):
        trial.begin(0, frozenset())
        moment = start
        for given in chance.choices(DEEDS, [3, 1, 1], k=12):
            engine.restore(moment)
            trial.go_to(trial.keep())
            assert seen(engine, given) == seen(trial, given)
            moment, outcomes = engine.snapshot(), []
            for future in futures:
                engine.restore(moment)
                outcomes += [seen(engine, later) for later in future]
            assert known.setdefault(likeness.key(), outcomes) == outcomes
            bounds = Bounds(trial).of(probe)
            assert min(bounds) <= min(outcomes) <= max(outcomes) <= max(bounds)


@pytest.mark.parametrize("seed", WORLDS)
def test_no_run_stops_where_that_was_ruled_out(seed, monkeypatch):
    monkeypatch.setattr("worldcue.engine.engine.MAX_CASCADE", 200)  # an endless loop ends sooner
    chance = random.Random(seed)
    for _ in range(300):  # few of these worlds can stop
        pick = chance.choice
        event = pick(["Finished", "Started", "Reversed"]) + " " + pick("TMG")
        verb = pick(["play", "toggle", "reverse", "rewind", "stop"])
        extra = f"When {pick([event, event, 'Signal S', 'Changed x'])} {verb} {pick('TMG')}, "
        extra += pick(["play G", "toggle T", "play (Send S)", "play (Set y to 1 / (x - 2))"])
        text = f"{timed(chance)} {extra}"
        try:
            engine = Played(text).engine
            for given in chance.choices(DEEDS, k=20):
                engine.step(given)
        except RunError:
            break
    else:
        pytest.fail("no world stopped")
    source = source_of(text)
    inquiry = Inquiry(source.subject_of(source.world), Number(), Allowance(), 0)
    assert finished(ways_to_stop(inquiry)), text
