"""The rules that are carried, and what follows from them for each action."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from ....world.logic import actions as act
from ....world.logic import expressions as ex
from ....world.logic import triggers as tr
from ....world.logic.rules import Verb
from ....world.logic.terms import Form, Term, descend, first_name
from ....world.program import Command, Program, RuleEntry
from ..scenery.tree import lineage
from . import kinds
from .subjects import sensed_nodes

MOST_UNDONE_TURNS = 3  # on one node. It keeps a rotation for each subset of them
MOST_RECALLED = 200  # members, at any depth, of a shared group that another takes back
_BACK = {Verb.REVERSE, Verb.REWIND}
_MEANS = {Verb.TOGGLE: (Verb.PLAY, Verb.REVERSE), Verb.FORWARD: (Verb.PLAY,)}


def commands_of(rule: RuleEntry) -> list[Command]:
    return [*rule.then, *rule.otherwise]


def actions_of(program: Program, rule: RuleEntry) -> list[int]:
    """With their members."""
    return kinds.with_members(
        program, [c.action for c in commands_of(rule) if c.action is not None]
    )


def terms_of(program: Program, rule: RuleEntry) -> list[Term]:
    """Every part of its trigger, and of the expressions that it works out."""
    actions = (program.actions[action].term for action in actions_of(program, rule))
    roots: list[Term] = [part for term in actions for part in kinds.expressions_of(term)]
    return kinds.written_out(program, [rule.trigger, *([rule.test] if rule.test else []), *roots])


def without_unnoticed(program: Program) -> Iterator[RuleEntry]:
    """The rules without their muted targets, and the messages and sounds that nothing waits for."""
    asking = (*kinds.OF_ACTIONS, ex.ActionIs, ex.ActionTime)
    names = {first_name(term, Form.NAME) for term in program.terms() if isinstance(term, asking)}
    members = {member for entry in program.actions for lane in entry.lanes or () for member in lane}

    def matters(command: Command) -> bool:
        if command.action is None:
            return command.detector is not None
        entry = program.actions[command.action]
        is_noticed = command.action in members or (entry.name and entry.name in names)
        return bool(type(entry.term) not in kinds.SILENT or is_noticed)

    for rule in program.rules.values():
        then, otherwise = (tuple(filter(matters, found)) for found in (rule.then, rule.otherwise))
        yield replace(rule, then=then, otherwise=otherwise)


class Plan:
    def __init__(self, program: Program, rules: Iterable[RuleEntry]) -> None:
        self.program, self.rules = program, list(rules)
        self.verbs: defaultdict[int, set[Verb]] = defaultdict(set)  # that can reach each action
        commands = [(c.action, c.verb) for rule in self.rules for c in commands_of(rule)]
        for action, verb in dict.fromkeys(commands):
            for found in kinds.with_members(program, [] if action is None else [action]):
                self.verbs[found].update(_MEANS.get(verb, (verb,)))
        self.actions = sorted(self.verbs)
        self.controlled = {action for action, _ in commands}  # by a rule itself
        self._stopped = {action for action, verb in commands if verb is Verb.STOP}
        self.groups: defaultdict[int, list[int]] = defaultdict(list)  # once for each place in them
        for action in self.actions:
            for member in self.members(action):
                self.groups[member].append(action)
        self.is_shared = cache(self._is_shared)
        self.size = cache(self._size)
        self.motions: defaultdict[int, list[int]] = defaultdict(list)  # by the node that they move
        self.on_node: defaultdict[int, list[int]] = defaultdict(list)
        for action in self.actions:
            self.on_node[program.actions[action].node].append(action)
            for node in kinds.moved_by(program, program.actions[action]):
                self.motions[node].append(action)

    def members(self, action: int) -> list[int]:
        return [member for lane in self.program.actions[action].lanes or () for member in lane]

    def _is_shared(self, action: int) -> bool:
        """Whether a group may come back to a run of it that is no longer its latest."""
        groups = self.groups[action]
        return len(groups) > (action not in self.controlled) or any(
            self.is_shared(group) and self.verbs[group] & _BACK for group in groups
        )

    def _size(self, action: int) -> int:
        return 1 + sum(map(self.size, self.members(action)))

    def acting_on(self, node: int, *wanted: type[Term]) -> list[int]:
        return [a for a in self.on_node[node] if isinstance(self.program.actions[a].term, wanted)]

    def has(self, kind: type[Term]) -> bool:
        return any(isinstance(self.program.actions[action].term, kind) for action in self.actions)

    @cached_property
    def listeners(self) -> dict[tr.Event, list[RuleEntry]]:
        """In the program's order."""
        found = defaultdict(list)
        for rule in self.rules:
            for event in {term for term in descend(rule.trigger) if isinstance(term, tr.Event)}:
                found[event].append(rule)
        return {event: found[event] for event in self.program.listeners if event in found}

    @cached_property
    def watched(self) -> list[Term]:
        """The parts of the conditions that rules wait for."""
        return kinds.written_out(self.program, [e for e in self.listeners if type(e) is tr.Becomes])

    @cached_property
    def sensed(self) -> set[int]:
        """The nodes on whose poses the logic depends."""
        program = self.program
        terms = [term for rule in self.rules for term in terms_of(program, rule)]
        terms += [program.actions[action].term for action in self.actions]
        nodes = {node for term in terms for node in sensed_nodes(program, term)}
        return {found for node in nodes for found in lineage(program, node)}

    def undone_turns(self, node: int) -> list[int]:
        """Those that may be taken back from under a later turn about another axis."""
        turns = {action: self.program.actions[action].term for action in self.on_node[node]}
        axes = {a: (t.local, t.axis) for a, t in turns.items() if isinstance(t, act.Rotate)}
        return [
            action
            for action, (local, axis) in axes.items()
            if self._is_undone(action)
            and any(own == local and np.cross(axis, other).any() for own, other in axes.values())
        ]

    def _is_undone(self, action: int) -> bool:
        term, verbs = self.program.actions[action].term, self.verbs[action]
        is_sudden = Verb.REVERSE in verbs and not kinds.period_of(self.program, action)
        return is_sudden or Verb.REWIND in verbs or getattr(term, "repeat", "") is act.Repeat.LOOP

    def conflicts(self, action: int) -> Iterator[tuple[str, set[Verb]]]:
        """What cannot be carried together with the rest, with the controls that ask for it."""
        program, verbs = self.program, self.verbs[action]
        entry = program.actions[action]
        turns = self.undone_turns(entry.node) if isinstance(entry.term, act.Rotate) else []
        if action in turns[MOST_UNDONE_TURNS:]:
            name = program.nodes[entry.node].name
            yield f"over {MOST_UNDONE_TURNS} turns of '{name}' are taken back one by one", set(Verb)
        if isinstance(entry.term, act.Follow | act.FollowCurve) and self.acting_on(
            entry.node, act.Rotate
        ):
            yield f"'{entry.term.node}' is both turned and led along a path", set(Verb)
        for member in filter(self.is_shared, self.members(action)):
            own = program.actions[member]
            name = f"'{own.name}'" if own.name else kinds.word(own.term)
            others = (group for group in self.groups[member] if group != action)
            is_stopped = member in self._stopped or any(Verb.STOP in self.verbs[g] for g in others)
            if is_stopped and Verb.REWIND in verbs:
                yield f"it rewinds a group whose member {name} is stopped elsewhere", {Verb.REWIND}
            if verbs & _BACK and self.size(member) > MOST_RECALLED:
                why = f"it takes back {name}, which is also played elsewhere and is too large"
                yield why, {*_BACK, Verb.TOGGLE}
            if member in self.undone_turns(own.node) and verbs & _BACK:
                why = f"it takes back {name}, which is also played elsewhere, among other turns"
                yield why, {*_BACK, Verb.TOGGLE}
