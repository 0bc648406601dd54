"""Tells the engine what Blender's own animation did to the objects that matter to a run."""

from typing import Any

import numpy as np
from bpy.types import Object, ViewLayer

from ...engine.space.graph import Graph
from ...engine.space.pose import Pose
from ...engine.stage import Stage
from ...world.diagnostics import Location, Report
from ...world.logic.actions import Animate, Hide, Move, Rotate, Scale, Show
from ...world.logic.sensors import CollisionSensor, DetectCollision, DetectProximity, TouchSensor
from ...world.logic.terms import Form, values
from ...world.space import transforms as tf
from ...world.space.shapes import MeshShape
from ...world.space.transforms import Array
from ..blender.units import metres_per_unit
from ..meshes.objects import MeshReader
from ..objects.visibility import Visibility

_RIGID = {"SUBSURF", "BEVEL", "SOLIDIFY", "MIRROR", "ARRAY", "TRIANGULATE", "WEIGHTED_NORMAL"}


class BlenderMotion:
    """`objects` has each node's object, if any. Rules play Actions on those in `played`."""

    def __init__(
        self,
        stage: Stage,
        objects: list[Any],
        played: set[int],
        walking: bool,
        visibility: Visibility,
        layer: ViewLayer,
        report: Report,
    ) -> None:
        graph = self._graph = stage.graph
        self._objects, self._layer = objects, layer
        self._unit = metres_per_unit(layer.id_data)  # type: ignore[arg-type]
        self._members = _instanced_objects(graph, objects)
        named, sensed = _named_nodes(stage)
        if walking or stage.dynamics.dynamic:
            named.update(np.flatnonzero(stage.colliders.is_solid).tolist())
        watched = {
            above for node in named for above in graph.lineage(node)
        } - stage.dynamics.dynamic
        self._driven = [
            node
            for node in sorted(watched)
            if objects[node] is not None and (node in played or _is_driven(objects[node]))
        ]
        # What a rule or the physics does to an object also shows in each of its instances.
        moved = {objects[node] for node in _acted_on(stage) | stage.dynamics.dynamic}
        self._driven_members = [
            node
            for node, obj in self._members.items()
            if node in watched and (obj in moved or _is_driven(obj))
        ]
        self._sources: list[Any] = [
            obj or self._members.get(node) for node, obj in enumerate(objects)
        ]
        self._deforming = [
            node
            for node in sorted(sensed)
            if self._sources[node]
            and stage.colliders.is_solid[node]
            and _deforms(self._sources[node])
        ]
        self._blinking = {
            node: paths
            for node, obj in enumerate(self._sources)
            if obj is not None and (paths := visibility.keyed(obj))
        }
        self._warn(stage, report)
        self._blinking = {
            node: paths
            for node, paths in self._blinking.items()
            if not self._sources[node].rigid_body
        }

    def _warn(self, stage: Stage, report: Report) -> None:
        switched = _acted_on(stage, Show, Hide)
        for node in self._blinking:
            where = Location(self._sources[node].name)
            if self._sources[node].rigid_body:
                message = "as in Blender's own simulation, it stays solid while its keys hide it"
                report.warn(message, where)
            if not switched.isdisjoint(self._graph.lineage(node)):
                report.warn("the keys on its visibility work against Show and Hide", where)
        for node in self._members.keys() & stage.dynamics.dynamic:
            message = (
                "this body is in an instanced collection, so it is not seen to move; make that real"
            )
            report.warn(message, Location(self._members[node].name))

    @property
    def is_needed(self) -> bool:
        return bool(self._driven or self._driven_members or self._deforming or self._blinking)

    def read(self, is_first: bool) -> None:
        graph = self._graph
        for node in self._driven:
            if graph.parents[node] == graph.declared_parents[node]:
                graph.override(node, self._in_metres(self._objects[node].matrix_world))
        for node in self._driven_members:
            self._read_member(node)
        for node in (*self._driven, *self._driven_members) if is_first else ():
            graph.jump(node)
        if self._blinking:
            graph.blank(self._keyed_out())
        for node in self._deforming:
            if graph.shown[node] and (graph.stretch[node] == 1).all():
                self._read_surface(node)

    def _in_metres(self, matrix: Any) -> Array:
        found = np.array(matrix, np.float64)
        found[:3, 3] *= self._unit
        return found

    def _read_member(self, node: int) -> None:
        obj = self._members[node].evaluated_get(self._layer.depsgraph)
        matrix = obj.matrix_world
        if obj.parent and self._members.get(int(self._graph.parents[node])) == obj.parent.original:
            matrix = obj.parent.matrix_world.inverted_safe() @ matrix
        local = self._in_metres(matrix)
        if not np.allclose(local, self._graph.local[node], rtol=0, atol=1e-6):
            self._graph.set_pose(node, Pose.of(local))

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
                        for child in self._graph.children[part]
                        if not self._objects[child]
                        and getattr(self._sources[child], "parent", None) != obj
                    ]
                hidden += parts
        return set(hidden)

    def _read_surface(self, node: int) -> None:
        old = self._graph.shapes[node]
        if not (isinstance(old, MeshShape) and old.mesh is not None):
            return
        depsgraph: Any = self._layer.depsgraph
        mesh = MeshReader(depsgraph, Report()).surface(self._sources[node])
        if self._unit != 1:
            mesh = mesh.transformed(tf.compose(scale=tf.scaled(tf.ONE, self._unit)))
        if not np.array_equal(old.mesh.surface[0], mesh.surface[0]):
            self._graph.shapes[node] = MeshShape(mesh, convex=old.convex)
            self._graph.reshape(node)


def _instanced_objects(graph: Graph, objects: list[Any]) -> dict[int, Any]:
    """The object of each node that stands for a member of an instanced collection."""
    members: dict[int, Object] = {}
    offered: dict[int, dict[str, Object]] = {}  # by name, to the nodes just below each node
    by_collection: dict[object, dict[str, Object]] = {}
    for node, parent in enumerate(graph.declared_parents):
        obj, names = objects[node], offered.get(parent, {})
        if obj is None and (obj := names.get(graph.nodes[node].note.where.file)):
            members[node] = obj
        if obj and obj.instance_type == "COLLECTION" and (source := obj.instance_collection):
            if source not in by_collection:
                by_collection[source] = {member.name: member for member in source.all_objects}
            names = names | by_collection[source] if names else by_collection[source]
        if names:
            offered[node] = names
    return members


def _acted_on(stage: Stage, *kinds: type) -> set[int]:
    """The nodes that logic of these kinds names, or logic of any kind."""
    found = (entry for d in stage.world.declarations for entry in values(d.term, Form.NODE))
    names = {name for term, _, name in found if not kinds or isinstance(term, kinds)}
    return {stage.graph.index[name] for name in names & stage.graph.index.keys()}


def _named_nodes(stage: Stage) -> tuple[set[int], set[int]]:
    """The nodes whose places matter to the outcome, and of those, whose surfaces do."""
    graph = stage.graph
    named: set[int] = set()
    sensed: set[int] = set()
    for number, node in enumerate(graph.nodes):
        for sensor in node.sensors:
            if not isinstance(sensor.term, TouchSensor):
                (sensed if isinstance(sensor.term, CollisionSensor) else named).add(number)
    for found in stage.world.declarations:
        for term, _, name in values(found.term, Form.NODE):
            if name in graph.index and not isinstance(term, Move | Rotate | Scale | Animate):
                detects = isinstance(term, DetectCollision | DetectProximity)
                (sensed if detects else named).add(graph.index[name])
    below = [{part for node in nodes for part in graph.subtree(node)} for nodes in (named, sensed)]
    return below[0] | below[1], below[1]


def _is_driven(obj: Object) -> bool:
    """Whether Blender has a say in where it is."""
    parent = obj.parent
    unusual = parent is not None and (obj.parent_type != "OBJECT" or parent.type == "CURVE")
    return bool(obj.animation_data or obj.constraints or unusual)


def _deforms(obj: Any) -> bool:
    keys = getattr(obj.data, "shape_keys", None)
    return keys is not None or any(modifier.type not in _RIGID for modifier in obj.modifiers)
