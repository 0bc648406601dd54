"""A flat world as an X3D scene, and what the runtime must know of that scene to play in it."""

import math
import re
from collections import defaultdict
from dataclasses import asdict, dataclass, replace

import numpy as np

from ....world.avatar import BODY, EYE_HEIGHT, STEP_HEIGHT
from ....world.logic.effects import Effect
from ....world.logic.rules import Declaration
from ....world.logic.sensors import (
    CollisionSensor,
    ProximitySensor,
    Sound,
    TouchSensor,
    VisibilitySensor,
)
from ....world.model import World
from ....world.nodes import AVATAR, Node, Presence, Role, local_matrix, walk
from ....world.passes.axes import change_of_axes, turn_vector, turned
from ....world.space import transforms as tf
from ....world.space.shapes import Camera, Geometry, Light, LightKind
from ....world.space.transforms import Array
from ..assets import Assets
from ..entrance import Navigation, entrance
from ..program import Json
from .appearance import Shapes, first_look, light_element
from .nodes import Element, Route, Target
from .transforms import interpolators, rotation_field, transform_fields

_WALKING_SPEED = 2.0
_EVERYWHERE = (1e7, 1e7, 1e7)
_FLOOR_WIDTH = 2000.0
_SOUND_FADES_OUT = 10  # times its range


@dataclass(frozen=True, slots=True)
class Wire:
    """A field that the runtime listens to."""

    node: str
    field: str
    type: str
    use: str
    name: str = ""  # the sensor's, in the world


class Scenery:
    """The nodes that the runtime knows by name have names without a number."""

    def __init__(self, world: World, title: str, target: Target, assets: Assets) -> None:
        self.world = world = turned(world, "y")
        self.target = target
        self.named: dict[str, Element] = {}  # those that the runtime changes
        self.wires = [
            Wire("Tracker", "position_changed", "SFVec3f", "position"),
            Wire("Tracker", "orientation_changed", "SFRotation", "orientation"),
            Wire("Clock", "time", "SFTime", "frame"),
        ]
        self.routes: list[Route] = []
        self._assets, self._count = assets, 0
        self._shapes = Shapes(target, assets, self._new_name)
        self._sounds: list[tuple[str, str]] = []
        self._suns: list[Element] = []
        self._hidden = world.nodes_changed(Effect.PRESENCE)
        self._resized = world.nodes_changed(Effect.SHAPE)
        self._restyled = world.nodes_changed(Effect.LOOK)
        self._showings: list[Json] = []
        placed = self._place()
        self.entrance = entrance(world)
        self.roots = [Element("WorldInfo", title=title), *self._surroundings(placed)]
        self.roots += [*self._suns, self.named["World"]]
        tracks = {
            showing["transform"]: node.track
            for showing, (node, _) in zip(self._showings, placed, strict=False)
            if node.track
        }
        if tracks:
            nodes, self.routes = interpolators(tracks, world.frame_rate)
            self.roots += [self._keep(nodes[0]), *nodes[1:]]

    def staging(self) -> Json:
        start = self.entrance
        eye = turn_vector(start.eye, change_of_axes("y", "z"))
        return {
            "home": {"eye": eye, "yaw": start.yaw, "pitch": start.pitch},
            "navigation": start.navigation,
            "showings": self._showings,
            "sounds": self._sounds,
            "wires": [asdict(wire) for wire in self.wires],
        }

    def _new_name(self, stem: str) -> str:
        self._count += 1
        return f"{re.sub(r'^(?=[0-9])|[^A-Za-z0-9]+', '_', stem)[:40]}_{self._count}"

    def _keep(self, element: Element) -> Element:
        self.named[element.name] = element
        return element

    def _place(self) -> list[tuple[Node, Array]]:
        """Make the spatial graph, and return each node with its world matrix."""
        placed: list[tuple[Node, Array]] = []
        children: defaultdict[int, list[Element]] = defaultdict(list)
        shown: list[bool] = []
        self._keep(Element("Group", "World", children=children[-1]))
        for number, (node, parent) in enumerate(walk((*self.world.nodes, Node(AVATAR)))):
            above, frame = placed[parent] if parent >= 0 else (None, np.eye(4))
            local = local_matrix(node, above, "y")
            placed.append((node, frame @ local))
            shown.append(node.presence is Presence.SHOWN and (parent < 0 or shown[parent]))
            showing: Json = {"materials": []}
            children[number] += self._contents(node, showing)
            if isinstance(node.shape, Light):
                children[number] += self._light(node, placed[-1][1], shown[-1], showing)
            children[parent].append(self._wrap(node, local, children[number], showing))
            self._showings.append(showing)
        return placed

    def _wrap(self, node: Node, local: Array, children: list[Element], showing: Json) -> Element:
        """Transform, then a Switch if it can be hidden, then a Collision for each such sensor."""
        name, holder = self._new_name(node.name or "Node"), ""
        bumps = [s for s in node.sensors if isinstance(s.term, CollisionSensor) and not s.muted]
        groups = [Element("Collision", self._new_name(sensor.name)) for sensor in bumps]
        for group, sensor in zip(groups, bumps, strict=True):
            self.wires.append(Wire(group.name, "collideTime", "SFTime", "bump", sensor.name))
        if node.name == AVATAR:  # what the visitor carries does not block them
            groups.append(Element("Collision", f"{name}_carried", enabled=False))
        if node.presence is not Presence.SHOWN or node.name in self._hidden:
            choice = 0 if node.presence is Presence.SHOWN else -1
            showing["switch"] = f"{name}_switch"
            groups = groups or [Element("Group", f"{name}_group")]
            groups.append(Element("Switch", showing["switch"], whichChoice=choice))
        for group in (*groups, Element("Transform", name, **transform_fields(local))):
            group.fields["children"], children = children, [self._keep(group)]
            holder = holder or group.name
        showing |= {"transform": name, "holder": holder}
        return children[0]

    def _contents(self, node: Node, showing: Json) -> list[Element]:
        parts = [made for s in node.sensors if not s.muted for made in self._sensor(s)]
        if isinstance(node.shape, Camera):
            label, lens = node.name or "Camera", math.radians(node.shape.angle)
            parts += [Element("Viewpoint", description=label, position=tf.ZERO, fieldOfView=lens)]
        if not isinstance(node.shape, Geometry):
            return parts
        is_restyled = node.name in self._restyled
        made = self._shapes.of(node, shared=not is_restyled)
        for _, element, material in made if is_restyled else ():
            showing["materials"].append(first_look(material) | {"name": self._keep(element).name})
        shapes = [shape for shape, _, _ in made]
        if node.role is Role.SURFACE:
            shapes = [Element("Collision", enabled=False, children=shapes)]
        elif node.role is Role.COLLIDER:
            shapes = [Element("Collision", proxy=Element("Group", children=shapes))]
        if node.name in self._resized:
            showing["stretch"] = self._new_name(node.name)
            shapes = [self._keep(Element("Transform", showing["stretch"], children=shapes))]
        return parts + shapes

    def _light(self, node: Node, matrix: Array, shown: bool, showing: Json) -> list[Element]:
        assert isinstance(node.shape, Light)
        showing["light"] = self._new_name(node.name or "Light")
        light = self._keep(light_element(node.shape, node.color, showing["light"]))
        light.fields["on"] = shown
        if node.shape.kind is not LightKind.SUN:
            return [light]
        # It lights only its siblings, so it stands at the root.
        light.fields["direction"] = tf.vec3(-tf.rigid(matrix)[:3, 2])
        self._suns.append(light)
        return []

    def _sensor(self, sensor: Declaration) -> list[Element]:
        name = self._new_name(sensor.name)
        match term := sensor.term:
            case TouchSensor():
                click = Wire(name, "touchTime", "SFTime", "click", sensor.name)
                self.wires += [click, replace(click, field="isOver", type="SFBool", use="over")]
                return [Element("TouchSensor", name)]
            case ProximitySensor() | VisibilitySensor():
                use = "near" if isinstance(term, ProximitySensor) else "seen"
                self.wires.append(Wire(name, "isActive", "SFBool", use, sensor.name))
                return [Element(type(term).__name__, name, size=term.size, center=term.center)]
            case Sound() if resource := self.world.resources.get(term.file):
                if url := self._assets.url(resource.file):
                    self._sounds.append((sensor.name, name))
                    # A clip that loops would play from the start, if it had not been stopped.
                    clip = Element("AudioClip", name, url=[url], loop=term.loop, stopTime=1.0)
                    full, last = term.reach, _SOUND_FADES_OUT * term.reach
                    reach = {"minFront": full, "minBack": full, "maxFront": last, "maxBack": last}
                    volume = min(term.volume, 1.0)
                    return [Element("Sound", source=self._keep(clip), intensity=volume, **reach)]
        return []

    def _surroundings(self, placed: list[tuple[Node, Array]]) -> list[Element]:
        """Navigation, the visitor's viewpoints, a sky and its light."""
        start = self.entrance
        is_lit = any(isinstance(node.shape, Light) for node, _ in placed)
        turn = tf.multiply(tf.turn((0, 1, 0), start.yaw), tf.turn((1, 0, 0), start.pitch))
        walking, watching = (
            Element(
                "NavigationInfo",
                name,
                type=[kind],
                avatarSize=np.array([BODY.radius, EYE_HEIGHT, STEP_HEIGHT]),
                speed=_WALKING_SPEED,
                headlight=False,
            )
            for name, kind in (("Walking", start.navigation.value), ("Watching", "NONE"))
        )
        eye, shot = (
            Element(
                "Viewpoint",
                name,
                description=description,
                position=start.eye,
                orientation=rotation_field(turn),
                fieldOfView=math.radians(start.angle),
            )
            for name, description in (("Eye", "Start"), ("Shot", ""))
        )
        if self.target is not Target.VRML:
            walking.fields["transitionType"] = watching.fields["transitionType"] = ["TELEPORT"]
            if start.navigation is Navigation.EXAMINE:
                eye.fields["centerOfRotation"] = start.middle
        tracker = Element("ProximitySensor", "Tracker", size=_EVERYWHERE)
        self.carried = [self._keep(eye), tracker]
        sky = Element(
            "Background",
            skyColor=np.array([[0.42, 0.58, 0.8], [0.78, 0.85, 0.92], [0.35, 0.37, 0.4]]),
            skyAngle=np.array([1.57, 1.9]),
        )
        daylight = Element(
            "DirectionalLight",
            direction=(-0.34, -0.81, -0.48),
            intensity=0.1 if is_lit else 0.6,  # at 0, X_ITE drops the ambient part too
            ambientIntensity=0.28 if is_lit else 0.45,
        )
        carrier = Element("Transform", "Carrier", children=self.carried)
        nodes = [*map(self._keep, (walking, watching, carrier, shot)), sky, daylight]
        if start.needs_floor:
            slab = Element(
                "Shape", geometry=Element("Box", size=(_FLOOR_WIDTH, 0.02, _FLOOR_WIDTH))
            )
            floor = Element("Transform", translation=(0, -0.01, 0), children=[slab])
            nodes.append(Element("Collision", proxy=floor))
        return nodes
