"""A Python receiver runs when Blender runs the file's own scripts, and only then."""

import tempfile

import pytest
from staging import at, box

RECEIVER = "class Hop(Receiver):\n  def on_event(self, event):\n    self.move(0, 0, 1)"


@pytest.fixture
def preferences(blender):
    found = blender.context.preferences
    yield found
    found.filepaths.use_scripts_auto_execute = False
    while found.autoexec_paths:
        found.autoexec_paths.remove(found.autoexec_paths[0])


@pytest.fixture
def file(blender, tmp_path):
    box("A")
    blender.ops.worldcue.add_item(kind="Receiver")
    blender.context.object.worldcue.logic[0].terms[0].url = "python:hop.py!Hop"
    blender.data.texts.new("hop.py").from_string(RECEIVER)
    (tmp_path / "Downloads").mkdir()
    blender.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "Downloads" / "a.blend")))
    return path


def receiver_runs(bpy):
    bpy.ops.worldcue.bake(seconds=0.1)
    moved = at(bpy.data.objects["A"], 2)[2] > 0
    bpy.ops.worldcue.remove_bake()
    return moved


@pytest.mark.parametrize("auto_run", [False, True])
@pytest.mark.parametrize("ticked", [False, True])
def test_trusted_source_decides_and_looking_leaves_no_trace(
    blender, preferences, file, auto_run, ticked
):
    preferences.filepaths.use_scripts_auto_execute = auto_run
    blender.ops.wm.open_mainfile(filepath=file, use_scripts=ticked)
    assert receiver_runs(blender) == ticked
    assert not blender.app.autoexec_fail
    assert (blender.data.texts.keys(), len(blender.data.scenes)) == (["hop.py"], 1)


@pytest.mark.parametrize(
    ("pattern", "is_glob", "runs"),
    [
        ("*/Downloads/", True, False),
        ("*/Down*", True, False),
        ("*/Downloads", True, True),  # Blender matches the folder with its last slash
        ("*.blend", True, True),
        ("{}/Down", False, False),
        ("{}/Downloads/a.blend", False, True),
        ("", False, True),
    ],
)
def test_excluded_folders_match_as_in_blender(
    blender, preferences, file, tmp_path, pattern, is_glob, runs
):
    excluded = preferences.autoexec_paths.new()
    excluded.path, excluded.use_glob = pattern.format(tmp_path), is_glob
    preferences.filepaths.use_scripts_auto_execute = True
    blender.ops.wm.open_mainfile(filepath=file, use_scripts=True)
    assert receiver_runs(blender) == runs


def test_nothing_runs_where_the_decision_cannot_be_learnt_and_nobody_can_be_asked(
    blender, preferences, file, tmp_path, monkeypatch
):
    blender.ops.wm.open_mainfile(filepath=file, use_scripts=True)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert receiver_runs(blender) == hasattr(blender.app, "autoexec")
