"""Samples Blender's object animation, so that a world can take it along without Blender."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Context, Object, Scene
from mathutils import Euler, Quaternion

from ...world.diagnostics import Location, Report
from ...world.inputs import TICKS_PER_SECOND, ticks
from ...world.logic.actions import Animate
from ...world.logic.effects import Effect
from ...world.logic.terms import descend
from ...world.model import World
from ...world.nodes import Node, Track, local_matrix, walk
from ...world.passes.receivers import runnable
from ...world.space import transforms as tf
from ...world.space.transforms import Array
from ...world.steps import Step, Steps, within
from ..blender.compat import action_curves
from ..blender.journal import Journal
from ..blender.units import metres_per_unit
from ..logic.checking import check_scene
from ..logic.reading import read_logic
from ..meshes import clips
from ..meshes.objects import rig_of
from ..objects.placements import placement_of
from ..objects.reading import Purpose
from .played import played_actions
from .reading import read_scene_in_steps

MAX_SECONDS = 600
MAX_SAMPLES = 1_000_000  # of all objects together

_CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
_POSE_PATHS = (*_CHANNELS, "delta_", "constraints[", "[")  # the last two act through others
_STILL = 1e-5


def read_animated_scene(
    context: Context,
    report: Report,
    selected_only: bool = False,
    purpose: Purpose = Purpose.PUBLISH,
) -> Steps[World]:
    """The checked scene, with a track from the current frame on for each object that moves.

    Each Action that an `Animate` plays becomes a resource whose nodes have its tracks. A web page
    asks for Play's reading, and its picture carries the animation of all but poses.
    """
    scene = context.scene
    assert scene is not None
    logic = None if selected_only else read_logic(scene, list(scene.objects), report)
    reading = read_scene_in_steps(context, report, purpose, selected_only, logic)
    world = yield from within(0, 0.6, reading)
    if logic is not None:
        check_scene(scene, logic, report)
    world = runnable(world, report)
    report.raise_errors()
    sampler = _Sampler(world, scene, report, poses_only=purpose is not Purpose.PLAY)
    return (yield from within(0.6, 1, sampler.animated()))


class _Sampler:
    def __init__(self, world: World, scene: Scene, report: Report, poses_only: bool) -> None:
        self.world, self.scene, self.report = world, scene, report
        self.poses_only = poses_only
        self.entries = list(walk(world.nodes))
        self.objects = [bpy.data.objects.get(node.note.where.file) for node, _ in self.entries]
        self.terms = [t for d in world.declarations if not d.muted for t in descend(d.term)]
        self.moved = world.nodes_changed(Effect.POSITION | Effect.ROTATION)
        self.constrained = {obj.name for obj in scene.objects if obj.constraints}
        self.resources = dict(world.resources)
        self.tracks: dict[str, Track] = {}  # by the object's name, like the next
        self.starts: dict[str, Array] = {}

    def animated(self) -> Steps[World]:
        self.sample_clips()
        moving: dict[tuple[Object, Object | None], None] = {}
        for (node, parent), obj in zip(self.entries, self.objects, strict=True):
            if obj is not None:
                if self.poses_only:
                    _warn_of_the_rest(obj, self.report)
                has_mass = node.body is not None and node.body.mass is not None
                if _may_move(obj) and not has_mass and obj.name not in self.starts:
                    _warn_of_late_start(obj, self.scene, self.report)
                    # An instancer is above the roots of its collection, but is not their parent.
                    has_parent = parent >= 0 and self.objects[parent] == obj.parent
                    moving[obj, obj.parent if has_parent else None] = None
        if moving:
            journal = Journal()
            try:
                journal.note_animated()
                played_actions(self.world, self.scene, journal)
                self.tracks = yield from _sample_scene(self.scene, list(moving), self.report)
            finally:
                journal.restore()
        statements = (
            self.node(s, None) if isinstance(s, Node) else s for s in self.world.statements
        )
        return replace(
            self.world,
            statements=tuple(statements),
            resources=self.resources,
            frame_rate=TICKS_PER_SECOND,
        )

    def sample_clips(self) -> None:
        named = {node.name: obj for (node, _), obj in zip(self.entries, self.objects, strict=True)}
        played: defaultdict[Object, dict[Action, str]] = defaultdict(dict)
        for term in self.terms:
            if isinstance(term, Animate) and term.clip in self.resources:
                obj, action = named.get(term.node), bpy.data.actions.get(term.clip)
                if obj is not None and action is not None:
                    played[obj][action] = term.node
        for obj, actions in played.items():
            on_timeline = [action for action, _ in playing(obj)]
            for action, name in actions.items():
                resource = self.resources[action.name]
                count = ticks(min(resource.seconds, MAX_SECONDS)) + 1
                track = _sample_clip(action, obj, count, metres_per_unit(self.scene))
                for block in (
                    (obj, getattr(obj.data, "shape_keys", None)) if self.poses_only else ()
                ):
                    if block is not None:
                        _warn_of_channels(action, block, obj, self.report)
                nodes = (*(resource.world.nodes if resource.world else ()), Node(name, track=track))
                self.resources[action.name] = replace(resource, world=World(nodes, "z"))
                if action in on_timeline:  # as in Play, it then waits at its start for the rule
                    self.starts[obj.name] = track.matrices[0]
            if obj.name in self.starts and (obj.constraints or set(on_timeline) - actions.keys()):
                message = "a rule plays its Action, so its other animation and constraints are lost"
                self.report.warn(message, Location(obj.name))

    def node(self, node: Node, parent: Node | None) -> Node:
        name = node.note.where.file
        track = self.tracks.get(name)
        if track and name in self.constrained:  # Play's reading leaves constraints to Blender
            node = replace(node, placement=placement_of(track.matrices[0]))
        if track and np.abs(track.matrices - local_matrix(node, parent, "z")).max() < _STILL:
            track = None
        turns = track is not None and np.ptp(track.matrices[:, :3, :3], axis=0).max() > _STILL
        if turns and node.name in self.moved:
            message = "when published, its animation turns and scales its actions' motion too"
            self.report.warn(message, node.note.where)
        if name in self.starts:
            start = placement_of(self.starts[name])
            node = replace(node, placement=replace(start, base=node.placement.base))
        return replace(node, track=track, children=tuple(self.node(c, node) for c in node.children))


def playing(block: Any) -> list[tuple[Action, float]]:
    """The Actions that run with the scene's frames, each with the frame on which it ends."""
    animation = getattr(block, "animation_data", None)
    if animation is None:
        return []
    strips = (s for track in animation.nla_tracks if not track.mute for s in track.strips)
    found = [(strip.action, strip.frame_end) for strip in strips if strip.action and not strip.mute]
    return found + (
        [(animation.action, animation.action.frame_range[1])] if animation.action else []
    )


def _may_move(obj: Object | None) -> bool:
    while obj is not None:
        is_driven = obj.animation_data is not None and len(obj.animation_data.drivers) > 0
        if is_driven or playing(obj) or obj.constraints or obj.parent_type != "OBJECT":
            return True
        obj = obj.parent
    return False


def _warn_of_late_start(obj: Object, scene: Scene, report: Report) -> None:
    starts = (max(action.frame_range[0], scene.frame_start) for action, _ in playing(obj))
    if any(start < scene.frame_current for start in starts):
        message = (
            f"its animation starts at the current frame, {scene.frame_current}, as in Play; "
            "go to the first frame to publish all of it"
        )
        report.warn(message, Location(obj.name))


def _warn_of_the_rest(obj: Object, report: Report) -> None:
    materials = [slot.material for slot in obj.material_slots if slot.material]
    blocks: list[Any] = [obj, obj.data, getattr(obj.data, "shape_keys", None), *materials]
    blocks.append(rig_of(obj))
    for block in blocks + [material.node_tree for material in materials]:
        for action, _ in playing(block):
            _warn_of_channels(action, block, obj, report)


def _warn_of_channels(action: Action, block: Any, obj: Object, report: Report) -> None:
    paths = {curve.data_path for curve in action_curves(action, block) if not curve.mute}
    paths = {path for path in paths if not path.startswith("worldcue.")}  # which nothing draws
    if lost := sorted(p for p in paths if block != obj or not p.startswith(_POSE_PATHS)):
        more = f" and {len(lost) - 1} more" * (len(lost) > 1)
        message = f"only object transforms are published, not {lost[0]}{more} of '{action.name}'"
        report.warn(message, Location(obj.name))


@contextmanager
def _stand_in(scene: Scene, objects: set[Object]) -> Iterator[Scene]:
    """A scene with only these objects, since each one slows a change of frame.

    Changing its frame leaves them, unkeyed edits and all.
    """
    copy = scene.copy()
    try:
        home = copy.collection
        for child in list(home.children):
            home.children.unlink(child)
        for obj in list(home.objects):
            home.objects.unlink(obj)
        for obj in objects:
            home.objects.link(obj)
        if copy.rigidbody_world is not None:
            copy.rigidbody_world.enabled = False
        yield copy
    finally:
        bpy.data.scenes.remove(copy)


def _sample_scene(
    scene: Scene, pairs: list[tuple[Object, Object | None]], report: Report
) -> Steps[dict[str, Track]]:
    """Each object's matrix in the other of its pair, at every tick."""
    rate = scene.render.fps / scene.render.fps_base
    last = max(scene.frame_end, *(end for obj in scene.objects for _, end in playing(obj)), 0)
    wanted = ticks(max(last - scene.frame_current, 0) / rate)
    count = min(wanted, ticks(MAX_SECONDS), MAX_SAMPLES // len(pairs)) + 1
    # One more frame shows what is still moving at the end.
    frames = scene.frame_current + np.append(np.arange(count) * rate / TICKS_PER_SECOND, 0)
    frames[-1] = frames[-2] + 1
    samples = np.empty((len(pairs), len(frames), 4, 4))
    with _stand_in(scene, {obj for pair in pairs for obj in pair if obj}) as copy:
        for step, frame in enumerate(frames.tolist()):
            yield Step("Sampling animation", step / len(frames))
            copy.frame_set(int(frame // 1), subframe=frame % 1)
            graph: Any = copy.view_layers[0].depsgraph
            for row, (obj, parent) in enumerate(pairs):
                matrix = obj.evaluated_get(graph).matrix_world
                if parent is not None:
                    matrix = parent.evaluated_get(graph).matrix_world.inverted_safe() @ matrix
                samples[row, step] = matrix
    samples[:, :, :3, 3] *= metres_per_unit(scene)
    tracks = {}
    for (obj, _), matrices in zip(pairs, samples, strict=True):
        changes = np.abs(matrices - matrices[-1]).max(axis=(1, 2)) > _STILL
        if changes[-2]:
            message = f"its animation is published up to frame {frames[-2]:.0f}, and stops there"
            report.warn(message, Location(obj.name))
        elif obj.hide_viewport and playing(obj) and not changes.any():
            message = "it is disabled in viewports, so its animation is not published"
            report.warn(message, Location(obj.name))
        end = min(int(np.flatnonzero(changes).max(initial=-1)) + 2, count)
        tracks[obj.name] = Track(0, matrices[:end])
    return tracks


def _sample_clip(action: Action, obj: Object, count: int, unit: float) -> Track:
    """The object's own transform at even steps through the Action."""
    curves = clips.curves_by_path(action, obj)
    frames = np.linspace(action.frame_range[0], action.frame_range[1], count)

    def sampled(path: str) -> Array:
        return clips.sample(curves.get(path, ()), frames, getattr(obj, path)[:])

    positions = (sampled("location") + sampled("delta_location")) * unit
    scales = sampled("scale") * sampled("delta_scale")
    mode: Any = obj.rotation_mode
    if mode == "AXIS_ANGLE":
        turns = [Quaternion(row[1:], row[0]) for row in sampled("rotation_axis_angle").tolist()]
    else:
        path = "rotation_quaternion" if mode == "QUATERNION" else "rotation_euler"
        turns = [
            _turn(delta, mode) @ _turn(own, mode)
            for delta, own in zip(sampled(f"delta_{path}"), sampled(path), strict=True)
        ]
    rotations = np.array([turn[:] for turn in turns])
    return Track(0, tf.compose_many(np.hstack([positions, rotations, scales])))


def _turn(values: Array, mode: Any) -> Quaternion:
    if mode == "QUATERNION":
        return Quaternion(values.tolist()).normalized()
    return Euler(values.tolist(), mode).to_quaternion()
