"""ScenegraphXML without Blender: reading, playing, converting and refusing."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sets import (
    CORPUS,
    CUBE,
    assert_katana_reads,
    assert_same_as_truth,
    close,
    group,
    moved,
    read_set,
    reference,
    truth,
    write_set,
    xform,
)

from worldcue.cli import main
from worldcue.io.formats import read_world, write_world
from worldcue.io.options import Options
from worldcue.io.scenegraph import reader
from worldcue.world.diagnostics import InputError, Report

ANIMATED = '<xform channelIndex="0"/>'


def poses(file, seconds, out):
    assert main(["run", str(file), "--until", str(seconds), "--poses", str(out / "p.json")]) == 0
    found = json.loads((out / "p.json").read_text())
    return {name: np.reshape(numbers, (4, 4)).T.ravel() for name, numbers in found.items()}


def refusal(file, root=None):
    with pytest.raises(InputError) as caught:
        read_world(file, Report(), Options(root=root))
    return str(caught.value)


@pytest.mark.parametrize("name", CORPUS)
def test_a_run_has_every_matrix_of_the_corpus(shared, tmp_path, name):
    for frame, wanted in truth(shared, name).items():
        found = poses(shared / "corpus/scenegraphxml" / name, max(frame - 0.5, 0) / 24, tmp_path)
        assert list(found) == list(wanted)
        for path, entry in wanted.items():
            close(found[path], entry["world"], 1e-9)


@pytest.mark.parametrize("name", CORPUS)
def test_converting_into_another_folder_keeps_everything(shared, tmp_path, name):
    assert (
        main(["convert", str(shared / "corpus/scenegraphxml" / name), str(tmp_path / "a.xml")]) == 0
    )
    assert_same_as_truth(tmp_path / "a.xml", shared, name, 1e-9)


@pytest.mark.parametrize(("outer", "inner"), [((10, 20), (14, 16)), ((10, 12), (-3, 16))])
def test_a_run_starts_at_the_outer_files_first_frame(tmp_path, outer, inner):
    frames = {frame: moved(frame) for frame in range(inner[0], inner[1] + 1)}
    write_set(tmp_path / "in.xml", group("wheel", ANIMATED), frames)
    still = {frame: [] for frame in range(outer[0], outer[1] + 1)}
    file = write_set(tmp_path / "out.xml", reference("cart", "in.xml", xform(moved(0, 2))), still)
    for seconds, frame in ((0, 10), (5 / 24 + 0.01, 15), (2, 58)):
        x = min(max(frame, inner[0]), inner[1])
        close(poses(file, seconds, tmp_path)["/cart/wheel"], moved(x, 2), 1e-12)


def test_a_node_can_grow_from_a_scale_of_zero(tmp_path):
    frames = {1: [0] * 12 + [1, 2, 3, 1], 2: moved(4)}
    file = write_set(tmp_path / "a.xml", group("pop", ANIMATED), frames)
    close(poses(file, 0, tmp_path)["/pop"], frames[1], 1e-12)
    close(poses(file, 1, tmp_path)["/pop"], frames[2], 1e-12)


def test_a_placed_set_takes_logic_and_its_channels_drive_detectors(tmp_path, capsys):
    frames = {frame: moved(frame) for frame in range(1, 25)}
    write_set(tmp_path / "set.xml", reference("cart", "cart.abc", CUBE + ANIMATED), frames)
    (tmp_path / "w.stedel").write_text(
        'SpatialGraph Set Model "set.xml"\n'
        "SpatialGraph World { translation 14 0 0 SpatialGraph Wall Box { size 1 1 1 } }\n"
        'DetectCollision "Set./cart" Wall is Hit\n'
        "When Startup play Hit\n"
    )
    assert main(["run", str(tmp_path / "w.stedel"), "--until", "1", "--trace", "-"]) == 0
    events = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    # The cart's front, at x + 1, passes the wall's face at 13.5 with frame 13, half a second in.
    assert next(e["tick"] for e in events if e.get("event") and e.get("name") == "Hit") == 30


def test_a_file_that_is_referenced_ten_thousand_times_is_read_once(tmp_path, monkeypatch):
    write_set(tmp_path / "Tree.xml", group("trunk"))
    spellings = ["Tree.xml", "./tree.XML", "x\\..\\Tree.xml"]
    (tmp_path / "x").mkdir()
    trees = "".join(reference(f"t{n}", spellings[n % 3]) for n in range(10_000))
    opened, parse = [], reader.parse_xml
    monkeypatch.setattr(
        reader, "parse_xml", lambda file, report: opened.append(file.name) or parse(file, report)
    )
    world = read_world(write_set(tmp_path / "wood.xml", trees), Report(), Options())
    assert (len(world.nodes), opened) == (10_000, ["wood.xml", "Tree.xml"])


@pytest.mark.parametrize(
    ("instance", "frames", "cause"),
    [
        (reference("lamp", "a.xml"), None, "cycle of references: a.xml > a.xml"),
        (reference("lamp", "gone.xml"), None, "gone.xml, which does not exist"),
        (reference("lamp", "P:/props/lamp.xml"), None, "map its prefix"),
        (reference("lamp", "notes.txt").replace('"txt"', '"xml"'), None, "must end in .xml"),
        (group("lamp", xform([1, 0, 0])), None, "3 numbers, not 16"),
        (group("lamp", xform(moved("1,5"))), None, "not a comma"),
        (group("lamp", xform(moved("nan"))), None, "not a finite number"),
        (group("lamp", xform(moved("1e99"))), None, "beyond the limit"),
        (group("lamp", xform(moved()) * 2), None, "a second <xform>"),
        (group("lamp", ANIMATED), None, "no <channelData>"),
        (group("lamp", ANIMATED), {1: moved(), 3: moved()}, "a.chan.0002.xml does not exist"),
        (group("lamp", ANIMATED), {1: moved(), 2: [1]}, "0 to 15, but a.chan.0002.xml has 1"),
        (group("lamp", '<xform channelIndex="-1"/>'), {1: moved()}, "channels -1 to 14"),
        (group("lamp", ANIMATED), {1: moved("x")}, "channel 12 is 'x'"),
        (group("lamp", '<bounds minx="1"/>'), None, "has no 'maxx'"),
        ('<instance name="lamp" type="light"/>', None, "group or reference"),
    ],
)
def test_an_error_names_the_file_the_instance_and_the_cause(tmp_path, instance, frames, cause):
    message = refusal(write_set(tmp_path / "a.xml", group("room", children=instance), frames))
    assert all(part in message for part in (str(tmp_path / "a.xml"), "'/room/lamp'", cause))


def test_missing_geometry_is_only_a_warning(tmp_path):
    report = Report()
    read_world(write_set(tmp_path / "a.xml", reference("lamp", "lamp.abc")), report, Options())
    (warning,) = report.diagnostics
    assert "a.xml:3: warning: '/lamp' refers to lamp.abc" in str(warning)


@pytest.mark.parametrize(
    "instance",
    [
        reference("a", "../out.xml"),
        reference("a", "../out.abc"),
        group("a", '<proxyList><proxy name="p" ref="../out.abc"/></proxyList>'),
    ],
)
def test_references_stay_inside_a_given_root(tmp_path, instance):
    write_set(tmp_path / "out.xml", group("b"))
    file = write_set(tmp_path / "in/a.xml", instance)
    assert read_world(file, Report(), Options()).nodes
    assert "is outside" in refusal(file, root=tmp_path / "in")


def test_a_remapped_prefix_is_followed_and_written_as_it_was(tmp_path, monkeypatch):
    write_set(tmp_path / "disk/props/lamp.xml", group("bulb", xform(moved(3))))
    file = write_set(tmp_path / "a.xml", reference("lamp", "p:\\props\\lamp.xml"))
    monkeypatch.setenv("WORLDCUE_REMAP", f"Q:=/nowhere; P:/={tmp_path / 'disk'}")
    close(poses(file, 0, tmp_path)["/lamp/bulb"], moved(3), 0)
    assert main(["convert", str(file), str(tmp_path / "out/b.xml")]) == 0
    assert 'refFile="p:\\props\\lamp.xml"' in (tmp_path / "out/b.xml").read_text()


def test_references_that_multiply_or_nest_without_bound_are_refused(tmp_path):
    for level in range(30):
        inner = "".join(reference(f"r{n}", f"{level + 1}.xml") for n in range(10))
        write_set(tmp_path / f"{level}.xml", inner)
    write_set(tmp_path / "30.xml", group("leaf"))
    assert "more than 10,000,000 instances" in refusal(tmp_path / "0.xml")
    assert "outside Blender the limits are 500,000" in refusal(tmp_path / "24.xml")
    for level in range(40):
        write_set(tmp_path / f"c{level}.xml", reference("r", f"c{level + 1}.xml"))
    assert "nested more than 32 deep" in refusal(tmp_path / "c0.xml")


def test_the_deepest_nesting_plays_and_one_more_is_refused(tmp_path):
    nest = ""
    for _ in range(100):
        nest = group("g", xform(moved(1)), nest)
    close(poses(write_set(tmp_path / "a.xml", nest), 0, tmp_path)["/g" * 100], moved(100), 0)
    assert "more than 100 deep" in refusal(write_set(tmp_path / "b.xml", reference("r", "a.xml")))


def test_a_frame_range_beyond_the_limit_is_refused(tmp_path):
    file = write_set(tmp_path / "a.xml", group("a", ANIMATED), {1: moved(), 900_000: moved()})
    assert "limit of 100,000 frames" in refusal(file)


def test_a_set_cannot_be_written_over_a_file_that_it_refers_to(tmp_path):
    leaf = write_set(tmp_path / "c.xml", group("leaf"))
    before = leaf.read_bytes()
    write_set(tmp_path / "b.xml", reference("c", "c.xml"))
    file = write_set(tmp_path / "a.xml", reference("b", "b.xml"))
    assert main(["convert", str(file), str(leaf)]) == 1
    assert leaf.read_bytes() == before


def test_negative_frames_are_found_in_the_plug_ins_spelling_too(tmp_path):
    file = write_set(tmp_path / "a.xml", group("a", ANIMATED), {-5: moved(7), -4: moved(8)})
    (tmp_path / "a.chan.-005.xml").rename(tmp_path / "a.chan.00-5.xml")
    close(poses(file, 0, tmp_path)["/a"], moved(7), 0)


def test_what_is_not_understood_is_written_again(tmp_path):
    file = write_set(
        tmp_path / "a.xml",
        '<instance name="fur" type="reference" refType="procedural" refFile="/fur.so" by="me">'
        '<arg name="n" value="5"><deep/></arg>'
        '<xform value="1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1" unit="cm"/>'
        '<arbitraryList><attribute name="id" type="int" value="7"/>'
        '<attribute name="mass" type="float" value="2" doc="kg"/></arbitraryList>'
        '<attributeFile ref="/x.xml" late="1"/></instance>',
    )
    assert main(["convert", str(file), str(tmp_path / "b.xml")]) == 0
    assert_katana_reads(tmp_path / "b.xml")
    fur = ElementTree.parse(tmp_path / "b.xml").find("instanceList/instance")
    assert (fur.get("by"), fur.get("refType"), fur.get("refFile")) == (
        "me",
        "procedural",
        "/fur.so",
    )
    for kept in (
        "arg[@value='5']/deep",
        "xform[@unit='cm']",
        "arbitraryList/attribute[@type='int'][@value='7']",
        "arbitraryList/attribute[@name='mass'][@doc='kg']",
        "modifiers/attributeFile[@late='1']",
    ):
        assert len(fur.findall(kept)) == 1


def test_another_format_converts_to_a_hierarchy_with_bounds(tmp_path, capsys):
    text = "SpatialGraph Room { translation 1 2 3 SpatialGraph Door Box { size 2 4 6 } }"
    (tmp_path / "w.stedel").write_text(text)
    assert main(["convert", str(tmp_path / "w.stedel"), str(tmp_path / "w.xml")]) == 0
    door = read_set(tmp_path / "w.xml", 1)["/Room/Door"]
    assert (door["world"], door["bounds"]) == (moved(1, 2, 3), [-1, 1, -2, 2, -3, 3])
    assert "'Door'" in capsys.readouterr().err


@given(st.data())
def test_a_damaged_file_is_read_or_refused_with_a_message(tmp_path_factory, data):
    extras = (
        f'{CUBE}{ANIMATED}<lodData tag="hi" channelIndex="3"/><arbitraryList>'
        '<attribute name="a" type="floatList" numValues="2" channelIndex="1"/></arbitraryList>'
    )
    instances = group("a", extras, reference("b", "b.abc", xform(moved(2))), "lodGroup")
    file = write_set(tmp_path_factory.mktemp("set") / "a.xml", instances, {1: moved(), 2: moved(1)})
    parts = file.read_text().split('"')
    odd = st.sampled_from(["", "0", "-1", "1e9", "1e400", "a.xml", "..", "1 2", "xml", "group"])
    for place in data.draw(st.lists(st.integers(0, len(parts) // 2 - 1), max_size=3)):
        parts[2 * place + 1] = data.draw(odd)
    file.write_text('"'.join(parts))
    try:
        assert len(read_world(file, Report(), Options()).nodes) == 1
    except InputError as error:
        assert error.diagnostics[0].where.file


def test_a_look_file_that_katana_would_ignore_is_warned_of(tmp_path):
    look = '<lookFile ref="a.klf"/>'
    write_set(tmp_path / "inner.xml", group("inner"))
    instances = (
        f'<instance name="whole" type="group" groupType="assembly">{look}</instance>'
        f'<instance name="xml" type="reference" refFile="inner.xml">{look}</instance>'
        f'<instance name="plain" type="group">{look}</instance>'
        f'<instance name="abc" type="reference" refFile="a.abc">{look}</instance>'
    )
    world = read_world(write_set(tmp_path / "a.xml", instances), Report(), Options())
    write_world(world, out := tmp_path / "b.xml", report := Report(), Options())
    found = [
        (w.message.split("'")[1], w.where.file) for w in report.warnings if "look" in w.message
    ]
    assert found == [("plain", str(out)), ("abc", str(out))]
    assert out.read_text().count("<lookFile") == 4
