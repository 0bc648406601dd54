"""Stores declarations on the objects that they belong to."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import bpy
from bpy.types import Action, Collection, Material, Object

from ...world.diagnostics import Report
from ...world.logic.actions import Animate
from ...world.logic.families import Sensor
from ...world.logic.rules import Declaration, Receiver
from ...world.logic.terms import Form, values
from ...world.model import Resource, World
from ...world.nodes import Node
from ..stored.access import stored
from ..stored.anchors import anchor_item
from .items import ItemRef, holder, is_local, new_item, next_order, require_local, scope_names
from .term_rows import encode, put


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


class LogicWriter:
    """Stores declarations as items. `known` has the existing items that they may also name."""

    def __init__(
        self,
        objects: Mapping[str, Object],
        resources: Mapping[str, Resource],
        spare_holder: Callable[[], Object],
        known: Mapping[str, ItemRef] | None = None,
    ) -> None:
        self.objects, self.resources, self.spare_holder = objects, resources, spare_holder
        self.refs = dict(known or {})
        self.declared: dict[str, Declaration] = {}
        self.owners: dict[str, Object | None] = {}

    def store(
        self, entries: Sequence[tuple[Declaration, Object | None]], report: Report
    ) -> list[ItemRef]:
        """Store each declaration, on the object given with it or else on the one it concerns."""
        self.declared = {found.name: found for found, _ in entries if found.name}
        self.owners = {found.name: obj for found, obj in entries if found.name and obj}
        for obj in (obj for found, obj in entries if obj and isinstance(found.term, Sensor)):
            require_local(obj)
        wished = (obj or self.owner(found) for found, obj in entries)
        owners = [obj if obj and is_local(obj) else self.spare_holder() for obj in wished]
        scopes = scope_names(owners)
        repeats = Counter(name.rpartition(".")[2] for name in self.declared)
        order = next_order(bpy.data.objects)
        made = []
        for number, ((found, _), owner) in enumerate(zip(entries, owners, strict=True)):
            # Reading qualifies a name that repeats, so such a name is stored without its scope.
            scope, _, short = found.name.rpartition(".")
            bare = scope in (owner.name, scopes.get(owner)) and repeats[short] > 1
            made.append(new_item(owner, short if bare else found.name, order + number))
            self.refs[found.name] = made[-1]
        self.refs.pop("", None)
        for (found, _), ref in zip(entries, made, strict=True):
            self.fill(ref, found, report)
        return made

    def fill(self, ref: ItemRef, found: Declaration, report: Report) -> None:
        item = ref.get()
        put(item, "muted", found.muted)
        put(item, "beside", found.note.beside)
        put(item, "above", "".join(f"{line}\n" for line in found.note.above))
        encode(item.terms, found.term, self)
        anchor_item(ref.owner, item)
        if isinstance(found.term, Animate) and self.find_clip(found.term.clip) is None:
            report.warn(f"this .blend has no Action '{found.term.clip}'", found.note.where)
        for _, _, name in values(found.term, Form.MATERIAL):
            if name and self.find_material(name) is None:
                report.warn(f"this .blend has no material '{name}'", found.note.where)

    def owner(self, found: Declaration, depth: int = 0) -> Object | None:
        """The first object that the declaration mentions, or else its model's own."""
        if found.name in self.owners:
            return self.owners[found.name]
        owner = None
        for _, slot, name in values(found.term, Form.NODE, Form.NAME):
            if slot.form is Form.NODE:
                owner = self.objects.get(name)
            elif name in self.declared and depth < 50:
                owner = self.owner(self.declared[name], depth + 1)
            elif name in self.refs:
                owner = self.refs[name].owner
            if owner is not None:
                break
        owner = owner or self.objects.get(found.name.rpartition(".")[0])
        if found.name:
            self.owners[found.name] = owner
        return owner

    def find_node(self, name: str) -> Object | None:
        return self.objects.get(name)

    def find_item(self, name: str) -> tuple[Object | None, str]:
        ref = self.refs.get(name)
        return (ref.owner, ref.uid) if ref else (None, "")

    def find_clip(self, name: str) -> Action | None:
        return bpy.data.actions.get(name)

    def find_material(self, name: str) -> Material | None:
        return bpy.data.materials.get(name)

    def find_file(self, name: str) -> str:
        resource = self.resources.get(name)
        return str(resource.file) if resource and resource.file else name
