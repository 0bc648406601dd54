"""Meshes to and from Blender objects, with their materials, armatures and shape keys."""

import base64
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...world.diagnostics import Location, Report
from ...world.space import transforms as tf
from ...world.space.meshes import Floats, Material, Mesh, Submesh, Vertices
from ...world.space.skeletons import Skeleton
from ..blender import arrays
from ..blender.stand_ins import stand_in
from ..stored.access import stored
from ..stored.assets import name_in_file
from . import shape_keys, weights
from .armatures import build_armature, has_still_pose, read_skeleton
from .building import build_data
from .layout import MeshLayout
from .materials import build_material, color_attribute, read_material
from .reading import read_submeshes, triangles_of, uv_names


class MeshBuilder:
    """Builds each mesh and material once, however many objects share it."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._built: dict[Mesh, tuple[bpy.types.Mesh, Vertices]] = {}
        self._materials: dict[Material, bpy.types.Material] = {}
        self._rigs: dict[Mesh, bpy.types.Object | None] = {}

    def data(self, mesh: Mesh) -> bpy.types.Mesh:
        """Blender's data for a mesh that has z up."""
        if mesh not in self._built:
            data, _ = self._built[mesh] = build_data(mesh, self._report)
            for material in mesh.materials:
                if material not in self._materials:
                    self._materials[material] = build_material(material)
            if mesh.materials or len(mesh.submeshes) > 1:
                for part in mesh.submeshes:
                    data.materials.append(self._materials[part.material] if part.material else None)
        return self._built[mesh][0]

    def finish(self, obj: bpy.types.Object, mesh: Mesh) -> None:
        """Add what needs an object in a collection: vertex groups, shape keys and the armature."""
        if mesh in self._rigs:
            first = self._rigs[mesh]
            rig = first and first.copy()
        else:
            has_bones = mesh.skeleton is not None and mesh.skeleton.bones
            rig, names = (
                build_armature(mesh.skeleton) if mesh.skeleton and has_bones else (None, [])
            )
            self._rigs[mesh] = rig
            vertices = self._built[mesh][1]
            if vertices.weights is not None:
                weights.build_groups(obj, vertices.weights, names)
            if mesh.pose_names:
                shape_keys.build_shape_keys(obj, mesh, vertices)
        if rig is not None:
            # The armature is the child, so that whatever moves the mesh takes its bones along.
            rig.parent = obj
            obj.users_collection[0].objects.link(rig)
            modifier: Any = obj.modifiers.new("Armature", "ARMATURE")
            modifier.object = rig


class MeshReader:
    """Reads anything that evaluates to a mesh, in the object's own axes.

    With `as_posed`, meshes are as they look now, without their skeletons and shape keys.
    """

    def __init__(
        self, depsgraph: bpy.types.Depsgraph, report: Report, as_posed: bool = False
    ) -> None:
        self._depsgraph, self._report, self._as_posed = depsgraph, report, as_posed
        self._meshes: dict[Hashable, Mesh] = {}
        self._surfaces: dict[Hashable, Mesh] = {}
        self._materials: dict[Hashable, Material] = {}
        self._skeletons: dict[Hashable, tuple[Skeleton, dict[str, int]]] = {}

    def surface(self, obj: bpy.types.Object) -> Mesh:
        """Only the positions and triangles, as they are now."""
        rigid = _is_plain(obj)
        if rigid and obj.data in self._surfaces:
            return self._surfaces[obj.data]
        with _mesh_of(self._evaluated(obj)) as data:
            parts = [Submesh(Vertices(arrays.positions(data)), triangles_of(data))] if data else []
        mesh = Mesh(obj.name, tuple(part for part in parts if len(part.triangles)))
        if rigid:
            self._surfaces[obj.data] = mesh
        return mesh

    def read(self, obj: bpy.types.Object) -> Mesh:
        """The whole mesh, with modifiers applied, and at rest if it has Actions or shape keys."""
        if not _is_plain(obj):
            return self._read(obj)
        key = (obj.data, *(slot.material for slot in obj.material_slots))
        if key not in self._meshes:
            self._meshes[key] = self._read(obj)
        return self._meshes[key]

    def _evaluated(self, obj: bpy.types.Object) -> bpy.types.Object:
        return obj if obj.is_evaluated else obj.evaluated_get(self._depsgraph)

    def _read(self, obj: Any) -> Mesh:
        source = obj.original.data
        # The object of an instance of geometry has other data than its original.
        is_own = obj.type == "MESH" and obj.data.original == source
        is_frozen = self._as_posed and is_own and (rig_of(obj) or source.shape_keys)
        if is_frozen or not is_own or not isinstance(source, bpy.types.Mesh):
            evaluated = self._evaluated(obj)
            with _mesh_of(evaluated) as data:
                return Mesh(obj.name, self._parts(evaluated, data, None, {}, {}) if data else ())
        layout = MeshLayout.of(source)
        skeleton, bones = self._skeleton(obj.original, layout)
        mesh = Mesh(name_in_file(source), (), skeleton, kept=base64.b64decode(stored(source).kept))
        if rig_of(obj) or shape_keys.named_keys(source):
            return self._at_rest(obj.original, mesh, layout, bones)
        evaluated = self._evaluated(obj)
        with _mesh_of(evaluated) as data:
            return replace(mesh, submeshes=self._parts(evaluated, data, layout, bones, {}))

    def _at_rest(
        self, obj: Any, mesh: Mesh, layout: MeshLayout | None, bones: dict[str, int]
    ) -> Mesh:
        obj.update_from_editmode()
        keys = shape_keys.named_keys(obj.data)
        if any(key.value and not key.mute for key in keys.values()):
            self._warn(obj, "its shape keys become poses, which start at zero")
        masked = any(key.vertex_group for key in keys.values())
        is_posed = (rig := rig_of(obj)) is not None and has_still_pose(rig)
        if (
            masked
            or is_posed
            or any(m.show_viewport and m.type != "ARMATURE" for m in obj.modifiers)
        ):
            parts, keys = self._modified(obj, keys, bones, is_posed)
        else:
            offsets = {name: shape_keys.key_offsets(key) for name, key in keys.items()}
            parts = self._parts(obj, obj.data, layout, bones, offsets)
        animations = shape_keys.read_pose_animations(obj.data.shape_keys, keys) if keys else ()
        return replace(mesh, submeshes=parts, pose_names=tuple(keys), pose_animations=animations)

    def _modified(
        self, obj: Any, keys: dict[str, Any], bones: dict[str, int], is_posed: bool
    ) -> tuple[tuple[Submesh, ...], dict[str, Any]]:
        """Apply the modifiers to the basis and to each shape key in turn."""
        scene: Any = self._depsgraph.scene
        frame = scene.frame_current
        with stand_in(obj) as double:
            for modifier in double.copy.modifiers:
                modifier.show_viewport &= is_posed or modifier.type != "ARMATURE"
            double.copy.show_only_shape_key = True

            def shaped(index: int) -> Floats:
                double.copy.active_shape_key_index = index
                return arrays.positions(double.evaluated(frame).data)

            basis = shaped(0)
            offsets = {}
            for index, name in enumerate(keys, 1):
                if (points := shaped(index)).shape == basis.shape:
                    offsets[name] = points - basis
                else:
                    self._warn(obj, f"shape key '{name}' is left out: modifiers change its faces")
            shaped(0)
            evaluated = double.evaluated(frame)
            parts = self._parts(evaluated, evaluated.data, None, bones, offsets)
        return parts, {name: keys[name] for name in offsets}

    def _skeleton(
        self, obj: Any, layout: MeshLayout | None
    ) -> tuple[Skeleton | None, dict[str, int]]:
        rig = rig_of(obj)
        if rig is None:
            if layout and layout.skeleton:
                return Skeleton(layout.skeleton), weights.numbered_groups(obj)
            return None, {}
        if rig not in self._skeletons:
            self._skeletons[rig] = read_skeleton(rig)
        skeleton, bones = self._skeletons[rig]
        matrix = tf.invert(np.array(obj.matrix_world)) @ np.array(rig.matrix_world)
        return skeleton.transformed(matrix), bones

    def _parts(
        self,
        obj: Any,
        data: bpy.types.Mesh,
        layout: MeshLayout | None,
        bones: dict[str, int],
        offsets: dict[str, Floats],
    ) -> tuple[Submesh, ...]:
        names = tuple(uv_names(data))
        blocks = [slot.material for slot in obj.material_slots] or list(data.materials)
        return read_submeshes(
            data,
            [block and self._material(block.original, names) for block in blocks],
            layout,
            weights.read_weights(obj, data, bones) if bones else None,
            tuple(shape_keys.pose_of(name, moves) for name, moves in offsets.items()),
            [color_attribute(block.original) if block else "" for block in blocks]
            if data.color_attributes
            else (),
        )

    def _material(self, block: bpy.types.Material, names: tuple[str, ...]) -> Material:
        if (block, names) not in self._materials:
            self._materials[block, names] = read_material(block, self._report, names)
        return self._materials[block, names]

    def _warn(self, obj: bpy.types.Object, message: str) -> None:
        self._report.warn(message, Location(f"object '{obj.name}'"))


def _is_plain(obj: Any) -> bool:
    """Whether the object looks like any other that has the same data."""
    return obj.type == "MESH" and not obj.modifiers and not obj.data.shape_keys and not rig_of(obj)


def rig_of(obj: Any) -> Any:
    if obj.parent_type == "ARMATURE" and obj.parent:
        return obj.parent
    used = (found for found in obj.modifiers if found.type == "ARMATURE" and found.show_viewport)
    return next((found.object for found in used if found.object), None)


@contextmanager
def _mesh_of(evaluated: Any) -> Iterator[Any]:
    """An evaluated object's mesh, or None. It is a copy only where it has to be."""
    if evaluated.type == "MESH" and evaluated.mode != "EDIT":
        yield evaluated.data
    elif evaluated.type in ("MESH", "CURVE", "SURFACE", "FONT", "META"):
        try:
            yield evaluated.to_mesh()
        finally:
            evaluated.to_mesh_clear()
    else:
        yield None
