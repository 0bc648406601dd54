"""Names that Blender cuts at 63 bytes, and which differ only after that, come back whole."""

import pytest
from lxml import etree
from ogre_reference import arm_at_its_last_key, skinned_files, write_arm
from sets import group, write_set

import worldcue

pytestmark = pytest.mark.parametrize("stem", ["n" * 300, "門" * 100], ids=["latin", "han"])


def through_blender(blender, kind, source, ending):
    getattr(blender.ops.worldcue, f"import_{kind}")(filepath=str(source))
    blender.ops.wm.save_as_mainfile(filepath=(file := str(source.with_name("saved.blend"))))
    blender.ops.wm.open_mainfile(filepath=file)
    target = source.parent / "out" / f"copy{ending}"
    getattr(blender.ops.worldcue, f"export_{kind}")(filepath=str(target))
    return target


def test_a_rule_still_moves_the_right_node(blender, tmp_path, stem):
    (source := tmp_path / "a.stedel").write_text(
        f"SpatialGraph {stem}A Box SpatialGraph {stem}B Box\n"
        f"Move {stem}B by 4 0 0 is {stem}M When Startup play {stem}M",
        encoding="utf-8",
    )
    engine = worldcue.Engine(worldcue.load(through_blender(blender, "stedel", source, ".stedel")))
    engine.run(1)
    assert [engine.poses()[stem + last][3] for last in "AB"] == [0, 4]


def test_a_joint_still_joins_its_bodies(blender, tmp_path, stem):
    shape = '<mass_data/><geometry><geom type="sphere" radius="1"/></geometry>'
    bodies = "".join(f'<body name="{stem}{last}">{shape}</body>' for last in "AB")
    joint = f'<joint name="{stem}J" type="ball" body1="{stem}A" body2="{stem}B"/>'
    (source := tmp_path / "a.model.xml").write_text(f"<model>{bodies}{joint}</model>", "utf-8")
    model = etree.parse(through_blender(blender, "model", source, ".model.xml"))
    assert model.xpath("body/@name") == [f"{stem}A", f"{stem}B"]
    assert dict(model.find("joint").attrib) == dict(etree.fromstring(joint).attrib)


def test_instances_keep_their_names(blender, tmp_path, stem):
    write_set(source := tmp_path / "a.xml", group(f"{stem}A") + group(f"{stem}B"))
    copy = etree.parse(through_blender(blender, "scenegraph", source, ".xml"))
    assert copy.xpath("//instance/@name") == [f"{stem}A", f"{stem}B"]


def test_bones_keep_their_names_and_their_motion(blender, tmp_path, stem):
    source = write_arm(tmp_path)
    skeleton = next(tmp_path.glob("*.skeleton.xml"))
    text = skeleton.read_text("utf-8")
    skeleton.write_text(
        text.replace('"hand', f'"{stem}hand').replace('"elbow', f'"{stem}elbow'), "utf-8"
    )
    copy = through_blender(blender, "ogre", source, ".mesh.xml")
    names = etree.parse(next(copy.parent.glob("*.skeleton.xml"))).xpath("//bone/@name")
    assert {f"{stem}hand", f"{stem}elbow"} < set(names)
    assert skinned_files(copy, 1.5) == pytest.approx(arm_at_its_last_key(), abs=1e-4)
