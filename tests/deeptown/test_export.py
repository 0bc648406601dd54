"""Scenes and worlds that were never prepared for it export as models."""

import math
import shutil
import sys

import numpy as np
import pytest
from lxml import etree
from model_files import MESH, SCHEMA, load, media, model_file, save

from worldcue.engine.engine import Engine
from worldcue.scene.objects.reading import Purpose
from worldcue.world.diagnostics import OutputError, Report
from worldcue.world.logic.actions import Move
from worldcue.world.logic.rules import Declaration
from worldcue.world.logic.sensors import TouchSensor
from worldcue.world.model import World
from worldcue.world.nodes import Foreign, Node, Placement, Presence, Role, local_matrix, walk
from worldcue.world.space import shapes as s
from worldcue.world.space.bodies import Body, BodyJoint, JointKind
from worldcue.world.space.surface_joints import Joint


def build_cart(bpy, wheels):
    """Scaled primitives, a modifier, a packed texture, and Blender's own bodies and joints."""
    bpy.ops.mesh.primitive_cube_add(rotation=(0, math.radians(4), 0), location=(0, 0, -0.6))
    bpy.context.object.scale = (30, 30, 0.5)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 0.6))
    bed = bpy.context.object
    bed.name, bed.scale = "Bed", (2, 1, 0.2)
    bed.modifiers.new("Bevel", "BEVEL").width = 0.02
    bpy.ops.rigidbody.object_add()
    bed.rigid_body.mass = 10
    wood = bpy.data.materials.new("Wood")
    if bpy.app.version < (5, 0):
        wood.use_nodes = True
    image = wood.node_tree.nodes.new("ShaderNodeTexImage")
    image.image = bpy.data.images.new("grain", 2, 2)
    image.image.pixels = [1, 0, 1, 1] * 4
    image.image.pack()
    wood.node_tree.links.new(image.outputs[0], wood.node_tree.nodes["Principled BSDF"].inputs[0])
    bed.data.materials.append(wood)
    for number, place in enumerate((x, y, 0.4) for x in (-0.8, 0.8) for y in (-0.7, 0.7)):
        pose = {"location": place, "rotation": (math.pi / 2, 0, 0)}
        bpy.ops.mesh.primitive_cylinder_add(vertices=12, **pose)
        wheel = bpy.context.object
        wheel.name, wheel.scale = f"Wheel{number}", (0.4, 0.4, 0.05)
        bpy.ops.rigidbody.object_add()
        wheel.rigid_body.collision_shape = wheels
        bpy.ops.object.empty_add(**pose)
        bpy.ops.rigidbody.constraint_add(type="HINGE")
        hinge = bpy.context.object.rigid_body_constraint
        hinge.object1, hinge.object2 = bed, wheel


def bed_after(world, seconds):
    engine = Engine(world)
    engine.run(seconds)
    return engine.poses()["Bed"][:3, 3]


# On Rapier's cylinders, a start that differs by a micrometre changes the distance by a few percent.
@pytest.mark.parametrize(
    ("name", "wheels", "share", "tolerance"),
    [("cart.model.xml", "SPHERE", 0.4, 0.002), ("cart.model", "CYLINDER", 0.5, 0.12)],
)
def test_a_cart_rolls_the_same_after_export_and_import_elsewhere(
    blender, tmp_path, name, wheels, share, tolerance
):
    from worldcue.scene.exchange.reading import read_scene

    build_cart(blender, wheels)
    before = bed_after(read_scene(blender.context, Report(), purpose=Purpose.PLAY), 3)
    blender.ops.worldcue.export_model(filepath=str(tmp_path / "here/media/models" / name))
    shutil.move(tmp_path / "here", tmp_path / "там")
    blender.ops.wm.read_homefile(use_empty=True)
    path = tmp_path / "там/media/models" / name
    blender.ops.worldcue.import_model(filepath=str(path))

    # Each 1 kg wheel adds a share of its mass again by turning; Blender's default damping takes a little.
    ideal = 9.81 * math.sin(math.radians(4)) * 14 / (14 + 4 * share) * 3**2 / 2
    assert 0.85 * ideal < before[0] < 1.05 * ideal
    after = bed_after(read_scene(blender.context, Report(), purpose=Purpose.PLAY), 3)
    assert after == pytest.approx(before, abs=tolerance)
    x, y, z = bed_after(load(path), 3)
    assert (x, -z, y) == pytest.approx(before, abs=tolerance)
    (image,) = blender.data.images
    assert image.pixels[:4] == (1, 0, 1, 1)
    assert blender.data.objects["Bed"].dimensions[:] == pytest.approx((2, 1, 0.2))
    assert blender.data.objects["Bed"].active_material.name == "Wood"
    if name.endswith("xml"):
        SCHEMA.assertValid(etree.parse(path))


def corners(world, wanted):
    """The bounds, in the world, of each shape that is drawn or of each that is solid."""
    from worldcue.world.passes.rigid_shapes import primitive_mesh

    placed, found = [], []
    for node, parent in walk(world.nodes):
        above, matrix = placed[parent] if parent >= 0 else (None, np.eye(4))
        placed.append((node, matrix := matrix @ local_matrix(node, above, "y")))
        if isinstance(shape := node.shape, s.Geometry) and node.role in (Role.BOTH, wanted):
            mesh = shape.mesh if isinstance(shape, s.MeshShape) else primitive_mesh(shape, "y")
            points = mesh.surface[0] @ matrix[:3, :3].T + matrix[:3, 3]
            found.append([*points.min(axis=0), *points.max(axis=0)])
    return np.array(sorted(found, key=lambda row: np.round(row, 2).tolist()))


def awkward_world():
    stacked = Placement(from_joint=Joint(), to_joint=Joint(("bottom",), True))
    lamp = Node("Lamp", stacked, s.Sphere(0.2), (1, 1, 0))
    leaning = Node("Leaning", Placement((3, 0, 0), (0, 0, 1), 30), s.Box(), children=(lamp,))
    mirrored = Node("Mirrored", Placement((0, 0, 4), scale=(1, -2, 1)), s.Cone(), body=Body(2))
    group = Node(
        "Group", Placement((1, 2, 3), (0, 1, 0), 40, (2, 1, 1)), children=(leaning, mirrored)
    )
    return World((group, Node("Door", Placement((0, 1, 0), scale=(1, 2, 0.1)), s.Box(), (1, 0, 0))))


@pytest.mark.parametrize("role", [Role.SURFACE, Role.COLLIDER])
def test_scale_shear_mirrors_and_joints_end_up_where_they_were(tmp_path, role):
    world = awkward_world()
    path = save(world, tmp_path / "a.model.xml")
    SCHEMA.assertValid(etree.parse(path))
    found = load(path)
    assert corners(found, role) == pytest.approx(corners(world, role), abs=1e-5)
    door = found.nodes[-1]
    assert door.children[0].shape == s.Box((1, 2, 0.1))
    assert door.children[1].shape.mesh.materials[0].color == (1, 0, 0)


def test_a_box_is_drawn_with_its_own_sizes(tmp_path):
    path = save(World((Node("A", shape=s.Box((1, 2, 3))),)), tmp_path / "a.model.xml")
    assert s.extent(load(path).nodes[0].shape, "y") == (1, 2, 3)


def test_strict_writes_only_the_documented_tags_and_keeps_the_looks(tmp_path):
    world, report = awkward_world(), Report()
    lit = World(
        (
            *world.nodes,
            Node("Sun", shape=s.Light(), foreign=(Foreign("deeptown", "<a>", "<light/>"),)),
        )
    )
    path = save(lit, tmp_path / "a.model.xml", report, strict=True)
    used = {(tag.getparent().tag, tag.tag, *tag.keys()) for tag in etree.parse(path).xpath("/*//*")}
    assert used == {
        ("model", "material_script", "node"),
        ("model", "body", "name"),
        ("body", "mass_data"),
        ("mass_data", "mass", "value"),
        ("body", "geometry"),
        ("geometry", "geom", "type", "width", "height", "depth"),
        ("geom", "position", "x", "y", "z"),
        ("geom", "rotation", "qw", "qx", "qy", "qz"),
        ("body", "surfaces"),
        ("surfaces", "mesh", "name", "node"),
    }
    assert corners(load(path), Role.SURFACE) == pytest.approx(
        corners(world, Role.SURFACE), abs=1e-5
    )
    said = "\n".join(found.message for found in report.warnings)
    assert "so it is left out: <a>, 'Sun'" in said
    assert "collides as the box around it: 'Leaning', 'Lamp', 'Mirrored'" in said
    assert "inertia becomes the identity matrix: 'Mirrored'" in said


def test_what_cannot_be_carried_is_named(tmp_path):
    report = Report()
    statements = (
        Node("Door", shape=s.Box(), sensors=(Declaration("Knock", TouchSensor()),)),
        Node("Ghost", shape=s.Box(), presence=Presence.HIDDEN, body=Body(1)),
        Node("Hinge", body_joint=BodyJoint(JointKind.HINGE, "Door", "Ghost")),
        Node("Here", shape=s.Start(), foreign=(Foreign("katana", "the look file", ""),)),
        Declaration("Open", Move(node="Door")),
    )
    path = save(World(statements, gravity=(0, -1, 0)), tmp_path / "a.model.xml", report)
    said = " ".join(found.message for found in report.warnings)
    for name in ("'Knock'", "'Ghost'", "'Hinge'", "'Here'", "'Open'", "the look file", "gravity"):
        assert name in said
    assert [node.name for node in load(path).nodes] == ["Door"]


def test_a_stedel_world_with_placed_models_falls_the_same_as_a_model(tmp_path):
    source = tmp_path / "a.stedel"
    source.write_text("""
        Define Pair { SpatialGraph Low Box { size 1 1 1 } {
            translation 0 3 0 SpatialGraph High Sphere { radius 0.25 mass 2 } } }
        SpatialGraph World { translation 5 0 0 scale 2 2 2 SpatialGraph P Model Pair }
    """)
    for path in (source, save(load(source), tmp_path / "a.model")):
        engine = Engine(load(path))
        engine.run(3)
        assert engine.poses()["P.High"][:3, 3] == pytest.approx((5, 1.5, 0), abs=0.01)


def test_different_meshes_never_share_a_file_and_equal_ones_do(tmp_path):
    nodes = [Node(name, shape=s.Sphere(size)) for name, size in (("a b", 1), ("A_B", 2), ("c", 1))]
    found = load(save(World(tuple(nodes)), tmp_path / "x.model.xml")).nodes
    assert [s.extent(node.shape, "y")[1] for node in found] == [2, 4, 2]
    assert len({file.name.casefold() for file in (tmp_path / "media/meshes").iterdir()}) == 2


@pytest.mark.parametrize(
    ("node", "message"),
    [
        (Node("A", Placement((math.nan, 0, 0)), s.Box()), "'A' has the number nan"),
        (Node("A\x07", shape=s.Box()), "XML cannot hold"),
        (Node("A", body=Body(1, ((1, 5, 0), (5, 1, 0), (0, 0, 1)))), "not positive definite"),
        (Node("A", shape=s.MeshShape(None, "/../a.mesh")), "outside"),
    ],
)
def test_what_could_not_be_read_back_is_refused_and_nothing_is_written(tmp_path, node, message):
    with pytest.raises(OutputError, match=message):
        save(World((node,)), tmp_path / "a.model.xml")
    assert not list(tmp_path.iterdir())


def test_a_receivers_script_goes_along(blender, tmp_path):
    url = "python:/media/scripts/a.py!A"
    content = f'<body name="A"/><externals><event_receiver url="{url}"/></externals>'
    source = model_file(tmp_path / "a", content)
    script = tmp_path / "a/media/scripts/a.py"
    script.parent.mkdir()
    script.write_bytes(b"raise SystemExit('never run')\r\n")
    assert load(source).resources[url].file == script
    blender.ops.worldcue.import_model(filepath=str(source))
    blender.ops.worldcue.export_model(filepath=str(tmp_path / "a.model"), root=str(tmp_path / "b"))
    assert (tmp_path / "b/media/scripts/a.py").read_bytes() == script.read_bytes()


def test_selected_only_takes_a_bodys_shapes_along(blender, tmp_path):
    geometry = f'<geometry><geom type="mesh" node="{MESH}"/></geometry>'
    source = model_file(tmp_path, f'<body name="A">{geometry}</body><body name="B"/>')
    blender.ops.worldcue.import_model(filepath=str(source))
    with pytest.raises(RuntimeError, match="nothing is selected"):
        blender.ops.worldcue.export_model(filepath=str(tmp_path / "b"), selected_only=True)
    blender.data.objects["A"].select_set(True)
    blender.ops.worldcue.export_model(filepath=str(tmp_path / "b"), selected_only=True)
    assert [tag.tag for tag in etree.parse(tmp_path / "b.model.xml").xpath("*|//geom")] == [
        "body",
        "geom",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for bxd is a shell script")
def test_a_named_bxd_writes_the_binary_form(tmp_path):
    program = tmp_path / "my bxd; false"
    program.write_text('#!/bin/sh\n{ echo "$@"; cat "$1"; } > "$3"\n')
    program.chmod(0o755)
    path = save(World(), media(tmp_path) / "$(x).model", bxd=program)
    assert path.read_text().startswith("a.model.xml -f a.model\n<model bxd=")

    program.write_text("#!/bin/sh\necho no such tag >&2; exit 3\n")
    with pytest.raises(OutputError, match="bxd ended with status 3: no such tag"):
        save(World(), path, bxd=program)
    with pytest.raises(OutputError, match="cannot run bxd"):
        save(World(), path, bxd=tmp_path / "absent")
    assert path.read_text().startswith("a.model.xml")
