"""Finds a model's media root, and reads the files that the model names there."""

import json
from collections.abc import Iterable
from contextlib import suppress
from os.path import isfile
from pathlib import Path, PurePosixPath

from ...world.diagnostics import InputError, Location, Report
from ...world.logic.rules import Receiver
from ...world.model import Resource
from ...world.nodes import Foreign
from ...world.space.meshes import Material, Mesh
from ...world.space.shapes import MeshShape
from ..disk.places import locate
from ..disk.xml import Element
from ..ogre import read_materials, read_mesh
from ..resources import read_receiver

MEDIA = "media"  # the folder of the root in which new files go
SCRIPTS_FORMAT = "deeptown-scripts"  # Foreign data: which script defined which materials
RUNNABLE = ("stedel", "python")

# Only such files say where the root is, so that naming a private file cannot widen it.
_TELLING = (".mesh", ".mesh.xml", ".material", ".stedel", ".py")
_MOST_PROBES = 64


def resolve(root: Path, address: str, where: Location) -> Path:
    """The file at an address, which may not lead out of the root."""
    return locate(root, address.strip().lstrip("/\\"), root, where)


def addresses(model: Element) -> list[str]:
    found = [element.get("node", "") for element in model.iter("material_script", "mesh", "geom")]
    return found + [Receiver(tag.get("url", "")).address for tag in model.iter("event_receiver")]


def media_root(model: Path, named: Iterable[str]) -> Path:
    """The nearest folder above the model under which most of the files that it names exist.

    If there are none, it is the one that holds the `media` folder in which the model is, or else
    the model's own. It is never the top of the disk.
    """
    folder = model.absolute().parent.resolve()
    above = [folder, *folder.parents[:-1]]
    probes = [name for name in dict.fromkeys(named) if name.strip().lower().endswith(_TELLING)]
    probes = probes[:_MOST_PROBES]
    counts = [sum(_exists(root, address) for address in probes) for root in above]
    if any(counts):
        return above[counts.index(max(counts))]
    firsts = {"".join(_parts(address)[:1]).casefold() for address in probes} or {MEDIA}
    return next((found.parent for found in above[:-1] if found.name.casefold() in firsts), folder)


def _parts(address: str) -> tuple[str, ...]:
    return PurePosixPath(address.strip().replace("\\", "/").lstrip("/")).parts


def _exists(root: Path, address: str) -> bool:
    with suppress(InputError):
        return ".." not in _parts(address) and isfile(resolve(root, address, Location()))  # noqa: PTH113
    return False


def scripts_of(foreign: Iterable[Foreign]) -> dict[str, list[str]]:
    """The material scripts that were read, by address, with the names that each defined."""
    kept = (json.loads(found.text) for found in foreign if found.format == SCRIPTS_FORMAT)
    return {address: names for scripts in kept for address, names in scripts.items()}


class MediaReader:
    """Reads a model's meshes and scripts, each once. A missing one is a warning."""

    def __init__(self, root: Path, report: Report) -> None:
        if not root.is_dir():
            raise InputError("the media root is not a folder", Location(str(root)))
        self.root, self.report = root, report
        self._materials: dict[str, Material] = {}
        self._scripts: dict[str, list[str]] = {}
        self._files: dict[str, Path | None] = {}
        self._defined: dict[Path, dict[str, Material]] = {}
        self._meshes: dict[Path, Mesh | InputError] = {}
        self._receivers: dict[str, Resource] = {}

    def _find(self, address: str, where: Location) -> Path | None:
        if address not in self._files:
            path = resolve(self.root, address, where)
            self._files[address] = path if isfile(path) else None  # noqa: PTH113
            if self._files[address] is None:
                message = f"'{address}' is not in the media root {self.root}; its name is kept"
                self.report.warn(message, where)
        return self._files[address]

    def add_script(self, address: str, where: Location) -> None:
        if path := self._find(address, where):
            if path not in self._defined:
                self._defined[path] = read_materials(path, self.root, self.report)
                self._materials = self._defined[path] | self._materials  # the first one counts
            self._scripts[address] = list(self._defined[path])

    def mesh(self, address: str, where: Location) -> MeshShape:
        path = self._find(address, where)
        if path is None:
            return MeshShape(None, address)
        if path not in self._meshes:
            try:
                self._meshes[path] = read_mesh(path, self._materials, self.report)
            except InputError as error:
                self._meshes[path] = error
        found = self._meshes[path]
        if isinstance(found, InputError):
            raise InputError(found.diagnostics)
        return MeshShape(found, address)

    def receiver(self, receiver: Receiver, where: Location) -> Resource | None:
        if receiver.scheme not in RUNNABLE:
            return None
        if receiver.url not in self._receivers:
            self._receivers[receiver.url] = read_receiver(receiver, self.root, self.report, where)
        return self._receivers[receiver.url]

    def foreign(self) -> tuple[Foreign, ...]:
        return (Foreign(SCRIPTS_FORMAT, "", json.dumps(self._scripts)),) if self._scripts else ()
