"""Runs the scene as Play would, and writes keyframes that need no add-on."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Context

from ...io.inputs import parse_inputs
from ...world.diagnostics import Report
from ...world.inputs import TICKS_PER_SECOND, TimedInput, by_tick, ticks
from ...world.steps import Step, Steps, within
from ..bake.records import VIEW_NAME
from ..bake.writing import install_bake
from ..blender.journal import Channel
from .added.doubles import Doubles
from .session import Session


def bake(context: Context, seconds: float, inputs: tuple[str, str], report: Report) -> Steps[None]:
    """`inputs` is an input file's text and name. An earlier bake goes only if this one succeeds."""
    with Session(context, report, read_now=False) as session:
        yield from within(0, 0.1, session.read(context))
        timed = parse_inputs(*inputs, session.world, report)
        recorder = _Recorder(session)
        yield from within(0.1, 0.8, recorder.run(ticks(seconds), timed))
        yield Step("Writing keyframes", 0.8, is_last=True)
        for obj in session.scene.objects:
            if obj.rigid_body is not None:  # an active body would ignore its keys
                session.journal.set_up(obj, "rigid_body.kinematic", True)
        last_frame = math.ceil(
            max((keys[-1][0] for keys in recorder.keys.values()), default=0) - 1e-6
        )
        if last_frame > session.scene.frame_end:
            session.journal.set_up(session.scene, "frame_end", last_frame)
        journal, unused = session.journal, recorder.unused_copies()
        setups = [c for c in journal.channels.values() if c.is_setup and c.block not in unused]
        keys = {c: found for c, found in recorder.keys.items() if c.block not in unused}
        nodes = session.engine.program.nodes
        names = {obj: node.name for obj, node in zip(session.objects, nodes, strict=True)}
        made = {b: names.get(b, b.name) for b in journal.created if b not in unused}
        journal.created = [block for block in journal.created if block in unused]
    install_bake(session.scene, setups, made, keys, report)


class _Recorder:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.keys: dict[Channel, list[tuple[float, Any]]] = {}
        self._last_frame: float | None = None
        self._camera: Any = None
        self._doubles = Doubles(session.journal)
        self._spawned: set[int] = set()

    def run(self, last_tick: int, inputs: Sequence[TimedInput]) -> Steps[None]:
        session = self.session
        engine = session.start()
        assert session.timeline is not None
        due = by_tick(inputs)
        for tick in range(last_tick + 1):
            yield Step("Baking", tick / max(last_tick, 1))
            engine.step(due.get(tick, ()))
            frame = session.timeline.frame_at(tick)
            # A frame falls between two ticks, so both are keyed and Blender blends them.
            step = session.timeline.rate / TICKS_PER_SECOND
            if abs(frame - round(frame)) < step - 1e-6 or tick in (0, last_tick):
                session.write()
                self._follow_view()
                self._sample(frame)
                self._doubles.note(frame, session.unkeyable_states())
                self._spawned.update(n for n in engine.program.originals if engine.view.present[n])
        self._doubles.add_keys(self.keys, session.timeline.frame_at(0))

    def unused_copies(self) -> set[Any]:
        """The objects of those that were never seen, with any data that is theirs alone."""
        session = self.session
        copies = (copy for pool in session.engine.program.pools.values() for copy in pool)
        nodes = (n for copy in copies if self._spawned.isdisjoint(copy.nodes) for n in copy.nodes)
        objects = {session.objects[node] for node in nodes} - {None}
        objects |= {b for b in session.journal.created if getattr(b, "parent", None) in objects}
        made = set(session.journal.created)
        data = {obj.data for obj in objects if obj.data in made}
        return objects | data | {getattr(block, "shape_keys", None) for block in data}

    def _sample(self, frame: float) -> None:
        for channel in self.session.journal.channels.values():
            keys = self.keys.get(channel)
            last = keys[-1][1] if keys else channel.original
            if (
                channel.value is last
                or channel.is_setup
                or channel.path == "rigidbody_world.enabled"
            ):
                continue
            keys = self.keys.setdefault(channel, [])
            if self._last_frame is not None and (not keys or keys[-1][0] != self._last_frame):
                keys.append((self._last_frame, last))  # it held still until now
            keys.append((frame, channel.value))
        self._last_frame = frame

    def _follow_view(self) -> None:
        run, journal, scene = self.session.engine.view, self.session.journal, self.session.scene
        view = self.session.eye()
        if view is None:
            return
        position, rotation, _ = view.decompose()
        if self._camera is None:
            lens = bpy.data.cameras.new(VIEW_NAME)
            self._camera = bpy.data.objects.new(VIEW_NAME, lens)
            journal.created += [self._camera, lens]
            lens.sensor_fit, self._camera.rotation_mode = "VERTICAL", "QUATERNION"
            self._camera.location, self._camera.rotation_quaternion = position, rotation
            lens.angle_y = math.radians(run.lens().angle)
            lens.clip_start /= self.session.unit
            lens.clip_end /= self.session.unit
        if scene.camera is None or not run.is_avatars_view:
            journal.set_up(scene, "camera", self._camera)
        camera = self._camera
        rotation.make_compatible(camera.rotation_quaternion)
        focal = camera.data.sensor_height / 2 / math.tan(math.radians(run.lens().angle) / 2)
        for block, path, value in (
            (camera, "location", position[:]),
            (camera, "rotation_quaternion", rotation[:]),
            (camera.data, "lens", focal),
        ):
            if not np.allclose(journal.channel(block, path).value, value, rtol=0, atol=1e-5):
                journal.set(block, path, value)
