"""What a node can be. Primitives are centred on their node; round ones run along the up axis."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from .meshes import Mesh
from .transforms import ONE, Up, Vec3


@dataclass(frozen=True, slots=True)
class Box:
    size: Vec3 = ONE


@dataclass(frozen=True, slots=True)
class Sphere:
    radius: float = 1.0


@dataclass(frozen=True, slots=True)
class Cylinder:
    radius: float = 1.0
    height: float = 2.0


@dataclass(frozen=True, slots=True)
class Cone:
    """The tip points up."""

    radius: float = 1.0
    height: float = 2.0


@dataclass(frozen=True, slots=True)
class Capsule:
    """`height` is that of the straight part, without the two caps."""

    radius: float = 0.5
    height: float = 1.0


@dataclass(frozen=True, slots=True)
class Plane:
    """Endless level ground, solid below. It is drawn as a square that is `width` wide."""

    width: float = 20.0


@dataclass(frozen=True, slots=True)
class MeshShape:
    """A mesh, hollow unless `convex`. `mesh` is None while `file` is unread or missing."""

    mesh: Mesh | None = None
    file: str = ""  # as the document that refers to it spells it
    convex: bool = False


@dataclass(frozen=True, slots=True)
class Curve:
    """A line through points, for other nodes to follow."""

    points: tuple[Vec3, ...] = ()


class LightKind(StrEnum):
    POINT = "point"
    SPOT = "spot"
    SUN = "sun"


@dataclass(frozen=True, slots=True)
class Light:
    """Shines along its own -z in the node's colour. `power` is Blender's: W, or W/m² for a sun."""

    kind: LightKind = LightKind.POINT
    power: float = 100.0
    angle: float = 45.0  # the width of a spot's cone


@dataclass(frozen=True, slots=True)
class Camera:
    """Looks along its own -z with +y up, whichever way is up in the world."""

    angle: float = 60.0  # the vertical field of view
    near: float = 0.1
    far: float = 1000.0


@dataclass(frozen=True, slots=True)
class Start:
    """Where the avatar's feet begin. The avatar faces the node's back."""


class FieldKind(StrEnum):
    WIND = "wind"
    RADIAL = "radial"


@dataclass(frozen=True, slots=True)
class ForceField:
    """Pushes every body that has mass, at its centre of mass.

    With `d` the distance in metres from the node's origin to that centre, the force is
    `strength / (1 + d) ** falloff` newtons, and none where `d > radius`. Wind blows along the
    node's own up axis. A radial field pushes away from the origin (not at all where `d` is 0), and
    attracts when `strength` is negative. The node's scale changes nothing.
    """

    kind: FieldKind = FieldKind.WIND
    strength: float = 1.0
    radius: float | None = None
    falloff: float = 0.0


@dataclass(frozen=True, slots=True)
class Emitter:
    """Throws `count` particles, evenly over `seconds`, along its own up axis. None is solid."""

    count: int = 1000
    seconds: float = 10.0
    lifetime: float = 2.0
    speed: float = 1.0
    scatter: float = 0.0  # the most speed that is added in a random direction
    size: float = 0.05


@dataclass(frozen=True, slots=True)
class Model:
    """Places the definition or file called `source`, with starting values for its variables."""

    source: str
    is_file: bool = False
    values: tuple[tuple[str, float], ...] = ()


Primitive: TypeAlias = Box | Sphere | Cylinder | Cone | Capsule | Plane
Geometry: TypeAlias = Primitive | MeshShape
Shape: TypeAlias = Geometry | Curve | Light | Camera | Start | ForceField | Emitter | Model


def own_up(shape: Shape | None, up: Up) -> Up:
    """The axis that is up for a node itself. Cameras and lights keep theirs in every world."""
    return "y" if isinstance(shape, Camera | Light) else up


def extent(shape: Shape | None, up: Up) -> Vec3:
    """The size of the shape's bounding box along x, y and z."""
    match shape:
        case Box(size):
            return size
        case Sphere(radius):
            across, along = 2 * radius, 2 * radius
        case Cylinder(radius, height) | Cone(radius, height):
            across, along = 2 * radius, height
        case Capsule(radius, height):
            across, along = 2 * radius, height + 2 * radius
        case Plane(width):
            across, along = width, 0.0
        case MeshShape(mesh) if mesh is not None and len(mesh.surface[0]):
            x, y, z = (mesh.surface[0].max(axis=0) - mesh.surface[0].min(axis=0)).tolist()
            return (x, y, z)
        case _:
            across, along = 0.0, 0.0
    return (across, along, across) if up == "y" else (across, across, along)


def center(shape: Shape | None) -> Vec3:
    """The middle of the shape's bounding box."""
    if isinstance(shape, MeshShape) and shape.mesh is not None and len(shape.mesh.surface[0]):
        points = shape.mesh.surface[0]
        x, y, z = ((points.max(axis=0) + points.min(axis=0)) / 2).tolist()
        return (x, y, z)
    return (0.0, 0.0, 0.0)
