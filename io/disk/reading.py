"""Reads a file's bytes, with a size limit and clear errors."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...world.diagnostics import InputError, Location, WorldcueError

MAX_FILE_BYTES = 1 << 30


@contextmanager
def disk_errors_as(kind: type[WorldcueError]) -> Iterator[None]:
    """Turn any OSError into a diagnostic. Even asking whether a file exists can raise one."""
    try:
        yield
    except OSError as error:
        where = Location(str(error.filename or ""))
        raise kind(f"cannot use the file: {error.strerror or error}", where) from error


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    where = Location(str(path))
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("this is not a file", where)
        if status.st_size > limit:
            raise InputError(f"the file is larger than the limit of {limit >> 20} MB", where)
        return path.read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read the file: {cause}", where) from error
