"""Builds a ScenegraphXML file as Empties, and each file that it refers to as one collection."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Collection, Context, Object, Scene

from ...io.scenegraph import kept
from ...io.scenegraph.document import (
    ASSEMBLY,
    IDENTITY,
    XML,
    AnimatedNumbers,
    Instance,
    SetDocument,
    at_start,
    descend,
    to_matrices,
)
from ...io.scenegraph.reader import SetReader
from ...io.scenegraph.references import FileFinder
from ...world.diagnostics import InputError, Location, Report
from ...world.passes.axes import change_of_axes
from ...world.space.transforms import Array
from ...world.steps import Step, Steps, finish, spread, within
from ..blender.keyframes import Poses
from ..blender.units import metres_per_unit
from ..stored.access import stored
from ..stored.comments import store_foreign
from . import display
from .instances import MAX_NAME_BYTES, file_type_of, folder_of, own, store_instance
from .library import GeometryLibrary, is_ours, mark_as_ours

MAX_ASSEMBLIES = 200  # as collections: Blender looks through all of them for each that it adds
DRAWN_FILES_DEEP = 6  # Blender draws instances seven deep, and geometry takes one

_Y_TO_Z = change_of_axes("y", "z")


@dataclass(frozen=True, slots=True)
class ImportSettings:
    finder: FileFinder = FileFinder()
    display: str = "FULL"
    lod_tag: str = ""
    lod_weight: float | None = None
    set_frame_range: bool = True


def import_scenegraph(
    context: Context, file: Path, report: Report, settings: ImportSettings
) -> Steps[Collection]:
    scene = context.scene
    assert scene is not None
    reader = SetReader(report, settings.finder)
    document = reader.read(file)
    if reader.extents[document].files_deep > DRAWN_FILES_DEEP:
        message = f"Blender draws references only {DRAWN_FILES_DEEP} deep; unpack the outer ones"
        report.warn(message, Location(str(file)))
    documents, unit = list(reader.documents.values()), metres_per_unit(scene)
    homes, objects = yield from within(
        0.1, 0.4, _build(documents, document, settings.finder.remap, unit)
    )
    if settings.display != "FULL":
        display.set_display(objects, settings.display)
    display.choose_levels(objects, settings.lod_tag, settings.lod_weight)
    library = GeometryLibrary(context, report, settings.finder.root, is_checked=True)
    yield from within(0.4, 1, display.refresh(objects, library))
    home = homes[document]
    stored(home).model.file_name = file.stem
    store_foreign(stored(home).model, [kept.header(document)])
    scene.collection.children.link(home)
    ranges = [one.frames for one in reader.documents.values() if one.frames]
    if ranges and settings.set_frame_range:
        _set_frames(scene, [document.frames] if document.frames else ranges)
    return home


def _set_frames(scene: Scene, ranges: list[range]) -> None:
    scene.frame_end = max(frames[-1] for frames in ranges)
    scene.frame_start = min(frames[0] for frames in ranges)
    scene.frame_set(scene.frame_start)


def reload_references(context: Context, objects: list[Object], report: Report) -> Steps[None]:
    """Read the objects' XML files again, and show what their paths now lead to."""
    readers: dict[str, SetReader] = {}
    targets: dict[Object, SetDocument] = {}
    for obj in objects:
        if file_type_of(data := own(obj)) == XML:
            yield Step("Reading files", 0)
            reader = readers.setdefault(data.remap, SetReader(report, FileFinder(data.remap)))
            file = reader.finder.find(data.file, folder_of(data))
            if file is None or file.suffix.lower() != ".xml" or not file.is_file():
                raise InputError(f"there is no XML file {data.file}", Location(obj.name))
            targets[obj] = reader.read(file)
    homes: dict[SetDocument, Collection] = {}
    unit = metres_per_unit(context.scene)
    for (remap, reader), start in spread(readers.items(), 0.1, 0.6):
        building = _build(list(reader.documents.values()), None, remap, unit)
        built, new = yield from within(start, start + 0.5 / len(readers), building)
        display.choose_levels(new, "", None)
        homes |= built
    replaced = {own(obj).source for obj in display.with_sources(targets)} - {None}
    for obj, document in targets.items():
        own(obj).source = homes[document]
    library = GeometryLibrary(context, report)
    yield from within(0.6, 1, display.refresh(display.with_sources(objects), library))
    _remove_unused(replaced)


def _remove_unused(sources: set[Collection]) -> None:
    """Blender would keep them until the file is opened again."""
    while unused := {source for source in sources if not source.users and is_ours(source)}:
        sources = sources - unused
        members = {obj for source in unused for obj in source.objects}
        bpy.data.batch_remove(unused)
        bpy.data.batch_remove([obj for obj in members if not obj.users])


def unpack(context: Context, reference: Object, report: Report) -> None:
    """Turn a reference to XML into a group of real objects, which can have logic of their own."""
    data = own(reference)
    copies = {obj: obj.copy() for obj in data.source.all_objects}
    for obj, copy in copies.items():
        inverse, name = obj.matrix_parent_inverse.copy(), own(obj).file_name
        copy.parent = copies[obj.parent] if obj.parent else reference
        copy.matrix_parent_inverse = inverse
        own(copy).file_name = name if own(obj).given_name == obj.name else obj.name
        own(copy).given_name = copy.name
        reference.users_collection[0].objects.link(copy)
    data.file, data.file_type, data.source = "", "", None
    library = GeometryLibrary(context, report, is_checked=True)
    finish(display.refresh([reference, *copies.values()], library))


def _build(
    documents: list[SetDocument], top: SetDocument | None, remap: str, unit: float
) -> Steps[tuple[dict[SetDocument, Collection], list[Object]]]:
    documents = sorted(documents, key=lambda document: document is not top)  # it names first
    entries = {document: list(descend(document.instances)) for document in documents}
    yield Step("Making objects", 0)
    objects = _new_empties([one.name for found in entries.values() for one, _ in found])
    homes = {
        one: bpy.data.collections.new(one.file.stem if one is top else one.file.name)
        for one in documents
    }
    start = 0
    for document, found in entries.items():
        mine = objects[start : (start := start + len(found))]
        if document is not top:
            mark_as_ours(homes[document], str(document.file), unit)
        _link(found, mine, homes[document], document is top)
        for order, (obj, (instance, parent)) in enumerate(zip(mine, found, strict=True), 1):
            yield Step("Making objects", (start - len(found) + order) / len(objects))
            if parent >= 0:
                obj.parent = mine[parent]
            store_instance(obj, instance, order, remap)
            if instance.target is not None:
                own(obj).source = homes[instance.target]
        _pose([instance for instance, _ in found], mine, homes[document], unit)
    return homes, objects


def _new_empties(wishes: list[str]) -> list[Object]:
    """Make the Empties in order of name, which Blender's sorted list takes in linear time."""
    names = _free_names(wishes, bpy.data.objects.keys())
    made = {name: bpy.data.objects.new(name, None) for name in sorted(names, key=_sort_key)}
    return [made[name] for name in names]


def _sort_key(name: str) -> bytes:
    return name.encode().lower()


def _free_names(wishes: list[str], existing: Iterable[str]) -> list[str]:
    taken, names = set(existing), []
    counts: Counter[str] = Counter()
    for wish in wishes:
        name = wish.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
        if name in taken:
            stem = wish.encode()[: MAX_NAME_BYTES - 9].decode(errors="ignore")
            while name in taken:
                counts[stem] += 1
                name = f"{stem}.{counts[stem]:03}"
        taken.add(name)
        names.append(name)
    return names


def _link(
    entries: list[tuple[Instance, int]], objects: list[Object], home: Collection, is_top: bool
) -> None:
    is_assembly = [one.group_type == ASSEMBLY and bool(one.children) for one, _ in entries]
    nests = is_top and sum(is_assembly) <= MAX_ASSEMBLIES
    places: list[Collection] = []
    for obj, (instance, parent), own_collection in zip(objects, entries, is_assembly, strict=True):
        place = places[parent] if parent >= 0 else home
        if nests and own_collection:
            place.children.link(place := bpy.data.collections.new(instance.name))
        place.objects.link(obj)
        places.append(place)


def _pose(instances: list[Instance], objects: list[Object], home: Collection, unit: float) -> None:
    poses = Poses.of(_in_scene([at_start(one.xform or IDENTITY) for one in instances], unit))
    for number in poses.sheared.nonzero()[0].tolist():
        _give_parent(objects[number], home)
    poses.place(objects)
    for obj, instance in zip(objects, instances, strict=True):
        if isinstance(instance.xform, AnimatedNumbers):
            key_track(obj, instance.xform.first_frame, _in_scene(instance.xform.rows, unit), home)


def key_track(obj: Object, first_frame: int, matrices: Array, home: Collection) -> None:
    poses = Poses.of(matrices)
    if poses.sheared.any():
        _give_parent(obj, home)
    poses.key(obj, first_frame)


def _in_scene(rows: Array | list[tuple[float, ...]], unit: float) -> Array:
    """A file's xforms as z-up matrices in Blender's units."""
    matrices = _Y_TO_Z @ to_matrices(rows) @ _Y_TO_Z.T
    matrices[:, :3, 3] /= unit
    return matrices


def _give_parent(obj: Object, home: Collection) -> None:
    """Give an object a parent, since only a child has the parent inverse that holds a shear."""
    if obj.parent is None:
        obj.parent = anchor = bpy.data.objects.new(f"{obj.name} Base", None)
        stored(anchor).node.is_helper, own(anchor).order = True, own(obj).order
        home.objects.link(anchor)
