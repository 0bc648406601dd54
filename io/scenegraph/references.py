"""Finds the files that instances name, and names them again from another folder."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ...world.diagnostics import NOWHERE, InputError, Location
from ..disk.places import locate

REMAP_VARIABLE = "WORLDCUE_REMAP"

_FOREIGN = re.compile(r"[A-Za-z]:/|//|\$|[A-Za-z][\w+.-]+://")  # a drive, share, variable or URL


@dataclass(frozen=True, slots=True)
class FileFinder:
    """`remap` reads `P:/=/mnt/projects; Q:/=/mnt/library`. No file may lie outside `root`."""

    remap: str = ""
    root: Path | None = None

    def __post_init__(self) -> None:
        self._prefixes()

    @classmethod
    def usual(cls, root: Path | None = None) -> "FileFinder":
        return cls(os.environ.get(REMAP_VARIABLE, ""), root)

    def find(self, reference: str, folder: str, where: Location = NOWHERE) -> Path | None:
        """The file, whether or not it exists. None if the path means nothing on this machine."""
        written = reference.replace("\\", "/")
        for old, new in self._prefixes():
            rest = written[len(old) :]
            if written[: len(old)].casefold() == old.casefold() and rest.startswith("/"):
                start = locate(Path(folder), f"{new}/", None, where)  # the user's own choice
                return locate(start, rest.lstrip("/"), self.root, where)
        # Windows would log in to any server that a file names, so a share needs a remapping.
        if _FOREIGN.match(written) and (written.startswith("//") or not Path(written).drive):
            return None
        return locate(Path(folder), written, self.root, where)

    def _prefixes(self) -> list[tuple[str, str]]:
        """Longest first, and without their last slash."""
        pairs = []
        for entry in filter(str.strip, self.remap.replace("\\", "/").split(";")):
            old, _, new = (part.strip() for part in entry.partition("="))
            if not (old and new):
                message = f"the remapping '{entry.strip()}' should read like P:/=/mnt/projects"
                raise InputError(message)
            pairs.append((old.rstrip("/"), new.rstrip("/")))
        return sorted(pairs, key=lambda pair: -len(pair[0]))


def relocated(reference: str, folder: str, target: Path) -> str:
    """What a file in `target` must write to mean the same. An absolute path stays as it is."""
    written = reference.replace("\\", "/")
    if not folder or written.startswith("/") or _FOREIGN.match(written):
        return reference
    file = locate(Path(folder), written, None, NOWHERE)
    try:
        return Path(os.path.relpath(file, target)).as_posix()
    except ValueError:  # on another drive
        return file.as_posix()
