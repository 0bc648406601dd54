"""Fixtures for every test: the shared corpus, and the real `bpy` with the add-on registered."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def shared():
    """The folder of real files beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        message = "needs the corpus in ../shared, which is not part of the repository"
        pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)
    return folder


@pytest.fixture(scope="session")
def addon():
    import bpy

    import worldcue

    worldcue.register()
    yield bpy
    worldcue.unregister()  # or the module hangs or crashes at exit


@pytest.fixture
def blender(addon):
    """`bpy`, with an empty scene."""
    addon.ops.wm.read_homefile(use_empty=True)
    return addon
