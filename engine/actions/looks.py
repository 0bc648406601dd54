"""The runs of actions that change looks, the view, variables and the run itself."""

import math

from ...world.inputs import ticks
from ...world.logic import actions as act
from ...world.logic.expressions import Words
from ...world.logic.sensors import Sound
from ...world.logic.triggers import Restyled, Signal
from ...world.space import transforms as tf
from ..limits import too_large
from ..stage import Stage, Viewpoint
from .runs import RUNS, Progressing, Run, runs

RUNS[act.Timer] = RUNS[act.Wait] = Run


def show_number(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


@runs(Sound)
class SoundRun(Run[Sound]):
    """Whoever shows the run makes the noise."""

    @classmethod
    def period_of(cls, term: Sound, stage: Stage) -> int:
        resource = stage.world.resources.get(term.file)
        return ticks(resource.seconds) if resource else 0


@runs(act.Animate)
class AnimateRun(Progressing[act.Animate]):
    @classmethod
    def period_of(cls, term: act.Animate, stage: Stage) -> int:
        resource = stage.world.resources.get(term.clip)
        natural = resource.seconds if resource else 0.0
        return ticks((natural if term.limit is None else term.limit) / term.speed)

    def advance(self, step: float, progress: float) -> None:
        self.stage.clips.pop((self.node, self.term.clip), None)  # the latest is applied last
        self.stage.clips[self.node, self.term.clip] = progress


@runs(act.Paint)
class PaintRun(Progressing[act.Paint]):
    def begin(self) -> None:
        self.way = tf.subtract(self.term.color, self.stage.look(self.node).color)

    def advance(self, step: float, progress: float) -> None:
        look = self.stage.look(self.node)
        look.color = tf.add(look.color, tf.scaled(self.way, step))
        self.check_range("colour", look.color)
        self.stage.restyled.add(self.node)
        self.stage.announce(Restyled(self.term.node))


@runs(act.Change)
class ChangeRun(Progressing[act.Change]):
    def begin(self) -> None:
        self.way = self.term.amount - self.stage.look(self.node).qualities[self.term.quality]

    def advance(self, step: float, progress: float) -> None:
        qualities, quality = self.stage.look(self.node).qualities, self.term.quality
        qualities[quality] += self.way * step
        self.check_range(quality.value, [qualities[quality]])
        self.stage.restyled.add(self.node)
        self.stage.announce(Restyled(self.term.node))


@runs(act.View)
class ViewRun(Progressing[act.View]):
    def begin(self) -> None:
        self.before, self.origin = self.stage.viewpoint, self.stage.view()

    def advance(self, step: float, progress: float) -> None:
        flying = Viewpoint(self.node, self.origin, progress)
        self.stage.viewpoint = flying if progress else self.before


@runs(act.Say)
class SayRun(Run[act.Say]):
    @classmethod
    def period_of(cls, term: act.Say, stage: Stage) -> int:
        return ticks(term.limit or 0.0)

    def begin(self) -> None:
        self.stage.speaker = self
        self.seek()

    def seek(self) -> None:
        if self.period and self.elapsed == self.period:
            self.undo()
        elif self.stage.speaker is self:
            self.stage.message = "".join(
                part.text if isinstance(part, Words) else show_number(self.evaluate(part))
                for part in self.term.message
            )

    def undo(self) -> None:
        if self.stage.speaker is self:
            self.stage.speaker, self.stage.message = None, ""


@runs(act.Send)
class SendRun(Run[act.Send]):
    def seek(self) -> None:
        self.stage.raise_event(Signal(self.term.signal))


@runs(act.Set)
class SetRun(Run[act.Set]):
    def seek(self) -> None:
        name = self.term.target
        self.before, self.after = self.stage.variables[name], self.evaluate(self.term.value)
        self.stage.assign(name, self.after)

    def undo(self) -> None:
        since = self.stage.variables[self.term.target] - self.after
        if not math.isfinite(self.before + since):
            raise too_large("value", self.term.target)
        self.stage.assign(self.term.target, self.before + since)


@runs(act.Restart)
class RestartRun(Run[act.Restart]):
    def seek(self) -> None:
        self.stage.restart = tuple(kept.target for kept in self.term.keep)
