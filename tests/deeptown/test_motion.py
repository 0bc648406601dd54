"""Models move as the formulas of mechanics say."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
from model_files import load, model_file

from worldcue.engine.engine import Engine

G = 9.81
BALL = '<geometry><geom type="sphere" radius="0.5"/></geometry>'


def mass(value=1, inertia=""):
    return f'<mass_data><mass value="{value}"/>{inertia}</mass_data>'


def poses(root, content, seconds, name="A"):
    """The body's matrix at every tick."""
    engine = Engine(load(model_file(root, content)))
    found = []
    for _ in range(round(seconds * 60) + 1):
        engine.step()
        found.append(engine.poses()[name])
    return np.array(found)


def angles(matrices):
    """About z, in degrees."""
    return np.degrees(np.unwrap(np.arctan2(matrices[:, 1, 0], matrices[:, 0, 0])))


def test_free_fall(tmp_path):
    place = poses(tmp_path, f'<body name="A">{mass(7)}{BALL}</body>', 2)[-1, :3, 3]
    assert place == pytest.approx((0, -G * 2**2 / 2, 0), rel=0.003, abs=1e-6)


def test_a_body_without_mass_data_stays(tmp_path):
    assert poses(tmp_path, f'<body name="A">{BALL}</body>', 0.5)[-1] == pytest.approx(np.eye(4))


def test_damping_gives_a_terminal_speed(tmp_path):
    heights = poses(tmp_path, f'<body name="A">{mass()}<damping linear="2"/></body>', 5)[:, 1, 3]
    assert (heights[-2] - heights[-1]) * 60 == pytest.approx(G / 2, rel=0.03)


@pytest.mark.parametrize(
    ("inertia", "moment"),
    [
        ("", 1),
        ('<inertia ixx="4" iyy="3" izz="5" ixz="1"/>', 5),
        ('<inertia source="shapes"/>', 0.4 * 2 * 0.5**2),
    ],
)
def test_a_pendulums_period(tmp_path, inertia, moment):
    length, lean = 1.5, math.radians(5)
    position = f'<position x="{length * math.sin(lean)}" y="{-length * math.cos(lean)}"/>'
    joint = '<joint type="hinge" body2="A"><axis z="1"/></joint>'
    x = poses(tmp_path, f'<body name="A">{position}{mass(2, inertia)}{BALL}</body>{joint}', 9)[
        :, 0, 3
    ]
    ticks = np.flatnonzero((x[:-1] > 0) & (x[1:] <= 0))
    crossings = (ticks + x[ticks] / (x[ticks] - x[ticks + 1])) / 60
    period = 2 * math.pi * math.sqrt((moment + 2 * length**2) / (2 * G * length))
    assert np.diff(crossings).mean() == pytest.approx(period * (1 + lean**2 / 16), rel=0.003)


@pytest.mark.parametrize(
    ("inertia", "moment"),
    [("", 1), ('<inertia izz="0.25"/>', 0.25), ('<inertia source="shapes"/>', 0.1)],
)
@pytest.mark.parametrize(
    "ground", ['type="plane"', 'type="box" width="60" height="1e-3" depth="9"']
)
def test_a_ball_rolls_down_a_ramp(tmp_path, inertia, moment, ground):
    slope = math.radians(15)
    turn = f'<rotation qw="{math.cos(slope / 2)}" qz="{math.sin(slope / 2)}"/>'
    ramp = f"<geometry><geom {ground}>{turn}</geom></geometry>"
    start = f'<position x="{-0.5 * math.sin(slope)}" y="{0.5 * math.cos(slope)}"/>'
    path = poses(tmp_path, f'{ramp}<body name="A">{start}{mass(1, inertia)}{BALL}</body>', 2)
    distance = G * math.sin(slope) / (1 + moment / 0.5**2) * 2**2 / 2
    assert np.linalg.norm(path[-1, :3, 3] - path[0, :3, 3]) == pytest.approx(distance, rel=0.01)
    assert angles(path)[-1] == pytest.approx(math.degrees(distance / 0.5), rel=0.01)


def joined(kind, parts, ends='body2="A"', axis='z="1"'):
    body = '<body name="A">' + mass(2, '<inertia izz="3"/>') + "</body>"
    return f'{body}<joint type="{kind}" {ends}><axis {axis}/>{parts}</joint>'


@pytest.mark.parametrize(
    ("parts", "ends", "angle"),
    [
        ('<motor speed="200" strength="1e5"/>', 'body2="A"', 400),
        ('<motor speed="200" strength="1e5"/>', 'body1="A"', -400),
        ('<motor speed="900" strength="9"/>', 'body2="A"', math.degrees(9 / 3 * 2**2 / 2)),
        (
            '<motor speed="900" strength="1.5"/>',
            'body2="A"',
            math.degrees(1.5 / 3 * 2**2 / 2),
        ),
        ('<motor speed="90" strength="50"/><limits lower="-10" upper="35"/>', 'body2="A"', 35),
        ('<motor speed="-90" strength="50"/><limits lower="-10" upper="35"/>', 'body2="A"', -10),
        ('<motor speed="200" strength="99"/><limits lower="0" upper="270"/>', 'body2="A"', 270),
    ],
)
def test_a_hinges_motor_and_limits(tmp_path, parts, ends, angle):
    path = poses(tmp_path, joined("hinge", parts, ends), 2)
    assert angles(path)[-1] == pytest.approx(angle, rel=0.01, abs=0.2)


@pytest.mark.parametrize(
    ("parts", "axis", "place"),
    [
        ('<motor speed="0.5" strength="1e4"/>', 'x="2"', (1, 0, 0)),
        ('<motor speed="50" strength="3"/>', 'z="-1"', (0, 0, -3 / 2 * 2**2 / 2)),
        ('<limits lower="-0.7" upper="0"/>', 'y="1"', (0, -0.7, 0)),
        ("", 'x="1" y="1"', (-G, -G, 0)),
    ],
)
def test_a_sliders_motor_and_limits(tmp_path, parts, axis, place):
    path = poses(tmp_path, joined("slider", parts, axis=axis), 2)
    assert path[-1, :3, 3] == pytest.approx(place, rel=0.01, abs=0.003)


@pytest.mark.parametrize(
    ("seconds", "angle"),
    [
        (3, 90),
        # 45 degrees, less 0.6 for getting up to speed.
        (1, 44.4),
    ],
)
def test_the_manuals_example_lifts_its_arm(tmp_path, seconds, angle):
    manual = (Path(__file__).parents[2] / "docs/deeptown.md").read_text(encoding="utf-8")
    example = re.search(r"```xml\n<model.*?>(.*?)</model>", manual, re.DOTALL)[1]
    assert angles(poses(tmp_path, example, seconds, "arm"))[-1] == pytest.approx(angle, abs=1)


def test_fixed_and_ball_joints_hold(tmp_path):
    body = f'<body name="A"><position x="1" z="1"/>{mass()}</body>'
    fixed = poses(tmp_path, f'{body}<joint type="fixed" body2="A"/>', 1)
    assert fixed[-1] == pytest.approx(fixed[0], abs=0.005)
    swung = poses(tmp_path, f'{body}<joint type="ball" body2="A"/>', 1)[:, :3, 3]
    assert np.linalg.norm(swung, axis=1) == pytest.approx([math.sqrt(2)] * 61, abs=0.005)
    assert swung[:, 1].min() == pytest.approx(-math.sqrt(2), abs=0.01)


@pytest.mark.parametrize(
    ("field", "force"),
    [
        ('<field type="wind" strength="30"/>', (0, 30, 0)),
        ('<field type="wind" strength="4"><rotation qw="1" qx="1"/></field>', (0, 0, 4)),
        ('<field type="radial" strength="-4"><position x="1e4"/></field>', (4, 0, 0)),
        (
            '<field type="radial" strength="4004" falloff="1"><position z="1e3"/></field>',
            (0, 0, -4),
        ),
        ('<field type="radial" strength="4" radius="8"><position x="9"/></field>', (0, 0, 0)),
    ],
)
def test_fields(tmp_path, field, force):
    path = poses(tmp_path, f'<geometry>{field}</geometry><body name="A">{mass(2)}</body>', 1)
    acceleration = np.divide(force, 2) - (0, G, 0)
    assert path[-1, :3, 3] == pytest.approx(acceleration / 2, rel=0.01, abs=0.01)
