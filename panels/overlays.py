"""Draws sensors, causes and effects, paths, joints and collision shapes while the tab is open."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..scene.editing import overlay_lines
from ..scene.editing.inventory import change_count, inventory
from ..scene.editing.overlay_lines import Lines
from ..scene.play.current import CURRENT
from ..scene.stored.interface import interface
from ..world.space.transforms import Array
from .drawing import Sidebar

_LAYERS = {
    "show_sensors": (overlay_lines.sensor_boxes, (0.2, 0.8, 1.0, 0.9)),
    "show_links": (overlay_lines.links, (1.0, 0.8, 0.2, 0.8)),
    "show_paths": (overlay_lines.paths, (0.4, 1.0, 0.4, 0.9)),
    "show_joints": (overlay_lines.joints, (1.0, 0.4, 0.9, 0.9)),
}
_SHAPE_COLOR = (1.0, 0.3, 0.25, 0.7)
_FADED = 0.18  # the opacity of lines that concern nothing selected
_MOST_SELECTED = 200


class _State:
    handler: object = None
    key: object = None
    batches: list[tuple[Any, tuple[float, ...]]] = []


def _chosen(context: Any) -> set[Any]:
    """The selected objects, and all below them."""

    def is_chosen(obj: Any) -> bool:
        return obj in selected or (obj.parent is not None and is_chosen(obj.parent))

    selected = set(context.selected_objects)
    return set(filter(is_chosen, context.scene.objects)) if selected else selected


def _batches(context: Any, shader: Any) -> Iterator[tuple[Any, tuple[float, ...]]]:
    found, switches = inventory(context.scene), interface(context)
    layers: list[tuple[Iterable[Lines], tuple[float, ...]]] = [
        (lines(found), color) for name, (lines, color) in _LAYERS.items() if getattr(switches, name)
    ]
    chosen = _chosen(context)
    if switches.show_shapes:
        shapes = overlay_lines.collision_shapes(context, list(chosen)[:_MOST_SELECTED])
        layers.append((shapes, _SHAPE_COLOR))
    for lines, (*color, alpha) in layers:
        by_alpha: dict[float, list[Array]] = {}
        for points, objects in lines:
            is_faded = chosen.isdisjoint(objects)
            by_alpha.setdefault(_FADED if is_faded else alpha, []).append(points)
        for strength, parts in sorted(by_alpha.items()):
            positions: Any = np.vstack(parts).astype(np.float32)
            if len(positions):
                yield batch_for_shader(shader, "LINES", {"pos": positions}), (*color, strength)


def _is_wanted(context: Any) -> bool:
    space = context.space_data
    if CURRENT.playing is not None or not (space.overlay.show_overlays and space.show_region_ui):
        return False
    sidebar = next(region for region in context.area.regions if region.type == "UI")
    return bool(sidebar.active_panel_category == Sidebar.bl_category)


def _draw() -> None:
    context: Any = bpy.context
    if not _is_wanted(context):
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    switches = [getattr(interface(context), name) for name in (*_LAYERS, "show_shapes")]
    key = (change_count(), context.scene.name, context.scene.frame_current, switches)
    if key != _State.key:
        _State.key, _State.batches = key, list(_batches(context, shader))
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("viewportSize", (context.region.width, context.region.height))
    shader.uniform_float("lineWidth", 1.5 * context.preferences.system.ui_scale)
    for batch, color in _State.batches:
        shader.uniform_float("color", color)
        batch.draw(shader)
    gpu.state.blend_set("NONE")


def register() -> None:
    _State.handler = bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW")


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_State.handler, "WINDOW")
    _State.key, _State.batches = None, []
