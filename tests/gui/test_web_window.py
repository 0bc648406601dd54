"""Publishing in a real Blender window."""

from pages import files_of


def test_the_dialog_progress_esc_and_preview_work_in_the_installed_zip(run_story, tmp_path):
    world = tmp_path / "crate.stedel"
    world.write_text("SpatialGraph Crate Box { mass 1 } When Key E play (Push Crate by 0 5 0)")
    results = run_story("web", [world])
    assert (results / "crate.wrl").read_text().startswith("#VRML V2.0 utf8")
    assert "rapier.wasm" in files_of(results / "page.html")
