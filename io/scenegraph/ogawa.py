"""Ogawa, the container of an Alembic file: a tree of groups whose leaves are blocks of bytes."""

import struct
from collections.abc import Sequence
from pathlib import Path

from ...world.diagnostics import InputError, Location

_MARK, _WHOLE, _VERSION = b"Ogawa", 255, b"\0\1"
_HEADER = struct.Struct("<5sB2sQ")  # the three above, and where the root group is
_ROOT_ENTRIES = 6
_IS_BLOCK = 1 << 63  # set in a group's entry that is no group itself


def check_alembic(file: Path) -> None:
    """Refuse a cut-off file, which would crash Blender. It lacks its root group, written last."""
    where, size = Location(str(file)), file.stat().st_size
    with file.open("rb") as stream:
        mark, state, _, root = _HEADER.unpack(stream.read(_HEADER.size).ljust(_HEADER.size))
        if mark[1:4] == b"HDF":
            raise InputError("it is in the old HDF5 form, which Blender does not read", where)
        if mark != _MARK:
            raise InputError("it is not an Alembic file", where)
        stream.seek(min(root, size))
        count = int.from_bytes(stream.read(8), "little")
    if state != _WHOLE or count < _ROOT_ENTRIES or root + 8 * (count + 1) > size:
        raise InputError("it is cut short, or still being written", where)


class Container:
    """Builds a file from its leaves up. `block` and `group` return an entry for a later group."""

    def __init__(self) -> None:
        self._data = bytearray(_HEADER.size)

    def block(self, content: bytes) -> int:
        return _IS_BLOCK | self._append(len(content), content)

    def group(self, entries: Sequence[int]) -> int:
        return self._append(len(entries), struct.pack(f"<{len(entries)}Q", *entries))

    def finish(self, root: Sequence[int]) -> bytes:
        place = self.group(root)
        _HEADER.pack_into(self._data, 0, _MARK, _WHOLE, _VERSION, place)
        return bytes(self._data)

    def _append(self, count: int, content: bytes) -> int:
        if not count:
            return 0  # the place of everything that is empty
        place = len(self._data)
        self._data += count.to_bytes(8, "little") + content
        return place
