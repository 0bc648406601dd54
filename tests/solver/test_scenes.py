"""Check and kept runs in scenes as artists make them."""

import bpy
import pytest
from artists import add, crate, empty, keys, rigid
from staging import box, differences, snapshot, write_logic

from worldcue.cli import main
from worldcue.scene.play.current import CURRENT
from worldcue.scene.solving.results import CHECKED, known_dead_ends

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.worldcue
WINNING = """Sensors Lever < Touch Pull { reach 1.5 } > Sensors Gem < Touch Take { reach 1.5 } >
    Goal Not shown Gem is Rich  When Touch Take play (Hide Gem)
"""


def vault():
    """A hollow cube with a Boolean doorway in a wall across it, and a gem behind the door."""
    box("Hall", (0, 0, 1.5), (6, 10, 3))
    wall, cutter = box("Wall", (0, 0, 1.5), (6, 0.2, 3)), box("Cutter", (0, 0, 1), (1, 1, 2.2))
    wall.modifiers.new("Doorway", "BOOLEAN").object = cutter
    cutter.hide_render, cutter.display_type = True, "WIRE"
    add("monkey", "Gem", (1, 4, 1), (0.2, 0.2, 0.2))
    add("cylinder", "Lever", (-2.5, -3, 1.2), (0.05, 0.05, 0.3))
    empty("Entrance", (0, -3, 0)).worldcue.node.is_start = True
    return box("Door", (0, 0, 1.1), (1.2, 0.1, 2.2))


def remarks():
    assert ops.check(seconds=120) == {"FINISHED"}
    return [remark.text for remark in CHECKED.results.goals["Rich"]]


def record(tmp_path, text):
    (path := tmp_path / "run.input").write_text(text)
    ops.open_inputs(filepath=str(path))


def test_a_door_that_a_blender_action_opens_is_walked_through_and_the_scene_is_left_alone():
    door = vault()
    write_logic(WINNING)
    assert remarks() == ["Cannot be won."]
    keys(door, "location", (1, (0, 0, 1.1)), (20, (1.5, 0, 1.1)))
    clip = door.animation_data.action.name
    write_logic(f'{WINNING} When Touch Pull forward (Animate Door with "{clip}")')
    before = snapshot()
    assert remarks()[0] == "Can be won in 2 steps."
    assert not differences(before)


def test_a_goal_that_keyframes_or_physics_decide_is_never_called_impossible():
    keys(box("Cart"), "location", (1, (0, 0, 0)), (50, (0, 0, 9)))
    rigid(box("Floor", (0, 0, -3), (20, 20, 1)), "PASSIVE")
    crate((5, 0, 0))
    write_logic("Goal altitude of Cart > 20 is Rich")
    assert "Blender's own animation moves or hides 'Cart'" in remarks()[0]
    write_logic("Goal altitude of Crate > 20 is Rich")
    assert "free physics moves 'Crate'" in remarks()[0]


def test_rules_that_can_never_fire_are_listed_without_a_goal():
    box("Bell")
    write_logic("""Sensors Bell < Touch Ring > Variable n 0
        When Touch Ring play (Set n to 10)
        When Touch Ring If n = 5 play (Send Five)
        When Signal Five play (Hide Bell)
        When Touch Ring If n = 10 play (Hide Bell)""")
    ops.check()
    assert [text.partition(": ")[2] for text, _ in CHECKED.results.dead_rules] == [
        "its If is never true.",
        "what it waits for never happens.",
    ]


PUZZLE = """Sensors A < Touch A > Sensors B < Touch B > Sensors C < Touch C > Variable n 0
    Move C by 0 0 1 For 1 sec is Rise  Goal finished Rise is Rich
    When Touch A Seq Touch B play (Set n to 1)  When Touch C {} forward Rise"""


def test_a_skipped_puzzle_is_found_from_the_recording(tmp_path):
    for name in "ABC":
        box(name)
    write_logic(PUZZLE.format("If n"))
    record(tmp_path, "1 touch A\n2 touch B\n3 touch C")
    assert remarks() == ["Can be won in 3 steps.", "A visitor cannot get stuck."]
    write_logic(PUZZLE.format(""))
    shorter = "There is a shorter way than your last run: 1 step by hand, not 3."
    assert remarks()[-1] == f"{shorter} It does without A, B."


def test_kept_runs_go_with_the_file_and_say_where_they_break(tmp_path, capsys):
    for name in "ABC":
        box(name)
    write_logic(PUZZLE.format("If n"))
    record(tmp_path, "1 touch A\n2 touch B\n3 touch C")
    with pytest.raises(RuntimeError, match="n = 2 does not hold"):
        ops.keep_run(holds="n = 2")
    ops.keep_run(name="Mine")
    remarks()
    ops.keep_solution(goal="Rich")
    CURRENT.last = None
    ops.test_runs()
    assert CHECKED.faults == {"Mine.input": [], "Rich.input": []}
    write_logic(PUZZLE.format("If n = 2"))
    ops.remove_run(kept="Rich.input")
    bpy.ops.wm.save_as_mainfile(filepath=(file := str(tmp_path / "a.blend")))
    capsys.readouterr()
    assert main(["test", file]) == 3
    out = capsys.readouterr().out
    assert "Mine.input:1: at 6 s, Rich does not hold (finished Rise is 0)" in out
    assert "it first differs at 3 s: 'Started Rise' no longer happens" in out


def test_a_dead_end_is_known_to_publishing_until_the_logic_changes():
    for name in "ABC":
        box(name)
    write_logic(PUZZLE.format("") + " When Touch A play (Hide C)")
    remarks()
    assert known_dead_ends(bpy.context.scene) == [
        "Rich: A visitor is stuck for good after touching A."
    ]
    write_logic(PUZZLE.format(""))
    assert known_dead_ends(bpy.context.scene) == []


def test_check_knows_of_the_pointer_and_of_a_rule_that_stops_the_run():
    bpy.data.objects.remove(vault())
    logic = f"{WINNING} Variable pulls 0 Variable share 0\n"
    write_logic(logic)
    assert remarks() == ["Can be won in 1 step.", "A visitor cannot get stuck."]
    write_logic(f"{logic} When Touch Pull play (Set share to 1 / pulls)")
    assert "division by zero" in remarks()[1]
    wary = "When Hover Take play (Set pulls to 1) When Touch Take If Not pulls"
    write_logic(logic.replace("When Touch Take", wary))
    assert remarks() == ["Cannot be won."]
