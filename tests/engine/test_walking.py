import math

import pytest
from playing import Played
from pytest import approx

FLOOR = "Up z translation 0 0 -0.5 SpatialGraph Box { size 90 90 1 } "
START = "translation 0 0 0.3 SpatialGraph Start "


def walk(scene, seconds, speed=2.5):
    """Where the feet end."""
    engine = Played(FLOOR + scene).engine
    walker = engine.walker(engine.view.entrance())
    for _ in range(round(seconds * 60) + 1):
        engine.step([stand := walker.step(0, speed)])
    return (*stand.eye[:2], stand.eye[2] - 1.6)


@pytest.mark.parametrize("yaw", range(0, 360, 37))
def test_it_keeps_its_speed_on_level_ground(yaw):
    angle = math.radians(yaw)
    expected = (-10 * math.sin(angle), 10 * math.cos(angle), 0)
    assert walk(f"rotation 0 0 1 {yaw} {START}", 4) == approx(expected, abs=0.03)


@pytest.mark.parametrize("place", ["0 0", "3.3 -7.1"])
def test_standing_still_it_neither_sinks_nor_drifts(place):
    expected = (*map(float, place.split()), 0)
    assert walk(f"translation {place} 1 SpatialGraph Start", 20, speed=0) == approx(
        expected, abs=0.015
    )


@pytest.mark.parametrize(("rise", "top"), [(0.18, 8 * 0.18), (0.3, 8 * 0.3), (0.5, 0)])
def test_it_climbs_stairs_but_not_a_ledge(rise, top):
    steps = (
        f"translation 0 {12 + i * 0.3} {rise * (i + 0.5)} Box {{ size 9 20 {rise} }} "
        for i in range(8)
    )
    assert walk(START.replace("SpatialGraph ", "") + "".join(steps), 4)[2] == approx(top, abs=0.02)


@pytest.mark.parametrize(("degrees", "climbs"), [(20, True), (40, True), (60, False)])
def test_it_climbs_gentle_slopes_only(degrees, climbs):
    ramp = f"translation 0 3 0 rotation 1 0 0 {degrees} Box {{ size 9 40 0.1 }}"
    assert (walk(START + ramp, 4)[2] > 0.5) == climbs


def test_it_does_not_mount_a_skirting_board():
    wall = "translation 0 5.5 1 Box { size 9 1 4 } translation 0 5 0.05 Box { size 9 0.1 0.1 }"
    assert walk(START + wall, 4) == approx((0, 4.7, 0), abs=0.02)


def test_it_stops_at_a_wall():
    assert walk(START + "translation 0 5.5 1 Box { size 9 1 4 }", 4) == approx(
        (0, 4.75, 0), abs=0.02
    )


def test_it_rides_on_what_moves_under_it():
    lift = "translation 0 0 0.1 SpatialGraph L Box { size 3 3 0.2 } When Time 1 sec play (Move L by 0 4 3 For 3 sec)"
    assert walk(START + lift, 5, speed=0) == approx((0, 4, 3.2), abs=0.03)


@pytest.mark.parametrize("steps", range(0, 40, 7))
def test_standing_still_gives_no_input(steps):
    engine = Played(FLOOR + START).engine
    walker, given = engine.walker(engine.view.entrance()), []
    for tick in range(120):
        given.append(walker.next_input((0, 1 if tick < steps else 0), False, False))
        engine.step(filter(None, given[-1:]))
    assert not any(given[60:])
