"""Has Cycles measure the light at given points, with a small white face at each."""

import math
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ....world.space.transforms import Array
from ....world.steps import Step, Steps, spread
from ..reading.drawables import Drawable, MeshCopy
from ..scratch.scene import ScratchScene
from ..shading.sockets import output_of
from .circuits import Circuit
from .sky import SkyImages, as_world
from .unwrapping import FocusRegion

_BATCH = 160**2  # measurements between two chances to cancel
_MOST_BLOCKERS = 2000  # of one scattered mesh that cast shadows in the bake
# A circuit is measured this much too bright, so that the sky and all glow are lost beside it.
_OUTSHINING = 1e4


def passing_light(copy: MeshCopy) -> dict[int, Any]:
    """By slot, the user's materials that may let light through where their copies for glTF do not.

    A window pane often does so with a Light Path node.
    """

    def passes(material: Any) -> bool:
        surface = material and output_of(material)
        kinds = {source.node.type for source in surface.upstream()} if surface else set()
        return not kinds.isdisjoint(("BSDF_TRANSLUCENT", "LIGHT_PATH"))

    return {index: material for index, material in enumerate(copy.materials) if passes(material)}


class LightingScene:
    """The scratch scene, filled with all that never changes."""

    def __init__(
        self,
        scratch: ScratchScene,
        solid: list[Drawable],
        lamps: list[Drawable],
        sky: SkyImages,
        focus: FocusRegion,
    ) -> None:
        self.scratch, self.focus = scratch, focus
        scratch.clear()
        scratch.scene.world = as_world(scratch, sky.lighting)
        for drawable in solid:
            for matrix in drawable.in_world[:_MOST_BLOCKERS]:
                obj = scratch.place(drawable.content.mesh, matrix)
                obj.visible_shadow = drawable.content.source.visible_shadow
                for index, material in passing_light(drawable.content).items():
                    obj.material_slots[index].link = "OBJECT"
                    obj.material_slots[index].material = material
        self.lamps = self._place((lamp.content.data, lamp) for lamp in lamps)
        for toward, light, angle in sky.suns:
            sun: Any = scratch.keep(bpy.data.lights.new("Worldcue", "SUN"))
            sun.color, sun.energy, sun.angle = light / light.max(), light.max(), angle
            turn = Vector(toward.tolist()).to_track_quat("Z", "Y")
            self.lamps.append(scratch.place(sun, np.array(turn.to_matrix().to_4x4())))
        self.white = scratch.with_nodes(bpy.data.materials)
        tree, output = self.white.node_tree, self.white.node_tree.get_output_node("ALL")
        tree.links.new(tree.nodes.new("ShaderNodeBsdfDiffuse").outputs[0], output.inputs[0])

    def _place(self, lights: Iterable[tuple[Any, Drawable]]) -> list[Any]:
        return [
            self.scratch.place(self.scratch.copy(light), matrix)
            for light, drawable in lights
            for matrix in drawable.in_world
        ]

    def measure(
        self,
        circuit: Circuit | None,
        points: Array,
        normals: Array,
        samples: int,
        span: tuple[float, float],
    ) -> Steps[Array]:
        """What a white surface would look like at each point, without the lamps' direct light.

        The light is that of the circuit alone, or else that of all that never changes.
        """
        lamps, gain = self.lamps, 1.0
        passes = [{"INDIRECT"}, {"DIRECT"}] if lamps else [{"DIRECT", "INDIRECT"}]
        if circuit:
            lamps = self._place(zip(circuit.lights, circuit.lamps, strict=True))
            passes, gain = [{"INDIRECT"}], _OUTSHINING
            for lamp in lamps:
                lamp.data.energy *= gain
        light = np.zeros((len(points), 3), np.float32)
        for start, fraction in spread(range(0, len(light), _BATCH), *span):
            yield Step("Baking light", fraction)
            batch = slice(start, start + _BATCH)
            obj, side = self._faces(points[batch], normals[batch])
            for wanted in passes:
                for lamp in lamps:
                    lamp.hide_render = "DIRECT" in wanted
                pixels = self.scratch.bake(
                    obj, "DIFFUSE", (side, side), samples, gain, pass_filter=wanted
                )
                light[batch] += pixels.reshape(-1, 4)[: len(light[batch]), :3] / gain
            self.scratch.scene.collection.objects.unlink(obj)
        for lamp in lamps:
            lamp.hide_render = True
        return np.nan_to_num(light, posinf=0).astype(np.float32)

    def _faces(self, points: Array, normals: Array) -> tuple[Any, int]:
        """An object that no light meets, with a face for each pixel of a square image."""
        side, square = math.ceil(math.sqrt(len(points))), np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        size = (self.focus.radius * 2e-4 + np.abs(points).max(axis=1) * 2e-5)[:, None]
        first = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
        axes = np.stack([first, np.cross(normals, first)], axis=1) * size[:, None]
        corners = (points + normals * size)[:, None] + (square - 0.5) @ axes
        pixels = np.stack(np.divmod(np.arange(len(points)), side)[::-1], axis=1)
        uvs = (pixels[:, None] + square) / side
        obj = self.scratch.quads(corners.reshape(-1, 3), uvs.reshape(-1, 2), self.white)
        obj.visible_diffuse = obj.visible_glossy = obj.visible_transmission = False
        obj.visible_shadow = False
        return obj, side
