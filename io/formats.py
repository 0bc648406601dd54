"""The table of formats, and loading and saving by a file's extension."""

from dataclasses import dataclass
from enum import Enum, auto
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from ..world.diagnostics import InputError, Location, OutputError, Report
from ..world.model import World
from .files import disk_errors_as
from .options import Options
from .output import Files, write_files


class Codec(Protocol):
    """What a format's module offers. A format that only goes one way leaves the other out."""

    def read(self, path: Path, report: Report, options: Options) -> World:
        """The file's world, in the file's own axes. Bad input raises InputError."""

    def write(self, world: World, path: Path, report: Report, options: Options) -> Files:
        """The files that make up `world`, which may have either axis up and placed models."""


class Content(Enum):
    """What a format takes from a Blender scene."""

    GEOMETRY = auto()  # meshes as they stand now
    MODEL = auto()  # meshes, bodies and logic, without keyframes
    RULES = auto()  # the same, but primitives stay primitives and the logic is checked
    ANIMATED = auto()  # all of that, and keyframes
    SET = auto()  # no `World` at all: only Blender can write a set's Alembic files


@dataclass(frozen=True, slots=True)
class Format:
    module: str  # imported on first use, so that enabling the add-on loads no library
    extensions: tuple[str, ...]
    content: Content

    @property
    def codec(self) -> Codec:
        return cast(Codec, import_module(f".{self.module}", __package__))


FORMATS = (
    Format("stedel", (".stedel",), Content.RULES),
    Format("deeptown", (".model.xml", ".model", ".bxl"), Content.MODEL),
    Format("ogre", (".mesh", ".mesh.xml", ".material"), Content.GEOMETRY),
    Format("scenegraph", (".xml",), Content.SET),
    Format("osg", (".path",), Content.ANIMATED),
    Format("web", (".wrl", ".x3d", ".html"), Content.ANIMATED),
)


def format_of(path: Path) -> Format:
    """The format with the longest extension that fits, so `.model.xml` comes before `.xml`."""
    known = {extension: found for found in FORMATS for extension in found.extensions}
    fitting = [extension for extension in known if path.name.lower().endswith(extension)]
    if not fitting:
        raise InputError(f"unknown kind of file; use one of {' '.join(known)}", Location(str(path)))
    return known[max(fitting, key=len)]


def reader_of(path: Path) -> Codec:
    codec = format_of(path).codec
    if not hasattr(codec, "read"):
        raise InputError("Worldcue writes this format but does not read it", Location(str(path)))
    return codec


@disk_errors_as(InputError)
def read_world(path: Path, report: Report, options: Options) -> World:
    world = reader_of(path).read(path, report, options)
    report.raise_errors()
    return world


def write_world(world: World, path: Path, report: Report, options: Options) -> None:
    write_files(world_files(world, path, report, options))


@disk_errors_as(OutputError)
def world_files(world: World, path: Path, report: Report, options: Options) -> Files:
    codec = format_of(path).codec
    if not hasattr(codec, "write"):
        raise OutputError("Worldcue reads this format but does not write it", Location(str(path)))
    files = codec.write(world, path, report, options)
    report.raise_errors()
    return files
