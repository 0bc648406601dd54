"""Publishing in a real Blender window."""


def test_the_dialog_draws_and_the_installed_zip_publishes(run_story, tmp_path):
    world = tmp_path / "crate.stedel"
    world.write_text("SpatialGraph Crate Box { mass 1 } When Key E play (Push Crate by 0 5 0)")
    results = run_story("web", [world])
    assert (results / "crate.wrl").read_text().startswith("#VRML V2.0 utf8")
    assert "Rapier, by Dimforge" in (results / "crate.html").read_text()
