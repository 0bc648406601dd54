"""Runs Blender's own animation along with the engine."""

import math

from bpy.types import Scene, ViewLayer

from ...world.inputs import TICKS_PER_SECOND
from ..blender.journal import animated_blocks
from ..blender.modifiers import RIGID


class Timeline:
    """Starts at the current frame and does not wrap."""

    def __init__(self, scene: Scene, view_layer: ViewLayer) -> None:
        self.scene, self.view_layer = scene, view_layer
        self.start = (scene.frame_current, scene.frame_subframe)
        self.rate = scene.render.fps / scene.render.fps_base
        # Changing the frame costs more than an update, and only time-dependent things need it.
        self.matters = any(True for _ in animated_blocks()) or any(
            obj.constraints or any(found.type not in RIGID for found in obj.modifiers)
            for obj in scene.objects
        )
        self._clock = 0

    def frame_at(self, clock: int) -> float:
        return sum(self.start) + clock * self.rate / TICKS_PER_SECOND

    def show(self, clock: int) -> None:
        if self.matters and clock != self._clock:
            self._clock, frame = clock, self.frame_at(clock) + 1e-9
            self.scene.frame_set(math.floor(frame), subframe=frame % 1)
        else:
            self.view_layer.update()

    def rewind(self) -> None:
        if (self.scene.frame_current, self.scene.frame_subframe) != self.start:
            self.scene.frame_set(self.start[0], subframe=self.start[1])
