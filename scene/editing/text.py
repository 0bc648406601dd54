"""STEDEL text into a scene whose objects and logic it may name, and the scene's logic as text."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import bpy
from bpy.types import Context, Object, Scene

from ...stedel.checker import check
from ...stedel.parser import parse, parse_expression, parse_message, parse_values
from ...stedel.printer import print_world
from ...world.diagnostics import Report, suggest
from ...world.logic.families import Sensor
from ...world.logic.rules import Declaration, Note
from ...world.logic.terms import Form, ListStyle, Slot, Term, fields_of, rewrite
from ...world.model import Fitting, Resource, Statement, World
from ...world.nodes import AVATAR, Node, walk
from ...world.passes.axes import turned
from ...world.passes.flatten import flatten
from ...world.passes.meanings import with_meanings
from ...world.passes.receivers import runnable
from ...world.passes.units import rescaled_declaration, rescaled_term
from ..blender.units import metres_per_unit
from ..exchange.conventions import to_blender
from ..exchange.importing import importing_nodes
from ..logic.checking import sketch_nodes
from ..logic.items import ItemRef, holder, is_local
from ..logic.reading import Logic, read_logic
from ..logic.writing import LogicWriter, note_media_root
from ..stored.access import stored
from .inventory import invalidate, inventory
from .terms import Editor


def _in_scene(
    world: World, scene: Scene, logic: Logic, leaving: Collection[ItemRef], report: Report
) -> tuple[World, list[tuple[Declaration, Object]]]:
    """Check a world that may also name the scene's objects and logic. Its own names win.

    The result is the world alone, in the scene's terms, and its sensors for the scene's objects.
    """
    own = flatten(world, Report())
    own_nodes = [node for node, _ in walk(own.nodes)]
    shadowed = {d.name for d in (*own.declarations, *(s for n in own_nodes for s in n.sensors))}
    shadowed |= {s.name for f in world.statements if isinstance(f, Fitting) for s in f.sensors}
    staying = {
        id(found)
        for ref, found in logic.by_item.items()
        if ref not in leaving and not (found.name and found.name in shadowed)
    }
    sensors = {
        name: tuple(s for s in found if id(s) in staying) for name, found in logic.sensors.items()
    }
    taken = {node.name for node in own_nodes}
    objects = {obj.name: obj for obj in scene.objects if obj.name not in taken}
    others = [found for found in logic.declarations if id(found) in staying]
    around: tuple[Statement, ...] = (*sketch_nodes(objects.values(), sensors), *others)
    clips = {action.name: Resource() for action in bpy.data.actions}
    resources = {**clips, **logic.resources, **world.resources}
    found = Report()
    whole = flatten(
        replace(world, statements=(*world.statements, *around), resources=resources), found
    )
    check(runnable(whole, found), found)
    report.extend(problem for problem in found.diagnostics if problem.where not in logic.items)
    report.raise_errors()
    statements = turned(whole, "z").statements
    count, factor = len(statements) - len(around), 1 / metres_per_unit(scene)
    fitted = [
        (rescaled_declaration(sensor, factor), objects[node.name])
        for node in statements[count:]
        if isinstance(node, Node)
        for sensor in node.sensors
        if sensor.note.where not in logic.items
    ]
    return to_blender(replace(whole, statements=statements[:count], up="z"), scene), fitted


def import_text_world(context: Any, world: World, report: Report) -> None:
    """Add a STEDEL file's world: its nodes as a new collection, and its logic where it belongs."""
    scene = context.scene
    logic = read_logic(scene, list(scene.objects), Report())
    flat, sensors = _in_scene(world, scene, logic, (), report)
    objects = {obj.name: obj for obj in scene.objects}
    with importing_nodes(context, flat, report, if_no_nodes=context.collection) as built:
        report.raise_errors()
        objects.update(built.objects)
        sensors += [(sensor, obj) for node, obj in built.nodes for sensor in node.sensors]
        known = {name: ref for ref, name in logic.names.items()}
        writer = LogicWriter(objects, flat.resources, partial(holder, built.collection), known)
        writer.store(_in_file_order(sensors, flat), report)
        note_media_root(flat, built.collection)
    invalidate()


def _in_file_order(
    sensors: list[tuple[Declaration, Object]], flat: World
) -> list[tuple[Declaration, Object | None]]:
    """Sensors go before the first declaration that came after them."""
    entries: list[tuple[Declaration, Object | None]] = []
    waiting = sorted(sensors, key=lambda entry: entry[0].note.where.line)[::-1]
    for found in flat.declarations:
        while waiting and waiting[-1][0].note.where.line <= found.note.where.line:
            entries.append(waiting.pop())
        entries.append((found, None))
    return [*entries, *reversed(waiting)]


def logic_as_text(scene: Scene) -> str:
    logic = read_logic(scene, list(scene.objects), Report())

    def as_stored(_term: Term, slot: Slot, value: Any) -> Any:
        return logic.spellings.get(value, value) if slot.form is Form.FILE else value

    statements: list[Statement] = []
    for ref, found in logic.by_item.items():
        term = rescaled_term(rewrite(found.term, as_stored), metres_per_unit(scene))
        found = replace(found, term=term)
        if is_local(ref.owner):
            is_sensor = isinstance(found.term, Sensor)
            statements.append(Fitting(ref.owner.name, (found,), found.note) if is_sensor else found)
    closing = tuple(stored(scene).closing_comments.splitlines())
    opening = tuple(stored(scene).opening_comments.splitlines())
    return print_world(
        World(tuple(statements), "z", opening_comments=opening, closing_comments=closing)
    )


def apply_text(context: Context, text: str, name: str, report: Report) -> None:
    """Replace the scene's logic. On any error nothing changes."""
    scene = context.scene
    assert scene is not None and context.collection is not None
    world = parse(text, name, report)
    for found in world.statements:
        if not isinstance(found, Declaration | Fitting):
            message = "only logic goes here; make objects in the viewport, or import a file"
            report.error(message, found.note.where)
    logic = read_logic(scene, list(scene.objects), Report())
    old = {ref: logic.names[ref] for ref in logic.by_item if is_local(ref.owner)}
    flat, sensors = _in_scene(
        replace(world, statements=_with_notes(world)), scene, logic, old, report
    )
    # An item that keeps its name keeps its place, its short name and its start pose.
    before = {
        name: (ref.owner, ref.get().name, ref.get().start[:]) for ref, name in old.items() if name
    }
    known = {name: ref for ref, name in logic.names.items() if ref not in old}
    entries = [
        (found, obj or (before[found.name][0] if _is_homeless(found, before) else None))
        for found, obj in _in_file_order(sensors, flat)
    ]
    objects = {obj.name: obj for obj in scene.objects}
    writer = LogicWriter(objects, {}, partial(holder, context.collection), known)
    for (declared, _), ref in zip(entries, writer.store(entries, report), strict=True):
        if declared.name in before and before[declared.name][0] == ref.owner:
            _, ref.get().name, ref.get().start = before[declared.name]
    for ref in old:
        ref.remove()
    stored(scene).opening_comments = "\n".join(world.opening_comments)
    stored(scene).closing_comments = "\n".join(world.closing_comments)
    invalidate()


def _is_homeless(found: Declaration, before: Mapping[str, object]) -> bool:
    return found.name in before and not fields_of(found.term, Form.NODE)


def _with_notes(world: World) -> tuple[Statement, ...]:
    """A sensor keeps the comments of the line that gives it to its object."""

    def noted(fitting: Fitting) -> Fitting:
        first = [
            replace(
                s, note=Note(s.note.where, fitting.note.above, fitting.note.beside, s.note.names)
            )
            for s in fitting.sensors[:1]
        ]
        return replace(fitting, sensors=(*first, *fitting.sensors[1:]))

    return tuple(
        noted(found) if isinstance(found, Fitting) else found for found in world.statements
    )


def parse_field(scene: Scene, editor: Editor, text: str, slot: Slot, report: Report) -> Any:
    """An expression, values or a message as typed, with names turned into the editor's handles."""
    found = inventory(scene)
    things: dict[Form, dict[str, Any]] = {
        Form.NODE: {obj.name: obj for obj in scene.objects},
        Form.NAME: found.refs,
    }

    def resolve(_term: Term, inner: Slot, value: Any) -> Any:
        known = things.get(inner.form)
        if known is None or (value == AVATAR and value not in known):
            return value
        if value not in known:
            report.error(f"unknown name '{value}'{suggest(value, known)}")
        return editor.handles.of(known.get(value))

    def named(name: str) -> Term | None:
        return found.term(found.refs[name]) if name in found.refs else None

    def resolved(term: Term) -> Term:
        return rewrite(with_meanings(term, named, things[Form.NODE].__contains__), resolve)

    if slot.style is ListStyle.VALUES:
        return tuple(map(resolved, parse_values(text, report)))
    if slot.form is Form.TERMS:
        return tuple(map(resolved, parse_message(text, report)))
    return None if slot.optional and not text.strip() else resolved(parse_expression(text, report))
