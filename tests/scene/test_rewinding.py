"""Going back in a run shows what was there then, and a continued run says where it differs."""

from types import SimpleNamespace

import bpy
import pytest
from pytest import approx
from staging import box, differences, snapshot, write_logic

from worldcue.scene.play import history
from worldcue.scene.play.current import Record
from worldcue.scene.play.recorder import Recorder
from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report, RunError
from worldcue.world.inputs import Click

pytestmark = pytest.mark.usefixtures("blender")

LOGIC = """Sensors Door < Touch Knob >  Variable n 0
    Move Door by 2 0 0 For 1 sec is Open  DetectCollision Crate Lift is Rides
    When Touch Knob toggle Open, play (Set n to n + 1)
    When Time 0.4 sec play (Paint Door color 1 0 0 For 0.5 sec), play (Animate Flag with "Wave")
    When Time 0.8 sec play (Hide Sign), play (Resize Flag by 2 1 1 For 0.5 sec)
    When Time 1.2 sec play (Attach Sign to Door), play (Show Sign)"""
CLICKS = {10: [Click("Knob")], 100: [Click("Knob")]}


def build(logic=LOGIC):
    """A crate lands on a keyframed lift, while rules move, paint, animate, resize and hide."""
    door, flag = box("Door", (5, 0, 0), (1, 0.1, 2)), box("Flag", (9, 0, 0))
    lift, _ = box("Lift", (0, 0, 0), (3, 3, 0.2)), box("Sign", (0, 5, 0))
    door.data.materials.append(bpy.data.materials.new("Wood"))
    for frame, amount in ((1, 0), (49, 1)):
        lift.location.z = flag.rotation_euler.z = amount
        lift.keyframe_insert("location", frame=frame)
        flag.keyframe_insert("rotation_euler", frame=frame)
    flag.animation_data.action.name = "Wave"
    box("Crate", (0.3, 0, 2)).rotation_euler = (0.4, 0.3, 0)
    bpy.ops.rigidbody.object_add()
    bpy.context.scene.frame_set(1)
    write_logic(logic)


def seen(session):
    session.show()
    depsgraph, found = bpy.context.evaluated_depsgraph_get(), []
    for obj in session.scene.objects:
        found.append(obj.hide_render)
        if obj.type == "MESH" and not obj.hide_render:
            evaluated = obj.evaluated_get(depsgraph)
            found += [n for v in evaluated.data.vertices for n in evaluated.matrix_world @ v.co]
    return [*map(float, found), *bpy.data.objects["Door"].active_material.diffuse_color]


def play(recorder, end, clicks=CLICKS):
    while recorder.engine.tick < end:
        recorder.step(clicks.get(recorder.engine.tick + 1, []))


def recorded(end=130, old=None):
    with Session(bpy.context, Report()) as session:
        recorder = Recorder(session.start(), Record())
        play(recorder, end)
        if old:
            recorder.compare_with(old)
        recorder.close()
    return recorder.record


def test_every_moment_looks_as_it_did():
    build()
    before = snapshot()
    with Session(bpy.context, Report()) as session:
        recorder, then = Recorder(session.start(), Record()), []
        for tick in range(130):
            play(recorder, tick)
            then.append(seen(session))
        lines = [line.text for line in recorder.record.log]
        for tick in (60, 0, 129, 30, 31, 75, 47, 110, 5):
            recorder.history.seek(tick)
            assert seen(session) == approx(then[tick], abs=1e-5), tick
        assert [line.text for line in recorder.record.log] == lines
    assert "Enter Rides" in lines
    assert differences(before) == {}


def test_playing_on_forgets_the_old_future():
    build()
    with Session(bpy.context, Report()) as session:
        recorder = Recorder(session.start(), Record())
        play(recorder, 130)
        recorder.history.seek(50)
        play(recorder, 120, {})
        recorder.history.seek(0)
        recorder.history.seek(999)
        assert (recorder.engine.tick, recorder.engine.view.variables) == (120, {"n": 1})
        recorder.close()
    assert [entry.tick for entry in recorder.record.entries] == [10]
    touches = [(line.tick, line.rule) for line in recorder.record.log if line.what == "Touch Knob"]
    assert touches == [(10, 1)]


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(history, "_SPACING", 1e-12)
    monkeypatch.setattr(history, "_COST_FACTOR", 0)
    monkeypatch.setattr(history, "MOST_BYTES", 300_000)
    build()
    with Session(bpy.context, Report()) as session:
        recorder = Recorder(session.start(), Record())
        for tick in range(130):
            play(recorder, tick)
            assert 0 < recorder.history.size <= 300_000
        recorder.history.seek(40)
        assert session.engine.poses()["Door"][0, 3] == approx(5 + 2 * 30 / 60)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (("Variable n 0", "Variable n 0 When Key Q play (Timer)"), "Up to 2.17 s the run is as it"),
        (("by 2 0 0", "by 5 0 0"), "At 0.20 s 'Door' is 0.1 m from where it was."),
        (("n + 1", "n + 2"), "At 0.20 s n is 2, and was 1."),
        (("color 1 0 0", "color 0 0 1"), "At 0.45 s 'Door' looks different."),
        (("Knob", "Latch"), "At 0.17 s there is no sensor 'Knob' now to take your click."),
        (("Time 1.2", "Time 2"), "At 1.20 s 'Time 1.2' no longer happens."),
    ],
)
def test_a_continued_run_says_where_it_first_differs(edit, said):
    build()
    old = recorded()
    write_logic(LOGIC.replace(*edit))
    assert any(found.startswith(said) for found in recorded(old=old).differences)


def test_scenery_that_the_edit_adds_or_moves_is_no_difference():
    build()
    tree = box("Tree", (20, 0, 0))
    old = recorded()
    tree.location.y = 3
    box("Apple", (30, 0, 0))
    assert recorded(old=old).differences == ["Up to 2.17 s the run is as it was."]


def test_snapshots_that_are_slow_to_make_are_further_apart(monkeypatch):
    """On this clock a tick takes 10 ms and a snapshot 90, so one is due after each 72 ticks."""
    now, kept = [0.0], []

    class Slow:
        tick = -1

        def step(self, _deeds):
            self.tick += 1
            now[0] += 0.01

        def snapshot(self):
            now[0] += 0.09
            kept.append(self.tick)
            return SimpleNamespace(size=1)

    clock = SimpleNamespace(perf_counter=lambda: now[0], thread_time=lambda: now[0])
    monkeypatch.setattr(history, "time", clock)
    past = history.History(Slow())
    for _ in range(200):
        past.step(())
    assert kept == approx([0, 72, 144], abs=2)


def test_an_endless_loop_names_the_rule_as_the_list_does():
    home = bpy.data.collections.new("Many")
    for number in range(3):
        home.objects.link(box(f"Box{number}", (number, 0, 0)))
    write_logic("""Each Many When Startup play (Hide Self)
        When Startup Or Signal Again play (Send Again)""")
    with (
        Session(bpy.context, Report()) as session,
        pytest.raises(RunError, match=r"these keep firing: rule 2 on Logic$"),
    ):
        session.start().step()
