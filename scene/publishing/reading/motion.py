"""Samples what changes besides objects' poses: bones, shape keys, materials, lights, visibility.

It reads Blender's evaluated values, so NLA, drivers and constraints are all included.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from ....io.gltf.writer import poses_of
from ....world.diagnostics import Location, Report
from ....world.space.transforms import Array
from ....world.steps import Step, Steps
from ...blender.arrays import floats
from ...exchange.played import PlayedAction, animatable_blocks
from ...exchange.tracks import MAX_SECONDS, playing
from ..shading.lights import emitted
from ..shading.shaders import factors
from .page_nodes import PageNode, lineage
from .scene_copy import SceneCopy

_STILL = 1e-5
MATERIAL_ROWS = ("color", "alpha", "roughness", "metallic", "glow")


class Animated(Enum):
    """Each reads as rows of numbers."""

    BONES = auto()  # of a rig: each bone's position, quaternion and scale in its parent
    KEYS = auto()  # of an object: each shape key's value
    MATERIAL = auto()  # `MATERIAL_ROWS`
    LIGHT = auto()  # of an object: colour times intensity
    SHOWN = auto()  # of an object: 1 or 0
    CARRIED = auto()  # of an object on a bone: its matrix in the rig


class AnimatedBlock(NamedTuple):
    kind: Animated
    block: Any


class SampledCurve(NamedTuple):
    subject: AnimatedBlock
    row: int
    values: Array  # at even steps, from the start to the end of its clip
    period: int = 0  # if not 0, this many of the last steps repeat for ever


class SampledClip(NamedTuple):
    """The timeline, or an Action that a rule plays on an object."""

    seconds: float
    curves: list[SampledCurve]
    played: PlayedAction | None = None


@dataclass
class SampledMotion:
    first: dict[AnimatedBlock, Array] = field(default_factory=dict)
    clips: list[SampledClip] = field(default_factory=list)
    rows: dict[AnimatedBlock, set[int]] = field(default_factory=dict)  # those that ever change


class _MotionSampler:
    def __init__(self, scene_copy: SceneCopy, page_nodes: list[PageNode], unit: float) -> None:
        self.scene_copy, self.unit = scene_copy, unit
        self.hiding = {m.obj: m.hiding_keys for m in page_nodes if m.hiding_keys}
        self.carriers: dict[Any, Any] = {}  # the rig of each object on a bone, or below one
        for page_node in (found for found in page_nodes if found.is_drawn):
            above = (found.obj for found in lineage(page_node) if found.obj)
            if held := next((o for o in above if o.parent and o.parent_type == "BONE"), None):
                self.carriers[page_node.obj] = held.parent

    def subjects(self, obj: Any) -> Iterator[AnimatedBlock]:
        if obj.type == "ARMATURE" and obj.pose and obj.pose.bones:
            yield AnimatedBlock(Animated.BONES, obj)
        if obj.type == "LIGHT":
            yield AnimatedBlock(Animated.LIGHT, obj)
        if obj.type == "MESH" and obj.data.shape_keys and obj.data.shape_keys.use_relative:
            yield AnimatedBlock(Animated.KEYS, obj)
        if obj in self.hiding:
            yield AnimatedBlock(Animated.SHOWN, obj)
        yield from (
            AnimatedBlock(Animated.MATERIAL, s.material) for s in obj.material_slots if s.material
        )

    def read(self, subjects: list[AnimatedBlock]) -> list[Array]:
        graph = self.scene_copy.update()
        return [self._read(subject, graph) for subject in subjects]

    def _read(self, subject: AnimatedBlock, graph: Any) -> Array:
        block = subject.block.evaluated_get(graph)
        match subject.kind:
            case Animated.BONES:
                bones = block.pose.bones
                matrices = floats(bones, "matrix", 16).reshape(-1, 4, 4).transpose(0, 2, 1)
                parents = [bones.find(bone.parent.name) if bone.parent else -1 for bone in bones]
                frames = np.concatenate([matrices, [np.eye(4)]])[parents]
                return poses_of(np.linalg.pinv(frames) @ matrices)
            case Animated.KEYS:
                keys = subject.block.data.shape_keys.evaluated_get(graph).key_blocks
                return floats(keys, "value", 1).astype(np.float64)
            case Animated.MATERIAL:
                look = factors(block)
                return np.array([np.resize(getattr(look, name), 3) for name in MATERIAL_ROWS])
            case Animated.LIGHT:
                return emitted(block.data, self.unit)[None]
            case Animated.SHOWN:
                is_hidden = any(getattr(block, path) for path in self.hiding[subject.block])
                return np.array([[float(not is_hidden)]])
        rig = self.carriers[subject.block].evaluated_get(graph)
        return np.array(rig.matrix_world.inverted_safe() @ block.matrix_world).reshape(1, 16)


def _blocks(subject: AnimatedBlock) -> list[Any]:
    """The data-blocks whose animation can change it."""
    block = subject.block
    if subject.kind is Animated.MATERIAL:
        groups = (
            getattr(node, "node_tree", None) for node in getattr(block.node_tree, "nodes", ())
        )
        return [found for found in (block, block.node_tree, *groups) if found]
    if subject.kind is Animated.LIGHT:
        return list(animatable_blocks(block))[1:]
    return [block.data.shape_keys if subject.kind is Animated.KEYS else block]


def _may_change(subject: AnimatedBlock) -> bool:
    bones = subject.block.pose.bones if subject.kind is Animated.BONES else ()
    return any(block.animation_data for block in _blocks(subject)) or any(
        bone.constraints for bone in bones
    )


def _is_keyed(subject: AnimatedBlock, row: int, played: PlayedAction) -> bool:
    paths = [channel.path for channel in played.curves if channel.block in _blocks(subject)]
    if subject.kind is Animated.BONES:
        part = subject.block.pose.bones[row]
    elif subject.kind is Animated.KEYS:
        part = subject.block.data.shape_keys.key_blocks[row]
    else:
        return bool(paths) and subject.kind is Animated.LIGHT
    return any(path.startswith(part.path_from_id()) for path in paths)


def sample_motion(
    scene_copy: SceneCopy,
    page_nodes: list[PageNode],
    played: list[PlayedAction],
    unit: float,
    report: Report,
) -> Steps[SampledMotion]:
    sampler, scene = _MotionSampler(scene_copy, page_nodes, unit), scene_copy.scene
    objects = {
        m.obj: None for m in page_nodes if m.obj and (m.is_drawn or m.obj.type == "ARMATURE")
    }
    every = dict.fromkeys(subject for obj in objects for subject in sampler.subjects(obj))
    own = {subject for one in played for subject in sampler.subjects(one.obj)}
    timed = [subject for subject in every if _may_change(subject)]
    carried = [AnimatedBlock(Animated.CARRIED, obj) for obj in sampler.carriers]
    subjects = [*timed, *(s for s in every if s in own and s not in timed), *carried]
    motion = SampledMotion(dict(zip(subjects, sampler.read(subjects), strict=True)))
    rate, taken = scene.render.fps / scene.render.fps_base, []
    for one in played if subjects else ():
        yield Step(f"Sampling {one.action.name}", 0.0)
        frames = min(one.action.frame_range[1] - one.action.frame_range[0], MAX_SECONDS * rate)
        before, samples = {channel: channel.value for channel in one.curves}, []
        for progress in np.linspace(0, 1, max(math.ceil(frames), 1) + 1).tolist():
            one.show(progress)
            samples.append(sampler.read(subjects))
        for channel, value in before.items():
            channel.write(value)
        taken.append((SampledClip(max(frames, 1) / rate, [], one), subjects, samples))
    if timed:
        ends = (end for subject in timed for b in _blocks(subject) for _, end in playing(b))
        first = scene.frame_current
        last = min(
            math.ceil(max(scene.frame_end, first + 1, *ends)), first + int(MAX_SECONDS * rate)
        )
        samples = []
        for frame in range(first, last + 2):  # one more shows what is still moving at the end
            yield Step("Sampling animation", 0.1 * (frame - first) / (last + 1 - first))
            scene.frame_set(frame)
            samples.append(sampler.read(timed))
        scene.frame_set(first)
        taken.insert(0, (SampledClip((last + 1 - first) / rate, []), timed, samples))
    _keep_changes(motion, taken, report)
    return motion


def _keep_changes(
    motion: SampledMotion,
    taken: list[tuple[SampledClip, list[AnimatedBlock], list[list[Array]]]],
    report: Report,
) -> None:
    steady: defaultdict[tuple[AnimatedBlock, int], list[tuple[SampledClip, Array]]] = defaultdict(
        list
    )
    for clip, subjects, samples in taken:
        motion.clips.append(clip)
        for subject, series in zip(subjects, zip(*samples, strict=True), strict=True):
            for row, values in enumerate(np.stack(series, axis=1)):
                if np.abs(values - motion.first[subject][row]).max() > _STILL:
                    period = 0 if clip.played else _period(subject, values, report)
                    clip.curves.append(SampledCurve(subject, row, values, period))
                    motion.rows.setdefault(subject, set()).add(row)
                elif clip.played and _is_keyed(subject, row, clip.played):
                    steady[subject, row].append((clip, values))
    # An Action that holds a bone still must do so after another has moved it.
    for (subject, row), found in steady.items():
        for clip, values in found if row in motion.rows.get(subject, ()) else ():
            clip.curves.append(SampledCurve(subject, row, values))


def _period(subject: AnimatedBlock, values: Array, report: Report) -> int:
    """Of a curve that is still moving where the samples end, as one with a Cycles modifier is."""
    if np.abs(values[-1] - values[-2]).max() <= _STILL:
        return 0
    for period in range(2, len(values) // 2 + 1):
        if np.abs(values[-period:] - values[-2 * period : -period]).max() < 10 * _STILL:
            return period
    message = "its animation is published up to the scene's last frame, and stops there"
    report.warn(message, Location(subject.block.name))
    return 0
