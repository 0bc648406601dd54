"""What is stored of Play's settings and of a bake."""

import bpy
from bpy import props
from bpy.types import PropertyGroup

# The numbers are what a .blend file holds.
_MODES = (
    ("AUTO", "Auto", "Walk if the scene has a Start, or logic that needs the avatar", 0),
    ("WALK", "Walk", "Walk through the scene with W, A, S, D and the mouse", 1),
    ("ORBIT", "Orbit", "Move the view as usual, and only click", 2),
)


class WorldcuePlay(PropertyGroup):
    mode: props.EnumProperty(name="Mode", items=_MODES, options=set())
    speed: props.FloatProperty(
        name="Speed",
        description="How fast the clock runs. The outcome is the same at any speed",
        default=1,
        min=0.05,
        max=8,
        options=set(),
    )


class WorldcueBakeRecord(PropertyGroup):
    """One thing that a bake did. `bake.records` says which kinds there are."""

    block: props.PointerProperty(type=bpy.types.ID)
    path: props.StringProperty()
    original: props.StringProperty()  # as JSON; empty if it was a data-block
    original_block: props.PointerProperty(type=bpy.types.ID)
    baked: props.StringProperty()  # what the bake left, to tell later whether it was edited
    bake_id: props.StringProperty()  # empty in files of the first release


CLASSES = (WorldcuePlay, WorldcueBakeRecord)
