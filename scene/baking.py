"""Runs the scene as Play would, and writes keyframes that need no add-on."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, Context, Scene

from ..io.inputs import parse_inputs
from ..world.collector import collector_paused
from ..world.diagnostics import Location, Report
from ..world.inputs import TICKS_PER_SECOND, Input, TimedInput, ticks
from .bakes import ADDED_SLOT, TRACK_NAME, record_change, record_made, remove_bake
from .compat import assign_action, new_curve
from .journal import Channel
from .session import Session

VIEW_NAME = "Worldcue View"
_CONSTANT, _LINEAR = 0, 1


def bake(
    context: Context,
    seconds: float,
    inputs: tuple[str, str],
    report: Report,
    progress: Callable[[float], None],
) -> None:
    """`inputs` is an input file's text and name. An earlier bake goes only if this one succeeds."""
    with Session(context, report) as session:
        timed = parse_inputs(*inputs, session.world, report)
        recorder = _Recorder(session)
        recorder.run(ticks(seconds), timed, progress)
        for obj in session.scene.objects:
            if obj.rigid_body is not None:  # an active body would ignore its keys
                session.journal.set_up(obj, "rigid_body.kinematic", True)
        last_frame = math.ceil(
            max((keys[-1][0] for keys in recorder.keys.values()), default=0) - 1e-6
        )
        if last_frame > session.scene.frame_end:
            session.journal.set_up(session.scene, "frame_end", last_frame)
        setups = [channel for channel in session.journal.channels.values() if channel.is_setup]
        made, session.journal.created = session.journal.created, []
    _warn_of_limits(setups, recorder.keys, report)
    remove_bake(session.scene)
    _install(session.scene, setups, made, recorder.keys)


def _warn_of_limits(setups: list[Channel], keyed: Iterable[Channel], report: Report) -> None:
    for channel in setups:
        if channel.path == "data":
            message = "the bake uses a copy of its mesh or light; remove the bake to edit that"
            report.warn(message, Location(channel.block.name))
    for block in dict.fromkeys(channel.block for channel in keyed):
        animation = getattr(block, "animation_data", None)
        if animation and not (
            animation.use_nla and not any(t.is_solo for t in animation.nla_tracks)
        ):
            message = "its NLA is switched off or has a solo track, which hides the bake"
            report.warn(message, Location(block.name))


class _Recorder:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.keys: dict[Channel, list[tuple[float, Any]]] = {}
        self._last_frame: float | None = None
        self._camera: Any = None

    def run(
        self, last_tick: int, inputs: Sequence[TimedInput], progress: Callable[[float], None]
    ) -> None:
        session = self.session
        engine = session.start()
        assert session.timeline is not None
        due: defaultdict[int, list[Input]] = defaultdict(list)
        for timed in inputs:
            due[timed.tick].append(timed.input)
        for tick in range(last_tick + 1):
            engine.step(due.get(tick, ()))
            frame = session.timeline.frame_at(tick)
            # A frame falls between two ticks, so both are keyed and Blender blends them.
            step = session.timeline.rate / TICKS_PER_SECOND
            if abs(frame - round(frame)) < step - 1e-6 or tick in (0, last_tick):
                session.write()
                self._follow_view()
                self._sample(frame)
                progress(tick / max(last_tick, 1))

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
        stage, journal, scene = self.session.engine.stage, self.session.journal, self.session.scene
        view = self.session.view()
        if view is None:
            return
        position, rotation, _ = view.decompose()
        if self._camera is None:
            lens = bpy.data.cameras.new(VIEW_NAME)
            self._camera = bpy.data.objects.new(VIEW_NAME, lens)
            journal.created += [self._camera, lens]
            lens.sensor_fit, self._camera.rotation_mode = "VERTICAL", "QUATERNION"
            self._camera.location, self._camera.rotation_quaternion = position, rotation
            lens.angle_y = math.radians(stage.lens().angle)
            lens.clip_start /= self.session.unit
            lens.clip_end /= self.session.unit
        if scene.camera is None or stage.viewpoint.node != stage.graph.avatar:
            journal.set_up(scene, "camera", self._camera)
        camera = self._camera
        rotation.make_compatible(camera.rotation_quaternion)
        focal = camera.data.sensor_height / 2 / math.tan(math.radians(stage.lens().angle) / 2)
        for block, path, value in (
            (camera, "location", position[:]),
            (camera, "rotation_quaternion", rotation[:]),
            (camera.data, "lens", focal),
        ):
            if not np.allclose(journal.channel(block, path).value, value, rtol=0, atol=1e-5):
                journal.set(block, path, value)


@collector_paused()
def _install(
    scene: Scene,
    setups: list[Channel],
    made: list[ID],
    keys: dict[Channel, list[tuple[float, Any]]],
) -> None:
    record_made(scene, None)  # even with nothing made, the scene says that it is baked
    for block in made:
        record_made(scene, block)
        if isinstance(block, bpy.types.Object):
            scene.collection.objects.link(block)
    for channel in setups:
        obj: Any = channel.block
        if channel.path.startswith("material_slots") and not obj.material_slots:
            obj.data.materials.append(None)
            record_change(scene, obj, ADDED_SLOT, None)
        record_change(scene, channel.block, channel.path, channel.original)
        Channel(channel.block, channel.path).put(channel.value)
    # Blender keeps its data-blocks sorted by name, and searches for a new one's place from the end.
    blocks = sorted(dict.fromkeys(channel.block for channel in keys), key=lambda b: b.name.lower())
    actions = {block: bpy.data.actions.new(f"{block.name} Bake") for block in blocks}
    for action in actions.values():
        record_made(scene, action)
    for channel, found in keys.items():
        block = channel.block
        owner, path = _owner(block, channel.path)
        if owner not in made:  # what is inside a copy goes with the copy
            record_change(scene, owner, path, channel.original)
        _write_curves(actions[block], channel, found)
    for block, action in actions.items():
        _add_track(block, action)
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)


def _owner(block: Any, path: str) -> tuple[ID, str]:
    """Nothing can point at a material's node tree, so it is reached through the material."""
    if isinstance(block, bpy.types.Key):
        return block.user, f"shape_keys.{path}"
    if block.is_embedded_data:
        return next(m for m in bpy.data.materials if m.node_tree == block), f"node_tree.{path}"
    return block, path


def _write_curves(action: Action, channel: Channel, keys: list[tuple[float, Any]]) -> None:
    values = np.array([value for _, value in keys], np.float32).reshape(len(keys), -1)
    frames = np.array([frame for frame, _ in keys], np.float32)
    smooth = isinstance(np.ravel(channel.original).tolist()[0], float)
    for index, column in enumerate(values.T):
        curve = new_curve(action, channel.block, channel.path, index)
        points = curve.keyframe_points
        points.add(len(keys))
        points.foreach_set("co", np.column_stack([frames, column]).ravel())
        points.foreach_set("interpolation", [_LINEAR if smooth else _CONSTANT] * len(keys))
        curve.update()


def _add_track(block: Any, action: Action) -> None:
    animation = block.animation_data or block.animation_data_create()
    track = animation.nla_tracks.new()
    track.name = TRACK_NAME
    first, last = action.frame_range[:]
    strip = track.strips.new(TRACK_NAME, math.floor(first), action)
    assign_action(strip, action, block)
    # A strip begins on a whole frame; make its time the scene's own.
    strip.action_frame_start, strip.action_frame_end = math.floor(first), math.ceil(last) + 1
