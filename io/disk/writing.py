"""Writes a set of files so that a failure leaves the disk as it was."""

import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from ...world.diagnostics import Location, OutputError
from ...world.steps import Step, Steps, finish

# What a writer returns: it touches no disk itself.
Files: TypeAlias = Mapping[Path, bytes]


def write_files(files: Files) -> None:
    finish(write_files_in_steps(files))


def write_files_in_steps(files: Files) -> Steps[None]:
    """Write every file in full under a temporary name, and only then give each its own."""
    batch, path, hint = _Batch(), Path(), ""
    try:
        for number, (path, data) in enumerate(files.items(), 1):
            yield Step("Saving", (number - 1) / len(files))
            batch.stage(path.resolve(), data, may_be_undone=number < len(files))
        hint = "; is it open in another program?"  # Windows then refuses to replace it
        for path in batch.staged:
            batch.replace(path)
    except BaseException as error:
        notes = batch.undo()
        if isinstance(error, OSError | ValueError):
            cause = getattr(error, "strerror", None) or error
            message = f"cannot write the file: {cause}{hint}{notes}"
            raise OutputError(message, Location(str(path))) from error
        raise
    for copy in batch.earlier.values():
        _remove(copy)


class _Batch:
    def __init__(self) -> None:
        self.folders: list[Path] = []  # that were made
        self.staged: dict[Path, Path] = {}  # each file's new contents
        self.earlier: dict[Path, Path] = {}  # a copy of what it held
        self.replaced: list[Path] = []
        self.new: set[Path] = set()

    def stage(self, path: Path, data: bytes, may_be_undone: bool) -> None:
        where, exists = Location(str(path)), path.exists()
        if exists and not path.is_file():
            raise OutputError("cannot write the file: something else has its name", where)
        if exists and not os.access(path, os.W_OK):  # renaming over it would not ask
            raise OutputError("cannot write the file: it is read-only", where)
        if not path.parent.exists():
            for folder in reversed([folder for folder in path.parents if not folder.exists()]):
                folder.mkdir()
                self.folders.append(folder)
        temporary = self.staged.setdefault(path, _temporary_name(path))
        with temporary.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if not exists:
            self.new.add(path)
            return
        shutil.copymode(path, temporary)
        if may_be_undone:  # a copy, so that the file is whole whenever the process is killed
            shutil.copy2(path, self.earlier.setdefault(path, _temporary_name(path)))

    def replace(self, path: Path) -> None:
        self.staged[path].replace(path)
        self.replaced.append(path)

    def undo(self) -> str:
        """Returns what to tell the user of any file that could not be put back."""
        notes = ""
        for path in self.replaced:
            if path in self.new:
                _remove(path)
            elif copy := self.earlier.pop(path, None):
                try:
                    copy.replace(path)
                except OSError:
                    notes += f" {path} could not be put back: what it held is in {copy.name}."
        for temporary in (*self.staged.values(), *self.earlier.values()):
            _remove(temporary)
        for folder in reversed(self.folders):
            with suppress(OSError):
                folder.rmdir()
        return notes


def _temporary_name(path: Path) -> Path:
    return path.with_name(f".worldcue-{uuid.uuid4().hex[:12]}.part")


def _remove(file: Path) -> None:
    with suppress(OSError):
        file.unlink()
