"""Fits collision shapes to objects, and works out a body's mass and inertia."""

from typing import Any

from bpy.props import EnumProperty, FloatProperty
from bpy.types import Context, Event, Object

from ..scene.blender.units import metres_per_unit
from ..scene.logic.items import is_local
from ..scene.objects import colliders
from ..scene.objects.bodies import PRIMITIVES
from ..world.diagnostics import InputError, Location, Report
from .reporting import ReportingOperator

_FITTED = (
    ("AUTO", "Best Primitive", "The smallest of the five primitives", "SHADERFX", 0),
    ("BOX", "Box", "", "MESH_CUBE", 1),
    ("SPHERE", "Sphere", "", "MESH_UVSPHERE", 2),
    ("CAPSULE", "Capsule", "", "MESH_CAPSULE", 3),
    ("CYLINDER", "Cylinder", "", "MESH_CYLINDER", 4),
    ("CONE", "Cone", "", "MESH_CONE", 5),
    ("HULL", "Convex Hull", "One shape, wrapped tightly around the mesh", "MESH_ICOSPHERE", 6),
    ("PIECES", "Convex Pieces", "Several hulls that follow the mesh's hollows", "MOD_EXPLODE", 7),
)


def _active(operator: type[ReportingOperator], context: Context) -> Object | None:
    obj = context.object
    if obj is None or context.mode != "OBJECT" or not is_local(obj):
        operator.poll_message_set("Needs an active object of this file, in Object Mode")
        return None
    return obj


class FitCollider(ReportingOperator):
    """Give the active object collision shapes that fit its mesh, in place of those that it has"""

    bl_idname, bl_label = "worldcue.fit_collider", "Fit Shape"
    bl_options = {"REGISTER", "UNDO"}

    shape: EnumProperty(name="Shape", items=_FITTED)

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = _active(cls, context)
        return obj is not None and obj.type != "EMPTY" and not colliders.is_collider(obj)

    def run(self, context: Context, report: Report) -> None:
        from ..physics import fitting

        assert context.object is not None
        mesh = colliders.surface_of(context, context.object, report)
        if self.shape in ("HULL", "PIECES"):
            parts = list(fitting.convex_pieces(mesh, split=self.shape == "PIECES"))
        else:
            kinds = PRIMITIVES.values() if self.shape == "AUTO" else [PRIMITIVES[self.shape]]
            parts = [fitting.fit_primitive(mesh, kinds)]
        colliders.replace_colliders(context, context.object, parts, report)


class ComputeMass(ReportingOperator):
    """Work out the body's inertia and centre of mass from its collision shapes"""

    bl_idname, bl_label = "worldcue.compute_mass", "Compute Mass and Inertia"
    bl_options = {"REGISTER", "UNDO"}

    source: EnumProperty(
        name="Mass",
        items=(
            ("DENSITY", "From Density", "The shapes' volume gives the mass"),
            ("KEEP", "Keep", "Keep the body's mass"),
        ),
    )
    density: FloatProperty(
        name="Density",
        description="In kg/m³: pine has 500, water 1000, steel 7850",
        default=500,
        min=0.001,
        precision=1,
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return colliders.body_of(_active(cls, context)) is not None

    def invoke(self, context: Context, event: Event) -> set[Any]:
        assert context.window_manager is not None
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: Context) -> None:
        assert self.layout is not None
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.row().prop(self, "source", expand=True)
        row = self.layout.row()
        row.active = self.source == "DENSITY"
        row.prop(self, "density", text="Density (kg/m³)")

    def run(self, context: Context, report: Report) -> None:
        from ..physics import fitting

        body = colliders.body_of(context.object)
        assert body is not None and body.rigid_body is not None
        bulk = fitting.mass_distribution(colliders.solids_of(context, body, report))
        if bulk is None:
            raise InputError("it has no collision shape with a volume", Location(body.name))
        unit = metres_per_unit(context.scene)
        weighed = bulk.volume * unit**3 * self.density
        mass = weighed if self.source == "DENSITY" else body.rigid_body.mass
        colliders.set_mass(body, mass, bulk.center, bulk.inertia * unit**2)


CLASSES = (FitCollider, ComputeMass)
