"""Errors and warnings as data. Only an operator or the command line turns them into messages."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import StrEnum


@dataclass(frozen=True, slots=True)
class Location:
    """A place in a file (lines and columns count from 1), or an object in a scene."""

    file: str = ""
    line: int = 0
    column: int = 0
    text: str = ""  # the line itself

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


NOWHERE = Location()


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    severity: Severity
    message: str
    where: Location = NOWHERE

    def __str__(self) -> str:
        return ": ".join(part for part in (str(self.where), self.severity, self.message) if part)

    def with_excerpt(self) -> str:
        """The message, then the line that it is about with a mark under the column."""
        if not self.where.text:
            return str(self)
        column = max(self.where.column - 1, 0)
        start = max(column - 80, 0)
        # A terminal would obey the control characters.
        excerpt = "".join(
            c if c.isprintable() else " " for c in self.where.text[start : column + 80]
        )
        mark = f"\n    {' ' * (column - start)}^" if self.where.column else ""
        return f"{self}\n    {excerpt}{mark}"


class WorldcueError(Exception):
    """Something that the user can mend. It carries every error that was found."""

    def __init__(self, cause: str | Iterable[Diagnostic], where: Location = NOWHERE) -> None:
        self.diagnostics = (
            (Diagnostic(Severity.ERROR, cause, where),) if isinstance(cause, str) else tuple(cause)
        )
        super().__init__("\n".join(map(str, self.diagnostics)))


class InputError(WorldcueError):
    """A file or a scene cannot be used as it is."""


class OutputError(WorldcueError):
    """A file cannot be written."""


class RunError(WorldcueError):
    """A run cannot go on."""

    def at(self, where: Location) -> "RunError":
        """The same error at `where`, unless it has a place already."""
        found = self.diagnostics[0]
        return self if found.where != NOWHERE else RunError(found.message, where)


@dataclass(slots=True)
class Report:
    """Collects diagnostics, each once, so that they can all be shown together."""

    _found: dict[Diagnostic, None] = field(default_factory=dict)

    def error(self, message: str, where: Location = NOWHERE) -> None:
        self._found[Diagnostic(Severity.ERROR, message, where)] = None

    def warn(self, message: str, where: Location = NOWHERE) -> None:
        self._found[Diagnostic(Severity.WARNING, message, where)] = None

    def extend(self, diagnostics: Iterable[Diagnostic]) -> None:
        self._found.update(dict.fromkeys(diagnostics))

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(self._found)

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(found for found in self._found if found.severity is Severity.ERROR)

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return tuple(found for found in self._found if found.severity is Severity.WARNING)

    def take(self) -> tuple[Diagnostic, ...]:
        """Return the diagnostics so far, and forget them."""
        found, self._found = self.diagnostics, {}
        return found

    def raise_errors(self) -> None:
        if errors := self.errors:
            raise InputError(errors)


def suggest(name: str, known: Iterable[str], likeness: float = 0.5) -> str:
    """'; did you mean ...?' with the nearest of the known names, or nothing."""
    folded = {candidate.casefold(): candidate for candidate in known if candidate}
    nearest = get_close_matches(name.casefold(), folded, n=1, cutoff=likeness)
    return f"; did you mean '{folded[nearest[0]]}'?" if nearest else ""
