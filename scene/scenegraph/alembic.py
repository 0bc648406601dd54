"""Runs Blender's Alembic importer, in a scene of its own."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import CacheFile, Collection, Context, Scene

from ...io.scenegraph.alembic_core import FRAME_RATE
from ...io.scenegraph.ogawa import check_alembic
from ...world.diagnostics import InputError, Location
from ...world.steps import Step, Steps

_BATCH = 16


def load(
    context: Context, files: list[Path], scale: float
) -> Steps[dict[Path, Collection | InputError]]:
    """Each file's objects, in a collection outside any scene."""
    loaded: dict[Path, Collection | InputError] = {}
    caches = set(bpy.data.cache_files)
    scene = bpy.data.scenes.new("Worldcue")  # since every operator call updates its whole scene
    scene.render.fps = FRAME_RATE
    try:
        for number, file in enumerate(files):
            yield Step("Loading geometry", number / len(files))
            if number % _BATCH == 0:
                _drop_caches(caches)
            try:
                with _working_in(context, scene):
                    _import(file, scale)
            except InputError as error:
                loaded[file] = error
                continue
            home = loaded[file] = bpy.data.collections.new(file.name)
            for obj in list(scene.collection.objects):
                home.objects.link(obj)
                scene.collection.objects.unlink(obj)
    finally:
        bpy.data.scenes.remove(scene)
    _drop_caches(caches)
    return loaded


def _working_in(context: Any, scene: Scene) -> Any:
    layer = scene.view_layers[0]
    return context.temp_override(
        scene=scene,
        view_layer=layer,
        edit_object=None,
        collection=scene.collection,
        layer_collection=layer.layer_collection,
    )


def _drop_caches(before: set[CacheFile]) -> None:
    """Remove the cache files that animate nothing, since each one slows every scene update."""
    bpy.data.batch_remove([c for c in bpy.data.cache_files if c not in before and not c.users])


def _import(file: Path, scale: float) -> None:
    where = Location(str(file))
    if not getattr(bpy.app.build_options, "alembic", False):
        raise InputError("this Blender was built without Alembic", where)
    try:
        check_alembic(file)
        done = bpy.ops.wm.alembic_import(
            filepath=str(file), scale=scale, as_background_job=False, set_frame_range=False
        )
    except (OSError, RuntimeError) as error:
        raise InputError(str(error).removeprefix("Error: ").strip(), where) from error
    if done != {"FINISHED"}:
        raise InputError("Blender's Alembic importer could not read it", where)
