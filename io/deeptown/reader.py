"""A model's XML tree as a y-up world."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from lxml import etree

from ...world.diagnostics import InputError, Location, Report, suggest
from ...world.logic.rules import Declaration, Note, Receiver
from ...world.model import Resource, World
from ...world.nodes import Foreign, Node, Placement, Role
from ...world.space import shapes
from ...world.space import transforms as tf
from ...world.space.bodies import Body, BodyJoint, JointKind, Motor, Physics
from ...world.space.transforms import Vec3
from ..disk.xml import Element, location
from ..options import Options
from .media import MediaReader
from .spelling import take_spelling, unknown_parts
from .vocabulary import (
    CONTAINERS,
    TAGS,
    Values,
    default_owner,
    is_known,
    read_values,
    unfit_inertia,
)

_MOST_HINTS = 20  # looking for a near name takes time in step with the number of names


def read_tree(root: Element, path: Path, media: MediaReader, options: Options) -> World:
    """The model's world. All errors are raised together, and `root` is taken apart on the way."""
    if root.tag != "model":
        message = f"this is no Deeptown model: it begins with <{root.tag!s}>, not <model>"
        raise InputError(message, location(path, root))
    for entity in root.iter(etree.Entity):
        raise InputError(f"the entity {entity.text} is not defined", location(path, entity))
    if root.getroottree().docinfo.doctype:
        media.report.warn("the DOCTYPE is neither read nor kept", Location(str(path)))
    world = _ModelReader(path, media.report, media).model(root, options)
    media.report.raise_errors()
    return world


def _known(element: Element, *tags: str) -> list[Element]:
    return [child for child in element.iterchildren(*tags) if is_known(child, str(element.tag))]


def _vector(values: Values, names: str = "xyz") -> Vec3:
    x, y, z = (values[name] for name in names)
    return (x, y, z)


class _ModelReader:
    def __init__(self, path: Path, report: Report, media: MediaReader) -> None:
        self.path, self.report, self.media = path, report, media
        self.taken: set[str] = set()
        self.bodies: set[str] = set()
        self.unplaced: set[str] = set()  # bodies' names, which nothing else may take
        self.unknown: set[str] = set()
        self.hints = 0

    def model(self, root: Element, options: Options) -> World:
        self.bodies = {body.get("name", "") for body in root.iterchildren("body")}
        self.unplaced = set(self.bodies)
        physics = Physics.PLAIN
        with self.gathering():
            physics = Physics(self.values(root)["physics"])
        foreign: list[Foreign] = []
        for script in _known(root, "material_script"):
            with self.gathering():
                self.media.add_script(self.values(script)["node"], self.where(script))
                foreign.append(self.spelling(script))
        nodes: list[Node] = []
        roots = _known(root, "body", "geometry", "surfaces", "joint")
        owner = default_owner([(str(found.tag), found.get("name", "")) for found in roots])
        for element in roots:
            with self.gathering():
                nodes.append(self.root(element))
        receivers: list[Declaration] = []
        resources: dict[str, Resource] = {}
        for externals in _known(root, "externals"):
            for element in _known(externals, "event_receiver"):
                with self.gathering():
                    receiver, where = self.receiver(element, owner), self.where(element)
                    if resource := self.media.receiver(receiver, where):
                        resources[receiver.url] = resource
                    receivers.append(Declaration("", receiver, note=Note(where)))
                    foreign.append(self.spelling(element))
        return World(
            (*nodes, *receivers),
            name=self.path.name.partition(".")[0],
            resources=resources,
            foreign=(self.spelling(root), *foreign, *self.media.foreign()),
            physics=physics,
        )

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Note an error and go on with the next item."""
        try:
            yield
        except InputError as error:
            self.report.extend(error.diagnostics)

    def where(self, element: Element) -> Location:
        return location(self.path, element)

    def values(self, element: Element) -> Values:
        return read_values(self.path, element)

    def only(self, element: Element, tag: str) -> Element | None:
        found = element.findall(tag)
        if len(found) > 1:
            raise InputError(f"<{element.tag!s}> has a second <{tag}>", self.where(found[1]))
        return found[0] if found else None

    def part(self, element: Element, tag: str) -> Values:
        """The values of the element's one child of this name, or the defaults."""
        found = self.only(element, tag) if tag in TAGS[str(element.tag)].children else None
        if found is None:
            return {name: attribute.default for name, attribute in TAGS[tag].attributes.items()}
        return self.values(found)

    def spelling(self, element: Element) -> Foreign:
        for what, found in unknown_parts(element):
            if what not in self.unknown:
                self.unknown.add(what)
                message = f"{what} is not known: it is kept for export, and does nothing"
                self.report.warn(message, self.where(found))
        return take_spelling(element)

    def name(self, element: Element) -> str:
        """The node's name, or none if it is taken; the XML that is kept for export still has it."""
        name = element.get("name", "")
        if element.tag == "body" and name and name not in self.unplaced:
            raise InputError(f"there is a body '{name}' already", self.where(element))
        if element.tag == "body":
            self.unplaced.discard(name)
        elif name in self.taken or name in self.bodies:
            return ""
        self.taken.add(name)
        return name

    def node(self, element: Element) -> Node:
        """A node with what all kinds of item have, except the XML that is kept for export."""
        rotation = self.part(element, "rotation")
        w, x, y, z = (rotation[name] for name in ("qw", "qx", "qy", "qz"))
        if math.hypot(w, x, y, z) < 1e-9:
            raise InputError('the rotation is all zeros; no turn is qw="1"', self.where(element))
        place = Placement(
            _vector(self.part(element, "position")),
            *tf.axis_angle(tf.normalized((w, x, y, z))),
            _vector(self.part(element, "scale")),
        )
        if 0 in place.scale:
            raise InputError("a scale cannot be 0", self.where(element))
        return Node(self.name(element), place, note=Note(self.where(element)))

    def root(self, element: Element) -> Node:
        node = self.node(element)
        if element.tag == "joint":
            node = replace(node, body_joint=self.joint(element))
        elif element.tag == "body":
            node = self.body(node, element)
        else:
            items = self.items(element)
            is_solid = any(item.role is Role.COLLIDER for item in items)
            node = replace(node, body=Body() if is_solid else None, children=tuple(items))
        return replace(node, foreign=(self.spelling(element), *node.foreign))

    def body(self, node: Node, element: Element) -> Node:
        contact, damping = self.part(element, "contact"), self.part(element, "damping")
        body = Body(None, None, tf.ZERO, *contact.values(), *damping.values())
        if (mass_data := self.only(element, "mass_data")) is not None:
            center = _vector(self.part(mass_data, "center"))
            mass = self.part(mass_data, "mass")["value"] or 1.0
            body = replace(body, mass=mass, inertia=self.inertia(mass_data), center=center)
        items = [item for group in _known(element, *CONTAINERS) for item in self.items(group)]
        # The body itself is drawn as its first mesh, so that in Blender one can click on it.
        mesh = next((item for item in items if item.role is Role.SURFACE), None)
        if mesh is not None and mesh.placement == Placement():
            items.remove(mesh)
            node = replace(node, shape=mesh.shape, role=Role.SURFACE, foreign=mesh.foreign)
        return replace(node, body=body, children=tuple(items))

    def inertia(self, mass_data: Element) -> tuple[Vec3, Vec3, Vec3] | None:
        values = self.part(mass_data, "inertia")
        if values["source"] == "shapes":
            return None
        xx, yy, zz, xy, xz, yz = (
            values[f"i{pair}"] for pair in ("xx", "yy", "zz", "xy", "xz", "yz")
        )
        matrix = ((xx, xy, xz), (xy, yy, yz), (xz, yz, zz))
        if message := unfit_inertia(matrix):
            raise InputError(message, self.where(mass_data.findall("inertia")[0]))
        return matrix

    def items(self, container: Element) -> list[Node]:
        nodes = []
        for element in _known(container, "*"):
            with self.gathering():
                node = self.item(self.node(element), element, self.values(element))
                nodes.append(replace(node, foreign=(self.spelling(element),)))
        return nodes

    def item(self, node: Node, element: Element, values: Values) -> Node:
        shape: shapes.Shape
        match element.tag:
            case "geom":
                return replace(node, shape=self.solid(values, node.note.where), role=Role.COLLIDER)
            case "mesh":
                shape = self.media.mesh(values["node"], node.note.where)
                return replace(node, shape=shape, role=Role.SURFACE)
            case "field":
                kind = shapes.FieldKind(values["type"])
                shape = shapes.ForceField(
                    kind, values["strength"], values["radius"], values["falloff"]
                )
            case "light":
                angle = values.get("angle", shapes.Light().angle)
                shape = shapes.Light(shapes.LightKind(values["type"]), values["power"], angle)
                node = replace(node, color=_vector(self.part(element, "color"), "rgb"))
            case "camera":
                shape = shapes.Camera(values["angle"], values["near"], values["far"])
            case _:
                del values["name"]
                shape = shapes.Emitter(**{**values, "count": int(values["count"])})
        return replace(node, shape=shape)

    def solid(self, values: Values, where: Location) -> shapes.Geometry:
        match values["type"]:
            case "box":
                return shapes.Box((values["width"], values["height"], values["depth"]))
            case "sphere":
                return shapes.Sphere(values["radius"])
            case "cylinder":
                return shapes.Cylinder(values["radius"], values["height"])
            case "cone":
                return shapes.Cone(values["radius"], values["height"])
            case "capsule":
                return shapes.Capsule(values["radius"], values["height"])
            case "plane":
                return shapes.Plane(values["width"])
        return replace(self.media.mesh(values["node"], where), convex=values["convex"] == "true")

    def joint(self, element: Element) -> BodyJoint:
        values, where = self.values(element), self.where(element)
        first, second = (self.known_body(values[end], where) for end in ("body1", "body2"))
        if first == second:
            raise InputError("a joint needs two bodies, or one body and the ground", where)
        joint = BodyJoint(
            JointKind(values["type"]), first, second, collide=values["collide"] == "true"
        )
        limits, motor, axis = (self.only(element, tag) for tag in ("limits", "motor", "axis"))
        if joint.kind in (JointKind.FIXED, JointKind.BALL):
            if (
                extra := next((e for e in (limits, motor, axis) if e is not None), None)
            ) is not None:
                raise InputError(f"a {joint.kind} joint has no <{extra.tag!s}>", self.where(extra))
            return joint
        joint = replace(joint, axis=_vector(self.part(element, "axis")))
        if math.hypot(*joint.axis) < 1e-9:
            raise InputError(f"a {joint.kind} needs an <axis> that is not all zeros", where)
        if limits is not None:
            lower, upper = self.values(limits).values()
            if lower > upper:
                raise InputError("the lower limit is above the upper", self.where(limits))
            joint = replace(joint, limits=(lower, upper))
        return joint if motor is None else replace(joint, motor=Motor(**self.values(motor)))

    def known_body(self, name: str, where: Location) -> str:
        if name and name not in self.bodies:
            self.hints += 1
            hint = suggest(name, self.bodies) if self.hints <= _MOST_HINTS else ""
            raise InputError(f"there is no body '{name}'{hint}", where)
        return name

    def receiver(self, element: Element, owner: str) -> Receiver:
        values, where = self.values(element), self.where(element)
        if values["body"] is not None:
            owner = self.known_body(values["body"], where)
        if ":" not in values["url"]:
            raise InputError(f"the receiver '{values['url']}' is not type:address", where)
        return Receiver(values["url"], owner)
