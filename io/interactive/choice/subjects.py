"""What a rule depends on and what it changes, so that none is carried without what it needs."""

from collections.abc import Iterator
from typing import NamedTuple

from ....world.logic import actions as act
from ....world.logic import expressions as ex
from ....world.logic import triggers as tr
from ....world.logic.effects import Effect, declared_effects
from ....world.logic.screen import OnScreen
from ....world.logic.terms import Form, Term, fields_of, first_name, values
from ....world.program import NO_NODE, Program
from ..scenery.tree import lineage
from .kinds import OF_ACTIONS, PLACES, moved_by, nodes_named, parts_moved


class Subject(NamedTuple):
    """A piece of logic by its name, a signal, or one side of a node."""

    name: str
    side: Effect | str = ""


EVERYTHING = Subject("", "all")


def place_of(program: Program, node: int) -> Iterator[Subject]:
    """All that decides where a node is."""
    for found in lineage(program, node):
        yield from _sides(program, found, Effect.POSE | Effect.PARENT)
        yield from _joints(program, found)


def _sides(program: Program, node: int, sides: Effect) -> Iterator[Subject]:
    return (Subject(program.nodes[node].name or f"#{node}", side) for side in sides)


def _joints(program: Program, node: int) -> Iterator[Subject]:
    placement, parent = program.nodes[node].placement, program.parents[node]
    yield from _sides(program, node, Effect.SHAPE) if placement.to_joint else ()
    if placement.from_joint and parent != NO_NODE:
        yield from _sides(program, parent, Effect.SHAPE)


def _presence(program: Program, node: int) -> Iterator[Subject]:
    for found in lineage(program, node):
        yield from _sides(program, found, Effect.PRESENCE | Effect.PARENT)


def of_bodies(program: Program) -> Iterator[Subject]:
    """What physics changes."""
    for number, node in enumerate(program.nodes):
        if node.body is not None and node.body.mass is not None:
            yield from _sides(program, number, Effect.POSE | Effect.VELOCITY)


def sensed_nodes(program: Program, term: Term) -> Iterator[int]:
    """The nodes whose place in the world a term asks about."""
    name = first_name(term, Form.NAME)
    if isinstance(term, PLACES):
        yield from nodes_named(program, term)
    elif isinstance(term, act.MoveTo):
        yield from (program.node_numbers[term.node], program.node_numbers[term.other])
    elif isinstance(term, tr.Enter | tr.Exit):
        yield from (zone.node for zone in program.zones if zone.name == name)
    elif isinstance(term, tr.Touch | tr.Hover | tr.Unhover):
        sensor = program.pointer_sensors.get(name)
        if sensor is not None and sensor.reach is not None:
            yield from (n for n in range(program.avatar) if sensor.node in lineage(program, n))


def read_by(program: Program, term: Term) -> Iterator[Subject]:
    """For one part of a trigger or an expression."""
    name = first_name(term, Form.NAME)
    for node in sensed_nodes(program, term):
        yield from place_of(program, node)
        yield from _sides(program, node, Effect.SHAPE) if name in program.pointer_sensors else ()
        yield from _presence(program, node) if isinstance(term, tr.Event | ex.Related) else ()
    if isinstance(term, (*OF_ACTIONS, ex.ActionIs, ex.ActionTime, ex.Named, tr.Changed)):
        yield Subject(name)
    elif isinstance(term, tr.Signal):
        yield Subject(term.signal, "signal")
    elif isinstance(term, ex.NodeIs):
        yield from _presence(program, program.node_numbers[term.node])
    elif isinstance(term, ex.HasColor):
        yield Subject(term.node, Effect.LOOK)
    elif name in program.pointer_sensors:
        yield from _presence(program, program.pointer_sensors[name].node)
    elif isinstance(term, tr.Touch | OnScreen) and name in program.part_numbers:
        yield Subject(name)
        pinned = getattr(program.parts[program.part_numbers[name]].term, "node", "")
        yield from _presence(program, program.node_numbers[pinned]) if pinned else ()


def needed_by(program: Program, action: int) -> Iterator[Subject]:
    """What a control of an action depends on, apart from its expressions."""
    entry = program.actions[action]
    yield from [Subject(entry.name)] if entry.name else ()
    if isinstance(entry.term, act.Animate):
        yield from _sides(program, entry.node, Effect.PARENT | Effect.VELOCITY)
    for node in moved_by(program, entry):
        # Motions add up, so one needs only the parts of the pose that it reads.
        parts = parts_moved(program, entry)
        read = parts & ~Effect.POSITION if len(parts) > 1 else Effect.NOTHING
        yield from _sides(program, node, read | Effect.PARENT | Effect.VELOCITY)
        yield from _joints(program, node) if read else ()
    for node in sensed_nodes(program, entry.term):
        yield from place_of(program, node)


def changed_by(program: Program, action: int) -> Iterator[Subject]:
    """Read off the declaration of its kind, so that it holds for kinds that are not carried too."""
    entry = program.actions[action]
    term = entry.term
    yield from [Subject(entry.name)] if entry.name else ()
    if entry.lanes is not None:
        return
    yield from [EVERYTHING] if isinstance(term, act.Restart) else ()
    for field, sides in declared_effects(type(term)).items():
        if name := getattr(term, field):
            is_hinged = isinstance(term, act.Rotate | act.Scale)
            moved = parts_moved(program, entry) if is_hinged else sides
            yield from (Subject(name, side) for side in moved)
    names = (getattr(term, field) for field in fields_of(term, Form.NAME))
    yield from (Subject(name) for name in names if name not in program.condition_numbers)
    words = (found for owner, _, found in values(term, Form.WORD) if hasattr(owner, "signal"))
    yield from (Subject(signal, "signal") for signal in words)
