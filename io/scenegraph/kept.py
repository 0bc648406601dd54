"""What an instance says beyond its name, pose and children, as text that a node can carry."""

import json
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass, replace

import numpy as np

from ...world.diagnostics import NOWHERE, InputError
from ...world.nodes import Foreign
from .document import (
    XML,
    AnimatedNumbers,
    AttributeFile,
    Instance,
    InstanceAttribute,
    Lod,
    Proxy,
    SetDocument,
)

FORMAT = "scenegraph 1"
HEADER = "scenegraph file 1"
STAND_IN = Foreign(FORMAT, "", "")  # marks a node that no instance stands for

# By the names that .blend files hold.
_KINDS: dict[str, Callable[..., object]] = {
    "Instance": Instance,
    "Attribute": InstanceAttribute,
    "AttributeFile": AttributeFile,
    "Lod": Lod,
    "Proxy": Proxy,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def keep(instance: Instance) -> Foreign:
    labels = {
        f"the geometry in {instance.file}": instance.file and instance.file_type != XML,
        "the level of detail": instance.lod,
        "the proxies": instance.proxies,
        "the attributes": instance.attributes,
        "the look and attribute files": instance.look_file or instance.attribute_files,
        "the unknown XML": instance.unknown,
    }
    bare = replace(instance, xform=None, children=(), target=None, where=NOWHERE)
    label = ", ".join(label for label, present in labels.items() if present)
    return Foreign(FORMAT, label, json.dumps(bare, default=_encode))


def recall(foreign: Iterable[Foreign]) -> Instance | None:
    text = next((found.text for found in foreign if found.format == FORMAT), "")
    try:
        instance = json.loads(text, object_hook=_decode) if text else None
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"the kept ScenegraphXML data is damaged: {error}") from error
    return instance if isinstance(instance, Instance) else None


def header(document: SetDocument) -> Foreign:
    """What a file says beside its instances."""
    labels = {"the file's unknown XML": document.unknown, "the comments": document.has_comments}
    label = " and ".join(label for label, present in labels.items() if present)
    return Foreign(
        HEADER, label, json.dumps([document.name, document.unknown, document.has_comments])
    )


def with_header(document: SetDocument, foreign: Iterable[Foreign]) -> SetDocument:
    """Of several imported files, the first gives the name and the unknown XML."""
    for found in foreign:
        if found.format == HEADER:
            name, unknown, has_comments = json.loads(found.text)
            return replace(document, name=name, unknown=unknown, has_comments=has_comments)
    return document


def _encode(value: object) -> dict[str, object]:
    if isinstance(value, AnimatedNumbers):
        return {
            "kind": "Channel",
            "first_frame": value.first_frame,
            "rows": value.rows.tolist(),
        }
    assert is_dataclass(value)
    given = ((field, getattr(value, field.name)) for field in fields(value))
    return {"kind": _NAMES[type(value)]} | {f.name: v for f, v in given if v != f.default}


def _decode(entries: dict[str, object]) -> object:
    kind = str(entries.pop("kind"))
    if kind == "Channel":
        return AnimatedNumbers(
            int(str(entries["first_frame"])), np.array(entries["rows"], np.float64)
        )
    return _KINDS[kind](**{k: tuple(v) if isinstance(v, list) else v for k, v in entries.items()})
