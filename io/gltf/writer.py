"""A flat world's nodes, lights and cameras as a GLB, with y up."""

import math
from collections.abc import Iterator

import numpy as np

from ...world.logic.actions import Dress
from ...world.model import World
from ...world.nodes import Node, Role, local_matrix, walk
from ...world.passes.axes import turned
from ...world.passes.outfits import dresses_by_node, has_film, materials_by_name, replacements
from ...world.space import transforms as tf
from ...world.space.materials import Material
from ...world.space.shapes import Camera, Geometry, Light, LightKind
from ...world.space.transforms import Array, Vec3
from .document import Document, Json
from .meshes import MeshWriter

_LIGHTS = "KHR_lights_punctual"
_SPOT_BLEND = 0.15  # Blender's default


def as_glb(world: World, image_types: tuple[str, ...] = ("image/",)) -> bytes:
    """Hidden and spare nodes are there too. What is only solid has its node, but no mesh.

    Each node's `extras.worldcue` is its name in the world, or its number if it has no name.
    """
    document = Document(image_types)
    meshes, scene = MeshWriter(document), Json()
    entries = list(walk(turned(world, "y").nodes))
    written: list[Json] = []
    dresses, wardrobe = dresses_by_node(world), materials_by_name(world)
    for number, (node, parent) in enumerate(entries):
        *outer, own = poses(local_matrix(node, entries[parent][0] if parent >= 0 else None, "y"))
        own |= {"name": node.name, "extras": {"worldcue": node.name or number}}
        contents = _contents(node, document, meshes)
        if "mesh" in contents and (dresses[number] or has_film(node)):
            # The page hides and shows these by themselves.
            parts = [contents, *_outfits(node, dresses[number], wardrobe, meshes)]
            contents = {"children": [document.add("nodes", part) for part in parts]}
        own |= contents
        holder, key = (written[parent], "children") if parent >= 0 else (scene, "nodes")
        for entry in (*outer, own):
            holder.setdefault(key, []).append(document.add("nodes", entry))
            holder, key = entry, "children"
        written.append(own)
    document.root["scene"] = document.add("scenes", scene)
    return document.as_glb()


def poses(matrix: Array) -> list[Json]:
    """glTF has no shear, so that takes two nodes: a turn inside a stretch."""
    if not tf.is_sheared(matrix):
        position, (w, x, y, z), scale = tf.decompose(matrix)
        return [{"translation": position, "rotation": (x, y, z, w), "scale": scale}]
    inner, axes = np.eye(4), np.linalg.svd(matrix[:3, :3])[2]
    inner[:3, :3] = axes * np.sign(np.linalg.det(axes))
    return [*poses(matrix @ inner.T), *poses(inner)]


def poses_of(matrices: Array) -> Array:
    """Rows of position, quaternion (w last, as in glTF) and scale."""
    scale = np.linalg.norm(matrices[:, :3, :3], axis=1)
    scale[:, 0] *= np.where(np.linalg.det(matrices[:, :3, :3]) < 0, -1, 1)
    turns = tf.quaternions(matrices[:, :3, :3] / np.where(scale == 0, 1, scale)[:, None])
    turns *= np.where(turns[:, :1] < 0, -1, 1)
    return np.hstack([matrices[:, :3, 3], np.roll(turns, -1, axis=1), scale])


def camera_entry(camera: Camera) -> Json:
    lens = {"yfov": math.radians(camera.angle), "znear": camera.near, "zfar": camera.far}
    return {"type": "perspective", "perspective": lens}


def _contents(node: Node, document: Document, meshes: MeshWriter) -> Json:
    shape = node.shape
    if isinstance(shape, Light):
        light = document.add("lights", _light(shape, node.color or tf.ONE), _LIGHTS)
        return {"extensions": {_LIGHTS: {"light": light}}}
    if isinstance(shape, Camera):
        return {"camera": document.add("cameras", camera_entry(shape))}
    is_drawn = node.role is not Role.COLLIDER
    mesh = meshes.index(shape, node.color) if is_drawn and isinstance(shape, Geometry) else None
    return {} if mesh is None else {"mesh": mesh}


def _outfits(
    node: Node, dresses: list[Dress], wardrobe: dict[str, Material], meshes: MeshWriter
) -> Iterator[Json]:
    assert isinstance(node.shape, Geometry)
    for own in meshes.material_names(node.shape):
        for worn in filter(wardrobe.__contains__, replacements(own, dresses)):
            mesh = meshes.dressed(node.shape, own, wardrobe[worn])
            yield {"mesh": mesh, "extras": {"replaces": own}}


def _light(light: Light, color: Vec3) -> Json:
    """In the units of the "Unitless" lighting mode of Blender's own exporter."""
    brightest, power = max(*color, 1.0), max(light.power, 0.0)
    entry: Json = {"color": [max(part, 0.0) / brightest for part in color]}
    if light.kind is LightKind.SUN:
        return entry | {"type": "directional", "intensity": power * brightest}
    entry |= {"type": str(light.kind), "intensity": power * brightest / (4 * math.pi)}
    if light.kind is LightKind.SPOT:
        half = math.radians(min(max(light.angle, 1), 180)) / 2
        entry["spot"] = {"outerConeAngle": half, "innerConeAngle": half * (1 - _SPOT_BLEND)}
    return entry
