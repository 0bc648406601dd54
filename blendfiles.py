"""Lets the command line open a .blend, inside Blender or with the `bpy` module."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy

from . import registration
from .io.disk.reading import disk_errors_as
from .io.disk.writing import Files
from .io.formats import Content, format_of, world_files
from .io.options import Options
from .scene.exchange.exporting import read_content
from .scene.play.session import Session
from .scene.publishing.publication import PageOptions, publish
from .scene.scenegraph.exporting import scene_files
from .scene.solving.kept import kept_texts
from .scene.solving.subjects import scene_subject, scene_world
from .solver.subjects import Source
from .world.diagnostics import InputError, Location, OutputError, Report
from .world.steps import finish


@contextmanager
def _opened(path: Path) -> Iterator[None]:
    """The file's own scripts do not run."""
    borrowed = not hasattr(bpy.types.Object, "worldcue")
    if borrowed:
        registration.register()
    try:
        try:
            bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
        except RuntimeError as error:
            raise InputError(
                str(error).removeprefix("Error: ").strip(), Location(str(path))
            ) from error
        yield
    finally:
        if borrowed:
            registration.unregister()  # or the module hangs or crashes at exit


@contextmanager
def session_of(path: Path, report: Report) -> Iterator[Session]:
    with _opened(path), Session(bpy.context, report) as session:
        yield session


@contextmanager
def source_of(path: Path, report: Report, trust: bool) -> Iterator[Source]:
    with _opened(path):
        yield Source(scene_world(report), partial(scene_subject, trust=trust), kept_texts())


@disk_errors_as(OutputError)
def converted(path: Path, out: Path, report: Report, options: Options) -> Files:
    """The files that the export operators would write."""
    content = format_of(out).content
    with _opened(path):
        if (suffix := out.suffix.lower()) in (".html", ".glb"):
            steps = publish(bpy.context, PageOptions(is_for_viewers=suffix == ".glb"), report)
            world, picture, _ = finish(steps)
            return world_files(world, out, report, replace(options, picture=picture))
        if content is not Content.SET:
            world = finish(read_content(bpy.context, content, report))
            return world_files(world, out, report, options)
        files = finish(scene_files(bpy.context, out.resolve(), report, False))
        report.raise_errors()
        return files
