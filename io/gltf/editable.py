"""A GLB that Blender's exporter wrote, opened so that it can be added to."""

import json
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .document import Document, Json

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class EditableGlb(Document):
    """Each accessor has its numbers under "values", and each image its bytes under "file".

    `compression` turns it into bytes again, compressed or not.
    """

    def __init__(self, content: bytes) -> None:
        super().__init__()
        (length,) = struct.unpack_from("<I", content, 12)
        self.root = json.loads(content[20 : 20 + length])
        buffer = memoryview(content)[28 + length :]
        views = [
            buffer[view.get("byteOffset", 0) :][: view["byteLength"]]
            for view in self.root.pop("bufferViews", ())
        ]
        self.root.pop("buffers", None)
        for image in self.root.get("images", ()):
            image["file"] = bytes(views[image.pop("bufferView")])
        for accessor in self.root.get("accessors", ()):  # neither sparse nor interleaved
            width, kind = _WIDTHS[accessor["type"]], _TYPES[accessor["componentType"]]
            view, offset = views[accessor.pop("bufferView")], accessor.pop("byteOffset", 0)
            values = np.frombuffer(view, kind, accessor["count"] * width, offset)
            accessor["values"] = values.reshape(-1, width)

    def all(self, kind: str) -> list[Json]:
        return list(self.root.get(kind, ()))

    def forget(self, extension: str) -> None:
        """That it was used."""
        for key in ("extensionsUsed", "extensionsRequired"):
            if rest := [name for name in self.root.pop(key, ()) if name != extension]:
                self.root[key] = rest

    def accessor(self, rows: NDArray[Any]) -> int:
        values = rows.reshape(len(rows), -1)
        values = values if values.dtype == np.uint8 else values.astype("<f4")
        shape = next(name for name, width in _WIDTHS.items() if width == values.shape[1])
        kind = next(code for code, name in _TYPES.items() if np.dtype(name) == values.dtype)
        return self.add("accessors", {"type": shape, "componentType": kind, "values": values})

    def corners(self, numbers: NDArray[Any]) -> int:
        """An accessor of a primitive's indices."""
        entry = {"type": "SCALAR", "componentType": 5125, "values": numbers[:, None]}
        return self.add("accessors", entry)

    def gathered(self, accessor: int, rows: NDArray[Any]) -> int:
        """A new accessor, with these rows of another."""
        entry = self.root["accessors"][accessor]
        return self.add("accessors", entry | {"values": entry["values"][rows]})

    def values(self, accessor: int) -> NDArray[Any]:
        return np.asarray(self.root["accessors"][accessor]["values"])


def textures_of(entry: Json) -> Iterator[Json]:
    """Each place where a material refers to a texture."""
    for name, value in entry.items():
        if isinstance(value, dict):
            yield from [value] if name.endswith("Texture") else textures_of(value)
