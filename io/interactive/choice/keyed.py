"""What Blender's animation already changes, so that a graph can neither set nor know it.

A viewer gives a property to its animation, and Babylon.js ends the whole animation if it is set.
"""

from collections.abc import Iterator

from ....world.logic import actions as act
from ....world.logic.terms import Term
from ....world.program import ActionEntry
from ..scenery.tree import LIGHTS, POSE, Tree, lineage, pointer_of
from ..scenery.visibility import keyed_holders
from .kinds import moved_by
from .subjects import sensed_nodes

_SURFACE = "pbrMetallicRoughness/"
# What each kind of look sets in a material. A colour also tints the glow.
_PROPERTIES = {
    "color": (f"{_SURFACE}baseColorFactor", "emissiveFactor"),
    "opacity": (f"{_SURFACE}baseColorFactor",),
    "roughness": (f"{_SURFACE}roughnessFactor",),
    "metallic": (f"{_SURFACE}metallicFactor",),
    "glow": ("emissiveFactor",),
}


class KeyedParts:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.program = tree, tree.program
        animations = tree.glb.all("animations")
        self.pointers = {pointer_of(c) for entry in animations for c in entry["channels"]}
        self.hidden_by_keys = {node for node, _ in keyed_holders(tree)}
        self.on_bones = set(self._on_bones())
        self.unhideable = {
            above: node for node in self._unhideable() for above in lineage(self.program, node)
        }

    def _is_lit_by_keys(self, node: int, indices: list[int]) -> bool:
        lights = {self.tree.light(index) for index in indices} - {None}
        powers = (f"/extensions/{LIGHTS}/lights/{light}/intensity" for light in lights)
        return any(node in self.hidden_by_keys or power in self.pointers for power in powers)

    def _on_bones(self) -> Iterator[int]:
        """An Action moves what these draw, but not their nodes."""
        tree = self.tree
        for node, indices in tree.drawn.items():
            inner = (found for index in indices for found in tree.holders(index))
            if any(f"/nodes/{found}/{POSE[0]}" in self.pointers for found in inner):
                for found in lineage(self.program, node):
                    if self._is_played(found) and found != node:
                        break
                    yield found

    def _is_played(self, node: int) -> bool:
        return any(e.node == node and type(e.term) is act.Animate for e in self.program.actions)

    def _unhideable(self) -> Iterator[int]:
        """A light is hidden by its power, and a skinned mesh by the flag that its keys use."""
        yield from (n for n, found in self.tree.drawn.items() if self._is_lit_by_keys(n, found))
        yield from (node for node, _ in self.tree.skinned() if node in self.hidden_by_keys)

    def _is_restyled(self, node: int, quality: str) -> bool:
        own = self.tree.own(node)
        materials = {
            faces.get("material") for index in own for faces in self.tree.primitives(index)
        }
        set_there = (f"/materials/{n}/{p}" for n in materials for p in _PROPERTIES.get(quality, ()))
        return self._is_lit_by_keys(node, own) or not self.pointers.isdisjoint(set_there)

    def _lack_of_place(self, nodes: list[int]) -> str:
        for node in (found for one in nodes for found in lineage(self.program, one)):
            if node in self.on_bones:
                return f"'{self.program.nodes[node].name}' is on a bone that an Action moves"
        return ""

    def lack_of_term(self, term: Term) -> str:
        return self._lack_of_place(list(sensed_nodes(self.program, term)))

    def lack_of_action(self, entry: ActionEntry) -> str:
        program, term = self.program, entry.term
        if isinstance(term, act.Paint | act.Change):
            is_keyed = self._is_restyled(entry.node, str(getattr(term, "quality", "color")))
            return f"keyframes also change that look of '{term.node}'" if is_keyed else ""
        if isinstance(term, act.Show | act.Hide | act.Delete) and entry.node in self.unhideable:
            name = program.nodes[self.unhideable[entry.node]].name
            return f"keyframes also light or hide '{name}'"
        return self._lack_of_place([*moved_by(program, entry), *sensed_nodes(program, term)])
