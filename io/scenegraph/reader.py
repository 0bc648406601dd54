"""Reads a ScenegraphXML file, and once each the files that it refers to."""

from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from ...world.diagnostics import InputError, Location, Report
from ..disk.xml import Element, location, parse_xml
from . import unknown
from .channels import MAX_KEYS, ChannelFiles, parse_numbers, parse_whole
from .document import (
    ALEMBIC,
    BOUNDS,
    XML,
    AnimatedNumbers,
    AttributeFile,
    Instance,
    InstanceAttribute,
    Lod,
    Numbers,
    Proxy,
    SetDocument,
)
from .references import REMAP_VARIABLE, FileFinder

MAX_DEPTH = 100  # instances within instances, through all references
MAX_REFERENCE_DEPTH = 32
MAX_WRITTEN = 300_000  # instances in all files together
MAX_INSTANCES = 10_000_000  # with every reference expanded

_SINGLE = ("xform", "bounds", "lodData", "lookFile")
_REMAP_HINT = f"; map its prefix with Remap, or with {REMAP_VARIABLE}"


@dataclass(slots=True)
class Extent:
    """How much a file holds with its references expanded."""

    instances: int = 0
    depth: int = 0
    files_deep: int = 0
    matrices: int = 0  # of all frames of animated instances


class SetReader:
    def __init__(self, report: Report, finder: FileFinder) -> None:
        self.report, self.finder = report, finder
        self.documents: dict[Path, SetDocument] = {}  # each after those that it refers to
        self.extents: dict[SetDocument, Extent] = {}
        self.reading: list[Path] = []
        self.keys = self.written = 0

    def read(self, file: Path, depth: int = 0) -> SetDocument:
        file = file.resolve()
        if file not in self.documents:
            self.reading.append(file)
            reader = _FileReader(self, file, depth)
            self.documents[file] = reader.document()
            self.extents[self.documents[file]] = reader.extent
            self.reading.pop()
        return self.documents[file]


class _FileReader:
    def __init__(self, shared: SetReader, file: Path, depth: int) -> None:
        self.shared, self.report, self.file, self.depth = shared, shared.report, file, depth
        self.name, self.folder = str(file), str(file.parent)
        self.channels: ChannelFiles | None = None
        self.extent = Extent()
        self.targets: dict[str, SetDocument] = {}
        self.checked: set[str] = set()

    def document(self) -> SetDocument:
        root = parse_xml(self.file, self.report)
        where = location(self.file, root)
        if str(root.tag).lower() != unknown.ROOT.lower() and root.find("instanceList") is None:
            hint = f"; give it the ending .{root.tag!s}.xml" * (root.tag in ("model", "mesh"))
            raise InputError(
                f"this is not ScenegraphXML: it starts with <{root.tag!s}>{hint}", where
            )
        self.shared.written += int(root.xpath("count(//instance)"))
        if self.shared.written > MAX_WRITTEN:
            raise InputError(f"the files hold more than {MAX_WRITTEN:,} instances", where)
        if (version := root.get("version", "0.1.0")) != "0.1.0":
            self.report.warn(f"version {version} was read as if it were 0.1.0", where)
        if (element := root.find("channelData")) is not None:
            self.channels = ChannelFiles(self.file, element, self.shared.finder, self.report)
        return SetDocument(
            self.file,
            self.instances(root, "", 1),
            root.get("name", ""),
            self.channels.frames if self.channels else None,
            unknown.gather(root, unknown.ROOT),
            bool(root.xpath("boolean(//comment())")),
        )

    def instances(self, holder: Element, above: str, depth: int) -> tuple[Instance, ...]:
        lists = holder.iterchildren("instanceList")
        elements = [found for one in lists for found in one.iterchildren("instance")]
        return tuple([self.instance(element, above, depth) for element in elements])

    def instance(self, element: Element, above: str, depth: int) -> Instance:
        where = Location(self.name, element.sourceline or 0)
        if not (name := element.get("name", "")):
            raise InputError(f"an instance in '{above or '/'}' has no name", where)
        path = f"{above}/{name}"
        parts = self.parts(element, path)
        file, file_type = self.reference(element, path, where)
        self.grow(Extent(1), depth, path, where)
        target = self.target(file, path, depth, where) if file_type == XML else None
        if file_type == ALEMBIC:
            self.check_geometry(file, path, where)
        xform, bounds, lod, look = map(parts.get, ("xform", "bounds", "lodData", "lookFile"))
        has_files = "modifiers" in parts or "attributeFile" in parts
        return Instance(
            name,
            self.folder,
            element.get("groupType", ""),
            file,
            file_type,
            None if xform is None else self.xform(xform, path, where),
            None if bounds is None else self.bounds(bounds, path),
            None if lod is None else self.lod(lod, path),
            self.proxies(element, path) if "proxyList" in parts else (),
            self.attributes(element, path) if "arbitraryList" in parts else (),
            "" if look is None else self.text(look, "ref", path),
            self.attribute_files(element, path) if has_files else (),
            unknown.gather(element, "instance"),
            self.instances(element, path, depth + 1) if "instanceList" in parts else (),
            target,
            where,
        )

    def parts(self, element: Element, path: str) -> dict[object, Element]:
        parts: dict[object, Element] = {}
        for part in element.iterchildren(etree.Element):
            if (tag := part.tag) in parts and tag in _SINGLE:
                raise InputError(f"'{path}' has a second <{tag!s}>", location(self.file, part))
            if tag == "instance":
                message = f"the instances in '{path}' must be inside an <instanceList>"
                raise InputError(message, location(self.file, part))
            parts[tag] = part
        return parts

    def reference(self, element: Element, path: str, where: Location) -> tuple[str, str]:
        kind, file = element.get("type", "").lower(), element.get("refFile", "").strip()
        if kind == "group" and not file:
            return "", ""
        if kind != "reference":
            has = "a refFile, so its" if kind == "group" else f"the type '{kind}', but its"
            allowed = "reference" if file else "group or reference"
            raise InputError(f"'{path}' has {has} type must be {allowed}", where)
        if not file:
            raise InputError(f"the reference '{path}' has no refFile", where)
        usual = ALEMBIC if file.lower().endswith(".abc") else XML
        file_type = element.get("refType", "").lower() or usual
        if file_type not in (XML, ALEMBIC):
            self.report.warn(f"'{path}' is a {file_type} reference: kept, but not loaded", where)
        return file, file_type

    def grow(self, added: Extent, depth: int, path: str, where: Location) -> None:
        own = self.extent
        own.instances += added.instances
        own.matrices += added.matrices
        own.depth = max(own.depth, depth + added.depth)
        if own.instances > MAX_INSTANCES:
            message = f"at '{path}' the references expand to more than {MAX_INSTANCES:,} instances"
            raise InputError(message, where)
        if self.depth + own.depth > MAX_DEPTH:
            raise InputError(f"at '{path}' instances are nested more than {MAX_DEPTH} deep", where)

    def find(self, reference: str, path: str, where: Location) -> Path | None:
        try:
            return self.shared.finder.find(reference, self.folder, where)
        except InputError as error:
            raise InputError(f"in '{path}', {error.diagnostics[0].message}", where) from error

    def target(self, reference: str, path: str, depth: int, where: Location) -> SetDocument:
        reading = self.shared.reading
        too_deep = f"at '{path}' references are nested more than {MAX_REFERENCE_DEPTH} deep"
        if reference not in self.targets:
            file, refers = self.find(reference, path, where), f"'{path}' refers to {reference}"
            if file is not None and file.suffix.lower() != ".xml":
                raise InputError(f"{refers}, but an XML reference must end in .xml", where)
            if file is None or not file.is_file():
                hint = _REMAP_HINT * (file is None or reference.startswith("/"))
                raise InputError(f"{refers}, which does not exist{hint}", where)
            if file in reading:
                circle = " > ".join(one.name for one in (*reading[reading.index(file) :], file))
                raise InputError(f"{refers}, which makes a cycle of references: {circle}", where)
            if len(reading) > MAX_REFERENCE_DEPTH:
                raise InputError(too_deep, where)
            self.targets[reference] = self.shared.read(file, self.depth + depth)
        extent = self.shared.extents[self.targets[reference]]
        self.extent.files_deep = max(self.extent.files_deep, extent.files_deep + 1)
        if self.extent.files_deep > MAX_REFERENCE_DEPTH:
            raise InputError(too_deep, where)
        self.grow(extent, depth, path, where)
        return self.targets[reference]

    def check_geometry(self, reference: str, path: str, where: Location) -> None:
        if reference in self.checked:
            return
        self.checked.add(reference)
        file, refers = self.find(reference, path, where), f"'{path}' refers to {reference}"
        if file is None or not file.is_file():
            hint = _REMAP_HINT * (file is None)
            self.report.warn(f"{refers}, which does not exist{hint}", where)
        elif file.suffix.lower() != ".abc":
            self.report.warn(f"{refers}, which is not loaded: it does not end in .abc", where)

    def text(self, element: Element, key: str, path: str) -> str:
        if (text := element.get(key)) is None:
            message = f"the <{element.tag!s}> of '{path}' has no '{key}'"
            raise InputError(message, location(self.file, element))
        return text

    def numbers(
        self, element: Element, keys: tuple[str, ...], width: int | None, path: str, what: str
    ) -> Numbers:
        """The element's channels, or else the numbers in its `keys`."""
        what, where = f"{what} of '{path}'", Location(self.name, element.sourceline or 0)
        if (index := element.get("channelIndex")) is not None:
            if self.channels is not None:
                return self.channel(self.channels, element, index, width, what)
            if element.get(keys[0]) is None:
                raise InputError(f"{what} has a channelIndex, but there is no <channelData>", where)
        text = " ".join([self.text(element, key, path) for key in keys])
        numbers = parse_numbers(text, f"a number in {what}", where)
        if width is not None and len(numbers) != width:
            raise InputError(f"{what} has {len(numbers)} numbers, not {width}", where)
        return numbers

    def channel(
        self, files: ChannelFiles, element: Element, index: str, width: int | None, what: str
    ) -> AnimatedNumbers:
        where = location(self.file, element)
        if width is None:
            width = parse_whole(element.get("numValues"), f"numValues in {what}", where)
        if width < 1:
            raise InputError(f"numValues in {what} must be at least 1", where)
        first = parse_whole(index, f"the channelIndex in {what}", where)
        channel = files.channel(first, width, what, where)
        self.shared.keys += channel.rows.size
        if self.shared.keys > MAX_KEYS:
            raise InputError(f"with {what} the channels give more than {MAX_KEYS:,} numbers", where)
        return channel

    def xform(self, element: Element, path: str, where: Location) -> Numbers:
        xform = self.numbers(element, ("value",), 16, path, "the xform")
        if isinstance(xform, AnimatedNumbers):
            self.extent.matrices += len(xform.rows)
            error = abs(xform.rows[:, 3::4] - (0, 0, 0, 1)).max()
        else:
            error = abs(xform[3]) + abs(xform[7]) + abs(xform[11]) + abs(xform[15] - 1)
        if error > 1e-6:
            message = f"numbers 4, 8, 12 and 16 in the xform of '{path}' were taken as 0, 0, 0, 1"
            self.report.warn(f"{message}; a translation belongs in numbers 13 to 15", where)
        return xform

    def bounds(self, element: Element, path: str) -> Numbers:
        return self.numbers(element, BOUNDS, 6, path, "the bounds")

    def lod(self, element: Element, path: str) -> Lod:
        weight = None
        if "weight" in element.attrib or "channelIndex" in element.attrib:
            weight = self.numbers(element, ("weight",), 1, path, "the LOD weight")
        return Lod(element.get("tag", ""), weight)

    def proxies(self, element: Element, path: str) -> tuple[Proxy, ...]:
        proxies = []
        for found in element.iterfind("proxyList/proxy"):
            proxies.append(Proxy(found.get("name", ""), self.text(found, "ref", path)))
            self.check_geometry(proxies[-1].file, path, location(self.file, found))
        return tuple(proxies)

    def attributes(self, element: Element, path: str) -> tuple[InstanceAttribute, ...]:
        attributes = []
        for found in element.iterfind("arbitraryList/attribute"):
            name, kind = self.text(found, "name", path), found.get("type", "").lower()
            if kind == "string":
                attributes.append(InstanceAttribute(name, self.text(found, "value", path)))
            elif kind in unknown.ATTRIBUTE_TYPES:
                width = 1 if kind == "float" else None
                numbers = self.numbers(found, ("value",), width, path, f"the attribute '{name}'")
                attributes.append(InstanceAttribute(name, numbers, width is None))
            else:
                message = f"the attribute '{name}' of '{path}' has the unknown type '{kind}'"
                self.report.warn(f"{message}: kept, but not read", location(self.file, found))
        return tuple(attributes)

    def attribute_files(self, element: Element, path: str) -> tuple[AttributeFile, ...]:
        elements = element.findall("modifiers/attributeFile") + element.findall("attributeFile")
        return tuple(
            AttributeFile(
                self.text(found, "ref", path),
                found.get("groupName", ""),
                found.get("customParser", ""),
            )
            for found in elements
        )
