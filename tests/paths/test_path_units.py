"""A path counts in metres, whatever the scene's Unit Scale."""

import numpy as np
import pytest


def test_a_metre_is_a_hundred_units_of_a_centimetre(blender, tmp_path):
    blender.context.scene.unit_settings.scale_length = 0.01
    (file := tmp_path / "a.path").write_text("0 1 0 0 0 0 0 1\n1 1 2 0 0 0 0 1\n")
    blender.ops.worldcue.import_path(filepath=str(file))
    camera = blender.context.object
    assert camera.location[:] == pytest.approx((100, 0, 0))
    blender.ops.worldcue.export_path(filepath=str(out := tmp_path / "b.path"))
    assert out.read_text() == file.read_text()
    camera.delta_location.z = 300
    blender.ops.worldcue.export_path(filepath=str(out))
    assert np.loadtxt(out)[-1, :4] == pytest.approx((1, 1, 2, 3))
