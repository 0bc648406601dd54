"""What interactive glTF leaves out, and that it says so."""

from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from author import Author
from graph_rules import graph_faults
from pages import gltf_faults, gltf_of
from viewing import Exported

from worldcue.cli import main
from worldcue.world.diagnostics import OutputError
from worldcue.world.logic.actions import Serial, Wait
from worldcue.world.logic.rules import Declaration
from worldcue.world.model import World
from worldcue.world.nodes import Node
from worldcue.world.space.materials import Material, Texture
from worldcue.world.space.meshes import Mesh, Submesh, Vertices
from worldcue.world.space.shapes import MeshShape

DOOR = Path(__file__).resolve().parents[2] / "samples/door/door.stedel"
STAGE = """SpatialGraph < Touch A > Ay Box SpatialGraph < Touch B > Bee Box SpatialGraph Thing Box
    hidden SpatialGraph < Touch C > Cee Box translation 0 9 0 SpatialGraph Ball Sphere { mass 1 }
    Variable n 0 Variable word "a" Move Thing by 1 0 0 For 0.1 sec is Go\n"""
PUSH = "play (Push Ball by 0 1 0)"


@pytest.mark.parametrize(
    ("rules", "left_out"),
    [
        (f"When Touch A play Go, {PUSH} When Touch B play (Hide Ay)", {1: "Push is not carried"}),
        (
            "Goal n = 1 is Won When Touch A play (Hint toward Won) When Touch B If Won play Go",
            {1: "Hint"},
        ),
        ("When Touch A Or Key E play Go", {1: "Key is not carried"}),
        ("When Touch A If speed of Thing > 1 play Go", {1: "'speed' is not carried"}),
        ('When Touch A play (Set word to word + "b")', {1: "joining texts"}),
        ("When Touch A play (Move Ball by 1 0 0)", {1: "the body 'Ball'"}),
        ("When Touch A If altitude of Ball < 1 play Go", {1: "the body 'Ball'"}),
        ('When Touch A play (Animate Thing with "Wave")', {1: "export it from Blender"}),
        ('When Touch A play (Say "Hello")', {1: "glTF has no message"}),
        ("DetectCollision Ay Bee is Hit When Enter Hit play Go", {1: "the detector 'Hit'"}),
        (
            f"When Touch A play (Set n to 1), {PUSH} When Touch B If n = 0 play Go When Finished Go play (Show Cee) When Touch C play (Hide Ay)",
            {
                1: "Push",
                2: "rule 1, through 'n'",
                3: "rule 2, through 'Go'",
                4: "rule 3, through 'Cee'",
            },
        ),
        (f"When Time 1 sec play Go, {PUSH} When Touch A toggle Go", {1: "Push", 2: "rule 1"}),
        (
            f"When Touch A play (Send Stop), {PUSH} When Touch B And Not Signal Stop play Go",
            {1: "Push", 2: "through 'Stop'"},
        ),
        (
            f"When Touch A play (Restart), {PUSH} When Touch B play Go",
            {1: "Push", 2: "the restart"},
        ),
        (
            "When Touch A play (Attach Thing to Ay) When Touch B play Go",
            {1: "Attach", 2: "through 'Thing'"},
        ),
        # A visitor who presses no key gets the same in Play, unless nothing else would ever do it.
        ("When Key E toggle Go, play (Restart) When Touch A toggle Go", {1: "Key"}),
        ("When Key E play Go When Finished Go play (Hide Ay)", {1: "Key", 2: "rule 1"}),
        (
            'ScreenSlider S "S" sets n from 0 to 1 When Touch A If n > 0 play Go',
            {1: "a slider or a drag"},
        ),
        (
            "Serial { Go } is All When Touch A play All When Touch B stop Go When Time 1 sec rewind All",
            {1: "rule 3", 2: "rule 3", 3: "'Go' is stopped elsewhere"},
        ),
    ],
)
def test_a_rule_is_left_out_whole_with_all_that_depend_on_it(rules, left_out):
    found = Exported(STAGE + rules).left_out
    assert found.keys() == left_out.keys()
    assert [number for number, words in left_out.items() if words not in found[number]] == []


def test_nothing_of_a_rule_that_is_left_out_happens(babylon):
    exported = Exported(
        f"{STAGE} When Touch A play Go, {PUSH} When Touch B play (Move Bee by 0 2 0)"
    )
    visit = babylon.play(exported.glb, [20], [(1, "click", "Ay"), (2, "click", "Bee")])
    assert (visit.at("Thing"), visit.at("Bee")) == ((0, 0, 0), (0, 2, 0))


def test_a_sensor_that_is_only_solid_is_named():
    exported = Exported("collider SpatialGraph < Touch A > Air Box When Touch A play (Hide Air)")
    assert exported.warnings == [
        "the touch sensor 'A' cannot be clicked, since nothing of it is drawn"
    ]


def test_a_message_is_not_shown_but_takes_its_time(babylon):
    exported = Exported(
        f'{STAGE} Serial {{ (Say "Wait" For 0.5 sec) Go }} is Talk When Touch A play Talk'
    )
    assert "rule 1 plays without its message" in exported.warnings
    visit = babylon.play(exported.glb, [30, 40], [(1, "click", "Ay")])
    assert (visit.at("Thing", 30), visit.at("Thing", 40)) == ((0, 0, 0), (1, 0, 0))


@pytest.mark.parametrize("seed", range(20))
def test_a_random_world_of_every_kind_is_written(seed):
    exported = Exported(Author(seed).world())
    assert exported.left_out
    assert {node.name for node in exported.world.nodes} - {""} <= {
        node.get("name") for node in exported.gltf["nodes"]
    }


def test_an_image_that_gltf_lacks_is_named_and_left_out():
    corners = np.eye(3, dtype=np.float32)
    material = Material("Sign", textures=(Texture("sign.gif", data=b"GIF89a"),))
    part = Submesh(Vertices(corners, None, (corners,)), np.array([[0, 1, 2]], np.uint32), material)
    exported = Exported(World((Node("Sign", shape=MeshShape(Mesh("m", (part,)))),)))
    assert exported.warnings == ["the texture sign.gif is left out: glTF has no image/gif"]
    assert gltf_faults(exported.glb) == []


@pytest.mark.parametrize("text", ["", "SpatialGraph A Box", "When Startup play (Timer For 1 sec)"])
def test_a_world_with_next_to_nothing_is_valid(text):
    assert gltf_faults(Exported(text).glb) == []


def test_the_command_line_writes_one_file_and_names_each_loss_with_its_line(tmp_path, capsys):
    assert main(["convert", str(DOOR), str(out := tmp_path / "door.glb")]) == 0
    assert f"{DOOR}:23:1: warning: rule 2 plays without its message" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [out]
    assert "KHR_interactivity" in gltf_of(out.read_bytes())["extensionsUsed"]
    assert main(["convert", str(out), str(tmp_path / "back.stedel")]) == 1
    assert "does not read it" in capsys.readouterr().err


def test_a_world_with_an_error_writes_nothing(tmp_path, capsys):
    (source := tmp_path / "bad.stedel").write_text("SpatialGraph A Box\nWhen Startup play Opne")
    assert main(["convert", str(source), str(tmp_path / "bad.glb")]) == 1
    assert "bad.stedel:2:" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [source]


def test_too_much_logic_is_refused():
    with pytest.raises(OutputError, match="10,001 rules and actions; a graph takes 10,000"):
        Exported(World((Declaration("Long", Serial(members=(Wait(),) * 10_000)),)))


def test_a_group_whose_history_doubles_at_each_depth_is_left_out():
    groups = "".join(f"Serial {{ G{n} G{n} }} is G{n + 1} " for n in range(12))
    exported = Exported(f"{STAGE} Serial {{ Go }} is G0 {groups} When Touch A toggle G12")
    assert "too large" in exported.left_out[1]


def test_the_check_of_graphs_finds_faults():
    good = Exported(f"{STAGE} When Touch A play Go").gltf

    def faults(damage):
        gltf = deepcopy(good)
        damage(gltf["extensions"]["KHR_interactivity"]["graphs"][0])
        return " ".join(graph_faults(gltf))

    assert "no later node" in faults(
        lambda graph: graph["nodes"][-1].update(flows={"out": {"node": 0}})
    )
    assert "no earlier node" in faults(
        lambda graph: graph["nodes"][0].update(values={"a": {"node": 9}})
    )
    assert "is no" in faults(lambda graph: graph["variables"][0].update(value=["text"]))
    assert "is empty" in faults(lambda graph: graph.update(events=[]))
