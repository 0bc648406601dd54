"""The runs of actions that change looks, variables and the logic itself."""

from functools import cached_property

from ....world.inputs import TICKS_PER_SECOND
from ....world.logic import actions as act
from ....world.logic import chance, screen
from ....world.logic.sensors import Sound
from ....world.logic.terms import Form, first_name
from ....world.logic.triggers import Signal
from ....world.nodes import Presence
from ..choice.kinds import is_text
from ..graph.flows import Block, animate, put, put_all, when
from ..graph.values import Value, chosen, drawn, math, select, value
from .looks import COLOR
from .presence import STATES
from .runs import Gliding, Progressing, Runner, T, runs

runs(act.Timer, act.Wait, act.Say, Sound)(Runner)


@runs(act.Send)
class SendRunner(Runner[act.Send]):
    def seek(self) -> Block:
        return self.stage.queue.raise_event(Signal(self.term.signal), self.playback.entry.order)


@runs(act.Restart)
class RestartRunner(Runner[act.Restart]):
    def seek(self) -> Block:
        return put(self.stage.restart, self.playback.action + 1)


@runs(act.Set, chance.Pick, chance.PickValue)
class SetRunner(Runner[act.Set | chance.Pick | chance.PickValue]):
    """Remembers the variable's value before, and after."""

    def prepare(self) -> None:
        self.number = self.stage.program.variable_numbers[first_name(self.term, Form.NAME)]
        self.variable = self.stage.variables[self.number]
        self.before, self.after = self.playback.memory(0), self.playback.memory(0)

    def _value(self) -> Value:
        if isinstance(self.term, act.Set):
            return self.evaluate.number(self.term.value)
        if isinstance(self.term, chance.PickValue):
            choices = list(map(self.evaluate.number, self.term.choices))
            return chosen(drawn(len(choices)), choices)
        low = math("ceil", self.field("low") - 1e-9)
        return low + drawn(math("floor", self.field("high") + 1e-9) - low + 1)

    def seek(self) -> Block:
        new = self._value()
        remember = put_all((self.before, self.after), (self.variable, new))
        # What is drawn at random would be another number at a second reading.
        new = new if isinstance(self.term, act.Set) else self.after
        return [remember, self.stage.assign(self.number, new, self.playback.entry.order)]

    def undo(self) -> Block:
        """A number keeps what others have added to it since."""
        added = value(0) if is_text(self.stage.program, self.term) else self.variable - self.after
        return self.stage.assign(self.number, self.before + added, self.playback.entry.order)


class Swapping(Runner[T]):
    """Gives some variables new values, and remembers what they had."""

    def swaps(self) -> dict[Value, Value]:
        raise NotImplementedError

    def prepare(self) -> None:
        self.new = self.swaps()
        self.old = [self.playback.memory(target.at_start) for target in self.new]
        updates = self.stage.sights.updates
        self.update = [updates[target] for target in self.new if target in updates]

    def seek(self) -> Block:
        return [put_all([*self.old, *self.new], [*self.new, *self.new.values()]), self.update]

    def undo(self) -> Block:
        return [put_all(list(self.new), self.old), self.update]


@runs(act.Show, act.Hide, act.Delete)
class ShowRunner(Swapping[act.Show | act.Hide | act.Delete]):
    def swaps(self) -> dict[Value, Value]:
        state, spare = self.stage.sights.states[self.node], STATES[Presence.SPARE]
        wanted = STATES[Presence.SHOWN if isinstance(self.term, act.Show) else Presence.HIDDEN]
        may_be_spare = state.at_start == spare or self.stage.plan.acting_on(self.node, act.Delete)
        is_spare = (state.equals(spare) & bool(may_be_spare)) | isinstance(self.term, act.Delete)
        return {state: select(is_spare, spare, wanted)}

    def undo(self) -> Block:
        """`Show` and `Hide` did nothing to a spare node, so they have nothing to take back."""
        was_spare = self.old[0].equals(STATES[Presence.SPARE])
        return when(~was_spare | isinstance(self.term, act.Delete), super().undo())


@runs(screen.ShowOnScreen, screen.HideOnScreen)
class OnScreenRunner(Swapping[screen.ShowOnScreen | screen.HideOnScreen]):
    def swaps(self) -> dict[Value, Value]:
        part = self.stage.program.part_numbers.get(self.term.target)
        shows = value(isinstance(self.term, screen.ShowOnScreen))
        return {} if part is None else {self.stage.on_screen[part]: shows}


@runs(act.Dress)
class DressRunner(Swapping[act.Dress]):
    def swaps(self) -> dict[Value, Value]:
        sights, old = self.stage.sights, self.term.replaced
        new = sights.material(self.term.material)
        return {
            worn: select(worn.equals(sights.material(old)) | (old in ("", own)), new, worn)
            for (own, dresses), worn in sights.outfits.items()
            if self.playback.action in dresses
        }


@runs(act.Paint, act.Change)
class PaintRunner(Progressing[act.Paint | act.Change]):
    """Remembers the whole way from the look that it found."""

    def prepare(self) -> None:
        self.look = self.stage.looks.parts[self.node][getattr(self.term, "quality", COLOR)]
        self.way = self.playback.memory(self.look.at_start)

    def begin(self) -> Block:
        goal = self.field("color" if isinstance(self.term, act.Paint) else "amount")
        return [super().begin(), put(self.way, goal - self.look)]

    def advance(self, step: Value, progress: Value) -> Block:
        return put(self.look, self.look + self.way * step)

    @cached_property
    def update(self) -> Block:
        return self.stage.looks.updates[self.node]


@runs(act.Animate)
class AnimateRunner(Gliding[act.Animate]):
    """Of several on one object the latest wins, so those are shown tick by tick, in their turn."""

    def prepare(self) -> None:
        animations = self.stage.animations
        self.number = animations.numbers.get((self.term.node, self.term.clip))
        self.seconds = 0.0 if self.number is None else animations.seconds(self.number)
        if len(self.stage.plan.acting_on(self.node, act.Animate)) == 1:
            self.longest = int(self.period.constant)

    def glide(self, first: Value, last: Value, ticks: Value) -> Block:
        speed = self.seconds * TICKS_PER_SECOND / self.longest
        return self._play(first, last, speed or 1)

    def hold(self) -> Block:
        return self._play(self.progress, self.progress, 1)

    def _play(self, first: Value, last: Value, speed: float) -> Block:
        if self.number is None:  # it animates nothing that glTF has
            return ()
        return animate(self.number, first * self.seconds, last * self.seconds, speed)

    @cached_property
    def update(self) -> Block:
        return () if self.longest else self.hold()
