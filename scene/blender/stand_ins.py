"""Evaluates a copy of an object in a scene of its own, so that the user's scene never changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy


@dataclass(frozen=True, slots=True)
class StandIn:
    copy: Any
    scene: Any

    def evaluated(self, frame: float) -> Any:
        self.scene.frame_set(int(frame // 1), subframe=frame % 1)
        return self.copy.evaluated_get(self.scene.view_layers[0].depsgraph)


@contextmanager
def stand_in(obj: bpy.types.Object) -> Iterator[StandIn]:
    scene = bpy.data.scenes.new("Worldcue")
    copy: Any = obj.copy()
    data = copy.data = copy.data.copy()
    try:
        copy.hide_viewport = False
        scene.collection.objects.link(copy)
        yield StandIn(copy, scene)
    finally:
        bpy.data.scenes.remove(scene)
        bpy.data.objects.remove(copy)
        (bpy.data.meshes if obj.type == "MESH" else bpy.data.armatures).remove(data)
