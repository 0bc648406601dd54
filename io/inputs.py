"""Input files: what a visitor does, one entry a line, such as `0.5 touch Bell`."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ..stedel.term_printer import print_name, print_number
from ..world.diagnostics import InputError, Location, Report, suggest
from ..world.gc_pause import collector_paused
from ..world.inputs import TICKS_PER_SECOND, Click, Input, Point, Press, Stand, TimedInput, ticks
from ..world.logic.keys import is_key, unknown_key
from ..world.logic.sensors import TouchSensor
from ..world.model import World
from ..world.nodes import walk
from ..world.passes.axes import change_of_axes, turn_vector
from ..world.space.transforms import Array
from .disk.text import parse_number, read_text

MAX_ERRORS = 100
MAX_LINE_LENGTH = 10_000
MAX_VALUE = 1e12

_KINDS = ("touch", "hover", "key", "avatar")
# The last quoted form is an unclosed quote.
_WORD = re.compile(
    r'"(?P<plain>(?:\\.|[^"\\])*)"|[“„”](?P<curly>[^“”]*)[“”]|["“„”].*|#.*|[^\s#\u200b\ufeff]+'
)


def read_inputs(path: Path, world: World, report: Report) -> list[TimedInput]:
    """The file's entries, checked against the sensors of a flat world."""
    return parse_inputs(read_text(path, report), str(path), world, report)


@collector_paused()
def parse_inputs(text: str, file: str, world: World, report: Report) -> list[TimedInput]:
    found = (sensor for node, _ in walk(world.nodes) for sensor in node.sensors)
    sensors = {sensor.name for sensor in found if isinstance(sensor.term, TouchSensor)}
    entries, errors, change = [], 0, change_of_axes(world.up, world.up)
    for number, line in enumerate(unicodedata.normalize("NFC", text).split("\n"), 1):
        where = Location(file, number, text=line)
        try:
            if len(line) > MAX_LINE_LENGTH:
                raise InputError(f"the line has more than {MAX_LINE_LENGTH:,} letters", where)
            words = [_word(found, where) for found in _WORD.finditer(line) if found[0][0] != "#"]
            if [word.lower() for word in words] in (["up", "y"], ["up", "z"]):
                change = change_of_axes("y" if words[1] in "yY" else "z", world.up)
            elif words:
                entries.append(_turned(_entry(words, sensors, where), change))
        except InputError as error:
            report.extend(error.diagnostics)
            if (errors := errors + 1) == MAX_ERRORS:
                break
    report.raise_errors()
    _warn_of_unknown_keys(entries, report)
    return sorted(entries, key=lambda entry: entry.tick)


def _warn_of_unknown_keys(entries: list[TimedInput], report: Report) -> None:
    """Warn of a word that is no key. It is still played, since a rule may wait for that word."""
    presses = ((e.input.key, e.where) for e in entries if isinstance(e.input, Press))
    for key, where in islice((press for press in presses if not is_key(press[0])), MAX_ERRORS):
        report.warn(unknown_key(key), where)


def _turned(entry: TimedInput, change: Array) -> TimedInput:
    if not isinstance(deed := entry.input, Stand):
        return entry
    return replace(entry, input=replace(deed, eye=turn_vector(deed.eye, change)))


def _word(found: re.Match[str], where: Location) -> str:
    if found["plain"] is not None:
        return re.sub(r'\\(["\\])', r"\1", found["plain"])
    if found["curly"] is not None:
        return found["curly"]
    if found[0][0] in '"“„”':
        raise InputError("this quote is not closed on its line", where)
    return found[0]


def _entry(words: list[str], sensors: Collection[str], where: Location) -> TimedInput:
    time = parse_number(words[0], "the time", where)
    if not 0 <= time <= 1e9:
        raise InputError("the time must be between 0 and 1e9 seconds", where)
    deed: Input
    match [word.lower() for word in words[1:2]] + words[2:]:
        case ["touch", _, *_] as said:
            deed = Click(_sensor(" ".join(said[1:]), sensors, where))
        case ["hover", *name]:
            deed = Point(_sensor(" ".join(name), sensors, where) if name else "")
        case ["key", key]:
            deed = Press(key)
        case ["avatar", *numbers] if len(numbers) in (3, 4, 5):
            x, y, z, *angles = (parse_number(word, "a value", where) for word in numbers)
            if max(map(abs, (x, y, z, *angles))) > MAX_VALUE:
                raise InputError(f"a value is beyond the limit of {MAX_VALUE:g}", where)
            deed = Stand((x, y, z), *angles)
        case [kind, *_] if kind not in _KINDS:
            raise InputError(f"unknown input '{kind}'{suggest(kind, _KINDS)}", where)
        case _:
            forms = "touch SENSOR, hover [SENSOR], key NAME or avatar X Y Z [YAW PITCH]"
            raise InputError(f"expected a time and then {forms}", where)
    return TimedInput(ticks(time), deed, where)


def _sensor(name: str, sensors: Collection[str], where: Location) -> str:
    """A name may be given with or without its scope, as long as it means one sensor."""
    if name in sensors:
        return name
    fitting = sorted(s for s in sensors if s.endswith(f".{name}"))
    if len(fitting) > 1:
        raise InputError(f"'{name}' could be {' or '.join(fitting[:5])}", where)
    if not fitting:
        raise InputError(f"there is no touch sensor '{name}'{suggest(name, sensors)}", where)
    return fitting[0]


def print_inputs(entries: Iterable[TimedInput]) -> str:
    return "".join(
        f"{round(entry.tick / TICKS_PER_SECOND, 4):.10g} {_words(entry.input)}\n"
        for entry in entries
    )


def _words(deed: Input) -> str:
    match deed:
        case Click(sensor):
            return f"touch {print_name(sensor)}"
        case Point(sensor):
            return f"hover {print_name(sensor)}" if sensor else "hover"
        case Press(key):
            return f"key {key if key.isalnum() else print_name(key)}"
        case Stand(eye, yaw, pitch):
            numbers = (*eye, *(() if yaw is None else (yaw, pitch)))
            return " ".join(["avatar", *map(print_number, numbers)])
