"""What a model's tags mean, where its files are found, and what is said of a bad one."""

import codecs
import random

import pytest
from model_files import CORNERS, MESH, SCRIPT, load, media, model_file, random_model, save

from worldcue.io import deeptown
from worldcue.world.diagnostics import InputError, Report
from worldcue.world.space import shapes as s

SURFACE = f'<material_script node="{SCRIPT}"/><body name="A"><surfaces><mesh node="{MESH}"/></surfaces></body>'


def test_y_is_up_in_the_file_and_z_in_blender(blender, tmp_path):
    geoms = '<geom name="G" type="box" width="1" height="2" depth="3"><position z="5"/></geom>'
    geoms += '<geom name="C" type="cylinder" radius="1" height="7"/>'
    inertia = '<mass_data><inertia ixx="2" iyy="3" izz="4" ixy="0.5"/></mass_data>'
    content = SURFACE.replace(
        "<surfaces>", f'<position y="9"/>{inertia}<geometry>{geoms}</geometry><surfaces>'
    )
    content += '<surfaces><camera name="Eye"/></surfaces>'
    blender.ops.worldcue.import_model(filepath=str(model_file(tmp_path, content)))
    blender.context.view_layer.update()
    objects = blender.data.objects
    assert objects["G"].matrix_world.translation[:] == (0, -5, 9)
    assert (objects["G"].dimensions[:], objects["C"].dimensions[:]) == ((1, 3, 2), (2, 2, 7))
    assert [v.co[:] for v in objects["A"].data.vertices] == [(x, -z, y) for x, y, z in CORNERS]
    assert objects["A"].worldcue.node.inertia[:] == (2, 0, 0.5, 0, 4, 0, 0.5, 0, 3)
    assert objects["Eye"].matrix_world.col[2][:3] == pytest.approx((0, -1, 0), abs=1e-6)
    assert blender.data.collections["a"].worldcue.model.root == str(tmp_path)


def test_logic_alone_is_a_model(blender, tmp_path):
    source = model_file(tmp_path, '<externals><event_receiver url="gide:/a.gbc!A"/></externals>')
    blender.ops.worldcue.import_model(filepath=str(source))
    assert [obj.type for obj in blender.data.objects] == ["EMPTY"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("><", ">\r\n\t<").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: ('<?xml version="1.0" encoding="windows-1251"?>' + text).encode("cp1251"),
        lambda text: text.replace("/media/meshes/wedge", "\\Media\\MESHES\\Wedge").encode(),
        lambda text: text.replace('"/media', '" media').replace('"box"', '" Box"').encode(),
    ],
)
def test_a_file_as_people_save_it(tmp_path, saved):
    box = '<geometry><geom type="box" width=" 1 " height="+2." depth="3e0"/></geometry>'
    path, report = media(tmp_path) / "A.MODEL.XML", Report()
    content = SURFACE.replace('name="A">', f'name="куб">{box}')
    path.write_bytes(saved(f"<model>{content}</model>"))
    (body,) = load(path, report).nodes
    assert (body.name, body.children[0].shape) == ("куб", s.Box((1, 2, 3)))
    assert body.shape.mesh.materials[0].color == (1, 0, 0)
    assert not report.diagnostics


def test_missing_files_and_unknown_tags_are_warnings(tmp_path):
    content = '<body>\n<postion/><surfaces>\n<mesh node="/media/no.mesh"/></surfaces></body>'
    content += '<externals>\n<event_receiver url="python:/no.py!A"/></externals>'
    report = Report()
    (body,) = load(model_file(tmp_path, content), report).nodes
    assert body.shape == s.MeshShape(None, "/media/no.mesh")
    said = {found.where.line: found.message for found in report.warnings}
    assert said[2].startswith("<postion> in <body> is not known")
    assert said[3].startswith(f"'/media/no.mesh' is not in the media root {tmp_path};")
    assert "no.py does not exist" in said[4]


def test_the_root_is_the_nearest_folder_that_has_the_files_or_the_one_given(tmp_path):
    media(tmp_path)
    path = model_file(tmp_path / "inner", SURFACE)
    assert deeptown.read_with_root(path, Report(), deeptown.Options())[1] == tmp_path / "inner"
    (tmp_path / "inner" / MESH[1:]).unlink()
    assert deeptown.read_with_root(path, Report(), deeptown.Options())[1] == tmp_path
    assert load(path, root=tmp_path / "inner").nodes[0].shape.mesh is None


def test_a_path_from_the_top_of_the_disk_does_not_make_that_the_root(tmp_path):
    media(tmp_path / "private")
    content = f'<surfaces><mesh node="{tmp_path.as_posix()}/private{MESH}"/></surfaces>'
    assert load(model_file(tmp_path / "public", content)).nodes[0].children[0].shape.mesh is None


def test_a_link_may_not_lead_out_of_the_root(tmp_path):
    media(tmp_path / "private")
    path = model_file(tmp_path / "public", SURFACE.replace("wedge", "link"))
    (tmp_path / "public/media/meshes/link.mesh.xml").symlink_to(tmp_path / "private" / MESH[1:])
    with pytest.raises(InputError, match="is outside"):
        load(path)


BAD = [
    ('<body><position x="NaN"/></body>', "'x' of <position> is 'NaN', which is not a finite"),
    ('<body><position x="1e999"/></body>', "not a finite number"),
    ('<body><position x="1e30"/></body>', r"must be from -1e\+12 to 1e\+12"),
    ('<body><position x="1,5"/></body>', "not a comma"),
    ('<body><rotation qw="0"/></body>', "the rotation is all zeros"),
    ("<body><position/><position/></body>", "a second <position>"),
    ('<body><mass_data><mass value="0"/></mass_data></body>', "must be more than 0"),
    ('<body><mass_data><inertia ixy="2"/></mass_data></body>', "not positive definite"),
    ('<body name="A"/>', "there is a body 'A' already"),
    ('<geometry><geom type="box" width="1" height="1"/></geometry>', "<geom> has no 'depth'"),
    ('<geometry><geom radius="1"/></geometry>', "<geom> has no 'type'"),
    ('<geometry><geom type="sphere" radius="-1"/></geometry>', "must be more than 0"),
    ('<surfaces><mesh node="a"><scale y="0"/></mesh></surfaces>', "a scale cannot be 0"),
    ('<surfaces><emitter count="1e9"/></surfaces>', r"must be from 0 to 1e\+06"),
    ('<surfaces><mesh node="/media/../../a.mesh"/></surfaces>', "is outside"),
    ('<material_script node="..\\a.material"/>', "is outside"),
    ('<joint type="ball" body1="a"/>', "there is no body 'a'; did you mean 'A'"),
    ('<joint type="ball" body1="A" body2="A"/>', "needs two bodies"),
    ('<joint type="hinge" body1="A"/>', "needs an <axis>"),
    ('<joint type="ball" body1="A" collide="maybe"/>', "must be true or false"),
    ('<joint type="fixed" body1="A"><motor/></joint>', "a fixed joint has no <motor>"),
    ('<joint type="slider" body1="A"><axis x="1"/><limits lower="1" upper="0"/></joint>', "above"),
    ('<externals><event_receiver url="a.py"/></externals>', "is not type:address"),
    ('<externals><event_receiver url="python:/../a.py!A"/></externals>', "is outside"),
    ("<body>", "not well-formed"),
]


@pytest.mark.parametrize(("content", "message"), BAD)
def test_an_error_has_its_file_line_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"a\.model\.xml:2:.*{message}"):
        load(model_file(tmp_path, f'<body name="A"/>\n{content}'))


def test_all_errors_come_at_once(tmp_path):
    with pytest.raises(InputError) as raised:
        load(model_file(tmp_path, "\n".join(content for content, _ in BAD[:8])))
    assert [found.where.line for found in raised.value.diagnostics] == list(range(1, 9))


def test_other_xml_and_too_many_tags_are_refused(tmp_path):
    path = model_file(tmp_path, "<a/>" * (deeptown.MAX_TAGS + 1))
    with pytest.raises(InputError, match="more than 500,000 tags"):
        load(path)
    path.write_text("<scene/>")
    with pytest.raises(InputError, match="no Deeptown model: it begins with <scene>"):
        load(path)


def test_no_entity_is_fetched(tmp_path):
    path, report = media(tmp_path) / "a.model.xml", Report()
    path.write_text('<!DOCTYPE model SYSTEM "a.dtd">\n<model>&secret;</model>')
    path.with_name("a.dtd").write_text('<!ENTITY secret "<body/>">')
    with pytest.raises(InputError, match="the entity &secret; is not defined"):
        load(path)
    path.write_text('<!DOCTYPE model SYSTEM "a.dtd">\n<model/>')
    load(path, report)
    assert [found.message for found in report.warnings] == ["the DOCTYPE is neither read nor kept"]


def test_damage_anywhere_gives_a_clear_error_or_a_model_that_can_be_written(tmp_path):
    chance, path, refused = random.Random(3), media(tmp_path) / "a.model.xml", 0
    words = ["", "0", "-1", "1e12", "1e-300", "nan", "mesh", "hinge", "/", "..", "a\\b", "x" * 300]
    for seed in range(80):
        parts = random_model(seed).split('"')
        parts[chance.randrange(len(parts) // 2) * 2 + 1] = chance.choice(words)
        path.write_text('"'.join(parts), encoding="utf-8")
        try:
            world = load(path)
        except InputError:
            refused += 1
        else:
            load(save(world, path.with_name("b.model")))
    assert 10 < refused < 70


def test_one_bad_file_among_several_changes_nothing(blender, tmp_path):
    folder = model_file(tmp_path, SURFACE, "good.model.xml").parent
    model_file(tmp_path, SURFACE.replace("wedge.mesh.xml", "cut.mesh"), "bad.model.xml")
    (tmp_path / "media/meshes/cut.mesh").write_bytes(b"\0\x10[MeshSerializer_v1.8]\n\0\x30\xff")

    def add(*names):
        files = [{"name": f"{name}.model.xml"} for name in names]
        blender.ops.worldcue.import_model(directory=str(folder), files=files)

    with pytest.raises(RuntimeError, match=r"cut\.mesh"):
        add("good", "bad")
    data = blender.data
    assert not (data.objects or data.meshes or data.materials or data.collections)
    assert blender.context.scene.rigidbody_world is None
    add("good", "good")
    assert data.objects.keys() == ["A", "A.001"]


def test_a_long_report_is_kept_whole_in_a_text(blender, tmp_path):
    source = model_file(tmp_path, "".join(f"<odd{number}/>" for number in range(20)))
    blender.ops.worldcue.import_model(filepath=str(source))
    assert blender.data.texts["Worldcue Report"].as_string().count("is not known") == 20
