"""Decides which objects are there in a run or an export, from Blender's many ways of hiding.

An object is there if both the viewport and a render show it. A rigid body that is hidden stays
solid, as in Blender's own simulation, unless a rule shows or spawns it, or its collection is
excluded.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

import bpy
from bpy.types import Action, Collection, LayerCollection, Object, ViewLayer

from ...world.diagnostics import Location, Report
from ...world.logic.actions import Animate, Show
from ...world.logic.characters import Spawn
from ...world.logic.terms import descend
from ...world.nodes import Presence, Role
from ..blender.compat import action_curves
from ..blender.modifiers import cutters_of
from ..logic.reading import Logic
from ..stored.access import stored
from .bodies import is_part
from .scatter import is_repeated

HIDING = ("hide_viewport", "hide_render")
HIDDEN_ON_IMPORT = ("MESH", "LIGHT")  # the kinds of imported object that a render shows
_DRAWING_NOTHING = ("EMPTY", "CAMERA", "ARMATURE", "LATTICE", "SPEAKER", "LIGHT_PROBE")
_SEE_THROUGH = ("WIRE", "BOUNDS")


class Sight(Enum):
    SHOWN = auto()
    HIDDEN = auto()
    SOLID_ONLY = auto()
    IN_COPIES = auto()  # hidden along with an original of `Spawn`'s above it


class Visibility:
    """With `follows_keys`, keys on an object's visibility are left for the run to follow."""

    def __init__(self, layer: ViewLayer, logic: Logic, follows_keys: bool, report: Report) -> None:
        self._report, self._sensors = report, logic.sensors
        live = (found.term for found in logic.declarations if not found.muted)
        terms = [term for whole in live for term in descend(whole)]
        self._spawned = {term.node for term in terms if isinstance(term, Spawn)}
        self._revealed = self._spawned | {term.node for term in terms if isinstance(term, Show)}
        self._clips: dict[str, list[Action]] = {}
        for term in terms:
            if isinstance(term, Animate) and term.clip in logic.clips:
                self._clips.setdefault(term.node, []).append(logic.clips[term.clip])
        self._follows_keys = follows_keys
        self._included = set(layer.objects)
        self._disabled = {obj for obj in bpy.data.objects if obj.hide_viewport}
        self._in_viewport = set(shown_members(layer.layer_collection, "hide_viewport"))
        self._in_viewport -= {obj for obj in self._in_viewport if obj.hide_get(view_layer=layer)}
        self._in_render = set(shown_members(layer.layer_collection, "hide_render"))
        self._cutters = set(cutters_of(layer.id_data.objects))  # type: ignore[union-attr]

    def of(self, obj: Object) -> Sight:
        """Of an object of the scene itself."""
        sight, above = self._own_sight(obj), obj.parent
        if sight is not Sight.HIDDEN or obj.name in self._revealed or obj in self._cutters:
            return sight
        while above is not None and above.name not in self._spawned:
            above = above.parent
        return Sight.IN_COPIES if above and self._own_sight(above) is Sight.HIDDEN else sight

    def _own_sight(self, obj: Object) -> Sight:
        if obj not in self._included:
            if obj.rigid_body is not None and not self._is_revealed(obj):
                self._warn(obj, "its collection is excluded, so it is left out of the physics too")
            return Sight.HIDDEN
        sight = self._sight(obj, obj in self._in_viewport, obj in self._in_render, self._cutters)
        is_in_view = obj in self._in_viewport and obj not in self._disabled
        if sight is Sight.HIDDEN and is_in_view and not self._is_revealed(obj):
            if self._sensors.get(obj.name):
                message = (
                    "it is disabled in renders, so it is hidden and its sensors notice nothing; "
                    "for an unseen target, set its Role to Solid Only"
                )
                self._warn(obj, message)
            elif obj in self._cutters and not obj.hide_render and obj in self._in_render:
                self._warn(obj, "this Boolean cutter is left out, though a render would show it")
        return sight

    def of_members(self, collection: Collection) -> dict[Object, Sight]:
        """Of the objects that an instance of the collection shows."""
        in_viewport, in_render = (set(shown_members(collection, flag)) for flag in HIDING)
        cutters = set(cutters_of(collection.all_objects)) | self._cutters
        return {
            obj: self._sight(obj, obj in in_viewport, obj in in_render, cutters)
            for obj in collection.all_objects
        }

    def keyed(self, obj: Object) -> tuple[str, ...]:
        """The object's visibility properties that keys or drivers change during a run."""
        animation, clips = obj.animation_data, self._clips.get(obj.name, ())
        if not self._follows_keys or (animation is None and not clips):
            return ()
        curves = [
            c for action in (*_playing(animation), *clips) for c in action_curves(action, obj)
        ]
        curves += animation.drivers if animation else ()
        paths = {curve.data_path for curve in curves if not curve.mute}
        return tuple(path for path in HIDING if path in paths)

    def _sight(
        self, obj: Object, in_viewport: bool, in_render: bool, cutters: set[Object]
    ) -> Sight:
        if stored(obj).node.role == Role.COLLIDER.name:
            return Sight.SOLID_ONLY
        if is_hidden_by_file(obj):  # its At Start says so, and Show on a parent must bring it back
            return Sight.SHOWN
        keyed = self.keyed(obj)
        in_viewport &= "hide_viewport" in keyed or obj not in self._disabled
        in_render &= "hide_render" in keyed or not obj.hide_render
        if obj.rigid_body is None and obj in cutters and obj.display_type in _SEE_THROUGH:
            return Sight.HIDDEN
        if obj.hide_render and not keyed and (obj.display_type == "WIRE" or is_part(obj)):
            return Sight.SOLID_ONLY  # as artists mark a collision shape
        if in_viewport and (_renders(obj, in_render) or _draws_nothing(obj)):
            return Sight.SHOWN
        stays_solid = obj.rigid_body is not None and not self._is_revealed(obj)
        return Sight.SOLID_ONLY if stays_solid else Sight.HIDDEN

    def _is_revealed(self, obj: Object | None) -> bool:
        """Whether a rule shows the object or one above it."""
        while obj is not None and obj.name not in self._revealed:
            obj = obj.parent
        return obj is not None

    def _warn(self, obj: Object, message: str) -> None:
        self._report.warn(message, Location(obj.name))


def shown_members(home: Collection | LayerCollection, flag: str) -> Iterator[Object]:
    """The objects that a collection or its children show, where `flag` hides a collection."""
    collection = home.collection if isinstance(home, LayerCollection) else home
    assert collection is not None
    if not (getattr(collection, flag) or getattr(home, flag, False)):
        if not getattr(home, "exclude", False):
            yield from collection.objects
        for child in home.children:
            yield from shown_members(child, flag)


def in_shown_collections(layer: ViewLayer) -> set[Object]:
    """The objects that their collections show both in the viewport and in renders."""
    return set.intersection(*(set(shown_members(layer.layer_collection, flag)) for flag in HIDING))


def is_hidden_by_file(obj: Object) -> bool:
    """Whether an import hid it, because its node or one above that starts hidden."""
    above: Object | None = obj if stored(obj).node.order and obj.type in HIDDEN_ON_IMPORT else None
    while above is not None and stored(above).node.presence == Presence.SHOWN.name:
        above = above.parent
    return above is not None


def _renders(obj: Object, is_enabled: bool) -> bool:
    return is_enabled and not is_repeated(obj) and (obj.visible_camera or obj.type == "LIGHT")


def _draws_nothing(obj: Any) -> bool:
    is_line = obj.type == "CURVE" and not (
        obj.modifiers or obj.data.bevel_depth or obj.data.extrude
    )
    is_line = is_line and obj.data.dimensions == "3D" and obj.data.bevel_object is None
    return bool(is_line or (obj.type in _DRAWING_NOTHING and not obj.is_instancer))


def _playing(animation: Any) -> Iterator[Action]:
    if animation is not None:
        tracks = (track for track in animation.nla_tracks if not track.mute)
        actions = (animation.action, *(s.action for t in tracks for s in t.strips if not s.mute))
        yield from filter(None, actions)
