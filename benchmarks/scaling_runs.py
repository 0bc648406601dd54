"""Starting Play, baking, rewinding and the logic map at ten times the size."""

import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import logic_map
from costs import cost, saved, tenfold
from playback import moving_world, open_scene, through_file

import worldcue
from worldcue.engine.engine import Engine
from worldcue.scene.play.history import History
from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report


def start_play():
    with Session(bpy.context, Report()) as session:
        session.start().step()
        session.show()


def played(world, ticks):
    history = History(Engine(world))
    for _ in range(ticks):
        history.step(())
    return history


def rewind(history):
    for moment in range(20):
        history.seek(history.end - moment * history.end // 20)


def snapshots(engine):
    for _ in range(20):
        engine.restore(engine.snapshot())


def costs(count):
    open_scene(moving_world(count // 2, detectors=True))
    found = {"starting and stopping Play": cost(start_play)}
    with TemporaryDirectory() as name:
        open_scene(moving_world(count // 5))
        bake = partial(bpy.ops.worldcue.bake, seconds=1)
        found["baking"] = cost(bake, saved(Path(name)))
        found["removing a bake"] = cost(bpy.ops.worldcue.remove_bake, saved(Path(name)))

    world = through_file(moving_world(count // 5), worldcue.load)
    (engine := Engine(world)).step()
    found["a snapshot and a restore"] = cost(partial(snapshots, engine))
    found["rewinding more objects"] = cost(partial(rewind, played(world, 240)))
    world = through_file(moving_world(20).replace("4 sec", "4 sec swing"), worldcue.load)
    found["rewinding a longer run"] = cost(partial(rewind, played(world, 3 * count)))

    logic_map.open_doors(count // 5)
    found["opening the logic map"] = cost(logic_map.open_map, logic_map.close_map)
    return found


def measure():
    yield from tenfold(costs, 1000)

    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.worldcue.open_sample(name="hunt")
    start = time.perf_counter()
    start_play()
    yield "starting Play on the hunt", "one second", time.perf_counter() - start, 1.0
