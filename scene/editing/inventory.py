"""What the panels show of a scene's logic. It is worked out again only after something changed."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ...world.diagnostics import Diagnostic, Report
from ...world.logic.families import Action, Detector, Sensor, Valued
from ...world.logic.rules import Receiver, Rule
from ...world.logic.screen import ScreenPart, Setting
from ...world.logic.terms import Term
from ..blender.journal import Journal
from ..logic.checking import check_scene, unreal_logic
from ..logic.items import ItemRef, item_kind, ordered_items
from ..logic.reading import Logic, read_logic
from ..stored.access import stored


@dataclass(frozen=True)
class Inventory:
    scene: Scene
    logic: Logic
    kinds: dict[ItemRef, type[Term]]  # of every item, in order
    problems: dict[ItemRef | None, list[Diagnostic]]  # under None, those of no item
    unreal: list[Object]
    sections: dict[str, list[ItemRef]]

    @cached_property
    def refs(self) -> dict[str, ItemRef]:
        return {name: ref for ref, name in self.logic.names.items() if name}

    @cached_property
    def objects(self) -> dict[str, Object]:
        return {obj.name: obj for obj in self.scene.objects}

    @cached_property
    def jointed(self) -> list[Object]:
        """The objects that are a mechanical joint, or stand on their parent by one of STEDEL's."""
        found = self.scene.objects
        return [obj for obj in found if obj.rigid_body_constraint or stored(obj).node.to_joint]

    def term(self, ref: ItemRef) -> Term | None:
        found = self.logic.by_item.get(ref)
        return found.term if found else None


class _Cache:
    inventory: Inventory | None = None
    is_frozen = False
    changes = 0  # of anything in the scene, moves too


def change_count() -> int:
    return _Cache.changes


def inventory(scene: Scene) -> Inventory:
    if _Cache.inventory is None or _Cache.inventory.scene != scene:
        _Cache.inventory = _take(scene)
    return _Cache.inventory


def _take(scene: Scene) -> Inventory:
    objects, report = list(scene.objects), Report()
    kinds = {ref: item_kind(item) for ref, item in ordered_items(objects)}
    logic = read_logic(scene, objects, Report()) if kinds else Logic()
    if kinds:
        check_scene(scene, logic, report)
    problems: defaultdict[ItemRef | None, list[Diagnostic]] = defaultdict(list)
    for found in report.diagnostics:
        problems[logic.items.get(found.where)].append(found)
    sections: dict[str, list[ItemRef]] = {}
    for ref, kind in kinds.items():
        sections.setdefault(section_of(kind), []).append(ref)
    return Inventory(scene, logic, kinds, dict(problems), unreal_logic(scene), sections)


def freeze(journal: Journal) -> None:
    """Until the journal is restored, what changes in the scene is a run's doing and no edit."""
    _Cache.is_frozen = True
    journal.defer(partial(setattr, _Cache, "is_frozen", False))


def is_frozen() -> bool:
    return _Cache.is_frozen


def invalidate() -> None:
    _Cache.inventory = None
    _Cache.changes += 1


@persistent  # type: ignore[untyped-decorator]
def _replaced(*_arguments: Any) -> None:
    invalidate()


@persistent  # type: ignore[untyped-decorator]
def _updated(_scene: Scene, depsgraph: Depsgraph) -> None:
    """Drop the inventory after an edit, but not after a mere move or a change made by a run."""
    _Cache.changes += 1
    if _Cache.inventory is None or _Cache.is_frozen:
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
}


def section_of(kind: type[Term]) -> str:
    """A kind that a newer Worldcue wrote is listed with the actions."""
    return next((name for name, kinds in SECTIONS.items() if issubclass(kind, kinds)), "ACTIONS")
