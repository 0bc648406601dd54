"""What is seen: which nodes are shown, and which of their doubles they wear."""

from collections.abc import Iterator
from functools import cache

from ....world.logic import actions as act
from ....world.nodes import Presence
from ..choice.plan import Plan
from ..graph.flows import Block, Routine, point
from ..graph.values import Value, every, pointed, select, some, value, variable
from ..graph.writer import HOVERABILITY, SELECTABILITY
from ..scenery.outfits import Garment
from ..scenery.tree import Tree, lineage
from ..scenery.visibility import VISIBILITY, hand_down, keyed_holders

STATES = {presence: float(code) for code, presence in enumerate(Presence)}
# The standard lets a hidden thing take the pointer, unless it is told not to.
_FLAGS = ((VISIBILITY, "visible"), (SELECTABILITY, "selectable"), (HOVERABILITY, "hoverable"))


def never_seen(plan: Plan, tree: Tree, wardrobe: list[Garment]) -> Iterator[tuple[int, int]]:
    """What no carried rule can bring into view, each after its node."""
    program = plan.program
    for node, indices in tree.drawn.items():
        for found in lineage(program, node):
            start = program.nodes[found].presence
            is_shown_later = start is Presence.HIDDEN and plan.acting_on(found, act.Show)
            if start is not Presence.SHOWN and not is_shown_later:
                yield from ((node, index) for index in indices)
    for node, own, worn in wardrobe:
        names = {getattr(program.actions[a].term, "material", "") for a in _dresses(plan, node)}
        yield from ((node, index) for name, index in worn if name not in {own, *names})


def _dresses(plan: Plan, node: int) -> frozenset[int]:
    above = lineage(plan.program, node)
    return frozenset(action for found in above for action in plan.acting_on(found, act.Dress))


class Sights:
    def __init__(self, plan: Plan, tree: Tree, wardrobe: list[Garment]) -> None:
        self.plan, self.program, self.tree = plan, plan.program, tree
        self.states = {
            number: (variable if plan.acting_on(number, act.Show, act.Hide, act.Delete) else value)(
                STATES[node.presence]
            )
            for number, node in enumerate(self.program.nodes)
        }
        self.shown = cache(self._shown)  # as far as rules decide it
        self._materials: dict[str, float] = {}
        # What is worn in the place of a material, by that and by the actions that can change it.
        self.outfits: dict[tuple[str, frozenset[int]], Value] = {}
        self._worn: dict[int, Value] = {}  # by glTF index
        for node, own, worn in wardrobe:
            if dresses := _dresses(plan, node):
                outfit = self.outfits.setdefault((own, dresses), variable(self.material(own)))
                drawn = ((name, index) for name, index in worn if index in tree.drawn[node])
                self._worn |= {index: outfit.equals(self.material(name)) for name, index in drawn}
        self.updates = {state: Routine([]) for state in self.states.values() if state.op}
        self.updates |= {outfit: Routine([]) for outfit in self.outfits.values()}
        self.keyed = dict(self._keyed())
        self._add_flags()

    def material(self, name: str) -> float:
        return self._materials.setdefault(name, float(len(self._materials)))

    def _shown(self, node: int) -> Value:
        return every(self._is_shown(found) for found in lineage(self.program, node))

    def _is_shown(self, node: int) -> Value:
        return self.states[node].equals(STATES[Presence.SHOWN])

    def is_seen(self, node: int) -> Value:
        return self.shown(node) & self.keyed.get(node, True)

    def exists(self, node: int) -> Value:
        states = (self.states[found] for found in lineage(self.program, node))
        return ~some(state.equals(STATES[Presence.SPARE]) for state in states)

    def follow(self, now: Value, update: Block) -> None:
        """Have a block run whenever something that a value depends on is shown, hidden or worn."""
        for routine in (self.updates[read] for read in now.reads if read in self.updates):
            routine.body = [routine.body, update]

    def _keyed(self) -> Iterator[tuple[int, Value]]:
        """The visibility that Blender's keys give a node, but not its children."""
        tree = self.tree
        for node, holder in list(keyed_holders(tree)):
            meshes = [index for index in tree.drawn[node] if tree.primitives(index)]
            for mesh in (index for index in meshes if index in self._worn):
                if "skin" not in tree.entries[mesh]:  # its own flag is needed for the keys
                    self._worn[tree.wrap(mesh, {})] = self._worn.pop(mesh)
            flags = hand_down(tree, node, holder, [n for n in meshes if n not in self._worn])
            yield node, some(select(pointed(flag, "bool"), True, False) for flag in flags)

    def _add_flags(self) -> None:
        tree = self.tree
        flags = {index: self._is_shown(node) for node, index in tree.indices.items()} | self._worn
        for node, index in tree.skinned():
            flags[index] = self.shown(node) & flags.get(index, value(True))
        for index, now in flags.items():
            if not now.is_always(True):
                start = now.at_start
                pointers = [tree.flag(index, *flag, start) for flag in _FLAGS]
                self.follow(now, Routine([point(pointer, now) for pointer in pointers]))
