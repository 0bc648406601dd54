"""Leaves rules out until all that remain can do what they do in Play."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from ....world.logic import triggers as tr
from ....world.logic.effects import Effect
from ....world.logic.families import Trigger
from ....world.logic.screen import ScreenSlider
from ....world.nodes import Presence
from ....world.program import Program, RuleEntry
from ..scenery.tree import Tree
from . import kinds
from .keyed import KeyedParts
from .plan import Plan, actions_of, commands_of, terms_of, without_unnoticed
from .subjects import EVERYTHING, Subject, changed_by, needed_by, of_bodies, read_by

# A visit to a viewer is one in which the visitor never does these, and that is a visit to Play too.
_NEVER = (tr.Key, tr.KeyUp, tr.Grab, tr.LetGo, tr.Used, tr.Shutdown)
_RAISED = (*kinds.OF_ACTIONS, tr.Signal, tr.Changed)
_HANDS = 0  # in the place of a rule's number: a slider or a drag sensor


def choose(tree: Tree) -> tuple[Plan, dict[int, str]]:
    """With the reason for each rule that is left out, by its number."""
    program, chooser = tree.program, _Chooser(tree.program)
    keyed = KeyedParts(tree)
    reasons = {n: why for n in chooser.rules if (why := chooser.lack(n, tree, keyed))}
    doubted = list(chooser.rules)
    while True:
        if not (found := chooser.dependences(doubted, reasons)):
            kept = (rule for number, rule in chooser.rules.items() if number not in reasons)
            plan = Plan(program, filter(commands_of, kept))
            if not (found := dict(chooser.conflicts(plan))):
                return plan, reasons
        reasons |= found
        doubted = chooser.concerned_by(found)


class _Chooser:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.rules = {rule.number: rule for rule in without_unnoticed(program)}
        self.actions = {number: actions_of(program, rule) for number, rule in self.rules.items()}
        self.terms = {number: terms_of(program, rule) for number, rule in self.rules.items()}
        self.writers: defaultdict[Subject, dict[int, None]] = defaultdict(dict)
        self.changes = {
            number: {subject for action in actions for subject in changed_by(program, action)}
            for number, actions in (*self.actions.items(), (_HANDS, self._dragged()))
        }
        for number, subjects in self.changes.items():
            for subject in subjects:
                self.writers[subject][number] = None
        for slider in (part.term for part in program.parts if isinstance(part.term, ScreenSlider)):
            self.writers[Subject(slider.target)][_HANDS] = None
        self.reads = {
            number: list(dict.fromkeys(s for term in terms for s in read_by(program, term)))
            for number, terms in self.terms.items()
        }
        self.needs = {
            number: list(dict.fromkeys(s for a in actions for s in needed_by(program, a)))
            for number, actions in self.actions.items()
        }
        self.readers: defaultdict[Subject, set[int]] = defaultdict(set)
        for number in self.rules:
            for subject in (*self.reads[number], *self.needs[number], EVERYTHING):
                self.readers[subject].add(number)
        self.falling = set(of_bodies(program))
        self.awake = self._awake()

    def _dragged(self) -> list[int]:
        return [s.action for s in self.program.pointer_sensors.values() if s.action is not None]

    def concerned_by(self, numbers: Iterable[int]) -> list[int]:
        """The rules that read or need something that these change."""
        subjects = {subject for number in numbers for subject in self.changes[number]}
        return sorted(set[int]().union(*(self.readers[subject] for subject in subjects)))

    def _awake(self) -> set[int]:
        """The rules that Play could fire on what a visitor can do in a viewer."""
        awake, asked = set[int](), set(self.rules)
        while more := {n for n in asked - awake if self._can_fire(self.rules[n].trigger, awake)}:
            awake |= more
            asked = set(self.concerned_by(more))
        return awake

    def _can_fire(self, trigger: Trigger, awake: set[int]) -> bool:
        if isinstance(trigger, _RAISED):
            writers = self.writers[next(read_by(self.program, trigger))]
            return not writers or not awake.isdisjoint(writers)
        if not isinstance(trigger, tr.Pair | tr.Counted):
            return not isinstance(trigger, _NEVER)
        left = self._can_fire(trigger.left, awake)
        if isinstance(trigger, tr.Or | tr.ExclusiveOr):
            return left or self._can_fire(trigger.right, awake)
        if isinstance(trigger, tr.And | tr.Seq | tr.Intime):
            return left and self._can_fire(trigger.right, awake)
        return left

    def lack(self, number: int, tree: Tree, keyed: KeyedParts) -> str:
        program, rule = self.program, self.rules[number]
        if rule.copy is not None:
            return "it belongs to a copy"
        detectors = (c.name for c in commands_of(rule) if c.detector is not None)
        entries = [program.actions[action] for action in self.actions[number]]
        lacks = (
            *(kinds.lack_of_term(program, term) for term in self.terms[number]),
            *(f"the detector '{name}' is not carried" for name in detectors),
            *(kinds.lack_of_action(tree, entry) for entry in entries),
            *map(keyed.lack_of_term, self.terms[number]),
            *map(keyed.lack_of_action, entries),
        )
        return next(filter(None, lacks), "")

    def dependences(self, numbers: list[int], reasons: dict[int, str]) -> dict[int, str]:
        """Why each of these must be left out too, if it must."""

        @cache
        def lost(subject: Subject) -> list[int]:
            return [n for n in self.writers[subject] if n in reasons or n == _HANDS]

        kept = (self.rules[number] for number in numbers if number not in reasons)
        return {rule.number: why for rule in kept if (why := self._dependence(rule, lost))}

    def _dependence(self, rule: RuleEntry, lost_writers: Callable[[Subject], list[int]]) -> str:
        if not commands_of(rule):
            return ""
        reads = self.reads[rule.number]
        for subject in (*reads, *self.needs[rule.number], EVERYTHING):
            if subject in self.falling:
                return f"it depends on the body '{subject.name}', and glTF has no physics"
            writers, lost = self.writers[subject], lost_writers(subject)
            culprits = [number for number in lost if number in self.awake]
            if subject in reads and len(lost) == len(writers) and self._waits_for(subject):
                culprits = culprits or lost
            if culprits:
                what = "the restart" if subject is EVERYTHING else f"'{subject.name}'"
                return f"it depends on {self._name_of(culprits[0])}, through {what}"
        return ""

    def _name_of(self, number: int) -> str:
        if number == _HANDS:
            return "a slider or a drag"
        where = self.program.rules[number].where
        return f"rule {number}" if where.line or not where.file else where.file

    def _waits_for(self, subject: Subject) -> bool:
        """Whether a rule that reads it would be of no use if nothing ever changed it."""
        program = self.program
        if subject.side is Effect.PRESENCE and subject.name in program.node_numbers:
            return program.nodes[program.node_numbers[subject.name]].presence is not Presence.SHOWN
        part = program.part_numbers.get(subject.name)
        return isinstance(subject.side, str) and (part is None or program.parts[part].hidden)

    def conflicts(self, plan: Plan) -> Iterator[tuple[int, str]]:
        found = {action: list(plan.conflicts(action)) for action in plan.actions}
        for rule in plan.rules if any(found.values()) else ():
            for command in commands_of(rule):
                actions = [] if command.action is None else [command.action]
                for action in kinds.with_members(self.program, actions):
                    whys = (why for why, verbs in found[action] if command.verb in verbs)
                    yield from ((rule.number, why) for why in whys)
