"""A glTF document while it is written: its lists, its one buffer, and the GLB that holds both."""

import json
import struct
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...world.diagnostics import OutputError

Json: TypeAlias = dict[str, Any]

_NOT_FINITE = "the world holds a number that is not finite"
_COMPONENT_TYPES = {"uint16": 5123, "uint32": 5125, "float32": 5126}
_ARRAY_BUFFER, _ELEMENT_ARRAY_BUFFER = 34962, 34963


class Document:
    def __init__(self, image_types: tuple[str, ...] = ("image/",)) -> None:
        self.image_types = image_types  # how the types begin that it takes
        self.root: Json = {"asset": {"version": "2.0", "generator": "Worldcue"}}
        self._buffer = bytearray()

    def add(self, kind: str, entry: Json, extension: str = "") -> int:
        """Append to a list of the document or of an extension, and return the entry's index."""
        holder = self.root
        if extension:
            holder = holder.setdefault("extensions", {}).setdefault(self.use(extension), {})
        holder.setdefault(kind, []).append(entry)
        return len(holder[kind]) - 1

    def use(self, extension: str, is_required: bool = False) -> str:
        """Declare an extension, and return its name."""
        for key in ("extensionsUsed", *["extensionsRequired"] * is_required):
            self.root[key] = sorted({*self.root.get(key, ()), extension})
        return extension

    def view(self, data: bytes, **fields: int) -> int:
        place = {"buffer": 0, "byteOffset": len(self._buffer), "byteLength": len(data)}
        self._buffer += _padded(data, b"\0")
        return self.add("bufferViews", place | fields)

    def attribute(self, rows: NDArray[Any]) -> int:
        """An accessor of vectors, one for each vertex."""
        rows = rows.astype("<f4")
        if not np.isfinite(rows).all():
            raise OutputError(_NOT_FINITE)
        bounds = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self._accessor(rows, _ARRAY_BUFFER, {"type": f"VEC{rows.shape[1]}", **bounds})

    def indices(self, triangles: NDArray[Any]) -> int:
        # The largest number of each type is reserved.
        corners = triangles.ravel().astype("<u2" if triangles.max() < 0xFFFF else "<u4")
        return self._accessor(corners, _ELEMENT_ARRAY_BUFFER, {"type": "SCALAR"})

    def _accessor(self, values: NDArray[Any], target: int, fields: Json) -> int:
        view, kind = self.view(values.tobytes(), target=target), _COMPONENT_TYPES[values.dtype.name]
        entry = {"bufferView": view, "componentType": kind, "count": len(values)}
        return self.add("accessors", entry | fields)

    def as_glb(self) -> bytes:
        buffers = {"buffers": [{"byteLength": len(self._buffer)}]} if self._buffer else {}
        try:
            text = json.dumps(self.root | buffers, separators=(",", ":"), allow_nan=False)
        except ValueError as error:
            raise OutputError(_NOT_FINITE) from error
        chunks = {b"JSON": _padded(text.encode(), b" "), b"BIN\0": bytes(self._buffer)}
        body = b"".join(
            struct.pack("<I4s", len(data), kind) + data for kind, data in chunks.items() if data
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def _padded(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % 4)
