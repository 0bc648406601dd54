"""Which things stop a click on its way to a button."""

import bpy
import pytest
from mathutils import Vector
from staging import box, write_logic

from worldcue.scene.play.rays import aim_along, has_ground_under
from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report

pytestmark = pytest.mark.usefixtures("blender")


@pytest.mark.parametrize(
    ("panes", "reached"),
    [
        ({}, True),
        ({2: "BOTH"}, False),
        ({2: "SURFACE"}, True),
        ({2: "COLLIDER"}, True),
        ({2: "SURFACE", 2.2: "COLLIDER"}, False),
        ({2: "SURFACE", 4: "COLLIDER"}, True),
    ],
)
def test_a_click_passes_what_is_only_seen_or_only_solid(panes, reached):
    box("Button", (0, 6, 0))
    for y, role in panes.items():
        box(f"Pane{y}", (0, y, 0), (3, 0.05, 3)).worldcue.node.role = role
    write_logic("Sensors Button < Touch Press >")
    with Session(bpy.context, Report()) as session:
        session.start().step()
        session.show()
        assert aim_along(session, Vector(), Vector((0, 1, 0))).sensors == ["Press"] * reached


@pytest.mark.parametrize(("role", "is_ground"), [("BOTH", True), ("SURFACE", False)])
def test_what_is_only_seen_is_no_ground(role, is_ground):
    box("Water", (0, 0, -1), (9, 9, 0.1)).worldcue.node.role = role
    with Session(bpy.context, Report()) as session:
        session.start().step()
        assert has_ground_under(session, (0, 0, 2)) == is_ground
