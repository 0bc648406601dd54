"""Writes a GLB small: without what nothing uses, rounded, and with EXT_meshopt_compression.

The extension's codecs are written in their simplest form, as differences of whole bytes. The
page's gzip does the rest.
"""

import json
import math
import struct
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...world.diagnostics import OutputError
from .document import Json
from .editable import EditableGlb, textures_of

_MESHOPT = "EXT_meshopt_compression"
_BITS = {"POSITION": 15, "NORMAL": 10, "TEXCOORD": 15, "_LIGHTMAP": 15, "COLOR": 12}
_COARSEST = {"POSITION": 2**-11, "TEXCOORD": 2**-12}


def simplify(glb: EditableGlb, keeps_normals: bool = False) -> None:
    """Drop the UV maps that nothing reads and the normals of flat faces, and join vertices."""
    materials, known = glb.all("materials"), dict[tuple[object, ...], int]()

    def shared(entry: Json) -> int:
        """As a mesh's outfits have the same numbers."""
        key = (entry["type"], entry["componentType"], entry["values"].tobytes())
        if key not in known:
            known[key] = glb.add("accessors", entry)
        return known[key]

    for mesh, primitive in ((m, found) for m in glb.all("meshes") for found in m["primitives"]):
        attributes, targets = primitive["attributes"], primitive.get("targets", ())
        textures = textures_of(materials[primitive["material"]]) if "material" in primitive else ()
        read = [texture.get("texCoord", 0) for texture in textures]
        last = max(-1, mesh.get("extras", {}).get("filmUv", -1), *read)
        for name in [name for name in attributes if name.startswith(("TEXCOORD_", "_"))]:
            if name != "_LIGHTMAP" and (name[0] == "_" or int(name.partition("_")[2]) > last):
                del attributes[name]
        corners = glb.values(primitive["indices"]).ravel()
        needs_normals = keeps_normals or targets or "JOINTS_0" in attributes
        if not needs_normals and _is_flat(glb, attributes, corners):
            del attributes["NORMAL"]
        holders = [(holder, name) for holder in (attributes, *targets) for name in holder]
        columns = [glb.values(holder[name]) for holder, name in holders]
        rows = np.hstack([np.ascontiguousarray(column).view(np.uint8) for column in columns])
        alike = np.unique(rows.view(f"V{rows.shape[1]}").ravel(), return_inverse=True)[1][corners]
        # Vertices in the order of their first use have the smallest differences.
        _, first, numbers = np.unique(alike, return_index=True, return_inverse=True)
        order = np.argsort(first)
        for (holder, name), column in zip(holders, columns, strict=True):
            entry = glb.root["accessors"][holder[name]] | {"values": column[corners[first[order]]]}
            holder[name] = shared(entry)
        joined = glb.corners(np.argsort(order)[numbers])
        primitive["indices"] = shared(glb.root["accessors"][joined])


def _is_flat(glb: EditableGlb, attributes: Json, corners: NDArray[Any]) -> bool:
    if "NORMAL" not in attributes:
        return False
    points, normals = (
        glb.values(attributes[n])[corners].reshape(-1, 3, 3) for n in ("POSITION", "NORMAL")
    )
    faces = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0])
    lengths = np.linalg.norm(faces, axis=1)[:, None]
    is_even = np.abs(normals - normals[:, :1]).max() < 1e-3
    return bool(is_even and ((normals * faces[:, None]).sum(axis=2) >= 0.97 * lengths).all())


def _references(root: Json) -> Iterator[tuple[Json, str, str]]:
    """Each place that holds an accessor's number, with what it is used as."""
    for primitive in (found for mesh in root.get("meshes", ()) for found in mesh["primitives"]):
        yield primitive, "indices", "indices"
        for holder in (primitive["attributes"], *primitive.get("targets", ())):
            yield from (
                (holder, name, name.rstrip("0123456789").removesuffix("_")) for name in holder
            )
    yield from ((skin, "inverseBindMatrices", "") for skin in root.get("skins", ()))
    for animation in root.get("animations", ()):
        yield from ((s, name, "") for s in animation["samplers"] for name in ("input", "output"))
    for node in root.get("nodes", ()):
        holder = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
        yield from ((holder, name, "") for name in holder)


def uncompressed(glb: EditableGlb) -> bytes:
    """For viewers that have no decoder. Nothing is rounded."""
    root, accessors = glb.root, glb.root.pop("accessors", [])
    numbers: dict[Hashable, int] = {}
    for holder, name, use in list(_references(root)):
        entry = dict(accessors[holder[name]])
        _finish(entry, use)
        data = entry.pop("values").tobytes()
        if (
            key := (use, entry["type"], entry["componentType"], "min" in entry, data)
        ) not in numbers:
            target = {"target": 34963 if use == "indices" else 34962} if use else {}
            numbers[key] = glb.add("accessors", entry | {"bufferView": glb.view(data, **target)})
        holder[name] = numbers[key]
    for image in root.get("images", ()):
        image["bufferView"] = glb.view(image.pop("file"))
    return glb.as_glb()


def compressed(glb: EditableGlb) -> bytes:
    root, accessors = glb.root, glb.root.pop("accessors", [])
    numbers: dict[tuple[int, str], int] = {}
    streams: defaultdict[tuple[str, int, bool], list[Json]] = defaultdict(list)
    for holder, name, use in list(_references(root)):
        if (key := (holder[name], use)) not in numbers:
            entry = dict(accessors[holder[name]])
            numbers[key] = glb.add("accessors", entry)
            _finish(entry, use, _BITS.get(use))
            streams[use, entry["values"][:1].nbytes, "exponent" in entry].append(entry)
        holder[name] = numbers[key]
    buffer, unpacked = bytearray(), 0

    def append(data: bytes) -> Json:
        place = {"buffer": 0, "byteOffset": len(buffer), "byteLength": len(data)}
        buffer.extend(data + bytes(-len(data) % 4))
        return place

    for image in root.get("images", ()):
        image["bufferView"] = glb.add("bufferViews", append(image.pop("file")))
    for (use, stride, is_rounded), entries in streams.items():
        values, offset = [entry.pop("values") for entry in entries], 0
        for entry, rows in zip(entries, values, strict=True):
            entry.pop("exponent", None)
            entry |= {"bufferView": len(root.get("bufferViews", ())), "byteOffset": offset}
            offset += rows.nbytes
        raw = b"".join(rows.tobytes() for rows in values)
        if stride % 4 and use != "indices":  # which the codec does not take
            glb.add("bufferViews", append(raw))
            continue
        how: Json = {"byteStride": stride, "count": offset // stride}
        if use == "indices":
            how |= append(_index_codec(np.concatenate(values).ravel())) | {"mode": "INDICES"}
        else:
            rows = np.frombuffer(raw, np.uint8).reshape(-1, stride)
            how |= append(_vertex_codec(rows)) | {"mode": "ATTRIBUTES"}
            how |= {"filter": "EXPONENTIAL"} if is_rounded else {}
        view: Json = {"buffer": 1, "byteOffset": unpacked, "byteLength": offset}
        view |= (
            {"target": 34963}
            if use == "indices"
            else {"target": 34962, "byteStride": stride}
            if use
            else {}
        )
        glb.add("bufferViews", view | {"extensions": {glb.use(_MESHOPT, True): how}})
        unpacked += offset + -offset % 4
    fallback = {"byteLength": unpacked, "extensions": {_MESHOPT: {"fallback": True}}}
    if buffer:
        root["buffers"] = [{"byteLength": len(buffer)}, *[fallback] * bool(unpacked)]
    return _container(root, bytes(buffer))


def _finish(entry: Json, use: str, bits: int | None = None) -> None:
    """With `bits`, floats become 24-bit whole numbers with an exponent, for the filter."""
    values = entry["values"]
    if not np.isfinite(values).all():
        raise OutputError("a mesh or its animation holds a number that is not finite")
    entry["count"] = len(values)
    if use == "indices":
        is_short = values.max() < 0xFFFF
        entry["componentType"] = 5123 if is_short else 5125
        entry["values"] = values.astype("<u2" if is_short else "<u4")
    elif bits and values.dtype.kind == "f":
        largest = max(float(np.abs(values).max()), 1e-20)
        extent = float(np.ptp(values, axis=0).max()) if use == "POSITION" else 1.0
        step = max(min(extent / 2**bits, _COARSEST.get(use, 1)), largest / 2**22)
        exponent = entry["exponent"] = math.floor(math.log2(step)) + 1
        whole = np.round(values / np.float32(2.0**exponent)).astype(np.int32)
        values = whole * 2.0**exponent
        entry["values"] = (whole & 0xFFFFFF | np.int32(exponent) << 24).astype("<i4")
    if use == "POSITION" or "min" in entry:
        entry["min"], entry["max"] = values.min(axis=0).tolist(), values.max(axis=0).tolist()


def _vertex_codec(rows: NDArray[np.uint8]) -> bytes:
    """Version 0. Each byte of a vertex is a plane of differences, in groups of 16."""
    count, stride = rows.shape
    steps = np.diff(rows, axis=0, prepend=rows[:1]).view(np.int8)
    folded = ((steps << 1) ^ (steps >> 7)).view(np.uint8)
    folded = np.vstack([folded, np.zeros((-count % 16, stride), np.uint8)])
    block, parts = min(8192 // stride & ~15, 256), [b"\xa0"]
    for start in range(0, count, block):
        planes = folded[start : start + block].T.reshape(stride, -1, 16)
        is_stored = planes.any(axis=2)  # a group of zeros takes no bytes
        headers = np.packbits(np.repeat(is_stored, 2, axis=1), axis=1, bitorder="little")
        for header, plane, stored in zip(headers, planes, is_stored, strict=True):
            parts += [header.tobytes(), plane[stored].tobytes()]
    return b"".join(parts) + bytes(rows[0]).rjust(32, b"\0")


def _index_codec(corners: NDArray[Any]) -> bytes:
    """Each difference with its sign in the lowest bit, then a 0, in groups of seven bits."""
    steps = np.diff(corners.astype(np.int64), prepend=0)
    numbers = ((steps << 1) ^ (steps >> 63)) << 1
    groups = numbers[:, None] >> np.arange(0, 35, 7)
    is_needed = (groups > 0) | (np.arange(5) == 0)
    encoded = (groups & 0x7F | (groups > 0x7F) << 7).astype(np.uint8)[is_needed]
    return b"\xd1" + bytes(encoded.tobytes()) + bytes(4)


def _container(root: Json, buffer: bytes) -> bytes:
    try:
        text = json.dumps(root, separators=(",", ":"), allow_nan=False).encode()
    except ValueError as error:
        raise OutputError("the scene holds a number that is not finite") from error
    chunks = {b"JSON": text + b" " * (-len(text) % 4), b"BIN\0": buffer}
    body = b"".join(struct.pack("<I4s", len(d), kind) + d for kind, d in chunks.items() if d)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
