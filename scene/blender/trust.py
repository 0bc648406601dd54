"""Whether Blender lets the open file's scripts run."""

import re
import struct
import sys
from contextlib import suppress
from fnmatch import fnmatch
from os.path import normcase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy

from ...world.diagnostics import Report
from ...world.model import World
from ...world.passes.receivers import warn_of_untrusted

_SCRIPTS_ALLOWED = 1 << 13  # G_FLAG_SCRIPT_AUTOEXEC in Blender's source
# The chunk of a .blend that holds Blender's global flags. Its head grew by 8 bytes in 5.0.
_GLOBAL_FLAGS = re.compile(
    rb"BLENDER(?:-v\d{3}GLOB.{20}|17-01v\d{4}GLOB.{28})[ \d]{4}.{48}(.{4})", re.DOTALL
)


def may_run_receivers(world: World, report: Report) -> bool:
    """Warns of each Python receiver that may not. Without any, Blender is not asked."""
    refusals = Report()
    warn_of_untrusted(world, "open it with Trusted Source ticked", refusals)
    if refusals.warnings and is_trusted():
        return True
    report.extend(refusals.diagnostics)
    return False


def is_trusted() -> bool:
    """Blender's own decision, which follows Trusted Source, the preferences, `-y` and `-Y`."""
    if _is_in_excluded_folder():
        return False
    allowed = getattr(bpy.app, "autoexec", None)  # only the newest versions say
    if allowed is None:
        allowed = _saved_flag()
    if allowed is None:
        allowed = not bpy.app.background and _runs_a_driver()
    return allowed


def _is_in_excluded_folder() -> bool:
    """Blender checks excluded folders only on opening a file, which may have moved since."""
    preferences: Any = bpy.context.preferences
    arguments = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    forced = bpy.app.binary_path and {"-y", "--enable-autoexec"} & set(arguments)
    if forced or not (bpy.data.filepath and preferences.filepaths.use_scripts_auto_execute):
        return False
    folder = normcase(f"{Path(bpy.data.filepath).parent}/")  # with its last slash, as in Blender
    return any(
        fnmatch(folder, found.path) if found.use_glob else folder.startswith(normcase(found.path))
        for found in preferences.autoexec_paths
        if found.path
    )


def _saved_flag() -> bool | None:
    """Blender writes its decision into every .blend, so this writes a small one and reads it."""
    filler = bpy.data.texts.new("Worldcue")  # 4.2 crashes if it has nothing to write
    try:
        with suppress(OSError), TemporaryDirectory() as folder:
            file = Path(folder, "flags.blend")
            bpy.data.libraries.write(str(file), {filler}, compress=False)
            if found := _GLOBAL_FLAGS.match(file.read_bytes()):
                return bool(struct.unpack("<I", found[1])[0] & _SCRIPTS_ALLOWED)
        return None
    finally:
        bpy.data.texts.remove(filler)


def _runs_a_driver() -> bool:
    """If Blender refuses, it asks the user whether to allow scripts, as for any blocked driver."""
    scene: Any = bpy.data.scenes.new("Worldcue")
    try:
        scene["allowed"] = 0.0
        driver = scene.driver_add('["allowed"]').driver
        driver.expression = "bpy.app.version[0]  # for Worldcue's Python receivers"
        scene.frame_set(1)
        return bool(scene.evaluated_get(scene.view_layers[0].depsgraph)["allowed"])
    finally:
        bpy.data.scenes.remove(scene)
