"""ScenegraphXML in Blender: import, display, and export of imported and ordinary scenes."""

from xml.etree import ElementTree

import numpy as np
import pytest
from sets import (
    CORPUS,
    CUBE,
    Y_TO_Z,
    assert_katana_reads,
    assert_same_as_truth,
    blender_matrices,
    close,
    drawn,
    group,
    moved,
    read_set,
    reference,
    truth,
    write_set,
    xform,
)

import worldcue
from worldcue.world.diagnostics import Report
from worldcue.world.passes.axes import turned
from worldcue.world.steps import finish

ANIMATED = '<xform channelIndex="0"/>'


def load(bpy, file, **options):
    assert bpy.ops.worldcue.import_scenegraph(filepath=str(file), **options) == {"FINISHED"}


def save(bpy, file, **options):
    assert bpy.ops.worldcue.export_scenegraph(filepath=str(file), **options) == {"FINISHED"}
    assert_katana_reads(file)
    return file


def shown(bpy):
    return sorted(name.split(" ")[0].split(".")[0] for name, _ in drawn(bpy))


def activate(bpy, name):
    bpy.context.view_layer.objects.active = bpy.data.objects[name]


@pytest.fixture
def shapes(blender, tmp_path):
    """Alembic files whose one object has the file's name: a cube two wide."""
    for name in ("high", "low", "rough"):
        blender.ops.mesh.primitive_cube_add()
        blender.context.object.name = name
        blender.ops.wm.alembic_export(filepath=str(tmp_path / f"{name}.abc"), start=1, end=1)
        blender.ops.wm.read_homefile(use_empty=True)
    return tmp_path


@pytest.mark.parametrize("name", CORPUS)
def test_the_corpus_has_its_matrices_in_blender_and_after_export(blender, shared, tmp_path, name):
    load(blender, shared / "corpus/scenegraphxml" / name)
    blender.ops.wm.save_mainfile(filepath=str(tmp_path / "set.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "set.blend"))
    for frame, wanted in truth(shared, name).items():
        blender.context.scene.frame_set(frame, subframe=0.9)
        found = blender_matrices(blender)
        assert found.keys() == wanted.keys()
        for path, entry in wanted.items():
            close(found[path], entry["world"], 2e-6)
    tolerance = 1e-6 if "animated" in name else 1e-9
    assert_same_as_truth(save(blender, tmp_path / "out/a.xml"), shared, name, tolerance)
    assert not (tmp_path / "out/a_files").exists()


def test_the_pavilions_geometry_fills_its_bounds(blender, shared):
    load(blender, shared / "corpus/scenegraphxml" / CORPUS[0])
    for path, entry in truth(shared, CORPUS[0])[1].items():
        if entry["leaf"]:
            parts = blender.data.objects[path.rpartition("/")[2]].instance_collection.objects
            names = {obj.name for obj in parts}
            points = np.vstack([p for name, p in drawn(blender) if name in names]) @ Y_TO_Z[:3, :3]
            close(np.c_[points.min(axis=0), points.max(axis=0)].ravel(), entry["bounds"], 1e-5)
            assert entry["present"] != parts[0].hide_render


def test_geometry_and_xml_are_loaded_once(blender, shapes):
    write_set(shapes / "props/chair.xml", reference("seat", "../high.abc"))
    chairs = "".join(reference("chair", "props/chair.xml", xform(moved(n))) for n in range(50))
    load(blender, write_set(shapes / "a.xml", chairs + reference("desk", "high.abc")))
    assert shown(blender) == ["high"] * 51
    assert (len(blender.data.meshes), len(blender.data.objects)) == (1, 53)
    assert len(read_set(save(blender, shapes / "b.xml"), 1)) == 101


@pytest.fixture
def levels(shapes):
    proxy = '<proxyList><proxy name="viewer" ref="rough.abc"/></proxyList>'
    high = reference("hi", "high.abc", CUBE + '<lodData tag="near" weight="1"/>')
    low = reference("lo", "low.abc", CUBE + '<lodData tag="far" weight="0.2"/>')
    write_set(shapes / "tree.xml", group("tree", CUBE + proxy, low + high, "lodGroup"))
    return write_set(shapes / "a.xml", reference("oak", "tree.xml", CUBE))


def test_the_switch_shows_full_geometry_proxy_or_box(blender, levels):
    load(blender, levels, display="BOX")
    assert (shown(blender), len(blender.data.meshes)) == (["Worldcue"], 1)
    for mode, name in (("PROXY", "rough"), ("FULL", "high"), ("BOX", "Worldcue"), ("FULL", "high")):
        blender.ops.worldcue.scenegraph_display(mode=mode)
        assert shown(blender) == [name]
    assert len(blender.data.meshes) == 3
    activate(blender, "oak")
    blender.ops.worldcue.scenegraph_display(mode="BOX", selected_only=True)
    assert shown(blender) == ["Worldcue"]


def test_one_level_is_shown_by_tag_weight_or_name(blender, levels):
    load(blender, levels, lod_tag="far")
    assert shown(blender) == ["low"]
    for options, name in (
        ({"weight": 0.7}, "high"),
        ({"weight": 0.5}, "low"),
        ({"tag": "near"}, "high"),
    ):
        blender.ops.worldcue.scenegraph_lod(**options)
        assert shown(blender) == [name]
    blender.ops.worldcue.scenegraph_level(level="lo")
    assert shown(blender) == ["low"]


def test_remapping_finds_geometry_and_export_keeps_the_prefix(blender, shapes):
    load(blender, write_set(shapes / "sets/a.xml", reference("desk", "P:/high.abc", CUBE)))
    assert shown(blender) == ["Worldcue"]
    blender.ops.worldcue.scenegraph_remap(remap=f"P:/={shapes}")
    assert shown(blender) == ["high"]
    assert 'refFile="P:/high.abc"' in save(blender, shapes / "b.xml").read_text()


def test_an_edited_reference_is_reloaded(blender, levels):
    load(blender, levels)
    write_set(levels.with_name("bush.xml"), reference("leaves", "low.abc"))
    activate(blender, "oak")
    blender.context.object.worldcue.instance.file = "bush.xml"
    blender.ops.worldcue.scenegraph_reload()
    assert shown(blender) == ["low"]


def test_an_unpacked_reference_is_a_group_with_the_same_contents(blender, levels):
    load(blender, levels)
    activate(blender, "oak")
    blender.ops.worldcue.scenegraph_unpack()
    assert (shown(blender), len(blender.context.scene.objects)) == (["high"], 4)
    found = read_set(save(blender, levels.with_name("b.xml")), 1)
    assert list(found) == list(read_set(levels, 1))
    assert found["/oak"]["type"] == "group"


def test_geometry_that_is_no_alembic_becomes_its_box(blender, shapes):
    (shapes / "text.abc").write_text("X:1\nT:A tune")
    (shapes / "cut.abc").write_bytes((shapes / "high.abc").read_bytes()[:200])
    instances = reference("a", "text.abc", CUBE) + reference("b", "cut.abc", CUBE)
    load(blender, write_set(shapes / "a.xml", instances))
    assert shown(blender) == ["Worldcue"] * 2


def test_shear_and_mirroring_hold_at_the_top_and_when_animated(blender, tmp_path):
    rows = np.random.default_rng(1).uniform(-2, 2, (5, 4, 4))
    rows[:, :, 3] = (0, 0, 0, 1)
    rows[2, 0] = 0
    rows = rows.reshape(5, 16).tolist()
    inner = group("b", ANIMATED) + group("c", xform(rows[3]))
    instances = group("a", xform(rows[4]), inner) + group("d", ANIMATED)
    file = write_set(tmp_path / "a.xml", instances, dict(zip((-1, 0, 1), rows, strict=False)))
    load(blender, file)
    out = save(blender, tmp_path / "b.xml")
    for frame in (-1, 0, 1):
        blender.context.scene.frame_set(frame)
        for path, entry in read_set(file, frame).items():
            close(blender_matrices(blender)[path], entry["world"], 1e-6)
            close(read_set(out, frame)[path]["world"], entry["world"], 1e-6)


def test_awkward_names_and_unknown_xml_survive(blender, tmp_path):
    long = "ns:亭" * 30
    names = ["worldcue", "cycles", "location", 'say &quot;hi"'[:-1], "x" * 80]
    rows = "".join(f'<attribute name="{n}" type="float" channelIndex="0"/>' for n in names)
    extras = f'<arbitraryList>{rows}</arbitraryList><note by="me"/>'
    instances = group(long, extras, group(long)) + group(long + "2")
    file = write_set(tmp_path / "a.xml", instances, {1: [0.5], 2: [0.25]})
    file.write_bytes(file.read_bytes().replace(b'"0.1.0"', b'"0.1.0" show="x"'))
    load(blender, file)
    out = save(blender, tmp_path / "b.xml")
    for frame in (1, 2):
        assert read_set(out, frame) == read_set(file, frame)
    root = ElementTree.parse(out).getroot()
    assert (root.get("show"), root.find(".//note").get("by")) == ("x", "me")


def test_edits_reach_the_export_and_grow_the_bounds_above(blender, shapes):
    room = group("room", CUBE, reference("desk", "high.abc", CUBE + xform(moved())))
    load(blender, write_set(shapes / "a.xml", room))
    desk = blender.data.objects["desk"]
    desk.name, desk.location.z, desk["dept"] = "table", 5, "props"
    desk.worldcue.instance.look_file = "wood.klf"
    found = read_set(save(blender, shapes / "out/b.xml"), 1)
    table = found["/room/table"]
    assert (table["world"], table["attributes"]) == (moved(0, 5), {"dept": "props"})
    assert table["lookFile"] == shapes / "wood.klf"
    assert found["/room"]["bounds"] == [-1, 1, 4, 6, -1, 1]


def test_a_failed_import_leaves_nothing(blender, shapes):
    write_set(shapes / "b.xml", group("x", xform([1])))
    file = write_set(shapes / "a.xml", reference("a", "high.abc") + reference("b", "b.xml"))
    with pytest.raises(RuntimeError, match=r"b\.xml:3: the xform of '/x' has 1 numbers"):
        load(blender, file)
    assert not (blender.data.objects or blender.data.collections or blender.data.meshes)


def ordinary_scene(bpy):
    """Parents, modifiers, keys, a constraint, a shape key, text, and two kinds of instance."""
    scene, add = bpy.context.scene, bpy.ops.mesh.primitive_cube_add
    scene.frame_start, scene.frame_end = 3, 6

    def cube(name, location):
        add(location=location, rotation=(0.3, 0.2, 0.1))
        bpy.context.object.name = name
        return bpy.context.object

    cart, load, jelly, spike, chair, grid = (
        cube(name, (4 * n, n, 1))
        for n, name in enumerate(("Cart", "Load", "Jelly", "Spike", "Chair", "Grid"))
    )
    load.parent, load.scale, cart.scale = cart, (1, -2, 1), (1, 1, 3)
    load.modifiers.new("Array", "ARRAY")
    spike.constraints.new("COPY_LOCATION").target = load
    twin = bpy.data.objects.new("Twin", cart.data)
    scene.collection.objects.link(twin)
    jelly.shape_key_add()
    key = jelly.shape_key_add()
    key.data[0].co.z += 2
    for frame in (3, 6):
        cart.location.y = cart["speed"] = jelly.location.z = frame * 1.5
        key.value = frame / 6
        for block, path in (
            (cart, "location"),
            (cart, '["speed"]'),
            (jelly, "location"),
            (key, "value"),
        ):
            block.keyframe_insert(path, frame=frame)
    props = bpy.data.collections.new("Props")
    props.instance_offset = (1, 2, 3)
    props.objects.link(chair)
    scene.collection.objects.unlink(chair)
    for x in (10, 20):
        bpy.ops.object.collection_instance_add(collection="Props", location=(x, 0, 0))
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    start, scatter, end = map(tree.nodes.new, kinds)
    for name in ("Points", "Instance"):
        tree.links.new(start.outputs[0], scatter.inputs[name])
    tree.links.new(scatter.outputs[0], end.inputs[0])
    grid.modifiers.new("Scatter", "NODES").node_group = tree
    bpy.ops.object.text_add(location=(0, -9, 0))
    bpy.ops.object.camera_add()


def cloud(bpy, frame):
    bpy.context.scene.frame_set(frame)
    return np.vstack([points for _, points in drawn(bpy)])


def test_an_ordinary_scene_comes_back_with_every_vertex_in_place(blender, tmp_path):
    ordinary_scene(blender)
    before = {frame: cloud(blender, frame) for frame in (3, 5, 6, 4)}
    kinds = ("objects", "meshes", "scenes", "collections")
    blocks = [getattr(blender.data, kind).keys() for kind in kinds]
    file = save(blender, tmp_path / "shot.xml")
    assert blocks == [getattr(blender.data, kind).keys() for kind in kinds]
    assert blender.context.scene.frame_current == 4
    found = read_set(file, 6)
    assert found["/Twin"]["resolved"] == found["/Cart/CartShape"]["resolved"]
    assert found["/Props"]["resolved"] == found["/Props.001"]["resolved"]
    assert found["/Cart"]["attributes"] == {"speed": 9}
    assert len(list(tmp_path.glob("shot.chan.*.xml"))) == 4
    blender.ops.wm.read_homefile(use_empty=True)
    load(blender, file)
    for frame, wanted in before.items():
        distances = np.linalg.norm(cloud(blender, frame)[:, None] - wanted, axis=2)
        assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-4


def test_disabled_objects_are_exported_and_unkeyed_poses_stay(blender, tmp_path):
    blender.context.scene.frame_end = 2
    blender.ops.mesh.primitive_cube_add()
    cube = blender.context.object
    for frame in (1, 2):
        cube.location.x = frame
        cube.keyframe_insert("location", frame=frame)
    blender.context.view_layer.update()
    cube.hide_viewport, cube.location.y = True, 7
    assert read_set(save(blender, tmp_path / "a.xml"), 1)["/Cube"]["world"] == moved(1)
    assert (cube.hide_viewport, cube.location.y) == (True, 7)


def test_a_second_export_does_not_overwrite_geometry_that_the_set_refers_to(blender, tmp_path):
    blender.ops.mesh.primitive_cube_add(size=2)
    file = save(blender, tmp_path / "a.xml")
    blender.ops.wm.read_homefile(use_empty=True)
    blender.ops.mesh.primitive_cube_add(size=8)
    load(blender, file)
    save(blender, file)
    blender.ops.wm.read_homefile(use_empty=True)
    load(blender, file)
    assert sorted(points.max() for _, points in drawn(blender)) == [1, 4]


def rolling_cart():
    frames = {frame: moved(frame) for frame in range(1, 25)}
    return reference("cart", "high.abc", ANIMATED + CUBE), frames


def test_channel_animation_drives_a_detector_and_an_instance_takes_a_sensor(blender, shapes):
    cart, frames = rolling_cart()
    others = reference("wall", "low.abc", xform(moved(14.5))) + group("flag") + group("bell")
    load(blender, write_set(shapes / "a.xml", cart + others, frames))
    (shapes / "logic.stedel").write_text(
        "Up z\nSensors wall < Touch Knock >\nDetectCollision cart wall is Hit\n"
        "When Enter Hit play (Move flag by 0 0 60 For 1 sec)\n"
        "When Touch Knock play (Move bell by 0 0 3 For 0.1 sec)\n"
    )
    (shapes / "visit.input").write_text("0.1 touch Knock\n")
    blender.ops.worldcue.import_stedel(filepath=str(shapes / "logic.stedel"))
    blender.ops.worldcue.bake(seconds=1, inputs=str(shapes / "visit.input"))
    blender.context.scene.frame_set(19)
    # The cart's front passes the wall's face with frame 13, which was a quarter of a second ago.
    heights = [blender.data.objects[name].matrix_world.translation.z for name in ("flag", "bell")]
    assert heights == pytest.approx([15, 3], abs=1e-4)


def test_a_set_that_came_as_nodes_gets_its_keys_and_geometry(blender, shapes):
    from worldcue.scene.objects.building import build_nodes
    from worldcue.scene.scenegraph.placed import complete_sets

    cart, frames = rolling_cart()
    write_set(shapes / "cart.xml", cart, frames)
    file = write_set(shapes / "a.xml", reference("yard", "cart.xml", xform(moved(0, 2))))
    world = turned(worldcue.load(file), "z")
    finish(
        complete_sets(
            blender.context, finish(build_nodes(blender.context, world, Report())).nodes, Report()
        )
    )
    assert shown(blender) == ["high"]
    close(cloud(blender, 7).mean(axis=0), (7, 0, 2), 1e-6)


def test_the_first_stored_version_still_exports(blender, tmp_path):
    obj = blender.data.objects.new("desk.001", None)
    blender.context.scene.collection.objects.link(obj)
    obj.location.x, data = 0.1, obj.worldcue.instance
    data.version, data.folder, data.file, data.file_type = 1, str(tmp_path), "d.abc", "abc"
    data.file_name, data.given_name = "desk", "desk.001"
    data.exact = "1 0 0 0 0 1 0 0 0 0 1 0 0.1000000001 0 0 1||"
    desk = read_set(save(blender, tmp_path / "out/a.xml"), 1)["/desk"]
    assert (desk["world"], desk["resolved"]) == (moved(0.1000000001), tmp_path / "d.abc")


def test_geometry_is_drawn_six_files_deep(blender, shapes):
    for level in range(6):
        write_set(shapes / f"{level}.xml", reference("r", f"{level + 1}.xml"))
    write_set(shapes / "6.xml", reference("leaf", "high.abc"))
    load(blender, shapes / "0.xml")
    assert shown(blender) == ["high"]


def test_reloading_leaves_nothing_of_the_old_contents(blender, levels):
    load(blender, levels)
    activate(blender, "oak")
    counts = len(blender.data.objects), len(blender.data.collections)
    blender.ops.worldcue.scenegraph_reload()
    assert (len(blender.data.objects), len(blender.data.collections)) == counts
    assert shown(blender) == ["high"]
