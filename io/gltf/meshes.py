"""Primitives and meshes as glTF's meshes, at rest."""

from dataclasses import replace

import numpy as np

from ...world.passes.rigid_shapes import primitive_mesh
from ...world.space.materials import Material
from ...world.space.meshes import Mesh, Submesh, Vertices, unit
from ...world.space.shapes import Geometry, MeshShape
from ...world.space.transforms import Vec3
from .document import Document, Json
from .materials import MaterialWriter

_PLAIN = Material("")


class MeshWriter:
    """Nodes of one shape share its vertices, and those of one colour too share the mesh."""

    def __init__(self, document: Document) -> None:
        self._document, self._materials = document, MaterialWriter(document)
        self._primitives: dict[Geometry, Mesh] = {}
        self._meshes: dict[tuple[Mesh, Vec3 | None], int] = {}
        self._attributes: dict[Vertices, dict[str, int]] = {}
        self._indices: dict[Submesh, int] = {}

    def index(self, shape: Geometry, color: Vec3 | None) -> int | None:
        """Of a shape with y up. None if it has no triangles."""
        mesh, parts = self._mesh_of(shape), self._parts_of(shape)
        if mesh is None or not parts:
            return None
        if (mesh, color) not in self._meshes:
            plain = [part.material or _PLAIN for part in parts]
            colored = [replace(material, color=color or material.color) for material in plain]
            entry = {"name": mesh.name, "primitives": list(map(self._part, parts, colored))}
            self._meshes[mesh, color] = self._document.add("meshes", entry)
        return self._meshes[mesh, color]

    def material_names(self, shape: Geometry) -> list[str]:
        return list({(part.material or _PLAIN).name: None for part in self._parts_of(shape)})

    def dressed(self, shape: Geometry, own: str, material: Material) -> int:
        """Only the parts whose material is named `own`, in another."""
        parts = (part for part in self._parts_of(shape) if (part.material or _PLAIN).name == own)
        return self._document.add(
            "meshes", {"primitives": [self._part(p, material) for p in parts]}
        )

    def _parts_of(self, shape: Geometry) -> list[Submesh]:
        mesh = self._mesh_of(shape)
        return [part for part in mesh.submeshes if len(part.triangles)] if mesh else []

    def _mesh_of(self, shape: Geometry) -> Mesh | None:
        if isinstance(shape, MeshShape):
            return shape.mesh
        if shape not in self._primitives:
            self._primitives[shape] = primitive_mesh(shape, "y")
        return self._primitives[shape]

    def _part(self, part: Submesh, material: Material) -> Json:
        vertices = part.vertices
        if vertices not in self._attributes:
            self._attributes[vertices] = self._write(vertices)
        if part not in self._indices:
            self._indices[part] = self._document.indices(part.triangles)
        attributes = dict(self._attributes[vertices])
        if not material.vertex_colors:
            attributes.pop("COLOR_0", None)
        return {
            "attributes": attributes,
            "indices": self._indices[part],
            "material": self._materials.index(material, len(vertices.uvs)),
        }

    def _write(self, vertices: Vertices) -> dict[str, int]:
        tables = {"POSITION": vertices.positions}
        if vertices.normals is not None:
            normals = tables["NORMAL"] = unit(vertices.normals)
            normals[~normals.any(axis=1)] = (0, 1, 0)  # glTF allows no normal of length zero
        for number, uvs in enumerate(vertices.uvs):
            tables[f"TEXCOORD_{number}"] = np.c_[uvs[:, 0], 1 - uvs[:, 1]]
        if vertices.colors is not None:
            tables["COLOR_0"] = vertices.colors.clip(0, 1)
        return {name: self._document.attribute(rows) for name, rows in tables.items()}
