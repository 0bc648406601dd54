"""Walking in a page, and what its saved visit gives when it is replayed."""

import json
from pathlib import Path

import numpy as np
from pytest import approx
from visiting import ROOM, told

import worldcue
from worldcue.io.inputs import read_inputs
from worldcue.world.diagnostics import Report

SAMPLES = Path(__file__).resolve().parents[3] / "samples"
CLOCK = "When Every 0.05 sec play (Timer)"
# Each frame seems to take an eighth of a second.
EIGHT_FRAMES_A_SECOND = """let now = 0; performance.now = () => now;
  const next = () => { now += 125; requestAnimationFrame(next); }; next();"""
COURSE = f"""{ROOM} Variable rings 0
    translation 0 0.1 2.5 SpatialGraph < Proximity Near {{ size 9 9 1 }} > Step Box {{ size 9 0.2 1 }}
    translation 0 1.5 1 SpatialGraph < Touch "the \\"bell\\"" Collision Bump > Door Box {{ size 9 3 0.2 }}
    When Touch "the \\"bell\\"" Or Key "#" play (Set rings to rings + 1) When Hover "the \\"bell\\"" play (Timer)
    When Collide Bump play Yield Move Door by 0 0 -2 For 0.2 sec is Yield
    When Enter Near play (Say "up") {CLOCK}"""


def wait(page, ticks):
    page.until(f"trace.at(-1).tick >= {page.page.evaluate('trace.at(-1).tick') + ticks}")


def hold(page, keys, ticks):
    """The steps that the avatar takes meanwhile."""
    wait(page, 6)
    before = len(page.stands())
    for key in keys:
        page.page.keyboard.down(key)
    wait(page, ticks)
    for key in reversed(keys):
        page.page.keyboard.up(key)
    return page.stands()[before - 1 :]


def test_the_keys_walk_sidestep_run_turn_and_jump_as_in_play(visit):
    page = visit(ROOM.replace("40", "400") + CLOCK)
    for keys, speed in (["w"], (0, -2.5)), (["d"], (2.5, 0)), (["Shift", "KeyS"], (0, 5)):
        steps = np.diff(hold(page, keys, 9)[:, [1, 3]], axis=0)
        assert np.median(steps, axis=0) * 60 == approx(speed, abs=0.05)
    assert np.diff(hold(page, ["ArrowLeft"], 6)[:, 4]) == approx(1.5)
    heights = hold(page, ["Space"], 55)[:, 2]
    assert heights.max() - heights[-1] == approx(4**2 / 2 / 9.81, abs=0.05)


def test_a_captured_mouse_looks_and_clicks_in_the_middle(visit):
    page = visit(f"{ROOM} translation 4 1.6 4 SpatialGraph < Touch T > Crate Box")
    page.page.mouse.dblclick(10, 200)
    page.until("document.body.classList.contains('captured')")
    move = "view.dispatchEvent(new PointerEvent('pointermove', { movementX: 600, movementY: -20 }))"
    page.page.evaluate(move)
    page.wait_for("Hover", "T")
    assert page.stands()[-1, 4:] == approx([-90, 3])
    page.page.mouse.down()
    page.wait_for("Touch", "T")
    assert "Esc" in page.page.inner_text("#help")


def test_at_eight_frames_a_second_a_lift_carries_and_a_pad_teleports_once(visit):
    text = f"""translation 0 -0.1 4 SpatialGraph Lift Box {{ size 6 0.2 6 }} {{
          translation 0 1 -1.5 SpatialGraph < Proximity Gate {{ size 2 4 1 }} > Pad }}
        translation 0 0 4 SpatialGraph Entrance Start translation 30 1.6 0 SpatialGraph Far
        translation 30 -0.5 0 SpatialGraph Island Box {{ size 9 1 400 }}
        Move Lift by 2 4 0 For 2 sec is Rise When Time 0.2 sec play Rise
        When Enter Gate play (Move Avatar to Far) {CLOCK}"""
    page = visit(text, before=EIGHT_FRAMES_A_SECOND)
    page.wait_for("Finished", "Rise")
    assert page.stands()[-1, 1:4] == approx([2, 5.6, 4], abs=0.06)
    page.page.keyboard.down("w")
    page.wait_for("Exit", "Gate")
    wait(page, 30)
    assert (page.names("Enter"), page.stands()[-1, 1]) == (["Gate"], approx(30, abs=0.01))


def test_one_who_walks_off_the_edge_is_back_within_a_second(visit):
    page = visit(
        f"""translation 0 -0.5 0 SpatialGraph Raft Box SpatialGraph Entrance Start {CLOCK}"""
    )
    steps = hold(page, ["w"], 90)
    falling = np.flatnonzero(steps[:, 2] < 1.55)[0]
    back = falling + np.flatnonzero(steps[falling:, 2] > 1.55)[0]
    assert 20 < steps[back, 0] - steps[falling, 0] < 58
    assert steps[back, 1:4] == approx([0, 1.6, 0], abs=0.05)


def test_without_a_start_or_a_floor_the_visitor_walks_at_height_zero(visit):
    page = visit("translation 0 1 0 SpatialGraph < Proximity Near { size 9 9 9 } > Door Box")
    page.page.keyboard.down("ArrowUp")
    page.wait_for("Enter", "Near")
    assert page.stands()[-1, 1:3] == approx([0, 1.6], abs=0.03)


def test_the_hunt_plays(visit):
    hunt = visit(worldcue.load(SAMPLES / "hunt/hunt.stedel"), before=EIGHT_FRAMES_A_SECOND)
    hunt.page.keyboard.down("w")
    hunt.wait_for("Enter", "Beside")
    hunt.page.keyboard.up("w")
    hunt.wait_for("Finished", "Watch")
    things = hunt.page.locator("#things button")
    for step in (1, 2):
        things.filter(has_text="WalkSign").press("Enter")
        hunt.wait_for("Finished", "Walk", times=step)
    for throw in range(1, 9):  # the doe wanders
        things.filter(has_text="RightArm").press("Enter")
        hunt.wait_for("Finished", "Fetch", times=throw)
        if hunt.ticks("Enter", "Doe.Hit"):
            break
    assert hunt.text("#values") == "caught: 1"


def take_the_course(page, path):
    """Saves the visit, and returns its trace up to a tick that is past, and that tick."""
    page.wait_for("Startup")
    page.click((0, 1.6, 1.1), 'the "bell"')
    page.page.keyboard.press("#")
    page.drag((300, 200), (330, 210))
    page.page.keyboard.down("w")
    page.wait_for("Collide", "Bump")
    page.page.keyboard.press("Space")
    page.wait_for("Finished", "Yield")
    *_, (last, *_) = trace = told(page.page.evaluate("trace"))
    path.write_text(page.saved(), encoding="utf-8")
    assert {"Touch", "Hover", "Key", "Enter", "Collide"} <= {event for _, event, _, _ in trace}
    return trace, last


def test_a_saved_visit_replays_on_the_command_line_with_the_same_trace(visit, tmp_path):
    page = visit(COURSE)
    take_the_course(page, tmp_path / "a.input")
    page.check_replay(COURSE, tmp_path)


def test_a_saved_visit_replays_in_blender_with_the_same_trace(visit, blender, tmp_path):
    from worldcue.scene.play.session import Session

    (tmp_path / "a.stedel").write_text(COURSE)
    blender.ops.worldcue.import_stedel(filepath=str(tmp_path / "a.stedel"))
    blender.ops.worldcue.export_web(filepath=str(tmp_path / "a.html"))
    trace, last = take_the_course(visit(tmp_path / "a.html"), tmp_path / "a.input")
    assert blender.ops.worldcue.open_inputs(filepath=str(tmp_path / "a.input")) == {"FINISHED"}
    session, replayed = Session(blender.context, Report()), []
    try:
        engine = session.start(lambda entry: replayed.append(json.loads(entry.to_json())))
        engine.run(last / 60, read_inputs(tmp_path / "a.input", session.world, Report()))
    finally:
        session.stop()
    assert told(replayed) == trace
