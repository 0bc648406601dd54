import pytest
from pages import files_of, gltf_faults


class Pictures:
    """Of the open scene."""

    def __init__(self, bpy, browser, folder):
        self.bpy, self.browser, self.folder = bpy, browser, folder

    def by_cycles(self, size, samples=8):
        from comparing import render

        return render(self.folder / "cycles.png", size, samples)

    def of_page(self, size, then=None, **options):
        from comparing import page_picture

        path = self.folder / "page.html"
        assert self.bpy.ops.worldcue.export_web(filepath=str(path), **options) == {"FINISHED"}
        assert gltf_faults(files_of(path)["scene.glb"]) == []
        return page_picture(self.browser, path, size, then)


@pytest.fixture
def pictures(blender, chromium, tmp_path):
    return Pictures(blender, chromium, tmp_path)


@pytest.fixture
def kit(blender):
    """In the dark, and with no view transform."""
    import scene_kit

    scene_kit.world((0, 0, 0))
    blender.context.scene.view_settings.view_transform = "Standard"
    blender.context.scene.frame_end = 13
    return scene_kit
