"""Whole drawn frames of Play against Blender's playback, in the tests' window, in Solid."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import window
from playback import add_keyframes, falling_world, moving_world, open_scene

HERE = Path(__file__).resolve().parent


def write_scenes(folder):
    open_scene(moving_world(1000, detectors=True, idle_rules=10_000))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "moving.blend"), copy=True)
    add_keyframes(1000)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "keyframes.blend"), copy=True)
    open_scene(falling_world(1000))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "falling.blend"), copy=True)


def measure():
    with TemporaryDirectory() as name:
        write_scenes(folder := Path(name))
        build = [sys.executable, HERE.parent / "tools/build.py", "--here", "--output", folder]
        subprocess.run(build, check=True, capture_output=True)
        with window.installed(next(folder.glob("*.zip"))) as profile:
            story, scenes = HERE / "window_story.py", list(folder.glob("*.blend"))
            failure = window.play(profile, story, folder / "out", scenes, size=(640, 480))
        assert not failure, failure
        seconds = json.loads((folder / "out/seconds.json").read_text())
    yield "drawn frame: 1,000 moving", "keyframes", *seconds["moving"]
    yield "drawn frame: 1,000 falling", "Bullet", *seconds["falling"]
