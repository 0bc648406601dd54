"""A detector's time step, and its event for a changed distance."""

import pytest
from playing import Played

APART = """SpatialGraph A Box  translation 4 0 0 SpatialGraph B Sphere { radius 0.5 }
Variable gap 0  When Startup play (Move B by -6 0 0 For 2 sec) """
MEASURED = "When DetectedDistance D play (Set gap to distance of D)"


def test_a_detector_checks_only_at_its_steps():
    # The gap is 3 m and closes at 3 m/s; they touch from 1 s to 1.67 s.
    run = Played(APART + "DetectCollision A B time_step 0.4 sec is D", 3)
    assert run.ticks("Enter") == [72]
    assert run.ticks("DetectedCollision") == [72, 96]
    assert run.ticks("Exit") == [120]


def test_what_passes_between_two_steps_is_missed():
    assert Played(APART + "DetectCollision A B time_step 0.9 is D", 3).ticks("Enter") == []


def test_steps_count_from_the_moment_of_play():
    text = "DetectCollision A B time_step 0.5 paused is D  When Time 0.1 sec play D"
    assert Played(APART + text, 3).ticks("DetectedCollision") == [66, 96]


@pytest.mark.parametrize(("seconds", "gap"), [(0, 3), (0.5, 1.5), (1.2, 0), (2, 1)])
def test_the_distance_is_between_the_closest_points(seconds, gap):
    run = Played(APART + "DetectProximity A B radius 0.1 is D " + MEASURED, seconds)
    assert run.value("gap") == pytest.approx(gap, abs=1e-3)


def test_the_event_comes_only_while_the_distance_changes():
    run = Played(APART + "DetectProximity A B time_step 0.25 is D " + MEASURED, 4)
    assert run.ticks("DetectedDistance") == [0, 15, 30, 45, 60, 105, 120]


def test_test_measures_once():
    text = "DetectProximity A B paused is D  When Time 0.5 sec test D " + MEASURED
    run = Played(APART + text, 2)
    assert (run.ticks("DetectedDistance"), run.value("gap")) == ([30], 1.5)
