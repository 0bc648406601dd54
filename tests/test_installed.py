"""Installed outside the checkout, the command line plays a sample and publishes it."""

import json
import os
import subprocess
import sys

import pytest
from pages import files_of, gltf_of


def run(*command, cwd):
    env = {key: text for key, text in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_worldcue_plays_and_publishes_once_installed(source, checkout, tmp_path):
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    if source == "wheel":
        run(scripts / "pip", "wheel", "--no-deps", checkout, cwd=tmp_path)
        [package] = tmp_path.glob("*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
            run(*git, *step, cwd=checkout)
        package = f"git+{checkout.as_uri()}"
    run(scripts / "pip", "install", "--no-compile", package, cwd=tmp_path)
    checkout.rename(tmp_path / "gone")

    [world] = (tmp_path / "venv").rglob("worldcue/samples/lock/lock.stedel")
    inputs = world.with_suffix(".input")
    entries = [line.split() for line in inputs.read_text().splitlines() if line[:1].isdigit()]
    until = str(float(entries[-1][0]) + 3)

    def play(*options):
        command = [scripts / "worldcue", "run", world, "--until", until, *options]
        trace = run(*command, "--trace", "-", "--poses", "poses.json", cwd=tmp_path)
        poses = json.loads((tmp_path / "poses.json").read_text())
        return [json.loads(line) for line in trace.splitlines()], poses

    trace, poses = play("--input", inputs)
    touched = [entry["name"] for entry in trace if entry.get("event") == "Touch"]
    assert touched == [entry[2] for entry in entries if entry[1] == "touch"]
    assert any(entry.get("control") == "play" for entry in trace)
    assert poses != play()[1]

    run(scripts / "worldcue", "convert", world, "lock.html", cwd=tmp_path)
    files = files_of(tmp_path / "lock.html")
    assert "Door" in {node.get("name") for node in gltf_of(files["scene.glb"])["nodes"]}
