"""Tells the engine what Blender's own animation did to the objects that matter to a run."""

from typing import Any

import numpy as np
from bpy.types import Object, ViewLayer

from ...engine.engine import Animation
from ...engine.view import RunView
from ...world.diagnostics import Location, Report
from ...world.logic.actions import Animate, Move, Rotate, Scale
from ...world.logic.effects import Effect
from ...world.logic.sensors import CollisionSensor, DetectCollision, DetectProximity, TouchSensor
from ...world.logic.terms import Form, values
from ...world.program import Program
from ...world.space import transforms as tf
from ...world.space.shapes import MeshShape
from ...world.space.transforms import Array
from ..blender.modifiers import RIGID
from ..blender.units import metres_per_unit
from ..meshes.objects import MeshReader
from ..objects.visibility import Visibility
from .moving.poses import scaled_for_size


class BlenderMotion:
    """`objects` has each node's object, if any. Rules play Actions on those in `played`."""

    def __init__(
        self,
        view: RunView,
        objects: list[Any],
        played: set[int],
        walking: bool,
        visibility: Visibility,
        layer: ViewLayer,
        report: Report,
    ) -> None:
        self._view = view
        self._objects, self._layer = objects, layer
        self._unit = metres_per_unit(layer.id_data)  # type: ignore[arg-type]
        self._members = _instanced_objects(view.program, objects)
        self._scaled = scaled_for_size(view, objects)
        named, sensed = _named_nodes(view)
        if walking or view.bodies or view.program.probes:
            named.update(np.flatnonzero(view.is_solid).tolist())
        watched = {above for node in named for above in view.lineage(node)} - view.bodies
        self._driven = [
            node
            for node in sorted(watched)
            if objects[node] is not None and (node in played or is_driven(objects[node]))
        ]
        # What a rule or the physics does to an object also shows in each of its instances.
        moved = {objects[node] for node in _acted_on(view.program) | view.bodies}
        self._driven_members = [
            node
            for node, obj in self._members.items()
            if node in watched and (obj in moved or is_driven(obj))
        ]
        self._sources: list[Any] = [
            obj or self._members.get(node) for node, obj in enumerate(objects)
        ]
        self._deforming = [
            node
            for node in sorted(sensed)
            if self._sources[node] and view.is_solid[node] and _deforms(self._sources[node])
        ]
        self._blinking = {
            node: paths
            for node, obj in enumerate(self._sources)
            if obj is not None and (paths := visibility.keyed(obj))
        }
        self._played = played
        self._warn(report)
        self._blinking = {
            node: paths
            for node, paths in self._blinking.items()
            if not self._sources[node].rigid_body
        }

    def _warn(self, report: Report) -> None:
        view = self._view
        switched = view.program.changed(Effect.PRESENCE)
        for node in self._blinking:
            where = Location(self._sources[node].name)
            if self._sources[node].rigid_body:
                message = "as in Blender's own simulation, it stays solid while its keys hide it"
                report.warn(message, where)
            if not switched.isdisjoint(view.lineage(node)):
                report.warn("the keys on its visibility work against Show and Hide", where)
        for node in self._members.keys() & view.bodies:
            message = (
                "this body is in an instanced collection, so it is not seen to move; make that real"
            )
            report.warn(message, Location(self._members[node].name))

    @property
    def is_needed(self) -> bool:
        return bool(self._driven or self._driven_members or self._deforming or self._blinking)

    @property
    def driven(self) -> frozenset[int]:
        """The nodes that Blender moves or hides of its own accord."""
        keys = {n: getattr(self._sources[n].data, "shape_keys", None) for n in self._deforming}
        morphing = (node for node, found in keys.items() if found and found.animation_data)
        moved = {*self._driven, *self._driven_members, *self._blinking, *morphing}
        return frozenset(moved - self._played)

    def read(self) -> Animation:
        view = self._view
        world = {
            node: self._in_metres(self._objects[node].matrix_world)
            for node in self._driven
            if view.parents[node] == view.program.parents[node]
        }
        for node in self._scaled & world.keys():  # the engine keeps a size apart from a pose
            world[node][:3, :3] /= np.where(view.stretch[node] == 0, 1, view.stretch[node])
        local = {
            node: matrix
            for node in self._driven_members
            if not np.allclose(matrix := self._member(node), view.local[node], rtol=0, atol=1e-6)
        }
        hidden = self._keyed_out()
        shapes = {
            node: shape
            for node in self._deforming
            if view.present[node] and node not in hidden and (view.stretch[node] == 1).all()
            if (shape := self._new_surface(node)) is not None
        }
        return Animation(world, local, hidden, shapes)

    def _in_metres(self, matrix: Any) -> Array:
        found = np.array(matrix, np.float64)
        found[:3, 3] *= self._unit
        return found

    def _member(self, node: int) -> Array:
        obj = self._members[node].evaluated_get(self._layer.depsgraph)
        matrix = obj.matrix_world
        if obj.parent and self._members.get(int(self._view.parents[node])) == obj.parent.original:
            matrix = obj.parent.matrix_world.inverted_safe() @ matrix
        return self._in_metres(matrix)

    def _keyed_out(self) -> set[int]:
        """Blender hides one object, with what it instances but without its children."""
        hidden: list[int] = []
        for node, paths in self._blinking.items():
            obj = self._sources[node]
            if any(getattr(obj, path) for path in paths):
                parts = [node]
                for part in parts:
                    parts += [
                        child
                        for child in self._view.children(part)
                        if not self._objects[child]
                        and getattr(self._sources[child], "parent", None) != obj
                    ]
                hidden += parts
        return set(hidden)

    def _new_surface(self, node: int) -> MeshShape | None:
        old = self._view.shape(node)
        if not (isinstance(old, MeshShape) and old.mesh is not None):
            return None
        depsgraph: Any = self._layer.depsgraph
        mesh = MeshReader(depsgraph, Report()).surface(self._sources[node])
        if self._unit != 1:
            mesh = mesh.transformed(tf.compose(scale=tf.scaled(tf.ONE, self._unit)))
        is_same = np.array_equal(old.mesh.surface[0], mesh.surface[0])
        return None if is_same else MeshShape(mesh, convex=old.convex)


def _instanced_objects(program: Program, objects: list[Any]) -> dict[int, Any]:
    """The object of each node that stands for a member of an instanced collection."""
    members: dict[int, Object] = {}
    offered: dict[int, dict[str, Object]] = {}  # by name, to the nodes just below each node
    by_collection: dict[object, dict[str, Object]] = {}
    for node, parent in enumerate(program.parents):
        obj, names = objects[node], offered.get(parent, {})
        if obj is None and (obj := names.get(program.nodes[node].note.where.file)):
            members[node] = obj
        if obj and obj.instance_type == "COLLECTION" and (source := obj.instance_collection):
            if source not in by_collection:
                by_collection[source] = {member.name: member for member in source.all_objects}
            names = names | by_collection[source] if names else by_collection[source]
        if names:
            offered[node] = names
    return members


def _acted_on(program: Program) -> set[int]:
    """The nodes that any logic names."""
    found = (entry for d in program.world.declarations for entry in values(d.term, Form.NODE))
    return {program.node_numbers[name] for _, _, name in found if name in program.node_numbers}


def _named_nodes(view: RunView) -> tuple[set[int], set[int]]:
    """The nodes whose places matter to the outcome, and of those, whose surfaces do."""
    program = view.program
    named: set[int] = set()
    sensed: set[int] = set()
    for number, node in enumerate(program.nodes):
        for sensor in node.sensors:
            if not isinstance(sensor.term, TouchSensor) or sensor.term.within is not None:
                (sensed if isinstance(sensor.term, CollisionSensor) else named).add(number)
    for found in program.world.declarations:
        for term, _, name in values(found.term, Form.NODE):
            if name in program.node_numbers and not isinstance(
                term, Move | Rotate | Scale | Animate
            ):
                detects = isinstance(term, DetectCollision | DetectProximity)
                (sensed if detects else named).add(program.node_numbers[name])
    below = [{part for node in nodes for part in view.subtree(node)} for nodes in (named, sensed)]
    return below[0] | below[1], below[1]


def is_driven(obj: Object) -> bool:
    """Whether Blender has a say in where it is."""
    parent = obj.parent
    unusual = parent is not None and (obj.parent_type != "OBJECT" or parent.type == "CURVE")
    return bool(obj.animation_data or obj.constraints or unusual)


def _deforms(obj: Any) -> bool:
    keys = getattr(obj.data, "shape_keys", None)
    return keys is not None or any(modifier.type not in RIGID for modifier in obj.modifiers)
