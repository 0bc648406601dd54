"""Rules, receivers, and the declarations that hold all logic."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from ..diagnostics import NOWHERE, Location
from .actions import Use
from .families import Action, Expression, Trigger
from .terms import Form, Slot, Term, kind
from .triggers import Touch


class Verb(StrEnum):
    PLAY = "play"
    FORWARD = "forward"
    REVERSE = "reverse"
    TOGGLE = "toggle"
    PAUSE = "pause"
    STOP = "stop"
    REWIND = "rewind"
    KILL = "kill"
    TEST = "test"


@kind("Control")
class Control(Term):
    """Tells an action what to do"""

    verb: Annotated[Verb, Slot(Form.CHOICE, "Control", choices=Verb)] = Verb.PLAY
    action: Annotated[Use | Action, Slot(Form.TERM, "Action", accepts=(Use, Action))] = Use()


@kind("Rule")
class Rule(Term):
    """When something happens, control actions"""

    trigger: Annotated[Trigger, Slot(Form.TERM, "When", accepts=(Trigger,))] = Touch()
    test: Annotated[
        Expression | None, Slot(Form.TERM, "If", accepts=(Expression,), optional=True)
    ] = None
    then: Annotated[tuple[Control, ...], Slot(Form.TERMS, "Do", accepts=(Control,), fewest=1)] = (
        Control(),
    )
    otherwise: Annotated[
        tuple[Control, ...], Slot(Form.TERMS, "Otherwise", accepts=(Control,))
    ] = ()
    each: Annotated[
        str,
        Slot(
            Form.COLLECTION,
            "For Each In",
            "Serve every object of a collection. Self is then the one that the event came from",
            optional=True,
        ),
    ] = ""


@kind("Receiver", "Receiver $url [on $node]")
class Receiver(Term):
    """Hands an object's events to a script"""

    url: Annotated[
        str, Slot(Form.TEXT, "Address", "stedel:/path.stedel, python:/path.py!Class or gide:...")
    ] = ""
    node: Annotated[str, Slot(Form.NODE, "Object", optional=True)] = ""

    @property
    def scheme(self) -> str:
        return self.url.partition(":")[0].lower()

    @property
    def address(self) -> str:
        return self.url.partition(":")[2].partition("!")[0]

    @property
    def class_name(self) -> str:
        return self.url.partition("!")[2]

    @property
    def key(self) -> str:
        """Where a world's resources have this receiver's own script; failing that, `url` is."""
        return f"{self.url} on {self.node}"


@dataclass(frozen=True, slots=True)
class Note:
    """Where something was written, and the comments around it. It never changes the meaning."""

    where: Location = NOWHERE
    above: tuple[str, ...] = ()  # an empty string is a blank line
    beside: str = ""
    # Where each name in it stands, so that an error can point at the name itself.
    names: tuple[tuple[str, Location], ...] = ()
    is_reused: bool = False  # written out from a behaviour, or from a rule for a collection

    def locate(self, name: str) -> Location:
        for written, where in self.names:
            if name == written or name.endswith(f".{written}"):
                return where
        return self.where


@dataclass(frozen=True, slots=True)
class Declaration:
    """A sensor, detector, action, variable, condition, rule or receiver, with its name if any."""

    name: str
    term: Term
    muted: bool = False
    note: Note = field(default=Note(), compare=False)
