"""The fixture that plays a story in a real Blender window."""

import os
import sys
from pathlib import Path

import pytest
import window

RESULTS = Path(__file__).resolve().parents[2] / "build" / "gui"


@pytest.fixture(scope="session")
def profile(request):
    root = window.GUI_ROOT
    if sys.platform != "linux" or os.geteuid() != 0 or not (root / ".ready").exists():
        message = (
            f"window tests run as root on Linux, with Blender in {root}: "
            "make that with `sudo tools/make-gui-root`, or set WORLDCUE_GUI_ROOT"
        )
        pytest.fail(message, pytrace=False) if os.environ.get("CI") else pytest.skip(message)
    with window.installed(request.getfixturevalue("extension_zip")) as folder:
        yield folder


@pytest.fixture
def run_story(profile):
    """A function that plays a story as `window.play` does, and returns build/gui/<story>/.

    `story` names a script in stories/, or is a script's path.
    """

    def run(story, inputs=(), **settings):
        script = story if isinstance(story, Path) else window.GUI / "stories" / f"{story}.py"
        results = RESULTS / script.stem
        if failure := window.play(profile, script, results, inputs, **settings):
            pytest.fail(failure, pytrace=False)
        return results

    return run
