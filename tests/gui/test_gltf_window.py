"""Exporting interactive glTF in a real Blender window."""

from pathlib import Path

from pages import gltf_of

DOOR = Path(__file__).resolve().parents[2] / "samples/door/door.stedel"


def test_the_dialog_lists_rules_and_exports_in_the_installed_zip(run_story, tmp_path):
    world = tmp_path / "door.stedel"
    world.write_text(f"{DOOR.read_text()}When Key E reverse Open\n")
    glb = (run_story("gltf", [world]) / "door.glb").read_bytes()
    assert "KHR_interactivity" in gltf_of(glb)["extensions"]
