"""All that Check tells an author: of each goal, of the rules, and of their own recordings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..stedel.term_printer import print_name
from ..world.diagnostics import InputError, Location, RunError
from ..world.inputs import Adjust, Click, Drag, Press, Reply, TimedInput, by_tick
from ..world.logic.expressions import Named, Number
from ..world.logic.triggers import Startup
from ..world.program import Program
from ..world.space.transforms import Up
from .bounds import Bounds
from .deeds import name_of
from .inquiry import Answer, Verdict
from .limits import Allowance, Steps
from .relevance import Of, Slice, Wiring
from .replay import Route
from .solving import solve
from .subjects import Source, Subject, declared_goals, python_receivers, with_tests
from .trial import Trial
from .wording import input_text, sentences, steps


@dataclass(frozen=True)
class Finding:
    goal: str  # as an expression
    name: str  # of its condition in the program
    subject: Subject
    verdict: Verdict
    sentences: list[str]

    @property
    def answer(self) -> Answer:
        return self.verdict.answer

    @property
    def route(self) -> Route | None:
        """The one that shows the answer."""
        return self.verdict.dead_end or self.verdict.way or self.verdict.attempt

    def text(self, up: Up, route: Route | None = None) -> str:
        route = route or self.route
        assert route is not None
        holds = self.goal if route is self.verdict.way else ""
        return input_text(route, up, " ".join(self.sentences), holds)


def solve_goals(
    source: Source,
    goal: tuple[str, Location] | None,
    dead_ends: bool,
    seconds: float,
    seed: int = 0,
    watch: Callable[[Allowance], object] = id,
) -> Steps[list[Finding]]:
    """The goal that is given, or else those that are declared, which share the time."""
    world, names = with_tests(source.world, [goal] if goal else [])
    goals = {names[0]: goal[0]} if goal else {n: print_name(n) for n in declared_goals(world)}
    if not goals:
        raise InputError("there is no goal: give one, or declare it as `Goal TEST is NAME`")
    subject, found = source.subject_of(world), []
    for name, text in goals.items():
        watch(allowance := Allowance(seconds / len(goals)))
        verdict = yield from solve(subject, Named(name), allowance, dead_ends, seed)
        said = list(sentences(verdict, dead_ends))
        found.append(Finding(" ".join(text.split()), name, subject, verdict, said))
    return found


def dead_rules(program: Program, is_foreseeable: bool = True) -> Iterator[tuple[int, str]]:
    """The number of each rule that can never fire, and why. It may miss some."""
    if python_receivers(program) or not is_foreseeable:
        return
    wiring = Wiring(program)
    trial = Trial(Slice(wiring, Number(), ((Of.RULE, number) for number in program.rules)))
    bounds = Bounds(trial, bool(program.page.origins))
    copied = {rule.where for rule in program.rules.values() if rule.copy is not None}
    for number, rule in program.rules.items():
        if rule.where not in copied and number not in bounds.acting:
            is_heard = number in bounds.fired or rule.trigger == Startup()
            yield number, "its If is never true" if is_heard else "what it waits for never happens"


def shortcut(finding: Finding, name: str, entries: Sequence[TimedInput], end: int) -> str:
    """A sentence, if a recording wins and the solver's way takes fewer deeds by hand."""
    if finding.verdict.way is None:
        return ""
    program, due = finding.subject.program, by_tick(entries)
    with finding.subject.started() as engine:
        try:
            while not (engine.tick >= 0 and engine.evaluate(Named(finding.name))):
                if engine.tick >= end:
                    return ""
                engine.step(due.get(engine.tick + 1, ()))
        except RunError:
            return ""
        recorded = list(_by_hand(program, (e for e in entries if e.tick <= engine.tick)))
    found = list(_by_hand(program, finding.verdict.way.entries))
    if len(found) >= len(recorded):
        return ""
    skipped = [thing for thing in dict.fromkeys(recorded) if thing not in found]
    without = f" It does without {', '.join(skipped[:6])}." if skipped else ""
    counts = f"{steps(len(found))} by hand, not {len(recorded)}"
    return f"There is a shorter way than {name}: {counts}.{without}"


def _by_hand(program: Program, entries: Iterable[TimedInput]) -> Iterator[str]:
    """What each deed is done to. One pull is one deed, as is one click on several sensors."""
    held, last = "", None
    for entry in entries:
        match deed := entry.input:
            case Click(name) | Drag(name) if name and not (name == held and type(deed) is Drag):
                sensor = program.pointer_sensors.get(name)
                if last != (last := (entry.tick, sensor.node if sensor else name)):
                    yield name_of(program, sensor.node, name) if sensor else name
            case Press(key):
                yield f"the key {key}"
            case Reply():
                yield "an answer"
            case Adjust(name) if name != held:
                yield name
        held = deed.sensor if isinstance(deed, Drag) else getattr(deed, "slider", held)
