"""Refuses logic whose graph would be too large to make or to play."""

from ....world.diagnostics import NOWHERE, Location, OutputError
from ....world.logic.terms import descend
from ....world.logic.triggers import Intime, NotIntime, Seq
from ....world.program import Program
from .kinds import FOLLOWS
from .paths import point_count
from .plan import Plan, actions_of, terms_of

MOST_LOGIC = 10_000  # rules and actions. Each takes up to a hundred nodes
_MOST_REACHED = 200_000  # actions and terms, each counted for every rule that leads to it
# What takes as much of the graph as one of those.
_PATH_POINTS = 50
_TRIGGER_PARTS = 100


def refuse_large_program(program: Program) -> None:
    """Before the time is taken to choose from it."""
    _refuse(len(program.actions) + len(program.rules), "rules and actions", NOWHERE)
    reached = 0
    for rule in program.rules.values():
        reached += len(actions_of(program, rule)) + len(terms_of(program, rule))
        if reached > _MOST_REACHED:
            what = "actions and parts of triggers and expressions"
            raise OutputError(f"its rules lead to more than {_MOST_REACHED:,} {what}", rule.where)


def refuse_large_plan(plan: Plan) -> None:
    """The error is at what takes the most."""
    program, shares = plan.program, list[tuple[int, Location]]()
    for action in plan.actions:
        entry = program.actions[action]
        if action in plan.controlled:
            shares.append((plan.size(action), entry.where))
        if isinstance(entry.term, FOLLOWS):
            shares.append((point_count(program, entry) // _PATH_POINTS, entry.where))
    for rule in plan.rules:
        # Each wait in a trigger resets all that is inside it.
        waits = (t for t in descend(rule.trigger) if isinstance(t, Seq | Intime | NotIntime))
        parts = sum(1 for whole in (rule.trigger, *waits) for _ in descend(whole))
        shares.append((1 + parts // _TRIGGER_PARTS, rule.where))
    _, where = max(shares, key=lambda share: share[0], default=(0, NOWHERE))
    what = "rules and actions, with its groups, paths and triggers written out"
    _refuse(sum(share for share, _ in shares), what, where)


def _refuse(count: int, what: str, where: Location) -> None:
    if count > MOST_LOGIC:
        raise OutputError(f"it has {count:,} {what}; a graph takes {MOST_LOGIC:,}", where)
