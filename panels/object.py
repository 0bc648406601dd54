"""The active object's three representations: how it moves, what it collides as, how it looks."""

from collections import Counter

from bpy.types import Context, Object, Panel, UILayout

from ..scene.objects.bodies import is_part
from ..scene.objects.colliders import body_of, is_collider
from ..scene.stored.access import stored

_GEOMETRY = ("MESH", "CURVE", "SURFACE", "FONT", "META")


class _ObjectPanel(Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Worldcue"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None

    def draw(self, context: Context) -> None:
        assert self.layout is not None and context.object is not None
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.draw_object(self.layout, context.object)

    def draw_object(self, layout: UILayout, obj: Object) -> None:
        raise NotImplementedError


class ObjectPanel(_ObjectPanel):
    bl_idname, bl_label, bl_order = "WORLDCUE_PT_object", "Object", 50
    bl_options = {"DEFAULT_CLOSED"}

    def draw_object(self, layout: UILayout, obj: Object) -> None:
        node = stored(obj).node
        layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
        layout.prop(node, "presence")
        if obj.type in _GEOMETRY:
            layout.prop(node, "role")
        layout.use_property_split = False
        layout.prop(node, "is_start")


class MechanicalPanel(_ObjectPanel):
    bl_idname, bl_label = "WORLDCUE_PT_mechanical", "Mechanical"
    bl_parent_id = ObjectPanel.bl_idname

    def draw_object(self, layout: UILayout, obj: Object) -> None:
        body, rigid = body_of(obj), obj.rigid_body
        if body is not None and body != obj:
            layout.label(text=f"Moves with {body.name}", icon="LINKED")
        if rigid is None:
            if obj.type == "MESH" and not is_collider(obj):
                layout.operator("rigidbody.object_add", text="Make It a Body", icon="RIGID_BODY")
            elif body is None:
                layout.label(text="Stays until an action moves it")
            return
        if is_part(obj):
            return
        row = layout.row(align=True)
        row.prop(rigid, "type", text="Body")
        row.operator("rigidbody.object_remove", text="", icon="X")
        column = layout.column(align=True)
        column.prop(rigid, "friction")
        column.prop(rigid, "restitution", text="Bounce")
        if rigid.type == "ACTIVE":
            layout.prop(rigid, "mass")
            layout.operator("worldcue.compute_mass", text="Compute from Shapes...")
            _draw_inertia(layout.column(), obj)


def _draw_inertia(layout: UILayout, obj: Object) -> None:
    node = stored(obj).node
    layout.use_property_split = False
    layout.prop(node, "has_inertia")
    if not node.has_inertia:
        return
    grid = layout.column(align=True)
    for row in range(3):
        cells = grid.row(align=True)
        for column in range(3):  # the matrix is symmetric, so each pair shows one number
            cells.prop(node, "inertia", index=3 * min(row, column) + max(row, column), text="")
    layout.column().prop(node, "center")


class PhysicalPanel(_ObjectPanel):
    bl_idname, bl_label = "WORLDCUE_PT_physical", "Physical"
    bl_parent_id = ObjectPanel.bl_idname

    def draw_object(self, layout: UILayout, obj: Object) -> None:
        node, rigid = stored(obj).node, obj.rigid_body
        if obj.field is not None and obj.field.type != "NONE":
            layout.prop(obj.field, "type", text="Field")
            layout.prop(obj.field, "strength")
        if obj.type not in _GEOMETRY:
            layout.label(text="Has no shape of its own")
            return
        if rigid is not None:
            layout.prop(rigid, "collision_shape", text="Shape")
        elif node.role != "SURFACE":
            layout.prop(node, "is_convex")
        if len(getattr(obj.data, "vertices", ())) == 4:
            layout.prop(node, "is_endless", text="Endless")
        kinds = Counter(_shape_name(child) for child in obj.children if is_collider(child))
        for name, count in kinds.items():
            layout.label(text=f"{name} ({count})" if count > 1 else name, icon="SHADING_WIRE")
        if not is_collider(obj):
            layout.operator_menu_enum("worldcue.fit_collider", "shape")


def _shape_name(obj: Object) -> str:
    rigid = obj.rigid_body
    return rigid.collision_shape.replace("_", " ").title() if rigid else obj.name


class GraphicalPanel(_ObjectPanel):
    bl_idname, bl_label = "WORLDCUE_PT_graphical", "Graphical"
    bl_parent_id = ObjectPanel.bl_idname

    def draw_object(self, layout: UILayout, obj: Object) -> None:
        node = stored(obj).node
        if obj.type == "LIGHT":
            layout.prop(obj.data, "color")
            layout.prop(obj.data, "energy")
        elif obj.type == "CAMERA":
            layout.prop(obj.data, "lens")
        elif obj.type not in _GEOMETRY or is_collider(obj):
            layout.label(text="Is not drawn")
        else:
            if node.is_placeholder:
                layout.label(text="Its mesh file is missing", icon="ERROR")
            layout.prop(obj, "active_material", text="Material")
            layout.prop(node, "mesh_file", text="File", placeholder="Chosen on export")


CLASSES = (ObjectPanel, MechanicalPanel, PhysicalPanel, GraphicalPanel)
