"""Turns what the visitor does into events and changes."""

import math

from ...world import inputs
from ...world.logic import triggers as tr
from ...world.logic.screen import Ask, AskText, ScreenCard, ScreenSlider
from ...world.logic.values import LONGEST_TEXT
from ...world.passes.lower import awaited
from ...world.program import NO_NODE
from ..sensing.visitor import is_on_screen, is_within_reach, open_question
from ..space.avatar import carried_things, choose, place_avatar
from .expressions import Interpreter


class Deeds:
    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter, self.stage = interpreter, interpreter.stage
        self.program, self.state = interpreter.program, interpreter.state

    def take(self, deed: inputs.Input) -> None:
        """Its places have z up."""
        stage, program = self.stage, self.program
        match deed:
            case inputs.Stand():
                place_avatar(stage.graph, deed)
            case inputs.Click(name):
                self._click(name)
            case inputs.Point(sensor):
                self._point(sensor)
            case inputs.Press(key) | inputs.Release(key):
                self._key(key.upper(), isinstance(deed, inputs.Press))
            case inputs.Drag(sensor, fraction):
                self._drag(sensor, fraction)
            case inputs.Choose(node):
                choose(stage.graph, program.node_numbers.get(node, NO_NODE))
            case inputs.Reply(text):
                self._reply(text)
            case inputs.Adjust(slider, value):
                self._adjust(slider, value)
            case inputs.Recall(name, value):
                self._recall(name, value)
            case inputs.Notify(signal):
                stage.raise_event(tr.Signal(signal))
            case inputs.Seed(number):
                self.state.random = number

    def is_usable(self, name: str) -> bool:
        """Whether a touch or drag sensor would now take the pointer."""
        sensor = self.program.pointer_sensors.get(name)
        return (
            sensor is not None
            and bool(self.state.shown[sensor.node])
            and (sensor.reach is None or is_within_reach(self.stage, sensor.node, sensor.reach))
            and (sensor.test is None or self.interpreter(sensor.test) != 0)
        )

    def _click(self, name: str) -> None:
        stage, part = self.stage, self.program.part_numbers.get(name)
        if part is not None and is_on_screen(stage, part):
            if isinstance(term := self.program.parts[part].term, ScreenCard):
                if not term.closable:
                    return
                self.state.on_screen[part] = False
            stage.raise_event(tr.Touch(name))
        elif name in self.program.touch_sensors and self.is_usable(name):
            is_chosen = self.state.chosen in carried_things(stage.graph)
            used = tr.Used(self.program.nodes[self.state.chosen].name, name) if is_chosen else None
            stage.raise_event(used if used and used in self.program.listeners else tr.Touch(name))

    def _point(self, sensor: str) -> None:
        state = self.state
        if sensor == state.pointed:
            return
        if state.pointed:
            self.stage.raise_event(tr.Unhover(state.pointed))
        state.pointed = sensor if self.is_usable(sensor) else ""
        if state.pointed:
            self.stage.raise_event(tr.Hover(sensor))

    def _key(self, key: str, is_down: bool) -> None:
        route = self.program.key_routes.get(key, "")
        if is_down:
            self.state.held.update([route] * bool(route))
            self.stage.raise_event(tr.Key(key))
        elif route in self.state.held:
            self.state.held.discard(route)
            if awaited(tr.KeyUp(route)) in self.program.listeners:
                self.stage.raise_event(tr.KeyUp(key))

    def _drag(self, name: str, fraction: float) -> None:
        state, sensor = self.state, self.program.pointer_sensors.get(name)
        if state.dragged and name != state.dragged:
            self.stage.announce(tr.LetGo(state.dragged))
            state.dragged = ""
        if sensor is None or sensor.action is None or not self.is_usable(name):
            return
        if not state.dragged:
            state.dragged = name
            self.stage.announce(tr.Grab(name))
        self.interpreter.player.scrub(sensor.action, min(max(fraction, 0.0), 1.0))

    def _reply(self, text: str) -> None:
        if (run := open_question(self.stage)) is None:
            return
        term = self.program.actions[run.action].term
        if isinstance(term, AskText):
            self.stage.assign(self.program.variable_numbers[term.target], text[:LONGEST_TEXT])
        elif isinstance(term, Ask):
            answers = {str(number): found for number, found in enumerate(term.answers, 1)}
            if text not in answers:
                return
            self.stage.raise_event(tr.Signal(answers[text].signal))
        run.duration = run.elapsed + 1  # so it finishes in this tick

    def _adjust(self, name: str, value: float) -> None:
        part = self.program.part_numbers.get(name)
        if part is None or not is_on_screen(self.stage, part):
            return
        if isinstance(term := self.program.parts[part].term, ScreenSlider):
            if term.step:
                value = term.low + math.floor((value - term.low) / term.step + 0.5) * term.step
            variable = self.program.variable_numbers[term.target]
            self.stage.assign(variable, min(max(value, term.low), term.high))

    def _recall(self, name: str, value: float | str) -> None:
        variable = self.program.variable_numbers.get(name)
        if variable is not None and self.program.variables[variable].saved:
            is_text = isinstance(self.state.variables[variable], str)
            if isinstance(value, str) == is_text:
                self.stage.assign(variable, value)
