"""Runs Blender's Alembic importer and exporter, each in a scene of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
from bpy.types import CacheFile, Collection, Context, Object, Scene

from ...io.scenegraph.ogawa import check_alembic
from ...world.diagnostics import InputError, Location, OutputError

FRAME_RATE = 24  # at which Katana reads Alembic

_BATCH = 16


@contextmanager
def _scratch_scene(context: Context) -> Iterator[Scene]:
    """Every operator call updates its whole scene, which must therefore not be a large one."""
    scene = bpy.data.scenes.new("Worldcue")
    scene.render.fps = FRAME_RATE
    layer = scene.view_layers[0]
    members: dict[str, Any] = {
        "collection": scene.collection,
        "layer_collection": layer.layer_collection,
    }
    try:
        with context.temp_override(scene=scene, view_layer=layer, edit_object=None, **members):
            yield scene
    finally:
        bpy.data.scenes.remove(scene)


def load(context: Context, files: list[Path]) -> dict[Path, Collection | InputError]:
    """Each file's objects, in a collection outside any scene."""
    loaded: dict[Path, Collection | InputError] = {}
    caches = set(bpy.data.cache_files)
    with _scratch_scene(context) as scene:
        for number, file in enumerate(files):
            if number % _BATCH == 0:
                _drop_caches(caches)
            try:
                _import(file)
            except InputError as error:
                loaded[file] = error
                continue
            home = loaded[file] = bpy.data.collections.new(file.name)
            for obj in list(scene.collection.objects):
                home.objects.link(obj)
                scene.collection.objects.unlink(obj)
    _drop_caches(caches)
    return loaded


def _drop_caches(before: set[CacheFile]) -> None:
    """Every update of any scene visits every cache file, and only one that animates is needed."""
    bpy.data.batch_remove([c for c in bpy.data.cache_files if c not in before and not c.users])


def _import(file: Path) -> None:
    where, importer = Location(str(file)), _operator("alembic_import")
    try:
        check_alembic(file)
        done = importer(filepath=str(file), as_background_job=False, set_frame_range=False)
    except (OSError, RuntimeError) as error:
        raise InputError(str(error).removeprefix("Error: ").strip(), where) from error
    if done != {"FINISHED"}:
        raise InputError("Blender's Alembic importer could not read it", where)


@contextmanager
def _realized(obj: Object) -> Iterator[Object]:
    """Blender's exporter loses the meshes that geometry nodes instance, so make them real."""
    if not any(modifier.type == "NODES" for modifier in obj.modifiers):
        yield obj
        return
    tree: Any = bpy.data.node_groups.new("Worldcue", "GeometryNodeTree")
    copy: Any = obj.copy()
    try:
        for way in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
        kinds = ("NodeGroupInput", "GeometryNodeRealizeInstances", "NodeGroupOutput")
        for before, after in pairwise(map(tree.nodes.new, kinds)):
            tree.links.new(before.outputs[0], after.inputs[0])
        copy.modifiers.new("Realize", "NODES").node_group = tree
        yield copy
    finally:
        bpy.data.batch_remove([copy, tree])


def dump(context: Context, obj: Object, frames: range) -> bytes:
    """The object alone, in world space and y-up, as the bytes of an Alembic file."""
    exporter = _operator("alembic_export")
    try:
        with (
            _realized(obj) as real,
            _scratch_scene(context) as scene,
            TemporaryDirectory() as folder,
        ):
            scene.collection.objects.link(real)
            file = Path(folder, "geometry.abc")
            exporter(
                filepath=str(file),
                start=frames[0],
                end=frames[-1],
                init_scene_frame_range=False,
                as_background_job=False,
                evaluation_mode="VIEWPORT",
                flatten=True,
                face_sets=True,
                vcolors=True,
                curves_as_mesh=True,
                export_custom_properties=False,
            )
            return file.read_bytes()
    except (OSError, RuntimeError) as error:
        raise OutputError(f"cannot write it as Alembic: {error}", Location(obj.name)) from error


def _operator(name: str) -> Any:
    if not getattr(bpy.app.build_options, "alembic", False):
        raise InputError("this Blender was built without Alembic")
    return getattr(bpy.ops.wm, name)
