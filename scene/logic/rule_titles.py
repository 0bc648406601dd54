"""What Blender calls a rule. The engine counts those of behaviours and collections too."""

from bpy.types import Scene

from ...world.logic.behaviours import Behaviour
from ...world.logic.rules import Rule
from .items import ItemRef, item_kind, ordered_items
from .reading import Logic


class RuleTitles:
    """To be made before a run gives instances their own rules, which the list does not have."""

    def __init__(self, scene: Scene) -> None:
        rules = (ref for ref, item in ordered_items(scene.objects) if item_kind(item) is Rule)
        self._numbers = {ref: number for number, ref in enumerate(rules, 1)}

    def of(self, logic: Logic, ref: ItemRef) -> str:
        if isinstance(use := logic.by_item[ref].term, Behaviour):
            return f"{logic.names[ref] or use.behaviour} on {ref.owner.name}"
        number = self._numbers.get(ref)
        return f"rule {number}" if number else f"rule on {ref.owner.name}"
