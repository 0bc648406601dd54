"""Channel files: one for each frame, each a list of numbers."""

from pathlib import Path

import numpy as np

from ...world.diagnostics import InputError, Location, Report
from ...world.space.transforms import Array
from ..disk.text import parse_number
from ..disk.xml import Element, location, parse_xml
from .document import AnimatedNumbers
from .references import FileFinder

MAX_FRAMES = 100_000
MAX_FRAME = 1_000_000  # about Blender's own
MAX_FRAME_BYTES = 32 << 20
MAX_KEYS = 50_000_000  # the numbers that all channels give
LARGEST = 1e30  # so that Blender's 32 bits hold every number


def frame_name(stem: str, frame: int) -> str:
    return f"{stem}.chan.{frame:04d}.xml"


def parse_numbers(text: str, what: str, where: Location) -> tuple[float, ...]:
    words = text.split()
    try:
        numbers = tuple(map(float, words))
        if sum(map(abs, numbers)) < LARGEST and text.isascii() and "_" not in text:
            return numbers
    except ValueError:
        pass
    numbers = tuple(parse_number(word, what, where) for word in words)
    if any(abs(number) >= LARGEST for number in numbers):
        raise InputError(f"{what} is beyond the limit of {LARGEST:g}", where)
    return numbers


def parse_whole(text: str | None, what: str, where: Location) -> int:
    if text is None:
        raise InputError(f"{what} is missing", where)
    return int(parse_number(text, what, where))


class ChannelFiles:
    """What a `<channelData>` names. The files are read when an instance first needs them."""

    def __init__(self, file: Path, element: Element, finder: FileFinder, report: Report) -> None:
        self.where, self.report = location(file, element), report
        first, last = (
            parse_whole(element.get(name), f"'{name}' of <channelData>", self.where)
            for name in ("startFrame", "endFrame")
        )
        if last < first:
            raise InputError(f"the frames end at {last}, before they start at {first}", self.where)
        if last - first >= MAX_FRAMES or max(-first, last) > MAX_FRAME:
            limits = f"{MAX_FRAMES:,} frames, numbered up to {MAX_FRAME:,}"
            raise InputError(f"the channels are beyond the limit of {limits}", self.where)
        self.frames, self.finder, self.folder = range(first, last + 1), finder, str(file.parent)
        own_stem = "./" + file.name[: file.name.lower().find(".xml")]
        self.stem = element.get("ref") or element.get("basepath") or own_stem
        self._table: Array | None = None
        self._shortest = Path()

    def channel(self, index: int, width: int, what: str, where: Location) -> AnimatedNumbers:
        if self._table is None:
            self._table = self._read(what, where)
        count = self._table.shape[1]
        if index < 0 or index + width > count:
            span = f"channels {index} to {index + width - 1}" if width > 1 else f"channel {index}"
            message = f"{what} needs {span}, but {self._shortest.name} has {count}, counted from 0"
            raise InputError(message, where)
        return AnimatedNumbers(self.frames.start, self._table[:, index : index + width])

    def _read(self, what: str, where: Location) -> Array:
        rows: list[Array] = []
        width = 0
        for frame in self.frames:
            file = self._file(frame, what, where)
            try:
                rows.append(_read_frame(file, self.report))
            except InputError as error:
                cause = error.diagnostics[0]
                message = f"{cause.message}; this is frame {frame} for {what} in {where.file}"
                raise InputError(message, cause.where) from error
            if len(rows[-1]) * len(self.frames) > MAX_KEYS:
                raise InputError(f"the channels have more than {MAX_KEYS:,} numbers", self.where)
            if len(rows) == 1 or len(rows[-1]) < width:
                width, self._shortest = len(rows[-1]), file
        return np.array([row[:width] for row in rows])

    def _file(self, frame: int, what: str, where: Location) -> Path:
        # Katana's Python writes frame -5 as -005, and its plug-in looks for 00-5.
        names = frame_name(self.stem, frame), f"{self.stem}.chan.{frame:0>4}.xml"
        for name in names:
            file = self.finder.find(name, self.folder, self.where)
            if file is not None and file.is_file():
                return file
        missing = names[0].removeprefix("./")
        raise InputError(f"{what} needs frame {frame}, but {missing} does not exist", where)


def _read_frame(file: Path, report: Report) -> Array:
    root = parse_xml(file, report, MAX_FRAME_BYTES)
    if root.tag != "channels":
        raise InputError("a channel file starts with <channels>", location(file, root))
    entries = list(root.iterchildren("c"))
    texts = [entry.get("v", "") for entry in entries]
    if all(len(text.split()) == 1 for text in texts):
        try:
            return np.array(parse_numbers(" ".join(texts), "a channel", Location(str(file))))
        except InputError:
            pass  # the slow way finds its line
    numbers: list[float] = []
    for index, (entry, text) in enumerate(zip(entries, texts, strict=True)):
        what, where = f"channel {index}", location(file, entry)
        parse_number(text, what, where)
        numbers += parse_numbers(text, what, where)
    return np.array(numbers)


def frame_bytes(row: Array) -> bytes:
    """One frame's file. Katana counts every node in it, so it gets no comment or attribute."""
    entries = "".join(f'<c v="{number!r}"/>' for number in row.tolist())
    return f"<channels>{entries}</channels>\n".encode()
