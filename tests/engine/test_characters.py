"""Facing, chasing, teleporting, dressing, orbiting and spawning, in both engines."""

import math

import numpy as np
import pytest
from playing import Played, diagnose
from pytest import approx

FLOOR = "Up z translation 0 0 -0.5 SpatialGraph Floor Box { size 40 40 1 } "
GUIDE = "SpatialGraph Guide { translation 0 0 0.9 Box { size 0.5 0.3 1.8 } } "


@pytest.mark.parametrize(
    ("placed", "front", "top"),
    [
        ("SpatialGraph G", (0, -1, 0), 2),
        (
            "rotation 0 0 1 70 scale -2 2 2 SpatialGraph { rotation 0 0 1 20 SpatialGraph G }",
            (0, -1, 0),
            2,
        ),
        ("rotation 1 0 0 90 scale 0.01 0.01 0.01 SpatialGraph G", (0, 0, 1), 1),
    ],
    ids=["plain", "in a mirror", "a y-up rig"],
)
def test_face_keeps_the_front_toward_the_avatar_and_stays_upright(agreed, placed, front, top):
    text = f"Up z {placed} Face G toward Avatar is F When Startup play F When Key W rewind F"
    inputs = "0 avatar 0 5 1.6; 0.5 avatar 3 -4 9; 2 key W"
    axes = agreed(text, 1, inputs).matrix("G")[:, :3]
    axes /= np.linalg.norm(axes, axis=0)
    assert (axes @ front, axes[:, top]) == (approx((0.6, -0.8, 0)), approx((0, 0, 1)))
    assert agreed(text, 2, inputs).matrix("G") == approx(agreed(text, 0).matrix("G"))


def test_face_turns_at_its_speed(agreed):
    text = "Up z SpatialGraph G translation 5 0 0 SpatialGraph T When Startup play (Face G toward T speed 30)"
    assert -agreed(text, 1).matrix("G")[:, 1] == approx((0.5, -math.sqrt(3) / 2, 0))


@pytest.mark.parametrize(
    "scene",
    [FLOOR + GUIDE, "Up z " + GUIDE, FLOOR + "SpatialGraph Guide Box", "Up z Plane " + GUIDE],
    ids=["floor", "no floor", "half in the floor", "plane"],
)
def test_chase_walks_level_and_stops_at_its_distance(agreed, scene):
    text = f"{scene} When Startup play (Chase Guide after Avatar speed 1 keep 1.5)"
    for until, far in ((2, 2), (6, 3.5)):
        played = agreed(text, until, "0 avatar 3 4 1.6", tolerance=0.02)
        assert played.at("Guide") == approx((0.6 * far, 0.8 * far, 0), abs=0.02)


def test_chase_slides_along_a_wall_and_climbs_a_step(both):
    text = f"""{FLOOR} {GUIDE} translation -1 2 1 Box {{ size 6 0.2 2 }} translation 6 6 0.1 Box {{ size 6 6 0.2 }}
        When Startup play (Chase Guide after Avatar speed 2 keep 1)"""
    world = Played(text).engine.program.world
    for outcome in both(world, 1.5, "0 avatar 5 6 1.8"):
        assert outcome.at("Guide")[1] == approx(1.64, abs=0.02)
    for outcome in both(world, 6, "0 avatar 5 6 1.8"):
        x, y, z = outcome.at("Guide")
        assert (math.dist((x, y), (5, 6)), z) == approx((1, 0.2), abs=0.02)


def test_a_chase_that_is_taken_back_ends_the_same():
    text = f"""{FLOOR} {GUIDE} translation 0 1 1 SpatialGraph Door Box {{ size 9 0.2 2 }}
        When Startup play (Chase Guide after Avatar speed 2) When Time 1 sec play (Hide Door)"""
    played = Played(text, 1, "0 avatar 1 8 1.6")
    snapshot, end = played.engine.snapshot(), played.until(2).at("Guide")
    played.engine.restore(snapshot)
    assert played.until(2).at("Guide") == approx(end, abs=1e-6) and end[1] > 2


UPSTAIRS = f"""{FLOOR} SpatialGraph Start translation 9 0 2.5 Box {{ size 4 4 1 }}
    translation 9 0 3 rotation 0 0 1 90 SpatialGraph Upstairs
    When Time 0.5 sec play (Teleport Avatar to Upstairs)"""


def test_teleport_puts_the_feet_there_facing_as_a_start_does(agreed):
    played = agreed(UPSTAIRS, 1, "0 avatar 0 0 1.6 0 -20")
    assert approx(np.array([(1, 0, 0), (9, 0, 4.6)])) == played.view.reshape(3, 4)[:, 2:].T


def test_a_walker_goes_on_from_where_it_was_teleported(javascript):
    engine = Played(UPSTAIRS).engine
    walker = engine.walker(engine.view.entrance())
    for _ in range(54):
        engine.step(filter(None, [walker.next_input((0, 1), False, False)]))
    steps = javascript.run("walk", engine.program, steering=[((0, 1), False, False, 0)] * 55)[
        "steps"
    ]
    for eye in (engine.view.position(engine.program.avatar), steps[-1]["eye"]):
        assert eye == approx((8, 0, 4.6), abs=0.03)


def test_teleport_moves_an_object_and_keeps_its_size(agreed):
    text = """Up z translation 1 2 3 rotation 0 0 1 90 SpatialGraph Spot
        scale 2 2 2 translation 9 0 0 SpatialGraph { SpatialGraph A Box } When Startup play (Teleport A to Spot)"""
    assert agreed(text, 0).matrix("A") == approx(
        np.array([(0, -2, 0, 1), (2, 0, 0, 2), (0, 0, 2, 3)])
    )


@pytest.mark.parametrize(
    ("dresses", "worn"),
    [
        (['"Leather"'], ["Leather", "Leather"]),
        (['"Leather" replacing "Fabric"'], ["Leather", "Wood"]),
        (['"Leather" replacing "Fabric"', '"Velvet" replacing "Fabric"'], ["Velvet", "Wood"]),
        (['"Leather" replacing "Fabric"', '"Fabric" replacing "Leather"'], ["Fabric", "Wood"]),
        (['"Leather" replacing "Fabric"', '"Gold"'], ["Gold", "Gold"]),
    ],
)
def test_dress_reaches_below_and_replaces_what_is_or_was_worn(agreed, dresses, worn):
    members = " ".join(f"(Dress Chair with {dress})" for dress in dresses)
    text = f"""SpatialGraph Chair {{ SpatialGraph Seat Box }} SpatialGraph Other Box
        Serial {{ {members} }} is All When Startup play All When Key W rewind All"""
    assert agreed(text, 0).screen["worn"][1:3] == [worn, ["Fabric", "Wood"]]
    assert agreed(text, 1, "1 key W").screen["worn"][1] == ["Fabric", "Wood"]


def test_a_view_can_be_orbited_once_it_has_arrived(agreed):
    text = """SpatialGraph Seat translation 0 1 3 SpatialGraph Detail Camera
        When Startup play (View from Detail For 1 sec orbit Seat zoom 0.5 4 tilt 0 60)"""
    assert [agreed(text, until).screen["orbit"] for until in (0.5, 1)] == [None, [0.5, 60]]


CANNON = """Up z Variable total 0 translation 0 0 9 SpatialGraph Nozzle
    Define Shot { Variable hits 0 SpatialGraph < Touch Hit > Skin Sphere
      Move Skin by 1 0 0 For 1 sec is Fly When Startup play Fly
      When Touch Hit play (Set hits to hits + 1), play (Set total to total + 1) }
    spare SpatialGraph Ball Model Shot
    Spawn Ball at Nozzle pool 2 is Fire When Key F play Fire"""


def test_each_copy_has_its_own_logic(agreed):
    played = agreed(
        CANNON,
        2,
        "1 key F; 1.2 touch Ball.2.Hit; 1.5 key F; 2 touch Ball.2.Hit; 2 touch Ball.2.Hit",
    )
    assert (played.at("Ball.1.Skin"), played.at("Ball.2.Skin")) == (
        approx((1, 0, 9)),
        approx((0.5, 0, 9)),
    )
    assert played.variables == {"total": 2, "Ball.hits": 0, "Ball.1.hits": 0, "Ball.2.hits": 2}


def test_a_full_pool_renews_its_oldest(agreed):
    played = agreed(CANNON, 3.25, "1 key F; 1.5 touch Ball.1.Hit; 2 key F; 3 key F")
    assert played.ticks("Spawned", "Ball.1") == [60, 180]
    assert (played.at("Ball.1.Skin"), played.variables["Ball.1.hits"]) == (approx((0.25, 0, 9)), 0)


def test_a_spawned_body_falls_and_a_shared_rule_fires_once(agreed):
    text = f"""{FLOOR} translation 0 0 5 SpatialGraph Nozzle Variable shots 0 Variable landed 0
        hidden SpatialGraph Ball Sphere {{ radius 0.1 mass 1 }} DetectCollision Ball Floor is Lands
        When Key F play (Spawn Ball at Nozzle), play (Set shots to shots + 1)
        When Spawned Ball play (Push Ball by 2 0 0)
        When Enter Lands play (Set landed to landed + 1), play (Delete Ball)"""
    played = agreed(text, 4, "1 key F; 1.5 key F; 2.8 key F", tolerance=0.02)
    assert played.variables == {"shots": 3, "landed": 3}
    assert played.ticks("Spawned") == [60, 90, 168]
    assert played.at("Ball.2")[0] == approx(2, abs=0.05)


def test_pools_beyond_the_limit_are_refused():
    text = f"SpatialGraph A {{ {'Box ' * 200} }} SpatialGraph B When Startup play (Spawn A at B pool 1000)"
    assert "more than 100,000 things" in diagnose(text).errors[0].message
