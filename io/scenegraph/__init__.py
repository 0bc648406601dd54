"""Katana's ScenegraphXML: a hierarchy whose leaves refer to Alembic files or to more XML."""

from pathlib import Path

from ...world.diagnostics import Report
from ...world.model import World
from ..disk.writing import Files
from ..options import Options
from .from_world import from_world
from .reader import SetReader
from .references import FileFinder
from .to_world import to_world
from .writer import document_files


def read(path: Path, report: Report, options: Options) -> World:
    reader = SetReader(report, FileFinder.usual(options.root))
    document = reader.read(path)
    return to_world(document, reader.extents[document], report)


def write(world: World, path: Path, report: Report, options: Options) -> Files:
    return document_files(from_world(world, path, report), report)
