"""Actions that would overflow stop the run, and say which node and which line."""

import numpy as np
import pytest
from overflows import OVERFLOWS, overflowing
from playing import Played

from worldcue.world.diagnostics import RunError


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", OVERFLOWS, ids=lambda case: case[1][:40])
def test_an_overflow_stops_the_run_at_the_line_of_its_action(case):
    played = Played(overflowing(case))
    with pytest.raises(RunError) as stopped:
        played.until(5)
    (found,) = stopped.value.diagnostics
    assert (found.message, found.where.line) == (case[2], 3)
    assert np.isfinite(played.engine.view.world).all()


def test_a_large_shape_that_grows_stops_before_it_is_sensed():
    text = """SpatialGraph B Cone { radius 1e9 height 1e9 } SpatialGraph C Box
        DetectCollision B C is D
        When Every 0.02 sec play (Scale B by 2 2 2)"""
    with pytest.raises(RunError, match=r"stedel:3:.*the size of 'B' has grown too large"):
        Played(text, until=2)


def test_shrinking_to_nothing_leaves_finite_poses():
    played = Played(
        """SpatialGraph B Box { mass 1 } translation 0 -3 0 SpatialGraph Floor Box
        DetectCollision B Floor is D When Every 0.02 sec play (Scale B by 1e-5 1e-5 1e-5)""",
        until=2,
    )
    assert np.isfinite(played.matrix("B")).all()
