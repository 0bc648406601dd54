"""Checks the current scene, and keeps and tests its runs."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from bpy.types import Scene

from ...io.inputs import parse_inputs
from ...solver import kept
from ...solver.findings import Finding, dead_rules, shortcut, solve_goals
from ...solver.inquiry import Answer
from ...solver.limits import Steps
from ...solver.subjects import Source, declared_goals
from ...solver.wording import doubt, reachability, stuck
from ...stedel.term_printer import print_name, print_number
from ...world import steps
from ...world.diagnostics import InputError, Report
from ...world.inputs import TimedInput
from ...world.logic.expressions import Named
from ...world.logic.rules import Rule
from ...world.model import World
from ..blender.trust import may_run_receivers
from ..editing.inventory import inventory
from ..logic.rule_titles import RuleTitles
from ..play.current import CURRENT, Record
from .kept import keep_text, kept_texts
from .results import CHECKED, Progress, Remark, Results, logic_of
from .subjects import scene_subject, scene_world, scene_world_in_steps

_MOST_VARIABLES = 12  # in a test that is made up for a kept run


def scene_source(report: Report) -> Source:
    return _source_of(scene_world(report), report)


def _source_of(world: World, report: Report) -> Source:
    trust = may_run_receivers(world, report)
    return Source(world, partial(scene_subject, trust=trust), kept_texts())


def check(scene: Scene, source: Source, progress: Progress) -> Steps[Results]:
    """It reads the scene in its first step, and later only for a world that Blender animates."""
    results, subject = Results(scene.name, logic_of(scene)), source.subject_of(source.world)
    found, program, titles = inventory(scene), subject.program, RuleTitles(scene)
    for number, why in dead_rules(program, is_foreseeable=not subject.driven):
        if (ref := found.logic.items.get(program.rules[number].where)) is not None:
            rule = titles.of(found.logic, ref)
            if found.kinds[ref] is Rule:
                rule = f"{rule.capitalize()}, on {ref.owner.name}"
            results.dead_rules.append((f"{rule}: {why}.", (ref.owner.name, ref.uid)))
    recordings = list(_recordings(scene, source))
    if declared_goals(source.world):
        watch = progress.allowances.append
        for finding in (yield from solve_goals(source, None, True, progress.seconds, 0, watch)):
            remarks = results.goals[finding.name] = list(_remarks(finding, source.world))
            for recording in recordings:
                if text := shortcut(finding, *recording):
                    remarks.append(Remark(text, "ERROR", remarks[0].run))
                    break
                yield
    return results


def _recordings(scene: Scene, source: Source) -> Iterator[tuple[str, list[TimedInput], int]]:
    if CURRENT.last is not None and CURRENT.last.scene == scene.name:
        yield "your last run", CURRENT.last.entries, CURRENT.last.end
    for name, text in source.kept.items():
        with suppress(InputError):  # testing it says what is wrong with it
            yield f"'{name}'", parse_inputs(text, name, source.world, Report()), kept.end_of(text)


def _remarks(finding: Finding, world: World) -> Iterator[Remark]:
    verdict = finding.verdict
    if verdict.way is not None:
        yield Remark(reachability(verdict), "CHECKMARK", finding.text(world.up, verdict.way))
    if verdict.dead_end is not None:
        yield Remark(stuck(verdict.dead_end), "ERROR", finding.text(world.up), is_dead_end=True)
    elif verdict.answer is Answer.UNKNOWN:
        yield Remark(doubt(verdict), "QUESTION", finding.text(world.up) if verdict.attempt else "")
    else:
        icon = "CHECKMARK" if verdict.way else "CANCEL"
        yield Remark(finding.sentences[-1], icon, is_dead_end=verdict.way is None)


def keep_recording(name: str, record: Record, holds: str, report: Report) -> str:
    """Without a test that `holds`, the goals that it has reached must, or else its variables."""
    source = scene_source(report)
    subject = source.subject_of(source.world)
    entries = [entry for entry in record.entries if entry.tick <= record.moment]
    with subject.started() as engine:
        landmarks = kept.landmarks(engine, entries, record.moment)
        goals = [g for g in declared_goals(source.world) if engine.evaluate(Named(g))]
        values = [(n, v) for n, v in engine.view.variables.items() if not isinstance(v, str)]
    equal = [f"{print_name(n)} = {print_number(v)}" for n, v in values[:_MOST_VARIABLES]]
    if not (holds := holds.strip() or " And ".join([*map(print_name, goals)] or equal)):
        raise InputError("say what must hold at its end, such as: finished Open")
    text = kept.kept_text(entries, record.moment, holds, source.world.up) + landmarks
    if faults := kept.replay("the last run", text, source.world, source.subject_of).faults:
        raise InputError(f"it would be broken from the start: {faults[0].partition(': ')[2]}")
    return _keep(name, text)


def keep_solution(name: str, text: str, report: Report) -> str:
    source = scene_source(report)
    entries = parse_inputs(text, name, source.world, report)
    with source.subject_of(source.world).started() as engine:
        return _keep(name, text + kept.landmarks(engine, entries, kept.end_of(text)))


def _keep(name: str, text: str) -> str:
    CHECKED.faults.pop(name := keep_text(name, text), None)
    return name


def test_kept_runs(report: Report) -> steps.Steps[dict[str, list[str]]]:
    world = yield from steps.within(0, 0.1, scene_world_in_steps(report))
    source, faults = _source_of(world, report), {}
    for (name, text), fraction in steps.spread(source.kept.items(), 0.1):
        yield steps.Step(f"Replaying {name}", fraction)
        faults[name] = kept.replay(name, text, source.world, source.subject_of).faults
    CHECKED.faults = faults
    return faults
