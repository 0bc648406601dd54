"""Copies of the meshes that Blender has worked out, and the places where each is drawn."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ....io.gltf.document import Json
from ....world.diagnostics import Location, Report
from ....world.passes.outfits import has_film
from ....world.space import transforms as tf
from ....world.space.tessellation import CORNERS
from ....world.space.transforms import Array
from ....world.steps import Step, Steps, spread
from ...blender.arrays import floats
from ...meshes.objects import rig_of
from ...objects.scatter import MAX_INSTANCED, too_many
from ..scratch.cache import digest
from ..scratch.scene import ScratchScene
from ..shading.lights import is_portal
from ..shading.sockets import output_of
from . import hair
from .motion import Animated, AnimatedBlock, SampledMotion
from .page_nodes import PageNode
from .scene_copy import SceneCopy

_HERE = np.eye(4)[None]
_PLACED_INPUTS = {"Position", "Normal", "True Normal", "Random", "Location", "Color"}


@dataclass(eq=False)
class MeshCopy:
    """A mesh in the scratch scene, which many drawables may share."""

    name: str
    mesh: Any
    materials: list[Any]  # the user's, by slot
    source: Any  # the user's object
    rig: Any = None  # that deforms it during a visit
    keys: list[int] = field(default_factory=list)  # the source's shape keys that it has, in order
    only: Any = None  # if it is a material, no other's faces are published
    film_uv: int | None = None  # if it shows a film, the UV map for that; or -1

    def corners(self) -> Array:
        """Of the box around it."""
        points = floats(self.mesh.vertices, "co", 3)
        low, high = points.min(axis=0), points.max(axis=0)
        return np.where(CORNERS > 0, high, low).astype(np.float64)


@dataclass(eq=False)
class Drawable:
    """A mesh or a light, at one or more places in its owner's axes."""

    owner: PageNode
    content: Any  # a MeshCopy, or one of the user's light objects
    matrices: Array
    is_own: bool = True  # and not another object's that its owner scatters
    marks: Json = field(default_factory=dict)  # for the page, in its glTF node

    @property
    def in_world(self) -> Array:
        return np.asarray(self.owner.matrix @ self.matrices)

    def boxes(self) -> Array:
        """The lowest and highest corner of a mesh at each of its places in the world."""
        matrices = self.in_world
        points = self.content.corners() @ matrices[:, :3, :3].transpose(0, 2, 1)
        boxes = np.stack([points.min(axis=1), points.max(axis=1)], axis=1)
        return np.asarray(boxes + matrices[:, None, :3, 3])


class DrawableReader:
    def __init__(
        self, scratch: ScratchScene, scene_copy: SceneCopy, motion: SampledMotion, report: Report
    ) -> None:
        self.scratch, self.scene_copy, self.motion, self.report = (
            scratch,
            scene_copy,
            motion,
            report,
        )
        self._alike: dict[object, MeshCopy] = {}
        self._is_placed: dict[Any, bool] = {None: False}

    def read(self, page_nodes: list[PageNode]) -> Steps[list[Drawable]]:
        drawn = [page_node for page_node in page_nodes if page_node.is_drawn]
        self.scene_copy.as_rendered()
        for kind, rig in self.motion.rows:
            if kind is Animated.BONES:
                self.scratch.journal.set(rig.data, "pose_position", "REST")
        objects = dict.fromkeys(page_node.obj for page_node in drawn)
        self.graph = self.scene_copy.update()
        found = self._instances(objects)
        for obj, fraction in spread(objects):
            yield Step("Reading meshes", fraction)
            found[obj][:0] = [(content, _HERE, True) for content in self._own(obj) if content]
        drawables = [Drawable(node, *entry) for node in drawn for entry in found[node.obj]]
        for copy in (one.content for one in drawables if has_film(one.owner.node)):
            if isinstance(copy, MeshCopy):
                maps = enumerate(copy.mesh.uv_layers)
                copy.film_uv = next((index for index, uvs in maps if uvs.active_render), -1)
        return drawables

    def _own(self, obj: Any) -> Iterator[Any]:
        """A curve, a text or a metaball has nothing here: it comes as an instance of itself."""
        evaluated = obj.evaluated_get(self.graph)
        if obj.type == "LIGHT":
            yield None if is_portal(obj.data) else obj
        elif obj.type == "CURVES":
            mesh = hair.of_curves(self.scratch, evaluated.data)
            yield mesh and MeshCopy(obj.name, mesh, _materials(evaluated)[:1], obj)
        elif obj.type == "MESH":
            for system in evaluated.particle_systems:
                if (system.settings.type, system.settings.render_type) == ("HAIR", "PATH"):
                    mesh = hair.of_particles(self.scratch, evaluated, system)
                    slots = _materials(evaluated)
                    material = slots[min(system.settings.material, len(slots)) - 1]
                    yield mesh and MeshCopy(obj.name, mesh, [material], obj)
            is_instancer = obj.instance_type in ("VERTS", "FACES") or obj.particle_systems
            if obj.show_instancer_for_render or not is_instancer:
                yield self._deforming(obj) or self._shared_copy(evaluated)

    def _instances(
        self, objects: dict[Any, None]
    ) -> defaultdict[Any, list[tuple[Any, Array, bool]]]:
        places: defaultdict[tuple[Any, Any, bool], list[Any]] = defaultdict(list)
        known: dict[tuple[int, Any], Any] = {}
        for count, found in enumerate(self.graph.object_instances):
            source, holder = found.object, found.parent
            # A collection's members are nodes of the world, and so are read by themselves.
            if not holder or holder.instance_type == "COLLECTION" or holder.original not in objects:
                continue
            if count > MAX_INSTANCED:
                raise too_many(holder)
            key = (source.data.as_pointer() if source.data else 0, source.original)
            if key not in known:
                known[key] = self._instanced(source, holder)
            if known[key] is not None:
                matrix = holder.matrix_world.inverted_safe() @ found.matrix_world
                is_own = source.original == holder.original
                places[holder.original, known[key], is_own].append(matrix)
        drawables = defaultdict(list)
        for (holder, content, is_own), matrices in places.items():
            drawables[holder].append((content, np.array(matrices, np.float64), is_own))
        return drawables

    def _instanced(self, source: Any, holder: Any) -> Any:
        if source.type == "MESH":
            return self._shared_copy(source)
        if source.type == "CURVES" and holder.type == "MESH":
            mesh = hair.of_curves(self.scratch, source.data)
            return mesh and MeshCopy(holder.name, mesh, _materials(source)[:1], holder.original)
        if source.type in ("POINTCLOUD", "VOLUME"):
            message = f"the {source.type.lower()} that it makes is not published"
            self.report.warn(message, Location(holder.name))
        return source.original if source.type == "LIGHT" and not is_portal(source.data) else None

    def _copy(self, evaluated: Any) -> Any:
        """Its mesh, or None if that has no faces."""
        # A plain copy would miss what Edit Mode holds, and bring shape keys that cannot be removed.
        is_edited = evaluated.data.is_editmode or evaluated.original.mode == "EDIT"
        is_plain = not (is_edited or evaluated.data.shape_keys)
        mesh = evaluated.data.copy() if is_plain else bpy.data.meshes.new_from_object(evaluated)
        self.scratch.keep(mesh).animation_data_clear()
        if own := evaluated.original.type == "MESH" and evaluated.original.data:
            # Generated texture coordinates are those of the mesh before its modifiers.
            space = own.texspace_location[:], own.texspace_size[:]
            if own.polygons:
                mesh.use_auto_texspace = False
                mesh.texspace_location, mesh.texspace_size = space
        return mesh if mesh.polygons else None

    def _shared_copy(self, evaluated: Any) -> MeshCopy | None:
        obj, materials = evaluated.original, _materials(evaluated)
        owner = obj if any(map(self._depends_on_place, materials)) else None
        kind = (owner, obj.visible_shadow, *materials)
        shared = (evaluated.data.as_pointer(), *kind)
        if shared not in self._alike:
            if (mesh := self._copy(evaluated)) is None:
                return None
            alike = (digest(mesh), *kind)
            copy = self._alike.setdefault(alike, MeshCopy(obj.name, mesh, materials, obj))
            self._alike[shared] = copy
        return self._alike[shared]

    def _depends_on_place(self, material: Any) -> bool:
        """Whether two objects with the same mesh look different in it."""
        if material not in self._is_placed:
            surface = output_of(material)
            self._is_placed[material] = any(
                getattr(source.node, "object", None)
                or (
                    source.node.type in ("NEW_GEOMETRY", "OBJECT_INFO")
                    and source.socket.name in _PLACED_INPUTS
                )
                for source in (surface.upstream() if surface else ())
            )
        return self._is_placed[material]

    def _deforming(self, obj: Any) -> MeshCopy | None:
        rig = rig_of(obj) if obj.vertex_groups else None
        rig = rig if AnimatedBlock(Animated.BONES, rig) in self.motion.rows else None
        keys = sorted(self.motion.rows.get(AnimatedBlock(Animated.KEYS, obj), ()))
        if rig is None and not keys:
            return None
        evaluated = obj.evaluated_get(self.graph)
        copy = MeshCopy(obj.name, None, _materials(evaluated), obj, rig)
        copy.mesh = self._with_keys(copy, keys) if keys else self._copy(evaluated)
        return copy if copy.mesh else None

    def _with_keys(self, copy: MeshCopy, keys: list[int]) -> Any:
        """Each key is put through the modifiers by itself, on a copy of the object."""
        obj = self.scratch.copy(copy.source)
        obj.data = self.scratch.copy(obj.data)
        obj.data.shape_keys.animation_data_clear()
        self.scene_copy.scene.collection.objects.link(obj)
        blocks = obj.data.shape_keys.key_blocks
        for index in keys:
            blocks[index].slider_min, blocks[index].slider_max, blocks[index].value = 0, 1, 0
        mesh = self._copy(obj.evaluated_get(self.scene_copy.update()))
        if mesh is None:
            return None
        holder = self.scratch.place(mesh)
        holder.shape_key_add(name="Basis")
        for index in keys:
            blocks[index].value = 1
            moved = obj.evaluated_get(self.scene_copy.update()).data.vertices
            if len(moved) == len(mesh.vertices):
                key = holder.shape_key_add(name=blocks[index].name, from_mix=False)
                key.data.foreach_set("co", floats(moved, "co", 3).ravel())
                copy.keys.append(index)
            else:
                message = (
                    f"its shape key '{blocks[index].name}' is not published: "
                    "a modifier gives it another number of vertices"
                )
                self.report.warn(message, Location(copy.name))
            blocks[index].value = 0
        self.graph = self.scene_copy.update()
        return mesh


def material_name(material: Any) -> str:
    return str(material.name) if material else "Default"


def _materials(evaluated: Any) -> list[Any]:
    slots = [slot.material and slot.material.original for slot in evaluated.material_slots]
    return slots or [None]


def in_rig(copy: MeshCopy, graph: Any) -> Array:
    """Where a skinned mesh is, in the axes of its rig."""
    rig, obj = (np.array(o.evaluated_get(graph).matrix_world) for o in (copy.rig, copy.source))
    return np.asarray(tf.invert(rig) @ obj)
