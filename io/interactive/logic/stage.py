"""What actions change and expressions read."""

from ....world.logic import triggers as tr
from ....world.logic.actions import Restart
from ....world.logic.screen import ScreenCard
from ....world.logic.values import Value as Held
from ....world.program import Look
from ..choice.plan import Plan
from ..graph.flows import Block, put, when
from ..graph.values import FALSE, Operand, Value, value, variable
from ..scenery.animations import Animations
from ..scenery.outfits import Garment
from ..scenery.tree import Tree
from .looks import Looks
from .presence import Sights
from .queue import Queue
from .space import Space


class Stage:
    def __init__(
        self, plan: Plan, tree: Tree, wardrobe: list[Garment], looks: dict[str, Look]
    ) -> None:
        self.plan, self.program, self.tree = plan, plan.program, tree
        self.queue, self.animations = Queue(plan), Animations(tree)
        self.sights = Sights(plan, tree, wardrobe)
        self.looks = Looks(plan, tree, self.sights, looks)
        self.space = Space(plan, tree, self.animations)
        self.lasting = set(self.queue.variables)  # the variables that a restart leaves
        self.clock = variable(0)
        # The ticks since the last one that was run. Those in which nothing can happen are skipped.
        self.gap = variable(0)
        self.turns = variable(0)  # counts up, to tell what came first
        self.restart = variable(0) if plan.has(Restart) else value(0)  # the action that asks, + 1
        self._texts: dict[str, int] = {}
        self.variables = [variable(self.number(entry.start)) for entry in self.program.variables]
        self.on_screen = [variable(not entry.hidden) for entry in self.program.parts]

    def number(self, held: Held) -> Value:
        """A graph has no texts, so each that a world spells out gets a number."""
        is_text = isinstance(held, str)
        return value(
            self._texts.setdefault(str(held), len(self._texts)) if is_text else float(held)
        )

    def lasting_variable(self, start: Operand) -> Value:
        self.lasting.add(found := variable(start))
        return found

    def take_turn(self, turn: Value) -> Block:
        return [put(turn, self.turns + 1), put(self.turns, self.turns + 1)]

    def assign(self, number: int, new: Value, order: int) -> Block:
        target, changed = self.variables[number], tr.Changed(self.program.variables[number].name)
        return [when(~new.equals(target), self.queue.raise_event(changed, order)), put(target, new)]

    def is_on_screen(self, name: str) -> Value:
        if (number := self.program.part_numbers.get(name)) is None:
            return FALSE
        term, is_up = self.program.parts[number].term, self.on_screen[number]
        if isinstance(term, ScreenCard) and term.node:
            return is_up & self.sights.shown(self.program.node_numbers[term.node])
        return is_up
