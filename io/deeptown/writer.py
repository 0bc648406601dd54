"""Any world as a model's tags."""

from collections import defaultdict, deque
from dataclasses import asdict, replace
from typing import TypeAlias

import numpy as np

from ...world.diagnostics import OutputError
from ...world.logic.rules import Receiver
from ...world.model import World
from ...world.nodes import Node, Role
from ...world.passes.rigid_shapes import baked, color_material, primitive_mesh, split
from ...world.space import shapes
from ...world.space import transforms as tf
from ...world.space.bodies import Body, JointKind
from ...world.space.shapes import Geometry, MeshShape
from ...world.space.transforms import Array, Quat, Vec3
from ..disk.xml import Element
from .assets import MediaWriter
from .layout import Losses, ModelLayout, PlacedGroup, PlacedNode, old_tag, title
from .media import scripts_of
from .spelling import Tag, spellings
from .vocabulary import BXD, TAGS, Values, default_owner, unfit_inertia

THINNEST = 0.001  # of a primitive that is flat in Blender, such as the box around a plane

_Look: TypeAlias = tuple[Geometry, Vec3 | None, bytes]


def vector(name: str, values: Vec3, keys: str = "xyz") -> Tag:
    return Tag(name, dict(zip(keys, values, strict=True)))


def pose_tags(position: Vec3, rotation: Quat) -> list[Tag]:
    keys = ("qw", "qx", "qy", "qz")
    rotation = rotation if rotation[0] >= 0 else (-rotation[0], *tf.scaled(rotation[1:], -1))
    return [vector("position", position), Tag("rotation", dict(zip(keys, rotation, strict=True)))]


def _named(node: Node) -> Values:
    """Without a name of its own, an item keeps whatever name its file gave it."""
    return {"name": node.name} if node.name else {}


class ModelWriter:
    def __init__(self, world: World, assets: MediaWriter, losses: Losses) -> None:
        self.world, self.assets, self.losses = world, assets, losses
        self.looks: dict[_Look, Geometry] = {}
        self.kept: defaultdict[tuple[object, str], deque[Element]] = defaultdict(deque)
        self.old: Element | None = None
        for found in spellings(world.foreign):
            if found.tag != "model":
                self.kept[found.tag, found.get("node") or found.get("url", "")].append(found)
            elif self.old is None:
                self.old = found
            else:  # several imported models become one
                self.old.attrib.update({**dict(found.items()), **dict(self.old.items())})
                self.old.extend(list(found))

    def model(self, layout: ModelLayout) -> Tag:
        named = {end for item in layout.joints for end in _ends(item.node)}
        named |= {receiver.node for receiver in layout.receivers if receiver.node}
        roots = [self.group(group, group.node.name in named) for group in layout.groups]
        roots += [found for found in self.containers(layout.loose) if found.children]
        bodies = {found.values.get("name", "") for found in roots if found.name == "body"}
        roots += [tag for item in layout.joints if (tag := self.joint(item, bodies))]
        owner = default_owner([(found.name, found.values.get("name", "")) for found in roots])
        receivers = [self.receiver(receiver, owner, bodies) for receiver in layout.receivers]
        children = [*self.scripts(), *roots, Tag("externals", {}, receivers)]
        values = {"bxd": BXD} if self.old is None else {}
        values["physics"] = self.world.physics.value
        return Tag("model", values, children, self.old, self.assets.where)

    def scripts(self) -> list[Tag]:
        filled = self.assets.scripts(scripts_of(self.world.foreign))
        known = [address for tag, address in self.kept if tag == "material_script"]
        return [
            Tag("material_script", {"node": address}, old=self.taken("material_script", address))
            for address in dict.fromkeys(known + filled)
        ]

    def taken(self, tag: str, key: str) -> Element | None:
        found = self.kept.get((tag, key))
        return found.popleft() if found else None

    def receiver(self, receiver: Receiver, owner: str, bodies: set[str]) -> Tag:
        self.assets.receiver(receiver, self.world.script(receiver))
        old = self.taken("event_receiver", receiver.url)
        body = receiver.node if receiver.node in bodies else ""
        is_implied = body == owner and (old is None or "body" not in old.attrib)
        return Tag(
            "event_receiver", {"url": receiver.url, "body": None if is_implied else body}, old=old
        )

    def group(self, group: PlacedGroup, must_be_body: bool) -> Tag:
        node, old = group.node, group.old
        body, where = node.body or self.world.physics.bare, node.note.where
        if old is not None and old.tag != "body":
            if node.body in (None, Body()) and not must_be_body:
                items = [replace(item, matrix=group.pose @ item.matrix) for item in group.items]
                fitting, other = self.containers(items)[:: 1 if old.tag == "geometry" else -1]
                if not other.children:
                    return Tag(fitting.name, _named(node), fitting.children, old, where)
            container, old = old, old.makeelement("body")
            old.append(container)
        children = [
            *pose_tags(*tf.decompose(group.pose)[:2]),
            *self.mass_data(node, body, old),
            Tag("contact", {"friction": body.friction, "bounce": body.bounce}),
            Tag("damping", {"linear": body.linear_damping, "angular": body.angular_damping}),
            *self.containers(group.items),
        ]
        return Tag("body", _named(node), children, old, where)

    def mass_data(self, node: Node, body: Body, old: Element | None) -> list[Tag]:
        if body.mass is None:
            return []
        inertia: Values = {"source": "shapes"}
        if body.inertia is not None:
            (xx, xy, xz), (_, yy, yz), (_, _, zz) = body.inertia
            inertia = {"ixx": xx, "iyy": yy, "izz": zz, "ixy": xy, "ixz": xz, "iyz": yz}
            inertia["source"] = "matrix"
            if demand := unfit_inertia(body.inertia):
                raise OutputError(demand, node.note.where)
        parts = [Tag("inertia", inertia), vector("center", body.center)]
        if body.mass != 1 or old is None or not old.xpath("mass_data[not(mass)]"):
            parts.append(Tag("mass", {"value": body.mass}))
        return [Tag("mass_data", {}, parts)]

    def containers(self, items: list[PlacedNode]) -> list[Tag]:
        tags = [tag for item in items for tag in self.item(item)]
        return [
            Tag(name, {}, [tag for tag in tags if tag.name in TAGS[name].children])
            for name in ("geometry", "surfaces")
        ]

    def item(self, item: PlacedNode) -> list[Tag]:
        node, shape = item.node, item.node.shape
        position, rotation, linear = split(item.matrix, node.placement.scale)
        tags: list[Tag] = []
        if isinstance(shape, Geometry):
            if node.role is not Role.SURFACE:
                tags.append(self.geom(node, shape, linear))
            if node.role is not Role.COLLIDER:
                tags.append(self.mesh(item, shape, linear))
        else:
            tags.append(_fixture(node))
        for tag in tags:
            tag.old, tag.where = old_tag(node, tag.name), node.note.where
            tag.children += pose_tags(position, rotation)
            # Of a body's own shape, and of a geom beside a mesh, the name is said elsewhere.
            is_body_mesh = tag.name == "mesh" and tag.old is None
            if tag is tags[-1] and (not item.is_own or is_body_mesh):
                tag.values = _named(node) | tag.values
        return tags

    def look(self, node: Node, shape: Geometry, linear: Array | None, drawn: bool) -> Geometry:
        """The shape with `linear` worked into it. Equal shapes come out as one object."""
        color = node.color if drawn else None
        if drawn and not isinstance(shape, MeshShape):
            key: _Look = (shape, color, b"drawn")
            if key not in self.looks:
                material = color_material(color) if color else None
                self.looks[key] = MeshShape(primitive_mesh(shape, "y", material))
            shape = self.looks[key]
        if linear is None:
            return shape
        if isinstance(shape, MeshShape) and shape.mesh is None:
            self.losses.add("its mesh is missing, so it cannot be scaled or moved", title(node))
        plain = replace(shape, convex=False) if isinstance(shape, MeshShape) else shape
        if (key := (plain, None, linear.round(9).tobytes())) not in self.looks:
            self.looks[key] = baked(plain, linear, "y")
        found = self.looks[key]
        if isinstance(shape, MeshShape) and isinstance(found, MeshShape):
            return replace(found, convex=shape.convex)
        return found

    def geom(self, node: Node, shape: Geometry, linear: Array | None) -> Tag:
        solid = self.look(node, shape, linear, drawn=False)
        if isinstance(solid, MeshShape):
            address, convex = self.assets.mesh(solid, node.name), str(solid.convex).lower()
            return Tag("geom", {"type": "mesh", "node": address, "convex": convex})
        sizes = asdict(solid)
        if isinstance(solid, shapes.Box):
            sizes = dict(zip(("width", "height", "depth"), solid.size, strict=True))
        for name, size in sizes.items():
            if not size and not (isinstance(solid, shapes.Capsule) and name == "height"):
                sizes[name] = THINNEST
        return Tag("geom", {"type": type(solid).__name__.lower(), **sizes})

    def mesh(self, item: PlacedNode, shape: Geometry, linear: Array | None) -> Tag:
        """A <mesh> tag. Its scale stays out of the shared file, except in a body's own new mesh."""
        scale = tf.ONE
        is_new = not (isinstance(shape, MeshShape) and shape.file)
        stays_apart = not (item.is_own and is_new and item.node.body)
        if stays_apart and linear is not None and np.array_equal(linear != 0, np.eye(3)):
            scale, linear = tf.vec3(np.diag(linear)), None
        drawn = self.look(item.node, shape, linear, drawn=True)
        assert isinstance(drawn, MeshShape)
        return Tag(
            "mesh", {"node": self.assets.mesh(drawn, item.node.name)}, [vector("scale", scale)]
        )

    def joint(self, item: PlacedNode, bodies: set[str]) -> Tag | None:
        node, joint = item.node, item.node.body_joint
        assert joint is not None
        if not set(_ends(node)) <= bodies:
            self.losses.add("one of this joint's bodies is left out, and so is it", title(node))
            return None
        children = [vector("position", tf.vec3(item.matrix[:3, 3]))]
        if joint.kind in (JointKind.HINGE, JointKind.SLIDER):
            axis = item.matrix[:3, :3] @ joint.axis
            children.append(vector("axis", tf.vec3((axis / np.linalg.norm(axis)).round(12))))
            if joint.limits is not None:
                children.append(Tag("limits", {"lower": joint.limits[0], "upper": joint.limits[1]}))
            if joint.motor is not None:
                children.append(Tag("motor", asdict(joint.motor)))
        values = {"type": joint.kind.value, "body1": joint.first, "body2": joint.second}
        values["collide"] = str(joint.collide).lower()
        name = {} if node.name in bodies else _named(node)
        return Tag("joint", name | values, children, old_tag(node, "joint"), node.note.where)


def _ends(node: Node) -> list[str]:
    joint = node.body_joint
    return [end for end in (joint.first, joint.second) if end] if joint else []


def _fixture(node: Node) -> Tag:
    shape = node.shape
    assert isinstance(shape, shapes.ForceField | shapes.Light | shapes.Camera | shapes.Emitter)
    values = asdict(shape)
    if "kind" in values:
        values = {"type": values.pop("kind").value, **values}
    if isinstance(shape, shapes.Light):
        if shape.kind is not shapes.LightKind.SPOT:
            del values["angle"]
        return Tag("light", values, [vector("color", node.color or tf.ONE, "rgb")])
    return Tag(
        "field" if isinstance(shape, shapes.ForceField) else type(shape).__name__.lower(), values
    )
