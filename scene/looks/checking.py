"""Warns of a change of looks that would show nothing."""

from collections.abc import Iterable, Mapping
from typing import Any

from bpy.types import Scene

from ...world.diagnostics import Location, Report
from ...world.logic.actions import Change, Dress, Paint, Quality
from ...world.logic.rules import Declaration
from ...world.logic.screen import Write
from ...world.logic.sensors import Video
from ...world.logic.terms import descend
from .geometry_nodes import shown_materials
from .sockets import COLOR, Aspect
from .writing import can_show


def warn_of_unseen_looks(scene: Scene, declarations: Iterable[Declaration], report: Report) -> None:
    wanted = dict.fromkeys(
        (term.node, term.quality if isinstance(term, Change) else COLOR, found.note.where)
        for found in declarations
        if not found.muted
        for term in descend(found.term)
        if isinstance(term, Paint | Change)
    )
    objects = {obj.name: obj for obj in scene.objects} if wanted else {}
    for name, aspect, where in wanted:
        if name in objects and (reason := _why_unseen(objects[name], aspect)):
            what = "painting" if aspect == COLOR else f"changing the {aspect} of"
            report.warn(f"{what} '{name}' shows nothing: {reason}", where)


def warn_of_unseen_swaps(
    scene: Scene,
    declarations: Iterable[Declaration],
    sensors: Mapping[str, Iterable[Declaration]],
    report: Report,
) -> None:
    """Of `Write`, `Dress` and films."""
    wanted: list[tuple[str, type, Location]] = [
        (term.node, type(term), found.note.where)
        for found in declarations
        if not found.muted
        for term in descend(found.term)
        if isinstance(term, Write | Dress)
    ]
    wanted += [
        (name, Video, found.note.where)
        for name, own in sensors.items()
        for found in own
        if isinstance(found.term, Video) and not found.muted
    ]
    objects = {obj.name: obj for obj in scene.objects} if wanted else {}
    for name, kind, where in dict.fromkeys(wanted):
        if name in objects and (reason := _why_unswapped(objects[name], kind)):
            what = {Write: "writing on", Dress: "dressing", Video: "a film on"}[kind]
            report.warn(f"{what} '{name}' shows nothing: {reason}", where)


def _why_unswapped(obj: Any, kind: type) -> str:
    if kind is Write and obj.type != "FONT":
        return "it is no text object"
    parts = (obj, *(obj.children_recursive if kind is Dress else ()))
    wearers = [part for part in parts if hasattr(part.data, "materials")]
    if not wearers and any(part.instance_collection for part in parts):
        return "it is a collection instance; make it real, and name one of its objects"
    if not wearers:
        return "it has no surface"
    is_linked = all(part.library is not None for part in wearers)
    return "it is linked; make a library override of it" if is_linked else ""


def _why_unseen(obj: Any, aspect: Aspect) -> str:
    if obj.type == "LIGHT":
        return "" if aspect in (COLOR, Quality.POWER) else "a light has only a colour and a power"
    if aspect == Quality.POWER:
        return "it is no light"
    if obj.instance_type == "COLLECTION" and obj.instance_collection:
        return "it is a collection instance; make it real, and name one of its objects"
    if not hasattr(obj.data, "materials"):
        return "it has no material or light"
    if obj.library is not None:
        return "it is linked; make a library override of it"
    materials: list[Any] = shown_materials(obj)
    if materials and not any(found is None or can_show(found, aspect) for found in materials):
        return f"no shader of its material '{materials[0].name}' has such a setting"
    return ""
