"""Finds what is wrong with a flat world before anything runs."""

import math
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from ..world.diagnostics import InputError, Location, Report, suggest
from ..world.logic import actions, chance, characters, hands, screen
from ..world.logic.behaviours import BehaviourSetting
from ..world.logic.expressions import Condition, Held, Named
from ..world.logic.families import Action, Computable, Detector, Expression, Sensor
from ..world.logic.goals import Goal, Hint
from ..world.logic.keys import is_key, unknown_key
from ..world.logic.rules import Control, Declaration, Receiver, Verb
from ..world.logic.sensors import DetectCollision, DetectProximity, DragSensor
from ..world.logic.terms import Form, Slot, Term, descend, parts, slots, subject
from ..world.logic.triggers import Every, Key, KeyUp, Touch, Used
from ..world.model import World
from ..world.nodes import AVATAR, Node, Role, walk
from ..world.passes.pools import with_copies
from ..world.space.shapes import Curve, Geometry, Light
from .reachability import warn_of_dead_logic
from .screen_checks import screen_fault
from .sizes import check_counts, size_fault
from .slips import parentheses_advice
from .value_types import ValueTypes

# These count each named group or condition wherever it is used, as the engine expands them.
MAX_GROUP_DEPTH = 50
MAX_EXPRESSION_DEPTH = 200
MAX_PARTS = 100_000

_CYCLES = 30  # each searches every group
_SUGGESTIONS = 30  # each searches every name
_DETECTOR_VERBS = (Verb.PLAY, Verb.PAUSE, Verb.STOP, Verb.KILL, Verb.TEST)
_CHOSEN = (Form.NODE, Form.NAME, Form.FILE, Form.CLIP, Form.MATERIAL, Form.WORD)
_PAIRED = (
    DetectCollision,
    DetectProximity,
    actions.Attach,
    actions.Insert,
    characters.Face,
    characters.Chase,
    characters.Teleport,
)
_SCHEMES = ("gide", "stedel", "python")


def check(world: World, report: Report) -> None:
    checker = _Checker(world, report)
    for declaration in checker.declarations:
        if not declaration.muted:
            checker.declaration(declaration)
    checker.nesting()
    if not report.errors:
        warn_of_dead_logic(checker.declarations, report)
        try:
            check_counts(with_copies(world)[0].declarations, report)
        except InputError as error:
            report.extend(error.diagnostics)


def _article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def _noun(kind: Any) -> str:
    return str(kind.noun)


def _wanted(slot: Slot) -> str:
    """A button or a card counts as a touch sensor."""
    own = [kind for kind in slot.accepts if not issubclass(kind, screen.ScreenPart)]
    return " or ".join(_noun(kind) for kind in own or slot.accepts)


class _Checker:
    def __init__(self, world: World, report: Report) -> None:
        self.world, self.report = world, report
        nodes = [node for node, _ in walk(world.nodes)]
        self.declarations = [*(s for node in nodes for s in node.sensors), *world.declarations]
        self.nodes: dict[str, Node] = self.index(nodes)
        self.named: dict[str, Declaration] = self.index(self.declarations)
        self.types = ValueTypes(self.named)
        self.settings: set[type[Term]] = set()
        self.suggestions = 0
        self.current = Declaration("", Term())
        if AVATAR in self.nodes:
            message = f"this node takes the name '{AVATAR}', so no logic can name the visitor"
            report.warn(message, self.nodes[AVATAR].note.locate(AVATAR))
        for node in nodes:
            joint = node.body_joint
            for end in (joint.first, joint.second) if joint else ():
                if end and end not in self.nodes:
                    report.error(f"the joint's body '{end}' does not exist", node.note.where)

    def index(self, things: Iterable[Node | Declaration]) -> dict[str, Any]:
        found: dict[str, Node | Declaration] = {}
        for thing in things:
            first = found.setdefault(thing.name, thing) if thing.name else thing
            if first is not thing:
                line = first.note.where.line
                earlier = f" on line {line}" if line else ""
                message = f"duplicate name: '{thing.name}' is already declared{earlier}"
                self.report.error(message, thing.note.locate(thing.name))
        return found

    def where(self, name: str = "") -> Location:
        return self.current.note.locate(name) if name else self.current.note.where

    def declaration(self, declaration: Declaration) -> None:
        self.current = declaration
        if isinstance(setting := declaration.term, screen.Setting):
            if type(setting) in self.settings:
                word = setting.syntax.split()[0]
                self.report.error(f"a world has only one {word}", self.where())
            self.settings.add(type(setting))
        if isinstance(declaration.term, BehaviourSetting):
            self.report.error("a setting belongs in a 'Define … for Self'", self.where())
            return
        for term in descend(declaration.term):
            if isinstance(term, Computable) and term.formulas:
                if isinstance(term, Sensor | Detector):
                    message = "only an action's numbers can be expressions, except for settings"
                    self.report.error(message, self.where())
                term = term.filled([math.nan] * len(term.formulas))  # it fails no comparison
            for name, slot in slots(term).items():
                self.field(slot, getattr(term, name))
            found = (self.fault(term), self.misuse(term), screen_fault(term), size_fault(term))
            for fault in filter(None, (*found, *self.types.faults(term))):
                self.report.error(fault, self.where())
            for doubt in filter(None, (self.doubt(term), self.types.doubt(term))):
                self.report.warn(doubt, self.where())

    def field(self, slot: Slot, value: Any) -> None:
        if slot.form in _CHOSEN and not value:
            if not slot.optional:
                self.report.error(f"nothing is chosen for '{slot.label}'", self.where())
        elif slot.form is Form.NODE and value not in self.nodes and value != AVATAR:
            self.misnamed(value, "node", [*self.nodes, AVATAR])
        elif slot.form is Form.NAME:
            if value not in self.named or not isinstance(self.named[value].term, slot.accepts):
                fitting = (n for n, d in self.named.items() if isinstance(d.term, slot.accepts))
                self.misnamed(value, _wanted(slot), fitting)
        elif slot.form is Form.TERMS and len(value) < slot.fewest:
            self.report.error(f"'{slot.label}' needs at least {slot.fewest}", self.where())
        elif value is not None and slot.minimum is not None:
            numbers = value if isinstance(value, tuple) else (value,)
            if min(numbers) < slot.minimum:
                self.report.error(f"'{slot.label}' cannot be below {slot.minimum}", self.where())
            if slot.maximum is not None and max(numbers) > slot.maximum:
                self.report.error(f"'{slot.label}' cannot be above {slot.maximum}", self.where())

    def misnamed(self, name: str, wanted: str, fitting: Iterable[str]) -> None:
        if self.world.unread.intersection((name, *name.split("."))):
            return  # it may be declared in a statement that has a syntax error
        self.suggestions += 1
        fitting = list(fitting) if self.suggestions <= _SUGGESTIONS else []
        hint = suggest(name, fitting)
        if name in self.named or name in self.nodes:
            noun = _noun(self.named[name].term) if name in self.named else "node"
            message = f"'{name}' is {_article(noun)}, not {_article(wanted)}"
            own = (one.name for one in self.nodes[name].sensors) if name in self.nodes else ()
            hint = suggest(name, set(own).intersection(fitting), 0) or hint
        else:
            hint = ("action" in wanted and parentheses_advice(name)) or hint
            message = f"unknown name '{name}': there is no such {wanted}"
        self.report.error(message + hint, self.where(name))

    def node(self, name: str) -> Node | None:
        return self.nodes.get(name, Node(AVATAR) if name == AVATAR else None)

    def fault(self, term: Term) -> str:
        node = self.node(subject(term))
        match term:
            case Control(verb, action):
                return self.control_fault(verb, action)
            case actions.Rotate() if not any(term.axis):
                return "a rotation needs an axis"
            case actions.Gradual() if term.repeat is not actions.Repeat.ONCE and not term.seconds:
                return f"'{term.repeat}' needs a time"
            case Every(seconds) if not seconds:
                return "'Every' needs a time"
            case actions.Animate() if term.speed <= 0:
                return "the speed must be more than 0"
            case actions.Slide() if node and not node.placement.from_joint:
                return f"'{node.name}' stands on no joint, so it cannot slide"
            case actions.FollowCurve(other=name) if other := self.node(name):
                is_curve = isinstance(other.shape, Curve) and other.shape.points
                return "" if is_curve else f"'{name}' is no curve"
            case _ if isinstance(term, _PAIRED):
                return f"'{term.node}' is on both sides" if node and term.node == term.other else ""
            case Receiver() if term.scheme not in _SCHEMES:
                return f"a receiver's address begins with one of {': '.join(_SCHEMES)}:"
        return ""

    def misuse(self, term: Term) -> str:
        """A fault of things that are named rightly, but cannot do what is asked."""
        target = self.named.get(getattr(term, "target", ""), Declaration("", Term())).term
        match term:
            case chance.Pick(low=low, high=high) if low <= high and math.ceil(low) > high:
                return f"there is no whole number from {low:g} to {high:g}"
            case chance.Pick(low=low, high=high) if low > high:
                return "'Pick' must go from the lower number to the higher"
            case actions.View() if 0 < term.farthest < term.nearest or term.lowest > term.highest:
                return "'zoom' and 'tilt' take the lower number first"
            case DragSensor() if isinstance(target, Action) and not _can_be_dragged(target):
                why = "that takes one gradual action, without loop, swing or harmonic"
                return f"'{term.target}' cannot be dragged: {why}"
            case Hint(target="") if not any(
                isinstance(found.term, Goal) and not found.muted for found in self.declarations
            ):
                return "a Hint needs a goal: declare one as `Goal TEST is NAME`"
            case Touch() if isinstance(target, screen.ScreenCard) and not target.closable:
                return f"'{term.target}' is not closable, so it cannot be touched"
            case (
                hands.Carry()
                | hands.Drop()
                | hands.Throw()
                | characters.Spawn()
                | characters.Chase()
                | characters.Face()
                | Used()
            ) if term.node == AVATAR and AVATAR not in self.nodes:
                return f"'{term.syntax.split()[0]}' takes an object here, and not the avatar"
        return ""

    def control_fault(self, verb: Verb, action: Term) -> str:
        if isinstance(action, actions.Use):
            if action.target not in self.named:
                return ""
            action = self.named[action.target].term
        if isinstance(action, Detector):
            known = ", ".join(_DETECTOR_VERBS)
            return "" if verb in _DETECTOR_VERBS else f"a detector takes {known}, but not '{verb}'"
        return "only a detector takes 'test'" if verb is Verb.TEST else ""

    def doubt(self, term: Term) -> str:
        node = self.nodes.get(subject(term))
        match term:
            case DetectCollision():
                ends = [self.nodes[name] for name in (term.node, term.other) if name in self.nodes]
                hollow = [end.name for end in ends if not _has_solid(end)]
                return (
                    f"'{hollow[0]}' has no collision shape, so only its origin counts"
                    if hollow
                    else ""
                )
            case actions.Push() | hands.Throw() if node and not any(
                _has_mass(n) for n, _ in walk([node])
            ):
                return f"'{node.name}' has no mass, so a {type(term).__name__.lower()} does nothing"
            case actions.Show(name) | actions.Hide(name) if node and name in self.named:
                is_part = isinstance(self.named[name].term, screen.ScreenPart)
                return (
                    f"'{name}' means the object here; rename it or the screen's" if is_part else ""
                )
            case actions.Change(quality=actions.Quality.POWER) if node:
                return "" if isinstance(node.shape, Light) else f"'{node.name}' is no light"
            case actions.Animate(limit=None) if term.clip and term.clip not in self.world.resources:
                return f"the Action '{term.clip}' exists only in Blender; here it takes no time"
            case Key(key) | KeyUp(key) | Held(key) if key and not is_key(key):
                return unknown_key(key)
            case Receiver() if term.scheme == "gide":
                return f"{term.url} is Deeptown's own bytecode: it is kept, but does not run"
        return ""

    def nesting(self) -> None:
        """Groups and conditions that contain themselves, or too much."""
        inner = {
            name: sorted(
                {t.target for t in descend(found.term) if isinstance(t, actions.Use | Named)}
            )
            for name, found in self.named.items()
            if isinstance(found.term, actions.Group | Condition)
        }
        sizes: dict[str, _Size] = {}
        ordered = (self.named[name] for name in self.inner_first(inner) if name in inner)
        for found in (*ordered, *(d for d in self.declarations if d.name not in inner)):
            size = _size(found.term, sizes)
            if fault := size.fault:
                title = f"'{found.name}'" if found.name else "this rule"
                self.report.error(f"{title} {fault}", found.note.where)
            elif found.name in inner:
                sizes[found.name] = size

    def inner_first(self, inner: dict[str, list[str]]) -> list[str]:
        for _ in range(_CYCLES):
            try:
                return list(TopologicalSorter(inner).static_order())
            except CycleError as error:
                loop = error.args[1][::-1]
                shown = loop if len(loop) <= 10 else [*loop[:9], "...", loop[0]]
                message = f"'{loop[0]}' contains itself: {' > '.join(shown)}"
                self.report.error(message, self.named[loop[0]].note.where)
                del inner[loop[0]]
        return []


class _Size(NamedTuple):
    groups: int  # in each other
    expressions: int  # in each other
    parts: int

    @property
    def fault(self) -> str:
        if self.groups > MAX_GROUP_DEPTH:
            return f"has groups nested more than {MAX_GROUP_DEPTH} deep"
        if self.expressions > MAX_EXPRESSION_DEPTH:
            return f"has expressions nested more than {MAX_EXPRESSION_DEPTH} deep"
        return f"expands to more than {MAX_PARTS:,} parts" if self.parts > MAX_PARTS else ""


def _size(term: Term, named: dict[str, _Size]) -> _Size:
    groups = expressions = 0
    count = 1
    if isinstance(term, actions.Use | Named):
        groups, expressions, count = named.get(term.target, (0, 0, 1))
    for part in parts(term):
        size = _size(part, named)
        groups, expressions = max(groups, size.groups), max(expressions, size.expressions)
        count += size.parts
    is_group, is_expression = isinstance(term, actions.Group), isinstance(term, Expression)
    return _Size(groups + is_group, expressions + is_expression, count)


def _can_be_dragged(action: Term) -> bool:
    is_gradual = isinstance(action, actions.Gradual | actions.Animate)
    repeats = getattr(action, "repeat", None) is not actions.Repeat.ONCE
    return is_gradual and not repeats and getattr(action, "law", None) is not actions.Law.HARMONIC


def _has_solid(root: Node) -> bool:
    return any(
        isinstance(n.shape, Geometry) and n.role is not Role.SURFACE for n, _ in walk([root])
    )


def _has_mass(node: Node) -> bool:
    return node.body is not None and node.body.mass is not None
