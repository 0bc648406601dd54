"""The README's demo command, where there is no Blender."""

import subprocess
import sys
from pathlib import Path

import numpy as np

DEMO = Path(__file__).resolve().parent.parent / "tools" / "demo.py"


def test_the_demo_leaves_an_animated_blend_and_a_picture(blender, tmp_path):
    command = [sys.executable, DEMO, "--no-window", "--output", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [
        str(tmp_path / "escape.blend"),
        str(tmp_path / "escape.png"),
    ]

    picture = blender.data.images.load(str(tmp_path / "escape.png"))
    assert tuple(picture.size) == (640, 360)
    pixels = np.empty(640 * 360 * 4, np.float32)
    picture.pixels.foreach_get(pixels)
    assert pixels.reshape(-1, 4)[:, :3].std(axis=0).min() > 0.03  # not one flat colour

    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "escape.blend"))
    scene = blender.context.scene

    def poses(frame):
        scene.frame_set(frame)
        return np.array([each.matrix_world for each in scene.objects])

    assert np.abs(poses(scene.frame_end) - poses(scene.frame_start)).max() > 0.3  # the door


def test_an_unknown_sample_is_refused_with_the_known_ones():
    done = subprocess.run([sys.executable, DEMO, "nothing"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "lock" in done.stderr
