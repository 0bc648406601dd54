"""Instanced, nested and linked collections play with their logic."""

import re
from pathlib import Path

import bpy
import pytest
from authoring import problems, turned
from pytest import approx
from staging import at, box, differences, select, snapshot, write_logic
from whole_file import whole_file

import worldcue
from worldcue.scene.editing.map import following
from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.worldcue
ASSETS = Path(__file__).parents[2] / "samples/assets/worldcue.blend"


def packed(name, *objects):
    """A collection that is in no scene, with all of the scene's objects."""
    collection = bpy.data.collections.new(name)
    for obj in objects or list(bpy.context.scene.objects):
        for home in obj.users_collection:
            home.objects.unlink(obj) if home.name != "RigidBodyWorld" else None
        collection.objects.link(obj)
    return collection


def instance(name, collection, location=(0, 0, 0)):
    obj = bpy.data.objects.new(name, None)
    obj.instance_type, obj.instance_collection, obj.location = "COLLECTION", collection, location
    bpy.context.scene.collection.objects.link(obj)
    return obj


@pytest.fixture
def porch():
    box("Bell", (2, 0, 1))
    box("Door", (0, 0, 1), (1, 0.1, 2))
    ops.add_behaviour(name="Swinging Door")
    write_logic(
        """Sensors Bell < Touch Ring > Variable rings 0 Behaviour "Swinging Door" on Door
        When Touch Ring If rings = 1 forward Door.Open Else play (Set rings to rings + 1)"""
    )
    return packed("Porch")


def drawn_doors():
    """As Blender itself lists what it draws."""
    listed = bpy.context.evaluated_depsgraph_get().object_instances
    doors = (one for one in listed if "Door" in one.object.name)
    return sorted((round(d.matrix_world.translation.x), turned(d)) for d in doors)


def test_each_instance_plays_by_itself_and_all_is_put_back(porch):
    instance("West", porch, (-10, 0, 0)), instance("East", porch, (10, 0, 0))
    before = whole_file()
    with Session(bpy.context, Report()) as session:
        from worldcue.io.inputs import parse_inputs

        text = "0 touch West.Ring\n0 touch East.Ring\n1 touch East.Ring"
        session.start().run(3, parse_inputs(text, "", session.world, Report()))
        session.show()
        assert drawn_doors() == [(-10, 0), (10, 90)]
    assert drawn_doors() == [(-10, 0), (10, 0)]
    assert whole_file() == before
    assert problems() == []


def test_nested_instances_are_baked_again_and_the_bake_comes_out(porch, play):
    street = packed("Street", instance("One", porch), instance("Two", porch, (5, 0, 0)))
    instance("Here", street), instance("There", street, (20, 0, 0))
    before = snapshot()
    play("0 touch Here.One.Door.Handle")
    play("0 touch There.Two.Door.Handle")
    assert drawn_doors() == [(0, 0), (5, 0), (20, 0), (25, 90)]
    assert problems() == []
    ops.remove_bake()
    bpy.context.scene.frame_set(1)
    assert differences(before) == {}


@pytest.mark.parametrize("instanced", [True, False])
def test_a_linked_collection_plays(porch, play, tmp_path, instanced):
    porch.use_fake_user = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "porch.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    folder = str(tmp_path / "porch.blend" / "Collection")
    bpy.ops.wm.link(directory=folder, filename="Porch", instance_collections=instanced)
    assert problems() == []
    play("0 touch Ring; 1 touch Ring")
    assert drawn_doors() == [(0, 90)]


@pytest.mark.parametrize("way", ["instanced", "linked", "made real"])
@pytest.mark.parametrize("has_its_own", [False, True])
def test_linked_coins_add_to_one_score(tmp_path, way, has_its_own):
    coin = box("Coin")
    bpy.context.scene.collection.children.link(kit := packed("Kit", coin))
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children[kit.name]
    select(coin)
    ops.add_behaviour(name="Pickup")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kit.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    if has_its_own:
        box("Gem")
        ops.add_behaviour(name="Pickup")
    folder = str(tmp_path / "kit.blend" / "Collection")
    bpy.ops.wm.link(directory=folder, filename="Kit", instance_collections=way != "linked")
    if way != "linked":
        instance("Second", bpy.data.collections["Kit"])
    if way == "made real":
        ops.make_real()
    assert problems() == []
    following.refresh(bpy.context)
    ops.export_stedel(filepath=str(tmp_path / "out.stedel"))
    engine = worldcue.Engine(worldcue.load(tmp_path / "out.stedel"))
    coins = re.findall(r"When Touch (\S+)", (tmp_path / "out.stedel").read_text())
    engine.run(1, "\n".join(f"0 touch {name}" for name in coins))
    assert len(coins) == has_its_own + (1 if way == "linked" else 2)
    assert engine.variables == {"score": len(coins)}


def test_make_real_from_the_panel_leaves_the_other_instances(porch):
    west, east = instance("West", porch), instance("East", porch)
    select(west)
    ops.make_real(only_selected=True)
    assert (west.instance_collection, len(west.children)) == (None, 3)
    assert (east.instance_collection, east.children) == (porch, ())


def test_exports_have_each_instances_logic_and_change_nothing(porch, tmp_path):
    instance("West", porch, (-10, 0, 0)), instance("East", porch, (10, 0, 0))
    before = snapshot()
    ops.export_stedel(filepath=str(tmp_path / "out.stedel"))
    engine = worldcue.Engine(worldcue.load(tmp_path / "out.stedel"))
    engine.run(2, "0 touch West.Door.Handle")
    assert [engine.poses()[f"{side}.Door"][0] for side in ("West", "East")] == approx([0, 1])
    assert differences(before) == {}


def test_bodies_collections_and_hiding_go_along(play):
    ball = box("Ball", (0, 0, 5))
    bpy.ops.rigidbody.object_add()
    inner = bpy.data.collections.new("Keys")
    inner.objects.link(key := box("Key", (3, 0, 0)))
    write_logic("Each Keys When Touch Self play (Move Self by 0 1 0)")
    toy = packed("Toy", ball, bpy.data.objects["Logic"])
    bpy.context.scene.collection.objects.unlink(key)
    toy.children.link(inner)
    instance("A", toy, (10, 0, 0)), instance("B", toy).hide_set(True)
    play("0 touch A.Key", 1)
    objects = bpy.data.objects
    assert at(objects["A.Key"]) == approx((13, 1, 0))
    assert at(objects["A.Ball"]) == approx((10, 0, 5 - 9.81 / 2), abs=0.15)
    assert not objects["B.Key"].visible_get()


def test_too_many_copies_are_refused_before_any_is_made(porch):
    for level in range(5):
        porch = packed(f"Level{level}", *(instance("I", porch) for _ in range(10)))
    instance("Top", porch)
    with pytest.raises(RuntimeError, match="Top: the instances with logic hold more than 20,000"):
        ops.bake(seconds=1)


def test_instances_that_are_nested_too_deeply_are_refused(porch):
    for level in range(400):
        porch = packed(f"Level{level}", instance(f"I{level}", porch))
    instance("Top", porch)
    with pytest.raises(RuntimeError, match="I300: this instance is nested more than 100 deep"):
        ops.bake(seconds=1)


def test_every_asset_has_a_preview_and_works_as_an_instance(play):
    with bpy.data.libraries.load(str(ASSETS), link=True, assets_only=True) as (source, target):
        target.collections = source.collections
    for number, collection in enumerate(target.collections):
        instance(collection.name, collection, (10 * number, 0, 0))
    assert len(target.collections) >= 6
    with Session(bpy.context, report := Report()) as session:
        sensors = session.start().program.touch_sensors
    assert report.diagnostics == ()
    play('0 touch "Door.Leaf.Handle"')
    assert turned(bpy.data.objects["Door.Leaf"]) == 90
    assert {name.partition(".")[0] for name in sensors} >= {"Door", "Locked Door", "Keypad Gate"}
    bpy.ops.wm.open_mainfile(filepath=str(ASSETS))
    for collection in (found for found in bpy.data.collections if found.asset_data):
        assert collection.asset_data.description and len(set(collection.preview.image_pixels)) > 50
