"""Draws many moving objects as instances, whose matrices are one array.

Blender copies the whole of each object that Python moves, which is most of a frame when there are
hundreds. So the matrices go straight to the evaluated copies, which Blender does not notice. Drawn
themselves, those would be shaded as if they had never turned, and keep their old shadows. Drawn as
a collection's instance, they are right.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Depsgraph, NodeTree, Object, Scene, ViewLayer

from ....engine.view import RunView
from ....world.logic.actions import Animate
from ....world.logic.effects import Effect
from ....world.logic.sensors import Video
from ....world.nodes import Presence, Role
from ...blender.journal import Journal, animated_blocks
from ...blender.modifiers import RIGID
from ..feedback import is_driven
from .batch import is_local

FEWEST = 50  # below that, it gains nothing that can be felt
_NAME = "Worldcue Crowd"
_IN_ONE_PASS = ("FXAA", "OFF")  # anti-aliasing that takes nothing from earlier pictures
# An instance has these from the object that holds it, so only their defaults are drawn right.
_INHERITED = (
    *("color", "pass_index", "display_type", "show_in_front", "show_wire", "is_holdout"),
    *("visible_camera", "visible_diffuse", "visible_glossy", "visible_transmission"),
    *("visible_shadow", "visible_volume_scatter", "is_shadow_catcher", "instance_type"),
)
_KNOWS_ITS_OBJECT = {"OBJECT_INFO", "ATTRIBUTE", "PARTICLE_INFO"}


def can_show_crowd(layer: ViewLayer) -> bool:
    """Whether every 3D view that is open would draw it just as it draws the objects."""
    return all(
        window.view_layer == layer
        and not (space.local_view or space.use_local_collections)
        and space.show_object_viewport_empty
        for window, space in _views()
    )


def _views() -> Iterator[tuple[Any, Any]]:
    manager: Any = bpy.context.window_manager
    for window in manager.windows:
        yield from ((window, a.spaces.active) for a in window.screen.areas if a.type == "VIEW_3D")


def crowd_nodes(view: RunView, moving: set[int], objects: list[Any], layer: ViewLayer) -> list[int]:
    """The moving nodes that an instance can stand for, each with all that is below it."""
    program = view.program
    below = {node for root in moving for node in view.subtree(root) if objects[node]}
    if len(below) < FEWEST:
        return []
    changed = program.changed(~(Effect.POSE | Effect.VELOCITY))
    changed |= {entry.node for entry in program.actions if isinstance(entry.term, Video | Animate)}
    is_plain = partial(_is_plain, layer=layer, needed=_needed([objects[node] for node in below]))
    unfit = {
        node
        for node in below
        if not is_plain(objects[node])
        or program.nodes[node].role is Role.COLLIDER
        or any(
            above in changed
            or program.nodes[above].presence is not Presence.SHOWN
            or (objects[above] and is_driven(objects[above]))
            for above in view.lineage(node)
        )
    }
    # What has a real child must really move.
    found = below - {above for node in unfit for above in view.lineage(node)}
    return sorted(found) if len(found) >= FEWEST else []


def _is_plain(obj: Any, layer: ViewLayer, needed: set[Object]) -> bool:
    if obj.type not in ("MESH", "EMPTY") or obj in needed or not obj.visible_get(view_layer=layer):
        return False
    if not is_local(obj):
        return False
    own = [getattr(obj, name) for name in _INHERITED]
    return (
        [tuple(own[0]), *own[1:]] == _defaults()
        and all(
            modifier.type in RIGID and not _names_an_object(modifier) for modifier in obj.modifiers
        )
        and getattr(obj.field, "type", "NONE") == "NONE"
        and not getattr(obj.data, "shape_keys", None)
    )


@cache
def _defaults() -> list[Any]:
    blank = bpy.data.objects.new(_NAME, None)
    own = [getattr(blank, name) for name in _INHERITED]
    own[0] = tuple(own[0])
    bpy.data.objects.remove(blank)
    return own


def _names_an_object(modifier: Any) -> bool:
    fields = (f.identifier for f in modifier.bl_rna.properties if f.type == "POINTER")
    return any(isinstance(getattr(modifier, name), Object) for name in fields)


def _needed(objects: list[Object]) -> set[Object]:
    """Those whose place something in Blender may read, or whose materials ask who wears them."""
    homes: list[Any] = list(bpy.data.collections)
    users: Any = bpy.data.user_map(subset=[*objects, *homes])

    def reads(user: Any) -> bool:
        if not isinstance(user, Object):
            return not isinstance(
                user, Collection | Scene | bpy.types.Screen | bpy.types.WindowManager
            )
        is_plain = all(m.type in RIGID and not _names_an_object(m) for m in user.modifiers)
        has_rig = user.constraints or user.animation_data or user.pose or user.is_instancer
        return bool(
            has_rig
            or not is_plain
            or user.light_linking.receiver_collection
            or user.light_linking.blocker_collection
        )

    asks = cache(lambda tree: any(n.type in _KNOWS_ITS_OBJECT for n in _nodes(tree)))
    read = cache(reads)
    needed = {obj for obj in objects if any(map(read, users[obj]))}
    needed.update(obj for home in homes if any(map(read, users[home])) for obj in home.all_objects)
    # A scene uses all of its objects, so that says nothing of its drivers.
    drivers = (curve.driver for _, animation in animated_blocks() for curve in animation.drivers)
    needed.update(t.id for driver in drivers for v in driver.variables for t in v.targets)
    worn = ((obj, slot.material) for obj in objects for slot in obj.material_slots if slot.material)
    return needed | {obj for obj, material in worn if asks(material.node_tree)}


def _nodes(tree: NodeTree | None) -> Iterator[Any]:
    for node in tree.nodes if tree else ():
        yield node
        yield from _nodes(getattr(node, "node_tree", None))


class Crowd:
    """Hides the nodes' objects and shows instances of them, until the journal is restored."""

    def __init__(
        self, view: RunView, objects: dict[int, Object], layer: Any, unit: float, journal: Journal
    ) -> None:
        self._view, self._unit, self._written_at = view, unit, -1
        self._layer = layer
        self.nodes = {obj: node for node, obj in objects.items()}
        drawn = [obj for obj in self.nodes if obj.type == "MESH"]
        self._order = np.array([self.nodes[obj] for obj in drawn], np.intp)
        self._members = bpy.data.collections.new(_NAME)
        self.holder = bpy.data.objects.new(_NAME, None)
        journal.created += [self.holder, self._members]
        self.holder.instance_type, self.holder.instance_collection = "COLLECTION", self._members
        self.holder.empty_display_size = 0
        layer.id_data.collection.objects.link(self.holder)
        for obj in drawn:
            self._members.objects.link(obj)
            journal.defer(partial(_put_back, obj, layer, obj.select_get(view_layer=layer)))
            obj.hide_set(True, view_layer=layer)
        # Any evaluation may undo the matrices, and these come before anything is drawn.
        known: Any = bpy.app.handlers
        for handlers in (known.depsgraph_update_post, known.frame_change_post):
            handlers.append(self._place)
            journal.defer(partial(handlers.remove, self._place))
        if self._is_seen_in_solid() and (own := _system().viewport_aa) not in _IN_ONE_PASS:
            journal.defer(partial(setattr, _system(), "viewport_aa", own))
            _system().viewport_aa = _IN_ONE_PASS[0]  # as in Blender's own playback

    def write(self) -> None:
        if self._written_at != (version := self._view.version):
            self._written_at = version
            if self._is_seen_in_solid() and _system().viewport_aa in _IN_ONE_PASS:
                self._place(self._layer.id_data, self._layer.depsgraph)
            else:  # such a view keeps pictures and shadows until Blender knows of a change
                self.holder.update_tag(refresh={"OBJECT"})

    def _is_seen_in_solid(self) -> bool:
        return all(
            window.view_layer == self._layer and space.shading.type == "SOLID"
            for window, space in _views()
        )

    def _place(self, _scene: Scene, depsgraph: Depsgraph) -> None:
        members: Any = self._members.evaluated_get(depsgraph)
        if members.is_evaluated:  # or it is another scene's update, and these are the originals
            matrices = self._view.world[self._order].astype(np.float32)
            matrices[:, :3, 3] /= self._unit
            members.objects.foreach_set("matrix_world", matrices.transpose(0, 2, 1).ravel())


def _system() -> Any:
    preferences: Any = bpy.context.preferences
    return preferences.system


def _put_back(obj: Object, layer: ViewLayer, was_selected: bool) -> None:
    obj.hide_set(False, view_layer=layer)
    obj.select_set(was_selected, view_layer=layer)
    obj.update_tag(refresh={"OBJECT"})
