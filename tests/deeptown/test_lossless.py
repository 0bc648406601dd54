"""Nothing in a model is lost on its way through BXL, Blender and a saved .blend."""

from dataclasses import replace

import pytest
from lxml import etree
from model_files import MESH, SCHEMA, SCRIPT, canonical, load, media, model_file, random_model, save
from ogre_reference import linear


def random_file(root, seed, **options):
    path = media(root) / "a.model.xml"
    path.write_text(random_model(seed, **options), encoding="utf-8")
    return path


@pytest.mark.parametrize("seed", range(60))
def test_xml_to_bxl_to_xml(tmp_path, seed):
    source = random_file(tmp_path / "a", seed)
    binary = save(load(source), tmp_path / "b/media/models/b.model")
    assert canonical(save(load(binary), tmp_path / "c/c.model.xml")) == canonical(source)


@pytest.mark.parametrize("seed", range(100, 130))
def test_xml_to_bxl_to_a_saved_blend_to_xml(blender, tmp_path, seed):
    source = random_file(tmp_path / "a", seed)
    binary = save(load(source), tmp_path / "b/media/models/b.model")
    blender.ops.worldcue.import_model(filepath=str(binary))
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    blender.ops.worldcue.export_model(filepath=str(tmp_path / "c/c.model.xml"))
    assert canonical(tmp_path / "c/c.model.xml") == canonical(source)


@pytest.mark.parametrize("seed", range(200, 230))
def test_the_schema_accepts_what_is_read_and_what_is_written_afresh(tmp_path, seed):
    def bare(node):
        return replace(node, foreign=(), children=tuple(map(bare, node.children)))

    source = random_file(tmp_path, seed, unknown=False)
    SCHEMA.assertValid(etree.parse(source))
    world = load(source)
    fresh = replace(world, foreign=(), statements=(*map(bare, world.nodes), *world.declarations))
    SCHEMA.assertValid(etree.parse(save(fresh, tmp_path / "b/b.model.xml")))


def test_edits_and_copies_keep_what_is_unknown_beside_them(blender, tmp_path):
    source = model_file(
        tmp_path,
        '<body name="A" team="red"><position x="1.50" note="n"/>'
        '<mass_data><mass value="2.0"/></mass_data>'
        '<geometry><geom name="G" type="box" width="1" height="1" depth="1"/><!-- c -->'
        '<geom name="H" type="sphere" radius="1"><glow/></geom></geometry></body>',
    )
    blender.ops.worldcue.import_model(filepath=str(source))
    objects = blender.data.objects
    objects["A"].location.z, objects["A"].rigid_body.type = 3, "PASSIVE"
    objects.remove(objects["G"])
    objects["H"].select_set(True)
    blender.ops.object.duplicate()
    objects["H.001"].scale = (2, 2, 2)
    blender.ops.worldcue.export_model(filepath=str(tmp_path / "b.model.xml"))
    expected = model_file(
        tmp_path,
        '<body name="A" team="red"><position x="1.50" y="3" note="n"/><geometry>'
        '<geom name="H" type="sphere" radius="1"><glow/></geom><!-- c -->'
        '<geom name="H.001" type="sphere" radius="2"><glow/></geom></geometry></body>',
    )
    assert canonical(tmp_path / "b.model.xml") == canonical(expected)


def test_an_export_in_place_touches_only_the_files_that_changed(blender, tmp_path):
    content = f'<material_script node="{SCRIPT}"/><body name="A"><surfaces><mesh node="{MESH}"/>'
    source = model_file(tmp_path, content + "</surfaces></body>")
    mesh, script = tmp_path / MESH[1:], tmp_path / SCRIPT[1:]
    blender.ops.worldcue.import_model(filepath=str(source))
    blender.ops.worldcue.export_model(filepath=str(source))
    before = mesh.read_bytes()
    assert before.startswith(b'<mesh><submeshes><submesh material="Red"')
    assert "material Red : Base { }" in script.read_text()

    shader = blender.data.materials["Red"].node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = (0, 0, 1, 1)
    blender.data.objects["A"].data.vertices[1].co.x = 7
    blender.ops.worldcue.export_model(filepath=str(source))
    found = load(source).nodes[0].shape.mesh
    assert (found.surface[0].max(), found.materials[0].color) == (7, (0, 0, 1))
    assert "// shared\nmaterial Base" in script.read_text()


def test_two_imports_of_one_model_export_as_one_with_one_mesh_file(blender, tmp_path):
    content = f'<material_script node="{SCRIPT}"/><body name="A"><surfaces><mesh node="{MESH}"/>'
    source = model_file(tmp_path, content + "</surfaces></body><odd/>")
    for _ in range(2):
        blender.ops.worldcue.import_model(filepath=str(source))
    blender.ops.worldcue.export_model(filepath=str(tmp_path / "b/b.model.xml"))
    model = etree.parse(tmp_path / "b/b.model.xml")
    assert model.xpath("body/@name") == ["A", "A.001"]
    assert model.xpath("//@node") == [SCRIPT, MESH, MESH]
    assert len(model.xpath("odd")) == 2


@pytest.mark.parametrize("name", ["cube_static", "cube_dynamic"])
@pytest.mark.parametrize("strict", [False, True])
def test_the_documented_examples_come_back_unchanged(blender, shared, tmp_path, name, strict):
    source = shared / f"corpus/deeptown/media/models/{name}.model.xml"
    blender.ops.worldcue.import_model(filepath=str(source))
    cube = blender.data.objects["cube"]
    assert cube.rigid_body.type == ("ACTIVE" if name == "cube_dynamic" else "PASSIVE")
    assert cube.active_material.diffuse_color[:3] == pytest.approx(linear(0.8, 0.3, 0.1))
    (shape,) = cube.children
    assert (shape.rigid_body.collision_shape, shape.dimensions[:]) == ("BOX", (1, 1, 1))
    blender.ops.worldcue.export_model(filepath=str(tmp_path / "a.model.xml"), strict=strict)
    assert canonical(tmp_path / "a.model.xml") == canonical(source)
