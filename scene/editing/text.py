"""STEDEL text into a scene whose objects and logic it may name, and the scene's logic as text."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import bpy
from bpy.types import Context, NodeTree, Object, Scene

from ...stedel.checker import check
from ...stedel.parser import parse
from ...stedel.printer import print_world
from ...world.diagnostics import Report
from ...world.logic.behaviours import Behaviour, Collection, Member
from ...world.logic.families import Sensor
from ...world.logic.rules import Declaration, Note
from ...world.logic.terms import Form, Slot, Term, fields_of, rewrite
from ...world.model import Definition, Fitting, Resource, Statement, World
from ...world.nodes import Node, walk
from ...world.passes.axes import turned
from ...world.passes.flatten import flatten
from ...world.passes.receivers import runnable
from ...world.passes.reuse import as_statement, logic_of, with_typed_uses
from ...world.passes.units import rescaled_declaration, rescaled_term
from ...world.steps import Steps
from ..blender.units import metres_per_unit
from ..exchange.conventions import to_blender
from ..exchange.importing import import_nodes
from ..logic.checking import sketch_nodes
from ..logic.folders import marked
from ..logic.items import ItemRef, holder, is_local
from ..logic.library import shipped, tip_of
from ..logic.reading import Logic, block_name, members_of, read_behaviour, read_logic
from ..logic.writing import LogicWriter, note_media_root, require_own_objects, store_behaviour
from ..objects.building import Built
from ..stored.access import Owner, stored
from ..stored.trees import all_behaviours
from .behaviours.uses import behaviour_named, complete_uses
from .inventory import invalidate


class _Checked(NamedTuple):
    """A world in the scene's terms."""

    flat: World  # its behaviours and rules for collections are as written
    sensors: list[tuple[Declaration, Object]]  # for the scene's objects
    behaviours: dict[str, Definition]
    collections: list[Collection]


def _in_scene(
    world: World, scene: Scene, logic: Logic, leaving: Container[ItemRef], report: Report
) -> _Checked:
    """Check a world that may also name the scene's objects and logic. Its own names win."""
    shared = _shared(world, scene)
    world = replace(world, statements=with_typed_uses((*world.statements, *shared), {}))
    own = flatten(world, Report())
    own_nodes = [node for node, _ in walk(own.nodes)]
    shadowed = {d.name for d in (*own.declarations, *(s for n in own_nodes for s in n.sensors))}
    shadowed |= {*own.unread, *(found.name for _, found in logic_of(world.statements))}
    staying: defaultdict[str, tuple[Declaration, ...]] = defaultdict(tuple)
    for ref, parts in logic.written.items():
        for node, found in () if ref in leaving else parts:
            staying[node] += () if found.name and found.name in shadowed else (found,)
    taken = {node.name for node in own_nodes}
    objects = {obj.name: obj for obj in scene.objects if obj.name not in taken}
    around: tuple[Statement, ...] = (*sketch_nodes(objects.values(), staying), *staying[""])
    clips = {action.name: Resource() for action in bpy.data.actions}
    resources = {**clips, **logic.resources, **world.resources}
    problems = Report()
    whole = replace(world, statements=(*world.statements, *around), resources=resources)
    check(runnable(whole, problems), problems)
    report.extend(problem for problem in problems.diagnostics if problem.where not in logic.items)
    report.raise_errors()
    whole = flatten(whole, Report(), keeps_reuse=True)
    statements = turned(whole, "z").statements
    count, factor = len(statements) - len(around), 1 / metres_per_unit(scene)
    fitted = [
        (rescaled_declaration(sensor, factor), objects[node.name])
        for node in statements[count:]
        if isinstance(node, Node)
        for sensor in _as_written(node).sensors
        if sensor.note.where not in logic.items
    ]
    kept = tuple(
        _as_written(found) if isinstance(found, Node) else found
        for found in statements[:count]
        if not (found.note.is_reused or isinstance(getattr(found, "term", None), Collection))
    )
    written = world.statements[: len(world.statements) - len(shared)]
    defined = tuple(found for found in written if isinstance(found, Definition) and found.for_self)
    upright = turned(replace(world, statements=defined), "z").statements
    return _Checked(
        to_blender(replace(whole, statements=kept, up="z"), scene),
        fitted,
        {found.name: found for found in upright if isinstance(found, Definition)},
        [found.term for _, found in logic_of(written) if isinstance(found.term, Collection)],
    )


def _as_written(node: Node) -> Node:
    sensors = tuple(sensor for sensor in node.sensors if not sensor.note.is_reused)
    return replace(node, sensors=sensors, children=tuple(map(_as_written, node.children)))


def _shared(world: World, scene: Scene) -> tuple[Statement, ...]:
    """The behaviours and collections that a world names, and that only Blender has."""
    terms = [found.term for found in world.declarations]
    used = {term.behaviour for term in terms if isinstance(term, Behaviour)}
    used -= {found.name for found in world.statements if isinstance(found, Definition)}
    served = {getattr(term, "each", "") for term in terms}
    served -= {term.collection for term in terms if isinstance(term, Collection)}
    trees = (tree for tree in all_behaviours() if block_name(tree) in used)
    defined = {n: found for n, found in shipped().items() if n in used} if used else {}
    defined |= {block_name(tree): read_behaviour(scene, tree)[0] for tree in trees}
    groups = (
        Collection(name, tuple(Member(o.name) for o in members_of(home) if o.name in scene.objects))
        for home in bpy.data.collections
        if (name := block_name(home)) in served
    )
    found: tuple[Statement, ...] = (*defined.values(), *(Declaration("", one) for one in groups))
    return turned(World(found, "z"), world.up).statements


def _writer(
    checked: _Checked,
    objects: Mapping[str, Object],
    home: bpy.types.Collection,
    known: Mapping[str, ItemRef],
    trees: Mapping[str, NodeTree],
) -> LogicWriter:
    """Makes the collections that the world declares, and the shipped behaviours that it uses."""
    writer = LogicWriter(objects, checked.flat.resources, partial(holder, home), known)
    homes = writer.blocks[Form.COLLECTION] = {block_name(c): c for c in bpy.data.collections}
    for term in checked.collections:
        wanted = {objects[member.node] for member in term.objects if member.node in objects}
        if term.collection not in homes or set(homes[term.collection].all_objects) != wanted:
            home.children.link(made := bpy.data.collections.new(term.collection))
            homes[term.collection] = made
            for obj in wanted:
                made.objects.link(obj)
    terms = (found.term for found in checked.flat.declarations)
    used = {term.behaviour for term in terms if isinstance(term, Behaviour)} - trees.keys()
    had = {block_name(tree) for tree in all_behaviours()} | shipped().keys() if used else set()
    writer.blocks[Form.BEHAVIOUR] = {**trees, **{n: behaviour_named(n) for n in used & had}}
    return writer


def _store_behaviours(
    checked: _Checked, scene: Scene, replaces: bool, report: Report
) -> dict[str, NodeTree]:
    """One that the file has already, in the same words, is used as it is."""
    had, trees = {block_name(tree): tree for tree in all_behaviours()}, {}
    for name, definition in checked.behaviours.items():
        tree = had.get(name)
        if tree is None or _printed(_definition(scene, tree)) != _printed(definition):
            tree = tree if replaces and tree and is_local(tree) else None
            tree = store_behaviour(definition, checked.flat.resources, report, tree)
            tree.use_fake_user = True
            complete_uses(tree)
        trees[name] = tree
    return trees


def _printed(definition: Definition) -> str:
    return print_world(World((replace(definition, note=Note(above=(tip_of(definition),))),)))


def import_text_world(context: Any, world: World, report: Report) -> Steps[None]:
    """Add a STEDEL file's world: its nodes as a new collection, and its logic where it belongs."""
    scene = context.scene
    logic = read_logic(scene, list(scene.objects), Report())
    checked = _in_scene(world, scene, logic, (), report)
    objects = {obj.name: obj for obj in scene.objects}

    def store(built: Built) -> None:
        report.raise_errors()
        objects.update(built.objects)
        sensors = checked.sensors + [(s, obj) for node, obj in built.nodes for s in node.sensors]
        known = {name: ref for ref, name in logic.names.items()}
        trees = _store_behaviours(checked, scene, False, report)
        writer = _writer(checked, objects, built.collection, known, trees)
        writer.store(_in_file_order(sensors, checked.flat), report)
        note_media_root(checked.flat, built.collection)
        _complete(writer)

    yield from import_nodes(context, checked.flat, report, store, context.collection)


def _complete(writer: LogicWriter) -> None:
    for tree in writer.blocks[Form.BEHAVIOUR].values():
        complete_uses(tree)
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


def _statements(logic: Logic, factor: float) -> Iterator[Statement]:
    """As the text has them: with paths as they are stored, and a comment where a folder begins."""

    def as_stored(_term: Term, slot: Slot, value: Any) -> Any:
        return logic.spellings.get(value, value) if slot.form is Form.FILE else value

    folder = ""
    for ref, found in logic.by_item.items():
        if is_local(ref.owner):
            found = replace(found, term=rescaled_term(rewrite(found.term, as_stored), factor))
            if folder != (folder := ref.get().folder):
                found = marked(found, folder)
            is_sensor = isinstance(found.term, Sensor)
            yield as_statement(logic.written[ref][0][0] if is_sensor else "", found)


def _definition(scene: Scene, tree: NodeTree) -> Definition:
    definition, logic = read_behaviour(scene, tree)
    note = Note(above=("", *definition.note.above))
    return replace(definition, statements=tuple(_statements(logic, 1)), note=note)


def logic_as_text(scene: Scene) -> str:
    """The definitions come last: those that the scene uses, and the user's own."""
    logic = read_logic(scene, list(scene.objects), Report())
    used = {getattr(found.term, "behaviour", "") for found in logic.by_item.values()}
    trees = (t for t in all_behaviours() if is_local(t) and (t.name in used or t.use_fake_user))
    statements = (
        *_statements(logic, metres_per_unit(scene)),
        *(_definition(scene, t) for t in trees),
    )
    closing = tuple(stored(scene).closing_comments.splitlines())
    opening = tuple(stored(scene).opening_comments.splitlines())
    return print_world(World(statements, "z", opening_comments=opening, closing_comments=closing))


def apply_text(context: Context, text: str, name: str, report: Report) -> None:
    """Replace the scene's logic. On any error nothing changes."""
    scene = context.scene
    assert scene is not None and context.collection is not None
    world = parse(text, name, report)
    for found in world.statements:
        if not (isinstance(found, Declaration | Fitting) or getattr(found, "for_self", False)):
            message = "only logic goes here; make objects in the viewport, or import a file"
            report.error(message, found.note.where)
    logic = read_logic(scene, list(scene.objects), Report())
    old = {ref: found for ref, found in logic.by_item.items() if is_local(ref.owner)}
    checked = _in_scene(
        replace(world, statements=_with_notes(world.statements)), scene, logic, old, report
    )
    # An item that keeps its name keeps its place, its short name and its start pose.
    before = {
        found.name: (ref.owner, ref.get().name, ref.get().start[:])
        for ref, found in old.items()
        if found.name
    }
    entries: list[tuple[Declaration, Owner | None]] = [
        (found, obj or (before[found.name][0] if _is_homeless(found, before) else None))
        for found, obj in _in_file_order(checked.sensors, checked.flat)
    ]
    objects = {obj.name: obj for obj in scene.objects}
    require_own_objects(entries, objects)
    ids = {_identity(found): ref.uid for ref, found in old.items()}
    for ref in old:
        ref.remove()
    known = {name: ref for ref, name in logic.names.items() if ref.whole not in old}
    trees = _store_behaviours(checked, scene, True, report)
    writer = _writer(checked, objects, context.collection, known, trees)
    made = writer.store(entries, report, [ids.get(_identity(found), "") for found, _ in entries])
    for (declared, _), ref in zip(entries, made, strict=True):
        if declared.name in before and before[declared.name][0] == ref.owner:
            _, ref.get().name, ref.get().start = before[declared.name]
    stored(scene).opening_comments = "\n".join(world.opening_comments)
    stored(scene).closing_comments = "\n".join(world.closing_comments)
    _complete(writer)


def _identity(found: Declaration) -> object:
    """What must stay the same for an item to keep its id, and with that its place on the map."""
    if isinstance(found.term, Behaviour):
        return found.name or (found.term.behaviour, found.term.node)
    return found.name or found.term


def _is_homeless(found: Declaration, before: Mapping[str, object]) -> bool:
    return found.name in before and not fields_of(found.term, Form.NODE)


def _with_notes(statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
    """A sensor keeps the comments of the line that gives it to its object."""

    def noted(fitting: Fitting) -> Fitting:
        first = [
            replace(
                s, note=Note(s.note.where, fitting.note.above, fitting.note.beside, s.note.names)
            )
            for s in fitting.sensors[:1]
        ]
        return replace(fitting, sensors=(*first, *fitting.sensors[1:]))

    def statement(found: Statement) -> Statement:
        if isinstance(found, Definition):
            return replace(found, statements=_with_notes(found.statements))
        return noted(found) if isinstance(found, Fitting) else found

    return tuple(map(statement, statements))
