"""How far each published page is from Cycles: `look.py [--bake] [--pictures DIR] [NAME ...]`.

The error is the mean difference of red, green and blue, out of 255. It needs Chromium.
"""

import argparse
import hashlib
import inspect
import shutil
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from playwright.sync_api import sync_playwright

import worldcue

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))
import gallery
from comparing import FLAGS, page_picture, pixels_in, render, save_picture

SIZE = (240, 150)
CACHE = Path(tempfile.gettempdir(), "worldcue-gallery")


def compare(name, browser, bakes):
    """The error, the seconds and bytes that publishing took, and both pictures."""
    bpy.ops.wm.read_homefile(use_empty=True)
    gallery.SCENES[name]()
    page = CACHE / f"{name}.html"
    began = time.perf_counter()
    bpy.ops.worldcue.export_web(filepath=str(page), bake_light=bakes)
    seconds = time.perf_counter() - began
    source = inspect.getsource(gallery.SCENES[name]) + bpy.app.version_string
    reference = CACHE / f"{name}-{hashlib.sha256(source.encode()).hexdigest()[:8]}.png"
    if not reference.exists():
        render(reference, SIZE, samples=64)
    wanted, shown = pixels_in(reference), page_picture(browser, page, SIZE)
    return np.abs(wanted - shown).mean(), seconds, page.stat().st_size, np.hstack([wanted, shown])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(gallery.SCENES))
    parser.add_argument("--bake", action="store_true", help="with Bake Light")
    parser.add_argument("--pictures", type=Path, help="a folder for the pictures, side by side")
    call = parser.parse_args()
    CACHE.mkdir(exist_ok=True)
    worldcue.register()
    rows = ["| Scene | Error | Seconds | MB |", "| --- | --- | --- | --- |"]
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=FLAGS
            )
            for name in call.names:
                error, seconds, size, both = compare(name, browser, call.bake)
                rows.append(f"| {name} | {error:.1f} | {seconds:.1f} | {size / 1e6:.2f} |")
                if call.pictures:
                    save_picture(both, call.pictures / f"{name}{'-baked' * call.bake}.jpg")
    finally:
        print("\n".join(rows))
        worldcue.unregister()  # or the module hangs or crashes at exit


if __name__ == "__main__":
    main()
