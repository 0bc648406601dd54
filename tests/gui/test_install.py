"""The zip in a real Blender window, and the harness that the other stories rely on."""

import struct

import pytest


def png_size(path):
    return struct.unpack(">II", path.read_bytes()[16:24])


def test_the_zip_installs_and_the_window_takes_input(run_story, tmp_path):
    (tmp_path / "name.txt").write_text("Front door")
    results = run_story("install", [tmp_path / "name.txt"])
    window, view, sidebar = (png_size(results / f"{n}.png") for n in ("window", "view", "sidebar"))
    assert window == (1400, 900)
    assert 200 < sidebar[0] < view[0] < window[0]


def test_an_error_in_a_panel_fails_its_story(run_story):
    with pytest.raises(pytest.fail.Exception, match=r"(?s)this panel cannot draw.*STORY ENDED"):
        run_story("broken_panel")
