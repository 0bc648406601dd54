import pytest


@pytest.fixture
def play(blender, tmp_path):
    """Bakes an input, with `;` between its lines, and goes to its end."""

    def bake(inputs, seconds=3):
        (tmp_path / "run.input").write_text(inputs.replace(";", "\n"))
        blender.context.scene.frame_set(1)
        blender.ops.worldcue.bake(seconds=seconds, inputs=str(tmp_path / "run.input"))
        blender.context.scene.frame_set(1 + seconds * 24)

    return bake


@pytest.fixture
def reopen(blender, tmp_path):
    def saved_and_opened():
        blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
        blender.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))

    return saved_and_opened
