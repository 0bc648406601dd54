"""Stores declarations on the objects that they belong to."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection, NodeTree, Object, Scene

from ...world.diagnostics import Report
from ...world.logic.behaviours import SELF, Behaviour
from ...world.logic.families import Sensor
from ...world.logic.rules import Declaration, Receiver
from ...world.logic.terms import Form, values
from ...world.model import Definition, Resource, World
from ...world.nodes import Node
from ...world.passes.reuse import UseScopes, is_for_each, logic_of
from ..stored.access import Owner, stored
from ..stored.anchors import anchor_item
from ..stored.callbacks import BEHAVIOUR_TYPE
from .folders import with_folders
from .items import (
    ItemRef,
    holder,
    is_local,
    new_item,
    next_order,
    require_local,
    scope_names,
    unused_name,
)
from .library import tip_of
from .term_rows import Link, encode, link_to_item, put


def store_logic(
    world: World,
    objects: Mapping[str, Object],
    carriers: Sequence[tuple[Node, Object]],
    collection: Collection,
    report: Report,
) -> None:
    """Store a flat, z-up world's logic on the objects that were built for its nodes."""
    sensors = [(sensor, obj) for node, obj in carriers for sensor in node.sensors]
    writer = LogicWriter(objects, world.resources, lambda: holder(collection))
    writer.store([*sensors, *((found, None) for found in world.declarations)], report)
    note_media_root(world, collection)


@contextmanager
def all_logic_or_none(scene: Scene) -> Iterator[None]:
    """If the block fails, the items go that it has added to the scene's objects."""
    counts = {obj: len(stored(obj).logic) for obj in scene.objects}
    try:
        yield
    except BaseException:
        for obj, count in counts.items():
            for index in reversed(range(count, len(stored(obj).logic))):
                stored(obj).logic.remove(index)
        raise


def note_media_root(world: World, collection: Collection) -> None:
    """Remember the folder at which the addresses of the world's receivers start."""
    for found in world.declarations:
        if isinstance(receiver := found.term, Receiver) and not stored(collection).model.root:
            stored(collection).model.root = _media_root(receiver, world.script(receiver))


def _media_root(receiver: Receiver, resource: Resource | None) -> str:
    if resource is None or resource.file is None:
        return ""
    depth = len(Path(receiver.address.replace("\\", "/").lstrip("/")).parts)
    return str(resource.file.parents[min(depth, len(resource.file.parents)) - 1])


def require_own_objects(
    entries: Sequence[tuple[Declaration, Owner | None]], objects: Mapping[str, Object]
) -> None:
    """A sensor or a behaviour must be stored on its own object, which a linked one cannot do."""
    for found, obj in entries:
        obj = objects.get(found.term.node) if isinstance(found.term, Behaviour) else obj
        if obj is not None and isinstance(found.term, Sensor | Behaviour):
            require_local(obj)


def store_behaviour(
    definition: Definition,
    resources: Mapping[str, Resource],
    report: Report,
    tree: NodeTree | None = None,
) -> NodeTree:
    """In a new data-block, or in place of what one holds. What keeps its name keeps its id."""
    new: Any = bpy.data.node_groups.new
    tree = tree or new(definition.name, BEHAVIOUR_TYPE)
    own, writer = stored(tree), _BehaviourWriter(resources)
    ids = {item.name: item.uid for item in own.logic if item.name}
    own.logic.clear()
    own.tip = tip_of(definition)
    carriers, logic = (
        zip(*logic_of(definition.statements), strict=True) if definition.statements else ((), ())
    )
    made = []
    for order, (folder, found) in enumerate(with_folders(logic)):
        uid = ids.get(found.name) or (found.name and unused_name(found.name, {*ids.values()}))
        made.append((new_item(tree, found.name, order, uid), found, folder))
        writer.ids[found.name] = ids[found.name] = uid
    for carrier, (ref, found, folder) in zip(carriers, made, strict=True):
        put(ref.get(), "carrier", "" if carrier in ("", SELF) else writer.word(carrier))
        writer.fill(ref, found, folder, report)
    return tree


class _Writer:
    def __init__(self, resources: Mapping[str, Resource]) -> None:
        self.resources = resources

    def fill(self, ref: ItemRef, found: Declaration, folder: str, report: Report) -> None:
        item = ref.get()
        put(item, "muted", found.muted)
        put(item, "folder", folder)
        put(item, "beside", found.note.beside)
        put(item, "above", "".join(f"{line}\n" for line in found.note.above))
        encode(item.terms, found.term, self)
        anchor_item(ref.owner, item)
        for _, slot, name in values(found.term, Form.CLIP, Form.MATERIAL):
            if name and self.link_to(slot.form, name) == Link():
                noun = "Action" if slot.form is Form.CLIP else "material"
                report.warn(f"this .blend has no {noun} '{name}'", found.note.where)

    def link_to(self, form: Form, name: str) -> Link:
        return Link((bpy.data.actions if form is Form.CLIP else bpy.data.materials).get(name))

    def find_file(self, name: str) -> str:
        resource = self.resources.get(name)
        return str(resource.file) if resource and resource.file else name


class _BehaviourWriter(_Writer):
    def __init__(self, resources: Mapping[str, Resource]) -> None:
        super().__init__(resources)
        self.ids: dict[str, str] = {}

    def word(self, name: str) -> str:
        whole, dot, part = name.rpartition(".")
        return self.ids.get(name) or self.ids.get(whole, whole) + dot + part

    def link_to(self, form: Form, name: str) -> Link:
        is_block = form in (Form.CLIP, Form.MATERIAL) and name not in self.ids
        return super().link_to(form, name) if is_block else Link(word=self.word(name))

    def find_file(self, name: str) -> str:
        return self.ids.get(name) or super().find_file(name)


class LogicWriter(_Writer):
    """Stores declarations as items. `known` has the existing items that they may also name."""

    def __init__(
        self,
        objects: Mapping[str, Object],
        resources: Mapping[str, Resource],
        spare_holder: Callable[[], Object],
        known: Mapping[str, ItemRef] | None = None,
    ) -> None:
        super().__init__(resources)
        self.objects, self.spare_holder, self.refs = objects, spare_holder, dict(known or {})
        self.blocks: dict[Form, dict[str, Any]] = {Form.BEHAVIOUR: {}, Form.COLLECTION: {}}
        self.declared: dict[str, Declaration] = {}
        self.owners: dict[str, Owner | None] = {}
        self.serves_collection = False

    def store(
        self,
        entries: Sequence[tuple[Declaration, Owner | None]],
        report: Report,
        ids: Sequence[str] = (),
    ) -> list[ItemRef]:
        """Store each declaration, on the object given with it or else on the one it concerns.

        `ids` has for each the id that it had before, if any.
        """
        self.declared = {found.name: found for found, _ in entries if found.name}
        self.owners = {found.name: obj for found, obj in entries if found.name and obj}
        require_own_objects(entries, self.objects)
        wished = (obj or self.owner(found) for found, obj in entries)
        owners = [obj if obj and is_local(obj) else self.spare_holder() for obj in wished]
        scopes, uses = scope_names(owners), UseScopes()
        repeats = Counter(name.rpartition(".")[2] for name in self.declared)
        order = next_order(bpy.data.objects)
        made: dict[ItemRef, None] = {}
        for number, ((found, _), owner) in enumerate(zip(entries, owners, strict=True)):
            # Reading qualifies a name that repeats, so such a name is stored without its scope.
            scope, _, short = found.name.rpartition(".")
            bare = scope in (owner.name, scopes.get(owner)) and repeats[short] > 1
            uid = ids[number] if ids and ItemRef(owner, ids[number]) not in made else ""
            ref = self.refs[found.name] = new_item(
                owner, short if bare else found.name, order + number, uid
            )
            made[ref] = None
            if isinstance(found.term, Behaviour):
                scope = uses.next(found.name, found.term)
                self.refs |= {scope + n: ref.member(i) for n, i in self.ids_in(found.term).items()}
        self.refs.pop("", None)
        for (folder, found), ref in zip(with_folders(d for d, _ in entries), made, strict=True):
            self.serves_collection = is_for_each(found.term)
            if isinstance(use := found.term, Behaviour):
                ids_in = self.ids_in(use)
                given = (replace(g, setting=ids_in.get(g.setting, g.setting)) for g in use.given)
                found = replace(found, term=replace(use, given=tuple(given)))
            self.fill(ref, found, folder, report)
        return list(made)

    def ids_in(self, use: Behaviour) -> dict[str, str]:
        tree: NodeTree | None = self.blocks[Form.BEHAVIOUR].get(use.behaviour)
        return {item.name: item.uid for item in stored(tree).logic if item.name} if tree else {}

    def owner(self, found: Declaration, depth: int = 0) -> Owner | None:
        """The first object that the declaration mentions, or else its model's own."""
        if found.name in self.owners or is_for_each(found.term):
            return self.owners.get(found.name)
        owner: Owner | None = None
        for _, slot, name in values(found.term, Form.NODE, Form.NAME):
            if slot.form is Form.NODE:
                owner = self.objects.get(name)
            elif name in self.declared and depth < 50:
                owner = self.owner(self.declared[name], depth + 1)
            elif name in self.refs:
                owner = self.refs[name].owner
            else:  # a member of a use that is not stored yet
                owner = self.objects.get(name.rpartition(".")[0])
            if owner is not None:
                break
        owner = owner or self.objects.get(found.name.rpartition(".")[0])
        if found.name:
            self.owners[found.name] = owner
        return owner

    def link_to(self, form: Form, name: str) -> Link:
        if self.serves_collection and name.partition(".")[0] == SELF:
            return Link(word=name)
        if form is Form.NODE:
            return Link(self.objects.get(name), word=name)
        if form is Form.NAME:
            return link_to_item(self.refs[name], name) if name in self.refs else Link(word=name)
        if form in self.blocks:
            return Link(self.blocks[form].get(name), word=name)
        return super().link_to(form, name)
