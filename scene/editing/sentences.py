"""Logic in plain words, for the panels."""

import re
from itertools import islice
from typing import Any

from bpy.types import Scene

from ...stedel.term_printer import print_message, print_name, print_number, print_term, print_values
from ...world.logic import triggers as tr
from ...world.logic.actions import Use
from ...world.logic.behaviours import SELF, Behaviour
from ...world.logic.expressions import Condition, Number, Quote, TextVariable, Variable
from ...world.logic.families import Action, Controlled, Sensor, Trigger, Valued
from ...world.logic.rules import Control, Receiver, Rule, Verb
from ...world.logic.screen import ScreenCard, ScreenPart
from ...world.logic.sensors import DetectCollision, DetectProximity, PointerSensor, ProximitySensor
from ...world.logic.terms import Form, ListStyle, Term, descend, fields_of, first_name, slots
from ...world.logic.values import show_value
from ...world.passes.units import rescaled_term
from ..blender.units import metres_per_unit
from ..logic.items import ItemRef
from .inventory import Inventory, edited
from .phrases import phrase

_VERBS = {Verb.FORWARD: "run"}
_REMARKS = {Verb.PLAY: "", Verb.FORWARD: " (once)", Verb.TOGGLE: " (or back)"}
_TESTS = (
    "time", "distance from Avatar to {0}", "speed of {0}", "altitude of {0}", "size of {0}",
    "exists {0}", "shown {0}", "still {0}", "Avatar inside {0}", "Avatar touching {0}",
    "Avatar approaching {0}", "{0} above Avatar", "{0} has color 1 0 0", "carrying {0}",
    "held SPACE", "round(", "floor(", "abs(", "length(", "min(", "max(", "mod", "as clock",
)  # fmt: skip


class Narrator:
    """Says a rule in terms of the objects that the user sees."""

    def __init__(self, found: Inventory) -> None:
        self.found = found

    def sentence(self, rule: Rule) -> str:
        each = rule.each and f"For each in {rule.each}: "
        test = "" if rule.test is None else f", if {phrase(rule.test)}"
        otherwise = rule.otherwise and f"; otherwise {self.controls(rule.otherwise)}"
        effects = f"{self.controls(rule.then)}{otherwise or ''}"
        return f"{each}When {self.trigger(rule.trigger)}{test}, {effects}."

    def summary(self, rule: Rule) -> str:
        """The rule's cause and effect, short enough for a row of a list."""
        events = [term for term in descend(rule.trigger) if isinstance(term, tr.Event)]
        first, action = events[0], rule.then[0].action
        cause = self.source(first) if fields_of(first, Form.NAME) else first.label
        cause = rule.each if rule.each and cause == SELF else cause
        cause += f" {first.trace_name}" * isinstance(first, tr.Key | tr.Signal | tr.Every | tr.Time)
        more = "…" if not isinstance(rule.trigger, tr.Event) else ""
        return f"{cause}{more} → {self.action(action)}{'…' if len(rule.then) > 1 else ''}"

    def title(self, ref: ItemRef) -> str:
        term = self.found.term(ref)
        if isinstance(term, Rule):
            return self.found.logic.by_item[ref].note.beside.lstrip("# ") or self.summary(term)
        if isinstance(term, Receiver):
            return term.url or "New receiver"
        name = term.behaviour if isinstance(term, Behaviour) else self.found.kinds[ref].label
        return self.found.logic.names[ref] or name

    def about(self, ref: ItemRef) -> str:
        """Any item, in a sentence."""
        term, label = self.found.term(ref), self.found.kinds[ref].label
        match term:
            case Rule():
                return self.sentence(term)
            case Action():
                text = self.action(term)
                return text[:1].upper() + text[1:]
            case Behaviour():
                said = (
                    f"{g.setting} {show_value(g.value.held)}"
                    for g in term.given
                    if g.value.held and isinstance(g.value.held, str | float)
                )
                return f"On {term.node}" + "".join(f", {part}" for part in islice(said, 4))
            case Condition(value):
                return f"Whether {phrase(value)}"
            case Variable(start) | TextVariable(start):
                return (
                    f"Starts as {phrase(Quote(start) if isinstance(start, str) else Number(start))}"
                )
            case Sensor():
                return f"{label} on {self.found.carriers.get(self.found.logic.names[ref], '?')}"
            case DetectCollision() | DetectProximity():
                return f"{label}: {term.node or '?'} and {term.other or '?'}"
        return label

    def action(self, action: Term) -> str:
        unit = 1 if self.found.behaviour else metres_per_unit(self.found.scene)
        return phrase(rescaled_term(action, unit))

    def source(self, event: tr.Event) -> str:
        """What the event names. A touch or drag sensor goes by its object's name."""
        name = first_name(event, Form.NAME)
        ref = self.found.refs.get(name)
        if name in self.found.carriers and (
            ref is None or issubclass(self.found.kinds[ref], PointerSensor)
        ):
            return self.found.carriers.get(name, name)
        return name or "?"

    def controls(self, controls: tuple[Control, ...]) -> str:
        said = []
        for control in controls:
            verb = _VERBS.get(control.verb, control.verb.value)
            if isinstance(control.action, Use):
                way = " forward" if control.verb is Verb.FORWARD else ""
                said.append(f"{verb} {control.action.target or '?'}{way}")
            else:
                said.append(self.action(control.action) + _REMARKS.get(control.verb, f" ({verb})"))
        return " and ".join(filter(None, (", ".join(said[:-1]), *said[-1:])))

    def trigger(self, trigger: Trigger, nested: bool = False) -> str:
        if isinstance(trigger, tr.Event):
            return self.event(trigger)
        if isinstance(trigger, tr.Counted):
            counted = self.trigger(trigger.left, nested=True)
            if isinstance(trigger, tr.FirstTimes):
                return f"{counted} (the first {trigger.count} times)"
            return f"{counted} {trigger.count} times"
        assert isinstance(trigger, tr.Pair)
        left, right = (self.trigger(side, nested=True) for side in (trigger.left, trigger.right))
        seconds = print_number(getattr(trigger, "seconds", 0.0))
        words = {
            tr.Intime: f"and within {seconds} s",
            tr.NotIntime: f"and {seconds} s pass before",
            tr.AndNot: "but not once",
        }
        text = f"{left} {words.get(type(trigger), trigger.label)} {right}"
        return f"({text})" if nested else text

    def event(self, event: tr.Event) -> str:
        ref = self.found.refs.get(first_name(event, Form.NAME))
        watched = self.found.term(ref) if ref else None
        if isinstance(watched, DetectCollision | DetectProximity) and not isinstance(
            event, tr.Finished | tr.Started | tr.DetectedDistance
        ):
            near = "hits" if isinstance(watched, DetectCollision) else "nears"
            verbs: dict[type, str] = {tr.Enter: near, tr.Exit: "leaves"}
            return (
                f"{watched.node or '?'} {verbs.get(type(event), 'touches')} {watched.other or '?'}"
            )
        if isinstance(watched, ProximitySensor) and isinstance(event, tr.Enter | tr.Exit):
            return (
                f"the avatar {'enters' if isinstance(event, tr.Enter) else 'leaves'} {event.target}"
            )
        if isinstance(watched, ScreenCard):
            return f"{self.source(event)} is closed"
        said = {
            k: print_number(v) if isinstance(v, float) else v or "?" for k, v in vars(event).items()
        }
        if fields_of(event, Form.NAME):
            said[fields_of(event, Form.NAME)[0]] = self.source(event)
        return event.phrase.format(**said)


def term_at(scene: Scene, ref: ItemRef, index: int) -> Term | None:
    """With the names that the user sees."""
    whole = edited(scene).term(ref)
    return None if whole is None else list(descend(whole))[index]


def field_text(scene: Scene, ref: ItemRef, index: int, field: str) -> str:
    """An expression or a message as the user would type it."""
    if (term := term_at(scene, ref, index)) is None:
        return ""
    value = getattr(term, field)
    if isinstance(value, tuple):
        is_message = slots(term)[field].style is ListStyle.MESSAGE
        return print_message(value) if is_message else print_values(value)
    return "" if value is None else print_term(value)


def suggestions(context: Any, text: str, ref: ItemRef | None = None) -> list[str]:
    """Ways to finish the last word of an expression."""
    found = edited(context.scene)
    named = [(name, found.kinds[own]) for name, own in found.refs.items()]
    offers = [print_name(name) for name, kind in named if issubclass(kind, Valued)]
    words = found.words(ref) if ref else {}
    offers += map(print_name, words.get(Form.NAME, ()))
    obj = SELF if words else print_name(getattr(context.active_object, "name", "Object"))
    offers += [test.format(obj) for test in _TESTS]
    offers += [
        f"{word} {print_name(name)}"
        for name, kind in named
        if issubclass(kind, Controlled)
        for word in ("running", "finished", "elapsed", "remaining")
    ]
    offers += [f"shown {print_name(name)}" for name, kind in named if issubclass(kind, ScreenPart)]
    last = re.findall(r"[\w.]*$", text)[0]
    fitting = (offer for offer in offers if offer.lower().startswith(last.lower()))
    return [text, *(text.removesuffix(last) + offer for offer in fitting)][not text :]
