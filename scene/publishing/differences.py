"""What a page shows otherwise than Cycles does, by object."""

from collections.abc import Iterator
from typing import Any

from ...world.diagnostics import Location, Report
from ..blender.compat import action_curves
from ..exchange.played import PlayedAction, animatable_blocks
from ..exchange.tracks import playing
from ..meshes.objects import rig_of
from .reading.drawables import Drawable, MeshCopy
from .reading.motion import Animated, AnimatedBlock, SampledMotion
from .reading.page_nodes import PageNode
from .shading.exportable import is_exportable, is_missing
from .shading.lights import has_pattern
from .shading.shaders import SHADERS, factors, shaders_of, translucency
from .shading.sockets import NestedSocket, output_of

MOST_SHADOWS = 12  # as scenery/shadows.js has it

_UNDRAWN = {"VOLUME": "volumes", "POINTCLOUD": "point clouds"}
_UNDRAWN |= dict.fromkeys(("GPENCIL", "GREASEPENCIL"), "Grease Pencil drawings")
_TIMED = {
    *("CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT", "OCEAN", "WAVE", "BUILD", "EXPLODE"),
    *("MESH_CACHE", "MESH_SEQUENCE_CACHE"),
}
_TIMED_NODES = ("INPUT_SCENE_TIME", "SIMULATION_OUTPUT")
_BY_VIEW = {"FRESNEL", "LAYER_WEIGHT", "CAMERA", "LIGHT_PATH", "SHADERTORGB"}
_VIEW_OUTPUTS = {"Camera", "Window", "Reflection", "Incoming", "Backfacing"}
# The inputs of shaders that are baked, and whose plain values can be animated.
_CARRIED = {
    *("Base Color", "Color", "Alpha", "Roughness", "Metallic", "Emission Color"),
    *("Emission Strength", "Strength", "Fac", "Factor"),
}
_PLAYED_PATHS = (
    *("location", "rotation_", "scale", "delta_", "constraints[", "[", "hide_", "worldcue."),
    *("pose.bones[", "key_blocks[", "eval_time", "energy", "exposure", "temperature"),
)


def list_differences(
    scene: Any,
    page_nodes: list[PageNode],
    drawables: list[Drawable],
    motion: SampledMotion,
    played: list[PlayedAction],
    bakes_light: bool,
    report: Report,
) -> None:
    def warn(block: Any, messages: Iterator[str]) -> None:
        for message in messages:
            report.warn(message, Location(block.name))

    for obj in dict.fromkeys(m.obj for m in page_nodes if m.is_drawn):
        warn(obj, _of_object(obj))
        warn(obj, _of_deformation(obj, motion))
        warn(obj, _of_animation(obj, [one.action for one in played if one.obj == obj]))
    seen: set[Any] = set()
    moving = {
        material
        for drawable in drawables
        if isinstance(drawable.content, MeshCopy) and not drawable.owner.is_still
        for material in drawable.content.materials
    }
    for surface in (
        drawable.content for drawable in drawables if isinstance(drawable.content, MeshCopy)
    ):
        for material in set(filter(None, surface.materials)) - seen:
            seen.add(material)
            messages = _of_material(material, surface.mesh, bakes_light and material not in moving)
            warn(surface.source, (f"its material '{material.name}' {text}" for text in messages))
    lamps = [
        p.content for p in drawables if not isinstance(p.content, MeshCopy) for _ in p.matrices
    ]
    lamps.sort(key=lambda lamp: (lamp.data.type != "SUN", -lamp.data.energy))
    for lamp in lamps[MOST_SHADOWS:]:
        warn(lamp, iter([f"it may cast no shadow: a page has {MOST_SHADOWS} lights that do"]))
    if not (lamps or scene.world or any(factors(material).glow.any() for material in seen)):
        warn(scene, iter(["it has no light and no world, so the page is as black as a render"]))
    warn(scene, _of_scene(scene))


def _of_scene(scene: Any) -> Iterator[str]:
    world = scene.world
    if world and any(_is_animated(block) for block in (world, world.node_tree)):
        yield "its world is published as it is now, without its animation"
    surface = world and output_of(world)
    for image in (getattr(s.node, "image", None) for s in (surface.upstream() if surface else ())):
        if image and is_missing(image):
            yield f"its world's image {image.name} is missing"
    if scene.render.use_compositing and any(len(tree.links) > 2 for tree in _compositors(scene)):
        yield "its compositing is not published"
    if scene.render.use_freestyle:
        yield "its Freestyle lines are not published"


def _compositors(scene: Any) -> list[Any]:
    if hasattr(scene, "compositor_effects"):  # in later releases of Blender 5
        trees = [
            effect.node_group for effect in scene.compositor_effects if effect.enable_for_render
        ]
    elif hasattr(scene, "compositing_node_group"):
        trees = [scene.compositing_node_group]
    else:
        trees = [scene.use_nodes and scene.node_tree]
    return [tree for tree in trees if tree]


def _is_animated(block: Any) -> bool:
    animation = getattr(block, "animation_data", None)
    return bool(playing(block) or (animation and animation.drivers))


def _of_object(obj: Any) -> Iterator[str]:
    if obj.type in _UNDRAWN:
        yield f"{_UNDRAWN[obj.type]} are not published"
    if obj.type == "CAMERA":
        if obj.data.type not in ("PERSP", "ORTHO"):
            yield "this camera becomes a perspective camera"
        if obj.data.dof.use_dof:
            yield "its depth of field is not published"
    if obj.type == "LIGHT" and has_pattern(obj.data):
        yield "it gives an even light, without the pattern of its nodes"
    if obj.type == "LIGHT" and obj.data.energy < 0:
        yield "a negative light is not published"
    if not (obj.visible_diffuse and obj.visible_glossy and obj.visible_transmission):
        yield "of its ray visibility, only Camera and Shadow are published"
    if obj.light_linking.receiver_collection or obj.light_linking.blocker_collection:
        yield "its light linking is not published"
    if obj.type != "LIGHT" and (obj.is_shadow_catcher or obj.is_holdout):
        yield "it is drawn as a plain object, not as a shadow catcher or holdout"


def _of_deformation(obj: Any, motion: SampledMotion) -> Iterator[str]:
    for modifier in (found for found in obj.modifiers if found.show_render):
        nodes = getattr(getattr(modifier, "node_group", None), "nodes", ())
        helper = getattr(modifier, "object", None) if modifier.type != "ARMATURE" else None
        if (
            modifier.type in _TIMED
            or _is_animated(helper)
            or any(n.type in _TIMED_NODES for n in nodes)
        ):
            yield f"its modifier '{modifier.name}' is published as it is now, and does not move"
    if any(
        s.settings.type == "EMITTER" and s.settings.physics_type != "NO"
        for s in obj.particle_systems
    ):
        yield "its particles are not published in motion"
    if AnimatedBlock(Animated.BONES, rig := rig_of(obj)) in motion.rows:
        if obj.type != "MESH" or not obj.vertex_groups:
            yield "it stays at rest: a page bends only meshes with vertex groups"
        elif any(bone.bbone_segments > 1 and bone.use_deform for bone in rig.data.bones):
            yield "its bendy bones are published as straight ones"


def _of_animation(obj: Any, clips: list[Any]) -> Iterator[str]:
    for block in animatable_blocks(obj):
        actions = [*clips, *(action for action, _ in playing(block))]
        curves = [curve for action in actions for curve in action_curves(action, block)]
        curves += block.animation_data.drivers if block.animation_data else ()
        for path in sorted({curve.data_path for curve in curves if not curve.mute}):
            if not _is_played(obj, block, path):
                yield f"the animation of {path} is not published"


def _is_played(obj: Any, block: Any, path: str) -> bool:
    if not path.startswith("nodes["):
        return path.startswith(_PLAYED_PATHS) or (path == "color" and block != obj)
    try:
        socket = block.path_resolve(path.removesuffix(".default_value"))
    except ValueError:  # it animates nothing in Blender either
        return True
    ends = (
        [link.to_socket for link in socket.links] if getattr(socket, "is_output", 0) else [socket]
    )
    return all(
        getattr(end, "name", "") in _CARRIED and any(o.type == "SHADER" for o in end.node.outputs)
        for end in ends
    )


def _of_shader(shader: NestedSocket, mesh: Any) -> Iterator[str]:
    node = shader.node
    if shader.socket.type == "SHADER" and node.type not in SHADERS:
        yield f"has a {node.bl_label}, which is drawn as a matte colour"
    if node.type != "BSDF_PRINCIPLED":
        return
    if shader.input("Subsurface Weight").value().any():
        yield "has subsurface scattering, which is left out"
    for socket in node.inputs:
        plug = NestedSocket(socket, shader.groups)
        is_baked = socket.name in (*_CARRIED, "Normal", "Transmission Weight")
        varies = plug.source() and (plug.value() != plug.value()).any()
        if varies and not is_baked and not is_exportable(plug, mesh):
            yield f"loses the nodes that feed its {socket.name}"


def _of_material(material: Any, mesh: Any, is_in_bake: bool) -> Iterator[str]:
    surface = output_of(material)
    if translucency(material) and not is_in_bake:
        yield (
            "lights other things only as a shade round a point light, "
            "unless it stands still and light is baked"
        )
    for shader in shaders_of(surface):
        yield from _of_shader(shader, mesh)
    for source in surface.upstream() if surface else ():
        node, is_input = source.node, source.node.type in ("TEX_COORD", "NEW_GEOMETRY")
        if node.type in _BY_VIEW or (is_input and source.socket.name in _VIEW_OUTPUTS):
            yield f"is published as seen from straight ahead, since it has a {node.bl_label} node"
        if (image := getattr(node, "image", None)) and is_missing(image):
            yield f"lacks its image {image.name}"
        elif image and image.source in ("MOVIE", "SEQUENCE"):
            yield f"shows one still frame of {image.name}"
        if (node.type, source.socket.name) == ("OBJECT_INFO", "Random"):
            yield "gets other random numbers, and the same for all instances of an object"
    if (volume := output_of(material, "Volume")) and volume.source():
        yield "has a volume, which is left out"
    displacement = output_of(material, "Displacement")
    if displacement and displacement.source() and material.displacement_method != "BUMP":
        yield "has its displacement published as a bump"
