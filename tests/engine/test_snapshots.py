"""A run that is taken back and played again ends as one that never was."""

import copy
import pickle
import re
from pathlib import Path

import pytest
from author import Author
from playing import Played

import worldcue

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
FLOOR = "translation 0 -0.5 0 SpatialGraph Floor Box { size 40 1 40 } "
DOOR = """SpatialGraph < Touch Knob > Door Box  Variable n 0
    Rotate Door axis 0 1 0 angle 90 For 1 sec is Open
    When Touch Knob toggle Open, play (Set n to n + 1)"""


def loaded(tmp_path, text, name="world"):
    (file := tmp_path / f"{name}.stedel").write_text(text)
    return worldcue.load(file)


def outcome(engine):
    return engine.poses(), engine.variables, list(engine.trace)


def assert_repeats(played, until, stops):
    """From each stop, both in this engine and in a fresh one, and in any order."""
    engine, snapshots = played.engine, []
    for stop in stops:
        played.until(stop)
        snapshots.append((engine.snapshot(), len(played.trace)))
    played.until(until)
    trace, end, poses = list(played.trace), engine.snapshot(), engine.view.world.copy()
    for snapshot, count in reversed(snapshots):
        for other in (engine, type(engine)(engine.program, played.trace.append)):
            del played.trace[count:]
            other.restore(snapshot)
            other.run(until, played.inputs)
            assert played.trace == trace
            assert (other.view.world == poses).all()
            assert other.snapshot().state == end.state


@pytest.mark.parametrize("seed", range(12))
def test_random_worlds(seed):
    text, inputs = Author(seed).playable(2)
    assert_repeats(Played(text, 0, inputs), 2, (0.3, 0.75, 1.4))


def test_bodies_that_tumble_are_carried_hidden_and_restarted():
    boxes = " ".join(
        f"translation {i * 0.3} {1 + i * 1.2} 0 rotation 1 0 1 {i * 20} "
        f"SpatialGraph B{i} Box {{ mass 1 }}"
        for i in range(6)
    )
    text = f"""{FLOOR} {boxes} translation 3 4 0 SpatialGraph Hook
        DetectCollision B3 Floor is Lands
        When Time 0.6 sec play (Push B0 by 3 8 0), play (Move Floor by 1 0 0 For 2 sec)
        When Time 1 sec play (Attach B1 to Hook For 0.5 sec), play (Hide B2)
        When Time 1.8 sec play (Detach B1), play (Show B2), play (Scale B4 by 2 1 1 For 0.3 sec)
        When Time 3 sec play (Restart)"""
    assert_repeats(Played(text), 3.8, (0, 0.5, 0.6, 1.2, 1.8, 1.9, 3, 3.2))


@pytest.mark.parametrize("name", ["door", "drill", "hunt", "lock"])
def test_a_sample_ends_as_if_it_had_never_been_taken_back(name):
    world = worldcue.load(SAMPLES / name / f"{name}.stedel")
    inputs = (SAMPLES / name / f"{name}.input").read_text()
    until = max(map(float, re.findall(r"(?m)^[\d.]+", inputs))) + 3
    straight, engine = worldcue.Engine(world), worldcue.Engine(world)
    straight.run(until, inputs)

    engine.run(until * 0.6, inputs)
    snapshot, then = engine.snapshot(), outcome(engine)
    for _ in range(2):
        engine.run(until, inputs)
        assert outcome(engine) == outcome(straight)
        engine.restore(snapshot)
        assert outcome(engine) == then


def test_another_future_forgets_the_input_of_the_first(tmp_path):
    engine = worldcue.Engine(loaded(tmp_path, DOOR))
    engine.run(1, "0.5 touch Knob")
    snapshot = engine.snapshot()
    engine.run(3, "2 touch Knob\n4 touch Knob")
    later = engine.snapshot()
    engine.restore(snapshot)
    engine.run(5)
    assert engine.variables == {"n": 1}
    engine.restore(later)
    engine.run(5)
    assert engine.variables == {"n": 3}


def test_snapshots_are_values(tmp_path):
    world = loaded(tmp_path, DOOR)
    one, other = worldcue.Engine(world), worldcue.Engine(world)
    for engine in (one, other):
        engine.run(1, "0.5 touch Knob")
    one.explain(1)
    assert {one.snapshot()} == {other.snapshot()} == {pickle.loads(pickle.dumps(one.snapshot()))}
    other.run(1.1)
    assert one.snapshot() != other.snapshot()


@pytest.mark.parametrize("twin", [copy.deepcopy, lambda found: pickle.loads(pickle.dumps(found))])
def test_a_copy_of_an_engine_goes_its_own_way(tmp_path, twin):
    text = f"{FLOOR} translation 3 9 0 SpatialGraph Ball Sphere {{ mass 1 }} {DOOR}"
    engine = worldcue.Engine(loaded(tmp_path, text))
    engine.run(1, "0.5 touch Knob")
    before, other = outcome(engine), twin(engine)
    other.run(3, "1.25 touch Knob")
    assert outcome(engine) == before
    assert other.poses()["Door"][0] == pytest.approx(1)  # shut again
    engine.run(3, "1.25 touch Knob")
    assert outcome(engine) == outcome(other)


def test_a_snapshot_of_another_world_is_refused(tmp_path):
    engine = worldcue.Engine(loaded(tmp_path, DOOR))
    other = worldcue.Engine(loaded(tmp_path, DOOR.replace("90", "80"), "other"))
    for wrong in (other.snapshot(), None):
        with pytest.raises(worldcue.WorldcueError, match="not a snapshot of the world"):
            engine.restore(wrong)


def test_a_receiver_gets_its_attributes_back(tmp_path):
    (tmp_path / "steps.py").write_text(
        "class Steps(Receiver):\n"
        "    def __init__(self):\n"
        "        self.seen, self.shift, self.uncopyable = [], self.move, (n for n in [])\n"
        "    def on_event(self, event):\n"
        "        if event.event == 'Touch':\n"
        "            self.seen.append(event.tick)\n"
        "            self.shift(len(self.seen), 0, 0)\n"
    )
    text = 'SpatialGraph < Touch Knob > Door Box  Receiver "python:/steps.py!Steps" on Door'
    engine = worldcue.Engine(loaded(tmp_path, text), trust=True)
    engine.run(1, "0.5 touch Knob")
    snapshot = engine.snapshot()
    for other in (engine, engine, copy.deepcopy(engine)):
        other.restore(snapshot)
        other.run(3, "2 touch Knob")
        assert other.poses()["Door"][3] == 1 + 2
