"""Logic that is written once and used many times. `passes.reuse` writes it out."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Self, TypeAlias

from ..space.transforms import ONE, ZERO, Vec3
from .expressions import Color, TextVariable, Variable
from .families import Controlled, NodeName, Sensor, Valued
from .screen import ScreenPart
from .terms import Form, ListStyle, Slot, Term, kind, slots

SELF = "Self"


class Fit(StrEnum):
    """What Blender measures on an object, for a setting's first value."""

    NOTHING = "nothing"
    HINGE = "hinge"  # the upright edge away from its children, or the origin if that is near one
    UPRIGHT = "upright"
    SIDEWAYS = "sideways"  # its own width, along its wide side
    INWARD = "inward"  # half its thickness, from its front or top
    OUTWARD = "outward"  # from its parent's middle
    MIDDLE = "middle"
    AROUND = "around"  # its box, and an arm's length all round
    ABOVE = "above"  # its box, tall enough for the eye of someone who stands on it
    NAME = "name"
    LABEL = "label"  # what a text on it says, or else the number or the last word of its name
    ACTION = "action"  # the Blender Action that it has
    COUNT = "count"  # 1 for the behaviour's first use, 2 for the next


Fitted: TypeAlias = Annotated[
    Fit, Slot(Form.CHOICE, "Fit", "Measured on each object that gets the behaviour", choices=Fit)
]
Spare: TypeAlias = Annotated[
    bool, Slot(Form.FLAG, "Optional", "If it is left empty, the logic that needs it is left out")
]


@dataclass(frozen=True)
class BehaviourSetting(Term):
    """In a definition, a setting with its usual value. In a use, only the value counts."""

    noun: ClassVar[str] = "setting"
    value_field: ClassVar[str]
    wants: ClassVar[str]  # in an error message
    tip: Annotated[str, Slot(Form.TEXT, "Tooltip")] = ""

    @property
    def held(self) -> Any:
        return getattr(self, self.value_field)

    @property
    def slot(self) -> Slot:
        return slots(self)[self.value_field]

    @classmethod
    def holding(cls, value: Any) -> Self:
        return cls(**{cls.value_field: value})


def _syntax(words: str, options: str = "") -> str:
    return f"Setting @ {words} [{{ {options} [tip $tip] }}]"


@kind("Number", _syntax("number $number", "[min $least] [max $most] [fit $fit]"))
class NumberSetting(BehaviourSetting):
    """A number"""

    value_field, wants = "number", "a number"
    number: Annotated[float, Slot(Form.NUMBER, "Value")] = 1.0
    least: Annotated[float | None, Slot(Form.NUMBER, "Minimum", optional=True)] = None
    most: Annotated[float | None, Slot(Form.NUMBER, "Maximum", optional=True)] = None
    fit: Fitted = Fit.NOTHING

    def within_range(self, number: float) -> float:
        number = number if self.least is None else max(number, self.least)
        return number if self.most is None else min(number, self.most)


@kind("Checkbox", _syntax("checkbox [$on]"))
class CheckboxSetting(BehaviourSetting):
    """True or false"""

    value_field, wants = "on", "true or false"
    on: Annotated[bool, Slot(Form.FLAG, "On")] = False


@kind("Text", _syntax("text $text", "[fit $fit]"))
class TextSetting(BehaviourSetting):
    """A text, a link, a key or a signal"""

    value_field, wants = "text", "a text"
    text: Annotated[str, Slot(Form.TEXT, "Value")] = ""
    fit: Fitted = Fit.NOTHING


@kind("Color", _syntax("color $color"))
class ColorSetting(BehaviourSetting):
    """A colour, read as `NAME.r`, `NAME.g` and `NAME.b`"""

    value_field, wants = "color", "three numbers"
    color: Color = ONE


@dataclass(frozen=True)
class VectorSetting(BehaviourSetting):
    """In the object's own axes, as the definition has them. A change of up axis leaves it alone."""

    wants = "three numbers"
    fit: Fitted = Fit.NOTHING


@kind("Point", _syntax("point $spot", "[fit $fit]"))
class PointSetting(VectorSetting):
    """A place on the object, read as `NAME.x`, `NAME.y` and `NAME.z`"""

    value_field = "spot"
    spot: Annotated[Vec3, Slot(Form.VECTOR, "Value", axes="own", is_point=True, unit="LENGTH")] = (
        ZERO
    )


@kind("Offset", _syntax("offset $by", "[fit $fit]"))
class OffsetSetting(VectorSetting):
    """A way to move"""

    value_field = "by"
    by: Annotated[Vec3, Slot(Form.VECTOR, "Value", axes="own", unit="LENGTH")] = (0.0, 0.0, 1.0)


@kind("Axis", _syntax("axis $axis", "[fit $fit]"))
class AxisSetting(VectorSetting):
    """An axis to turn about"""

    value_field = "axis"
    axis: Annotated[Vec3, Slot(Form.VECTOR, "Value", axes="own")] = (0.0, 0.0, 1.0)


@kind("Size", _syntax("size $size", "[fit $fit]"))
class SizeSetting(VectorSetting):
    """A box's size"""

    value_field = "size"
    size: Annotated[Vec3, Slot(Form.SIZE, "Value", minimum=0, unit="LENGTH")] = ONE


@dataclass(frozen=True)
class ChosenSetting(BehaviourSetting):
    """Names something that each use chooses, so a definition gives it no value."""

    wants = "a name"
    optional: Spare = False


_CHOSEN = "[$optional]"


@kind("Object", _syntax("object", _CHOSEN))
class ObjectSetting(ChosenSetting):
    """Another object"""

    value_field = "node"
    node: NodeName = ""


@kind("Variable", _syntax("variable", "[$optional] [$shown]"))
class VariableSetting(ChosenSetting):
    """A number variable that uses can share. Blender makes one of this name if there is none"""

    value_field = "target"
    target: Annotated[str, Slot(Form.NAME, "Variable", accepts=(Variable,))] = ""
    shown: Annotated[bool, Slot(Form.FLAG, "Show on Screen")] = False


@kind("Text Variable", _syntax("text variable", _CHOSEN))
class TextVariableSetting(ChosenSetting):
    """The same for a text variable"""

    value_field = "target"
    target: Annotated[str, Slot(Form.NAME, "Variable", accepts=(TextVariable,))] = ""


@kind("Action", _syntax("action", _CHOSEN))
class ActionSetting(ChosenSetting):
    """An action, sound or detector"""

    value_field = "target"
    target: Annotated[str, Slot(Form.NAME, "Action", accepts=(Controlled,))] = ""


@kind("Other Logic", _syntax("logic", _CHOSEN))
class LogicSetting(ChosenSetting):
    """A sensor, a condition or a part of the screen"""

    value_field = "target"
    target: Annotated[str, Slot(Form.NAME, "Name", accepts=(Valued, Sensor, ScreenPart))] = ""


@kind("Material", _syntax("material", _CHOSEN))
class MaterialSetting(ChosenSetting):
    """A material, for `Dress`"""

    value_field = "material"
    material: Annotated[str, Slot(Form.MATERIAL, "Material")] = ""


@kind("Blender Action", _syntax("animation", "[$optional] [fit $fit]"))
class AnimationSetting(ChosenSetting):
    """A Blender Action, for `Animate`"""

    value_field = "clip"
    clip: Annotated[str, Slot(Form.CLIP, "Action")] = ""
    fit: Fitted = Fit.NOTHING


@kind("Image", _syntax("image", _CHOSEN))
class ImageSetting(ChosenSetting):
    """An image file"""

    value_field = "image"
    image: Annotated[str, Slot(Form.FILE, "Image")] = ""


@kind("Sound", _syntax("sound", _CHOSEN))
class SoundSetting(ChosenSetting):
    """A sound file"""

    value_field = "file"
    file: Annotated[str, Slot(Form.FILE, "File")] = ""


@kind("Value")
class Given(Term):
    """What one use gives to a setting"""

    setting: Annotated[str, Slot(Form.TEXT, "Setting")] = ""
    value: Annotated[BehaviourSetting, Slot(Form.TERM, "Value", accepts=(BehaviourSetting,))] = (
        NumberSetting()
    )


@kind("Behaviour", "Behaviour $behaviour on $node [{ $given }]")
class Behaviour(Term):
    """Gives an object the logic of a `Define … for Self`, with values for its settings"""

    noun: ClassVar[str] = "behaviour"
    behaviour: Annotated[str, Slot(Form.BEHAVIOUR, "Behaviour")] = ""
    node: NodeName = ""
    given: Annotated[
        tuple[Given, ...], Slot(Form.TERMS, "Settings", accepts=(Given,), style=ListStyle.GIVEN)
    ] = ()


@kind("Member")
class Member(Term):
    """An object in a collection"""

    node: NodeName = ""


@kind("Collection", "Collection $collection { [$objects] }")
class Collection(Term):
    """Names some nodes, for a rule that begins with `Each`"""

    collection: Annotated[str, Slot(Form.COLLECTION, "Collection")] = ""
    objects: Annotated[
        tuple[Member, ...], Slot(Form.TERMS, "Objects", accepts=(Member,), style=ListStyle.NAMES)
    ] = ()
