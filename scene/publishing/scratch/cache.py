"""Keeps the results of bakes, while Blender runs, under a digest of all that went into them."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID

from ...blender.arrays import floats, indices
from .scene import pixels_of

_PARTS = ("color_ramp", "elements", "mapping", "curves", "points", "texture_mapping")  # of nodes
_MOST_BYTES = 512 * 2**20
_kept: dict[str, Any] = {}  # the most recently used last


def recall(key: str) -> Any:
    if key in _kept:
        _kept[key] = _kept.pop(key)
    return _kept.get(key)


def remember(key: str, result: Any) -> Any:
    _kept[key] = result
    while len(_kept) > 1 and sum(map(_size, _kept.values())) > _MOST_BYTES:
        del _kept[next(iter(_kept))]
    return result


def _size(result: Any) -> int:
    return sum(map(_size, result)) if isinstance(result, tuple) else memoryview(result).nbytes


def digest(*inputs: Any) -> str:
    """Of numbers, text, arrays and data-blocks, with all that their nodes use."""
    found = hashlib.sha256()
    for part in _parts(inputs, {}):
        found.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return found.hexdigest()


def _parts(value: Any, seen: dict[ID, int]) -> Iterator[object]:
    if isinstance(value, tuple | list):
        for part in value:
            yield from _parts(part, seen)
    elif isinstance(value, bytes):
        yield np.frombuffer(value, np.uint8)
    elif not isinstance(value, ID):
        yield value
    elif value in seen:
        yield seen[value]
    else:
        seen[value] = len(seen)
        yield from _block(value, seen)


def _block(block: Any, seen: dict[ID, int]) -> Iterator[object]:
    if isinstance(block, bpy.types.Image):
        yield from _image(block)
    elif isinstance(block, bpy.types.Mesh):
        yield from _mesh(block)
    elif isinstance(block, bpy.types.Object):  # as a shader can see it
        yield np.array(block.matrix_world).tolist(), block.color[:], block.pass_index
    else:
        yield from _parts(list(_settings(block)), seen)
        for node in getattr(getattr(block, "node_tree", None) or block, "nodes", ()):
            yield node.bl_idname, node.name, node.mute
            yield from _parts(list(_settings(node)), seen)
            for socket in (*node.inputs, *node.outputs):
                yield _plain(getattr(socket, "default_value", None))
        for link in getattr(getattr(block, "node_tree", None) or block, "links", ()):
            yield link.from_socket.path_from_id(), link.to_socket.path_from_id(), link.is_muted


def _plain(value: Any) -> object:
    return value[:] if hasattr(value, "__getitem__") and not isinstance(value, ID) else value


def _settings(struct: Any) -> Iterator[object]:
    """Its own values, without the name, place and so on that each node or data-block has."""
    base = next((k for k in (bpy.types.Node, ID) if isinstance(struct, k)), bpy.types.Struct)
    for field in struct.bl_rna.properties:
        name = field.identifier
        if name == "use_nodes" and bpy.app.version >= (5, 0):  # where it has no effect
            continue
        if name in _PARTS and field.type in ("POINTER", "COLLECTION"):
            value = getattr(struct, name)
            for part in value if field.type == "COLLECTION" else filter(None, [value]):
                yield from _settings(part)
        elif not (field.is_readonly or name in base.bl_rna.properties):
            yield _plain(getattr(struct, name))


def _mesh(mesh: Any) -> Iterator[object]:
    yield indices(mesh.polygons, "loop_total")
    yield mesh.texspace_location[:], mesh.texspace_size[:]
    yield [layer.active_render for layer in mesh.uv_layers]
    if mesh.has_custom_normals:
        yield floats(mesh.corner_normals, "vector", 3)
    for attribute in sorted(mesh.attributes, key=lambda found: found.name):
        is_interface = attribute.name.startswith(".") and attribute.name != ".corner_vert"
        if attribute.data and not is_interface and attribute.data_type != "STRING":
            fields = attribute.data[0].bl_rna.properties
            field = next(fields[name] for name in ("value", "vector", "color") if name in fields)
            kind = {"INT": np.int32, "BOOLEAN": bool}.get(field.type, np.float32)
            values = np.empty(len(attribute.data) * (field.array_length or 1), kind)
            attribute.data.foreach_get(field.identifier, values)
            yield from (attribute.name, values)


def _image(image: Any) -> Iterator[object]:
    yield image.colorspace_settings.name, image.alpha_mode, image.source
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    if image.is_dirty or image.source != "FILE":
        yield pixels_of(image)
    elif image.packed_file:
        yield np.frombuffer(image.packed_file.data, np.uint8)
    else:
        yield str(path), path.is_file() and path.stat().st_mtime_ns
