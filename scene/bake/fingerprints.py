"""A digest of what a user can edit in a data-block, to tell whether it is still as it was made.

It leaves out names, selection, the layout of nodes, animated values, and all that a run adds.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import ID

from ..blender.compat import action_curves
from .records import animatable_parts, records
from .shader_edits import is_added, own_source
from .stretch_keys import own_keys
from .strips import bake_strips, strips_of

_IGNORED = {
    *bpy.types.ID.bl_rna.properties.keys(),
    *bpy.types.Node.bl_rna.properties.keys(),
    *("worldcue", "worldcue_bake", "animation_data", "node_tree", "shape_keys", "cycles"),
    *("paint_active_slot", "paint_clone_slot", "preview_render_type", "frame_current"),
    *("texspace_location", "texspace_size", "points", "data", "use_nodes"),
} - {"mute", "label"}
_PARTS = ("color_ramp", "elements", "mapping", "curves", "image_user", "dof", "background_images")
_ATTRIBUTE_FIELDS = ("value", "vector", "color")
_INTERFACE_ATTRIBUTES = (".select", ".hide", ".vs.", ".es.", ".pn.", ".uv_select")

_Animated = set[tuple[int, str]]  # a struct's address and the name of its property


def fingerprint(block: ID, animated_as: ID | None = None) -> str:
    """To compare two blocks, name one of them as `animated_as` for both."""
    digest = hashlib.sha256()
    for part in _contents(block, _animated(block, animated_as or block)):
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.hexdigest()[:32]


def animated_by_user(holder: Any) -> set[str]:
    """The paths that have keys or drivers, apart from a bake's."""
    ours = [found.strip for found in bake_strips(holder)]
    played = [(s.prefix, s.block, s.strip.action) for s in strips_of(holder) if s.strip not in ours]
    paths = set()
    for block, prefix in animatable_parts(holder):
        if animation := getattr(block, "animation_data", None):
            paths |= {prefix + curve.data_path for curve in animation.drivers}
            played += [(prefix, block, animation.action)] if animation.action else []
    return paths | {
        prefix + curve.data_path
        for prefix, block, action in played
        for curve in action_curves(action, block)
    }


def _animated(block: Any, model: Any) -> _Animated:
    found = set()
    for path in animated_by_user(model) | {entry.path for entry in records(model)}:
        above, _, name = path.rpartition(".")
        with suppress(ValueError):
            found.add(((block.path_resolve(above) if above else block).as_pointer(), name))
    return found


def _contents(block: Any, animated: _Animated) -> Iterator[object]:
    if isinstance(block, bpy.types.Action):
        yield from _curves(block)
        return
    if isinstance(block, bpy.types.Image):  # a film, whose pixels change
        return
    if isinstance(block, bpy.types.Object):
        yield from _placing(block, animated)
        return
    yield from _settings(block, animated)
    yield sorted((k, repr(v)) for k, v in block.items() if isinstance(v, int | float | str))
    yield sorted(animated_by_user(block))
    if isinstance(block, bpy.types.Mesh):
        yield from _geometry(block, animated)
    for node in getattr(getattr(block, "node_tree", None) or block, "nodes", ()):
        if not is_added(node):
            yield from _node(node, animated)


def _placing(obj: Any, animated: _Animated) -> Iterator[object]:
    yield sorted(animated_by_user(obj)), obj.parent is None
    yield [part.type for part in (*obj.modifiers, *obj.constraints)]
    for name in ("location", "rotation_euler", "rotation_quaternion", "scale"):
        if (obj.as_pointer(), name) not in animated:
            yield getattr(obj, name)[:]


def _column(items: Any, name: str, width: int = 1) -> Any:
    values = np.empty(len(items) * width, np.float32)
    items.foreach_get(name, values)
    return values


def _curves(action: Any) -> Iterator[object]:
    yield len(action.pose_markers), action.use_frame_range
    for curve in action_curves(action):
        yield curve.data_path, curve.array_index, curve.extrapolation, len(curve.modifiers)
        yield _column(curve.keyframe_points, "co", 2)
        kinds = np.empty(len(curve.keyframe_points), np.int32)
        curve.keyframe_points.foreach_get("interpolation", kinds)
        yield kinds


def _plain(value: Any) -> object:
    if isinstance(value, ID):
        return value.name_full
    if isinstance(value, set):
        return sorted(value)
    return value[:] if hasattr(value, "__len__") else value


def _settings(struct: Any, animated: _Animated) -> Iterator[object]:
    address = struct.as_pointer()
    for field in struct.bl_rna.properties:
        name = field.identifier
        if name in _PARTS and field.type in ("POINTER", "COLLECTION"):
            value = getattr(struct, name)
            parts: Iterable[Any] = value if field.type == "COLLECTION" else filter(None, [value])
            for part in parts:
                yield from _settings(part, animated)
                yield [point.location[:] for point in getattr(part, "points", ())]
                yield _plain(getattr(part, "color", None))
        elif not (field.is_readonly or name in _IGNORED or (address, name) in animated):
            value = getattr(struct, name)
            if field.type not in ("POINTER", "COLLECTION") or isinstance(value, ID):
                yield name, _plain(value)


def _node(node: Any, animated: _Animated) -> Iterator[object]:
    yield node.name, node.bl_idname
    yield from _settings(node, animated)
    if node.type == "GROUP" and node.node_tree is not None:
        yield len(node.node_tree.interface.items_tree)
    for socket in (*node.inputs, *node.outputs):
        if (socket.as_pointer(), "default_value") not in animated:
            yield _plain(getattr(socket, "default_value", None))
        if not socket.is_output and (source := own_source(socket)):
            yield source.path_from_id()


def _geometry(mesh: Any, animated: _Animated) -> Iterator[object]:
    yield [material.name_full for material in mesh.materials if material]
    yield _column(mesh.polygons, "loop_total")
    for attribute in sorted(mesh.attributes, key=lambda found: found.name):
        if attribute.data and not attribute.name.startswith(_INTERFACE_ATTRIBUTES):
            yield attribute.name
            fields = attribute.data[0].bl_rna.properties
            field = next(fields[name] for name in _ATTRIBUTE_FIELDS if name in fields)
            if field.type != "STRING":
                yield _column(attribute.data, field.identifier, field.array_length or 1)
    if mesh.has_custom_normals:
        yield _column(mesh.corner_normals, "vector", 3)
    yield [(v.index, group.group, group.weight) for v in mesh.vertices for group in v.groups]
    for key in own_keys(mesh):
        yield key.name, key.relative_key.name
        yield from _settings(key, animated)
        yield _column(key.data, "co", 3)
