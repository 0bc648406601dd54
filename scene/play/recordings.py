"""Input files as the scene's last run."""

from pathlib import Path
from typing import Any

from ...io.inputs import read_inputs
from ...world.diagnostics import Report
from ...world.inputs import ticks
from ...world.passes.receivers import runnable
from ..bake.removal import without_bake
from ..exchange.instances import with_real_instances
from ..logic.checking import sketch
from ..logic.reading import read_logic
from .current import CURRENT, Record

_AFTERMATH = 3.0  # seconds that are left for the last input to have its effect


def open_recording(context: Any, path: Path, report: Report) -> None:
    scene = context.scene
    with without_bake(context), with_real_instances(context):
        logic = read_logic(scene, list(scene.objects), report)
        world = runnable(sketch(scene, logic), report)
    entries = read_inputs(path, world, report)
    last = max((entry.tick for entry in entries), default=0) + ticks(_AFTERMATH)
    CURRENT.last = Record(scene.name, entries, end=last, moment=last)
