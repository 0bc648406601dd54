"""Reads a world of any format and checks it, as every command and operator does first."""

from pathlib import Path

from ..stedel.checker import check
from ..world.collector import collector_paused
from ..world.diagnostics import InputError, Report
from ..world.model import World
from ..world.receivers import runnable
from ..world.rules import Receiver
from .files import disk_errors_as
from .formats import about, reader_of
from .options import Options


@collector_paused()
@disk_errors_as(InputError)
def load_world(path: Path, report: Report, options: Options) -> World:
    """Raises one InputError with every error, of syntax and of meaning alike."""
    codec = reader_of(path)
    try:
        with about(path, report) as own:
            world = codec.read(path, own, options)
            check(runnable(world, own), own)
    except InputError as error:
        report.extend(error.diagnostics)
    report.raise_errors()
    return world


def warn_of_untrusted(world: World, remedy: str, report: Report) -> None:
    for found in world.declarations:
        if isinstance(found.term, Receiver) and found.term.scheme == "python" and not found.muted:
            message = f"{found.term.url} does not run, since the file is not trusted; {remedy}"
            report.warn(message, found.note.where)
