"""Runs Python receivers. Nothing here is called unless the user trusts the file."""

import math
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from ...world.diagnostics import Location, RunError, WorldcueError, suggest
from ...world.logic import rules
from ...world.logic.triggers import Event, Key, Shutdown, Signal, Startup
from ...world.passes.axes import change_of_axes, turn_vector
from ...world.passes.flatten import seen_from
from ...world.program import Command, ScriptEntry
from ...world.space import transforms as tf
from ...world.space.transforms import Up, Vec3
from ..stage import Stage
from ..trace import TraceEntry
from .receiver import Receiver

_FOR_EVERYONE = (Startup, Shutdown, Key, Signal)


@dataclass(frozen=True)
class Link:
    """What a receiver may do to the run."""

    stage: Stage
    name: str  # of its node
    apply: Callable[[Command], None]

    def _node(self) -> int:
        if not self.name:
            raise ValueError("this receiver has no object")
        return self.stage.program.node_numbers[self.name]

    def _vector(self, vector: Vec3, up: Up) -> Vec3:
        if not all(math.isfinite(part) for part in vector):
            raise ValueError(f"{vector} is not finite")
        return turn_vector(vector, change_of_axes(up, "z"))

    def position(self, up: Up) -> Vec3:
        return turn_vector(self.stage.graph.position(self._node()), change_of_axes("z", up))

    def move(self, by: Vec3, up: Up) -> None:
        pose = self.stage.graph.pose(self._node())
        pose.position = tf.add(pose.position, self._vector(by, up))
        self.stage.graph.jump(self._node())

    def push(self, impulse: Vec3, up: Up) -> None:
        self.stage.dynamics.push(self._node(), self._vector(impulse, up))

    def control(self, verb: str, name: str) -> None:
        actions, detectors = self.stage.program.action_numbers, self.stage.program.detector_numbers
        known = actions.keys() | detectors.keys()
        found = seen_from(self.name, name, known)
        if found not in known:
            raise ValueError(f"there is no action '{name}'{suggest(name, known)}")
        self.apply(Command(rules.Verb(verb), found, actions.get(found), detectors.get(found)))

    def signal(self, name: str) -> None:
        self.stage.raise_event(Signal(str(name)))


class _Placeholder(Enum):
    RECEIVER = "stands in a snapshot wherever a receiver refers to itself"


def _copied(attributes: dict[str, Any], old: object, new: object) -> dict[str, Any]:
    """With `new` in the place of `old`. What cannot be copied, such as an open file, is shared."""
    copies, memo = dict(attributes), {id(old): new}
    for name, value in attributes.items():
        with suppress(Exception):
            copies[name] = deepcopy(value, memo)
    return copies


class Script:
    """One receiver."""

    def __init__(self, entry: ScriptEntry, stage: Stage, apply: Callable[[Command], None]) -> None:
        receiver, resource = entry.receiver, entry.resource
        self.file = str(resource.file or receiver.address)
        self.source, self.class_name = resource.source or "", receiver.class_name
        self.link, self.subjects = Link(stage, receiver.node, apply), entry.subjects
        self.reset()

    def attributes(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self.instance).items() if name != "_link"}
        return _copied(own, self.instance, _Placeholder.RECEIVER)

    def set_attributes(self, attributes: dict[str, Any]) -> None:
        copies = _copied(attributes, _Placeholder.RECEIVER, self.instance)
        self.instance.__dict__ = copies | {"_link": self.link}

    def reset(self) -> None:
        names: dict[str, object] = {"__name__": "receiver", "Receiver": Receiver}
        with self._guarded():
            exec(compile(self.source, self.file, "exec"), names)
        found = names.get(self.class_name)
        if not (isinstance(found, type) and issubclass(found, Receiver)):
            message = f"there is no class '{self.class_name}' that is based on Receiver"
            raise RunError(message, Location(self.file))
        with self._guarded():
            self.instance = found.__new__(found)
            self.instance._link = self.link
            found.__init__(self.instance)

    def hear(self, event: Event, entry: TraceEntry) -> None:
        if isinstance(event, _FOR_EVERYONE) or entry.name in self.subjects:
            with self._guarded():
                self.instance.on_event(replace(entry, name=self._as_seen(entry.name)))

    def _as_seen(self, name: str) -> str:
        """A script knows its own model's names without their scope."""
        scope = self.link.name
        while scope and not name.startswith(f"{scope}."):
            scope = scope.rpartition(".")[0]
        return name.removeprefix(f"{scope}.")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except WorldcueError:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno or 0 for frame in frames if frame.filename == self.file]
            line = lines[-1] if lines else getattr(error, "lineno", None) or 0
            text = "".join(self.source.split("\n")[line - 1 : line]) if line else ""
            cause = error.msg if isinstance(error, SyntaxError) else error
            where = Location(self.file, line, text=text)
            raise RunError(f"{type(error).__name__}: {cause}", where) from error
