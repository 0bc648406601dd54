"""Exports STEDEL text as interactive glTF, and holds what Babylon.js shows to Worldcue's engine."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from babylon import deeds_of
from graph_rules import graph_faults
from pages import gltf_of
from playing import diagnose

from worldcue.engine.engine import Engine
from worldcue.io.formats import world_files
from worldcue.io.inputs import parse_inputs
from worldcue.io.options import Options
from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Report
from worldcue.world.inputs import by_tick, ticks
from worldcue.world.passes.axes import change_of_axes, own_change
from worldcue.world.passes.lower import lower
from worldcue.world.space.shapes import Geometry

SLACK = 2  # ticks


def world_of(text):
    diagnose(text).raise_errors()
    return parse(text, "test.stedel", Report())


class Exported:
    def __init__(self, world):
        self.world, report = world_of(world) if isinstance(world, str) else world, Report()
        [self.glb] = world_files(self.world, Path("test.glb"), report, Options()).values()
        self.gltf, self.warnings = gltf_of(self.glb), [w.message for w in report.warnings]
        assert graph_faults(self.gltf) == []
        found = (re.match(r"rule (\d+) is left out: (.*)", line) for line in self.warnings)
        self.left_out = {int(match[1]): match[2] for match in found if match}

    @property
    def operations(self):
        """Of each node of the graph."""
        [graph] = self.gltf["extensions"]["KHR_interactivity"]["graphs"]
        return [graph["declarations"][node["declaration"]]["op"] for node in graph["nodes"]]

    def agrees(self, babylon, until, inputs="", every=10, without=(), fps=60):
        """Asserts that it does at every few ticks, with the engine lacking the rules `without`."""
        program = lower(self.world)
        timed = parse_inputs(inputs.replace(";", "\n"), "test.input", program.world, Report())
        listeners = {
            e: tuple(n for n in rules if n not in without) for e, rules in program.listeners.items()
        }
        states = states_of(replace(program, listeners=listeners), timed, ticks(until) + SLACK)
        frames = [*range(0, round(until * fps), every), round(until * fps)]
        deeds = [(round(tick * fps / 60), *deed) for tick, *deed in deeds_of(program, timed)]
        visit = babylon.play(self.glb, frames, deeds, fps)
        slack = max(SLACK, SLACK * 60 // fps)
        for frame in frames:
            tick = round(frame * 60 / fps)
            assert_within(visit, frame, states[max(tick - slack, 0) : tick + slack + 1])
        return visit


def states_of(program, timed, last):
    """For each tick and named node: its pose with y up, whether it is shown, and its colour."""
    engine, due, states, to_y = Engine(program), by_tick(timed), [], change_of_axes("z", "y")
    named = {name: node for name, node in program.node_numbers.items() if node < program.avatar}
    for tick in range(last + 1):
        engine.step(due.get(tick, ()))
        view, state = engine.view, {}
        assert view.version
        for name, node in named.items():
            shape = program.nodes[node].shape
            matrix = to_y @ view.world[node] @ own_change(shape, to_y).T
            above = next((n.name for n in _above(program, node) if n.name), None)
            state[name] = {"world": matrix, "above": above}
            if isinstance(shape, Geometry) and program.nodes[node].role != "collider":
                state[name]["shown"] = float(view.shown[node])
                if node in program.looks:
                    look = view.looks.get(node, program.looks[node])
                    state[name]["color"] = np.clip((*look.color, look.opacity), 0, 1)
        for entry in state.values():
            frame = state[entry["above"]]["world"] if entry["above"] else np.eye(4)
            entry["pose"] = np.linalg.solve(frame, entry["world"]).ravel()
        states.append(state)
    return states


def _above(program, node):
    while (node := program.parents[node]) >= 0:
        yield program.nodes[node]


def assert_within(visit, frame, states):
    """Each number lies between the least and the most that the engine has in these ticks."""
    for name, wanted in states[0].items():
        seen = visit.of(name, frame)
        # In its parent, since two motions that are a tick apart may cancel in the world.
        frame_above = visit.matrix(wanted["above"], frame) if wanted["above"] else np.eye(4)
        pose = np.linalg.solve(frame_above, visit.matrix(name, frame)).ravel()
        got = {"pose": pose, "shown": float(bool(seen["meshes"]))}
        got |= {"color": seen["meshes"][0]["color"]} if seen["meshes"] else {}
        for key in wanted.keys() & got.keys():
            near = np.array([state[name][key] for state in states])
            slack = 1e-4 * (1 + np.abs(near).max()) + np.ptp(near, axis=0).max() / 20
            is_near = (near.min(axis=0) - slack <= got[key]) & (
                got[key] <= near.max(axis=0) + slack
            )
            assert is_near.all(), (
                f"{key} of {name} at frame {frame}: {got[key]}, not {near[len(near) // 2]}"
            )
