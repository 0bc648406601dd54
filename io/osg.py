"""OpenSceneGraph animation paths: eight numbers a point, `time x y z qx qy qz qw`."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from ..world.diagnostics import InputError, Location, OutputError, Report
from ..world.inputs import TICKS_PER_SECOND, Stand
from ..world.logic.actions import Follow, UpAxis, Use
from ..world.logic.rules import Control, Declaration, Note, Rule
from ..world.logic.terms import descend
from ..world.logic.triggers import Startup
from ..world.model import Resource, World
from ..world.nodes import Node, Placement, local_matrix, walk
from ..world.passes.axes import change_of_axes, turned
from ..world.passes.flatten import flatten
from ..world.paths import AnimationPath
from ..world.space import transforms as tf
from ..world.space.shapes import Camera
from ..world.space.transforms import Up
from .disk.text import parse_number, read_text
from .disk.writing import Files
from .options import Options

MAX_POINTS = 1_000_000
LARGEST = 1e15

_COLUMNS = "time x y z qx qy qz qw"
_HEADING = re.compile(
    r"\W*t(ime)?\W+(p(os)?_?)?x\W+(p(os)?_?)?y\W+(p(os)?_?)?z\W+q_?x\W+q_?y\W+q_?z\W+q_?w\W*", re.I
)
_WORD = re.compile(r'[^\s,;"]+')
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")


def read_path(file: Path, report: Report) -> AnimationPath:
    """The points as OpenSceneGraph keeps them, and as they were meant where it would hang."""
    lines = list(_lines(read_text(file, report), str(file)))
    numbers = [number for row, _ in lines for number in row]
    # Line ends mean nothing to OpenSceneGraph, but they show where a number is too many or too few.
    widths = [len(row) for row, _ in lines]
    if (odd := _odd_line(widths)) is not None:
        message = f"this line has {widths[odd]} numbers, but a point has eight: {_COLUMNS}"
        raise InputError(message, lines[odd][1])
    if len(numbers) < 8:
        where = lines[0][1] if lines else Location(str(file))
        raise InputError(f"there is no point; each has eight numbers: {_COLUMNS}", where)
    if spare := len(numbers) % 8:
        report.warn(f"the last point is left out: it has {spare} of its 8 numbers", lines[-1][1])
    table = np.array(numbers[: len(numbers) - spare]).reshape(-1, 8)
    if (zeros := np.flatnonzero(~table[:, 4:].any(axis=1))).size:
        where = lines[int(np.searchsorted(np.cumsum(widths), zeros[0] * 8, "right"))][1]
        report.warn("a quaternion of four zeros is no rotation; it counts as 0 0 0 1", where)
        table[zeros, 7] = 1
    return AnimationPath.of(table[:, 0], table[:, 1:4], table[:, [7, 4, 5, 6]])


def _lines(text: str, file: str) -> Iterator[tuple[list[float], Location]]:
    bare = re.sub("#.*|//.*|\ufeff", "", text)
    if len(bare) > 16 * MAX_POINTS and any(islice(_WORD.finditer(bare), 8 * MAX_POINTS, None)):
        raise InputError(f"the path has more than {MAX_POINTS:,} points", Location(file))
    pairs = zip(text.split("\n"), bare.split("\n"), strict=True)
    for number, (line, content) in enumerate(pairs, 1):
        if not (words := _WORD.findall(content)) or _HEADING.fullmatch(content):
            continue
        where = Location(file, number, text=line)
        # Between numbers that spaces or semicolons keep apart, a comma can only be a decimal one.
        apart = re.findall(r'[^\s;"]+', content) if "," in content else []
        if len(words) != 8 or len(apart) == 8:
            for word in filter(_DECIMAL_COMMA.fullmatch, apart):
                parse_number(word, "a value", where)
        row = [parse_number(word, "a value", where) for word in words]
        if max(map(abs, row)) > LARGEST:
            raise InputError(f"a value is beyond the limit of {LARGEST:g}", where)
        yield row, where


def _odd_line(widths: list[int]) -> int | None:
    """The first line that a point starts in the middle of, unless the file is cut short there."""
    filled = 0
    for number, width in enumerate(widths):
        if filled + width > 8 and (filled or width % 8):
            return number - 1 if filled and width in (8, filled) else number
        filled = (filled + width) % 8
    return None


def path_bytes(path: AnimationPath, name: str = "") -> bytes:
    """The file, with the last newline that OpenSceneGraph needs. `name` goes into errors."""
    if not (abs(np.c_[path.times, path.positions, path.rotations]) <= LARGEST).all():
        fault = f"a number that is not finite, or is beyond the limit of {LARGEST:g}"
        raise OutputError(f"the path{f' of {name!r}' if name else ''} has {fault}")
    points = zip(path.times, path.positions, path.rotations, strict=True)
    rows = ((time, *position, x, y, z, w) for time, position, (w, x, y, z) in points)
    lines = (" ".join(repr(n + 0.0).removesuffix(".0") for n in row) + "\n" for row in rows)
    return "".join(lines).encode()


def read_walk(file: Path, up: Up, report: Report) -> AnimationPath:
    """The `avatar` lines of an input file whose world has `up` upward, as a camera's path."""
    from .inputs import parse_inputs

    # Without the world, what the other lines name cannot be checked.
    naming = r"(?im)^[^\S\n]*\S+[^\S\n]+(touch|hover|drag|choose|slide|saved)\b.*"
    text = re.sub(naming, "", read_text(file, report))
    entries = parse_inputs(text, str(file), World(up=up), report)
    stands = [(e.tick / TICKS_PER_SECOND, e.input) for e in entries if isinstance(e.input, Stand)]
    if not stands:
        raise InputError("there is no 'avatar' line, so there is no walk", Location(str(file)))
    times, deeds = zip(*stands, strict=True)
    eyes = tf.transform_points(change_of_axes(up, "z"), np.array([deed.eye for deed in deeds]))
    return AnimationPath.of(np.array(times), eyes, np.array(list(_views(deeds))))


def _views(stands: Iterable[Stand]) -> Iterator[tf.Quat]:
    yaw = pitch = 0.0
    for stand in stands:
        if stand.yaw is not None:
            yaw, pitch = stand.yaw, stand.pitch
        yield tf.multiply(tf.turn((0, 0, 1), yaw), tf.turn((1, 0, 0), 90 + pitch))


def read(path: Path, report: Report, options: Options) -> World:
    """A camera that goes along the path once, from its first point, as soon as a run starts."""
    points, note = read_path(path, report), Note(Location(str(path)))
    start = tf.compose(points.positions[0], tf.normalized(points.rotations[0]))
    follow = Follow(node="Camera", file=path.name, offset=0.0 - points.times[0])
    statements = (
        Node("Camera", Placement.from_matrix(start), Camera(), note=note),
        Declaration("Flight", follow, note=note),
        Declaration("", Rule(Startup(), then=(Control(action=Use("Flight")),)), note=note),
    )
    resources = {path.name: Resource(path.resolve(), path=points)}
    return World(statements, "z", path.stem, resources=resources)


def write(world: World, path: Path, report: Report, options: Options) -> Files:
    """The first path that something follows, or else the first node that has its own animation."""
    world = turned(flatten(world, report), "z")
    entries = list(walk(world.nodes))
    follows = [
        t for found in world.declarations for t in descend(found.term) if isinstance(t, Follow)
    ]
    tracked = [number for number, (node, _) in enumerate(entries) if _moves(node)]
    if follows:
        term = follows[0]
        name, points = term.node, world.resources[term.file].path
        assert points is not None
        if term.up is UpAxis.Y:
            report.warn(f"{term.file} is y-up, and is written as it is")
    elif tracked:
        name, points = entries[tracked[0]][0].name, _tracked(entries, tracked[0], world.frame_rate)
    else:
        message = "nothing follows a path or has channel animation; export keyframes from Blender"
        raise OutputError(message, Location(str(path)))
    if len(entries) > 1:
        report.warn(f"a path holds the motion of one node, so all but '{name}' is left out")
    return {path: path_bytes(points, name)}


def _moves(node: Node) -> bool:
    return node.track is not None and len(node.track.matrices) > 1


def _tracked(entries: list[tuple[Node, int]], number: int, frame_rate: float) -> AnimationPath:
    """The poses of a node whose ancestors stand still."""
    node, above = entries[number]
    assert node.track is not None
    matrices = node.track.matrices
    while above >= 0:
        node, above = entries[above]
        matrices = local_matrix(node, entries[above][0] if above >= 0 else None, "z") @ matrices
    rotations = np.array([tf.decompose(matrix)[1] for matrix in matrices])
    return AnimationPath.of(np.arange(len(matrices)) / frame_rate, matrices[:, :3, 3], rotations)
