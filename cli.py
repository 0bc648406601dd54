"""The command line. It exits with 0, with 1 for bad input, and with 2 for a wrong call.

`solve` and `test` also exit with 3 for "no", and `solve` with 4 for "not known".
"""

import json
import math
import os
import sys
import tomllib
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from .io.disk.writing import write_files
from .io.formats import format_of, world_files
from .io.options import Options
from .world.diagnostics import InputError, Location, Report, WorldcueError
from .world.inputs import SEEDS, Seed, TimedInput
from .world.model import World
from .world.passes.receivers import runnable

if TYPE_CHECKING:
    from .engine.engine import Engine
    from .engine.trace import TraceEntry
    from .solver.subjects import Source

_Listener: TypeAlias = Callable[["TraceEntry"], None] | None
_Start: TypeAlias = Callable[[_Listener, bool], "Engine"]


def _seconds(text: str) -> float:
    try:
        if math.isfinite(seconds := float(text)) and 0 <= seconds <= 1e9:
            return seconds
    except ValueError:
        pass
    raise ArgumentTypeError(f"'{text}' is not a number of seconds")


def _seed(text: str) -> int:
    if text.isdecimal() and len(text) < 20 and int(text) in SEEDS:
        return int(text)
    raise ArgumentTypeError(f"'{text}' is not a whole number from 0 to {SEEDS[-1]}")


def _version() -> str:
    """The manifest is in the extension and in the wheel alike."""
    manifest = Path(__file__).with_name("blender_manifest.toml")
    return str(tomllib.loads(manifest.read_text(encoding="utf-8"))["version"])


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="worldcue", description="Play, convert, check and solve worlds.")
    parser.add_argument("--version", action="version", version=f"worldcue {_version()}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run = commands.add_parser("run", help="play a world without a window")
    run.add_argument("world", type=Path, metavar="WORLD")
    run.add_argument("--input", type=Path, metavar="FILE", help="what the visitor does")
    run.add_argument("--until", type=_seconds, required=True, metavar="SECONDS")
    run.add_argument("--trace", metavar="FILE|-", help="write events and controls as JSON Lines")
    run.add_argument("--poses", metavar="FILE", help="write each node's last world matrix as JSON")
    run.add_argument("--seed", type=_seed, metavar="N", help="for Pick; else the input's, or 0")
    run.add_argument("--trust", action="store_true", help="let Python receivers run")
    convert = commands.add_parser("convert", help="convert between formats, by extension")
    convert.add_argument("world", type=Path, metavar="IN")
    convert.add_argument("out", type=Path, metavar="OUT")
    convert.add_argument("--strict", action="store_true", help="Deeptown: only documented tags")
    check = commands.add_parser("check", help="list every error and warning")
    check.add_argument("world", type=Path, metavar="FILE")
    solve = commands.add_parser("solve", help="find the way to a goal, and ways to get stuck")
    solve.add_argument("world", type=Path, metavar="WORLD")
    solve.add_argument("--goal", metavar="EXPRESSION", help="else each that the world declares")
    solve.add_argument("--out", type=Path, metavar="FILE", help="write the way as an input file")
    solve.add_argument("--dead-ends", action="store_true", help="can a visitor get stuck?")
    solve.add_argument("--seconds", type=_seconds, default=30.0, metavar="N", help="default: 30")
    solve.add_argument("--seed", type=_seed, default=0, metavar="N", help="for Pick; default: 0")
    test = commands.add_parser("test", help="replay the runs that are kept with a world")
    test.add_argument("world", type=Path, metavar="WORLD")
    for command in (solve, test):
        command.add_argument("--trust", action="store_true", help="let Python receivers run")
    functions = ((run, _run), (convert, _convert), (check, _check), (solve, _solve), (test, _test))
    for command, function in functions:
        command.set_defaults(function=function)
        command.add_argument(
            "--root", type=Path, metavar="FOLDER", help="the folder that references may not leave"
        )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        call = _parser().parse_args(arguments)
    except SystemExit as stop:  # Blender's command hook wants a status, not an exception
        return int(stop.code or 0)
    report, status = Report(), 0
    try:
        status = call.function(call, report) or 0
    except WorldcueError as error:
        report.extend(error.diagnostics)
    except BrokenPipeError:  # as after `| head`
        sys.stdout = None
    except KeyboardInterrupt:
        return 130
    status = 1 if report.errors else status
    _say(report)
    return status


def _say(report: Report) -> None:
    for found in sorted(report.take(), key=lambda d: (d.where.file, d.where.line)):
        print(found.with_excerpt(), file=sys.stderr)


@contextmanager
def _opened(call: Namespace, report: Report) -> Iterator[tuple[World, _Start]]:
    """The checked world, and what starts a run of it."""
    if not _is_blend(call.world):
        from .io.formats import load_world

        world = load_world(call.world, report, Options(root=call.root))
        yield world, partial(_start, world)
        return
    from .blendfiles import session_of

    with session_of(call.world, report) as session:
        yield session.world, session.start


def _is_blend(path: Path) -> bool:
    if path.suffix.lower() != ".blend":
        return False
    if "bpy" not in sys.modules and find_spec("bpy") is None:
        message = "a .blend needs Blender: use `blender --command worldcue ...`"
        raise InputError(message, Location(str(path)))
    return True


def _start(world: World, listener: _Listener, trust: bool) -> "Engine":
    from .engine.engine import Engine

    return Engine(world, listener, trust)


def _check(call: Namespace, report: Report) -> None:
    with _opened(call, report):
        pass


def _convert(call: Namespace, report: Report) -> None:
    from .solver.publishing import prepare_page

    if format_of(call.out).module != "deeptown" and call.strict:
        message = "--strict is for Deeptown models, and does nothing here"
        report.warn(message, Location(str(call.out)))
    options = Options(strict=call.strict, solve=prepare_page)
    if _is_blend(call.world):
        from .blendfiles import converted

        files = converted(call.world, call.out, report, options)
    else:
        with _opened(call, report) as (world, _):
            files = world_files(world, call.out, report, options)
    _say(report)  # what is lost is named before anything is written
    write_files(files)


def _refuse_overwriting(read: Iterable[Path | None], written: Iterable[str | None]) -> None:
    taken = {os.path.realpath(name) for name in read if name}
    for name in written:
        if name not in (None, "-"):
            if os.path.realpath(name) in taken:
                raise InputError("this file is named twice, and would be lost", Location(name))
            taken.add(os.path.realpath(name))


def _run(call: Namespace, report: Report) -> None:
    from .io.inputs import read_inputs
    from .world.passes.receivers import warn_of_untrusted

    _refuse_overwriting((call.world, call.input), (call.trace, call.poses))
    lines: list[str] = []

    def trace(entry: "TraceEntry") -> None:
        print(entry.to_json()) if call.trace == "-" else lines.append(entry.to_json() + "\n")

    with _opened(call, report) as (world, start):
        world = runnable(world, report)
        inputs = read_inputs(call.input, world, report) if call.input else []
        if call.seed is not None:
            others = (entry for entry in inputs if not isinstance(entry.input, Seed))
            inputs = [TimedInput(0, Seed(call.seed)), *others]
        if not call.trust:
            warn_of_untrusted(world, "pass --trust", report)
        engine = start(trace if call.trace else None, call.trust)
        engine.run(call.until, inputs)
        engine.finish()
    poses = json.dumps({name: m.ravel().tolist() for name, m in engine.poses().items()}) + "\n"
    if call.poses == "-":
        print(poses, end="")
    wanted = ((call.trace, "".join(lines)), (call.poses, poses))
    write_files({Path(name): text.encode() for name, text in wanted if name not in (None, "-")})


@contextmanager
def _source(call: Namespace, report: Report) -> Iterator["Source"]:
    from .solver.subjects import Source, Subject
    from .world.passes.lower import lower_flat
    from .world.passes.receivers import warn_of_untrusted

    with ExitStack() as stack:
        if _is_blend(call.world):
            from .blendfiles import source_of

            source = stack.enter_context(source_of(call.world, report, call.trust))
        else:
            world = runnable(stack.enter_context(_opened(call, report))[0], report)
            source = Source(world, lambda flat: Subject.of(lower_flat(flat), call.trust), {})
        if not call.trust:
            warn_of_untrusted(source.world, "pass --trust", report)
        yield source


def _solve(call: Namespace, report: Report) -> int:
    from .solver.findings import solve_goals
    from .solver.inquiry import Answer
    from .solver.limits import finished
    from .solver.wording import listing

    _refuse_overwriting([call.world], [call.out and str(call.out)])
    with _source(call, report) as source:
        goal = call.goal if call.goal is None else (call.goal, Location("--goal"))
        findings = finished(solve_goals(source, goal, call.dead_ends, call.seconds, call.seed))
    is_piped = str(call.out) == "-"
    for found in findings:
        heading = f"{found.goal}: " * (call.goal is None) + " ".join(found.sentences)
        print(heading, *listing(found.route), sep="\n  ", file=sys.stderr if is_piped else None)
    worst = min(findings, key=lambda f: (Answer.NO, Answer.UNKNOWN, Answer.YES).index(f.answer))
    if call.out and worst.route:
        text = worst.text(source.world.up)
        print(text, end="") if is_piped else write_files({call.out: text.encode()})
    return int(worst.answer)


def _test(call: Namespace, report: Report) -> int:
    from .io.disk.text import read_text
    from .solver.kept import replay

    folder = call.world.with_suffix(".runs")
    with _source(call, report) as source:
        files = {str(path): read_text(path, report) for path in sorted(folder.glob("*.input"))}
        if not (kept := {**source.kept, **files}):
            message = f"no run is kept with it, and {folder} has no .input file"
            raise InputError(message, Location(str(call.world)))
        outcomes = [replay(*run, source.world, source.subject_of) for run in kept.items()]
    for name, faults in outcomes:
        print(f"{'broke' if faults else 'holds'}: {name}", *faults, sep="\n  ")
    broken = sum(bool(outcome.faults) for outcome in outcomes)
    print(f"{broken} of {len(outcomes)} broke" if broken else f"{len(outcomes)} held")
    return 3 if broken else 0
