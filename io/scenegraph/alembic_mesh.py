"""Writes a mesh as an Alembic file, with the same properties that Blender's exporter gives it.

That exporter is not used, since a write that fails in it ends Blender's process, and since it
takes longer for each mesh the more the .blend holds.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...world.diagnostics import Location, OutputError
from ...world.space.meshes import Floats, Indices
from .alembic_core import Archive, Compound, Object, Sample, Values
from .channels import LARGEST
from .document import unique_name
from .polygons import AlembicPolygons

_BASE = ";schemaBaseType=AbcGeom_GeomBase_v1"
_MATRIX_OPERATION = 0x30


class MeshFile:
    """Takes the y-up mesh of each frame in turn. What does not change is stored once."""

    def __init__(self, name: str, frames: range) -> None:
        self.name, self.frames = name, frames
        self._archive = Archive()
        self._samples: list[dict[tuple[str, ...], Sample]] = []  # each frame's, by property

    def add(self, mesh: AlembicPolygons, where: Location) -> None:
        if not (abs(mesh.points) < LARGEST).all():
            message = f"a vertex is not finite, or is beyond the limit of {LARGEST:g}"
            raise OutputError(message, where)
        mesh = mesh.rewound()  # Alembic's faces run clockwise
        extremes = mesh.points if len(mesh.points) else np.zeros((1, 3))
        arrays: dict[tuple[str, ...], NDArray[Any]] = {
            ("bounds",): np.array([[*extremes.min(axis=0), *extremes.max(axis=0)]], np.float64),
            ("points",): mesh.points,
            ("corners",): mesh.corners.astype(np.int32),
            ("sizes",): mesh.sizes.astype(np.int32),
            ("normals",): mesh.normals,
        }
        if mesh.velocities is not None:
            arrays["velocities",] = mesh.velocities
        for name, uvs in mesh.uv_sets.items():
            arrays["uvs", name], arrays["uv indices", name] = _welded(uvs, mesh.corners)
        for name, colors in mesh.color_sets.items():
            arrays["colors", name] = colors
            arrays["color indices", name] = np.arange(len(colors), dtype=np.uint32)
        for name, faces in mesh.face_sets.items():
            arrays["faces", name] = faces.astype(np.int32)
        self._samples.append({key: self._archive.sample(rows) for key, rows in arrays.items()})

    def finish(self) -> bytes:
        bounds = Values(".selfBnds", self._over_time("bounds"), "interpretation=box", True)
        members: list[Values | Compound] = [
            bounds,
            Values("P", self._over_time("points"), "geoScope=vtx;interpretation=point"),
            Values(".faceIndices", self._over_time("corners")),
            Values(".faceCounts", self._over_time("sizes")),
            Values("N", self._over_time("normals"), _per_corner("normal", 3)),
            *self._uvs_and_colors(),
        ]
        if velocities := self._over_time("velocities"):
            members.append(Values(".velocities", velocities, "interpretation=vector"))
        taken: dict[str, int] = {}
        face_sets = [
            _object(
                unique_name(_plain(name), taken),
                "AbcGeom_FaceSet_v1",
                ".faceset",
                [bounds, Values(".faces", self._over_time("faces", name))],
            )
            for name in self._names("faces")
        ]
        mesh = _object(_plain(self.name), "AbcGeom_PolyMesh_v1", ".geom", members, face_sets)
        pose = _object(_plain(self.name), "AbcGeom_Xform_v3", ".xform", self._identity(), [mesh])
        whole = Values(".childBnds", bounds.samples, bounds.metadata, True)
        return self._archive.finish(Object("", "", [whole], [pose]), self.frames)

    def _uvs_and_colors(self) -> list[Compound]:
        """The first UV set has a place of its own. The rest share one, and need distinct names."""
        taken: dict[str, int] = {}
        first, others = list[Compound](), list[Compound]()
        for kind, metadata in (("uv", _per_corner("vector", 2)), ("color", _per_corner("rgba", 4))):
            for name in self._names(f"{kind}s"):
                is_first = kind == "uv" and not first
                about = metadata + f";sourceName={re.sub('[;=]', '_', name)}" * is_first
                values = Values(".vals", self._over_time(f"{kind}s", name), about)
                indices = Values(".indices", self._over_time(f"{kind} indices", name))
                label = "uv" if is_first else unique_name(name.replace("/", "_"), taken)
                (first if is_first else others).append(Compound(label, [values, indices], about))
        return [*first, Compound(".arbGeomParams", others)] if others else first

    def _identity(self) -> list[Values | Compound]:
        rows: dict[str, NDArray[Any]] = {
            ".inherits": np.array([True]),
            ".ops": np.array([_MATRIX_OPERATION], np.uint8),
            ".vals": np.eye(4).reshape(1, 16),
        }
        return [Values(name, [self._archive.sample(row)], "", True) for name, row in rows.items()]

    def _names(self, kind: str) -> list[str]:
        return list(dict.fromkeys(k[1] for frame in self._samples for k in frame if k[0] == kind))

    def _over_time(self, *key: str) -> list[Sample]:
        """A property's sample in each frame, which is empty in a frame that lacks it."""
        known = next((frame[key] for frame in self._samples if key in frame), None)
        if known is None:
            return []
        empty = self._archive.sample(np.zeros((0, known.width), known.kind))
        return [frame.get(key, empty) for frame in self._samples]


def _object(
    name: str,
    schema: str,
    label: str,
    members: list[Values | Compound],
    children: list[Object] | None = None,
) -> Object:
    about = f"schema={schema}" + _BASE * (label != ".xform")
    holder = Compound(label, members, about)
    return Object(name, f"{about};schemaObjTitle={schema}:{label}", [holder], children or ())


def _per_corner(meaning: str, width: int) -> str:
    return (
        f"arrayExtent=1;geoScope=fvr;interpretation={meaning};isGeomParam=true;"
        f"podExtent={width};podName=float32_t"
    )


def _welded(uvs: Floats, corners: Indices) -> tuple[Floats, Indices]:
    """Corners that have the same point and UV share an index, or every edge would be a seam."""
    _, places = np.unique(np.ascontiguousarray(uvs).view(np.uint64), return_inverse=True)
    pairs = places.ravel().astype(np.uint64) << np.uint64(32) | corners
    _, firsts, indices = np.unique(pairs, return_index=True, return_inverse=True)
    return uvs[firsts], indices.astype(np.uint32)


def _plain(name: str) -> str:
    return re.sub(r"[ .:/]", "_", name)
