"""A pytest plugin, loaded by pyproject.toml: marks tests by what they use, and builds the zip."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
MARK_OF_FIXTURE = {"addon": "bpy", "run_story": "window"}


@pytest.hookimpl(tryfirst=True)  # before -m picks by mark
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in MARK_OF_FIXTURE.keys() & set(item.fixturenames):
            item.add_marker(MARK_OF_FIXTURE[fixture])


@pytest.fixture(scope="session")
def extension_zip(tmp_path_factory):
    """The zip for this platform, built from the work tree."""
    folder = tmp_path_factory.mktemp("zip")
    command = [sys.executable, ROOT / "tools" / "build.py", "--here", "--output", folder]
    subprocess.run(command, check=True)
    [path] = folder.iterdir()
    return path
