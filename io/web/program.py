"""The lowered program as JSON, for the JavaScript engine. The names in it become numbers.

tools/program_types.py writes runtime/lowered.d.ts from the type hints of `ProgramData`, by the same
rules that `_Serialiser.plain` follows.
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias, get_args

import numpy as np

from ...world.diagnostics import OutputError
from ...world.hints import HintTable
from ...world.logic.actions import Group
from ...world.logic.expressions import Related
from ...world.logic.screen import PageSettings, ScreenTheme
from ...world.logic.terms import Form, Term, slots, values
from ...world.logic.triggers import Event, Key, KeyUp
from ...world.model import Resource
from ...world.nodes import Node, Presence, Role, basis_matrix
from ...world.passes.axes import turned
from ...world.paths import AnimationPath
from ...world.program import (
    NO_NODE,
    ActionEntry,
    ConditionEntry,
    CopyEntry,
    DetectorEntry,
    Look,
    PartEntry,
    PointerEntry,
    Program,
    RuleEntry,
    VariableEntry,
    ZoneEntry,
    is_solid,
)
from ...world.space import transforms as tf
from ...world.space.bodies import Body, BodyJoint, Physics
from ...world.space.meshes import Mesh
from ...world.space.shapes import MeshShape, Shape, center, extent, own_up
from ...world.space.surface_joints import Joint
from ...world.space.transforms import Array, Quat, Up, Vec3
from .surfaces import packed

Json: TypeAlias = dict[str, Any]
Rows: TypeAlias = tuple[float, ...]  # the first three of a matrix

_NO_RESOURCE = -1
# Paths and line numbers are nobody else's business. The rest is given in another form.
_LEFT_OUT: dict[type, tuple[str, ...]] = {
    **dict.fromkeys((ActionEntry, ConditionEntry, RuleEntry), ("where",)),
    MeshShape: ("mesh", "file"),
    Body: ("inertia", "plain"),
    BodyJoint: ("first", "second"),
    Group: ("members",),
}


class Occurrence(NamedTuple):
    """An event. Two are the same event if all three fields are equal."""

    kind: str
    name: str  # as the trace has it
    detail: float


class Reference(NamedTuple):
    """A name in a term, with its number in the list that it belongs to. A muted action has none."""

    name: str
    action: int | None
    detector: int | None
    variable: int | None
    condition: int | None
    part: int | None


class JointData(NamedTuple):
    direction: Vec3
    inward: bool


class Inertia(NamedTuple):
    """The principal moments, and their axes."""

    moments: Vec3
    axes: Quat


class TrackData(NamedTuple):
    first_frame: int
    matrices: list[Rows]


class ResourceData(NamedTuple):
    clip: str | None  # a Blender Action's name
    seconds: float
    path: AnimationPath | None
    poses: Mapping[
        int, list[Rows]
    ]  # of a Blender Action at even steps, for each node that plays it


@dataclass(frozen=True, slots=True)
class NodeData:
    name: str
    position: Vec3
    rotation: Quat
    scale: Vec3
    base: Rows | None
    jointed: Rows | None  # its pose, in place of the three above, if it stands on a joint
    from_joint: Joint | None
    to_joint: Joint | None
    presence: Presence
    role: Role
    shape: Shape | None
    surface: int | None  # a mesh's number among the packed surfaces
    extent: Vec3
    center: Vec3
    is_solid: bool
    is_lens: bool  # a camera or light, whose own up axis is y
    body: Body | None
    inertia: Inertia | None
    body_joint: BodyJoint | None
    joined: tuple[int, int] | None  # the nodes that its `body_joint` joins
    track: TrackData | None


@dataclass(frozen=True, slots=True)
class ProgramData:
    up: Up
    gravity: Vec3
    physics: Physics
    frame_rate: float
    nodes: tuple[NodeData, ...]
    parents: tuple[int, ...]
    avatar: int
    avatar_body: int
    looks: Mapping[int, Look]
    actions: tuple[ActionEntry, ...]
    detectors: tuple[DetectorEntry, ...]
    zones: tuple[ZoneEntry, ...]
    variables: tuple[VariableEntry, ...]
    conditions: tuple[ConditionEntry, ...]
    rules: Mapping[int, RuleEntry]
    resources: list[ResourceData]
    pointer_sensors: list[tuple[str, PointerEntry]]
    parts: tuple[PartEntry, ...]
    questions: tuple[int, ...]
    theme: ScreenTheme
    page: PageSettings
    pools: Mapping[int, tuple[CopyEntry, ...]]
    originals: Mapping[int, int]
    is_random: bool
    probes: bool
    listeners: list[tuple[Event, tuple[int, ...]]]
    key_routes: list[tuple[str, str]]
    hints: tuple[HintTable, ...]


def serialise(program: Program, wants_surface: Callable[[Node], bool]) -> tuple[Json, bytes]:
    """With the packed surfaces of the wanted nodes, and of those that a detector may touch."""
    serialiser = _Serialiser(program, wants_surface)
    return serialiser.plain(serialiser.data()), packed(serialiser.surfaces)


def used_resources(program: Program) -> dict[str, Form]:
    """The keys of the files and Blender Actions that logic names, in the order of their numbers."""
    return {
        getattr(term, name): slot.form
        for term in program.terms()
        for name, slot in slots(term).items()
        if slot.form in (Form.FILE, Form.CLIP) and getattr(term, name) in program.world.resources
    }


def as_json(data: Json) -> str:
    """Only ASCII, and nothing that could end a script or a CDATA section."""
    try:
        text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    except ValueError as error:
        raise OutputError("the world holds a number that is not finite") from error
    return text.replace("<", "\\u003c").replace(">", "\\u003e")


def published_fields(record: Any) -> dict[str, str]:
    """The fields of a dataclass or named tuple that the runtime gets, with their names there."""
    return _published_fields(record)


@cache
def _published_fields(record: Any) -> dict[str, str]:
    names = [field.name for field in fields(record)] if is_dataclass(record) else record._fields
    left_out = [name for base in record.__mro__ for name in _LEFT_OUT.get(base, ())]
    return {name: camel_case(name) for name in names if name not in left_out}


def camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda found: found[1].upper(), name)


def figure_of(shape: type) -> str:
    return shape.__name__.removesuffix("Shape")


class _Serialiser:
    def __init__(self, program: Program, wants_surface: Callable[[Node], bool]) -> None:
        self.program, self.wants_surface = program, wants_surface
        self.surfaces: dict[Mesh, int] = {}
        shapes = {node.shape for node in program.nodes}  # so that a mesh is measured once
        self.boxes = {shape: (extent(shape, "z"), center(shape)) for shape in shapes}
        self.forms = used_resources(program)
        self.resource_numbers = {key: number for number, key in enumerate(self.forms)}

    def data(self) -> ProgramData:
        program, world = self.program, self.program.world
        return ProgramData(
            up=program.up,
            gravity=world.pull,
            physics=world.physics,
            frame_rate=world.frame_rate,
            nodes=tuple(map(self.node, program.nodes, program.parents, _sensed(program))),
            parents=program.parents,
            avatar=program.avatar,
            avatar_body=program.avatar_body,
            looks=program.looks,
            actions=program.actions,
            detectors=program.detectors,
            zones=program.zones,
            variables=program.variables,
            conditions=program.conditions,
            rules=program.rules,
            resources=[self.resource(key, world.resources[key]) for key in self.forms],
            pointer_sensors=list(program.pointer_sensors.items()),
            parts=program.parts,
            questions=program.questions,
            theme=program.theme,
            page=program.page,
            pools=program.pools,
            originals=program.originals,
            is_random=program.is_random,
            probes=program.probes,
            listeners=list(program.listeners.items()),
            key_routes=list(program.key_routes.items()),
            hints=program.hints,
        )

    def node(self, node: Node, parent: int, is_sensed: bool) -> NodeData:
        place, shape, joint, track = node.placement, node.shape, node.body_joint, node.track
        jointed = surface = None
        if place.from_joint or place.to_joint:
            above = None if parent == NO_NODE else self.program.nodes[parent]
            jointed = tuple(basis_matrix(node, above, "z")[:3].ravel().tolist())
        mesh = shape.mesh if isinstance(shape, MeshShape) and is_solid(node) else None
        if mesh is not None and (is_sensed or self.wants_surface(node)):
            surface = self.surfaces.setdefault(mesh, len(self.surfaces))
        return NodeData(
            name=node.name,
            position=place.translation,
            rotation=tf.turn(place.axis, place.angle),
            scale=place.scale,
            base=place.base,
            jointed=jointed,
            from_joint=place.from_joint,
            to_joint=place.to_joint,
            presence=node.presence,
            role=node.role,
            shape=shape,
            surface=surface,
            extent=self.boxes[shape][0],
            center=self.boxes[shape][1],
            is_solid=is_solid(node),
            is_lens=own_up(shape, "z") == "y",
            body=node.body,
            inertia=_principal_inertia(node.body) if node.body else None,
            body_joint=joint,
            joined=(self.number(joint.first), self.number(joint.second)) if joint else None,
            track=TrackData(track.first_frame, _rows(track.matrices)) if track else None,
        )

    def number(self, node: str) -> int:
        return self.program.node_numbers.get(node, NO_NODE)

    def resource(self, key: str, resource: Resource) -> ResourceData:
        players = turned(resource.world, "z").nodes if resource.world else ()
        poses = {self.number(n.name): _rows(n.track.matrices) for n in players if n.track}
        originals, parents = self.program.originals, self.program.parents
        poses |= {c: poses[n] for c, n in originals.items() if n in poses and parents[c] != NO_NODE}
        clip = key if self.forms[key] is Form.CLIP else None
        return ResourceData(clip, resource.seconds, resource.path, poses)

    def plain(self, value: Any) -> Any:
        """A term keeps its fields that are None. Other records leave those out."""
        if value is None or isinstance(value, float | int | str):
            return value
        if isinstance(value, Event):
            return self.plain(self.occurrence(value))
        if isinstance(value, Joint):
            return self.plain(JointData(value.direction, value.inward))
        if isinstance(value, Term):
            return self.term(value)
        if isinstance(value, Mapping):
            return {key: self.plain(part) for key, part in value.items()}
        if type(value) in (tuple, list):
            return [self.plain(part) for part in value]
        tag = {"figure": figure_of(type(value))} if type(value) in _SHAPES else {}
        return tag | {
            published: self.plain(part)
            for name, published in published_fields(type(value)).items()
            if (part := getattr(value, name)) is not None
        }

    def term(self, term: Term) -> Json:
        data: Json = {"kind": type(term).__name__}
        for name, published in published_fields(type(term)).items():
            value, form = getattr(term, name), slots(term)[name].form
            if form is Form.NODE:
                value = self.number(value)
            elif form is Form.NAME:
                value = self.reference(value)
            elif form in (Form.FILE, Form.CLIP):
                value = self.resource_numbers.get(value, _NO_RESOURCE)
            data[published] = self.plain(value)
        return data

    def reference(self, name: str) -> Reference:
        program = self.program
        return Reference(
            name,
            program.action_numbers.get(name),
            program.detector_numbers.get(name),
            program.variable_numbers.get(name),
            program.condition_numbers.get(name),
            program.part_numbers.get(name),
        )

    def occurrence(self, event: Event) -> Occurrence:
        name = event.trace_name
        if isinstance(
            event, Key | KeyUp
        ):  # its route's spelling, so that the runtime needs no table
            name = self.program.key_routes[name.upper()]
        detail = next((value for _, _, value in values(event, Form.NUMBER)), 0.0)
        return Occurrence(type(event).__name__, name, detail)


_SHAPES = frozenset(get_args(Shape))


def _sensed(program: Program) -> list[bool]:
    """Which nodes a detector or a relation may ask the shape of."""
    terms = list(program.terms())
    if not (program.detectors or any(isinstance(term, Related) for term in terms)):
        return [False] * len(program.nodes)
    # Any node that logic names may be moved under a detector's.
    names = {name for term in terms for _, _, name in values(term, Form.NODE)} - {""}
    watched = {detector.second for detector in program.detectors}
    found: list[bool] = []
    for number, (node, parent) in enumerate(zip(program.nodes, program.parents, strict=True)):
        is_below = parent != NO_NODE and found[parent]
        found.append(number in watched or node.name in names or is_below)
    return found


def _principal_inertia(body: Body) -> Inertia | None:
    if body.inertia is None:
        return None
    moments, axes = np.linalg.eigh(np.array(body.inertia))
    frame = np.eye(4)
    frame[:3, :3] = axes * np.sign(np.linalg.det(axes))
    return Inertia(tf.vec3(moments), tf.decompose(frame)[1])


def _rows(matrices: Array) -> list[Rows]:
    return list(map(tuple, matrices[:, :3].reshape(-1, 12).round(7).tolist()))
