"""Plays a run's sounds at their nodes, through Blender's own audio library."""

import math
from contextlib import suppress
from typing import Any, cast

from mathutils import Matrix

from ...engine.actions.runs import Playable
from ...engine.engine import Engine
from ...world.diagnostics import Report
from ...world.inputs import TICKS_PER_SECOND
from ...world.logic.expressions import State
from ...world.logic.sensors import Sound
from ..blender.compat import audio_library

_aud = audio_library()


class Speakers:
    """The engine keeps the time of each sound; this only makes the noise agree with it."""

    def __init__(self, engine: Engine, report: Report) -> None:
        self.engine = engine
        if _aud is None and engine.cast.sounds:
            report.warn("this build of Blender has no audio module, so sounds are silent")
        self.handles: dict[Playable, tuple[object, Any]] = {}  # with the run that each is of
        self._device: Any = None

    def update(self, listener: Matrix, speed: float) -> None:
        """A speed of 0 is a pause."""
        for action, node in self.engine.cast.sounds if _aud else ():
            # A file that cannot be played was warned of, and a device may have no 3D sound.
            with suppress(_aud.error):
                self._update_sound(action, node, listener, speed)
        if self.handles:
            with suppress(_aud.error):
                self._device.listener_location = listener.translation
                self._device.listener_orientation = listener.to_quaternion()

    def _update_sound(self, action: Playable, node: int, listener: Matrix, speed: float) -> None:
        run, handle = self.handles.get(action, (None, None))
        sounding = action.state in (State.RUNNING, State.PAUSED) and not action.backward
        if handle is not None and (run is not action.run or not sounding):
            del self.handles[action]
            if action.state is not State.FINISHED:  # else let its last few samples ring out
                handle.stop()
            handle = None
        if sounding and (handle := handle or self._begin(action)) is not None:
            if action.state is State.RUNNING and speed:
                handle.resume()
                handle.pitch = speed
            else:
                handle.pause()
            # The distance is ours to apply, so that it counts on a device without 3D sound too.
            place, term = self.engine.stage.graph.position(node), cast(Sound, action.term)
            distance = math.dist(place, listener.translation[:])
            handle.volume = term.volume * min(1.0, term.reach / max(distance, 1e-6))
            handle.relative, handle.attenuation, handle.location = False, 0.0, place

    def _begin(self, action: Playable) -> Any:
        term, run = action.term, action.run
        assert isinstance(term, Sound) and run is not None
        resource = self.engine.stage.world.resources.get(term.file)
        if resource is None or not run.period:
            return None
        self._device = self._device or _aud.Device()
        # Only a sound of one channel can come from a place.
        handle = self._device.play(_aud.Sound(str(resource.file)).rechannel(1))
        self.handles[action] = (run, handle)
        handle.loop_count = -1 if term.loop else 0
        handle.position = run.elapsed % run.period / TICKS_PER_SECOND
        return handle

    def stop(self) -> None:
        for _, handle in self.handles.values():
            handle.stop()
        self.handles.clear()
