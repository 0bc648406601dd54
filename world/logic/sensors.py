"""Sensors, which watch the visitor, and detectors, which watch pairs of nodes."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, TypeAlias

from ..space.transforms import ZERO, Vec3
from .families import Action, Controlled, Detector, Expression, Limit, NodeName, OtherNode, Sensor
from .terms import Form, Slot, kind

BoxSize: TypeAlias = Annotated[
    Vec3, Slot(Form.SIZE, "Size", "The box's size", minimum=0, unit="LENGTH")
]
BoxCenter: TypeAlias = Annotated[
    Vec3, Slot(Form.VECTOR, "Center", "The box's middle", axes="own", is_point=True, unit="LENGTH")
]
Paused: TypeAlias = Annotated[bool, Slot(Form.FLAG, "Start Paused", "Wait for a rule to play it")]
TimeStep: TypeAlias = Annotated[
    float, Slot(Form.NUMBER, "Time Step", "Seconds between checks; 0 is every tick", minimum=0)
]
_WATCHING = "[For $limit sec] [time_step $time_step [sec]] [~] [$paused]"


@dataclass(frozen=True)
class PointerSensor(Sensor):
    """Takes the pointer on its object or anything below it."""

    noun: ClassVar[str] = "touch or drag sensor"
    within: Annotated[
        float | None,
        Slot(
            Form.NUMBER,
            "Reach",
            "The avatar's eye must be this near the object",
            minimum=0,
            optional=True,
            switch="Limit Reach",
            unit="LENGTH",
        ),
    ] = None
    highlight: Annotated[bool, Slot(Form.FLAG, "Highlight", "Light up under the pointer")] = False


@kind("Touch (a Click)", "Touch @ [{ [reach $within] [$highlight] }]")
class TouchSensor(PointerSensor):
    """Notices clicks on the object or anything below it"""

    noun: ClassVar[str] = "touch sensor"


@kind("Drag", "Drag @ scrubs $target [{ [reach $within] [$highlight] [If $test] }]")
class DragSensor(PointerSensor):
    """Lets the pointer move an action along its own motion: a drawer, a lever or a valve"""

    noun: ClassVar[str] = "drag sensor"
    target: Annotated[str, Slot(Form.NAME, "Action", accepts=(Action,))] = ""
    test: Annotated[
        Expression | None, Slot(Form.TERM, "If", accepts=(Expression,), optional=True)
    ] = None


@kind("Collision with the Avatar", "Collision @")
class CollisionSensor(Sensor):
    """Notices when the avatar begins to touch the object or anything below it"""

    noun: ClassVar[str] = "collision sensor"


@kind("Proximity of the Avatar", "Proximity @ { size $size [center $center] }")
class ProximitySensor(Sensor):
    """Notices when the avatar's eye enters or leaves a box that moves with the object"""

    noun: ClassVar[str] = "proximity sensor"
    size: BoxSize = (4.0, 4.0, 4.0)
    center: BoxCenter = ZERO


@kind("Visibility", "Visibility @ { size $size [center $center] }")
class VisibilitySensor(Sensor):
    """Notices when a box that moves with the object enters or leaves the view"""

    noun: ClassVar[str] = "visibility sensor"
    size: BoxSize = (1.0, 1.0, 1.0)
    center: BoxCenter = ZERO


@kind("Sound", "Sound @ [{ [file $file] [volume $volume] [range $reach] [$loop] }]")
class Sound(Sensor, Controlled):
    """A sound at the object, controlled like an action"""

    noun: ClassVar[str] = "sound"
    file: Annotated[str, Slot(Form.FILE, "File", optional=True)] = ""
    volume: Annotated[float, Slot(Form.NUMBER, "Volume", minimum=0)] = 1.0
    reach: Annotated[
        float,
        Slot(
            Form.NUMBER,
            "Range",
            "It is at full volume within this distance",
            minimum=0,
            unit="LENGTH",
        ),
    ] = 5.0
    loop: Annotated[bool, Slot(Form.FLAG, "Loop", "Start again at the end")] = False


@kind("Video", "Video @ { [file $file] [volume $volume] [range $reach] [$loop] }")
class Video(Sound):
    """A film on the object's surface, controlled like a sound"""

    noun: ClassVar[str] = "video"


@kind("Objects Touch", f"DetectCollision $node $other {_WATCHING}")
class DetectCollision(Detector):
    """Notices when the collision shapes of two objects touch"""

    noun: ClassVar[str] = "collision detector"
    node: NodeName = ""
    other: OtherNode = ""
    limit: Limit = None
    paused: Paused = False
    time_step: TimeStep = 0.0


@kind("Objects Near", f"DetectProximity $node $other [radius $radius] {_WATCHING}")
class DetectProximity(Detector):
    """Notices when the closest points of two objects come within a distance"""

    noun: ClassVar[str] = "proximity detector"
    node: NodeName = ""
    other: OtherNode = ""
    radius: Annotated[float, Slot(Form.NUMBER, "Distance", minimum=0, unit="LENGTH")] = 20.0
    limit: Limit = None
    paused: Paused = False
    time_step: TimeStep = 0.0
