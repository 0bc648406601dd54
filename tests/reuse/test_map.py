"""The logic map, edited as Blender's node operators edit a tree."""

from itertools import combinations
from pathlib import Path

import bpy
import pytest
from authoring import problems, statements
from staging import box, logic_text, select, write_logic

import worldcue
from worldcue.scene.editing.inventory import invalidate
from worldcue.scene.editing.map import following
from worldcue.scene.editing.map.tree import is_echo, item_nodes, place_of
from worldcue.scene.stored.trees import the_map

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.worldcue
LOGIC = """Sensors Bell < Touch Ring >  Sensors Mat < Proximity Step { size 1 1 1 } >
    Move Door by 1 0 0 For 1 sec is Open  Variable rings 0  Serial { } is All
    When Touch Ring play Open  # Rule"""


def nodes():
    invalidate()
    following.refresh(bpy.context)
    return {node.label: node for node in item_nodes(the_map()) if not is_echo(node)}


def links():
    nodes()
    return {(k.from_node.label, k.to_node.label, k.to_socket.name) for k in the_map().links}


def drag(source, target, into=0, out=0):
    found = nodes()
    the_map().links.new(found[source].outputs[out], found[target].inputs[into])


def cut(source, target):
    nodes()
    ends = (source, target)
    the_map().links.remove(
        next(k for k in the_map().links if (k.from_node.label, k.to_node.label) == ends)
    )


@pytest.fixture(autouse=True)
def porch(blender):
    following.stop_following()
    box("Bell"), box("Mat"), box("Door")
    write_logic(LOGIC)


def rule():
    return statements()[-1].removesuffix("  # Rule")


def test_links_are_dragged_and_cut():
    assert links() == {("Ring", "Rule", "When"), ("Rule", "Open", "Play")}
    drag("Step", "Rule")
    drag("rings", "Rule", into=1)
    drag("Rule", "rings", out=1)
    assert rule() == (
        "When Touch Ring Or Enter Step If rings > 0 play Open Else play (Set rings to rings + 1)"
    )
    for source, target in (
        ("Ring", "Rule"),
        ("rings", "Rule"),
        ("Rule", "rings"),
        ("Rule", "Open"),
    ):
        cut(source, target)
    drag("Rule", "All")
    drag("All", "Open")
    assert statements()[-2:] == ["Serial { Open } is All", "When Enter Step play All  # Rule"]
    assert problems() == []


def test_a_link_from_a_sensor_to_an_action_makes_a_rule():
    drag("Step", "Open")
    assert rule() == "When Enter Step forward Open"
    assert ("Step → Open", "Open", "Play") in links()


def test_a_link_that_means_nothing_is_taken_out_again_with_a_reason():
    before = logic_text(), links()
    drag("Ring", "Rule", into=1)
    assert (logic_text(), links()) == before
    assert "can be tested" in following.SHOWN.refusals.errors[0].message


def test_muting_and_deleting():
    nodes()["Rule"].mute = True
    the_map().update()
    assert rule() == "Muted When Touch Ring play Open"
    the_map().nodes.remove(nodes()["Open"])
    assert rule() == "Muted When Touch Ring play Open"
    assert "Open" not in nodes() and not bpy.data.objects["Door"].worldcue.logic


def test_a_tree_that_has_fallen_behind_changes_nothing():
    nodes()
    write_logic("When Key E play (Hide Door)")
    the_map().update()
    assert statements() == ["When Key E play (Hide Door)"]
    assert list(nodes()) == ["Key E → hide Door"]


def test_switching_the_add_on_off_and_saving_loses_nothing(reopen):
    write_logic(f"{LOGIC}\nBehaviour Lift on Mat")
    before = logic_text(), links()
    worldcue.unregister()
    try:
        reopen()
        reopen()
    finally:
        worldcue.register()
    assert (logic_text(), links()) == before


def test_a_behaviour_is_one_node_that_links_lead_to():
    write_logic('Sensors Bell < Touch Ring > Behaviour "Sliding Door" on Door')
    drag("Ring", "Sliding Door")
    assert rule() == "When Touch Ring forward Door.Open"
    ops.open_behaviour(name="Sliding Door")
    assert ("seconds", "Open", "Play") in links()
    ops.open_behaviour(name="")


def test_a_variable_leads_to_the_behaviour_that_reads_it_and_from_the_one_that_sets_it():
    write_logic("""Variable coins 0
        Define Gate for Self { Setting count variable
            When Changed count If count > 2 play (Hide Self) }
        Define Coin for Self { Setting count variable
            When Key E play (Set count to count + 1) }
        Behaviour Gate on Door { count coins }  Behaviour Coin on Bell { count coins }""")
    assert {link[:2] for link in links()} == {("Coin", "coins"), ("coins", "Gate")}
    cut("coins", "Gate")
    assert {link[:2] for link in links()} == {("Coin", "coins")}


def test_selection_goes_both_ways():
    nodes()
    select(bpy.data.objects["Bell"])
    assert {name for name, node in nodes().items() if node.select} == {"Ring", "Rule"}
    for name, node in nodes().items():
        node.select = name == "Open"
    the_map().nodes.active = nodes()["Open"]
    nodes()
    assert bpy.context.selected_objects == [bpy.data.objects["Door"]] == [bpy.context.active_object]
    bpy.context.window_manager.worldcue.only_selected = True
    select(bpy.data.objects["Mat"])
    assert list(nodes()) == ["Step"]
    bpy.context.window_manager.worldcue.only_selected = False


def test_a_moved_node_stays_through_edits_renaming_and_saving(reopen):
    node = nodes()["Rule"]
    node.location = place_of(node) + type(node.location)((900, 700))
    wanted = place_of(nodes()["Rule"])
    write_logic(f"Variable more 0 {logic_text()}")
    bpy.data.objects["Bell"].name = "Chime"
    nodes()
    reopen()
    assert place_of(nodes()["Rule"]) == wanted
    ops.arrange_map()
    assert place_of(nodes()["Rule"]) != wanted


@pytest.mark.parametrize("groups", ["OBJECT", "FOLDER"])
@pytest.mark.parametrize("sample", ["escape", "training"])
def test_a_sample_reads_from_left_to_right_without_overlaps(sample, groups):
    bpy.ops.wm.open_mainfile(
        filepath=str(Path(__file__).parents[2] / f"samples/{sample}/{sample}.blend")
    )
    bpy.context.window_manager.worldcue.map_groups = groups
    nodes()
    places = [place_of(node) for node in item_nodes(the_map())]
    assert all(link.is_valid for link in the_map().links)
    assert sum(not is_echo(node) for node in item_nodes(the_map())) == sum(
        len(obj.worldcue.logic) for obj in bpy.data.objects
    )
    assert all(abs(a.x - b.x) >= 240 or abs(a.y - b.y) >= 60 for a, b in combinations(places, 2))
    sensed = [k for k in the_map().links if k.from_node.parent == k.to_node.parent]
    assert sensed and all(place_of(k.from_node).x < place_of(k.to_node).x for k in sensed)


def test_much_logic_is_paged_and_the_selection_turns_the_page():
    last = box("Last")
    rules = " ".join(f"When Signal S{n} play (Hide Bell)" for n in range(200))
    write_logic(f"{rules} When Key E play (Hide Last)")
    select(bpy.data.objects["Mat"])
    assert len(nodes()) == 150
    select(last)
    assert len(nodes()) == 51 and nodes()["Key E → hide Last"].select
