"""Reads a scene for a web page: the world that is played, and the picture that is drawn."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Context

from ...io.gltf.compression import compressed, simplify
from ...io.gltf.document import Json
from ...io.web.picture import Picture
from ...world.diagnostics import Report
from ...world.model import World
from ..bake.removal import without_bake
from ..blender.units import metres_per_unit
from ..exchange.played import played_actions
from ..exchange.tracks import read_animated_scene
from ..looks.sockets import read_look
from ..objects.bullet_settings import warn_of_bullet_settings
from ..objects.reading import Purpose
from ..scenegraph.display import warn_of_missing_geometry
from ..stored.access import stored
from .baking.lightmap import bake_light
from .baking.materials import MaterialBaker
from .baking.sky import read_sky, sky_settings
from .baking.unwrapping import FocusRegion
from .baking.view_transform import view_table
from .differences import list_differences
from .reading.cameras import lens_settings
from .reading.drawables import Drawable, DrawableReader, MeshCopy
from .reading.motion import Animated, AnimatedBlock, SampledMotion, sample_motion
from .reading.page_nodes import PageNode, lineage, read_page_nodes
from .reading.scene_copy import SceneCopy
from .reading.tracking import read_tracking
from .scratch.scene import ScratchScene, open_scratch_scene
from .shading.shaders import factors
from .sizes import PartSize, part_sizes, sound_sizes
from .steps import Step, Steps, spread
from .writing.animations import add_animations
from .writing.exporter import export_meshes, finish_materials, shrink_images
from .writing.nodes import GltfNodeWriter


@dataclass(frozen=True)
class PageOptions:
    selected_only: bool = False
    texture_limit: int = 2048  # pixels along a side
    bake_light: bool = False
    is_draft: bool = False  # bakes nothing, to tell sizes and differences quickly


class Publication(NamedTuple):
    world: World
    picture: Picture
    sizes: list[PartSize]


def publish(context: Context, options: PageOptions, report: Report) -> Steps[Publication]:
    """The scene is changed between steps, and is as it was once they end, fail or are closed."""
    scene = context.scene
    assert scene is not None
    with without_bake(context):
        objects = (context.selected_objects if options.selected_only else scene.objects) or ()
        warn_of_missing_geometry(list(objects), report)
        warn_of_bullet_settings(scene, report)
        world = read_animated_scene(context, report, options.selected_only, Purpose.PLAY)
        page_nodes = read_page_nodes(context, world)
        with open_scratch_scene(scene) as scratch:
            maker = _PictureMaker(scratch, scene, options, page_nodes, report)
            picture = yield from maker.make(world)
            return Publication(world, picture, maker.sizes + sound_sizes(world))


class _PictureMaker:
    def __init__(
        self,
        scratch: ScratchScene,
        scene: Any,
        options: PageOptions,
        page_nodes: list[PageNode],
        report: Report,
    ) -> None:
        self.scratch, self.scene, self.options, self.page_nodes = (
            scratch,
            scene,
            options,
            page_nodes,
        )
        self.report, self.unit = report, metres_per_unit(scene)
        self.files: dict[str, bytes] = {}
        self.sizes: list[PartSize] = []

    def make(self, world: World) -> Steps[Picture]:
        scratch, scene, page_nodes, options = (
            self.scratch,
            self.scene,
            self.page_nodes,
            self.options,
        )
        looks = {m.node.name: read_look(m.obj) for m in page_nodes if m.obj and m.is_restyled}
        settings = self._settings()
        scene_copy = SceneCopy(scratch, scene, {m.obj: None for m in page_nodes if m.is_drawn})
        played = played_actions(world, scene, scratch.journal)
        motion = yield from sample_motion(scene_copy, page_nodes, played, self.unit, self.report)
        yield Step("Reading meshes", 0.1)
        drawables = DrawableReader(scratch, scene_copy, motion, self.report).read(page_nodes)
        list_differences(scene, page_nodes, drawables, motion, played, self.report)
        boxes = [drawable.boxes() for drawable in _meshes(drawables) if drawable.owner.is_there]
        focus = FocusRegion.of(np.concatenate(boxes or [np.zeros((0, 2, 3))]))
        baker = MaterialBaker(scratch, focus, options.texture_limit, options.is_draft)
        places = {drawable.content: drawable.in_world[0] for drawable in _meshes(drawables)}
        for copy, fraction in spread(list(places), 0.12, 0.4 if options.bake_light else 0.8):
            if any(plan.varying or plan.bumps for plan in baker.plans(copy)):
                yield Step(f"Baking the materials of {copy.name}", fraction)
            baker.assign_copies(copy, places[copy])
        yield Step("Baking the world", 0.4 if options.bake_light else 0.8)
        limit = 64 if options.is_draft else options.texture_limit
        sky = read_sky(scratch, scene.world, limit, self.report)
        fixed = (
            list(_fixed(drawables, motion)) if options.bake_light and not options.is_draft else None
        )
        if fixed is not None:
            baking = bake_light(
                scratch, drawables, fixed, sky, focus, self.unit, options.texture_limit
            )
            settings["light"], self.files["light"] = yield from baking
        yield Step("Writing meshes", 0.9)
        copies = list(dict.fromkeys(drawable.content for drawable in _meshes(drawables)))
        glb, exported = export_meshes(scratch, copies, scene_copy.update())
        materials = finish_materials(glb, baker.prepared, scene.render.engine != "CYCLES")
        writer = GltfNodeWriter(glb, motion, self.unit)
        for page_node in (found for found in page_nodes if found.node.name):
            writer.node(page_node)
        for drawable in drawables:
            if not isinstance(drawable.content, MeshCopy):
                writer.add_light(drawable, is_baked=drawable in (fixed or ()))
            elif drawable.content in exported:
                writer.add_mesh(drawable, exported[drawable.content], _rig_of(drawable, page_nodes))
        add_animations(writer, materials)
        yield Step("Compressing", 0.95)
        sides = shrink_images(scratch, glb, options.texture_limit)
        simplify(glb)
        settings["sky"] = sky_settings(scratch, sky, self.files)
        settings["focus"] = [*(focus.middle * self.unit).tolist(), focus.radius * self.unit]
        self.files["view"] = view_table(scratch, scene_copy.scene)
        pending = baker.skipped_pixels
        if options.is_draft and sky.seen.size > 3:
            pending = pending | {"World": 1024 * 512}
        self.sizes = part_sizes(glb, sides, pending)
        return Picture(compressed(glb), settings, self.files, looks)

    def _settings(self) -> Json:
        scene, page_nodes = self.scene, self.page_nodes
        cameras = [m for m in page_nodes if m.obj and m.obj.type == "CAMERA"]
        return {
            "camera": scene.camera.name if scene.camera else "",
            "mode": stored(scene).play.mode,
            "exposure": 2**scene.view_settings.exposure,
            "lenses": {
                m.number: lens_settings(m.obj.data, scene.render, self.unit) for m in cameras
            },
            "aims": read_tracking(page_nodes, self.report),
        }


def _meshes(drawables: list[Drawable]) -> Iterator[Drawable]:
    return (drawable for drawable in drawables if isinstance(drawable.content, MeshCopy))


def _fixed(drawables: list[Drawable], motion: SampledMotion) -> Iterator[Drawable]:
    """Those that a bake of light can count on."""
    for drawable in (found for found in drawables if found.owner.is_still):
        content = drawable.content
        if isinstance(content, MeshCopy):
            # A bake would keep the light of a glow that has gone out.
            is_restyled = drawable.owner.is_restyled or any(
                AnimatedBlock(Animated.MATERIAL, material) in motion.rows
                for material in content.materials
            )
            glows = (factors(material).glow.any() for material in filter(None, content.materials))
            changes = content.rig is not None or bool(content.keys) or (is_restyled and any(glows))
        else:
            changes = (
                drawable.owner.is_restyled or AnimatedBlock(Animated.LIGHT, content) in motion.rows
            )
        if not changes:
            yield drawable


def _rig_of(drawable: Drawable, page_nodes: list[PageNode]) -> PageNode | None:
    """A rig in an instanced collection has many nodes. This is the nearest."""
    if drawable.content.rig is None:
        return None
    above = set(lineage(drawable.owner))
    rigs = (page_node for page_node in page_nodes if page_node.obj == drawable.content.rig)
    return max(rigs, key=lambda rig: len(above.intersection(lineage(rig))), default=None)
