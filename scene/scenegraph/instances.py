"""An instance's metadata on an object, and back.

Blender holds 32 bits of a number. So the file's own xform, bounds and weight are kept as well, and
an export writes those for as long as the object still agrees with them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...io.scenegraph import kept
from ...io.scenegraph.document import (
    ALEMBIC,
    XML,
    AnimatedNumbers,
    AttributeFile,
    Instance,
    InstanceAttribute,
    Lod,
    Numbers,
    Proxy,
    at_start,
)
from ...world.nodes import Foreign
from ...world.space.transforms import Array
from ..blender.keyframes import CONSTANT, add_keys
from ..stored.access import stored
from ..stored.scenegraph import VERSION, WorldcueInstance

MAX_NAME_BYTES = 63

_PATH = "worldcue.instance"
_TYPES = {".abc": ALEMBIC, ".xml": XML}


def own(obj: Object) -> WorldcueInstance:
    return stored(obj).instance


def folder_of(data: Any) -> str:
    return str(Path(bpy.path.abspath(data.folder or "//")).absolute())


def file_type_of(data: Any) -> str:
    if not data.file:
        return ""
    if data.file_type not in ("", XML, ALEMBIC):
        return str(data.file_type)
    return _TYPES.get(Path(data.file).suffix.lower(), data.file_type or ALEMBIC)


def store_instance(obj: Object, instance: Instance, order: int, remap: str) -> None:
    """Store all of an instance but its pose and children. Defaults are skipped, for speed."""
    data = own(obj)
    data.version, data.order, data.folder = VERSION, order, instance.folder
    if obj.name != instance.name:
        data.file_name, data.given_name = instance.name, obj.name
    for key in ("group_type", "file", "file_type", "look_file", "unknown"):
        if text := getattr(instance, key):
            setattr(data, key, text)
    if remap:
        data.remap = remap
    if instance.bounds is not None:
        data.has_bounds, data.bounds = True, at_start(instance.bounds)
        _key(obj, f"{_PATH}.bounds", instance.bounds)
    if instance.lod is not None:
        data.has_lod, data.tag = True, instance.lod.tag
        if (weight := instance.lod.weight) is not None:
            data.has_weight, data.weight = True, at_start(weight)[0]
            _key(obj, f"{_PATH}.weight", weight)
    for proxy in instance.proxies:
        row = data.proxies.add()
        row.name, row.file = proxy.name, proxy.file
    for file in instance.attribute_files:
        row = data.attribute_files.add()
        row.file, row.group, row.parser = file.file, file.group, file.parser
    numbers = instance.xform, instance.bounds, instance.lod and instance.lod.weight
    data.exact = "|".join([" ".join(map(repr, n)) if isinstance(n, tuple) else "" for n in numbers])
    if instance.attributes:
        _store_attributes(obj, instance.attributes)


def _store_attributes(obj: Object, attributes: tuple[InstanceAttribute, ...]) -> None:
    spare = []
    for attribute in attributes:
        name, value = attribute.name, attribute.value
        if (
            not 0 < len(name.encode()) <= MAX_NAME_BYTES
            or obj.get(name) is not None
            or _is_registered(obj, name)
        ):
            spare.append(attribute)
        elif isinstance(value, str):
            obj[name] = value
        else:
            obj[name] = list(at_start(value)) if attribute.is_list else at_start(value)[0]
            _key(obj, f'["{bpy.utils.escape_identifier(name)}"]', value)
    if spare:
        own(obj).spare = kept.keep(Instance("", attributes=tuple(spare))).text


def _is_registered(obj: Object, name: str) -> bool:
    """Whether a custom property is an add-on's: until Blender 5.0, both are listed together."""
    found = obj.bl_rna.properties.get(name)
    return name == "cycles" or (found is not None and bool(found.is_runtime))


def _key(obj: Object, path: str, numbers: Numbers) -> None:
    if isinstance(numbers, AnimatedNumbers):
        add_keys(obj, path, np.array(numbers.frames, np.float64), numbers.rows, CONSTANT)


@dataclass(frozen=True, slots=True)
class ExactNumbers:
    xform: tuple[float, ...] = ()
    bounds: tuple[float, ...] = ()
    weight: tuple[float, ...] = ()

    @classmethod
    def of(cls, obj: Object) -> "ExactNumbers":
        return cls(*(tuple(map(float, part.split())) for part in own(obj).exact.split("|")))


def tidied(rows: Array) -> Array:
    """0.1 for Blender's 0.10000000149."""
    return np.asarray(rows.astype(np.float32).astype(str).astype(np.float64) + 0.0)


def recalled(reading: tuple[float, ...], exact: tuple[float, ...]) -> tuple[float, ...]:
    same = tuple(np.array(exact, np.float32).tolist()) == reading
    return exact if same else tuple(tidied(np.array(reading)).tolist())


def custom_properties(obj: Object) -> Iterator[tuple[str, InstanceAttribute | None]]:
    """Each by name, with None if no attribute can say it."""
    for name, value in obj.items():
        if _is_registered(obj, name):
            continue
        if isinstance(value, str):
            yield name, InstanceAttribute(name, value)
        elif isinstance(value, int | float):
            yield name, InstanceAttribute(name, (float(value),))
        elif hasattr(value, "to_list"):
            yield name, InstanceAttribute(name, tuple(map(float, value.to_list())), is_list=True)
        else:
            yield name, None


def read_instance(obj: Object) -> Instance:
    """The object's metadata as it is at this frame."""
    data, exact = own(obj), ExactNumbers.of(obj)
    weight = recalled((data.weight,), exact.weight) if data.has_weight else None
    spare = kept.recall([Foreign(kept.FORMAT, "", data.spare)])
    attributes = tuple(found for _, found in custom_properties(obj) if found is not None)
    return Instance(
        data.file_name if data.given_name == obj.name else obj.name,
        folder_of(data),
        data.group_type,
        data.file,
        file_type_of(data),
        bounds=recalled(data.bounds[:], exact.bounds) if data.has_bounds else None,
        lod=Lod(data.tag, weight) if data.has_lod else None,
        proxies=tuple(Proxy(row.name, row.file) for row in data.proxies),
        attributes=attributes + (spare.attributes if spare else ()),
        look_file=data.look_file,
        attribute_files=tuple(
            AttributeFile(row.file, row.group, row.parser) for row in data.attribute_files
        ),
        unknown=data.unknown,
    )
