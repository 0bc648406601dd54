"""Reaches its end, but shows a panel whose draw fails. The harness must not let it pass."""

import bpy
import driver


class TEST_PT_broken(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Broken"
    bl_label = "Broken"

    def draw(self, context):
        raise RuntimeError("this panel cannot draw")


def story():
    bpy.utils.register_class(TEST_PT_broken)
    yield from driver.open_sidebar("Broken")


driver.run(story)
