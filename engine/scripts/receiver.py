"""The base class of Python receivers. It loads nothing else, so `worldcue` exports it freely."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from ..trace import TraceEntry
    from .host import Link


class Receiver:
    """Gets its object's events. A script has this name without importing anything."""

    up: Literal["y", "z"] = "z"  # of the vectors that it gives and gets
    _link: "Link"

    def on_event(self, event: "TraceEntry") -> None:
        """Gets each event, which has `event` (such as "Touch"), `name`, `tick` and `time`."""

    @property
    def position(self) -> tuple[float, float, float]:
        """Where the object is in the world."""
        return self._link.position(self.up)

    def move(self, x: float, y: float, z: float) -> None:
        """Move the object at once, by metres along its parent's axes."""
        self._link.move((x, y, z), self.up)

    def push(self, x: float, y: float, z: float) -> None:
        """Give the object's body an impulse, in newton-seconds along the world's axes."""
        self._link.push((x, y, z), self.up)

    def control(self, verb: str, name: str) -> None:
        """Apply a control, such as "play", to an action, sound or detector."""
        self._link.control(verb, name)

    def signal(self, name: str) -> None:
        """Raise `Signal name`."""
        self._link.signal(name)
