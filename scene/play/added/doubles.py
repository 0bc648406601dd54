"""Bakes what Blender cannot key: a text's words, and which materials an object wears.

Each such state gets a double, a child of the object that is seen in its place meanwhile.
"""

from collections.abc import Hashable, Mapping
from typing import Any

from ...bake.removal import unbaked_copy
from ...bake.writing import Keys
from ...blender.journal import Channel, Journal
from ...objects.visibility import HIDING
from .copies import duplicate, put_on


class Doubles:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self._doubles: dict[tuple[Any, Hashable], Any] = {}  # by object and state
        self._shown: dict[Any, list[tuple[float, Any]]] = {}  # by object: from when, and which

    def note(self, frame: float, states: Mapping[Any, Hashable]) -> None:
        """`states` has the objects that are not as they began."""
        for obj in dict.fromkeys((*self._shown, *states)):
            key = (obj, states.get(obj))
            if obj in states and key not in self._doubles:
                self._doubles[key] = self._double(obj)
            shown, changes = self._doubles.get(key, obj), self._shown.setdefault(obj, [])
            if not changes or changes[-1][1] != shown:
                changes.append((frame, shown))

    def _double(self, obj: Any) -> Any:
        double = duplicate(obj, f"{obj.name} (changed by Worldcue)", self.journal)
        put_on(double, obj)
        double.hide_viewport = double.hide_render = True
        if obj.type == "FONT":
            self.journal.created.append(data := unbaked_copy(obj.data))
            double.data = data
        return double

    def add_keys(self, keys: dict[Channel, Keys], first: float) -> None:
        """Share out each object's visibility between it and its doubles."""
        for obj, changes in self._shown.items():
            for path in HIDING:
                channel = self.journal.channel(obj, path)
                own = dict(keys.pop(channel, ()))
                swaps, hidden, shown = dict(changes), channel.original, obj
                found: dict[Any, dict[float, bool]] = {obj: {}}
                for frame in sorted({first, *own, *swaps}):
                    found[shown][frame] = True
                    hidden, shown = own.get(frame, hidden), swaps.get(frame, shown)
                    found.setdefault(shown, {first: True})[frame] = hidden
                for block, values in found.items():
                    keys[self.journal.channel(block, path)] = list(values.items())
