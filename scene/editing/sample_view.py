"""Makes a freshly opened sample look its best."""

from typing import Any

import bpy


def present(scene: Any, area: Any) -> None:
    cameras = sorted((obj for obj in scene.objects if obj.type == "CAMERA"), key=_order)
    if scene.camera is None and cameras:
        scene.camera = cameras[0]
    if scene.world is None:
        scene.world = bpy.data.worlds.new("Sky")
        sky = scene.world
        sky.color = (0.35, 0.5, 0.75)
        if sky.node_tree is not None:  # always, since 5.0
            sky.node_tree.nodes["Background"].inputs[0].default_value = (*sky.color, 1)
    if area is not None and area.type == "VIEW_3D" and scene.camera is not None:
        scene.view_layers[0].update()
        position, rotation, _ = scene.camera.matrix_world.decompose()
        view = area.spaces.active.region_3d
        view.view_perspective, view.view_rotation, view.view_distance = "PERSP", rotation, 6.0
        view.view_location = position - rotation.to_matrix().col[2] * view.view_distance


def _order(obj: Any) -> int:
    return int(obj.worldcue.node.order)
