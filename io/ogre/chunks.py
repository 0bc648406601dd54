"""The chunks that OGRE's binary meshes and skeletons are made of."""

import struct
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...world.diagnostics import InputError, Location
from ..disk.text import decode

HEADER = 0x1000
OVERHEAD = 6  # every chunk starts with its id and its length
OWN_INDICES = 0xFFFFFFFF  # a level of detail that borrows no other level's buffer
MAX_CHUNKS = 1_000_000  # a run of like records counts as one
MAX_NAME_BYTES = 4096

Fields: TypeAlias = list[tuple[str, str]]  # a record's names, and their numpy types


class MeshChunk(IntEnum):
    MESH = 0x3000
    SUBMESH = 0x4000
    OPERATION = 0x4010
    SUBMESH_WEIGHT = 0x4100
    TEXTURE_ALIAS = 0x4200
    GEOMETRY = 0x5000
    DECLARATION = 0x5100
    ELEMENT = 0x5110
    BUFFER = 0x5200
    BUFFER_DATA = 0x5210
    SKELETON_LINK = 0x6000
    SHARED_WEIGHT = 0x7000
    LEVELS = 0x8000
    LEVEL_USAGE = 0x8100
    LEVEL_MANUAL = 0x8110
    LEVEL_GENERATED = 0x8120
    BOUNDS = 0x9000
    NAMES = 0xA000
    NAME = 0xA100
    EDGE_LISTS = 0xB000
    EDGE_LIST = 0xB100
    EDGE_GROUP = 0xB110
    POSES = 0xC000
    POSE = 0xC100
    POSE_VERTEX = 0xC111
    ANIMATIONS = 0xD000
    ANIMATION = 0xD100
    ANIMATION_BASE = 0xD105
    TRACK = 0xD110
    MORPH_KEY = 0xD111
    POSE_KEY = 0xD112
    POSE_REFERENCE = 0xD113
    EXTREMES = 0xE000


WEIGHT_FIELDS: Fields = [("vertex", "u4"), ("bone", "u2"), ("amount", "f4")]
POSE_FIELDS: Fields = [("vertex", "u4"), ("offset", "3f4")]
POSE_NORMAL_FIELDS: Fields = [*POSE_FIELDS, ("normal", "3f4")]


class Stream:
    """Reads values in the file's byte order. Nothing is allocated for what the file lacks."""

    def __init__(self, data: bytes, path: Path, kind: str) -> None:
        self.data, self.where = data, Location(str(path))
        orders = {b"\x00\x10[": "<", b"\x10\x00[": ">"}
        if data[:3] not in orders:
            hint = (
                f"; if it is XML, name it .{kind}.xml" if b"<" + kind.encode() in data[:200] else ""
            )
            cause = "the file is empty" if not data else f"this is not an OGRE {kind}{hint}"
            raise InputError(cause, self.where)
        self.order = orders[data[:3]]
        self.at = 2
        self._chunks = 0
        self.signature = self.string()

    @property
    def left(self) -> int:
        return len(self.data) - self.at

    def damaged(self, cause: str) -> InputError:
        return InputError(f"the file is damaged at byte {self.at:,}: {cause}", self.where)

    def cut_short(self) -> InputError:
        return InputError(
            f"the file is cut short: it ends after {len(self.data):,} bytes", self.where
        )

    def rest_ignored(self, kind: str) -> str:
        return f"the last {self.left:,} bytes are no part of a {kind}, and are left out"

    def skip(self, size: int) -> int:
        """Move on, and return where the skipped bytes start."""
        if size > self.left:
            raise self.cut_short()
        self.at += size
        return self.at - size

    def take(self, size: int) -> bytes:
        return self.data[self.skip(size) : self.at]

    def values(self, layout: str) -> tuple[Any, ...]:
        layout = self.order + layout
        return struct.unpack_from(layout, self.data, self.skip(struct.calcsize(layout)))

    def array(self, kind: str, count: int) -> NDArray[Any]:
        item = np.dtype(self.order + kind)
        return np.frombuffer(self.data, item, count, self.skip(item.itemsize * count))

    def string(self) -> str:
        end = self.data.find(b"\n", self.at, self.at + MAX_NAME_BYTES)
        if end < 0:
            raise (
                self.cut_short()
                if self.left < MAX_NAME_BYTES
                else self.damaged("a name never ends")
            )
        raw = self.take(end + 1 - self.at).rstrip(b"\r\n")
        return decode(raw)[0]

    def chunk(self) -> tuple[int, int]:
        """The next chunk's id, and the length that it claims."""
        self._chunks += 1
        if self._chunks > MAX_CHUNKS:
            raise InputError(
                f"the file has more than the limit of {MAX_CHUNKS:,} parts", self.where
            )
        kind, length = self.values("HI")
        return kind, length

    def expect(self, kind: MeshChunk) -> None:
        if self.chunk()[0] != kind:
            raise self.damaged(f"a {kind.name.lower().replace('_', ' ')} should be here")

    def run(self, kind: int, fields: Fields, length: int | None = None) -> NDArray[Any]:
        """All the chunks of one kind, and of one `length` if given, that come next in a row."""
        record = _record(fields).newbyteorder("<" if self.order == "<" else ">")
        rest = np.frombuffer(self.data, record, self.left // record.itemsize, self.at)
        count = 0
        while count < len(rest):  # in ever larger steps, so that a short run costs little
            window = rest[count : 2 * count + 16]
            fits = window["id"] == kind
            if length is not None:
                fits &= window["length"] == length
            if not fits.all():
                count += int(fits.argmin())
                break
            count += len(window)
        self.skip(count * record.itemsize)
        return rest[:count]

    def rerun(self, kind: int, fields: Fields, length: int | None = None) -> NDArray[Any]:
        """The same, starting with the chunk whose id and length have just been read."""
        self.at -= OVERHEAD
        found = self.run(kind, fields, length)
        if not len(found):
            raise self.cut_short()
        return found


def _record(fields: Fields) -> np.dtype[Any]:
    return np.dtype([("id", "u2"), ("length", "u4"), *fields])


def pack(layout: str, *values: float) -> bytes:
    return struct.pack("<" + layout, *values)


def line(text: str) -> bytes:
    return text.replace("\n", " ").encode(errors="replace") + b"\n"


def chunk(kind: int, *contents: bytes) -> bytes:
    return b"".join([pack("HI", kind, OVERHEAD + sum(map(len, contents))), *contents])


def records(kind: int, fields: Fields, columns: Iterable[NDArray[Any]]) -> bytes:
    """A chunk for each row of the columns."""
    found = list(columns)
    rows = np.zeros(len(found[0]), _record(fields).newbyteorder("<"))
    rows["id"], rows["length"] = kind, rows.itemsize
    for (name, _), column in zip(fields, found, strict=True):
        rows[name] = column
    return rows.tobytes()
