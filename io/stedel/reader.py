"""Reads a STEDEL file and what it refers to, which must lie in its folder or below."""

from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...stedel.parser import parse
from ...world.diagnostics import InputError, Location, Report
from ...world.logic.rules import Declaration, Receiver
from ...world.logic.terms import Form, Slot, Term, rewrite, values
from ...world.model import Definition, Fitting, Resource, Statement, World
from ...world.nodes import Node, walk
from ...world.passes.axes import turned
from ...world.passes.flatten import MAX_NESTING
from ...world.passes.reuse import settings_of
from ...world.space.meshes import Mesh
from ...world.space.shapes import MeshShape, Model
from ..disk.places import locate
from ..disk.text import read_text
from ..formats import format_of, read_world
from ..options import Options
from ..resources import read_receiver, read_resource


def read(path: Path, report: Report, options: Options) -> World:
    """The file's world. Errors stay in `report`, so that the checker can add its own to them."""
    return _StedelReader(path, report, options, {}, ()).read()


def read_rules(path: Path, report: Report, options: Options) -> World:
    """A receiver's file, whose own receivers and models are not followed."""
    world = parse(read_text(path, report), str(path), report)
    reader = _StedelReader(path, report, options, {}, ())
    for declaration in declarations(world.statements):
        if not isinstance(declaration.term, Receiver):
            reader.read_files_of(declaration)
    return replace(world, resources=reader.resources)


def declarations(statements: tuple[Statement, ...]) -> Iterator[Declaration]:
    """All of them: sensors, and those inside definitions, too."""
    for found in statements:
        match found:
            case Declaration():
                yield found
            case Definition():
                settings = settings_of(found)
                inner = declarations(found.statements)
                yield from (_without_settings(declared, settings) for declared in inner)
            case Fitting():
                yield from found.sensors
            case Node():
                yield from (sensor for node, _ in walk([found]) for sensor in node.sensors)


def _without_settings(found: Declaration, settings: Container[str]) -> Declaration:
    """In a behaviour, a setting's name stands where a file's would."""

    def blank(_term: Term, slot: Slot, value: Any) -> Any:
        return "" if slot.form is Form.FILE and value in settings else value

    return replace(found, term=rewrite(found.term, blank))


def _module(file: Path, where: Location) -> str:
    try:
        return format_of(file).module
    except InputError as error:
        raise InputError(f"{file.name}: {error.diagnostics[0].message}", where) from None


def _nodes(statements: tuple[Statement, ...]) -> Iterator[Node]:
    for found in statements:
        if isinstance(found, Definition):
            yield from _nodes(found.statements)
        elif isinstance(found, Node):
            yield from (node for node, _ in walk([found]))


class _StedelReader:
    def __init__(
        self,
        path: Path,
        report: Report,
        options: Options,
        worlds: dict[Path, World],
        placing: tuple[Path, ...],
    ) -> None:
        self.path, self.report, self.options = path, report, options
        self.root = options.root or (placing[0] if placing else path.resolve()).parent
        self.worlds, self.placing = worlds, (*placing, path.resolve())
        self.resources: dict[str, Resource] = {}
        self.meshes: dict[Path, Mesh | None] = {}
        self.mesh_of: dict[str, Mesh | None] = {}

    def read(self) -> World:
        self.world = parse(read_text(self.path, self.report), str(self.path), self.report)
        # Files are read ahead of the recursion below, so that their depths do not add up.
        for node in _nodes(self.world.statements):
            self.read_shape_of(node)
        statements = tuple(map(self.statement, self.world.statements))
        for declaration in declarations(statements):
            self.read_files_of(declaration)
        return replace(self.world, statements=statements, resources=self.resources)

    def find(self, reference: str, where: Location) -> Path:
        return locate(self.path.parent, reference, self.root, where)

    def read_files_of(self, declaration: Declaration) -> None:
        term, report = declaration.term, Report() if declaration.muted else self.report
        try:
            if isinstance(term, Receiver):
                where = declaration.note.where
                self.resources[term.url] = read_receiver(term, self.root, report, where)
            for user, _, name in values(term, Form.FILE):
                if name and name not in self.resources:
                    where = declaration.note.locate(name)
                    file = self.find(name, where)
                    self.resources[name] = read_resource(type(user), file, report, where)
        except InputError as error:
            report.extend(error.diagnostics)

    def statement(self, statement: Statement) -> Statement:
        if isinstance(statement, Definition):
            return replace(statement, statements=tuple(map(self.statement, statement.statements)))
        return self.node(statement) if isinstance(statement, Node) else statement

    def node(self, node: Node) -> Node:
        shape = node.shape
        if isinstance(shape, MeshShape):
            shape = replace(shape, mesh=self.mesh_of.get(shape.file))
        return replace(node, shape=shape, children=tuple([self.node(c) for c in node.children]))

    def read_shape_of(self, node: Node) -> None:
        shape = node.shape
        try:
            if isinstance(shape, Model) and shape.is_file and shape.source not in self.resources:
                where = node.note.locate(shape.source)
                self.resources[shape.source] = Resource()  # stands in after an error
                file = self.find(shape.source, where)
                self.resources[shape.source] = Resource(file, world=self.model(file, where))
            elif isinstance(shape, MeshShape) and shape.file not in self.mesh_of:
                self.mesh_of[shape.file] = self.mesh(shape.file, node.note.locate(shape.file))
        except InputError as error:
            self.report.extend(error.diagnostics)

    def model(self, file: Path, where: Location) -> World:
        if file in self.placing:
            raise InputError(f"{file.name} places itself", where)
        if len(self.placing) > MAX_NESTING:
            raise InputError(f"models are nested more than {MAX_NESTING} deep", where)
        if not file.is_file():
            raise InputError(f"the model {file} does not exist", where)
        if file not in self.worlds:
            if _module(file, where) == "stedel":
                reader = _StedelReader(file, self.report, self.options, self.worlds, self.placing)
                self.worlds[file] = reader.read()
            else:
                own = Report()
                # To Deeptown and OGRE a root is where paths start, which each finds for itself.
                root = self.options.root if _module(file, where) == "scenegraph" else None
                self.worlds[file] = read_world(file, own, replace(self.options, root=root))
                self.report.extend(own.diagnostics)
        return self.worlds[file]

    def mesh(self, reference: str, where: Location) -> Mesh | None:
        file = self.find(reference, where)
        if file not in self.meshes:
            self.meshes[file] = None
            if not file.is_file():
                self.report.warn(
                    f"the mesh '{reference}' does not exist, so nothing is drawn", where
                )
            elif _module(file, where) != "ogre":
                raise InputError("'Mesh' takes an OGRE mesh; place other files with 'Model'", where)
            else:
                shapes = (n.shape for n in turned(self.model(file, where), self.world.up).nodes)
                self.meshes[file] = next((s.mesh for s in shapes if isinstance(s, MeshShape)), None)
        return self.meshes[file]
