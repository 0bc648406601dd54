"""Lights up the nodes that have just fired. It draws over them, since a run stores nothing."""

from typing import Any

import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from ...scene.editing.inventory import inventory
from ...scene.editing.map.areas import shows_map
from ...scene.editing.map.following import keep_following, stop_following
from ...scene.editing.map.tree import item_nodes, place_of
from ...scene.play.current import CURRENT

_COLOR = (1.0, 0.85, 0.2)


class _State:
    handler: object = None


def _draw() -> None:
    context: Any = bpy.context
    if not shows_map(context.space_data):
        return
    keep_following()
    if CURRENT.playing is None or (tree := context.space_data.edit_tree) is None:
        return
    from ...scene.play.glow import glowing  # which loads the engine

    playing, scale = CURRENT.playing, context.preferences.system.ui_scale
    lit = glowing(
        playing.record, playing.engine.view, playing.engine.tick, inventory(context.scene)
    )
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("viewportSize", (context.region.width, context.region.height))
    shader.uniform_float("lineWidth", 5 * scale)
    for node in (node for node in item_nodes(tree) if node.key in lit):
        (left, top), (width, height) = place_of(node) * scale, node.dimensions
        right, bottom = left + width, top - height
        corners = [(left, top, 0), (right, top, 0), (right, bottom, 0), (left, bottom, 0)]
        shader.uniform_float("color", (*_COLOR, lit[node.key]))
        batch_for_shader(shader, "LINE_STRIP", {"pos": [*corners, corners[0]]}).draw(shader)
    gpu.state.blend_set("NONE")


def register() -> None:
    bpy.app.handlers.load_pre.append(stop_following)
    _State.handler = bpy.types.SpaceNodeEditor.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW")


def unregister() -> None:
    bpy.types.SpaceNodeEditor.draw_handler_remove(_State.handler, "WINDOW")
    bpy.app.handlers.load_pre.remove(stop_following)
    stop_following()
