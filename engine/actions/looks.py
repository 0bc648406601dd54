"""The runs of actions that change how things look, and what the view is."""

from ...world.inputs import ticks
from ...world.logic import actions as act
from ...world.logic.triggers import Restyled
from ...world.program import Look
from ...world.space import transforms as tf
from ...world.space.transforms import Flat, Vec3
from ..state import Memory, Outfit, Run, Viewpoint
from .runs import Progressing, Runner, T, runs


@runs(act.Animate)
class AnimateRunner(Progressing[act.Animate, None]):
    """Whoever shows the run applies the Action."""

    def period(self) -> int:
        resource = self.program.world.resources.get(self.term.clip)
        natural = resource.seconds if resource else 0.0
        seconds = natural if self.term.limit is None else self.term.limit
        return ticks(
            seconds / (self.term.speed if self.term.speed > 0 else 1)
        )  # a formula's may be 0

    def advance(self, run: Run[None], step: float, progress: float) -> None:
        self.state.clips.pop(run.action, None)  # the latest is applied last
        self.state.clips[run.action] = progress


class _Restyling(Progressing[T, Memory]):
    """Remembers the whole way from the look that it found."""

    def restyle(self, look: Look) -> None:
        self.state.looks[self.node] = look
        self.stage.announce(Restyled(self.program.nodes[self.node].name))


@runs(act.Paint)
class PaintRunner(_Restyling[act.Paint, Vec3]):
    def begin(self, run: Run[Vec3]) -> None:
        run.memory = tf.subtract(self.term.color, self.stage.look(self.node).color)

    def advance(self, run: Run[Vec3], step: float, progress: float) -> None:
        look = self.stage.look(self.node)
        color = tf.add(look.color, tf.scaled(run.memory, step))
        self.check_range("colour", color)
        self.restyle(look._replace(color=color))


@runs(act.Change)
class ChangeRunner(_Restyling[act.Change, float]):
    def begin(self, run: Run[float]) -> None:
        run.memory = self.term.amount - self.stage.look(self.node).amount(self.term.quality)

    def advance(self, run: Run[float], step: float, progress: float) -> None:
        look, quality = self.stage.look(self.node), self.term.quality
        amount = look.amount(quality) + run.memory * step
        self.check_range(quality.value, [amount])
        self.restyle(look.with_amount(quality, amount))


@runs(act.Dress)
class DressRunner(Runner[act.Dress, tuple[tuple[int, Outfit], ...]]):
    """Remembers what each node wore."""

    def seek(self, run: Run[tuple[tuple[int, Outfit], ...]]) -> None:
        new, old = self.term.material, self.term.replaced
        run.memory = tuple(
            (n, self.state.outfits.get(n, ())) for n in self.graph.subtree(self.node)
        )
        for node, outfit in run.memory:
            kept = {own: new if worn == old else worn for own, worn in outfit} if old else {}
            self.state.outfits[node] = tuple((kept | {old: new}).items())
        self.stage.announce(Restyled(self.term.node))

    def undo(self, run: Run[tuple[tuple[int, Outfit], ...]]) -> None:
        self.state.outfits.update(run.memory)
        self.stage.announce(Restyled(self.term.node))


@runs(act.View)
class ViewRunner(Progressing[act.View, tuple[Viewpoint, Flat | None]]):
    """Remembers the viewpoint before it, and where that looked from."""

    def begin(self, run: Run[tuple[Viewpoint, Flat | None]]) -> None:
        view = self.stage.view()
        run.memory = (self.state.viewpoint, None if view is None else tf.flat(view))

    def advance(
        self, run: Run[tuple[Viewpoint, Flat | None]], step: float, progress: float
    ) -> None:
        before, origin = run.memory
        self.state.viewpoint = (
            Viewpoint(self.node, origin, progress, run.action) if progress else before
        )
