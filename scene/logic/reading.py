"""Reads the logic that objects and behaviours hold."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Action, Material, NodeTree, Object, Scene

from ...world.diagnostics import InputError, Location, Report
from ...world.logic.behaviours import SELF, Behaviour
from ...world.logic.families import Sensor
from ...world.logic.rules import Declaration, Note, Receiver, Rule
from ...world.logic.terms import Form, Term
from ...world.model import Definition, Resource
from ...world.passes import reuse
from ...world.passes.flatten import MAX_EXPANDED, REUSED, too_many
from ...world.passes.units import rescaled_declaration
from ..blender.units import metres_per_unit
from ..stored.access import Owner, stored
from ..stored.logic import WorldcueItem, WorldcueTerm
from ..stored.versions import FORMAT_VERSION
from .items import ItemRef, is_holder, item_kind, ordered_items, text_names
from .linked_variables import variables_left_behind
from .resources import file_resource, receiver_resource
from .term_rows import Link, decode, kind_of


@dataclass(frozen=True)
class Logic:
    """Behaviours and rules for collections are written out, except in `by_item`."""

    sensors: dict[str, tuple[Declaration, ...]] = field(default_factory=dict)  # by object name
    declarations: tuple[Declaration, ...] = ()
    resources: dict[str, Resource] = field(default_factory=dict)
    clips: dict[str, Action] = field(default_factory=dict)
    materials: dict[str, Material] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)  # of files, as stored: "//door.wav"
    # Errors in the logic. They stop a run, but not an export that carries no logic.
    problems: Report = field(default_factory=Report)
    items: dict[Location, ItemRef] = field(default_factory=dict)
    names: dict[ItemRef, str] = field(default_factory=dict)  # of members too
    by_item: dict[ItemRef, Declaration] = field(default_factory=dict)
    # What each item stands for, with the name of the object if it is a sensor.
    written: dict[ItemRef, list[tuple[str, Declaration]]] = field(default_factory=dict)
    members: dict[ItemRef, Declaration] = field(default_factory=dict)  # named parts of uses


def read_logic(scene: Scene, objects: Collection[Object], report: Report) -> Logic:
    """The logic on `objects`. What reaches other objects of the scene is muted, with a warning."""
    return _SceneReader(scene, objects, report).read()


def read_behaviour(scene: Scene, tree: NodeTree) -> tuple[Definition, Logic]:
    """Its lengths are metres in every scene."""
    logic = _BehaviourReader(scene, tree).read()
    written = (entry for entries in logic.written.values() for entry in entries)
    statements = tuple(reuse.as_statement(*entry) for entry in written)
    note = Note(Location(tree.name), tuple(f"# {line}" for line in stored(tree).tip.splitlines()))
    return Definition(block_name(tree), statements, note, for_self=True), logic


def block_name(block: ID) -> str:
    """A linked block may have the name of a local one."""
    return block.name_full if block.library else block.name


def members_of(collection: bpy.types.Collection) -> list[Object]:
    """What an `Each` rule serves: a child counts as a part of its parent."""
    found = {obj for obj in collection.all_objects if not is_holder(obj)}
    return sorted((obj for obj in found if obj.parent not in found), key=lambda obj: obj.name)


class _Reader:
    def __init__(self, scene: Scene, owners: Iterable[Owner], report: Report) -> None:
        self.scene, self.report = scene, report
        self.found = ordered_items(owners)
        self.logic = Logic()
        self.remarks = Report()  # about the item being read
        self.where = Location()

    def read(self) -> Logic:
        logic, rules = self.logic, 0
        for ref, item in self.found:
            kind = item_kind(item)
            rules += kind is Rule
            title = f"rule {rules}" if kind is Rule else logic.names[ref] or _title(item)
            self.where, repeats = Location(f"{title} on {ref.owner.name}"), 1
            while self.where in logic.items:  # two of a kind, both without a name
                repeats += 1
                self.where = Location(f"{title} {repeats} on {ref.owner.name}")
            logic.items[self.where] = ref
            self.remarks = Report()
            if declaration := self.declaration(ref, item):
                logic.by_item[ref] = declaration
                logic.written[ref] = self.write_out(ref, item, declaration)
            if not item.muted:
                logic.problems.extend(self.remarks.diagnostics)
        held: defaultdict[str, list[Declaration]] = defaultdict(list)
        for node, found in (entry for entries in logic.written.values() for entry in entries):
            held[node].append(found)
        others = tuple(held.pop("", ()))
        return replace(logic, declarations=others, sensors={n: tuple(s) for n, s in held.items()})

    def declaration(self, ref: ItemRef, item: WorldcueItem) -> Declaration | None:
        try:
            if stored(ref.owner).version > FORMAT_VERSION:
                raise InputError("it was made by a newer Worldcue; update the add-on")
            term = decode(item.terms, self)
        except InputError as error:
            message = error.diagnostics[0].message
            self.report.warn(f"left out: {message}", self.where)
            self.remarks.error(message, self.where)
            return None
        note = Note(self.where, tuple(item.above.split("\n")[:-1]), item.beside)
        return Declaration(self.logic.names[ref], term, item.muted, note)

    def write_out(
        self, ref: ItemRef, item: WorldcueItem, found: Declaration
    ) -> list[tuple[str, Declaration]]:
        raise NotImplementedError

    def name_of(self, form: Form, link: Link) -> str:
        block = link.block
        if form is Form.CLIP:
            start, end = block.frame_range[:]
            seconds = (end - start) * self.scene.render.fps_base / self.scene.render.fps
            self.logic.resources[block.name] = Resource(seconds=seconds)
            self.logic.clips[block.name] = block
        elif form is Form.MATERIAL:
            self.logic.materials[block.name] = block
        return str(block.name)

    def file_name(self, path: str, row: WorldcueTerm) -> str:
        owner: Any = row.id_data
        library = (owner.override_library.reference if owner.override_library else owner).library
        # A typed name without Blender's "//" means the same: beside the .blend.
        file = Path(*(bpy.path.abspath(part, library=library) for part in ("//", path)))
        resource = file_resource(kind_of(row), file, self.remarks, self.where)
        self.logic.resources[str(file)], self.logic.spellings[str(file)] = resource, path
        return str(file)


def _title(item: WorldcueItem) -> str:
    tree = item.terms[0].behaviour if item_kind(item) is Behaviour else None
    return str(tree.name) if tree else item_kind(item).label.lower()


class _BehaviourReader(_Reader):
    """In a definition, a reference is a word: `Self`, or the id of one of its items."""

    def __init__(self, scene: Scene, tree: NodeTree) -> None:
        super().__init__(scene, [tree], Report())
        self.logic.names.update((ref, item.name) for ref, item in self.found)
        self.words: dict[str, str] = {item.uid: item.name for _, item in self.found if item.name}

    def write_out(
        self, ref: ItemRef, item: WorldcueItem, found: Declaration
    ) -> list[tuple[str, Declaration]]:
        is_sensor = isinstance(found.term, Sensor)
        return [(self.meaning(item.carrier or SELF) if is_sensor else "", found)]

    def meaning(self, word: str) -> str:
        whole, dot, part = word.rpartition(".")
        return self.words.get(word) or self.words.get(whole, whole) + dot + part

    def name_of(self, form: Form, link: Link) -> str:
        return super().name_of(form, link) if link.block else self.meaning(link.word)

    def file_name(self, path: str, row: WorldcueTerm) -> str:
        is_setting = path in self.words or path in self.words.values()
        return self.meaning(path) if is_setting else super().file_name(path, row)


class _SceneReader(_Reader):
    def __init__(self, scene: Scene, objects: Collection[Object], report: Report) -> None:
        self.present, self.wanted = set(scene.objects), set(objects)
        super().__init__(scene, self.present, report)
        self.overrides = {
            (found.reference, root): obj
            for obj in scene.objects
            if (found := obj.override_library) is not None
            for root in (None, found.hierarchy_root)
        }
        self.root: ID | None = None  # of the library override whose item is being read
        self.reaches_out = self.serves_collection = False
        self.behaviours: dict[NodeTree, tuple[Definition, Logic]] = {}
        self.scopes: dict[ItemRef, str] = {}  # of the uses
        self.sensed: set[str] = set()
        self.stand_ins = variables_left_behind(self.present, self.wanted)
        for ref in dict.fromkeys(self.stand_ins.values()):
            if isinstance(ref.owner, Object) and ref.owner not in self.present:
                self.found.insert(0, (ref, ref.get()))
                self.wanted.add(ref.owner)
        self.members_of = cache(members_of)
        self.is_too_large = self.refuse_too_large()
        members = {} if self.is_too_large else self.name_members()
        self.logic.names.update(text_names(self.found, set(members.values())) | members)

    def refuse_too_large(self) -> bool:
        """Before anything is written out. A stored row is one term."""
        rows_of = cache(lambda tree: sum(len(item.terms) for item in stored(tree).logic))
        total = 0
        for ref, item in self.found:
            kind = item_kind(item)
            if kind is Behaviour and (tree := item.terms[0].behaviour):
                total += rows_of(tree)
            elif kind is Rule and (served := item.terms[0].each):
                total += len(item.terms) * len(self.members_of(served))
            if total > MAX_EXPANDED:
                self.logic.problems.extend(too_many(Location(ref.owner.name), REUSED).diagnostics)
                return True
        return False

    def name_members(self) -> dict[ItemRef, str]:
        """Before anything is read, since a rule may name a part of a use that comes later."""
        scopes, names = reuse.UseScopes(), dict[ItemRef, str]()
        uses = [(ref, item) for ref, item in self.found if item_kind(item) is Behaviour]
        own = text_names([(ref, item) for ref, item in uses if item.name], set())
        for ref, item in uses:
            if (tree := item.terms[0].behaviour) is not None:
                definition, inner = self.behaviour(tree)
                use = Behaviour(definition.name, ref.owner.name)
                scope = self.scopes[ref] = scopes.next(own.get(ref, ""), use)
                settings = reuse.settings_of(definition)
                parts = ((r, name) for r, name in inner.names.items() if name not in settings)
                names |= {ref.member(part.uid): scope + name for part, name in parts if name}
        return names

    def behaviour(self, tree: NodeTree) -> tuple[Definition, Logic]:
        if tree not in self.behaviours:
            _, inner = self.behaviours[tree] = read_behaviour(self.scene, tree)
            self.logic.resources.update(inner.resources)
            self.logic.clips.update(inner.clips)
            self.logic.materials.update(inner.materials)
        return self.behaviours[tree]

    def declaration(self, ref: ItemRef, item: WorldcueItem) -> Declaration | None:
        if ref.owner not in self.wanted:
            return None
        self.reaches_out = False
        self.serves_collection = item_kind(item) is Rule and bool(item.terms[0].each)
        self.root = getattr(ref.owner.override_library, "hierarchy_root", None)
        if (found := super().declaration(ref, item)) is None:
            return None
        if self.reaches_out and not item.muted:
            self.report.warn("muted, since it needs an object that is not exported", self.where)
        term = self.completed(ref, item, found.term)
        return replace(found, term=term, muted=found.muted or self.reaches_out)

    def completed(self, ref: ItemRef, item: WorldcueItem, term: Term) -> Term:
        if isinstance(term, Receiver) and isinstance(owner := ref.owner, Object):
            term = Receiver(term.url, term.node or ("" if is_holder(owner) else owner.name))
            resource = receiver_resource(self.scene, owner, term, self.remarks, self.where)
            self.logic.resources[term.key] = resource
        elif isinstance(term, Behaviour) and ref in self.scopes:
            # A value outlives its setting until the use is next edited.
            _, inner = self.behaviour(item.terms[0].behaviour)
            declared = {part.uid: found for part, found in inner.by_item.items()}
            given = (
                replace(one, setting=declared[one.setting].name)
                for one in term.given
                if one.setting in declared and type(declared[one.setting].term) is type(one.value)
            )
            term = replace(term, given=tuple(given))
        return term

    def write_out(
        self, ref: ItemRef, item: WorldcueItem, found: Declaration
    ) -> list[tuple[str, Declaration]]:
        if self.is_too_large and reuse.is_reuse(found.term):
            return []
        if isinstance(found.term, Behaviour):
            return self.use(ref, item.terms[0].behaviour, found)
        if isinstance(found.term, Rule) and found.term.each:
            members = self.members_of(item.terms[0].each) if self.serves_collection else []
            names = [obj.name for obj in map(self.overridden, members) if obj in self.wanted]
            if self.serves_collection and not names:
                self.remarks.warn(f"'{found.term.each}' has no object here", self.where)
            return list(reuse.logic_of(reuse.write_out_each(found, names, self.sensed)))
        return [(ref.owner.name if isinstance(found.term, Sensor) else "", found)]

    def use(
        self, ref: ItemRef, tree: NodeTree | None, found: Declaration
    ) -> list[tuple[str, Declaration]]:
        if tree is None:
            self.remarks.error("its behaviour has been deleted", self.where)
            return []
        (definition, inner), unit = self.behaviour(tree), metres_per_unit(self.scene)
        for problem in inner.problems.diagnostics:
            self.remarks.extend([replace(problem, where=self.where)])
        in_metres = rescaled_declaration(found, unit)
        written = reuse.write_out_use(in_metres, definition, self.scopes[ref], self.remarks)
        noted = partial(Note, self.where, is_reused=True)
        logic = [
            (
                node,
                replace(rescaled_declaration(part, 1 / unit), note=noted(beside=part.note.beside)),
            )
            for node, part in reuse.logic_of(written)
        ]
        ids = {self.scopes[ref] + name: part.uid for part, name in inner.names.items()}
        self.logic.members.update((ref.member(ids[d.name]), d) for _, d in logic if d.name)
        return logic

    def overridden(self, obj: Object) -> Object:
        """The scene's object that a pointer means: an override's logic points at originals."""
        if self.root is None:
            return obj
        return self.overrides.get((obj, self.root)) or self.overrides.get((obj, None), obj)

    def reach(self, obj: Object) -> Object:
        if (obj := self.overridden(obj)) not in self.present:
            self.remarks.error(f"the object '{obj.name}' is not in the scene", self.where)
        elif obj not in self.wanted:
            self.reaches_out = True
        return obj

    def name_of(self, form: Form, link: Link) -> str:
        if link.block is None:
            is_member = self.serves_collection and link.word.partition(".")[0] == SELF
            return link.word if is_member else self.lost(link.word)
        if form is Form.NODE:
            return self.reach(link.block).name
        if form is Form.NAME:
            if stand_in := self.stand_ins.get(ItemRef(link.block, link.uid)):
                self.reaches_out |= stand_in.owner not in self.wanted
                return self.logic.names[stand_in]
            ref = ItemRef(self.reach(link.block), link.uid)
            if ref in self.logic.names:
                return self.logic.names[ref]
            item = ref.find()
            return str(item.name) if item else self.lost(link.word)
        is_ours = form in (Form.BEHAVIOUR, Form.COLLECTION)
        return block_name(link.block) if is_ours else super().name_of(form, link)

    def lost(self, name: str) -> str:
        if name.partition(".")[0] == SELF:
            self.remarks.error("'Self' needs a collection in 'For Each In'", self.where)
        elif name:
            self.remarks.error(f"'{name}' has been deleted; choose another", self.where)
        return name
