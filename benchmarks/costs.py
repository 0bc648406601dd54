"""Time and peak memory at ten times the size. Memory is what Python and numpy allocate."""

import gc
import time
import tracemalloc
from functools import partial

import bpy

ROUNDS = 3


def cpu_seconds(work, prepare):
    prepare()
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def cost(work, prepare=lambda: None):
    seconds = min(cpu_seconds(work, prepare) for _ in range(ROUNDS))
    prepare()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def tenfold(costs, count):
    """Rows for each work of which `costs(count)` has the cost, by name."""
    small, large = costs(count), costs(10 * count)
    for work in small:
        yield f"{work}: CPU seconds", "a tenth of the size", large[work][0], small[work][0]
        yield f"{work}: peak MB", "a tenth of the size", large[work][1], small[work][1]


def saved(folder):
    """A function that opens the file as it is now.

    Without a window, Blender keeps a notice of each change until then, and looks through them all
    for each block that is removed.
    """
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(folder / "scene.blend")))
    return partial(_open, path)


def _open(path):
    bpy.ops.wm.open_mainfile(filepath=path)
    bpy.context.view_layer.update()
