"""Finds the file that another file refers to, and touches nothing outside a root on the way.

On Windows, merely asking whether `//server/share/a` exists sends the user's credentials there.
"""

import ntpath
import os
import posixpath
from pathlib import Path, PurePath, PureWindowsPath

from ...world.diagnostics import InputError, Location
from .names import folded, is_device

_MOST_LINKS = 40


def locate(folder: Path, reference: str, root: Path | None, where: Location) -> Path:
    """The file that `reference` means, seen from `folder`, whether or not it exists.

    Backslashes and the wrong letter case are forgiven, since such files work on Windows. Where a
    `root` is given, neither `..` nor a link may lead out of it.
    """
    written = Path(reference.replace("\\", "/"))
    try:
        if root is None:
            for part in written.parts:
                folder = entry(folder, part)
            return folder.resolve()
        path = _inside(root, folder.resolve() / written, _MOST_LINKS)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"'{reference}' is not a usable path: {error}", where) from error
    if path is None:
        raise InputError(
            f"'{reference}' is outside {root}, the folder that this file may use; "
            "move it there, or choose a wider root folder (--root)",
            where,
        )
    return path


def names_below(root: PurePath, path: PurePath) -> tuple[str, ...] | None:
    """The names that lead from `root` down to `path`, if any do, told from the text alone."""
    is_windows = isinstance(root, PureWindowsPath)
    normalized = ntpath.normpath if is_windows else posixpath.normpath
    top, parts = (type(root)(normalized(str(found))).parts for found in (root, path))
    names = parts[len(top) :]
    if list(map(folded, top)) != list(map(folded, parts[: len(top)])):
        return None
    leads_elsewhere = is_windows and any(":" in name or is_device(name) for name in names)
    return None if leads_elsewhere else names


def _inside(root: Path, path: Path, links_left: int) -> Path | None:
    """Goes down from the root name by name, and reads where a link leads before following it."""
    found = top = root.resolve()
    spellings = (names_below(spelling, path) for spelling in (top, root.absolute()))
    names = next((names for names in spellings if names is not None), None)
    if names is None:
        return None
    for count, name in enumerate(names, 1):
        found = entry(found, name)
        if found.is_symlink():
            if not links_left:
                raise RuntimeError("its links go round in a circle")
            target = str(found.readlink()).removeprefix("\\\\?\\")  # as Windows spells it
            return _inside(root, found.parent.joinpath(target, *names[count:]), links_left - 1)
    found = found.resolve()  # a junction on Windows is no link, and stays on this computer
    return found if found.is_relative_to(top) else None


def entry(folder: Path, name: str) -> Path:
    """What the folder holds of that name, in any letter case; or else that very name."""
    exact = folder / name
    if os.path.lexists(exact) or not folder.is_dir():
        return exact
    wanted = folded(name)
    return min((path for path in folder.iterdir() if folded(path.name) == wanted), default=exact)
