"""Warns of actions that nothing plays and of rules that can never fire.

It follows what could happen from the start, and errs on the side of silence: every `If` may go
either way, and the visitor may do anything.
"""

from collections import defaultdict

from ..world.diagnostics import Report
from ..world.logic import actions, characters, screen, triggers
from ..world.logic.families import Action, Controlled, Detector, Trigger
from ..world.logic.rules import Declaration, Receiver, Rule, Verb
from ..world.logic.sensors import DragSensor, Sound
from ..world.logic.terms import Form, Term, descend, first_name
from .term_printer import print_term

_STARTING = (Verb.PLAY, Verb.FORWARD, Verb.TOGGLE, Verb.TEST)


def warn_of_dead_logic(declarations: list[Declaration], report: Report) -> None:
    live = [found for found in declarations if not found.muted]
    if any(isinstance(found.term, Receiver) and found.term.scheme == "python" for found in live):
        return  # a script may play or signal anything
    reach = _Reach(live)
    for found in live:
        if isinstance(found.term, Rule):
            if cause := reach.obstacle(found.term.trigger):
                report.warn(f"this rule can never fire: {cause}", found.note.where)
        elif isinstance(found.term, Action | Sound) and found.name not in reach.mentioned:
            report.warn(f"nothing plays '{found.name}'", found.note.locate(found.name))


def _is_endless(term: Term) -> bool:
    if isinstance(
        term, actions.Timer | actions.Launch | characters.Face | characters.Chase | Detector
    ):
        return getattr(term, "limit", None) is None
    return getattr(term, "repeat", "once") != "once" or getattr(term, "loop", False)


class _Reach:
    def __init__(self, live: list[Declaration]) -> None:
        self.terms = {found.name: found.term for found in live if found.name}
        self.rules = [found.term for found in live if isinstance(found.term, Rule)]
        self.played: set[str] = set()
        self.signals: set[str] = set()
        self.waiting: defaultdict[str, list[Rule]] = defaultdict(list)
        started = [action for rule in self.rules for action in _started_by(rule)]
        dragged = [actions.Use(t.target) for t in self.terms.values() if isinstance(t, DragSensor)]
        self.has_host = any(
            isinstance(found.term, screen.PageSettings) and found.term.origins for found in live
        )
        groups = [term for term in self.terms.values() if isinstance(term, actions.Group)]
        self.mentioned = {
            part.target
            for term in (*started, *dragged, *groups)
            for part in descend(term)
            if isinstance(part, actions.Use)
        }
        for rule in self.rules:
            for event in descend(rule.trigger):
                awaited = first_name(event, Form.NAME) or first_name(event, Form.WORD)
                self.waiting[awaited].append(rule)
        self.pending = list(self.rules)
        for name, term in self.terms.items():
            if isinstance(term, Detector) and not getattr(term, "paused", False):
                self.played.add(name)
        for use in dragged:
            self.play(use)
        while self.pending:
            rule = self.pending.pop()
            if not self.obstacle(rule.trigger):
                for action in _started_by(rule):
                    self.play(action)

    def play(self, action: Term) -> None:
        for term in descend(action):
            if isinstance(term, actions.Use) and term.target not in self.played:
                self.played.add(term.target)
                self.pending += self.waiting[term.target]
                self.play(self.terms.get(term.target, Term()))
            elif isinstance(term, actions.Send | screen.Answer) and term.signal not in self.signals:
                self.signals.add(term.signal)
                self.pending += self.waiting[term.signal]

    def obstacle(self, trigger: Trigger) -> str:
        """Why the trigger cannot fire, or nothing."""
        match trigger:
            case triggers.AndNot(left, right) | triggers.ExclusiveOr(left, right) if left == right:
                return "its two sides always happen together"
            case triggers.Or(left, right) | triggers.ExclusiveOr(left, right):
                return self.obstacle(left) and self.obstacle(right)
            case triggers.AndNot(left) | triggers.NotIntime(left) | triggers.Counted(left):
                return self.obstacle(left)
            case triggers.Seq(_, triggers.Startup()) | triggers.Intime(_, triggers.Startup()):
                return "nothing comes before Startup"
            case triggers.Pair(left, right):
                return self.obstacle(left) or self.obstacle(right)
            case triggers.Signal(signal):
                is_sent = signal in self.signals or self.has_host
                return "" if is_sent else f"nothing sends the signal '{signal}'"
        name = first_name(trigger, Form.NAME)
        if not name:
            return ""
        if name not in self.terms:
            return f"'{name}' is muted"
        if isinstance(self.terms[name], Controlled) and name not in self.played:
            return f"'{name}' is never played"
        if isinstance(trigger, triggers.Finished) and _is_endless(self.terms[name]):
            return f"'{name}' is endless, so '{print_term(trigger)}' never comes"
        return ""


def _started_by(rule: Rule) -> list[Term]:
    return [c.action for c in (*rule.then, *rule.otherwise) if c.verb in _STARTING]
