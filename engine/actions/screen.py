"""The runs of what the visitor reads and hears."""

from ...world.inputs import ticks
from ...world.logic import actions as act
from ...world.logic.expressions import Words
from ...world.logic.sensors import Sound
from ...world.logic.values import show_number
from ..state import Run
from .runs import Runner, runs


@runs(Sound)
class SoundRunner(Runner[Sound, None]):
    """Whoever shows the run makes the noise."""

    def period(self) -> int:
        resource = self.program.world.resources.get(self.term.file)
        return ticks(resource.seconds) if resource else 0


@runs(act.Say)
class SayRunner(Runner[act.Say, None]):
    def period(self) -> int:
        return ticks(self.term.limit or 0.0)

    def begin(self, run: Run[None]) -> None:
        self.state.speaker = run.number
        self.seek(run)

    def seek(self, run: Run[None]) -> None:
        if run.period and run.elapsed == run.period:
            self.undo(run)
        elif self.state.speaker == run.number:
            self.state.message = "".join(
                part.text if isinstance(part, Words) else show_number(self.evaluate(part))
                for part in self.term.message
            )

    def undo(self, run: Run[None]) -> None:
        if self.state.speaker == run.number:
            self.state.speaker, self.state.message = None, ""
