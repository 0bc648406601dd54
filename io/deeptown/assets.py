"""Gives a model's meshes, materials, textures and scripts their files in a media root."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from ...world.diagnostics import InputError, Location, Report
from ...world.logic.rules import Receiver
from ...world.model import Resource
from ...world.space.meshes import Floats, Material, Mesh, Vertices
from ...world.space.shapes import MeshShape
from ..disk.names import folded, portable_name
from ..disk.reading import read_bytes
from ..ogre import material_files, mesh_files, read_materials, read_mesh
from ..options import Options
from .media import MEDIA, RUNNABLE, resolve

_MESH_ENDINGS = (".mesh", ".mesh.xml")


def _file_name(name: str) -> str:
    return portable_name(re.sub(r"[^\w-]+", "_", name).strip("_")[:40] or "model")


class MediaWriter:
    """Gives each asset a file. An imported one keeps its address, and is written if changed."""

    def __init__(self, model: Path, root: Path, report: Report, options: Options) -> None:
        self.root, self.report, self.options = root, report, options
        self.where = Location(str(model))
        self.stem = _file_name(model.name.partition(".")[0])
        self.files: dict[Path, bytes] = {}
        self._addresses: dict[tuple[Mesh, str], str] = {}
        self._owners: dict[str, Mesh] = {}  # by path in one letter case, as on Windows
        self._numbers: defaultdict[str, count[int]] = defaultdict(lambda: count(2))
        self._materials: dict[Material, None] = {}

    def _path(self, address: str) -> Path:
        return resolve(self.root, address, self.where)

    def mesh(self, shape: MeshShape, name: str) -> str:
        """The address of a y-up mesh. `name` goes into that of a new one."""
        mesh = shape.mesh
        if mesh is None:
            self._path(shape.file)  # a file that is only named may not leave the root either
            return shape.file
        if (mesh, shape.file) not in self._addresses:
            self._addresses[mesh, shape.file] = self._place(mesh, shape.file, name or mesh.name)
            self._materials |= dict.fromkeys(mesh.materials)
        return self._addresses[mesh, shape.file]

    def _place(self, mesh: Mesh, kept: str, name: str) -> str:
        fresh = f"/{MEDIA}/meshes/{self.stem}_{_file_name(name)}"
        address = kept if kept.strip().lower().endswith(_MESH_ENDINGS) else f"{fresh}.mesh"
        while True:
            path = self._path(address)
            key = folded(str(path))
            if key not in self._owners:
                break
            if self._are_alike(self._owners[key], mesh, path):
                return address
            address = f"{fresh}_{next(self._numbers[folded(fresh)])}.mesh"
        self._owners[key] = mesh
        if not self._is_there(mesh, path):
            if address == kept and path.is_file():
                self.report.warn(f"'{address}' is replaced; other models may use it", self.where)
            self.files |= mesh_files(replace(mesh, name=name), path, self.report, self.options)
        return address

    def _is_there(self, mesh: Mesh, path: Path) -> bool:
        wishes = (self.options.ogre_version, self.options.unshared_geometry)
        if wishes == (Options().ogre_version, False) and path.is_file():
            with suppress(InputError):
                return self._are_alike(read_mesh(path, {}, Report()), mesh, path)
        return False

    def _are_alike(self, a: Mesh, b: Mesh, path: Path) -> bool:
        if a is b or not any(mesh.skeleton or mesh.pose_names for mesh in (a, b)):
            return a is b or _have_same_faces(a, b)
        first, second = (mesh_files(mesh, path, Report(), self.options) for mesh in (a, b))
        return first == second

    def scripts(self, read: dict[str, list[str]]) -> list[str]:
        """Write the meshes' materials, each into the script that defined it, or else a new one.

        Returns the addresses of the scripts that hold any.
        """
        homes = {name: address for address, names in reversed(read.items()) for name in names}
        held: dict[str, list[Material]] = {address: [] for address in read}
        for material in self._materials:
            home = homes.get(material.name, f"/{MEDIA}/materials/{self.stem}.material")
            held.setdefault(home, []).append(material)
        by_path: defaultdict[Path, list[Material]] = defaultdict(list)
        for address, materials in held.items():
            by_path[self._path(address)] += materials
        filled = {path for path, materials in by_path.items() if self._script(path, materials)}
        for path in map(self._path, read):
            if path not in filled and not path.exists():
                self.files[path] = b"// The model uses none of this script's materials.\n"
        return [address for address in held if self._path(address) in filled]

    def _script(self, path: Path, materials: list[Material]) -> bool:
        textures = self._path(f"/{MEDIA}/textures")
        files = material_files(materials, path, textures, self.root, self.report)
        if files and path.is_file():
            with suppress(InputError):
                there = read_materials(path, self.root, Report())
                same = [there[found.name] for found in materials if found.name in there]
                if material_files(same, path, textures, self.root, Report()) == files:
                    return True
        for file, data in files.items():
            if self.files.setdefault(file, data) != data:
                self.report.error(f"two different textures would both be {file}", self.where)
        return bool(files)

    def receiver(self, receiver: Receiver, resource: Resource | None) -> None:
        """Copy a receiver's script, be it a file or a Text, to the address that names it."""
        if receiver.scheme not in RUNNABLE or resource is None:
            return
        path = self._path(receiver.address)
        if resource.file is not None and resource.file.is_file():
            if resource.file.resolve() != path:
                self.files[path] = read_bytes(resource.file)
        elif resource.source is not None:
            self.files[path] = resource.source.encode()
        else:
            self.report.warn(f"the script '{receiver.address}' is missing", self.where)
        if resource.world is not None and resource.world.resources:
            names = ", ".join(resource.world.resources)
            self.report.warn(f"'{receiver.address}' needs files that are not copied: {names}")


def _have_same_faces(a: Mesh, b: Mesh) -> bool:
    def names(mesh: Mesh) -> list[str]:
        return [part.material.name if part.material else "" for part in mesh.submeshes]

    def columns(vertices: Vertices) -> list[Floats]:
        found = (vertices.positions, vertices.normals, vertices.colors, *vertices.uvs)
        return [column for column in found if column is not None]

    if names(a) != names(b) or not np.array_equal(a.surface[1], b.surface[1]):
        return False
    first, second = (
        [found for buffer in mesh.starts for found in columns(buffer)] for mesh in (a, b)
    )
    return [found.shape for found in first] == [found.shape for found in second] and all(
        np.allclose(one, other, rtol=1e-6, atol=1e-6)
        for one, other in zip(first, second, strict=True)
    )
