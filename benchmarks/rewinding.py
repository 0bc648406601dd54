"""Snapshots against a tick, and going back in a ten-minute run against playing it again."""

import random
import time
from pathlib import Path

from playback import best, falling_world, through_file

import worldcue
from worldcue.engine.engine import Engine
from worldcue.scene.play.history import History
from worldcue.world.inputs import Click, ticks

SAMPLES = Path(__file__).resolve().parents[1] / "samples"
STIRRED = " ".join(f"When Every 2 sec play (Push B{i} by 0 0 5)" for i in range(20))


def seconds(work, times=1):
    start = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) / times


def snapshots():
    world, engines = worldcue.load(SAMPLES / "lock/lock.stedel"), []
    inputs = (SAMPLES / "lock/lock.input").read_text()

    def play():
        engines.append(worldcue.Engine(world))
        engines[-1].run(10, inputs)

    play()
    engine, snapshot = engines[0], engines[0].snapshot()
    for name, work in (
        ("snapshot", engine.snapshot),
        ("restore", lambda: engine.restore(snapshot)),
    ):
        times = best(lambda work=work: seconds(work, 200), lambda: seconds(play))
        yield f"{name}() of the lock at 10 s", "playing up to there", *times


def seeking(name, world):
    history = History(Engine(world))
    deeds = ([] if tick % 200 else [Click("Arm"), Click("ToLeft")] for tick in range(ticks(600)))
    whole = seconds(lambda: history.step(next(deeds)), ticks(600)) * ticks(600)
    moments = random.Random(0).sample(range(history.end), 60)
    slowest = max(seconds(lambda tick=tick: history.seek(tick)) for tick in moments)
    work = f"the slowest of 60 jumps in ten minutes of {name} ({history.size >> 20} MB kept)"
    return work, "playing all of it", slowest, whole


def measure():
    yield from snapshots()
    yield seeking("the hunt", worldcue.load(SAMPLES / "hunt/hunt.stedel"))
    yield seeking(
        "20 tumbling boxes", through_file(f"{falling_world(20)} {STIRRED}", worldcue.load)
    )
