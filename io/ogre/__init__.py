"""OGRE's meshes, skeletons and material scripts, binary and XML."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from ...world.diagnostics import Location, OutputError, Report
from ...world.model import World
from ...world.nodes import Node
from ...world.space.meshes import Material, Mesh, Submesh, Vertices
from ...world.space.shapes import MeshShape
from ..disk.names import portable_name
from ..disk.reading import read_bytes
from ..options import Options
from .binary_reader import read_binary
from .binary_writer import write_binary
from .document import MAX_FILE_BYTES, VERSIONS, MeshDocument
from .from_mesh import from_mesh
from .joining import drawn_meshes, joined
from .library import MaterialLibrary
from .material_writer import material_files
from .skeletons import is_xml, skeleton_file
from .to_mesh import stem, to_mesh
from .xml_reader import read_xml
from .xml_writer import write_xml

__all__ = ["material_files", "mesh_files", "read", "read_materials", "read_mesh", "write"]

_SWATCH_STEP = 1.25


def read(path: Path, report: Report, options: Options) -> World:
    """A mesh with the materials that it names, or a script as one square for each material."""
    library = MaterialLibrary(path.parent, options.root, report)
    if _is_script(path):
        library.script(path).problems.raise_errors()
        materials = library.all_in(path)
        if not materials:
            report.warn("the script has no materials, or only abstract ones", Location(str(path)))
            return World(name=stem(path))
        mesh = _swatches(list(materials.values()), path)
    else:
        document = _document(path, report)
        names = (part.material for part in document.parts)
        mesh = to_mesh(document, path, library.named(names, _script_for(path)), report)
    return World((Node(mesh.name, shape=MeshShape(mesh)),), "y", name=mesh.name)


def write(world: World, path: Path, report: Report, options: Options) -> dict[Path, bytes]:
    """All that the world draws as one mesh, with its script and textures beside it."""
    where = Location(str(path))
    meshes = drawn_meshes(world, where, Report() if _is_script(path) else report)
    if not meshes:
        raise OutputError("there is no visible geometry to write", where)
    materials = [material for mesh in meshes for material in mesh.materials]
    script = path if _is_script(path) else _script_for(path)
    files = material_files(materials, script, path.parent, None, report)
    if not _is_script(path):
        return files | mesh_files(joined(meshes, stem(path), where, report), path, report, options)
    if not files:
        raise OutputError("there is no material to write", where)
    return files


def read_materials(path: Path, root: Path | None, report: Report) -> dict[str, Material]:
    """A texture path that starts with a slash starts at `root`, which no path may leave."""
    return MaterialLibrary(path.parent, root, report).all_in(path)


def read_mesh(path: Path, materials: Mapping[str, Material], report: Report) -> Mesh:
    """The mesh in the file's own axes, with the skeleton beside it."""
    return to_mesh(_document(path, report), path, materials, report)


def mesh_files(mesh: Mesh, path: Path, report: Report, options: Options) -> dict[Path, bytes]:
    """A mesh that has y up, and its skeleton. Both are XML if `path` ends in .xml."""
    version = options.ogre_version
    if version not in VERSIONS:
        message = f"there is no mesh version {version}; use one of {', '.join(VERSIONS)}"
        raise OutputError(message, Location(str(path)))
    document = from_mesh(mesh, path, version, options.unshared_geometry, report)
    files = {}
    if mesh.skeleton is not None:
        document.skeleton = mesh.skeleton.name
        if mesh.skeleton.bones:
            name = portable_name(PureWindowsPath(document.skeleton).name)
            document.skeleton = (
                name if name.lower().endswith(".skeleton") else f"{stem(path)}.skeleton"
            )
            beside = path.with_name(document.skeleton + ".xml" * is_xml(path))
            files[beside] = skeleton_file(mesh.skeleton, beside, version, report)
    return files | {path: write_xml(document) if is_xml(path) else write_binary(document)}


def _is_script(path: Path) -> bool:
    return path.suffix.lower() == ".material"


def _script_for(mesh: Path) -> Path:
    return mesh.with_name(f"{stem(mesh)}.material")


def _document(path: Path, report: Report) -> MeshDocument:
    if is_xml(path):
        return read_xml(path, report)
    return read_binary(read_bytes(path, MAX_FILE_BYTES), path, report)


def _swatches(materials: Sequence[Material], path: Path) -> Mesh:
    """Squares in rows on the ground, so that the materials can be seen and are saved."""
    uvs = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
    up = np.tile(np.array([0, 1, 0], np.float32), (4, 1))
    square = Vertices(np.insert(uvs * np.array([1, -1], np.float32), 1, 0, axis=1), up, (uvs,))
    triangles = np.array([[0, 1, 2], [0, 2, 3]], np.uint32)
    parts = []
    for number, material in enumerate(materials):
        row, column = divmod(number, math.isqrt(len(materials) - 1) + 1)
        corner = np.array([column, 0, row], np.float32) * _SWATCH_STEP
        parts.append(
            Submesh(replace(square, positions=square.positions + corner), triangles, material)
        )
    return Mesh(stem(path), tuple(parts))
