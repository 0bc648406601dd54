"""Writes a document as Katana's own reader wants it."""

import re
from functools import cache
from pathlib import Path

import numpy as np
from lxml import etree

from ...world.diagnostics import Location, OutputError, Report
from ..disk.xml import Element, parse_xml
from . import unknown
from .channels import LARGEST, MAX_FRAMES, frame_bytes, frame_name
from .document import (
    ASSEMBLY,
    BOUNDS,
    XML,
    AnimatedNumbers,
    Instance,
    InstanceAttribute,
    Numbers,
    SetDocument,
    unique_name,
)
from .reader import MAX_DEPTH
from .references import FileFinder, relocated

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def document_files(document: SetDocument, report: Report) -> dict[Path, bytes]:
    """The document's own file, and a channel file for each frame. References stay references."""
    return _SetWriter(document, report).files()


def refuse_cycle(file: Path, references: set[tuple[str, str]], finder: FileFinder) -> None:
    """Raise if `references`, the XML files that `file` is about to name, lead back to it."""
    goal, seen = file.resolve(), set[Path]()
    pending = list(references) if goal.exists() else []
    while pending:
        found = finder.find(*pending.pop())
        if found == goal:
            message = "the scene refers to this very file, so it cannot take its place"
            raise OutputError(message, Location(str(file)))
        if found and found not in seen and found.suffix.lower() == ".xml" and found.is_file():
            seen.add(found)
            named = (one.get("refFile") for one in parse_xml(found, Report()).iter("instance"))
            pending += [(name, str(found.parent)) for name in set(named) if name]


class _SetWriter:
    def __init__(self, document: SetDocument, report: Report) -> None:
        self.document, self.report = document, report
        self.where = Location(str(document.file))
        self.channels: list[AnimatedNumbers] = []
        self.width = 0
        self.references: set[tuple[str, str]] = set()
        home = document.file.resolve().parent
        self.path = cache(lambda reference, folder: relocated(reference, folder, home))

    def files(self) -> dict[Path, bytes]:
        document, file = self.document, self.document.file
        root = etree.Element(unknown.ROOT, version="0.1.0")
        if document.name:
            root.set("name", self.clean(document.name))
        self.instances(root, document.instances, 1)
        refuse_cycle(file, self.references, FileFinder.usual())
        files = {}
        if self.channels:
            first = min(channel.frames.start for channel in self.channels)
            frames = range(first, max(channel.frames.stop for channel in self.channels))
            if len(frames) > MAX_FRAMES:
                raise OutputError(f"there are more than {MAX_FRAMES:,} frames", self.where)
            span = {"startFrame": str(first), "endFrame": str(frames[-1])}
            root.insert(0, etree.Element("channelData", span, ref=self.clean(file.stem)))
            table = np.hstack([channel.over(frames) for channel in self.channels])
            for frame, row in zip(frames, table, strict=True):
                files[file.with_name(frame_name(file.stem, frame))] = frame_bytes(row)
        if document.unknown:
            unknown.restore(root, document.unknown, self.where)
        if document.has_comments:
            self.report.warn("comments are left out, since Katana misreads them", self.where)
        return {**files, file: etree.tostring(root, pretty_print=True)}

    def clean(self, text: str) -> str:
        if _NOT_XML.search(text):
            self.report.warn(f"XML cannot hold the control characters in {text!r}", self.where)
        return _NOT_XML.sub("_", text)

    def add(self, parent: Element, tag: str, /, **keys: str) -> Element:
        """A new element with those of the keys that are not empty."""
        return etree.SubElement(parent, tag, {k: self.clean(v) for k, v in keys.items() if v})

    def instances(self, parent: Element, instances: tuple[Instance, ...], depth: int) -> None:
        if instances and depth > MAX_DEPTH:
            message = f"'{instances[0].name}' is nested more than {MAX_DEPTH} deep"
            raise OutputError(message, self.where)
        holder, taken = self.add(parent, "instanceList"), dict[str, int]()
        for instance in instances:
            name = unique_name(instance.name.replace("/", "_") or "unnamed", taken)
            self.instance(holder, instance, name, depth)

    def instance(self, holder: Element, instance: Instance, name: str, depth: int) -> None:
        file = instance.file and self.path(instance.file, instance.folder)
        element = self.add(
            holder,
            "instance",
            name=name,
            type="reference" if file else "group",
            groupType=instance.group_type,
            refFile=file,
            refType=file and instance.file_type,
        )
        if file and instance.file_type == XML:
            self.references.add((instance.file, instance.folder))
        if instance.bounds is not None:
            self.numbers(self.add(element, "bounds"), instance.bounds, BOUNDS, name)
        if instance.xform is not None:
            self.numbers(self.add(element, "xform"), instance.xform, ("value",), name)
        if instance.lod is not None:
            lod = self.add(element, "lodData", tag=instance.lod.tag)
            if instance.lod.weight is not None:
                self.numbers(lod, instance.lod.weight, ("weight",), name)
        self.other_files(element, instance)
        if instance.attributes:
            attributes = self.add(element, "arbitraryList")
            for attribute in instance.attributes:
                self.attribute(attributes, attribute, name)
        if instance.children or not file:
            self.instances(element, instance.children, depth + 1)
        if instance.unknown:
            unknown.restore(element, instance.unknown, self.where)

    def other_files(self, element: Element, instance: Instance) -> None:
        folder = instance.folder
        if proxies := [proxy for proxy in instance.proxies if proxy.file]:
            holder = self.add(element, "proxyList")
            for proxy in proxies:
                name = proxy.name or "viewer"
                self.add(holder, "proxy", name=name, ref=self.path(proxy.file, folder))
        if instance.look_file:
            self.add(element, "lookFile", ref=self.path(instance.look_file, folder))
            if instance.group_type != ASSEMBLY and not (
                instance.file and instance.file_type == XML
            ):
                message = (
                    f"Katana ignores the look file of '{instance.name}': "
                    "only an assembly or a reference to XML can have one"
                )
                self.report.warn(message, self.where)
        if files := [one for one in instance.attribute_files if one.file]:
            holder = self.add(element, "modifiers")
            for one in files:
                keys = {"groupName": one.group, "customParser": one.parser}
                self.add(holder, "attributeFile", ref=self.path(one.file, folder), **keys)

    def attribute(self, holder: Element, attribute: InstanceAttribute, owner: str) -> None:
        value = attribute.value
        kind = "string" if isinstance(value, str) else "floatList" if attribute.is_list else "float"
        element = etree.SubElement(holder, "attribute", name=self.clean(attribute.name), type=kind)
        if isinstance(value, str):
            element.set("value", self.clean(value))
            return
        if attribute.is_list:
            count = value.rows.shape[1] if isinstance(value, AnimatedNumbers) else len(value)
            element.set("numValues", str(count))
        self.numbers(element, value, ("value",), owner)

    def numbers(
        self, element: Element, numbers: Numbers, keys: tuple[str, ...], owner: str
    ) -> None:
        rows = (
            numbers.rows
            if isinstance(numbers, AnimatedNumbers)
            else np.array([numbers], np.float64)
        )
        if not (abs(rows) < LARGEST).all():
            fault = f"a number that is not finite, or is beyond the limit of {LARGEST:g}"
            message = f"the <{element.tag!s}> of '{owner}' has {fault}"
            raise OutputError(message, self.where)
        if isinstance(numbers, AnimatedNumbers) and len(rows) > 1:
            element.set("channelIndex", str(self.width))
            self.channels.append(numbers)
            self.width += rows.shape[1]
            return
        words = list(map(repr, rows[0].tolist()))
        element.attrib.update(
            dict(zip(keys, words if keys[1:] else [" ".join(words)], strict=True))
        )
