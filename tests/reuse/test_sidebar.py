"""What makes the lists bear many rules."""

import re
from pathlib import Path

import bpy
import pytest
from authoring import problems, shown, statements
from playing import Played
from staging import box, logic_text, select, write_logic

from worldcue.panels.run import state_title
from worldcue.scene.editing.end_poses import take_end
from worldcue.scene.editing.sentences import Narrator
from worldcue.scene.play.log import Log
from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.worldcue


def test_a_new_rule_is_for_the_selection_and_has_no_errors():
    ops.add_item(kind="Rule")
    button, door = box("Big Button"), box("Door")
    select(button, door)
    ops.add_item(kind="Rule")
    ops.add_item(kind="ProximitySensor")
    ops.add_item(kind="Rule")
    assert problems() == []
    move = "toggle (Move Door by 0 0 1 For 1 sec WithLaw smooth)"
    assert [line for line in statements() if line.startswith("When")] == [
        'When Startup play (Say "Hello")',
        f"When Touch BigButton {move}",
        f"When Enter NearBigButton {move}",
    ]


def test_an_action_in_a_rule_takes_its_end_from_the_object():
    select(box("Button"), door := box("Door", (3, 0, 0)))
    ops.add_item(kind="Rule")
    door.location = (3, 2, 0)
    ops.take_end(index=3)
    assert "Move Door by 0 2 0" in logic_text() and door.location[:] == (3, 0, 0)


@pytest.mark.parametrize(
    ("kind", "place", "turn", "size", "lost"),
    [
        ("Move", (1, 0, 0), 0, 1, []),
        ("Move", (1, 0, 0), 1, 2, ["rotation", "scaling"]),
        ("Rotate", (1, 2, 0), 1, 1, []),
        ("Rotate", (1, 2, 3), 1, 1, ["move along the axis"]),
        ("Scale", (1, 0, 0), 1, 2, ["move", "rotation"]),
    ],
)
def test_end_here_warns_of_what_the_action_cannot_keep(kind, place, turn, size, lost):
    select(lid := box("Lid"))
    ops.add_item(kind=kind)
    lid.location, lid.rotation_euler.z, lid.scale = place, turn, (size,) * 3
    take_end(shown().sections["ACTIONS"][0], 0, report := Report())
    assert [re.match("the (.*) of 'Lid'", d.message)[1] for d in report.diagnostics] == lost


def test_a_name_that_is_typed_first_becomes_a_variable_of_the_right_kind():
    box("Door")
    ops.add_item(kind="Rule")
    ops.edit_expression(field="test", text='score >= 3 And word = "x"', create=True)
    assert statements()[-2:] == ["Variable score 0", 'Variable word ""']
    assert problems() == []


def test_what_cannot_be_read_is_kept_for_the_next_try():
    from worldcue.operators.expressions import drafts

    box("Door")
    ops.add_item(kind="Rule")
    ops.edit_expression(field="test", text="time >= ", is_asked=True)
    assert drafts[shown().sections["RULES"][0].key, 0, "test", 0] == "time >= "


def test_titles_and_folders_are_comments_in_the_text():
    box("Door")
    text = (
        "# Folder: Doors\nWhen Key A play (Hide Door)  # Vanish\nWhen Key B play (Show Door)\n"
        "# Folder:\nWhen Key C play (Show Door)"
    )
    write_logic(text)
    items = [ref.get() for ref in shown().sections["RULES"]]
    assert [(i.folder, i.title) for i in items] == [("Doors", "Vanish"), ("Doors", ""), ("", "")]
    items[1].title = "Come back"
    assert logic_text() == text.replace("B play (Show Door)", "B play (Show Door)  # Come back")


def test_no_sentence_has_syntax_in_it():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "scene/kept/version2.blend"))
    found = shown()
    said = [Narrator(found).about(ref) for ref in found.by_key.values()]
    assert len(said) > 40
    assert [
        s for s in said if re.search(r"WithLaw|For \d|\bsec\b|\b(And|Or|Not|Else)\b|\d \d", s)
    ] == []


def test_a_sentence():
    box("Door")
    write_logic("""Variable n 0 When Key E If Not carrying Door And (n > 1 Or idle T)
        toggle (Move Door by 0 -0.4 0 For 2 sec WithLaw smooth), play (Say "Hi {n}") Timer is T""")
    found = shown()
    assert Narrator(found).about(found.sections["RULES"][0]) == (
        "When key E is pressed, if Door is not carried and (n > 1 or T is idle), "
        "move Door 0.4 m along -Y in 2 s (or back) and say “Hi {n}”."
    )


def test_the_log_numbers_rules_as_the_list_does_and_names_behaviours():
    box("Door"), box("Lamp")
    write_logic("""Define Shy for Self { When Time 0.1 sec play (Hide Self) }
        Behaviour Shy on Door  When Time 0.2 sec play (Hide Lamp)
        Behaviour Shy on Lamp  When Time 0.3 sec play (Show Lamp)""")
    log = Log()
    with Session(bpy.context, Report()) as session:
        log.rule_titles = session.rule_titles()
        session.start(log.add).run(1, [])
    titles = [line.text.partition(":")[0] for line in log if line.is_control]
    assert titles == ["Shy on Door", "Shy on Lamp", "rule 1", "rule 2"]
    states = [state_title(bpy.context, row).split()[0] for row in range(4)]
    assert states == ["1", "2", "Shy", "Shy"]


def test_every_does_not_flood_the_log():
    text = """Variable n 0  When Every 0.5 sec play (Set n to n + 1)
        When Changed n play (Say "{n}")  When Key E play (Set n to 0)"""
    log = Log()
    for entry in Played(text, 10, "4.2 key E").trace:
        log.add(entry)
    beats = ["Every 0.5 (20)", "rule 1: play (Set) (20)"]
    assert [line.text for line in log][1:3] == beats and len(log) < 14
    log.forget_after(200)
    assert [line.text for line in log][1] == "Every 0.5 (6)"


THREE_RULES = [
    "When Key A play (Hide Door)",
    "When Key B play (Hide Lamp)",
    "When Key C play (Show Door)",
]


@pytest.fixture
def filters(blender):
    box("Lamp"), box("Door")
    write_logic("\n".join(THREE_RULES))
    chosen = bpy.context.window_manager.worldcue
    chosen.rules.active = 0
    yield chosen
    chosen.rules.search, chosen.only_selected = "", False


def test_remove_takes_a_rule_that_the_search_lists_and_never_a_hidden_one(filters):
    filters.rules.search = "lamp"
    ops.remove_item()
    assert statements() == THREE_RULES[::2]
    with pytest.raises(RuntimeError, match="the list is empty"):
        ops.remove_item()
    assert statements() == THREE_RULES[::2]


def test_remove_spares_a_rule_that_the_selection_hides(filters):
    select(bpy.data.objects["Lamp"])
    filters.only_selected = True
    ops.remove_item()
    assert statements() == THREE_RULES[::2]


def test_a_search_is_cleared_if_it_would_hide_a_new_rule(filters):
    select(bpy.data.objects["Door"])
    filters.rules.search = "lamp"
    ops.duplicate_item()
    assert filters.rules.search == "lamp" and statements().count(THREE_RULES[1]) == 2
    ops.add_item(kind="Rule")
    assert (filters.rules.search, filters.rules.active) == ("", 4)
