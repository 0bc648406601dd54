"""BXL: any XML tree in EBML (RFC 8794). The layout is Worldcue's own; docs/bxl.md has it."""

import io
import zlib
from collections.abc import Iterator
from enum import IntEnum
from itertools import chain
from pathlib import Path

from ebmlite import decoding, encoding  # type: ignore[import-untyped]
from lxml import etree

from ...world.diagnostics import InputError, Location
from ..disk.xml import Element

DOC_TYPE = "worldcue-bxl"
VERSION = 1
MAX_DEPTH = 256  # as for XML
MAX_ATTRIBUTES = 1000  # of one tag


class Id(IntEnum):
    HEADER = 0x1A45DFA3
    EBML_VERSION = 0x4286
    EBML_READ_VERSION = 0x42F7
    MAX_ID_LENGTH = 0x42F2
    MAX_SIZE_LENGTH = 0x42F3
    DOC_TYPE = 0x4282
    DOC_TYPE_VERSION = 0x4287
    DOC_TYPE_READ_VERSION = 0x4285
    CRC = 0xBF
    VOID = 0xEC
    DOCUMENT = 0x1B42584C
    ELEMENT = 0xA0
    ATTRIBUTE = 0xA1
    NAMESPACE = 0xA2
    INSTRUCTION = 0xA3
    NAME = 0x81
    TEXT = 0x82
    COMMENT = 0x83


MAGIC = Id.HEADER.to_bytes(4, "big")


def encode(root: Element) -> bytes:
    numbers = {Id.EBML_VERSION: 1, Id.EBML_READ_VERSION: 1, Id.MAX_ID_LENGTH: 4}
    numbers |= {Id.MAX_SIZE_LENGTH: 8, Id.DOC_TYPE_VERSION: VERSION, Id.DOC_TYPE_READ_VERSION: 1}
    header = [_wrap(key, encoding.encodeUInt(value)) for key, value in numbers.items()]
    header.insert(4, _text(Id.DOC_TYPE, DOC_TYPE))
    before = reversed(list(root.itersiblings(preceding=True)))
    content = b"".join(map(_node, (*before, root, *root.itersiblings())))
    check = _wrap(Id.CRC, zlib.crc32(content).to_bytes(4, "little"))
    return _wrap(Id.HEADER, b"".join(header)) + _wrap(Id.DOCUMENT, check + content)


def _wrap(key: Id, payload: bytes) -> bytes:
    return bytes(encoding.encodeId(int(key)) + encoding.encodeSize(len(payload))) + payload


def _text(key: Id, text: str | None) -> bytes:
    return _wrap(key, (text or "").encode())


def _pair(key: Id, name: object, text: str | None) -> bytes:
    return _wrap(key, _text(Id.NAME, str(name)) + _text(Id.TEXT, text))


def _node(node: Element) -> bytes:
    if isinstance(node, etree._Comment):
        return _text(Id.COMMENT, node.text)
    if isinstance(node, etree._ProcessingInstruction):
        return _pair(Id.INSTRUCTION, node.target, node.text)
    parent = node.getparent()
    inherited = {} if parent is None else parent.nsmap
    parts = [_text(Id.NAME, str(node.tag))]
    for prefix, uri in node.nsmap.items():
        if inherited.get(prefix) != uri:
            parts.append(_pair(Id.NAMESPACE, prefix or "", uri))
    parts += [_pair(Id.ATTRIBUTE, name, value) for name, value in node.items()]
    parts += [_text(Id.TEXT, node.text)] if node.text else []
    for child in node:
        parts += [_node(child), _text(Id.TEXT, child.tail)] if child.tail else [_node(child)]
    return _wrap(Id.ELEMENT, b"".join(parts))


def decode(data: bytes, path: Path, most_nodes: int) -> Element:
    where = Location(str(path))
    if not data.startswith(MAGIC):
        raise InputError(_explanation(data, path), where)
    try:
        return _Decoder(data, where, most_nodes).file()
    except (ValueError, etree.LxmlError) as error:  # lxml's, for a name or text that XML forbids
        raise InputError(f"the BXL file is damaged: {error}", where) from error


def _explanation(data: bytes, path: Path) -> str:
    if not data:
        return "the file is empty"
    if data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        return "this is XML, not BXL; if it is a Deeptown model, give it the ending .model.xml"
    other = " (.bxl is also an unrelated circuit-board format)" * (path.suffix.lower() == ".bxl")
    return (
        f"this is not the BXL that Worldcue writes{other}. Deeptown's own binary form is not "
        "published and cannot be read: import the .model.xml that it was made from"
    )


_Part = tuple[int, int, int]  # an EBML element's id, and where its data starts and ends


class _Decoder:
    """ebmlite reads ids and sizes. Its documents trust both, so the bounds are checked here."""

    def __init__(self, data: bytes, where: Location, most_nodes: int) -> None:
        self.data, self.where, self.most_nodes = data, where, most_nodes
        self.stream = io.BytesIO(data)
        self.count = 0

    def damaged(self, cause: str, offset: int) -> InputError:
        return InputError(f"the BXL file is damaged at byte {offset}: {cause}", self.where)

    def parts(self, start: int, end: int) -> Iterator[_Part]:
        while start < end:
            self.stream.seek(start)
            try:
                key, id_length = decoding.readElementID(self.stream)
                size, size_length = decoding.readElementSize(self.stream)
            except (OSError, TypeError) as error:  # a bad id, or the end of the data
                raise self.damaged("no element begins here", start) from error
            first = start + id_length + size_length
            if size is None or first + size > end:
                short = end == len(self.data)
                raise self.damaged("it is cut short" if short else "a size is wrong", start)
            start = first + size
            if key != Id.VOID:
                yield key, first, start

    def text(self, part: _Part) -> str:
        return self.data[part[1] : part[2]].decode()

    def file(self) -> Element:
        top = self.parts(0, len(self.data))
        header = {key: self.data[start:end] for key, start, end in self.parts(*next(top)[1:])}
        kind = header.get(Id.DOC_TYPE, b"").rstrip(b"\0").decode("ascii", "replace")
        if kind != DOC_TYPE:
            raise InputError(f"this is an EBML file of the kind {kind[:40]!r}, not BXL", self.where)
        if int.from_bytes(header.get(Id.DOC_TYPE_READ_VERSION, b""), "big") > VERSION:
            raise InputError("a newer Worldcue wrote this file; update the add-on", self.where)
        key, start, end = next(top, (0, len(self.data), 0))
        if key != Id.DOCUMENT or next(top, None):
            raise self.damaged("it must have one document after its header", start)
        return self.document(start, end)

    def document(self, start: int, end: int) -> Element:
        root: Element | None = None
        before: list[Element] = []
        last: Element | None = None
        for part in self.parts(start, end):
            if part[0] == Id.CRC:
                check = zlib.crc32(self.data[part[2] : end]).to_bytes(4, "little")
                if check != self.data[part[1] : part[2]]:
                    raise self.damaged("its checksum is wrong", start)
            elif part[0] == Id.ELEMENT and root is None:
                root = last = self.element(part, None, 1)
            elif last is None:
                before.append(self.remark(part))
            else:
                last.addnext(last := self.remark(part))
        if root is None:
            raise self.damaged("it holds no tag", start)
        for remark in before:
            root.addprevious(remark)
        return root

    def counted(self) -> None:
        self.count += 1
        if self.count > self.most_nodes:
            raise InputError(f"the model has more than {self.most_nodes:,} tags", self.where)

    def pair(self, part: _Part) -> tuple[str, str]:
        found = {inner[0]: self.text(inner) for inner in self.parts(*part[1:])}
        return found.get(Id.NAME, ""), found.get(Id.TEXT, "")

    def remark(self, part: _Part) -> Element:
        self.counted()
        if part[0] == Id.COMMENT:
            return etree.Comment(self.text(part))
        if part[0] == Id.INSTRUCTION:
            return etree.ProcessingInstruction(*self.pair(part))
        raise self.damaged(f"the element 0x{part[0]:X} does not belong here", part[1])

    def element(self, whole: _Part, parent: Element | None, depth: int) -> Element:
        self.counted()
        if depth > MAX_DEPTH:
            raise InputError(f"tags are nested more than {MAX_DEPTH} deep", self.where)
        parts = self.parts(*whole[1:])
        if (name := next(parts, None)) is None or name[0] != Id.NAME:
            raise self.damaged("a tag has no name", whole[1])
        spaces: dict[str | None, str] = {}
        attributes: dict[str, str] = {}
        while (part := next(parts, None)) and part[0] in (Id.NAMESPACE, Id.ATTRIBUTE):
            key, value = self.pair(part)
            if part[0] == Id.NAMESPACE:
                spaces[key or None] = value
            else:
                attributes[key] = value
            if len(attributes) + len(spaces) > MAX_ATTRIBUTES:
                raise InputError(f"a tag has more than {MAX_ATTRIBUTES} attributes", self.where)
        if parent is None:
            element = etree.Element(self.text(name), attributes, spaces)
        else:
            element = etree.SubElement(parent, self.text(name), attributes, spaces)
        last: Element | None = None
        for inner in chain([part] if part else [], parts):
            if inner[0] == Id.ELEMENT:
                last = self.element(inner, element, depth + 1)
            elif inner[0] != Id.TEXT:
                element.append(last := self.remark(inner))
            elif (element.text if last is None else last.tail) is not None:
                raise self.damaged("one text follows another", inner[1])
            elif last is None:
                element.text = self.text(inner)
            else:
                last.tail = self.text(inner)
        return element
