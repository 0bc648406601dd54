"""Long work in a real Blender window."""


def test_esc_takes_back_an_import_a_bake_a_start_of_play_and_an_export(run_story, tmp_path):
    (world := tmp_path / "crates.stedel").write_text(
        "Up z translation 3 0 0 SpatialGraph Crate Box { mass 1 }\n"
        "When Startup play (Move Cube by 0 0 3 For 1 sec)"
    )
    assert "SpatialGraph Crate" in (run_story("cancelling", [world]) / "a.stedel").read_text()
