"""Reads the sounds, films, images, paths and scripts that logic refers to, ahead of a run."""

import io
import wave
from collections.abc import Callable
from pathlib import Path

from ..world.diagnostics import InputError, Location, Report
from ..world.logic.actions import Follow
from ..world.logic.behaviours import SoundSetting
from ..world.logic.rules import Receiver
from ..world.logic.sensors import Sound, Video
from ..world.logic.terms import Term
from ..world.model import Resource
from .disk.films import film_length
from .disk.images import refuse_large_image
from .disk.places import locate
from .disk.reading import read_bytes
from .disk.text import read_text


def read_resource(
    kind: type[Term],
    file: Path,
    report: Report,
    where: Location,
    measure_sound: Callable[[Path], float | None] = lambda _file: None,
) -> Resource:
    """`measure_sound` may know the length of a sound that is not a plain WAV file."""
    if kind is Follow:
        from .osg import read_path

        if not file.is_file():
            raise InputError(f"the path file {file} does not exist", where)
        return Resource(file, path=read_path(file, report))
    kind = Sound if kind is SoundSetting else kind
    if not issubclass(kind, Sound):
        if not file.is_file():
            report.warn(f"the image {file} does not exist, so it is not shown", where)
        else:
            refuse_large_image(file, where)
        return Resource(file)
    if not file.is_file():
        report.warn(
            f"the {kind.noun} {file} does not exist, so it is silent and takes no time", where
        )
        return Resource(file)
    if kind is Video:
        if (seconds := film_length(file)) is None:
            report.warn(f"{file.name} is no MP4 or WebM film: its length counts as 0", where)
        return Resource(file, seconds or 0.0)
    seconds = _wave_length(file) or measure_sound(file)
    if seconds is None:
        report.warn(f"{file.name} is no PCM WAV file: its length is unknown and counts as 0", where)
    return Resource(file, seconds or 0.0)


def _wave_length(file: Path) -> float | None:
    try:
        with wave.open(io.BytesIO(read_bytes(file))) as sound:
            return float(sound.getnframes() / sound.getframerate())
    except (wave.Error, EOFError, RuntimeError, ZeroDivisionError):
        return None


def read_receiver(receiver: Receiver, root: Path, report: Report, where: Location) -> Resource:
    """The script of a receiver whose address starts at `root`. Nothing in it is run."""
    if receiver.scheme not in ("stedel", "python"):
        return Resource()
    file = locate(root, receiver.address.lstrip("/\\"), root, where)
    return receiver_from_file(receiver, file, root, report, where)


def receiver_from_file(
    receiver: Receiver, file: Path, root: Path, report: Report, where: Location
) -> Resource:
    if not file.is_file():
        report.warn(f"the receiver's script {file} does not exist, so it does nothing", where)
        return Resource(file)
    if receiver.scheme == "python":
        return Resource(file, source=read_text(file, report))
    from .options import Options
    from .stedel import read_rules

    return Resource(file, world=read_rules(file, report, Options(root=root)))


def receiver_from_text(receiver: Receiver, text: str, name: str, report: Report) -> Resource:
    if receiver.scheme != "stedel":
        return Resource(source=text)
    from ..stedel.parser import parse

    return Resource(source=text, world=parse(text, name, report))
