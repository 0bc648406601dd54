"""Lets the command line open a .blend, inside Blender or with the `bpy` module."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from . import registration
from .io.formats import format_of, world_files
from .io.options import Options
from .io.output import Files
from .scene.bakes import without_bake
from .scene.checking import check_scene, warn_of_lost_animation
from .scene.logic import read_logic
from .scene.scenegraph.export import scene_files
from .scene.session import Session
from .scene.tracks import read_animated_scene
from .scene.transfer import read_scene
from .world.diagnostics import InputError, Location, Report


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


def converted(path: Path, out: Path, report: Report, options: Options) -> Files:
    """The files that the export operators would write."""
    module = format_of(out).module
    with _opened(path):
        context = bpy.context
        assert context.scene is not None
        if module == "scenegraph":
            files = scene_files(context, out.resolve(), report, False, options.progress)
            report.raise_errors()
            return files
        with without_bake(context):
            if module in ("web", "osg"):
                world = read_animated_scene(context, report, False)  # which checks it too
            else:
                objects = list(context.scene.objects)
                logic = read_logic(context.scene, objects, report)
                if module == "stedel":
                    check_scene(context.scene, logic, report)
                    report.raise_errors()
                world = read_scene(context, report, as_meshes=module != "stedel", logic=logic)
                warn_of_lost_animation(objects, report)
        return world_files(world, out, report, options)
