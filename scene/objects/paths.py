"""An animation path as an object's keyframes, and any object's motion as a path."""

import math
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object, Scene

from ...world.diagnostics import InputError, Location, Report
from ...world.logic.actions import Repeat
from ...world.passes.axes import change_of_axes
from ...world.paths import AnimationPath
from ...world.space import transforms as tf
from ...world.space.transforms import Array, Up
from ...world.steps import Step, Steps
from ..blender.compat import action_curves
from ..blender.frames import evaluating, go_to
from ..blender.keyframes import LINEAR, Poses, add_keys, continuous
from ..blender.units import metres_per_unit

FAR = 10_000.0  # beyond this, 32 bits step by a millimetre or more
MAX_FRAME = 1_000_000
MAX_KEYS = 2_000_000

_SOURCE, _VERSION = "worldcue_path", 1
_STEP = math.radians(4)  # Blender blends quaternions linearly; in such steps that is slerp to 2e-6
_CYCLES = {Repeat.LOOP: "REPEAT", Repeat.SWING: "MIRROR"}


@dataclass(frozen=True, eq=False)
class _Source:
    """What an Action keeps of its file, in doubles, for the next export."""

    path: AnimationPath
    origin: Array  # z-up, in metres
    first_frame: float
    up: Up

    def store(self, action: bpy.types.Action) -> None:
        points = np.c_[self.path.times, self.path.positions, self.path.rotations]
        action[_SOURCE] = {
            "version": _VERSION,
            "points": points.ravel().tolist(),
            "origin": self.origin.tolist(),
            "first_frame": self.first_frame,
            "up": self.up,
        }

    @classmethod
    def of(cls, obj: Object) -> "_Source | None":
        action = obj.animation_data and obj.animation_data.action
        kept: Any = action.get(_SOURCE) if action else None
        if kept is None or kept["version"] != _VERSION:
            return None
        points = np.array(kept["points"]).reshape(-1, 8)
        path = AnimationPath.of(points[:, 0], points[:, 1:4], points[:, 4:])
        return cls(path, np.array(kept["origin"]), kept["first_frame"], kept["up"])


def _frame_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def _changes(obj: Object, up: Up) -> tuple[Array, Array]:
    """Two matrices, `a` and `b`, such that `a @ m @ b` is the file's matrix `m` with z up."""
    change = change_of_axes(up, "z")
    return change, np.eye(4) if obj.type in ("CAMERA", "LIGHT") else change.T


def _matrices(path: AnimationPath, times: Array) -> Array:
    samples = (path.sample(time, Repeat.ONCE) for time in times.tolist())
    poses = [(*position, *tf.normalized(rotation), *tf.ONE) for position, rotation in samples]
    return tf.compose_many(np.array(poses))


def _key_times(path: AnimationPath, where: Location) -> Array:
    """The points' own times, and more within each wide turn."""
    times, turns = np.array(path.times), np.array(list(map(tf.normalized, path.rotations)))
    angles = 2 * np.arccos(np.minimum(abs((turns[1:] * turns[:-1]).sum(axis=1)), 1))
    steps = np.maximum(np.ceil(angles / _STEP), 1).astype(np.intp)
    if steps.sum() > MAX_KEYS:
        raise InputError(f"the path needs more than {MAX_KEYS:,} keyframes", where)
    return np.interp(np.arange(steps.sum() + 1), np.r_[0, steps.cumsum()], times)


def _origin(position: Array) -> Array:
    """Paths from one place on a globe share an origin, so that they fit together."""
    if abs(position).max() <= FAR:
        return np.zeros(3)
    known = (np.array(a[_SOURCE]["origin"]) for a in bpy.data.actions if a.get(_SOURCE))
    return next((found for found in known if abs(found - position).max() <= FAR), position.round())


def key_path(
    scene: Scene,
    obj: Object,
    path: AnimationPath,
    repeat: Repeat,
    up: Up,
    report: Report,
    where: Location,
) -> None:
    """Give the object a new Action that starts the path at the scene's first frame."""
    times = _key_times(path, where)
    frames = scene.frame_start + (times - times[0]) * _frame_rate(scene)
    if frames[-1] > MAX_FRAME:
        raise InputError(
            f"the path would end after frame {MAX_FRAME:,}; are its times seconds?", where
        )
    outer, inner = _changes(obj, up)
    poses = Poses.of(outer @ _matrices(path, times) @ inner)
    origin = _origin(poses.locations[0])
    if origin.any():
        place = " ".join(f"{part:.0f}" for part in origin)
        report.warn(
            f"the path is far out, so {place} became the origin; export adds it back", where
        )
    animation: Any = obj.animation_data or obj.animation_data_create()
    if (before := animation.action) is not None:
        before.use_fake_user, animation.action = True, None
        report.warn(f"the path takes the place of the Action '{before.name}', which is kept", where)
    obj.rotation_mode = "QUATERNION"
    locations = (poses.locations - origin) / metres_per_unit(scene)
    curves = add_keys(obj, "location", frames, locations, LINEAR)
    curves += add_keys(obj, "rotation_quaternion", frames, continuous(poses.quaternions), LINEAR)
    for curve in curves if repeat in _CYCLES else ():
        cycles: Any = curve.modifiers.new("CYCLES")
        cycles.mode_before = cycles.mode_after = _CYCLES[repeat]
    _Source(path, origin, scene.frame_start, up).store(animation.action)
    scene.frame_end = max(scene.frame_end, math.ceil(frames[-1]))


def read_motion(context: Context, obj: Object, report: Report) -> Steps[AnimationPath]:
    """The object's world pose at each frame and each of its keys: z-up, or as it was imported."""
    scene, source = context.scene, _Source.of(obj)
    assert scene is not None
    frames = _frames(scene, obj, source is not None)
    matrices = np.empty((len(frames), 4, 4))
    with evaluating(context, [obj]):
        for number, frame in enumerate(frames.tolist()):
            yield Step("Sampling animation", number / len(frames))
            go_to(scene, frame)
            matrices[number] = obj.matrix_world
    matrices[:, :3, 3] *= metres_per_unit(scene)
    where = Location(obj.name)
    if not np.isfinite(matrices).all():
        raise InputError("its pose is not finite", where)
    poses = Poses.of(matrices)
    if np.ptp(poses.scales, axis=0).max() > 1e-4 or (poses.scales < 0).any():
        report.warn("a path has no scale, so its mirroring or change of size is left out", where)
    if source is None and (matrices == matrices[0]).all():
        report.warn("it does not move, so the path stands still", where)
    rigid = tf.compose_many(np.c_[poses.locations, poses.quaternions, np.ones_like(poses.scales)])
    times = (frames - (source.first_frame if source else frames[0])) / _frame_rate(scene)
    if source is not None:
        times += source.path.times[0]
        outer, inner = _changes(obj, source.up)
        rigid[:, :3, 3] += source.origin
        rigid = outer.T @ rigid @ inner.T
        if _follows(source.path, times, rigid):
            return source.path
    return AnimationPath.of(times, rigid[:, :3, 3], continuous(tf.quaternions(rigid[:, :3, :3])))


def _frames(scene: Scene, obj: Object, is_imported: bool) -> Array:
    action = obj.animation_data and obj.animation_data.action
    keys = np.empty(0)
    for curve in action_curves(action, obj) if action else ():
        places = np.empty(2 * len(curve.keyframe_points), np.float32)
        curve.keyframe_points.foreach_get("co", places)
        keys = np.union1d(keys, places[::2])
    first, last = (
        keys[[0, -1]] if is_imported and len(keys) else (scene.frame_start, scene.frame_end)
    )
    whole = np.arange(math.ceil(first), math.floor(last) + 1)
    return np.union1d(whole, keys[(first <= keys) & (keys <= last)])


def _follows(path: AnimationPath, times: Array, matrices: Array) -> bool:
    """Whether the samples are the path, as nearly as 32-bit frames and values can be."""
    slack = 4e-7 * (1 + times[-1] - times[0])
    if abs(times[[0, -1]] - (path.times[0], path.times[-1])).max() > 10 * slack:
        return False
    early, wanted, late = (_matrices(path, times + shift) for shift in (-slack, 0, slack))
    allowed = abs(early - wanted) + abs(late - wanted) + 2e-5
    allowed[:, :3, 3] += 4e-7 * (
        np.ptp(wanted[:, :3, 3], axis=0) + np.minimum(abs(wanted[0, :3, 3]), FAR)
    )
    agrees = (abs(matrices - wanted) <= allowed).all(axis=(1, 2))
    # At the last frame, a loop may be at its start again.
    agrees[-1] |= (abs(matrices[-1] - wanted[0]) <= allowed[0]).all()
    return bool(agrees.all())
