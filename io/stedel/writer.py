"""Writes a STEDEL file, and beside it whatever it needs from outside its folder."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...stedel.printer import print_world
from ...stedel.shape_properties import POSITIVE, SHAPES, SIGNED, stated_properties
from ...stedel.term_builder import MAX_NUMBER
from ...world.diagnostics import Report
from ...world.logic.rules import Declaration, Receiver
from ...world.logic.terms import Form, Slot, Term, rewrite
from ...world.model import Definition, Fitting, Statement, World
from ...world.nodes import Node, Role
from ...world.passes.axes import change_of_axes
from ...world.passes.flatten import flatten
from ...world.space.meshes import Material, Mesh
from ...world.space.shapes import Box, Geometry, MeshShape, Model
from .. import ogre
from ..disk.names import folded, portable_name
from ..disk.reading import read_bytes
from ..disk.writing import Files
from ..limits import refusal, refuse_beyond
from ..options import Options

_BODY_MARK = Box((0.01, 0.01, 0.01))


def write(world: World, path: Path, report: Report, options: Options) -> Files:
    folder = path.resolve().parent
    placed = (found.file for found in world.resources.values() if found.world and not found.source)
    if any(file is not None and not file.is_relative_to(folder) for file in placed):
        world = flatten(world, report)
    return _StedelWriter(world, path, report, options).files()


class _StedelWriter:
    def __init__(self, world: World, path: Path, report: Report, options: Options) -> None:
        self.world, self.path, self.report, self.options = world, path, report, options
        self.folder = path.resolve().parent
        self.assets = self.folder / f"{path.stem}_files"
        self.out: dict[Path, bytes] = {}
        self.places: dict[Mesh | Path, Path] = {}
        self.materials: dict[Material, None] = {}
        self.taken: set[str] = set()

    def files(self) -> Files:
        world = self.world
        for kept in world.foreign:
            self.cannot_carry(kept.label)
        if math.dist(world.pull, World(up=world.up).pull) > 1e-4:
            self.cannot_carry("the scene's own gravity")
        text = print_world(replace(world, statements=tuple(map(self.statement, world.statements))))
        if self.materials:
            script = self.assets / f"{self.path.stem}.material"
            materials = list(self.materials)
            self.out |= ogre.material_files(materials, script, self.assets, None, self.report)
        return {**self.out, self.path: text.encode()}

    def cannot_carry(self, what: str, node: Node | None = None) -> None:
        if what:
            owner = f" of '{node.name}'" if node and node.name else ""
            self.report.warn(f"STEDEL cannot carry {what}{owner}")

    def statement(self, found: Statement) -> Statement:
        match found:
            case Node():
                return self.node(found)
            case Definition():
                return replace(found, statements=tuple(map(self.statement, found.statements)))
            case Fitting():
                return replace(found, sensors=tuple(map(self.declaration, found.sensors)))
            case Declaration():
                return self.declaration(found)

    def declaration(self, found: Declaration) -> Declaration:
        def relocate(_term: Term, slot: Slot, value: Any) -> Any:
            resource = self.world.resources.get(value) if slot.form is Form.FILE else None
            return self.reference(resource.file) if resource and resource.file else value

        refuse_beyond(MAX_NUMBER, found.term, found)
        term = rewrite(found.term, relocate)
        script = self.world.script(term) if isinstance(term, Receiver) else None
        if isinstance(term, Receiver) and script and script.file and script.file.is_file():
            url = f"{term.scheme}:/{self.reference(script.file)}!{term.class_name}"
            term = replace(term, url=url.removesuffix("!"))
        elif isinstance(term, Receiver) and script and script.source is not None:
            file = self.new_asset(term.address, ".py" if term.scheme == "python" else ".stedel")
            self.out[file] = script.source.encode()
            url = f"{term.scheme}:/{self.relative(file)}!{term.class_name}"
            term = replace(term, url=url.removesuffix("!"))
        return replace(found, term=term)

    def new_asset(self, name: str, suffix: str) -> Path:
        stem = re.sub(r"[^\w.-]+", "_", name.removesuffix(suffix)).strip(".")[:80] or "file"
        chosen, number = portable_name(stem + suffix), 1
        while folded(chosen) in self.taken:
            number += 1
            chosen = portable_name(f"{stem}_{number}{suffix}")
        self.taken.add(folded(chosen))
        return self.assets / chosen

    def relative(self, file: Path) -> str:
        return file.relative_to(self.folder).as_posix()

    def reference(self, file: Path) -> str:
        file = file.resolve()
        if file.is_relative_to(self.folder):
            return self.relative(file)
        if file not in self.places:
            self.places[file] = self.new_asset(file.name, file.suffix)
            if file.is_file():
                self.out[self.places[file]] = read_bytes(file)
            else:
                self.report.warn(f"{file} does not exist, so it was not copied")
        return self.relative(self.places[file])

    def mesh_file(self, mesh: Mesh) -> str:
        if mesh not in self.places:
            file = self.places[mesh] = self.new_asset(mesh.name, ".mesh")
            upright = mesh.turned(change_of_axes(self.world.up, "y")[:3, :3])
            self.out |= ogre.mesh_files(upright, file, self.report, self.options)
            self.materials |= {part.material: None for part in mesh.submeshes if part.material}
        return self.relative(self.places[mesh])

    def node(self, node: Node) -> Node:
        shape, role = node.shape, node.role
        for what in (
            *(kept.label for kept in node.foreign),
            node.body_joint and "the mechanical joint",
            node.track and "the animation",
        ):
            self.cannot_carry(what or "", node)
        if isinstance(shape, MeshShape) and shape.mesh is not None:
            shape = replace(shape, file=self.mesh_file(shape.mesh))
        elif isinstance(shape, Model):
            resource = self.world.resources.get(shape.source) if shape.is_file else None
            if resource and resource.file:
                shape = replace(shape, source=self.relative(resource.file))
        elif shape is not None and type(shape) not in SHAPES.values():
            self.cannot_carry(f"the {type(shape).__name__}", node)
            shape = None
        if node.body is not None and not isinstance(shape, Geometry):
            if shape is None and node.body != self.world.physics.bare:
                shape, role = _BODY_MARK, Role.SURFACE  # only a shape has a place for its settings
            elif node.body.mass is not None:
                self.cannot_carry("the mass", node)
        _refuse_unreadable(replace(node, shape=shape))
        return replace(
            node,
            shape=shape,
            role=role,
            sensors=tuple(map(self.declaration, node.sensors)),
            children=tuple([self.node(child) for child in node.children]),
        )


def _refuse_unreadable(node: Node) -> None:
    """Raise for a number that Blender or another format allows, but STEDEL's parser does not."""
    if node.shape is None or isinstance(node.shape, Model):
        refuse_beyond(MAX_NUMBER, (node.placement, node.shape), node)
        return
    stated = stated_properties(node)
    refuse_beyond(MAX_NUMBER, (node.placement, stated), node)
    for name, values in stated:
        least = min((value for value in values if not isinstance(value, str)), default=1)
        if (least < 0 and name not in SIGNED) or (least == 0 and name in POSITIVE):
            raise refusal(node, f"has a {name} of {least:g}, which STEDEL does not allow")
