"""The world as the runtime reads it. runtime/world.d.ts describes the same shapes."""

import json
from dataclasses import asdict, fields
from typing import Any, TypeAlias

import numpy as np

from ...world.diagnostics import OutputError
from ...world.logic.actions import Quality
from ...world.logic.expressions import Related
from ...world.logic.families import Detector
from ...world.logic.keys import key_routes
from ...world.logic.rules import Receiver
from ...world.logic.sensors import CollisionSensor
from ...world.logic.terms import Form, Term, slots, values
from ...world.logic.triggers import Key
from ...world.model import Resource, World
from ...world.nodes import Node, Role, basis_matrix, walk
from ...world.passes.axes import turned
from ...world.space import transforms as tf
from ...world.space.bodies import Body
from ...world.space.materials import Material
from ...world.space.meshes import Mesh
from ...world.space.shapes import Geometry, Light, MeshShape, Shape
from ...world.space.surface_joints import Joint
from ...world.space.transforms import Array
from . import survey

Json: TypeAlias = dict[str, Any]


def as_json(data: Json) -> str:
    """Only ASCII, and nothing that could end a script or a CDATA section."""
    try:
        text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    except ValueError as error:
        raise OutputError("the world holds a number that is not finite") from error
    return text.replace("<", "\\u003c").replace(">", "\\u003e")


def world_data(world: World, with_bodies: bool) -> Json:
    """Of a flat world. Meshes are given only as far as something can collide with them."""
    world = turned(world, "z")
    entries = list(walk(world.nodes))
    sensed = _sensed(world, entries, with_bodies)
    surfaces: dict[Mesh, int] = {}
    nodes: list[Json] = [
        _node(node, entries[parent][0] if parent >= 0 else None, surfaces if needed else None)
        | {"parent": parent}
        for (node, parent), needed in zip(entries, sensed, strict=True)
    ]
    boxes = survey.boxes(world)
    for (node, _), data in zip(entries, nodes, strict=True):
        if node.shape is not None:
            data["shape"]["extent"], data["shape"]["center"] = boxes[node.shape]
    logic = [
        entry for entry in survey.declarations(world) if not isinstance(entry[0].term, Receiver)
    ]
    used = {name for found, _ in logic for _, _, name in values(found.term, Form.FILE, Form.CLIP)}
    # A file's key may be its path, which is nobody else's business.
    keys = {name: str(number) for number, name in enumerate(sorted(used & world.resources.keys()))}
    routes = key_routes(event.key for event in survey.terms(world, Key))
    return {
        "nodes": nodes,
        "declarations": [
            {"name": d.name, "term": _term(d.term, keys, routes), "muted": d.muted, "node": node}
            for d, node in logic
        ],
        "resources": [[key, _resource(world.resources[name])] for name, key in keys.items()],
        "surfaces": [_surface(mesh) for mesh in surfaces],
        "gravity": world.pull,
        "physics": world.physics,
        "frameRate": world.frame_rate,
        "keyRoutes": list(routes.items()),
    }


def look_of(material: Material, power: float = 0.0) -> Json:
    qualities = {
        Quality.GLOW: max(material.glow),
        Quality.OPACITY: material.opacity,
        Quality.ROUGHNESS: material.roughness,
        Quality.METALLIC: material.metallic,
        Quality.POWER: power,
    }
    return {"color": material.color, "qualities": qualities}


def _sensed(world: World, entries: list[tuple[Node, int]], with_bodies: bool) -> list[bool]:
    """Which nodes a body, a detector or a collision sensor may come to touch."""
    if with_bodies or not any(survey.terms(world, Detector, CollisionSensor, Related)):
        return [with_bodies] * len(entries)
    named = survey.mentioned(world)
    found: list[bool] = []
    for node, parent in entries:
        feels = any(isinstance(sensor.term, CollisionSensor) for sensor in node.sensors)
        found.append(feels or node.name in named or (parent >= 0 and found[parent]))
    return found


def _node(node: Node, parent: Node | None, surfaces: dict[Mesh, int] | None) -> Json:
    place, shape = node.placement, node.shape
    pose: Json = {
        "position": place.translation,
        "rotation": tf.turn(place.axis, place.angle),
        "scale": place.scale,
    }
    if place.from_joint or place.to_joint:
        pose = {"matrix": basis_matrix(node, parent, "z")[:3].ravel().tolist()}
    mesh = shape.mesh if isinstance(shape, MeshShape) else None
    is_empty = isinstance(shape, MeshShape) and mesh is None
    look = look_of(next(iter(mesh.materials), Material("")) if mesh else Material(""))
    if isinstance(shape, Light):
        look = look_of(Material("", tf.ONE), shape.power)
    data: Json = {
        "name": node.name,
        "pose": pose,
        "presence": node.presence,
        "base": place.base,
        "fromJoint": place.from_joint and _joint(place.from_joint),
        "toJoint": place.to_joint and _joint(place.to_joint),
        "shape": shape and _shape(shape, surfaces),
        "solid": isinstance(shape, Geometry) and node.role is not Role.SURFACE and not is_empty,
        "look": look | {"color": node.color or look["color"]} if node.name else None,
        "body": node.body and _body(node.body),
        "bodyJoint": node.body_joint and asdict(node.body_joint),
    }
    if track := node.track:
        data["track"] = {"firstFrame": track.first_frame, "matrices": _rows(track.matrices)}
    return {key: value for key, value in data.items() if value is not None}


def _shape(shape: Shape, surfaces: dict[Mesh, int] | None) -> Json:
    data: Json = {}
    if not isinstance(shape, MeshShape):
        data |= {
            "type" if f.name == "kind" else f.name: getattr(shape, f.name) for f in fields(shape)
        }
        return data | {"kind": type(shape).__name__}
    if shape.mesh is not None and surfaces is not None:
        data["surface"] = surfaces.setdefault(shape.mesh, len(surfaces))
    return data | {"kind": "Mesh", "convex": shape.convex}


def _surface(mesh: Mesh) -> Json:
    points, triangles = mesh.surface
    rounded = points.astype(np.float64).round(6)
    return {"points": rounded.ravel().tolist(), "triangles": triangles.ravel().tolist()}


def _body(body: Body) -> Json:
    inertia = None
    if body.inertia is not None:
        moments, axes = np.linalg.eigh(np.array(body.inertia))
        frame = np.eye(4)
        frame[:3, :3] = axes * np.sign(np.linalg.det(axes))
        inertia = {"moments": moments.tolist(), "axes": tf.decompose(frame)[1]}
    return {
        "mass": body.mass,
        "inertia": inertia,
        "center": body.center,
        "friction": body.friction,
        "bounce": body.bounce,
        "linearDamping": body.linear_damping,
        "angularDamping": body.angular_damping,
    }


def _joint(joint: Joint) -> Json:
    return {"direction": joint.direction, "inward": joint.inward}


def _rows(matrices: Array) -> Any:
    return matrices[:, :3].reshape(-1, 12).round(7).tolist()


def _term(term: Term, keys: dict[str, str], routes: dict[str, str]) -> Json:
    data: Json = {"kind": type(term).__name__}
    for name, slot in slots(term).items():
        value = getattr(term, name)
        if slot.form is Form.TERMS:
            value = [_term(part, keys, routes) for part in value]
        elif slot.form in (Form.FILE, Form.CLIP):
            value = keys.get(value, "")
        elif isinstance(value, Term):
            value = _term(value, keys, routes)
        elif isinstance(value, Joint):
            value = _joint(value)
        elif isinstance(term, Key):  # one spelling for each key, so that the runtime needs no table
            value = routes.get(value.upper(), value)
        data[name] = value
    return data


def _resource(resource: Resource) -> Json:
    data: Json = {"seconds": resource.seconds}
    if resource.path is not None:
        data["path"] = asdict(resource.path)
    if resource.world is not None:  # a Blender Action, as a track for each node that plays it
        nodes = turned(resource.world, "z").nodes
        data["clips"] = [[node.name, _rows(node.track.matrices)] for node in nodes if node.track]
    return data
