"""What the panels show of a scene's logic. It is worked out again only after something changed."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, NodeTree, Object, Scene

from ...world.diagnostics import Diagnostic, Report, Severity
from ...world.logic.behaviours import SELF, Behaviour, BehaviourSetting, ChosenSetting
from ...world.logic.families import Action, Detector, Sensor, Valued
from ...world.logic.rules import Receiver, Rule
from ...world.logic.screen import ScreenPart, Setting
from ...world.logic.terms import Form, Term
from ...world.passes.reuse import constants_of, is_for_each
from ..blender.journal import Journal
from ..logic.checking import check_behaviour, check_scene, unreal_logic
from ..logic.items import ItemRef, item_kind, ordered_items
from ..logic.reading import Logic, read_behaviour, read_logic
from ..stored.access import Owner, stored
from ..stored.interface import interface
from ..stored.trees import all_behaviours


@dataclass(frozen=True)
class Inventory:
    """Of a scene, or of one behaviour."""

    scene: Scene
    logic: Logic
    kinds: dict[ItemRef, type[Term]]  # of every item, in order, and then of every member
    problems: dict[ItemRef | None, list[Diagnostic]]  # under None, those of no item
    unreal: list[Object]
    sections: dict[str, list[ItemRef]]
    behaviour: NodeTree | None = None

    @cached_property
    def refs(self) -> dict[str, ItemRef]:
        return {name: ref for ref, name in self.logic.names.items() if name and ref in self.kinds}

    @cached_property
    def by_key(self) -> dict[str, ItemRef]:
        return {ref.key: ref for listed in self.sections.values() for ref in listed}

    @cached_property
    def objects(self) -> dict[str, Object]:
        return {} if self.behaviour else {obj.name: obj for obj in self.scene.objects}

    @cached_property
    def carriers(self) -> dict[str, str]:
        """The name of each sensor's object."""
        return {one.name: node for node, held in self.logic.sensors.items() for one in held}

    @property
    def owners(self) -> list[Owner]:
        return [self.behaviour] if self.behaviour else list(self.scene.objects)

    @cached_property
    def folders(self) -> list[str]:
        return sorted({item.folder for _, item in ordered_items(self.owners)} - {""})

    def words(self, ref: ItemRef) -> dict[Form, dict[str, str]]:
        """What an item can name without a pointer, each with the word that is stored for it."""
        if not (self.behaviour or is_for_each(self.term(ref))):
            return {}
        words: defaultdict[Form, dict[str, str]] = defaultdict(dict)
        words[Form.NODE][SELF] = SELF
        words[Form.NAME] = {name: name for name in (f"{SELF}.name", f"{SELF}.number")}
        for own in self.sections.get("SETTINGS", ()):
            name, setting = self.logic.names[own], self.term(own)
            if isinstance(setting, ChosenSetting):
                words[setting.slot.form][name] = own.uid
            elif isinstance(setting, BehaviourSetting):
                parts = constants_of(name, setting)
                words[Form.NAME] |= {part: own.uid + part.removeprefix(name) for part in parts}
        return words

    def errors(self, ref: ItemRef) -> list[Diagnostic]:
        return [found for found in self.problems.get(ref, ()) if found.severity is Severity.ERROR]

    @cached_property
    def jointed(self) -> list[Object]:
        """The objects that are a mechanical joint, or stand on their parent by one of STEDEL's."""
        found = self.scene.objects
        return [obj for obj in found if obj.rigid_body_constraint or stored(obj).node.to_joint]

    def term(self, ref: ItemRef) -> Term | None:
        found = self.logic.by_item.get(ref) or self.logic.members.get(ref)
        return found.term if found else None


class _Cache:
    inventory: Inventory | None = None
    behaviour: Inventory | None = None  # the one that is open
    is_frozen = False
    changes = 0  # of anything in the scene, moves too


def change_count() -> int:
    return _Cache.changes


def inventory(scene: Scene) -> Inventory:
    if _Cache.inventory is None or _Cache.inventory.scene != scene:
        _Cache.inventory = _take(scene)
    return _Cache.inventory


def open_behaviour() -> NodeTree | None:
    """A run shows the scene's logic, whatever is open."""
    uid = 0 if _Cache.is_frozen else interface(bpy.context).open_behaviour
    return next((t for t in all_behaviours() if t.session_uid == uid), None) if uid else None


def edited(scene: Scene) -> Inventory:
    """What the lists and the map show: the behaviour that is open, or else the scene."""
    if (tree := open_behaviour()) is None:
        return inventory(scene)
    if _Cache.behaviour is None or _Cache.behaviour.behaviour != tree:
        (definition, logic), report = read_behaviour(scene, tree), Report()
        check_behaviour(definition, logic, report)
        _Cache.behaviour = _sorted(scene, logic, report, tree)
    return _Cache.behaviour


def _take(scene: Scene) -> Inventory:
    objects, report = list(scene.objects), Report()
    has_logic = any(stored(obj).logic for obj in objects)
    logic = read_logic(scene, objects, Report()) if has_logic else Logic()
    if has_logic:
        check_scene(scene, logic, report)
    return _sorted(scene, logic, report, None)


def _sorted(scene: Scene, logic: Logic, report: Report, tree: NodeTree | None) -> Inventory:
    kinds = {ref: item_kind(item) for ref, item in ordered_items([tree] if tree else scene.objects)}
    problems: defaultdict[ItemRef | None, list[Diagnostic]] = defaultdict(list)
    for found in report.diagnostics:
        problems[logic.items.get(found.where)].append(found)
    sections: dict[str, list[ItemRef]] = {}
    for ref, kind in kinds.items():
        sections.setdefault(section_of(kind), []).append(ref)
    kinds |= {ref: type(found.term) for ref, found in logic.members.items()}
    unreal = [] if tree else unreal_logic(scene)
    return Inventory(scene, logic, kinds, dict(problems), unreal, sections, tree)


def freeze(journal: Journal) -> None:
    """Until the journal is restored, what changes in the scene is a run's doing and no edit."""
    if not _Cache.is_frozen:
        _Cache.is_frozen = True
        journal.defer(_thaw)


def _thaw() -> None:
    _Cache.is_frozen = False
    invalidate()  # it may hold objects that only the run had


def is_frozen() -> bool:
    return _Cache.is_frozen


def invalidate() -> None:
    _Cache.inventory = _Cache.behaviour = None
    _Cache.changes += 1


@persistent  # type: ignore[untyped-decorator]
def _replaced(*_arguments: Any) -> None:
    invalidate()


@persistent  # type: ignore[untyped-decorator]
def _updated(_scene: Scene, depsgraph: Depsgraph) -> None:
    """Drop the inventory after an edit, but not after a mere move or a change made by a run."""
    _Cache.changes += 1
    if not (_Cache.inventory or _Cache.behaviour) or _Cache.is_frozen:
        return
    regrouped = depsgraph.id_type_updated("COLLECTION") or depsgraph.id_type_updated("SCENE")
    if regrouped or not any(update.is_updated_transform for update in depsgraph.updates):
        invalidate()


_HANDLERS = {
    "undo_post": _replaced,
    "redo_post": _replaced,
    "load_post": _replaced,
    "depsgraph_update_post": _updated,
}


def register() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    invalidate()
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)


SECTIONS: dict[str, tuple[type[Term], ...]] = {
    "RULES": (Rule,),
    "ACTIONS": (Action,),
    "SENSORS": (Sensor, Detector),
    "VARIABLES": (Valued,),
    "SCREEN": (ScreenPart, Setting),
    "RECEIVERS": (Receiver,),
    "BEHAVIOURS": (Behaviour,),
    "SETTINGS": (BehaviourSetting,),
}


def section_of(kind: type[Term]) -> str:
    """A kind that a newer Worldcue wrote is listed with the actions."""
    return next((name for name, kinds in SECTIONS.items() if issubclass(kind, kinds)), "ACTIONS")
