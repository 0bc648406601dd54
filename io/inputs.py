"""Input files: what a visitor does, one entry a line, such as `0.5 touch Bell`."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..stedel.term_printer import print_name, print_number, quote
from ..world.diagnostics import InputError, Location, Report, suggest
from ..world.gc_pause import collector_paused
from ..world.inputs import (
    SEEDS,
    TICKS_PER_SECOND,
    Adjust,
    Choose,
    Click,
    Drag,
    Input,
    Notify,
    Point,
    Press,
    Recall,
    Release,
    Reply,
    Seed,
    Stand,
    TimedInput,
    ticks,
)
from ..world.logic.expressions import Changeable, TextVariable
from ..world.logic.keys import is_key, unknown_key
from ..world.logic.screen import ScreenButton, ScreenCard, ScreenSlider
from ..world.logic.sensors import DragSensor, PointerSensor, TouchSensor
from ..world.logic.terms import Term
from ..world.model import World
from ..world.nodes import walk
from ..world.passes.axes import change_of_axes, turn_vector
from ..world.passes.pools import with_copies
from ..world.space.transforms import Array
from .disk.text import parse_number, read_text

MAX_ERRORS = 100
MAX_LINE_LENGTH = 10_000
MAX_VALUE = 1e12

_FORMS = {
    "touch": "SENSOR",
    "hover": "[SENSOR]",
    "key": "NAME",
    "release": "NAME",
    "drag": "[SENSOR FRACTION]",
    "avatar": "X Y Z [YAW PITCH]",
    "choose": "[NODE]",
    "answer": 'NUMBER or "TEXT"',
    "slide": "SLIDER VALUE",
    "saved": "VARIABLE VALUE",
    "signal": "NAME",
    "seed": "NUMBER",
}
# The last quoted form is an unclosed quote.
_WORD = re.compile(
    r'"(?P<plain>(?:\\.|[^"\\])*)"|[“„”](?P<curly>[^“”]*)[“”]|["“„”].*|#.*|[^\s#\u200b\ufeff]+'
)


def read_inputs(path: Path, world: World, report: Report) -> list[TimedInput]:
    """The file's entries, checked against the sensors of a flat world."""
    return parse_inputs(read_text(path, report), str(path), world, report)


@collector_paused()
def parse_inputs(text: str, file: str, world: World, report: Report) -> list[TimedInput]:
    names = _Names.of(world)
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
                entries.append(_turned(_entry(words, names, where), change))
        except InputError as error:
            report.extend(error.diagnostics)
            if (errors := errors + 1) == MAX_ERRORS:
                break
    report.raise_errors()
    _warn_of_unknown_keys(entries, report)
    return sorted(entries, key=lambda entry: entry.tick)


def _warn_of_unknown_keys(entries: list[TimedInput], report: Report) -> None:
    """Warn of a word that is no key. It is still played, since a rule may wait for that word."""
    presses = ((e.input.key, e.where) for e in entries if isinstance(e.input, Press | Release))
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


class _Names(NamedTuple):
    """What a world has that input may name."""

    clicked: set[str]
    hovered: set[str]
    dragged: set[str]
    sliders: set[str]
    saved: dict[str, Term]
    nodes: set[str]

    @classmethod
    def of(cls, world: World) -> "_Names":
        world, _ = with_copies(world)
        nodes = [node for node, _ in walk(world.nodes)]
        declared = (*world.declarations, *(sensor for node in nodes for sensor in node.sensors))

        def named(*kinds: type[Term]) -> set[str]:
            return {found.name for found in declared if isinstance(found.term, kinds)}

        return cls(
            named(TouchSensor, ScreenButton, ScreenCard),
            named(PointerSensor),
            named(DragSensor),
            named(ScreenSlider),
            {d.name: d.term for d in declared if isinstance(d.term, Changeable) and d.term.saved},
            {node.name for node in nodes},
        )


def _entry(words: list[str], names: _Names, where: Location) -> TimedInput:
    time = parse_number(words[0], "the time", where)
    if not 0 <= time <= 1e9:
        raise InputError("the time must be between 0 and 1e9 seconds", where)
    kind = words[1].lower() if words[1:] else ""
    if kind and kind not in _FORMS:
        raise InputError(f"unknown input '{kind}'{suggest(kind, _FORMS)}", where)
    deed = _by_hand(kind, words[2:], names, where) or _on_screen(kind, words[2:], names, where)
    if deed is None:
        usual = "touch SENSOR, hover [SENSOR], key NAME or avatar X Y Z [YAW PITCH]"
        form = f"{kind} {_FORMS[kind]}" if kind else usual
        raise InputError(f"expected a time and then {form}", where)
    return TimedInput(ticks(time), deed, where)


def _by_hand(kind: str, words: list[str], names: _Names, where: Location) -> Input | None:
    name = " ".join(words)
    match kind, words:
        case "touch", [_, *_]:
            return Click(_full_name(name, names.clicked, "touch sensor", where))
        case "hover", _:
            return Point(name and _full_name(name, names.hovered, "touch sensor", where))
        case "key", [key]:
            return Press(key)
        case "release", [key]:
            return Release(key)
        case "drag", []:
            return Drag()
        case "drag", [sensor, fraction]:
            sensor = _full_name(sensor, names.dragged, "drag sensor", where)
            return Drag(sensor, _value(fraction, where))
        case "avatar", numbers if len(numbers) in (3, 4, 5):
            x, y, z, *angles = (_value(word, where) for word in numbers)
            return Stand((x, y, z), *angles)
    return None


def _on_screen(kind: str, words: list[str], names: _Names, where: Location) -> Input | None:
    match kind, words:
        case "choose", _:
            name = " ".join(words)
            return Choose(name and _full_name(name, names.nodes, "node", where))
        case "answer", [_, *_]:
            return Reply(" ".join(words))
        case "slide", [slider, value]:
            return Adjust(_full_name(slider, names.sliders, "slider", where), _value(value, where))
        case "saved", [variable, value]:
            variable = _full_name(variable, names.saved, "saved variable", where)
            is_text = isinstance(names.saved[variable], TextVariable)
            return Recall(variable, value if is_text else _value(value, where))
        case "signal", [signal]:
            return Notify(signal)
        case "seed", [word]:
            if not (number := _value(word, where)).is_integer() or int(number) not in SEEDS:
                raise InputError(f"a seed is a whole number from 0 to {SEEDS[-1]}", where)
            return Seed(int(number))
    return None


def _value(word: str, where: Location) -> float:
    if abs(value := parse_number(word, "a value", where)) > MAX_VALUE:
        raise InputError(f"a value is beyond the limit of {MAX_VALUE:g}", where)
    return value


def _full_name(name: str, known: Collection[str], noun: str, where: Location) -> str:
    """A name may be given with or without its scope, as long as it means one thing."""
    if name in known:
        return name
    fitting = sorted(found for found in known if found.endswith(f".{name}"))
    if len(fitting) > 1:
        raise InputError(f"'{name}' could be {' or '.join(fitting[:5])}", where)
    if not fitting:
        raise InputError(f"there is no {noun} '{name}'{suggest(name, known)}", where)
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
        case Press(key) | Release(key):
            word = "key" if isinstance(deed, Press) else "release"
            return f"{word} {key if key.isalnum() else print_name(key)}"
        case Drag(sensor, fraction):
            return f"drag {print_name(sensor)} {print_number(fraction)}" if sensor else "drag"
        case Choose(node):
            return f"choose {print_name(node)}" if node else "choose"
        case Reply(text):
            return f"answer {text if text.isdecimal() else quote(text)}"
        case Adjust(slider, value):
            return f"slide {print_name(slider)} {print_number(value)}"
        case Recall(variable, value):
            word = quote(value) if isinstance(value, str) else print_number(value)
            return f"saved {print_name(variable)} {word}"
        case Notify(signal):
            return f"signal {print_name(signal)}"
        case Seed(number):
            return f"seed {number}"
        case Stand(eye, yaw, pitch):
            numbers = (*eye, *(() if yaw is None else (yaw, pitch)))
            return " ".join(["avatar", *map(print_number, numbers)])
