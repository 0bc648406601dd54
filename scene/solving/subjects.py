"""A scene as the solver takes it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import bpy

from ...engine.engine import Engine
from ...solver.subjects import Subject
from ...world.diagnostics import Report
from ...world.model import World
from ...world.steps import Steps, finish
from ..play.session import Session


def scene_world(report: Report) -> World:
    return finish(scene_world_in_steps(report))


def scene_world_in_steps(report: Report) -> Steps[World]:
    with Session(bpy.context, report, read_now=False) as session:
        yield from session.read(bpy.context)
        return session.world


def scene_subject(world: World, trust: bool) -> Subject:
    """Of the current scene; `world` may have more tests. Between runs the scene is as it was."""

    @contextmanager
    def in_session() -> Iterator[tuple[Session, Engine]]:
        with Session(bpy.context, Report()) as session:
            session.world = world
            yield session, session.start(None, trust, walking=True)

    @contextmanager
    def started() -> Iterator[Engine]:
        with in_session() as (_, engine):
            yield engine

    with in_session() as (session, engine):
        program, driven, is_animated = engine.program, session.driven, engine.animate is not None
    if is_animated:
        return Subject(program, started, trust, driven, plays_clips=True)
    return Subject(program, lambda: nullcontext(Engine(program, trust=trust)), trust)
