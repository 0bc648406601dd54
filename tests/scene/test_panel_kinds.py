"""Every kind can be added, edited and stored through the panels' operators."""

import re
import shutil
from pathlib import Path

import bpy
import pytest
from staging import box, logic_text, write_logic

from worldcue.scene.editing.inventory import SECTIONS, edited, inventory
from worldcue.scene.editing.kind_groups import in_groups
from worldcue.scene.editing.sentences import Narrator, suggestions
from worldcue.world.logic.families import Action
from worldcue.world.logic.terms import KINDS, kinds_of
from worldcue.world.logic.triggers import Event

pytestmark = pytest.mark.usefixtures("blender")
KEPT = Path(__file__).with_name("kept")


def call(name, section="ACTIONS", **given):
    getattr(bpy.ops.worldcue, name)(section=section, **given)


def test_the_kept_file_has_every_kind_and_its_text_survives_the_panels(tmp_path):
    file = str(shutil.copy(KEPT / "version2.blend", tmp_path))
    bpy.ops.wm.open_mainfile(filepath=file)
    text = (KEPT / "version2.stedel").read_text().removeprefix("Up z\n").strip()
    write_logic(text)
    bpy.ops.wm.save_as_mainfile(filepath=file)
    bpy.ops.wm.open_mainfile(filepath=file)
    assert logic_text() == text
    items = (
        i for owner in (*bpy.data.objects, *bpy.data.node_groups) for i in owner.worldcue.logic
    )
    in_blenders_own = {"Collection", "Member"}
    assert {row.kind for item in items for row in item.terms} == KINDS.keys() - in_blenders_own


def test_each_kind_can_be_added_to_its_list():
    box("Crate")
    for section, families in SECTIONS.items():
        if section == "BEHAVIOURS":
            bpy.ops.worldcue.add_behaviour(name="Turntable")
            continue
        bpy.ops.worldcue.open_behaviour(name="Turntable" * (section == "SETTINGS"))
        had = len(edited(bpy.context.scene).sections.get(section, ()))
        for kind in kinds_of(*families):
            call("add_item", section, kind=kind.__name__)
        found = edited(bpy.context.scene)
        assert [type(found.term(ref)) for ref in found.sections[section][had:]] == kinds_of(
            *families
        )


def test_each_action_and_event_has_one_column_of_a_readable_length():
    for kinds in (kinds_of(Action), kinds_of(Event)):
        groups = in_groups(kinds)
        assert "" not in groups and max(map(len, groups.values())) <= 12
        assert sum(map(len, groups.values())) == len(kinds)


def test_a_screen_is_made_without_typing_statements():
    box("Drawer")
    call("add_item", "VARIABLES", kind="Variable")
    for kind in ("ScreenTheme", "ScreenTheme", "ScreenSlider", "ScreenCard"):
        call("add_item", "SCREEN", kind=kind)
    call("edit_expression", "SCREEN", field="message", text="Has {score}")
    call("add_item", kind="ShowOnScreen")
    call("add_item", "SCREEN", kind="ScreenButton")
    call("add_item", "RULES", kind="Rule")
    call("add_item", kind="PickValue")
    call("edit_expression", field="choices", text="3, score + 1")
    call("add_item", kind="Ask")
    call("remove_part", index=2)
    call("add_part", field="answers", kind="Answer")
    call("edit_expression", index=4, field="message", text="Later")
    call("add_item", kind="Move")
    call("add_item", "SENSORS", kind="DragSensor")
    assert re.sub(r"\s+", " ", logic_text()) == (
        "Variable score 0 ScreenTheme { } "
        'ScreenSlider Slider "Slider" sets score from 0 to 1 '
        'ScreenCard Card { title "Title" text "Has {score}" } Show Card is ShowOnScreen '
        'ScreenButton Button "Button" When Touch Button play ShowOnScreen '
        'Pick score from { 3, score + 1 } is PickValue Ask "Ready?" { "No" No "Later" Go } is Ask '
        "Move Drawer by 0 0 1 For 1 sec WithLaw smooth is Move "
        "Sensors Drawer < Drag PullDrawer scrubs Move >"
    )


def test_a_number_becomes_an_expression_and_a_number_again():
    box("Lift")
    bpy.context.scene.unit_settings.scale_length = 0.01
    write_logic("Variable n 1  Move Lift by 1 2 3 For 4 sec is Ride")

    def move():
        return logic_text().splitlines()[-1]

    call("edit_formula", field="seconds", text="n")
    call("edit_formula", field="by", part=1, text="n * 3")
    assert move() == "Move Lift by 1 (n * 3) 3 For (n) sec is Ride"
    with pytest.raises(RuntimeError, match="unknown name 'm'"):
        call("edit_formula", field="by", part=1, text="m")
    with pytest.raises(RuntimeError, match="no number of an action"):
        call("edit_formula", field="law", text="n")
    call("remove_formula", field="seconds")
    call("edit_formula", field="by", part=1, text="-7")
    assert move() == "Move Lift by 1 -7 3 For 4 sec is Ride"


def test_changing_a_kind_keeps_the_expressions_that_still_fit():
    box("Lift")
    write_logic("Variable n 1  When Startup play (Move Lift by (n) 0 0 For (n) sec)")
    call("change_kind", "RULES", index=3, kind="Scale")
    assert logic_text().endswith("(Scale Lift by 2 2 2 For (n) sec)")


def test_hovering_over_an_object_without_a_sensor_gives_it_a_touch_sensor():
    first, second = box("A"), box("B")
    write_logic("Sensors A < Touch T >  When Hover T play (Hide A)")
    first.worldcue.logic[-1].terms[1].target = second
    assert "Sensors B < Touch B >" in logic_text()


def test_sentences_and_suggestions_know_the_screen_and_the_hands():
    box("Key"), box("Drawer")
    write_logic("""Sensors Drawer < Drag Pull scrubs Slid Touch Lock >
        Move Drawer by 1 0 0 For 1 sec is Slid  ScreenCard Info { closable }
        When Grab Pull Or Touch Info Or Used Key on Lock play (Show Info)""")
    found = inventory(bpy.context.scene)
    assert Narrator(found).sentence(found.term(found.sections["RULES"][0])) == (
        "When Drawer is grabbed or (Info is closed or Key is used on Drawer), show Info."
    )
    assert "Not shown Info" in suggestions(bpy.context, "Not sh")
    assert suggestions(bpy.context, "ca") == ["ca", "carrying Drawer"]
