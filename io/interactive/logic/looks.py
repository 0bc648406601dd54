"""Colours, glow and light, shown as the page shows them."""

import math as plain
from copy import deepcopy

from ....world.logic import actions as act
from ....world.program import Look
from ...gltf.document import Json
from ..choice.plan import Plan
from ..graph.flows import Block, Routine, point
from ..graph.values import FALSE, Value, math, select, value, variable, vector
from ..scenery.tree import LIGHTS, Tree
from .presence import Sights

COLOR = "color"
_GLOW = "KHR_materials_emissive_strength"


def _fractions(amount: Value) -> Value:
    """A viewer may do anything with a number out of range."""
    return math("saturate", amount) if amount.op else amount


class Looks:
    def __init__(self, plan: Plan, tree: Tree, sights: Sights, firsts: dict[str, Look]) -> None:
        self.tree, self.glb, self.sights = tree, tree.glb, sights
        self.parts: dict[int, dict[str, Value]] = {}  # by the fields of `Look`
        self.updates: dict[int, Routine] = {}
        for node, look in plan.program.looks.items():
            terms = (
                plan.program.actions[a].term for a in plan.acting_on(node, act.Paint, act.Change)
            )
            changed = {str(getattr(term, "quality", COLOR)) for term in terms}
            first = firsts.get(plan.program.nodes[node].name, look)._asdict()
            self.parts[node] = {
                n: (variable if n in changed else value)(v) for n, v in first.items()
            }
            if changed:
                self.updates[node] = Routine([self._mesh(node, index) for index in tree.own(node)])
        for node, indices in tree.drawn.items():
            for index in (found for found in indices if tree.light(found) is not None):
                self._light(node, index)

    def _is_changed(self, node: int, name: str) -> Value:
        now = self.parts[node][name]
        if not now.op:
            return FALSE
        way = now - now.at_start
        return math("length" if name == COLOR else "abs", way, gives="float") > 1e-9

    def _mesh(self, node: int, index: int) -> Block:
        """It gets materials of its own."""
        primitives, copies = deepcopy(self.tree.primitives(index)), dict[int | None, int]()
        for primitive in primitives:
            if (old := primitive.get("material")) not in copies:
                entry = {} if old is None else deepcopy(self.glb.root["materials"][old])
                copies[old] = self.glb.add("materials", entry)
                self.tree.copy_channels(f"/materials/{old}/", f"/materials/{copies[old]}/")
            primitive["material"] = copies[old]
            for holder in primitive.get("extensions", {}).values():
                for mapping in (found for found in holder["mappings"] if found["material"] == old):
                    mapping["material"] = copies[old]
        if primitives:
            self.tree.entries[index]["mesh"] = self.tree.mesh_like(index, primitives)
        return [self._material(node, number) for number in copies.values()]

    def _material(self, node: int, number: int) -> Block:
        entry, look = self.glb.root["materials"][number], self.parts[node]
        surface = entry.setdefault("pbrMetallicRoughness", {})

        def shown(name: str, own: Value) -> Value:
            return select(self._is_changed(node, name), _fractions(look[name]), own)

        *color, opacity = surface.get("baseColorFactor", (1, 1, 1, 1))
        tint = shown(COLOR, value(color))
        found = {
            "baseColorFactor": vector(*map(tint.part, range(3)), shown("opacity", value(opacity)))
        }
        for name in ("roughness", "metallic"):
            found[f"{name}Factor"] = shown(name, value(surface.get(f"{name}Factor", 1)))
        if look["opacity"].op:
            entry["alphaMode"] = "BLEND"
            entry.pop("alphaCutoff", None)
        found = {f"pbrMetallicRoughness/{name}": now for name, now in found.items()}
        found |= self._glow(node, entry)
        return [point(f"/materials/{number}/{name}", now) for name, now in found.items() if now.op]

    def _glow(self, node: int, entry: Json) -> dict[str, Value]:
        look, is_plain = self.parts[node], "emissiveTexture" not in entry
        is_changed = self._is_changed(node, "glow")
        is_tinted = (is_changed & is_plain) | (self._is_changed(node, COLOR) & (look["glow"] > 0))
        if not (is_changed | is_tinted).op:
            return {}
        extensions = entry.setdefault("extensions", {})
        own = extensions.setdefault(self.glb.use(_GLOW), {}).setdefault("emissiveStrength", 1)
        strength = math("max", look["glow"] * entry.get("extras", {}).get("glowGain", 1), 0)
        color = entry.setdefault("emissiveFactor", (0, 0, 0))
        return {
            "emissiveFactor": select(is_tinted, _fractions(look[COLOR]), color),
            f"extensions/{_GLOW}/emissiveStrength": select(
                is_changed | (is_tinted & is_plain), strength, own
            ),
        }

    def _light(self, node: int, index: int) -> None:
        """A hidden one is also turned down, since some viewers hide only meshes."""
        entry = self.glb.root["extensions"][LIGHTS]["lights"][self.tree.light(index)]
        pointer = f"/extensions/{LIGHTS}/lights/{self.tree.light(index)}"
        intensity, updates = value(entry["intensity"]), list[Block]()
        is_styled = node in self.updates and index in self.tree.own(node)
        if is_styled:
            marks, look = entry.get("extras", {}), self.parts[node]
            usual = 1 if entry["type"] == "directional" else 1 / (4 * plain.pi)
            color = math("max", look[COLOR] * marks.get("tint", (1, 1, 1)), (0, 0, 0))
            top = math(
                "max", math("max", color.part(0), color.part(1)), math("max", color.part(2), 1)
            )
            intensity = math("max", look["power"], 0) * marks.get("perWatt", usual) * top
            updates.append(point(f"{pointer}/color", color / vector(top, top, top)))
        shown = self.sights.shown(node)
        update = Routine([updates, point(f"{pointer}/intensity", select(shown, intensity, 0))])
        self.sights.follow(shown, update)
        if is_styled:
            self.updates[node].body = [self.updates[node].body, update]
        if not shown.at_start:
            entry["intensity"] = 0
