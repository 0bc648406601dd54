"""Plays a run's sounds at their nodes, through Blender's own audio library."""

import math
from contextlib import suppress
from typing import Any

from mathutils import Matrix

from ...engine.view import Progress, RunView
from ...world.diagnostics import Report
from ...world.inputs import TICKS_PER_SECOND
from ...world.logic.expressions import Phase
from ...world.logic.sensors import Sound
from ..blender.compat import audio_library

_aud = audio_library()


class Speakers:
    """The engine keeps the time of each sound; this only makes the noise agree with it."""

    def __init__(self, view: RunView, report: Report) -> None:
        self.view = view
        self._sounds = {
            number: entry.term
            for number, entry in enumerate(view.program.actions)
            if isinstance(entry.term, Sound)
        }
        if _aud is None and self._sounds:
            report.warn("this build of Blender has no audio module, so sounds are silent")
        self.handles: dict[int, tuple[object, Any]] = {}  # by action, with the run of each
        self._device: Any = None
        self._silent: set[int] = set()  # such as a film without sound

    def update(self, listener: Matrix, speed: float) -> None:
        """A speed of 0 is a pause."""
        for action in self._sounds if _aud else ():
            # A file that cannot be played was warned of, and a device may have no 3D sound.
            with suppress(_aud.error):
                self._update_sound(action, listener, speed)
        if self.handles:
            with suppress(_aud.error):
                self._device.listener_location = listener.translation
                self._device.listener_orientation = listener.to_quaternion()

    def _update_sound(self, action: int, listener: Matrix, speed: float) -> None:
        run, handle = self.handles.get(action, (None, None))
        now, term = self.view.progress(action), self._sounds[action]
        sounding = now.phase in (Phase.RUNNING, Phase.PAUSED) and not now.backward
        if handle is not None and (run != now.run or not sounding):
            del self.handles[action]
            if now.phase is not Phase.FINISHED:  # else let its last few samples ring out
                handle.stop()
            handle = None
        if sounding and speed and handle is None:
            handle = self._begin(action, now)
        if handle is not None:
            if now.phase is Phase.RUNNING and speed:
                handle.resume()
                handle.pitch = speed
            else:
                handle.pause()
            # The distance is ours to apply, so that it counts on a device without 3D sound too.
            place = self.view.position(self.view.program.actions[action].node)
            distance = math.dist(place, listener.translation[:])
            handle.volume = term.volume * min(1.0, term.reach / max(distance, 1e-6))
            handle.relative, handle.attenuation, handle.location = False, 0.0, place

    def _begin(self, action: int, now: Progress) -> Any:
        term = self._sounds[action]
        resource = self.view.program.world.resources.get(term.file)
        if resource is None or not now.period or action in self._silent:
            return None
        self._device = self._device or _aud.Device()
        self._silent.add(action)  # unless it plays, so that its file is not opened in every frame
        # Only a sound of one channel can come from a place.
        handle = self._device.play(_aud.Sound(str(resource.file)).rechannel(1))
        self._silent.remove(action)
        self.handles[action] = (now.run, handle)
        handle.loop_count = -1 if term.loop else 0
        handle.position = now.elapsed % now.period / TICKS_PER_SECOND
        return handle

    def stop(self) -> None:
        for _, handle in self.handles.values():
            handle.stop()
        self.handles.clear()
