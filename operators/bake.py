"""Baking a run to keyframes, and removing that."""

from typing import Any

from bpy import props
from bpy.types import Context, Event

from ..scene.bake.removal import is_baked, remove_bake_in_steps
from ..scene.play.current import CURRENT
from ..world.diagnostics import Report
from ..world.steps import Steps
from .recording import chosen_inputs
from .stepping import SteppingOperator


class Bake(SteppingOperator):
    """Run the scene as Play would, and write keyframes that render without the add-on"""

    bl_idname, bl_label = "worldcue.bake", "Bake"
    bl_options = {"UNDO"}

    seconds: props.FloatProperty(name="Seconds", default=10, min=0, max=86400)
    inputs: props.StringProperty(
        name="Input File",
        description="What the visitor does",
        subtype="FILE_PATH",
        options={"SKIP_SAVE"},
    )
    last_run: props.BoolProperty(
        name="Last Run", description="Bake what you did in the last run", options={"SKIP_SAVE"}
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT" and CURRENT.playing is None

    def invoke(self, context: Any, event: Event) -> Any:
        if CURRENT.last is not None:
            self.seconds, self.last_run = CURRENT.last.seconds, True
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        layout.prop(self, "seconds")
        if CURRENT.last is not None:
            layout.prop(self, "last_run", text="With the Last Run's Input")

    def steps(self, context: Any, report: Report) -> Steps[None]:
        from ..scene.play.baking import bake

        inputs = chosen_inputs(self.inputs, self.last_run, report) or ("", "")
        yield from bake(context, round(self.seconds, 5), inputs, report)


class RemoveBake(SteppingOperator):
    """Remove the baked keyframes and all that came with them. What you made or edited stays"""

    bl_idname, bl_label = "worldcue.remove_bake", "Remove Bake"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("There is no bake" if CURRENT.playing is None else "Stop Play first")
        return context.scene is not None and is_baked(context.scene) and CURRENT.playing is None

    def steps(self, context: Any, report: Report) -> Steps[None]:
        return remove_bake_in_steps(context.scene, report)


CLASSES = (Bake, RemoveBake)
