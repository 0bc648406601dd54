"""Babylon.js plays exported worlds as Worldcue's engine does."""

from pathlib import Path

import numpy as np
import pytest
from gltf_author import SECONDS, GltfAuthor
from pages import gltf_faults
from playing import rotation
from pytest import approx
from viewing import Exported

import worldcue

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
BUTTONS = (
    "SpatialGraph < Touch A > Ay Box SpatialGraph < Touch B > Bee Box SpatialGraph Thing Box\n"
)


def sample(name):
    exported = Exported(worldcue.load(SAMPLES / name / f"{name}.stedel"))
    return exported, (SAMPLES / name / f"{name}.input").read_text()


@pytest.mark.parametrize("fps", [60, 144, 25])
def test_the_door_opens_on_its_hinge_at_the_second_ring(babylon, fps):
    door, inputs = sample("door")
    visit = door.agrees(babylon, 3, inputs, every=5, fps=fps)
    assert visit.at("Door", 0) == approx((2, 1, 0))
    assert visit.at("Door") == approx((1.5, 1, -0.5), abs=1e-6)
    assert visit.matrix("Door")[:3, :3] == approx(rotation((0, 1, 0), 90), abs=1e-6)


def test_the_lock_opens_for_its_combination_alone(babylon):
    lock, inputs = sample("lock")
    opened = lock.agrees(babylon, 12, inputs)
    assert opened.matrix("Door")[:3, :3] == approx(rotation((0, 1, 0), 95), abs=1e-6)
    assert opened.of("Lamp")["meshes"][0]["glow"] == approx([0.3, 3, 0.6])
    assert lock.agrees(babylon, 12, f"{inputs}\n3 touch B2").at("Door") == approx((0, 1.3, -0.2))


@pytest.mark.parametrize("name", ["door", "lock", "hunt", "drill"])
def test_khronos_finds_no_fault_in_a_sample(name):
    exported, _ = sample(name)
    assert gltf_faults(exported.glb) == []
    assert "extensionsRequired" not in exported.gltf


@pytest.mark.parametrize("seed", range(12))
def test_a_random_world_plays_as_in_the_engine(babylon, seed):
    author = GltfAuthor(seed)
    exported = Exported(author.world())
    assert exported.left_out == {} or "elsewhere" in str(exported.left_out)
    exported.agrees(babylon, SECONDS, author.inputs(), every=7, without=exported.left_out)


def test_a_plain_motion_is_the_viewers_own_interpolation_and_idling_costs_next_to_nothing(babylon):
    door, inputs = sample("door")
    assert door.operations.count("pointer/interpolate") == 1
    assert len(door.operations) < 100
    costs = door.agrees(babylon, 3, inputs).costs
    assert max(costs[5:25] + costs[65:115] + costs[125:]) < 20 < costs[60]


def test_idling_costs_the_same_however_many_rules_wait(babylon):
    def idle_cost(count):
        text = "".join(
            f"SpatialGraph < Touch T{n} > N{n} Box When Touch T{n} Not Intime 9 sec Time 8 sec toggle (Move N{n} by 1 0 0 For 1 sec)\n"
            for n in range(count)
        )
        return max(babylon.play(Exported(text).glb, [30], [(2, "click", "N0")]).costs[5:])

    assert idle_cost(30) == idle_cost(2)


@pytest.mark.parametrize("law", ["linear", "smooth", "accelerate", "decelerate"])
def test_an_interpolation_keeps_its_law_through_pauses_and_turning_round(babylon, law):
    exported = Exported(f"""{BUTTONS}
        Parallel {{ (Rotate Thing axis 1 2 0 angle 400 about 1 0 0 For 1 sec WithLaw {law})
          (Move Ay by 3 0 0 For 0.4 sec WithLaw {law} swing) (Scale Bee by 3 1 0 For 1 sec WithLaw {law}) }} is Go
        When Touch A toggle Go When Signal Hold pause Go When Signal On play Go""")
    assert exported.operations.count("pointer/interpolate") == 3
    inputs = "0.1 touch A; 0.4 signal Hold; 0.6 signal On; 1 touch A; 1.3 touch A; 2.5 touch A"
    exported.agrees(babylon, 3.2, inputs, every=3)


def test_the_nearest_sensor_takes_the_pointer_and_a_hidden_one_takes_none(babylon):
    exported = Exported("""SpatialGraph < Touch Out > Outer Box { SpatialGraph Trim Box
          SpatialGraph < Touch Deaf > Knob Box SpatialGraph < Touch In > Inner Box }
        SpatialGraph Count
        When Touch Out play (Move Count by 1 0 0) When Touch In play (Move Count by 0 1 0), play (Hide Inner)
        When Hover Out play (Move Count by 0 0 1)""")
    deeds = [("click", name) for name in ("Trim", "Knob", "Outer", "Inner", "Inner")]
    deeds = [("hover", name) for name in ("Trim", "Outer", "Inner", "Outer", None)] + deeds
    visit = babylon.play(exported.glb, [12], [(n + 1, *deed) for n, deed in enumerate(deeds)])
    assert visit.at("Count") == approx((2, 1, 2))


def test_a_burst_of_inputs_within_one_frame_loses_none(babylon):
    exported = Exported(f"{BUTTONS} When Touch A play (Move Thing by 1 0 0)")
    assert babylon.play(exported.glb, [40], [(0, "click", "Ay")] * 25).at("Thing") == (25, 0, 0)


def test_the_camera_is_the_visitors_eye_for_zones_reach_and_distances(babylon):
    exported = Exported("""Up z SpatialGraph Count
        translation 0 10 0 rotation 0 0 1 90 SpatialGraph Cart { scale 2 1 1 SpatialGraph < Proximity Near { size 2 1 1 center 1 0 0 } > Zone }
        translation 5 0 0 SpatialGraph < Touch Bell { reach 1 } > Button Box
        Condition distance from Avatar to Button < 3 is Close
        When Enter Near play (Move Count by 1 0 0), play (Move Cart by 9 0 0 For 1 sec)
        When Exit Near play (Move Count by 10 0 0)
        When Touch Bell play (Move Count by 0 1 0) When Becomes Close play (Move Count by 0 0 1)""")
    inputs = "0 avatar 0 9 0; 0.2 avatar 0 13.5 0; 0.5 avatar 7 0 0; 0.6 touch Bell; 0.7 avatar 6.4 0 0; 0.8 touch Bell"
    assert exported.agrees(babylon, 1, inputs).at("Count") == approx((11, 1, -1))


def test_events_of_one_tick_come_in_the_order_of_declaration_and_groups_in_that_of_play(babylon):
    exported = Exported(f"""{BUTTONS} Variable n 0
        Serial {{ Wait 0.2 sec (Set n to n * 10 + 1) }} is First Serial {{ Wait 0.2 sec (Set n to n * 10 + 2) }} is Second
        When Touch A play Second, play First
        When Finished Second play (Set n to n * 10 + 4), play (Send Tell)
        When Finished First play (Set n to n * 10 + 3)
        When Signal Tell play (Move Thing by (n) 0 0)""")
    assert exported.agrees(babylon, 0.5, "0.1 touch A").at("Thing") == (2134, 0, 0)


def test_a_group_takes_back_each_run_of_a_member_that_it_holds_twice(babylon):
    exported = Exported(f"""{BUTTONS} Move Thing by 1 0 0 For 0.1 sec is Step
        Serial {{ Step (Rotate Thing axis 0 1 0 angle 30 For 0.1 sec) }} is Stride Serial {{ Stride Step Stride }} is Walk
        When Touch A toggle Walk When Touch B rewind Walk""")
    assert exported.left_out == {}
    inputs = "0.1 touch A; 0.7 touch A; 1.3 touch A; 1.75 touch B"
    visit = exported.agrees(babylon, 2, inputs, every=2)
    assert [visit.at("Thing", frame)[0] for frame in (40, 76, 120)] == approx([3, 0, 0], abs=1e-6)


def test_a_turn_is_taken_back_from_under_a_later_one(babylon):
    exported = Exported(f"""{BUTTONS} Rotate Thing axis 1 0 0 angle 90 For 0.1 sec is Tip
        Serial {{ Tip (Rotate Thing axis 0 1 0 angle 40) }} is Both When Touch A play Both When Touch B rewind Tip""")
    visit = exported.agrees(babylon, 0.5, "0.1 touch A; 0.4 touch B")
    assert visit.matrix("Thing")[:3, :3] == approx(rotation((0, 1, 0), 40), abs=1e-6)


def test_what_stands_on_a_resized_thing_rises_with_it(babylon):
    exported = Exported("""SpatialGraph Floor Box { size 9 1 9 } { from top out to bottom in SpatialGraph Table Box { size 2 1 2 } {
          from top out to bottom in SpatialGraph Vase Cylinder { radius 0.1 height 0.4 } } }
        When Startup play (Resize Table by 1 3 1 For 0.5 sec)""")
    visit = exported.agrees(babylon, 0.6)
    assert (visit.at("Table")[1], visit.at("Vase")[1]) == approx((2, 3.7), abs=1e-6)
    assert visit.of("Table")["meshes"][0]["size"] == approx([1, 3, 1], abs=1e-6)
    assert visit.of("Vase")["meshes"][0]["size"] == approx([1, 1, 1], abs=1e-6)


@pytest.mark.parametrize("options", ["up y swing", "inverse pivot 1 0 0", "loop speed -2"])
def test_boxes_and_cameras_follow_a_file_and_a_curve(babylon, tmp_path, options):
    (tmp_path / "a.path").write_text("0 0 0 0 0 0 0 1\n0.2 1 2 0 0.6 0 0 0.8\n0.7 1 2 3 0 1 0 0\n")
    (source := tmp_path / "a.stedel").write_text(f"""SpatialGraph Cart Box SpatialGraph Lens Camera
        translation 0 1 0 SpatialGraph Rig {{ SpatialGraph Dolly Camera }} SpatialGraph Way Curve {{ points 0 0 0 1 0 0 2 1 1 }}
        When Startup play (Follow Cart path "a.path" {options}), play (Follow Lens path "a.path" {options}),
          play (Follow Dolly curve Way For 0.5 sec), play (Move Cart by 1 0 0 For 1 sec)""")
    exported = Exported(worldcue.load(source))
    assert exported.left_out == {}
    assert exported.agrees(babylon, 1.2, every=4).at("Dolly") == approx((2, 1, 1), abs=1e-6)


def test_a_restart_puts_back_all_but_what_it_keeps(babylon):
    exported = Exported(f"""{BUTTONS} Variable rounds 0 Variable mood "calm"
        When Startup If mood = "calm" play (Move Thing by (rounds) 0 0)
        When Touch A play (Set mood to "wild"), play (Hide Ay), play (Paint Bee color 1 0 0), play (Move Bee by 0 5 0 For 9 sec)
        When Touch B play (Set rounds to rounds + 2), play (Restart keep rounds)""")
    visit = exported.agrees(babylon, 1, "0.1 touch A; 0.5 touch B")
    assert (visit.at("Thing"), visit.at("Bee"), len(visit.materials("Ay"))) == (
        (2, 0, 0),
        (0, 0, 0),
        1,
    )


def test_lights_take_colour_and_power_and_go_out_when_hidden(babylon):
    exported = Exported(f"""{BUTTONS} hidden SpatialGraph Rig {{ SpatialGraph Sun Light {{ sun power 2 }} }}
        When Touch A play (Show Rig) When Touch B play (Paint Sun color 1 0.5 0), play (Change power of Sun to 4)""")
    visit = babylon.play(exported.glb, [1, 3, 5], [(2, "click", "Ay"), (4, "click", "Bee")])
    assert [visit.of("Sun", frame)["light"] for frame in (1, 3, 5)] == [[0] * 3, [2] * 3, [4, 2, 0]]


def test_picks_draw_each_of_their_choices(babylon):
    exported = Exported(f"""{BUTTONS} Variable n 0
        Pick {{ (Move Ay by 1 0 0) (Move Ay by 0 1 0) }} is Either
        When Every 0.01 sec play (Pick n from 2 to 4), play (Move Thing by (n = 2) (n = 3) (n = 4)), play Either""")
    visit = babylon.play(exported.glb, [150])
    assert sum(visit.at("Thing")) == sum(visit.at("Ay")) == 150
    assert min(*visit.at("Thing"), *visit.at("Ay")[:2]) > 10


def test_a_long_cascade_ends_and_an_endless_one_stops_the_graph(babylon):
    exported = Exported(f"""{BUTTONS} Variable n 0
        When Touch A Or Signal Go If n < 1500 play (Set n to n + 1), play (Send Go) Else play (Move Thing by (n) 0 0)
        When Touch B Or Signal Echo play (Send Echo), play (Send Echo)""")
    deeds = [(1, "click", "Ay"), (3, "click", "Bee"), (5, "click", "Ay")]
    visit = babylon.play(exported.glb, [1, 8], deeds)
    assert visit.at("Thing", 1) == visit.at("Thing", 8) == (1500, 0, 0)


def test_a_viewer_without_the_extensions_shows_the_scene_as_it_starts(babylon):
    exported = Exported(f"""{BUTTONS} hidden translation 0 2 0 SpatialGraph Prize Box {{ SpatialGraph Ribbon Box }}
        spare SpatialGraph Never Box translation 1 0 0 rotation 0 0 1 30 scale 1 2 3 SpatialGraph Lid Box
        When Startup play (Rotate Lid axis 1 0 0 angle 50 about 0 1 1 For 0.1 sec), play (Show Prize)""")
    assert gltf_faults(exported.glb) == []
    plain = babylon.play(exported.glb, [20], plain=True)
    assert [name for name, seen in plain.looks[20].items() if seen["meshes"]] == [
        "Ay",
        "Bee",
        "Thing",
        "Lid",
    ]
    assert plain.at("Lid") + plain.at("Prize") == approx((1, 0, 0, 0, 2, 0), abs=1e-6)
    assert plain.matrix("Lid")[:3, :3] == approx(rotation((0, 0, 1), 30) @ np.diag([1, 2, 3]))
    assert exported.agrees(babylon, 0.3).materials("Ribbon")


def test_cameras_and_lights_move_in_their_own_axes(babylon):
    Exported("""Up z rotation 1 0 0 70 SpatialGraph Lens Camera { angle 50 } { translation 0 0 -1 SpatialGraph Hood Box }
        When Startup play (Move Lens by 0 0 -2 local For 0.2 sec), play (Rotate Lens axis 0 1 0 angle 50 local For 0.2 sec),
          play (Move Hood by 1 2 3 For 0.2 sec), play (Scale Lens by 1 2 3)""").agrees(
        babylon, 0.3, every=3
    )
