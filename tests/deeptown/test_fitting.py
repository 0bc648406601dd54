"""Fitting collision shapes, and working out mass and inertia."""

import math

import numpy as np
import pytest

from worldcue.scene.objects.reading import Purpose
from worldcue.world.diagnostics import Report
from worldcue.world.nodes import Role, local_matrix
from worldcue.world.space import shapes as s


def nodes(bpy):
    from worldcue.scene.exchange.reading import read_scene

    return read_scene(bpy.context, Report()).nodes


@pytest.mark.parametrize(
    ("kind", "settings", "shape", "axis"),
    [
        ("cube", {"size": 3}, s.Box((3, 3, 3)), (0, 0, 1)),
        ("ico_sphere", {"radius": 2, "subdivisions": 3}, s.Sphere(2), (0, 0, 1)),
        (
            "cylinder",
            {"vertices": 20, "radius": 0.5, "depth": 0.2},
            s.Cylinder(0.5, 0.2),
            (-1, 0, 0),
        ),
        ("cone", {"vertices": 20, "radius1": 1, "depth": 3}, s.Cone(1, 3), (-1, 0, 0)),
    ],
)
def test_the_best_primitive_is_found_off_centre_and_on_its_side(
    blender, kind, settings, shape, axis
):
    add = getattr(blender.ops.mesh, f"primitive_{kind}_add")
    add(location=(1, 2, 3), rotation=(0, -math.pi / 2, 0), **settings)
    blender.ops.object.transform_apply()
    blender.ops.worldcue.fit_collider(shape="BOX")
    blender.ops.worldcue.fit_collider(shape="AUTO")
    (body,) = nodes(blender)
    (part,) = body.children
    assert (body.role, body.body.mass, type(part.shape)) == (Role.SURFACE, None, type(shape))
    assert s.extent(part.shape, "z") == pytest.approx(s.extent(shape, "z"), abs=1e-4)
    matrix = local_matrix(part, None, "z")
    assert matrix[:3, 3] == pytest.approx((1, 2, 3), abs=1e-5)
    assert np.abs(matrix[:3, 2]) == pytest.approx(np.abs(axis), abs=1e-6)
    if kind == "cone":
        assert matrix[:3, 2] == pytest.approx(axis, abs=1e-6)


def test_a_capsule_holds_every_vertex(blender):
    blender.ops.mesh.primitive_cylinder_add(radius=1, depth=4)
    blender.ops.worldcue.fit_collider(shape="CAPSULE")
    found = nodes(blender)[0].children[0].shape
    assert (found.radius, found.height) == pytest.approx((1, 4), abs=1e-3)


@pytest.mark.parametrize(("shape", "falls_through"), [("PIECES", True), ("HULL", False)])
def test_convex_pieces_leave_the_hole_of_a_ring_open(blender, shape, falls_through):
    from worldcue.engine.engine import Engine
    from worldcue.scene.exchange.reading import read_scene

    blender.ops.mesh.primitive_torus_add(major_segments=16, minor_segments=6)
    blender.ops.worldcue.fit_collider(shape=shape)
    for x in (0, 1):
        blender.ops.mesh.primitive_cube_add(size=0.2, location=(x, 0, 0.5))
        blender.ops.rigidbody.object_add()
    engine = Engine(read_scene(blender.context, Report(), purpose=Purpose.PLAY))
    engine.run(0.7)
    assert (engine.poses()["Cube"][2, 3] < -1) == falls_through
    assert engine.poses()["Cube.001"][2, 3] > 0.2


def test_mass_and_inertia_of_a_scaled_box_with_a_ball_beside_it(blender):
    blender.ops.mesh.primitive_cube_add(size=1, rotation=(0.3, 0.2, 0.1))
    blender.ops.rigidbody.object_add()
    box = blender.context.object
    box.scale = (2, 2, 2)
    blender.ops.mesh.primitive_uv_sphere_add(radius=0.25, location=(1, 1, 0))
    blender.context.object.parent = box
    blender.ops.worldcue.compute_mass(density=100)

    cube, ball, at = 100 * 8, 100 * 4 / 3 * math.pi * 0.5**3, np.array([2.0, 2, 0])
    own = (cube * 2**2 / 6 + ball * 0.4 * 0.5**2) * np.eye(3)
    apart = cube * ball / (cube + ball) * (at @ at * np.eye(3) - np.outer(at, at))
    body = nodes(blender)[0].body
    assert body.mass == pytest.approx(cube + ball, rel=1e-5)
    assert body.center == pytest.approx(at * ball / (cube + ball), abs=1e-5)
    assert np.array(body.inertia) == pytest.approx(own + apart, rel=1e-4, abs=1e-2)

    box.rigid_body.mass = 1
    blender.ops.worldcue.compute_mass(source="KEEP")
    assert nodes(blender)[0].body.inertia[2][2] == pytest.approx(
        (own + apart)[2, 2] / (cube + ball), 1e-4
    )


def test_an_object_without_faces_is_refused(blender):
    blender.ops.mesh.primitive_circle_add()
    with pytest.raises(RuntimeError, match="Circle: it has no faces"):
        blender.ops.worldcue.fit_collider()
    assert len(blender.data.objects) == 1
