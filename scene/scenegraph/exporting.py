"""Writes any scene as ScenegraphXML: meshes as Alembic, and instances as references."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Context, Object

from ...io.disk.names import folded, portable_name
from ...io.scenegraph import kept
from ...io.scenegraph.alembic_mesh import MeshFile
from ...io.scenegraph.document import (
    ALEMBIC,
    ASSEMBLY,
    IDENTITY,
    XML,
    Instance,
    Numbers,
    SetDocument,
    bounds_of,
    descend,
    hull,
    numbers_of,
    to_rows,
    unique_name,
)
from ...io.scenegraph.from_world import warn_of_losses
from ...io.scenegraph.reader import MAX_DEPTH
from ...io.scenegraph.references import relocated
from ...io.scenegraph.writer import document_files
from ...world.diagnostics import Location, OutputError, Report
from ...world.passes.axes import change_of_axes
from ...world.space.transforms import Array
from ...world.steps import Step, Steps, spread, within
from ..blender.frames import evaluating
from ..blender.modifiers import cutters_of
from ..blender.render_settings import as_in_renders, warn_of_viewport_geometry
from ..blender.units import metres_per_unit
from ..stored.access import stored
from ..stored.comments import read_foreign
from .display import children_of, warn_of_missing_geometry, with_descendants
from .geometry import own_polygons, with_instances
from .instances import ExactNumbers, custom_properties, own, tidied
from .library import is_ours, unit_of
from .motion import MESH_LIKE, Motion, follow, frames_of

_Z_TO_Y = change_of_axes("z", "y")


def scene_files(
    context: Context, file: Path, report: Report, selected_only: bool
) -> Steps[dict[Path, bytes]]:
    scene = context.scene
    assert scene is not None
    objects = list(scene.objects)
    if selected_only:
        objects = with_descendants([obj for obj in objects if obj.select_get()], objects)
        if not objects:
            raise OutputError("nothing is selected")
    # The scene's own objects come first, and then those of each collection that is instanced.
    groups: dict[Collection | None, list[Object]] = {None: objects}
    pending = list(objects)
    for obj in pending:
        if (collection := _instanced(obj)) is not None and collection not in groups:
            groups[collection] = list(collection.all_objects)
            pending += groups[collection]
    with as_in_renders(context), evaluating(context, set(pending)):
        exporter = _Exporter(context, file, report, groups, frames_of(scene, pending))
        document = SetDocument(file, (yield from within(0, 0.8, exporter.instances(None))))
        yield from within(0.8, 1, exporter.write_live_geometry())
    warn_of_losses(exporter.lost, Location(str(file)), report)
    warn_of_missing_geometry(pending, report)
    wanted = set(objects)
    homes = (c for c in scene.collection.children_recursive if stored(c).model.foreign)
    homes = (home for home in homes if not wanted.isdisjoint(home.all_objects))
    foreign = [found for home in homes for found in read_foreign(stored(home).model)]
    return exporter.files | document_files(kept.with_header(document, foreign), report)


def _instanced(obj: Object) -> Collection | None:
    """The user's own collection that the object instances."""
    collection = obj.instance_collection if obj.instance_type == "COLLECTION" else None
    return None if collection is None or is_ours(collection) or own(obj).file else collection


class _Exporter:
    def __init__(
        self,
        context: Context,
        file: Path,
        report: Report,
        groups: dict[Collection | None, list[Object]],
        frames: range,
    ) -> None:
        self.context, self.report, self.groups = context, report, groups
        self.frames = frames
        self.folder = file.with_name(f"{file.stem}_files")
        self.earlier = {folded(found.name): found for found in self.folder.glob("*")}
        self.unit = metres_per_unit(context.scene)
        self.to_file = _Z_TO_Y @ np.diag([self.unit, self.unit, self.unit, 1])
        self.files: dict[Path, bytes] = {}
        self.live: dict[Path, tuple[Object, MeshFile]] = {}  # filled in by one pass over the frames
        self.written: dict[Hashable, Instance | None] = {}
        self.lost: defaultdict[str, list[str]] = defaultdict(list)
        self.cutters = set(cutters_of(obj for group in groups.values() for obj in group))
        self.edited: set[Object] = set()  # moved or added since the import, or above such a one
        # A file that an earlier export wrote, and that the scene now refers to, must stay.
        named = (row.file for obj in bpy.data.objects for row in (own(obj), *own(obj).proxies))
        self.taken = {folded(Path(name).stem): 1 for name in set(named)}

    def instances(self, collection: Collection | None) -> Steps[tuple[Instance, ...]]:
        parents = _parents(self.groups[collection])
        motions = yield from within(0, 0.6, follow(self.context, parents, self.frames))
        below: defaultdict[Object | None, list[Object]] = defaultdict(list)
        for siblings in children_of(parents).values():
            for obj in siblings:
                below[parents[obj]].append(obj)
        if collection is not None:
            shift = np.eye(4)
            shift[:3, 3] -= collection.instance_offset[:]
            for obj in below[None]:
                motions[obj].local = [shift @ matrix for matrix in motions[obj].local]

        fractions = (fraction for _, fraction in spread(parents, 0.6, 1))

        def branches(objects: list[Object], depth: int) -> Steps[tuple[Instance, ...]]:
            found = []
            for obj in objects:
                if depth >= MAX_DEPTH:
                    message = f"it is nested more than {MAX_DEPTH} deep"
                    raise OutputError(message, Location(obj.name))
                children = yield from branches(below[obj], depth + 1)
                yield Step("Reading objects", fraction := next(fractions))
                if (shown := _instanced(obj)) is not None:
                    yield from within(fraction, fraction, self.write_assembly(shown))
                is_edited = not self.edited.isdisjoint(below[obj])
                found.append(self.instance(obj, motions[obj], children, is_edited))
            return tuple(found)

        roots = sorted(below[None], key=lambda obj: (not own(obj).order, own(obj).order))
        return (yield from branches(roots, 1))

    def instance(
        self, obj: Object, motion: Motion, children: tuple[Instance, ...], is_edited: bool
    ) -> Instance:
        instance = motion.instance(self.frames.start)
        instance = replace(instance, xform=self.own_xform(obj, motion))
        if is_edited:
            self.edited.add(obj)
        self.note_losses(obj)
        shown = obj.instance_collection
        if instance.file and shown is not None and is_ours(shown) and unit_of(shown) != self.unit:
            message = "it was loaded at another Unit Scale; Reload shows it at its written size"
            self.report.warn(message, Location(obj.name))
        content = None if instance.file else self.content(obj, motion)
        if content is not None and not children and content.xform is None:
            return replace(
                instance,
                file=relocated(content.file, content.folder, Path(instance.folder).resolve()),
                file_type=content.file_type,
                bounds=content.bounds,
                group_type=instance.group_type or content.group_type,
            )
        if instance.file and children:  # a reference cannot have children of its own
            file, kind = instance.file, instance.file_type
            content = Instance("", instance.folder, "", file, kind, bounds=instance.bounds)
            instance = replace(instance, file="", file_type="")
        if content is not None:
            children = (replace(content, name=f"{instance.name}Shape"), *children)
        is_new = not own(obj).version and instance.bounds is None
        if is_new or (is_edited and instance.bounds is not None):
            instance = replace(instance, bounds=_enclosing(children))
        return replace(instance, children=children)

    def own_xform(self, obj: Object, motion: Motion) -> Numbers:
        xform, exact = self.xform(motion.local), ExactNumbers.of(obj).xform
        if own(obj).version and isinstance(xform, tuple) and _agree(xform, exact or IDENTITY):
            return exact or IDENTITY
        if exact or not (own(obj).version and obj.animation_data):
            self.edited.add(obj)
        return xform

    def xform(self, matrices: list[Array]) -> Numbers:
        rows = to_rows(_Z_TO_Y @ np.array(matrices) @ _Z_TO_Y.T).reshape(-1, 4, 4)
        rows[:, 3] *= self.unit
        noise = 2e-7 * abs(rows[:, :3]).max(axis=2, keepdims=True)
        rows[:, :3][abs(rows[:, :3]) < noise] = 0
        rows[:, :, 3] = (0, 0, 0, 1)
        return numbers_of(tidied(rows.reshape(-1, 16)), self.frames.start)

    def content(self, obj: Object, motion: Motion) -> Instance | None:
        """A reference to what the object shows, which is written once."""
        if (collection := _instanced(obj)) is not None:
            return self.written[collection]
        if obj.type not in MESH_LIKE or _is_collider(obj):
            return None
        if motion.deforms or motion.scattering is not None:
            return self.live_geometry(obj, motion)
        key = obj if motion.world else obj.data
        if key not in self.written:
            self.written[key] = self.still_geometry(obj)
        return self.written[key]

    def write_assembly(self, collection: Collection) -> Steps[None]:
        if collection in self.written:
            return
        self.written[collection] = None  # in case it holds itself
        file = self.new_file(collection.name, ".xml")
        instances = yield from self.instances(collection)
        self.files |= document_files(SetDocument(file, instances), self.report)
        self.written[collection] = Instance(
            "", str(self.folder), ASSEMBLY, file.name, XML, bounds=_enclosing(instances)
        )

    def still_geometry(self, obj: Object) -> Instance | None:
        evaluated = obj.evaluated_get(self.context.evaluated_depsgraph_get())
        polygons = own_polygons(evaluated).transformed(self.to_file)
        if not len(polygons.points):
            return None
        file, contents = self.new_file(obj.name, ".abc"), MeshFile(f"{obj.name}_geo", range(1))
        contents.add(polygons, Location(obj.name))
        self.files[file] = contents.finish()
        bounds = tuple(tidied(np.array(bounds_of(polygons.points.astype(np.float64)))).tolist())
        return Instance("", str(self.folder), file=file.name, file_type=ALEMBIC, bounds=bounds)

    def live_geometry(self, obj: Object, motion: Motion) -> Instance:
        """Geometry that deforms or scatters. Its xform makes it a child of its object's group."""
        is_still = not motion.deforms and not np.ptp(motion.world, axis=0).any()
        file = self.new_file(obj.name, ".abc")
        self.live[file] = obj, MeshFile(obj.name, self.frames[:1] if is_still else self.frames)
        return Instance("", str(self.folder), file=file.name, file_type=ALEMBIC, xform=IDENTITY)

    def write_live_geometry(self) -> Steps[None]:
        assert self.context.scene is not None
        for number, frame in enumerate(self.frames):
            due = [(obj, mesh) for obj, mesh in self.live.values() if frame in mesh.frames]
            if not due:
                break
            yield Step("Sampling meshes", number / len(self.frames))
            self.context.scene.frame_set(frame)
            depsgraph = self.context.evaluated_depsgraph_get()
            shown, others = with_instances({obj for obj, _ in due}, depsgraph)
            for obj, mesh in due:
                mesh.add(shown[obj].transformed(self.to_file), Location(obj.name))
            for what, obj in others:
                self.lost[f"the {what}"].append(obj.name)
        self.files |= {file: mesh.finish() for file, (_, mesh) in self.live.items()}

    def new_file(self, name: str, suffix: str) -> Path:
        stem = portable_name(re.sub(r"[^\w-]+", "_", name)[:50])
        number = unique_name(folded(stem), self.taken).removeprefix(folded(stem))
        # References forgive letter case, so they would find an earlier file that differs only so.
        wanted = f"{stem}{number}{suffix}"
        return self.earlier.get(folded(wanted), self.folder / wanted)

    def note_losses(self, obj: Object) -> None:
        data = stored(obj)
        is_solid = _is_collider(obj) and obj not in self.cutters  # which are marked in the same way
        if not obj.hide_render:
            warn_of_viewport_geometry(obj, self.report)
        losses = {
            f"the {obj.type.lower()} data": obj.type not in (*MESH_LIKE, "EMPTY"),
            "more than the names of the materials": any(s.material for s in obj.material_slots),
            "the physics": obj.rigid_body or obj.rigid_body_constraint or is_solid,
            "the hair or particles": any(
                found.settings.render_type in ("PATH", "HALO") for found in obj.particle_systems
            ),
            "the logic": data.logic,
            "the hiding": obj.hide_render and not (own(obj).is_concealed or _is_collider(obj)),
        }
        names = [f"the property '{name}'" for name, found in custom_properties(obj) if not found]
        labels = [found.label for found in data.node.foreign if found.label]
        for what in (*(what for what, present in losses.items() if present), *names, *labels):
            self.lost[what].append(obj.name)


def _parents(objects: list[Object]) -> dict[Object, Object | None]:
    """The objects to write, each with the nearest one above it."""
    wanted = {obj for obj in objects if not stored(obj).node.is_helper}
    parents = {}
    for obj in filter(wanted.__contains__, objects):
        above = obj.parent
        while above is not None and above not in wanted:
            above = above.parent
        parents[obj] = above
    return parents


def _is_collider(obj: Object) -> bool:
    return obj.type == "MESH" and obj.hide_render and obj.display_type == "WIRE"


def _agree(reading: tuple[float, ...], exact: tuple[float, ...]) -> bool:
    """Whether two xforms differ by no more than Blender's channels can lose."""
    rows, wanted = np.reshape(reading, (4, 4))[:, :3], np.reshape(exact, (4, 4))[:, :3]
    allowed = np.r_[np.tile(2e-5 * abs(wanted[:3]).max(axis=1), (3, 1)).T, 3e-7 * abs(wanted[3:])]
    return bool((abs(rows - wanted) <= allowed + 1e-30).all())


def _enclosing(children: tuple[Instance, ...]) -> tuple[float, ...] | None:
    """Katana culls by bounds, so there are none unless all the geometry below has some."""
    unbounded = (one for child in children if child.bounds is None for one, _ in descend([child]))
    return None if any(one.file for one in unbounded) else hull(children)
