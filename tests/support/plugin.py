"""A pytest plugin, loaded by pyproject.toml: marks tests by what they use, and makes builds."""

import atexit
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MARK_OF_FIXTURE = {"addon": "bpy", "run_story": "window"}
SLOW_FIXTURES = {"run_story", "pictures"}


def pytest_sessionstart(session):
    """Published worlds hold a bundle, which must be made of the sources as they are now."""
    if not hasattr(session.config, "workerinput"):
        subprocess.run([sys.executable, ROOT / "tools" / "libraries.py"], check=True)


def pytest_sessionfinish(exitstatus):
    """With both hypothesis and Blender's glTF exporter loaded, the bpy module hangs at exit."""
    if "bpy" in sys.modules:
        atexit.register(_leave, int(exitstatus))


def _leave(status):
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


@pytest.hookimpl(tryfirst=True)  # before -m picks by mark
def pytest_collection_modifyitems(items):
    for item in items:
        # Pictures take long, and one release of bpy is enough for them.
        used = set(item.fixturenames) - ({"addon"} if "pictures" in item.fixturenames else set())
        for fixture in MARK_OF_FIXTURE.keys() & used:
            item.add_marker(MARK_OF_FIXTURE[fixture])
        if not SLOW_FIXTURES.isdisjoint(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def extension_zip(tmp_path_factory):
    """The zip for this platform, built from the work tree."""
    folder = tmp_path_factory.mktemp("zip")
    command = [sys.executable, ROOT / "tools" / "build.py", "--here", "--output", folder]
    subprocess.run(command, check=True)
    [path] = folder.iterdir()
    return path


@pytest.fixture(scope="session")
def tracked_files():
    """What git tracks, as paths from the root."""
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        pytest.skip("needs a git checkout")
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, encoding="utf-8")
    return {name for name in names.split("\0") if (ROOT / name).is_file()}


@pytest.fixture
def checkout(tracked_files, tmp_path):
    """A copy of the tracked files as they are now, under another folder name."""
    folder = tmp_path / "a checkout"
    for name in tracked_files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder
