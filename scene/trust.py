"""Whether the user lets the open file's scripts run. Blender has no call that says so."""

import sys
from fnmatch import fnmatch
from typing import Any

import bpy


def is_trusted() -> bool:
    """By Auto Run Python Scripts, its excluded folders, and Blender's own command-line switches."""
    preferences: Any = bpy.context.preferences
    arguments = set(sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv)
    if bpy.app.autoexec_fail or {"-Y", "--disable-autoexec"} & arguments:
        return False
    if bpy.app.binary_path and {"-y", "--enable-autoexec"} & arguments:
        return True
    file = bpy.data.filepath
    return bool(preferences.filepaths.use_scripts_auto_execute) and not any(
        fnmatch(file, excluded.path) if excluded.use_glob else file.startswith(excluded.path)
        for excluded in preferences.autoexec_paths
        if excluded.path
    )
