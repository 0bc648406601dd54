"""Converts a world between Blender's units and axes and its own."""

import math
from dataclasses import replace

from bpy.types import Scene

from ...world.diagnostics import Location, Report
from ...world.model import World
from ...world.nodes import walk
from ...world.passes.mirroring import with_mirrors_swapped
from ...world.passes.units import relit, rescaled
from ..blender.units import metres_per_unit


def from_blender(world: World, scene: Scene, report: Report, for_play: bool) -> World:
    """A flat world that was read off the scene, as every format and the engine mean it.

    Play writes a light's power straight back to Blender, so there it stays in Blender's terms.
    """
    unit = metres_per_unit(scene)
    falls = unit != 1 and any(n.body and n.body.mass is not None for n, _ in walk(world.nodes))
    if falls and world.gravity is None:
        world = replace(world, gravity=world.pull)
        pull = math.hypot(*world.pull) * unit
        message = (
            f"Blender's gravity does not follow Unit Scale: it is {pull:g} m/s² here, "
            "for the avatar too; set it in Scene > Gravity"
        )
        report.warn(message, Location(scene.name))
    world = rescaled(with_mirrors_swapped(world), unit)
    return world if for_play else relit(world, unit)


def to_blender(world: World, scene: Scene) -> World:
    """A flat, z-up world in the scene's terms."""
    factor = 1 / metres_per_unit(scene)
    return relit(rescaled(with_mirrors_swapped(world), factor), factor)
