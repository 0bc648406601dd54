"""Prints each benchmark as a ratio to its peer in the same run: `run.py [NAME ...]`."""

import sys
from importlib import import_module
from pathlib import Path

import bpy

import worldcue

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))

NAMES = (
    "playback",
    "window_frames",
    "page_frames",
    "rewinding",
    "logic_map",
    "ogre_import",
    "scenegraph_import",
    "scenegraph_export",
    "publishing",
    "scaling_imports",
    "scaling_exports",
    "scaling_runs",
    "solving",
)


def main():
    print(f"Blender {bpy.app.version_string}\n\n| Work | Against | Ours | Theirs | Ratio |")
    print("| --- | --- | --- | --- | --- |")
    worldcue.register()
    try:
        for name in sys.argv[1:] or NAMES:
            for work, peer, ours, theirs in import_module(name).measure():
                print(
                    f"| {work} | {peer} | {ours:.3g} | {theirs:.3g} | {ours / theirs:.3g} |",
                    flush=True,
                )
    finally:
        worldcue.unregister()  # or the module hangs or crashes at exit


if __name__ == "__main__":
    main()
