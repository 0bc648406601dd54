"""Runs stories in a real Blender window, in the root folder that tools/make-gui-root makes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

HERE = Path(__file__).resolve().parent
RESULTS = HERE.parent.parent / "build" / "gui"

# Python prints these for an error that Blender swallows, as in a panel's draw or in a handler.
# Blender itself prints the last two for a panel that names a missing property or operator.
COMPLAINTS = ("Traceback (most recent call last)", "property not found", "unknown operator")

SESSION = """
mount -t tmpfs tmpfs /tmp
cd "$HOME"
blender --command extension install-file -r user_default --enable extension.zip
blender --background -noaudio --python-exit-code 1 --python-expr '
import bpy
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bpy.context.preferences.system.viewport_aa = "FXAA"
bpy.ops.wm.save_userpref()'
xvfb-run -a -s "-screen 0 ${WIDTH}x${HEIGHT}x24 -nolisten tcp" \
    blender $INPUT_OPTION -noaudio --window-geometry 0 0 "$WIDTH" "$HEIGHT" \
    --python-use-system-env --python-exit-code 1 --python "$STORY"
"""


@pytest.fixture(scope="session")
def gui_root():
    root = Path(os.environ.get("WORLDCUE_GUI_ROOT", "/var/tmp/worldcue-gui-root")).resolve()
    if sys.platform != "linux" or os.geteuid() != 0 or not (root / ".ready").exists():
        message = (
            f"window tests run as root on Linux, with Blender in {root}: "
            "make that with `sudo tools/make-gui-root`, or set WORLDCUE_GUI_ROOT"
        )
        pytest.fail(message, pytrace=False) if os.environ.get("CI") else pytest.skip(message)
    return root


@pytest.fixture
def run_story(gui_root, extension_zip):
    """A function that plays a story with the extension newly installed, and returns its outputs.

    `story` names a script in stories/, or is a script's path. Each file or folder in `inputs` is
    copied to `driver.INPUT` under its own name. What the story leaves in `driver.OUTPUT` is copied
    to build/gui/<story>/, with Blender's output as blender.log, even when it fails.

    With `real_input`, the driver's mouse and keys go through the X server and are not simulated.
    """

    def run(story, inputs=(), *, size=(1400, 900), timeout=600, real_input=False):
        script = story if isinstance(story, Path) else HERE / "stories" / f"{story}.py"
        results = RESULTS / script.stem
        with TemporaryDirectory(dir=gui_root / "var" / "tmp", prefix="story.") as folder:
            home = Path(folder)
            _furnish(home, extension_zip, script, inputs)
            failure = _play(gui_root, home, script.name, size, timeout, real_input)
            shutil.rmtree(results, ignore_errors=True)
            shutil.copytree(home / "output", results, dirs_exist_ok=True)
        log = (results / "blender.log").read_text(errors="replace")
        if any(complaint in log for complaint in COMPLAINTS):
            failure = "made Blender print an error"
        elif not failure and "STORY ENDED" not in log:
            failure = "did not reach its end"
        if failure:
            pytest.fail(f"{script.name} {failure}; see {results}\n{log[-6000:]}", pytrace=False)
        return results

    return run


def _furnish(home, extension_zip, script, inputs):
    for name in ("input", "output", "profile"):
        (home / name).mkdir()
    shutil.copyfile(extension_zip, home / "extension.zip")
    shutil.copytree(HERE / "stories", home / "stories")  # all, so that they can share steps
    for path in (
        script,
        HERE / "driver.py",
        HERE / "visitor.py",
        HERE / "xinput.py",
        HERE.parent / "support" / "staging.py",
    ):
        shutil.copy(path, home / "stories")
    for path in map(Path, inputs):
        copy = shutil.copytree if path.is_dir() else shutil.copyfile
        copy(path, home / "input" / path.name)


def _play(root, home, script, size, timeout, real_input):
    """Run Blender, and say what went wrong, if anything did."""
    inside = "/" / home.relative_to(root)
    environment = {
        "BLENDER_USER_RESOURCES": f"{inside}/profile",
        "HEIGHT": str(size[1]),
        "HOME": str(inside),
        "INPUT_OPTION": "" if real_input else "--enable-event-simulate",  # which ignores real input
        "LANG": "C.UTF-8",
        "LIBGL_ALWAYS_SOFTWARE": "1",
        "PATH": "/usr/bin:/bin",
        "PYTHONPATH": f"{inside}/stories",
        "PYTHONUNBUFFERED": "1",
        "STORY": f"{inside}/stories/{script}",
        "WIDTH": str(size[0]),
    }
    # In namespaces of its own, no process, mount or screen meets another run's or outlives this.
    isolated = ["unshare", "--net", "--pid", "--kill-child", "--mount-proc", "--root", root]
    with (home / "output" / "blender.log").open("w") as log:
        try:
            status = subprocess.run(
                [*isolated, "sh", "-ec", SESSION],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=timeout,
            ).returncode
        except subprocess.TimeoutExpired:
            return f"took more than {timeout} s"
    return f"ended with status {status}" if status else None
