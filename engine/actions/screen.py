"""The runs of what the visitor reads and hears."""

from ...world.inputs import ticks
from ...world.logic import actions as act
from ...world.logic import screen
from ...world.logic.goals import Hint
from ...world.logic.sensors import Sound, Video
from ..state import Result, Run
from .runs import Runner, runs


@runs(Sound, Video)
class SoundRunner(Runner[Sound, None]):
    """Whoever shows the run makes the noise, or shows the film."""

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
        state = self.state
        if run.period and run.elapsed == run.period:
            self.undo(run)
        elif state.speaker == run.number:
            state.message = self.evaluate.text(self.term.message)
            if not run.period:
                state.standing_message = (run.number, state.message)

    def undo(self, run: Run[None]) -> None:
        state = self.state
        if state.standing_message[0] == run.number:
            state.standing_message = (None, "")
        if state.speaker == run.number:
            state.speaker, state.message = state.standing_message


@runs(Hint)
class HintRunner(Runner[Hint, None]):
    """The engine fills its message in when the tick is over, and the state is at rest."""

    def begin(self, run: Run[None]) -> None:
        self.state.speaker = self.state.hint_asked = run.number

    def seek(self, run: Run[None]) -> None:
        if run.elapsed == run.period:
            self.undo(run)

    def undo(self, run: Run[None]) -> None:
        state = self.state
        if state.hinted and state.hinted[0] == run.number:
            state.hinted = None
        if state.hint_asked == run.number:
            state.hint_asked = None
        if state.speaker == run.number:
            state.speaker, state.message = state.standing_message


@runs(screen.Ask, screen.AskText)
class AskRunner(Runner[screen.Ask | screen.AskText, None]):
    """It has no end until an answer gives it one."""

    def period(self) -> None:
        return None


@runs(screen.ShowOnScreen, screen.HideOnScreen)
class OnScreenRunner(Runner[screen.ShowOnScreen | screen.HideOnScreen, bool]):
    """Remembers whether the part was shown."""

    def seek(self, run: Run[bool]) -> None:
        run.memory = self._swap(isinstance(self.term, screen.ShowOnScreen))

    def undo(self, run: Run[bool]) -> None:
        self._swap(run.memory)

    def _swap(self, shown: bool) -> bool:
        if (part := self.program.part_numbers.get(self.term.target)) is not None:  # or it is muted
            self.state.on_screen[part], shown = shown, self.state.on_screen[part]
        return shown


@runs(screen.Write)
class WriteRunner(Runner[screen.Write, str | None]):
    """Remembers what was written there before."""

    def seek(self, run: Run[str | None]) -> None:
        run.memory = self.state.texts.get(self.node)
        self.state.texts[self.node] = self.evaluate.text(self.term.message, has_lines=True)

    def undo(self, run: Run[str | None]) -> None:
        self.state.texts.pop(self.node, None)
        if run.memory is not None:
            self.state.texts[self.node] = run.memory


@runs(screen.ReportScore)
class ReportRunner(Runner[screen.ReportScore, None]):
    """What has been reported cannot be taken back."""

    def seek(self, run: Run[None]) -> None:
        term = self.term
        passed = None if term.test is None else self.evaluate(term.test) != 0
        self.state.result = Result(self.evaluate(term.value), term.total, passed, self.state.tick)
