"""Runs stories in a real Blender window, in the root folder that tools/make-gui-root makes."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
GUI = HERE.parent / "gui"
GUI_ROOT = Path(os.environ.get("WORLDCUE_GUI_ROOT", "/var/tmp/worldcue-gui-root")).resolve()

# Python prints these for an error that Blender swallows, as in a panel's draw or in a handler.
# Blender itself prints the last two for a panel that names a missing property or operator.
COMPLAINTS = ("Traceback (most recent call last)", "property not found", "unknown operator")

INSTALL = """
blender --command extension install-file -r user_default --enable extension.zip
blender --background -noaudio --python-exit-code 1 --python-expr '
import bpy
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bpy.context.preferences.system.viewport_aa = "FXAA"
bpy.ops.wm.save_userpref()'
python3 -m compileall -q profile
"""
PLAY = """
xvfb-run -a -s "-screen 0 ${WIDTH}x${HEIGHT}x24 -nolisten tcp" \
    blender $INPUT_OPTION -noaudio --window-geometry 0 0 "$WIDTH" "$HEIGHT" \
    --python-use-system-env --python-exit-code 1 --python "$STORY"
"""


@contextmanager
def installed(extension_zip):
    """A clean profile with the zip installed, of which each story gets a copy."""
    with _home() as home:
        shutil.copyfile(extension_zip, home / "extension.zip")
        (home / "profile").mkdir()
        if failure := _run(INSTALL, home, {}, timeout=300):
            raise RuntimeError(f"Installing {failure}\n{_log_in(home / 'output')}")
        yield home / "profile"


def play(profile, script, results, inputs=(), *, size=(1400, 900), timeout=600, real_input=False):
    """Play a story, and say what went wrong, if anything did.

    Each file or folder in `inputs` is copied to `driver.INPUT` under its own name. What the story
    leaves in `driver.OUTPUT` is copied to `results`, with Blender's output as blender.log.
    With `real_input`, the driver's mouse and keys go through the X server and are not simulated.
    """
    with _home() as home:
        shutil.copytree(profile, home / "profile")
        _furnish(home, script, inputs)
        settings = {
            "WIDTH": str(size[0]),
            "HEIGHT": str(size[1]),
            "INPUT_OPTION": "" if real_input else "--enable-event-simulate",  # ignores real input
            "STORY": f"{_inside(home)}/stories/{script.name}",
        }
        failure = _run(PLAY, home, settings, timeout)
        shutil.rmtree(results, ignore_errors=True)
        shutil.copytree(home / "output", results, dirs_exist_ok=True)
    log = _log_in(results)
    if any(complaint in log for complaint in COMPLAINTS):
        failure = "made Blender print an error"
    elif not failure and "STORY ENDED" not in log:
        failure = "did not reach its end"
    return failure and f"{script.name} {failure}; see {results}\n{log[-6000:]}"


@contextmanager
def _home():
    with TemporaryDirectory(dir=GUI_ROOT / "var" / "tmp", prefix="story.") as folder:
        for name in ("input", "output"):
            Path(folder, name).mkdir()
        yield Path(folder)


def _inside(path):
    return str("/" / path.relative_to(GUI_ROOT))


def _log_in(folder):
    return (folder / "blender.log").read_text(errors="replace")


def _furnish(home, script, inputs):
    shutil.copytree(GUI / "stories", home / "stories")  # all, so that they can share steps
    for path in (
        script,
        GUI / "driver.py",
        GUI / "visitor.py",
        GUI / "xinput.py",
        HERE / "staging.py",
    ):
        shutil.copy(path, home / "stories")
    for path in map(Path, inputs):
        copy = shutil.copytree if path.is_dir() else shutil.copyfile
        copy(path, home / "input" / path.name)


def _run(commands, home, settings, timeout):
    environment = settings | {
        "BLENDER_USER_RESOURCES": f"{_inside(home)}/profile",
        "HOME": _inside(home),
        "LANG": "C.UTF-8",
        "LIBGL_ALWAYS_SOFTWARE": "1",
        # Shared by all stories: without a graphics card, compiling is much of their time.
        "MESA_SHADER_CACHE_DIR": "/var/tmp/shaders",
        "PATH": "/usr/bin:/bin",
        "PYTHONPATH": f"{_inside(home)}/stories",
        "PYTHONUNBUFFERED": "1",
    }
    # In namespaces of its own, no process, mount or screen meets another run's or outlives this.
    isolated = ["unshare", "--net", "--pid", "--kill-child", "--mount-proc", "--root", GUI_ROOT]
    with (home / "output" / "blender.log").open("w") as log:
        try:
            status = subprocess.run(
                [*isolated, "sh", "-ec", f'mount -t tmpfs tmpfs /tmp\ncd "$HOME"\n{commands}'],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=timeout,
            ).returncode
        except subprocess.TimeoutExpired:
            return f"took more than {timeout} s"
    return f"ended with status {status}" if status else None
