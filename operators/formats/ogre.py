"""File > Import and Export for OGRE's meshes and material scripts."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context

from ...io.options import Options
from ...scene.blender.compat import PATH_OPTIONS
from .base import ExportOperator, ImportOperator, absolute, drop_handler, menu_entries

_LABEL = "OGRE (.mesh, .mesh.xml, .material)"
_EXTENSIONS = (".mesh", ".mesh.xml", ".material")


class ImportOgre(ImportOperator):
    """Import OGRE meshes with their materials and skeletons, or material scripts alone"""

    bl_idname, bl_label = "worldcue.import_ogre", "Import OGRE"
    menu_label, extensions = _LABEL, _EXTENSIONS

    root: StringProperty(
        name="Media Root",
        description="A folder to search, with its subfolders, for scripts and textures. "
        "If empty, they are looked for beside the file",
        options=PATH_OPTIONS,
    )

    def file_options(self) -> Options:
        return Options(root=absolute(self.root) if self.root else None)


class ExportOgre(ExportOperator):
    """Export the visible geometry as one OGRE mesh, with its materials, textures and skeleton"""

    bl_idname, bl_label = "worldcue.export_ogre", "Export OGRE"
    menu_label, extensions = _LABEL, _EXTENSIONS

    version: EnumProperty(
        name="Version",
        description="The version of the mesh file. An OGRE reads its own and all older ones",
        items=(
            ("1.100", "1.100 (Newest)", "For OGRE 1.10 and later"),
            ("1.8", "1.8 (OGRE 1.8)", "For OGRE 1.8 and later"),
            ("1.41", "1.41 (OGRE 1.7)", "For OGRE 1.7 and later"),
            ("1.40", "1.40 (OGRE 1.4)", "For OGRE 1.4 and later"),
            ("1.30", "1.30 (OGRE 1.0)", "For OGRE 1.0 and later"),
        ),
    )
    unshared_geometry: BoolProperty(
        name="Unshared Geometry",
        description="Give each submesh its own vertices, as some games and tools demand",
    )

    def file_options(self) -> Options:
        return Options(ogre_version=self.version, unshared_geometry=self.unshared_geometry)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("selected_only", "version", "unshared_geometry"):
            layout.prop(self, name)


CLASSES = (ImportOgre, ExportOgre, drop_handler(ImportOgre))
register, unregister = menu_entries(ImportOgre, ExportOgre)
