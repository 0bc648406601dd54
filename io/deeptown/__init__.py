"""Deeptown models: `.model.xml`, and the same tree as BXL."""

from pathlib import Path

from lxml import etree

from ...world.diagnostics import InputError, Location, OutputError, Report
from ...world.model import World
from ...world.nodes import walk
from ...world.passes.axes import turned
from ...world.passes.flatten import flatten
from ...world.space.shapes import MeshShape
from ..disk.reading import read_bytes
from ..disk.text import MAX_TEXT_BYTES
from ..disk.xml import Element, count_tags, parse_xml_bytes
from ..limits import naming
from ..options import Options
from . import bxd, bxl, strict
from .assets import MediaWriter
from .layout import Losses, lay_out
from .media import MediaReader, addresses, media_root, scripts_of
from .reader import read_tree
from .spelling import render
from .writer import ModelWriter

__all__ = ["read", "read_with_root", "write"]

MAX_TAGS = 500_000


def read(path: Path, report: Report, options: Options) -> World:
    return read_with_root(path, report, options)[0]


def read_with_root(path: Path, report: Report, options: Options) -> tuple[World, Path]:
    """The model, and the media root at which its paths start."""
    model = _tree(path, report)
    root = options.root or media_root(path, addresses(model))
    return read_tree(model, path, MediaReader(root, report), options), root


def _tree(path: Path, report: Report) -> Element:
    data = read_bytes(path, MAX_TEXT_BYTES)
    if not _is_xml(path):
        return bxl.decode(data, path, MAX_TAGS)
    if data.startswith(bxl.MAGIC):
        raise InputError("this is BXL, not XML; give it the ending .model", Location(str(path)))
    if count_tags(data) > MAX_TAGS:
        raise InputError(f"the model has more than {MAX_TAGS:,} tags", Location(str(path)))
    return parse_xml_bytes(data, path, report)


def _is_xml(path: Path) -> bool:
    return path.suffix.lower() == ".xml"


def write(world: World, path: Path, report: Report, options: Options) -> dict[Path, bytes]:
    """The model, and in the media root its meshes, materials, textures and scripts."""
    flat = flatten(world, report)
    report.raise_errors()
    flat = turned(flat, "y")
    losses = Losses()
    layout = lay_out(flat, losses)
    if options.strict:
        layout = strict.reduced(flat, layout, losses)
    files = [node.shape.file for node, _ in walk(flat.nodes) if isinstance(node.shape, MeshShape)]
    root = options.root or media_root(path, [*files, *scripts_of(flat.foreign)])
    assets = MediaWriter(path, root, report, options)
    try:
        with naming(flat.nodes):
            tag = ModelWriter(flat, assets, losses).model(layout)
            model = render(strict.pruned(tag) if options.strict else tag)
    except InputError as error:  # an address that leaves the root, or a texture that is unreadable
        raise OutputError(error.diagnostics) from error
    losses.tell(report, Location(str(path)))
    if _is_xml(path):
        return assets.files | {path: _xml(model)}
    data = bxd.convert(options.bxd, _xml(model)) if options.bxd else bxl.encode(model)
    return assets.files | {path: data}


def _xml(model: Element) -> bytes:
    before = reversed(list(model.itersiblings(preceding=True)))
    parts = (*before, model, *model.itersiblings())
    return b"".join(
        etree.tostring(part, encoding="utf-8", with_tail=False) + b"\n" for part in parts
    )
