"""What a visitor can do at a moment, wherever they stand, and how to say it."""

import math
from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from ..engine.sensing.visitor import is_on_screen, open_question
from ..engine.space.avatar import carried_things
from ..world import inputs
from ..world.inputs import Input
from ..world.logic import expressions as ex
from ..world.logic import screen
from ..world.logic import triggers as tr
from ..world.logic.sensors import VisibilitySensor
from ..world.logic.values import show_value
from ..world.passes.lower import awaited
from ..world.program import NO_NODE, Program
from ..world.space.shapes import Start
from ..world.space.transforms import Vec3
from .counters import Counters, constant
from .relevance import Of, is_gradual
from .trial import Trial

_MOST_NOTCHES = 1000  # of a slider


class Verb(StrEnum):
    TOUCH = "touch"
    USE = "use"
    PRESS = "press"
    HOLD = "hold"
    RELEASE = "release"
    DRAG = "drag"
    POINT = "point"
    ANSWER = "answer"
    SET = "set"
    WALK = "walk"
    LOOK = "look"
    BUMP = "bump"

    @property
    def gerund(self) -> str:
        return {"drag": "dragg", "set": "sett"}.get(self, self.removesuffix("e")) + "ing"


class Deed(NamedTuple):
    verb: Verb
    words: str  # after the verb
    inputs: tuple[Input, ...] = ()
    sensor: str = ""  # that must be within reach and in sight
    node: int = NO_NODE  # that it is about; to be walked up to, if it has no sensor or zone
    zone: int | None = None  # to be entered or left
    event: tr.Event | None = None  # that it raises with the visitor's body
    spot: Vec3 | None = None  # to be walked to
    is_doubtful: bool = False  # whether it may be more than the visitor can do

    def __str__(self) -> str:
        return f"{self.verb} {self.words}"

    @property
    def is_approach(self) -> bool:
        return self.node != NO_NODE and not self.sensor and self.zone is None


def name_of(program: Program, node: int, otherwise: str = "") -> str:
    return program.nodes[node].name or otherwise or "an object"


class Repertoire:
    """The deeds that the slice can notice. `doubts` says where there are more than these."""

    def __init__(self, trial: Trial, reads_avatar: bool) -> None:
        self.trial, self.part, self.state = trial, trial.part, trial.state
        self.program = trial.part.program
        self.doubts: dict[str, None] = {}
        self._counters, events = Counters(self.part), trial.program.listeners
        self._used = [event for event in events if isinstance(event, tr.Used)]
        heard = (n for n in self.program.touch_sensors if tr.Touch(n) in self.part[Of.EVENT])
        self._touches = [
            self._by_hand(Verb.TOUCH, "{}", name, *clicks)
            for clicks, name in {self._clicks(name): name for name in heard}.items()
        ]
        sensors = self.program.pointer_sensors
        self._hovered = [n for n in sensors if tr.Hover(n) in events or tr.Unhover(n) in events]
        self._drags = {
            name: self._fractions(name, sensor.action)
            for name, sensor in sensors.items()
            if sensor.action is not None and name in self.part[Of.SENSOR]
        }
        self._keys = [
            route
            for route in dict.fromkeys(self.program.key_routes.values())
            if route in self.part[Of.KEY] or awaited(tr.Key(route)) in events
        ]
        self._parts = sorted(self.part[Of.PART] - {None})
        self._bumps = [
            Deed(
                Verb.BUMP,
                f"into {name_of(self.program, d.second)}",
                node=d.second,
                event=d.on_enter,
            )
            for d in self.program.detectors
            if isinstance(d.on_enter, tr.Collide) and d.on_enter in events
        ]
        self._approaches = list(self._near_things()) if reads_avatar else []
        self.approached = {deed.node for deed in self._approaches}

    def _by_hand(self, verb: Verb, words: str, sensor: str, *given: Input) -> Deed:
        node = self.program.pointer_sensors[sensor].node
        words = words.replace("{}", name_of(self.program, node, sensor))
        return Deed(verb, words, given, sensor, node)

    def _clicks(self, name: str) -> tuple[Input, ...]:
        """A press on a sensor goes to each touch sensor of its object that reaches as far."""
        return tuple(
            inputs.Click(other)
            for other in self.part.wiring.touch_sensors[self.program.pointer_sensors[name].node]
            if self._reach(other) >= self._reach(name)
        )

    def _reach(self, sensor: str) -> float:
        return self.program.pointer_sensors[sensor].reach or math.inf

    def _fractions(self, name: str, action: int) -> list[float]:
        """The ends, and one stop in each stretch between the marks that rules wait for."""
        marks = [mark.fraction for mark in self.trial.program.actions[action].marks]
        found = {1.0, 0.0, 0.5, *marks, *(round(min(marks, default=1) / 2, 4),) * bool(marks)}
        if self.part.wiring.verbs[action] or self.part.is_continuous:
            self.doubts[f"'{name}' can be dragged to any point, and only some were tried"] = None
            found.update(tenth / 10 for tenth in range(10))
        return sorted(found, reverse=True)

    def _near_things(self) -> Iterator[Deed]:
        program = self.program
        self.doubts["the logic reads exactly where the visitor stands"] = None
        pairs = [
            (program.detectors[n].first, program.detectors[n].second) for n in self.trial.detectors
        ]
        for term in filter(is_gradual, self.part.terms):
            names = (getattr(term, "node", ""), getattr(term, "other", ""))
            pairs.append(tuple(program.node_numbers.get(n, NO_NODE) for n in names))  # type: ignore[arg-type]
        near = {node for pair in pairs if program.avatar in pair for node in pair}
        starts = {n for n, node in enumerate(program.nodes) if isinstance(node.shape, Start)}
        for node in sorted((near | starts) - {program.avatar, NO_NODE}):
            yield Deed(Verb.WALK, f"up to {name_of(program, node)}", node=node)

    def crossing(self, zone: int) -> Deed:
        """Into a sensor's box or out of it, whichever the visitor can do now."""
        entry, is_in = self.program.zones[zone], zone in self.trial.zones
        name, event = name_of(self.program, entry.node, entry.name), self.trial.zone_events(zone)
        if isinstance(entry.term, VisibilitySensor):
            verb, way = Verb.LOOK, "away from" if is_in else "at"
        else:
            verb, way = Verb.WALK, "away from" if is_in else "to"
        return Deed(verb, f"{way} {name}", node=entry.node, zone=zone, event=event[not is_in])

    def now(self) -> Iterator[Deed]:
        return map(self._with_pointer, self._possible()) if self._hovered else self._possible()

    def _with_pointer(self, deed: Deed) -> Deed:
        """Whatever is clicked or dragged has the pointer on it, in Play and on a page."""
        if not deed.sensor or deed.verb is Verb.POINT:
            return deed
        sensors, pointed = self.program.pointer_sensors, self.state.pointed
        near = [
            name
            for name in self._hovered
            if sensors[name].node == deed.node and self.trial.view.is_usable(name)
        ]
        sure = (name for name in near if self._reach(name) >= self._reach(deed.sensor))
        if pointed in near or pointed == (hovered := next(sure, "")):
            return deed
        return deed._replace(inputs=(inputs.Point(hovered), *deed.inputs))

    def _possible(self) -> Iterator[Deed]:
        state, is_usable = self.state, self.trial.view.is_usable
        things = carried_things(self.trial.stage.graph) if state.taken else []
        empty_handed = (inputs.Choose(),) if state.chosen in things else ()
        for deed in self._touches:
            if is_usable(deed.sensor):
                yield deed._replace(inputs=empty_handed + deed.inputs) if empty_handed else deed
        for used in self._used:
            if self.program.node_numbers[used.node] in things and is_usable(used.target):
                given = (inputs.Choose(used.node), *self._clicks(used.target))
                yield self._by_hand(Verb.USE, f"{used.node} on {{}}", used.target, *given)
        yield from self._pointing(empty_handed)
        for route in self._keys:
            if route not in self.part[Of.KEY]:
                yield Deed(Verb.PRESS, route, (inputs.Press(route), inputs.Release(route)))
            elif route in state.held:
                yield Deed(Verb.RELEASE, route, (inputs.Release(route),))
            else:
                yield Deed(Verb.HOLD, route, (inputs.Press(route),))
        for number in self._parts:
            yield from self._on_screen(number)
        if self.part[Of.QUESTIONS]:
            yield from self._answers()
        yield from (deed for deed in self._bumps if state.shown[deed.node])
        yield from self._approaches
        yield from map(self.crossing, self.trial.watched)

    def _pointing(self, empty_handed: tuple[Input, ...]) -> Iterator[Deed]:
        state, is_usable, events = (
            self.state,
            self.trial.view.is_usable,
            self.trial.program.listeners,
        )
        for name in self._hovered:
            if name != state.pointed and is_usable(name):
                yield self._by_hand(Verb.POINT, "at {}", name, inputs.Point(name))
        if state.pointed:
            yield Deed(Verb.POINT, "at nothing", (inputs.Point(""),))
        for name, fractions in self._drags.items():
            is_held = tr.Grab(name) in events or tr.LetGo(name) in events
            clicks = () if state.dragged == name else self._clicks(name)
            press = clicks and empty_handed + clicks
            for fraction in fractions if is_usable(name) else ():
                how = {1.0: "all the way", 0.0: "back"}.get(fraction, f"{fraction:.0%} of the way")
                given = (*press, inputs.Drag(name, fraction), *[inputs.Drag()] * (not is_held))
                yield self._by_hand(Verb.DRAG, f"{{}} {how}", name, *given)
        if state.dragged:
            node = self.program.pointer_sensors[state.dragged].node
            yield Deed(Verb.RELEASE, name_of(self.program, node), (inputs.Drag(),))

    def _on_screen(self, number: int) -> Iterator[Deed]:
        name, term = self.program.parts[number].name, self.program.parts[number].term
        if not is_on_screen(self.trial.stage, number):
            return
        if isinstance(term, screen.ScreenSlider):
            if self.program.variable_numbers[term.target] in self.part[Of.VARIABLE]:
                for value in self._notches(name, term):
                    words = f"{name} to {show_value(value)}"
                    yield Deed(Verb.SET, words, (inputs.Adjust(name, value),))
        elif tr.Touch(name) in self.part[Of.EVENT] or getattr(term, "closable", False):
            yield Deed(Verb.PRESS, name, (inputs.Click(name),))

    def _notches(self, name: str, term: screen.ScreenSlider) -> list[float]:
        if term.step and (count := math.ceil((term.high - term.low) / term.step)) <= _MOST_NOTCHES:
            return [min(round(term.low + n * term.step, 9), term.high) for n in range(count + 1)]
        self.doubts[f"the slider '{name}' has too many settings to try them all"] = None
        numbers = {n for n in map(constant, self.part.terms) if n is not None}
        others = self.part[Of.VARIABLE] - {self.program.variable_numbers[term.target]}
        values = (self.state.variables[number] for number in others)
        numbers |= {value for value in values if not isinstance(value, str)}
        stops = sorted({term.low, term.high, *(n for n in numbers if term.low < n < term.high)})
        return sorted({*stops, *((a + b) / 2 for a, b in pairwise(stops))})

    def _answers(self) -> Iterator[Deed]:
        if (run := open_question(self.trial.stage)) is None:
            return
        term = self.program.actions[run.action].term
        if isinstance(term, screen.Ask):
            for number, answer in enumerate(term.answers, 1):
                words = "".join(getattr(part, "text", "…") for part in answer.message)
                yield Deed(Verb.ANSWER, f'"{words}"', (inputs.Reply(str(number)),))
        elif isinstance(term, screen.AskText):
            for text in self._typed(term.target):
                yield Deed(Verb.ANSWER, f'"{text}"', (inputs.Reply(text),))

    def _typed(self, name: str) -> list[str]:
        """Each text that the world knows, and two that it does not, since a change may count."""
        if not (uses := self._counters.uses(ex.Named(name))):
            return ["Visitor", *["Guest"] * (tr.Changed(name) in self.part[Of.EVENT])]
        sides = [s for use in uses if isinstance(use, ex.Operation) for s in (use.left, use.right)]
        is_compared = all(getattr(use, "operator", "+") != "+" for use in uses)
        if not is_compared or sum(isinstance(side, ex.Quote) for side in sides) < len(uses):
            self.doubts[f"anything can be typed into '{name}', and only some texts were tried"] = (
                None
            )
        texts = [term.text for term in self.part.terms if isinstance(term, ex.Quote)]
        for side in sides:
            if not isinstance(side, ex.Quote) and getattr(side, "target", "") != name:
                texts.append(show_value(self.trial.evaluate.value(side)))
        lengths = (n for use in uses if isinstance(use, ex.Applied) for n in self._lengths(use))
        others = [text for n in range(1, len(texts) + 3) if (text := "?" * n) not in texts][:2]
        return list(dict.fromkeys((*texts, *others, *("?" * n for n in lengths))))

    def _lengths(self, use: ex.Applied) -> Iterator[int]:
        limits = self._counters.thresholds(use) or ()
        return (int(n) + more for n in limits for more in (0, 1) if 0 <= n < 1000)
