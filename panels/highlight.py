"""Lights up the object under the pointer during Play. It is drawn over, and so changes nothing.

EEVEE leaves no depth behind while overlays are off, so what may cover the object is drawn again.
"""

from typing import TYPE_CHECKING, Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Color, Vector
from mathutils.geometry import intersect_point_line

from ..scene.blender import arrays
from ..scene.play.current import CURRENT
from ..scene.stored.access import stored
from ..world.nodes import Role

if TYPE_CHECKING:
    from ..scene.play.session import Session

_DRAWN = ("MESH", "CURVE", "SURFACE", "FONT", "META")
_MOST_COVERS = 24
_handlers: list[object] = []


class _Lit:
    """Worked out when the pointer comes onto something. It holds objects by their names."""

    names: list[str] = []
    covers: list[str] = []
    batches: dict[str, Any] = {}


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


def _session() -> "Session":
    assert CURRENT.playing is not None
    return CURRENT.playing.session


def _is_drawn(obj: Any) -> bool:
    return (
        obj is not None
        and obj.type in _DRAWN
        and (obj.visible_get() or _session().in_crowd(obj))
        and obj.display_type != "WIRE"
    )


def _lit_objects() -> list[Any]:
    if (playing := CURRENT.playing) is None:
        return []
    view, objects = playing.engine.view, playing.session.objects
    sensors = (view.program.pointer_sensors[name] for name in playing.visitor.pointed)
    nodes = {node for sensor in sensors if sensor.highlight for node in view.subtree(sensor.node)}
    nodes.update(() if view.hinted is None else view.subtree(view.hinted))
    return [objects[node] for node in sorted(nodes) if _is_drawn(objects[node])]


def _ball_around(obj: Any) -> tuple[Vector, float]:
    low, high = (_session().matrix_of(obj) @ Vector(obj.bound_box[corner]) for corner in (0, 6))
    return (low + high) / 2, (high - low).length / 2


def _covers(objects: Any, lit: list[Any], eye: Vector) -> list[str]:
    """Those nearest to the line of sight. What lets a click through may well be glass."""
    middle, reach = max(map(_ball_around, lit), key=lambda ball: ball[1])
    found = []
    for obj in objects:
        if obj not in lit and _is_drawn(obj) and stored(obj).node.role == Role.BOTH.name:
            center, radius = _ball_around(obj)
            along = min(max(intersect_point_line(center, eye, middle)[1], 0), 1)
            if (gap := (center - eye.lerp(middle, along)).length - radius) < reach:
                found.append((gap, obj.name))
    return [name for _, name in sorted(found)[:_MOST_COVERS]]


def _draw_objects(context: Any, names: list[str], alpha: float) -> None:
    assert CURRENT.playing is not None
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    accent = Color(CURRENT.playing.engine.program.theme.accent).from_scene_linear_to_srgb()
    for obj in filter(_is_drawn, map(context.scene.objects.get, names)):
        is_bent = obj.type != "MESH" or obj.data.shape_keys or obj.find_armature()
        if obj.name not in _Lit.batches or (is_bent and obj.name in _Lit.names and not alpha):
            evaluated = obj.evaluated_get(context.evaluated_depsgraph_get())
            _Lit.batches[obj.name] = _batch(evaluated, shader)
        if (batch := _Lit.batches[obj.name]) is not None:
            gpu.matrix.load_matrix(context.region_data.view_matrix @ _session().matrix_of(obj))
            shader.uniform_float("color", (*accent[:], alpha))
            batch.draw(shader)


def _draw() -> None:
    context: Any = bpy.context
    lit = _lit_objects()
    if (names := [obj.name for obj in lit]) != _Lit.names:
        eye = context.region_data.view_matrix.inverted().translation
        covers = _covers(context.scene.objects, lit, eye) if lit else []
        _Lit.names, _Lit.covers, _Lit.batches = names, covers, {}
    if not lit:
        return
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(True)
    state: Any = gpu.state  # whose stubs are wrong about this call
    state.active_framebuffer_get().clear(depth=1.0)
    gpu.matrix.push()
    _draw_objects(context, names + _Lit.covers, 0.0)  # for their depth alone
    _draw_objects(context, names, 0.3)
    gpu.matrix.pop()
    gpu.state.depth_mask_set(False)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
    _Lit.names, _Lit.batches = [], {}
