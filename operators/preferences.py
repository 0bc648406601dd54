"""The add-on's preferences."""

from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context

_ADDON = (__package__ or "").rpartition(".")[0]


class WorldcuePreferences(AddonPreferences):
    bl_idname = _ADDON

    bxd: StringProperty(
        name="bxd Converter",
        description="Deeptown's own program. If it is named here, it writes the BXL of an export",
        subtype="FILE_PATH",
    )

    def draw(self, _context: Context) -> None:
        self.layout.prop(self, "bxd")
        self.layout.label(text="Optional. Without it, BXL is written in Worldcue's own layout")


def bxd_program(context: Context) -> Path | None:
    addon = context.preferences.addons.get(_ADDON) if context.preferences else None
    program = getattr(addon.preferences, "bxd", "") if addon else ""
    return Path(bpy.path.abspath(program)) if program else None


CLASSES = (WorldcuePreferences,)
