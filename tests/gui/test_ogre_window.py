"""OGRE's operators in a real Blender window."""

from ogre_reference import write_arm


def test_a_rig_is_imported_and_both_dialogs_draw(run_story, tmp_path):
    write_arm(tmp_path)
    results = run_story("ogre", sorted(tmp_path.iterdir()))
    assert {path.stem for path in results.glob("*.png")} == {"imported", "import", "export"}
