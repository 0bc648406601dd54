"""Alembic's objects, properties and samples, as its library lays them out in an Ogawa file."""

import hashlib
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from .ogawa import Container

FRAME_RATE = 24  # at which Katana reads Alembic

_LIBRARY_VERSION = 10803  # the release whose layout this follows
_TYPE_NUMBERS = {"bool": 0, "uint8": 1, "uint32": 5, "int32": 6, "float32": 10, "float64": 11}
_TEXT_FOLLOWS = 255  # in place of a number in the file's table of metadata, which stays empty
# The bits of a property's header.
_SCALAR, _ARRAY, _WIDE_COUNTS = 1, 2, 8
_IS_TIMED, _HAS_ONE_SIZE, _IS_CONSTANT = 0x100, 0x400, 0x800
_TYPE_SHIFT, _WIDTH_SHIFT, _METADATA_SHIFT = 4, 12, 20


@dataclass(frozen=True, slots=True)
class Sample:
    """Numbers that are in the file already. Equal numbers are the same sample."""

    entry: int
    kind: str
    rows: int
    width: int


@dataclass(frozen=True, slots=True)
class Values:
    """A property that has one sample, or one for each frame. A scalar one has a single row."""

    name: str
    samples: Sequence[Sample]
    metadata: str = ""
    is_scalar: bool = False


@dataclass(frozen=True, slots=True)
class Compound:
    name: str
    members: Sequence["Values | Compound"]
    metadata: str = ""


@dataclass(frozen=True, slots=True)
class Object:
    name: str
    metadata: str
    members: Sequence[Values | Compound]
    children: Sequence["Object"] = ()


class Archive:
    def __init__(self) -> None:
        self._file = Container()
        self._entries: dict[bytes, int] = {}

    def sample(self, numbers: NDArray[Any]) -> Sample:
        content, kind = numbers.tobytes(), numbers.dtype.name
        key = _digest(kind.encode() + content)
        if key not in self._entries:
            self._entries[key] = self._file.block(key + content)
        width = numbers.shape[1] if numbers.ndim > 1 else 1
        return Sample(self._entries[key], kind, len(numbers), width)

    def finish(self, top: Object, frames: range) -> bytes:
        """Each clock is: its number of samples, the time between them, and when it starts."""
        clocks = struct.pack("<IdId", 1, 1, 1, 0)
        clocks += struct.pack("<IdId", len(frames), 1 / FRAME_RATE, 1, frames.start / FRAME_RATE)
        about = f"FramesPerTimeUnit={FRAME_RATE};_ai_Application=Worldcue"
        versions = [self._file.block(struct.pack("<i", n)) for n in (0, _LIBRARY_VERSION)]
        tables = [self._file.block(table) for table in (about.encode(), clocks, b"")]
        return self._file.finish([*versions, self._object(top), *tables])

    def _object(self, obj: Object) -> int:
        entries = [self._members(obj.members), *map(self._object, obj.children)]
        headers = b"".join(
            _text(child.name) + bytes([_TEXT_FOLLOWS]) + _text(child.metadata)
            for child in obj.children
        )
        # Readers take objects with equal digests, of properties and of children, for the same.
        contents = _digest(b"".join(self._entries))
        digests = (_digest(contents + repr(part).encode()) for part in (obj.members, obj.children))
        return self._file.group([*entries, self._file.block(headers + b"".join(digests))])

    def _members(self, members: Sequence[Values | Compound]) -> int:
        if not members:
            return self._file.group([])
        entries, headers = [], b""
        for member in members:
            bits, counts = _WIDE_COUNTS | _TEXT_FOLLOWS << _METADATA_SHIFT, list[int]()
            if isinstance(member, Compound):
                entries.append(self._members(member.members))
            else:
                entries.append(self._samples(member))
                own_bits, counts = _header(member)
                bits |= own_bits
            headers += struct.pack(f"<{1 + len(counts)}I", bits, *counts)
            headers += _text(member.name) + _text(member.metadata)
        return self._file.group([*entries, self._file.block(headers)])

    def _samples(self, values: Values) -> int:
        """An array is followed by its dimensions, which are left empty for a plain list."""
        stored = values.samples[:1] if len(set(values.samples)) == 1 else values.samples
        dimensions = [] if values.is_scalar else [self._file.block(b"")]
        return self._file.group([entry for one in stored for entry in (one.entry, *dimensions)])


def _header(values: Values) -> tuple[int, list[int]]:
    """Its bits, and then the number of samples and the number of their clock."""
    samples = values.samples
    bits = (_SCALAR if values.is_scalar else _ARRAY) | _IS_TIMED
    bits |= _TYPE_NUMBERS[samples[0].kind] << _TYPE_SHIFT | samples[0].width << _WIDTH_SHIFT
    bits |= _IS_CONSTANT * (len(set(samples)) == 1)
    bits |= _HAS_ONE_SIZE * (len({one.rows for one in samples}) == 1)
    return bits, [len(samples), 1]


def _text(text: str) -> bytes:
    return struct.pack("<I", len(encoded := text.encode())) + encoded


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:16]
