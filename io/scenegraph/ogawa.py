"""Checks an Alembic file's container, since one that is cut short ends Blender's process."""

import struct
from pathlib import Path

from ...world.diagnostics import InputError, Location

_HEADER = struct.Struct("<5sB2xQ")  # its mark, 255 once it is whole, and where its root group is
_ROOT_ENTRIES = 6


def check_alembic(file: Path) -> None:
    """The root group is written last: a count, and that many places in the file."""
    where, size = Location(str(file)), file.stat().st_size
    with file.open("rb") as stream:
        mark, state, root = _HEADER.unpack(stream.read(_HEADER.size).ljust(_HEADER.size))
        if mark[1:4] == b"HDF":
            raise InputError("it is in the old HDF5 form, which Blender does not read", where)
        if mark != b"Ogawa":
            raise InputError("it is not an Alembic file", where)
        stream.seek(min(root, size))
        count = int.from_bytes(stream.read(8), "little")
    if state != 255 or count < _ROOT_ENTRIES or root + 8 * (count + 1) > size:
        raise InputError("it is cut short, or still being written", where)
