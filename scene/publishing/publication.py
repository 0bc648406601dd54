"""Reads a scene for a web page: the world that is played, and the picture that is drawn."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Context

from ...io.gltf.compression import compressed, simplify, uncompressed
from ...io.gltf.document import Json
from ...io.gltf.editable import EditableGlb
from ...io.web.picture import Picture
from ...world.diagnostics import Report
from ...world.model import World
from ...world.steps import Step, Steps, spread, within
from ..bake.removal import without_bake
from ..blender.units import metres_per_unit
from ..exchange.instances import with_real_instances
from ..exchange.played import played_actions
from ..exchange.tracks import read_animated_scene
from ..logic.reading import read_logic
from ..looks.sockets import read_look
from ..objects.bullet_settings import warn_of_bullet_settings
from ..objects.reading import Purpose
from ..scenegraph.display import warn_of_missing_geometry
from ..stored.access import stored
from .baking.circuits import as_circuits
from .baking.lightmap import bake_light
from .baking.materials import MaterialBaker
from .baking.sky import read_sky, sky_settings
from .baking.unwrapping import FocusRegion
from .baking.view_transform import view_table
from .differences import list_differences
from .reading.cameras import lens_settings
from .reading.drawables import Drawable, DrawableReader, MeshCopy
from .reading.letters import read_letters
from .reading.motion import Animated, AnimatedBlock, SampledMotion, sample_motion
from .reading.outfits import read_outfits
from .reading.page_nodes import PageNode, lineage, read_page_nodes
from .reading.scene_copy import SceneCopy
from .reading.tracking import read_tracking
from .scratch.scene import ScratchScene, open_scratch_scene
from .shading.shaders import factors
from .sizes import PartSize, part_sizes, sound_sizes
from .writing.animations import add_animations
from .writing.exporter import (
    export_meshes,
    finish_materials,
    keep_worn_faces,
    replace_webp,
    shrink_images,
)
from .writing.nodes import GltfNodeWriter

_DRAFT_SKY_SIDE, _SKY_PIXELS = 64, 1024 * 512


@dataclass(frozen=True)
class PageOptions:
    selected_only: bool = False
    texture_limit: int = 2048  # pixels along a side
    bake_light: bool = False
    is_draft: bool = False  # bakes nothing, to tell sizes and differences quickly
    is_for_viewers: bool = False  # for other people's, which may decode less than a page


class Publication(NamedTuple):
    world: World
    picture: Picture
    sizes: list[PartSize]


def publish(context: Context, options: PageOptions, report: Report) -> Steps[Publication]:
    """The scene is changed between steps, and is as it was once they end, fail or are closed."""
    scene = context.scene
    assert scene is not None
    with without_bake(context), with_real_instances(context):
        objects = (context.selected_objects if options.selected_only else scene.objects) or ()
        warn_of_missing_geometry(list(objects), report)
        warn_of_bullet_settings(scene, report)
        reading = read_animated_scene(context, report, options.selected_only, Purpose.PLAY)
        world = yield from within(0, 0.15, reading)
        logic = read_logic(scene, list(scene.objects), Report())
        page_nodes = read_page_nodes(context, world, logic)
        with open_scratch_scene(scene) as scratch:
            maker = _PictureMaker(scratch, scene, options, page_nodes, report)
            picture = yield from within(0.15, 1, maker.make(world, logic.materials))
            return Publication(world, picture, maker.sizes + sound_sizes(world))


@dataclass
class _PictureMaker:
    """Reads, bakes and writes, in that order."""

    scratch: ScratchScene
    scene: Any
    options: PageOptions
    page_nodes: list[PageNode]
    report: Report
    settings: Json = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    sizes: list[PartSize] = field(default_factory=list)

    @property
    def unit(self) -> float:
        return metres_per_unit(self.scene)

    def make(self, world: World, wardrobe: dict[str, Any]) -> Steps[Picture]:
        """`wardrobe` has the materials that `Dress` names."""
        scratch, nodes, report = self.scratch, self.page_nodes, self.report
        looks = {n.node.name: read_look(n.obj) for n in nodes if n.obj and n.is_restyled}
        self._read_settings()
        scene_copy = SceneCopy(scratch, self.scene, {n.obj: None for n in nodes if n.is_drawn})
        played = played_actions(world, self.scene, scratch.journal)
        motion = yield from sample_motion(scene_copy, nodes, played, self.unit, report)
        yield Step("Reading meshes", 0.1)
        reader = DrawableReader(scratch, scene_copy, motion, report)
        drawables = yield from within(0.1, 0.12, reader.read(nodes))
        boxes = [mesh.boxes() for mesh in _meshes(drawables) if mesh.owner.is_there]
        focus = FocusRegion.of(np.concatenate(boxes or [np.zeros((0, 2, 3))]))
        self.settings["focus"] = [*(focus.middle * self.unit).tolist(), focus.radius * self.unit]

        baker = MaterialBaker(scratch, focus, self.options.texture_limit, self.options.is_draft)
        yield from _bake_materials(baker, drawables, 0.12, self._materials_end)
        layers = yield from self._bake_sky_and_light(drawables, motion, focus)
        # What is not seen at first has no part in the baked light, but an outfit gets its lightmap.
        letters = list(read_letters(scratch, world, nodes, report))
        outfits = list(read_outfits(scratch, world, drawables + letters, wardrobe))
        yield from _bake_materials(baker, letters + outfits, 0.9, 0.9)
        drawables += letters + outfits
        bakes_light = self.options.bake_light
        list_differences(self.scene, nodes, drawables, motion, played, bakes_light, report)
        self.files["view"] = view_table(scratch, scene_copy.scene)

        yield Step("Writing meshes", 0.9)
        glb = self._write(drawables, layers, baker, motion, scene_copy)
        yield Step("Compressing", 0.95)
        sides = shrink_images(scratch, glb, self.options.texture_limit)
        simplify(glb, keeps_normals=self.options.is_for_viewers)
        lacks_sky = self.options.is_draft and "sky" in self.files
        pending = baker.skipped_pixels | ({"World": _SKY_PIXELS} if lacks_sky else {})
        self.sizes = part_sizes(glb, sides, pending)
        if self.options.is_for_viewers:
            replace_webp(scratch, glb)
        packed = uncompressed(glb) if self.options.is_for_viewers else compressed(glb)
        return Picture(packed, self.settings, self.files, looks)

    def _read_settings(self) -> None:
        scene = self.scene
        cameras = {
            n.number: n.obj.data for n in self.page_nodes if n.obj and n.obj.type == "CAMERA"
        }
        self.settings |= {
            "camera": scene.camera.name if scene.camera else "",
            "mode": stored(scene).play.mode,
            "exposure": 2**scene.view_settings.exposure,
            "lenses": {n: lens_settings(c, scene.render, self.unit) for n, c in cameras.items()},
            "aims": read_tracking(self.page_nodes, self.report),
        }

    @property
    def _materials_end(self) -> float:
        """As a fraction of all the work."""
        return 0.4 if self.options.bake_light else 0.8

    def _bake_sky_and_light(
        self, drawables: list[Drawable], motion: SampledMotion, focus: FocusRegion
    ) -> Steps[dict[Drawable, int]]:
        """Returns the layer of the bake that has each drawable's light: 0, or its circuit's."""
        scratch, is_draft = self.scratch, self.options.is_draft
        limit = _DRAFT_SKY_SIDE if is_draft else self.options.texture_limit
        yield Step("Baking the world", self._materials_end)
        sky = read_sky(scratch, self.scene.world, limit, self.report)
        self.settings["sky"] = sky_settings(scratch, sky, self.files)
        if is_draft or not self.options.bake_light:
            return {}
        fixed = [found for found in drawables if _never_changes(found, motion)]
        layers = dict.fromkeys(fixed, 0)
        lamps = (found for found in drawables if not isinstance(found.content, MeshCopy))
        circuits = as_circuits(
            scratch, [m for m in lamps if m.owner.is_in_place and m not in layers]
        )
        baking = bake_light(scratch, drawables, fixed, circuits, sky, focus, self.unit, limit)
        self.settings["light"], self.files["light"] = yield from baking
        return layers | {m: n for n, circuit in enumerate(circuits, 1) for m in circuit.lamps}

    def _write(
        self,
        drawables: list[Drawable],
        layers: dict[Drawable, int],
        baker: MaterialBaker,
        motion: SampledMotion,
        scene_copy: SceneCopy,
    ) -> EditableGlb:
        copies = list(dict.fromkeys(mesh.content for mesh in _meshes(drawables)))
        glb, exported = export_meshes(self.scratch, copies, scene_copy.update())
        materials = finish_materials(glb, baker.prepared, self.scene.render.engine != "CYCLES")
        keep_worn_faces(glb, exported, materials)
        writer = GltfNodeWriter(glb, motion, self.unit)
        for page_node in (found for found in self.page_nodes if found.node.name):
            writer.node(page_node)
        for drawable in drawables:
            if not isinstance(drawable.content, MeshCopy):
                writer.add_light(drawable, layers.get(drawable))
            elif drawable.content in exported:
                rig = _rig_of(drawable, self.page_nodes)
                writer.add_mesh(drawable, exported[drawable.content], rig)
        add_animations(writer, materials)
        return glb


def _bake_materials(
    baker: MaterialBaker, drawables: list[Drawable], start: float, end: float
) -> Steps[None]:
    places = {mesh.content: mesh.in_world[0] for mesh in _meshes(drawables)}
    for copy, fraction in spread(list(places), start, end):
        bakes = any(plan.varying or plan.bumps for plan in baker.plans(copy))
        label = f"Baking the materials of {copy.name}" if bakes else "Copying materials"
        yield Step(label, fraction)
        baker.assign_copies(copy, places[copy])


def _meshes(drawables: list[Drawable]) -> Iterator[Drawable]:
    return (drawable for drawable in drawables if isinstance(drawable.content, MeshCopy))


def _never_changes(drawable: Drawable, motion: SampledMotion) -> bool:
    """As far as a bake of light is concerned."""
    content, owner = drawable.content, drawable.owner
    if not isinstance(content, MeshCopy):
        is_animated = AnimatedBlock(Animated.LIGHT, content) in motion.rows
        return owner.is_still and not (owner.is_restyled or is_animated)
    # A bake would keep the light of a glow that has gone out.
    is_changed = owner.is_restyled or owner.is_dressed
    may_go_out = any(
        (is_changed or AnimatedBlock(Animated.MATERIAL, material) in motion.rows)
        and factors(material).glow.any()
        for material in filter(None, content.materials)
    )
    return owner.is_still and not (content.rig or content.keys or may_go_out)


def _rig_of(drawable: Drawable, page_nodes: list[PageNode]) -> PageNode | None:
    """A rig in an instanced collection has many nodes. This is the nearest."""
    if drawable.content.rig is None:
        return None
    above = set(lineage(drawable.owner))
    rigs = (page_node for page_node in page_nodes if page_node.obj == drawable.content.rig)
    return max(rigs, key=lambda rig: len(above.intersection(lineage(rig))), default=None)
