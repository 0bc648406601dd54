"""Lights up the object under the pointer during Play. It is drawn over, and so changes nothing."""

from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Color, Matrix

from ..scene.blender import arrays
from ..scene.play.current import CURRENT
from ..world.nodes import Role

_DRAWN = ("MESH", "CURVE", "SURFACE", "FONT", "META")
_NEARER = 0.998  # of its distance from the eye, so that it wins against its own surface
_handlers: list[object] = []
_batches: dict[str, Any] = {}  # by the name of each object that is lit


def _batch(obj: Any, shader: Any) -> Any:
    mesh = obj.to_mesh()
    try:
        if mesh is None or not mesh.loop_triangles:
            return None
        triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
        mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
        content: Any = {"pos": arrays.positions(mesh).astype(np.float32)}
        return batch_for_shader(shader, "TRIS", content, indices=triangles)
    finally:
        obj.to_mesh_clear()


def _lit_objects(context: Any) -> list[Any]:
    if (playing := CURRENT.playing) is None:
        return []
    view, objects = playing.engine.view, playing.session.objects
    sensors = (view.program.pointer_sensors[name] for name in playing.visitor.pointed)
    nodes = {node for sensor in sensors if sensor.highlight for node in view.subtree(sensor.node)}
    return [
        obj.evaluated_get(context.evaluated_depsgraph_get())
        for node in nodes
        if (obj := objects[node]) and obj.type in _DRAWN and obj.visible_get()
        if view.program.nodes[node].role is not Role.COLLIDER
    ]


def _draw() -> None:
    context: Any = bpy.context
    lit = _lit_objects(context)
    for name in _batches.keys() - {obj.name for obj in lit}:
        del _batches[name]
    if not lit or CURRENT.playing is None:
        return
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    accent = Color(CURRENT.playing.engine.program.theme.accent).from_scene_linear_to_srgb()
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("LESS_EQUAL")
    nearer = Matrix.Scale(_NEARER, 4) @ context.region_data.view_matrix
    gpu.matrix.push()
    for obj in lit:
        is_bent = obj.type != "MESH" or obj.original.data.shape_keys or obj.original.find_armature()
        if is_bent or obj.name not in _batches:
            _batches[obj.name] = _batch(obj, shader)
        if _batches[obj.name] is not None:
            gpu.matrix.load_matrix(nearer @ obj.matrix_world)
            shader.uniform_float("color", (*accent[:], 0.3))
            _batches[obj.name].draw(shader)
    gpu.matrix.pop()
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
    _batches.clear()
