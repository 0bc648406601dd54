"""Writes a set of files so that a failure leaves the disk as it was."""

import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from ..world.diagnostics import Location, OutputError

# What a writer returns: it touches no disk itself.
Files: TypeAlias = Mapping[Path, bytes]


def write_files(files: Files) -> None:
    """Write every file in full under a temporary name, and only then give each its own."""
    made: list[Path] = []
    staged: dict[Path, Path] = {}
    path = Path()
    try:
        for path, data in files.items():
            _stage(path.resolve(), data, made, staged)
        for path, temporary in staged.items():
            temporary.replace(path)
    except BaseException as error:
        _discard(list(staged.values()), made)
        if isinstance(error, OSError | ValueError):
            cause = getattr(error, "strerror", None) or error
            raise OutputError(f"cannot write the file: {cause}", Location(str(path))) from error
        raise


def _stage(path: Path, data: bytes, made: list[Path], staged: dict[Path, Path]) -> None:
    if path.exists() and not path.is_file():
        raise OutputError("cannot write the file: something else has its name", Location(str(path)))
    if path.exists() and not os.access(path, os.W_OK):  # renaming over it would not ask
        raise OutputError("cannot write the file: it is read-only", Location(str(path)))
    for folder in reversed([folder for folder in path.parents if not folder.exists()]):
        folder.mkdir()
        made.append(folder)
    temporary = staged[path] = path.with_name(f".worldcue-{uuid.uuid4().hex[:12]}.part")
    with temporary.open("xb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    if path.exists():
        shutil.copymode(path, temporary)


def _discard(temporaries: list[Path], folders: list[Path]) -> None:
    for temporary in temporaries:
        with suppress(OSError):
            temporary.unlink()
    for folder in reversed(folders):
        with suppress(OSError):
            folder.rmdir()
