"""Reads the logic that objects hold."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Action, Material, Object, Scene

from ...world.diagnostics import InputError, Location, Report
from ...world.logic.families import Sensor
from ...world.logic.rules import Declaration, Note, Receiver, Rule
from ...world.model import Resource
from ..stored.access import stored
from ..stored.logic import WorldcueItem, WorldcueTerm
from ..stored.versions import FORMAT_VERSION
from .items import ItemRef, item_kind, ordered_items, text_names
from .resources import file_resource, receiver_resource
from .term_rows import decode, kind_of


@dataclass(frozen=True)
class Logic:
    sensors: dict[str, tuple[Declaration, ...]] = field(default_factory=dict)  # by object name
    declarations: tuple[Declaration, ...] = ()
    resources: dict[str, Resource] = field(default_factory=dict)
    clips: dict[str, Action] = field(default_factory=dict)
    materials: dict[str, Material] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)  # of files, as stored: "//door.wav"
    # Errors in the logic. They stop a run, but not an export that carries no logic.
    problems: Report = field(default_factory=Report)
    items: dict[Location, ItemRef] = field(default_factory=dict)
    names: dict[ItemRef, str] = field(default_factory=dict)
    by_item: dict[ItemRef, Declaration] = field(default_factory=dict)


def read_logic(scene: Scene, objects: Collection[Object], report: Report) -> Logic:
    """The logic on `objects`. What reaches other objects of the scene is muted, with a warning."""
    return _LogicReader(scene, objects, report).read()


class _LogicReader:
    def __init__(self, scene: Scene, objects: Collection[Object], report: Report) -> None:
        self.scene, self.report = scene, report
        self.present = set(scene.objects)
        self.wanted = set(objects)
        self.overrides = {
            (found.reference, root): obj
            for obj in scene.objects
            if (found := obj.override_library) is not None
            for root in (None, found.hierarchy_root)
        }
        self.root: ID | None = None  # of the library override whose item is being read
        self.found = ordered_items(self.present)
        self.logic = Logic(names=text_names(self.found))
        self.remarks = Report()  # about the item being read
        self.where = Location()
        self.reaches_out = False

    def read(self) -> Logic:
        sensors: defaultdict[str, list[Declaration]] = defaultdict(list)
        others: list[Declaration] = []
        rules = 0
        for ref, item in self.found:
            kind = item_kind(item)
            rules += kind is Rule
            title = f"rule {rules}" if kind is Rule else self.logic.names[ref] or kind.label.lower()
            self.where = Location(f"{title} on {ref.owner.name}")
            while self.where in self.logic.items:  # two of a kind, both without a name
                self.where = Location(f"another {self.where.file}")
            self.logic.items[self.where] = ref
            if ref.owner in self.wanted and (declaration := self.declaration(ref, item)):
                self.logic.by_item[ref] = declaration
                (sensors[ref.owner.name] if issubclass(kind, Sensor) else others).append(
                    declaration
                )
        self.logic.sensors.update((name, tuple(found)) for name, found in sensors.items())
        return Logic(**{**vars(self.logic), "declarations": tuple(others)})

    def declaration(self, ref: ItemRef, item: WorldcueItem) -> Declaration | None:
        self.remarks, self.reaches_out = Report(), False
        self.root = getattr(ref.owner.override_library, "hierarchy_root", None)
        try:
            if stored(ref.owner).version > FORMAT_VERSION:
                raise InputError("it was made by a newer Worldcue; update the add-on")
            term = decode(item.terms, self)
        except InputError as error:
            message = error.diagnostics[0].message
            self.report.warn(f"left out: {message}", self.where)
            if not item.muted:
                self.logic.problems.error(message, self.where)
            return None
        if isinstance(term, Receiver):
            term = Receiver(term.url, term.node or ("" if is_holder(ref) else ref.owner.name))
            resource = receiver_resource(self.scene, ref.owner, term, self.remarks, self.where)
            self.logic.resources[term.key] = resource
        if not item.muted:
            self.logic.problems.extend(self.remarks.diagnostics)
        if self.reaches_out and not item.muted:
            self.report.warn("muted, since it needs an object that is not exported", self.where)
        above = tuple(item.above.split("\n")[:-1])
        note = Note(self.where, above, item.beside)
        return Declaration(self.logic.names[ref], term, item.muted or self.reaches_out, note)

    def reach(self, obj: Object) -> Object:
        """The scene's object that a pointer means: an override's logic points at originals."""
        if self.root is not None:
            obj = self.overrides.get((obj, self.root)) or self.overrides.get((obj, None), obj)
        if obj not in self.present:
            self.remarks.error(f"the object '{obj.name}' is not in the scene", self.where)
        elif obj not in self.wanted:
            self.reaches_out = True
        return obj

    def node_name(self, obj: Object) -> str:
        return self.reach(obj).name

    def item_name(self, owner: Object, uid: str) -> str:
        owner = self.reach(owner)
        ref = ItemRef(owner, uid)
        if ref in self.logic.names:
            return self.logic.names[ref]
        item = ref.find()
        return str(item.name) if item else ""

    def clip_name(self, action: Action) -> str:
        start, end = action.frame_range[:]
        seconds = (end - start) * self.scene.render.fps_base / self.scene.render.fps
        self.logic.resources[action.name] = Resource(seconds=seconds)
        self.logic.clips[action.name] = action
        return action.name

    def material_name(self, material: Material) -> str:
        self.logic.materials[material.name] = material
        return material.name

    def file_name(self, path: str, row: WorldcueTerm) -> str:
        owner: Any = row.id_data
        library = (owner.override_library.reference if owner.override_library else owner).library
        # A typed name without Blender's "//" means the same: beside the .blend.
        file = Path(*(bpy.path.abspath(part, library=library) for part in ("//", path)))
        resource = file_resource(kind_of(row), file, self.remarks, self.where)
        self.logic.resources[str(file)], self.logic.spellings[str(file)] = resource, path
        return str(file)


def is_holder(ref: ItemRef) -> bool:
    return bool(stored(ref.owner).is_holder)
