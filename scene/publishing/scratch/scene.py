"""A temporary scene, in which copies of the user's things are baked and exported."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import addon_utils
import bpy
import numpy as np
from bpy.types import ID, Scene
from mathutils import Matrix
from numpy.typing import NDArray

from ....world.diagnostics import OutputError
from ....world.space.transforms import Array
from ...blender.journal import Journal

Pixels = NDArray[np.float32]  # rows from the bottom up, columns, channels
Block = TypeVar("Block", bound=ID)
_FOLLOWED = (
    *("device", "max_bounces", "diffuse_bounces", "sample_clamp_indirect"),
    *("caustics_reflective", "caustics_refractive"),
)


class ScratchScene:
    """Whatever it makes goes when `journal` is restored."""

    def __init__(self, like: Scene, journal: Journal, folder: Path) -> None:
        self.journal, self.folder = journal, folder
        self.scene: Any = self.keep(bpy.data.scenes.new("Worldcue"))
        self.scene.frame_current = like.frame_current
        self._like: Any = like

    def keep(self, block: Block) -> Block:
        self.journal.created.append(block)
        return block

    def copy(self, block: Any) -> Any:
        """A copy that stays as the block is now."""
        copy = self.keep(block.copy())
        for part in filter(None, (copy, getattr(copy, "node_tree", None))):
            part.animation_data_clear()
        return copy

    def with_nodes(self, blocks: Any) -> Any:
        """A new material or world, with Blender's usual nodes."""
        block = self.keep(blocks.new("Worldcue"))
        if bpy.app.version < (5, 0):
            block.use_nodes = True
        return block

    def place(self, data: Any, matrix: Array | None = None) -> Any:
        obj = self.keep(bpy.data.objects.new("Worldcue", data))
        if matrix is not None:
            obj.matrix_world = Matrix(matrix.tolist())
        self.scene.collection.objects.link(obj)
        return obj

    def clear(self) -> None:
        """Put a new scene in place of the old, which is quicker than taking its objects out."""
        self.scene = self.keep(bpy.data.scenes.new("Worldcue"))
        self.scene.frame_current = self._like.frame_current

    def quads(self, corners: Array, uvs: Array, material: Any) -> Any:
        """An object of separate faces, from four rows of each array for each."""
        mesh: Any = self.keep(bpy.data.meshes.new("Worldcue"))
        count = len(corners)
        mesh.vertices.add(count)
        mesh.loops.add(count)
        mesh.polygons.add(count // 4)
        mesh.vertices.foreach_set("co", corners.astype(np.float32).ravel())
        mesh.loops.foreach_set("vertex_index", np.arange(count, dtype=np.int32))
        mesh.polygons.foreach_set("loop_start", np.arange(0, count, 4, dtype=np.int32))
        mesh.update(calc_edges=True)
        mesh.uv_layers.new().uv.foreach_set("vector", uvs.astype(np.float32).ravel())
        mesh.materials.append(material)
        return self.place(mesh)

    def bake(
        self,
        obj: Any,
        kind: str,
        size: tuple[int, int],
        samples: int = 1,
        gain: float = 1,
        **options: Any,
    ) -> Pixels:
        """Has Cycles fill an image by the object's active UV map. Alpha is 0 where it did not.

        The object's materials get a node, so they must be copies. `gain` says how much
        brighter the scene has been made, for the limit on stray bright samples.
        """
        self.enable("cycles")
        self.scene.render.engine = "CYCLES"
        cycles = self.scene.cycles
        cycles.samples, cycles.use_denoising, cycles.use_adaptive_sampling = samples, False, False
        for name, value in self.cycles_settings().items():
            setattr(cycles, name, value)
        cycles.sample_clamp_indirect *= gain
        image: Any = bpy.data.images.new("Worldcue", *size, alpha=True, float_buffer=True)
        try:
            image.colorspace_settings.is_data = True
            for material in set(obj.data.materials):
                node = material.node_tree.nodes.new("ShaderNodeTexImage")
                node.image, material.node_tree.nodes.active = image, node
            options = {"margin": 0, "margin_type": "EXTEND", "use_clear": True} | options
            self.run(bpy.ops.object.bake, obj, type=kind, **options)
            return pixels_of(image)
        finally:
            bpy.data.images.remove(image)

    def cycles_settings(self) -> dict[str, Any]:
        """Those of the user's that a bake follows."""
        self.enable("cycles")
        return {name: cycles_setting(self._like, name) for name in _FOLLOWED}

    def run(self, operator: Any, obj: Any = None, **options: Any) -> None:
        """Call one of Blender's operators on this scene."""
        context: Any = bpy.context
        layer, objects = self.scene.view_layers[0], [obj] if obj else []
        window = context.window or context.window_manager.windows[0]
        shown = window.scene, window.view_layer
        try:
            with (
                context.temp_override(
                    **({} if context.window else {"window": window}),
                    scene=self.scene,
                    view_layer=layer,
                    active_object=obj,
                    object=obj,
                    selected_objects=objects,
                    selected_editable_objects=objects,
                ),
                redirect_stdout(io.StringIO()),
            ):
                layer.update()
                operator(**options)
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1].removeprefix("Error: ")
            raise OutputError(f"Blender's {operator.idname_py()} failed: {cause}") from error
        finally:
            if window.scene != shown[0]:  # the glTF exporter turns the window to its scene
                window.scene, window.view_layer = shown

    def enable(self, addon: str) -> None:
        """One of the add-ons that come with Blender, for as long as this scene lasts."""
        preferences: Any = bpy.context.preferences
        if addon in preferences.addons:
            return
        was_dirty = preferences.is_dirty
        self.journal.defer(lambda: setattr(preferences, "is_dirty", was_dirty))
        addon_utils.enable(addon, default_set=True)
        if not addon_utils.check(addon)[1]:
            raise OutputError(f"publishing needs Blender's own add-on {addon}, which is missing")
        self.journal.defer(lambda: addon_utils.disable(addon, default_set=True))


def cycles_setting(block: Any, name: str) -> Any:
    """Merely reading `block.cycles` would add that key to the user's block."""
    if block.is_property_set("cycles", ghost=False):
        return getattr(block.cycles, name)
    return block.bl_rna.properties["cycles"].fixed_type.properties[name].default


def pixels_of(image: Any) -> Pixels:
    width, height = image.size
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


@contextmanager
def open_scratch_scene(scene: Scene) -> Iterator[ScratchScene]:
    journal = Journal()
    try:
        journal.note_animated()
        with TemporaryDirectory(prefix="worldcue-") as folder:
            yield ScratchScene(scene, journal, Path(folder))
    finally:
        journal.restore()
