"""The table of formats, and loading and saving by a file's extension."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

import numpy as np

from ..stedel.checker import check
from ..world.diagnostics import Diagnostic, InputError, Location, OutputError, Report, WorldcueError
from ..world.gc_pause import collector_paused
from ..world.model import World
from ..world.passes.receivers import runnable
from .disk.names import warn_of_unportable
from .disk.reading import disk_errors_as
from .disk.writing import Files, write_files
from .limits import refuse_absurd_numbers
from .options import Options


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
    Format("web", (".wrl", ".x3d", ".html", ".zip"), Content.ANIMATED),
    Format("interactive", (".glb",), Content.ANIMATED),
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
    with about(path, report) as own:
        world = reader_of(path).read(path, own, options)
    report.raise_errors()
    return world


def write_world(world: World, path: Path, report: Report, options: Options) -> None:
    write_files(world_files(world, path, report, options))


@disk_errors_as(OutputError)
def world_files(world: World, path: Path, report: Report, options: Options) -> Files:
    codec = format_of(path).codec
    if not hasattr(codec, "write"):
        raise OutputError("Worldcue reads this format but does not write it", Location(str(path)))
    # A number that overflows on the way is refused by the writer, which can name its node.
    with about(path, report) as own, np.errstate(over="ignore", invalid="ignore"):
        refuse_absurd_numbers(world)
        files = codec.write(world, path, own, options)
    report.raise_errors()
    warn_of_unportable(files, report)
    return files


@contextmanager
def about(path: Path, report: Report) -> Iterator[Report]:
    """A report for work on this file. Whatever names no place of its own gets the file's."""

    def placed(found: tuple[Diagnostic, ...]) -> list[Diagnostic]:
        where = Location(str(path))
        return [one if one.where.file else replace(one, where=where) for one in found]

    own = Report()
    try:
        yield own
    except WorldcueError as error:
        raise type(error)(placed(error.diagnostics)) from error
    finally:
        report.extend(placed(own.diagnostics))


@collector_paused()
@disk_errors_as(InputError)
def load_world(path: Path, report: Report, options: Options) -> World:
    """Raises one InputError with every error, of syntax and of meaning alike."""
    codec = reader_of(path)
    try:
        with about(path, report) as own:
            world = codec.read(path, own, options)
            check(runnable(world, own), own)
    except InputError as error:
        report.extend(error.diagnostics)
    report.raise_errors()
    return world
