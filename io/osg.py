"""OpenSceneGraph animation paths: eight numbers a point, `time x y z qx qy qz qw`."""

import re
from pathlib import Path

from ..world.diagnostics import InputError, Location, Report
from ..world.paths import AnimationPath
from .files import read_text
from .markup import parse_number


def read_path(file: Path, report: Report) -> AnimationPath:
    numbers: list[float] = []
    where = Location(str(file))
    for line, text in enumerate(read_text(file, report).split("\n"), 1):
        for word in re.findall(r"[^\s,]+", text.partition("#")[0]):
            where = Location(str(file), line)
            numbers.append(parse_number(word, "a value", where))
    if not numbers or len(numbers) % 8:
        raise InputError("a path needs eight numbers for each point: time x y z qx qy qz qw", where)
    points = {numbers[i]: numbers[i + 1 : i + 8] for i in range(0, len(numbers), 8)}
    times = sorted(points)
    return AnimationPath(
        tuple(times),
        tuple((x, y, z) for x, y, z, *_ in map(points.__getitem__, times)),
        tuple((w, x, y, z) for *_, x, y, z, w in map(points.__getitem__, times)),
    )
