"""STEDEL files and input files on disk: what they refer to, and what is written beside them."""

import shutil
from pathlib import Path

import pytest

import worldcue
from worldcue.io.formats import load_world
from worldcue.io.inputs import parse_inputs, print_inputs, read_inputs
from worldcue.io.options import Options
from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import InputError, Report
from worldcue.world.inputs import Click, Point, Press, Stand, TimedInput
from worldcue.world.nodes import walk
from worldcue.world.passes.flatten import flatten
from worldcue.world.space.shapes import MeshShape

SAMPLES = Path(__file__).parents[2] / "samples"
TRIANGLE = """<mesh><submeshes><submesh usesharedvertices="false" operationtype="triangle_list">
<faces count="1"><face v1="0" v2="1" v3="2"/></faces>
<geometry vertexcount="3"><vertexbuffer positions="true">
<vertex><position x="0" y="0" z="0"/></vertex><vertex><position x="1" y="0" z="0"/></vertex>
<vertex><position x="0" y="2" z="0"/></vertex></vertexbuffer></geometry>
</submesh></submeshes></mesh>"""
LIFT = "Variable rise 1 SpatialGraph < Touch Call > Cabin Box Move Cabin by {} is Go When Touch Call If rise play Go"


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder / next(iter(files))


def run(path, until=0, inputs="", **options):
    engine = worldcue.Engine(worldcue.load(path, **options))
    engine.run(until, inputs)
    return engine


def at(engine, node):
    return engine.poses()[node][3:12:4]


def errors(path):
    with pytest.raises(InputError) as raised:
        worldcue.load(path)
    return [(Path(d.where.file).name, d.where.line, d.message) for d in raised.value.diagnostics]


def corners(path):
    nodes = flatten(worldcue.load(path), Report()).nodes
    (mesh,) = {node.shape.mesh for node, _ in walk(nodes) if isinstance(node.shape, MeshShape)}
    return sorted(mesh.surface[0].tolist())


@pytest.mark.parametrize("lift", [LIFT.format("0 2 0"), "Up z " + LIFT.format("0 0 2")])
def test_each_placing_of_a_file_has_its_own_logic_and_stands_upright(tmp_path, lift):
    main = r'SpatialGraph A Model "parts/lift.stedel" SpatialGraph B Model "Parts\LIFT.stedel" { rise 0 }'
    path = save(tmp_path, {"main.stedel": main, "parts/lift.stedel": lift})
    engine = run(path, 1, "0 touch A.Call\n0 touch B.Call")
    assert (at(engine, "A.Cabin"), at(engine, "B.Cabin")) == ([0, 2, 0], [0, 0, 0])


@pytest.mark.parametrize("shape", ['Model "a.mesh.xml"', 'Mesh { file "a.mesh.xml" }'])
def test_an_ogre_mesh_is_turned_upright_and_shared(tmp_path, shape):
    path = save(tmp_path, {"main.stedel": f"Up z {shape} {shape}", "a.mesh.xml": TRIANGLE})
    assert corners(path) == [[0, 0, 0], [0, 0, 2], [1, 0, 0]]


def test_a_deeptown_model_is_placed_with_its_body(tmp_path):
    worldcue.save(
        parse("SpatialGraph Crate Box { mass 2 }", "", Report()), tmp_path / "crate.model.xml"
    )
    engine = run(
        save(
            tmp_path, {"main.stedel": 'translation 3 10 0 SpatialGraph A Model "crate.model.xml"'}
        ),
        1,
    )
    lowest = min((at(engine, name) for name in engine.poses()), key=lambda place: place[1])
    assert lowest == pytest.approx([3, 10 - 9.81 / 2, 0], abs=0.1)


@pytest.mark.parametrize(
    "statement",
    [
        'Model "../other.stedel"',
        r'Model "..\other.stedel"',
        'Model "{outside}/other.stedel"',
        'Model "link/other.stedel"',
        'Mesh {{ file "../a.mesh.xml" }}',
        'SpatialGraph < Sound S {{ file "../a.wav" }} > A',
        'SpatialGraph A Follow A path "../a.path" is F',
        'Receiver "stedel:/../other.stedel"',
    ],
)
def test_a_reference_cannot_leave_the_folder(tmp_path, statement):
    files = {
        "in/main.stedel": statement.format(outside=tmp_path),
        "other.stedel": "",
        "a.mesh.xml": TRIANGLE,
    }
    path = save(tmp_path, files)
    (tmp_path / "in/link").symlink_to(tmp_path)
    ((file, line, message),) = errors(path)
    assert (file, line) == ("main.stedel", 1)
    assert "is outside" in message


def test_a_placed_file_may_use_all_of_the_first_files_folder_and_root_widens_it(tmp_path):
    files = {
        "in/main.stedel": 'SpatialGraph A Model "sub/b.stedel"',
        "in/sub/b.stedel": 'SpatialGraph B Model "../c.stedel"',
    }
    path = save(
        tmp_path,
        files | {"in/c.stedel": 'SpatialGraph C Model "../d.stedel"', "d.stedel": "SpatialGraph D"},
    )
    assert [file for file, _, _ in errors(path)] == ["c.stedel"]
    assert "A.B.C.D" in run(path, root=tmp_path).poses()


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ({}, ("main.stedel", 1, "does not exist")),
        ({"lift.stedel": 'Model "main.stedel"'}, ("lift.stedel", 1, "places itself")),
        (
            {"lift.stedel": "Variable rise\nSpatialGraph < Touch Call >\nMove by is Go"},
            ("lift.stedel", 2, "unexpected"),
        ),
    ],
)
def test_a_faulty_placed_file_is_named_and_causes_no_other_error(tmp_path, part, expected):
    main = 'SpatialGraph A Model "lift.stedel"' + " { rise 2 } When Touch A.Call play A.Go" * (
        expected[2] != "places itself"
    )
    found = errors(save(tmp_path, {"main.stedel": main} | part))
    assert found[0][:2] == expected[:2]
    assert all(file == expected[0] and expected[2] in message for file, _, message in found)


def test_a_model_of_an_unknown_format_is_an_error_at_its_line(tmp_path):
    ((file, line, message),) = errors(
        save(tmp_path, {"main.stedel": '\nModel "a.txt"', "a.txt": ""})
    )
    assert (file, line, "unknown kind of file" in message) == ("main.stedel", 2, True)


@pytest.mark.parametrize("depth", [0, 100])
def test_a_long_chain_of_files_is_refused(tmp_path, depth):
    files = {
        f"{n}.stedel": "SpatialGraph {" * depth + f'Model "{n + 1}.stedel"' + "}" * depth
        for n in range(40)
    }
    assert all(" deep" in message for _, _, message in errors(save(tmp_path, files)))


def test_a_missing_sound_or_mesh_is_only_a_warning(tmp_path):
    text = 'SpatialGraph < Sound S { file "a.wav" } > Mesh { file "a.mesh" } When Startup play S'
    load_world(save(tmp_path, {"main.stedel": text}), report := Report(), Options())
    assert ["does not exist" in found.message for found in report.diagnostics] == [True, True]


def test_a_world_written_elsewhere_takes_along_what_it_needs(tmp_path):
    main = """SpatialGraph < Sound S { file "click.wav" } > A Model "sub/part.stedel" Mesh { file "a.mesh.xml" }
        Follow A path "a.path" up y is F Receiver "stedel:/rules.stedel" When Startup play S, play F"""
    part = 'SpatialGraph < Sound S { file "click.wav" } > B When Startup play S'
    files = {"main.stedel": main, "sub/part.stedel": part, "a.mesh.xml": TRIANGLE}
    files |= {
        "rules.stedel": "When Finished A.S play (Move A.B by 0 0 4)",
        "a.path": "0 0 0 0 0 0 0 1\n1 5 0 0 0 0 0 1",
    }
    source = save(tmp_path / "old", files)
    shutil.copy(SAMPLES / "lock/click.wav", source.parent)
    shutil.copy(SAMPLES / "lock/chime.wav", source.parent / "sub/click.wav")
    before = run(source, 1)
    worldcue.save(worldcue.load(source), target := tmp_path / "new/copy.stedel")
    shutil.rmtree(source.parent)

    after = run(target, 1)
    assert sorted(path.name for path in target.parent.iterdir()) == ["copy.stedel", "copy_files"]
    assert after.trace == before.trace
    assert {e.name: e.tick for e in after.trace if e.event == "Finished"} == {
        "S": 5,
        "A.S": 44,
        "F": 60,
    }
    assert at(after, "A.B") == pytest.approx([5, 0, 4])
    assert corners(target) == [[0, 0, 0], [0, 2, 0], [1, 0, 0]]


def test_a_world_written_in_its_own_folder_copies_nothing(tmp_path):
    shutil.copytree(SAMPLES / "lock", tmp_path, dirs_exist_ok=True)
    before = set(tmp_path.iterdir())
    worldcue.save(world := worldcue.load(tmp_path / "lock.stedel"), tmp_path / "copy.stedel")
    assert set(tmp_path.iterdir()) - before == {tmp_path / "copy.stedel"}
    assert worldcue.load(tmp_path / "copy.stedel") == world


CLEAN = 'SpatialGraph < Touch "Café 1" > A\nMove A by -1 0 0 is Go\nWhen Touch "Café 1" play Go\n'
SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "decomposed accents": lambda text: text.replace("é", "e\u0301").encode(),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "word processor": lambda text: (
        text.replace('"Café 1"', "“Café 1”")
        .replace(" -1", "\u00a0\u22121")
        .replace("\n", "\u200b\n")
        .encode()
    ),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them_read_as_clean_ones(tmp_path, saved):
    (tmp_path / "A.STEDEL").write_bytes(saved(CLEAN))
    (tmp_path / "a.input").write_bytes(saved('1 touch "Café 1"\n2 avatar -1 2 3\n'))
    world = load_world(tmp_path / "A.STEDEL", Report(), Options())
    assert world == parse(CLEAN, "", Report())
    entries = read_inputs(tmp_path / "a.input", world, Report())
    assert [entry.input for entry in entries] == [Click("Café 1"), Stand((-1, 2, 3))]


def inputs(text):
    world = parse(
        'Define M { SpatialGraph < Touch T > } Model M SpatialGraph < Touch "a #\\"" Touch X.U Touch Y.U >',
        "",
        Report(),
    )
    return [
        (e.tick, e.input) for e in parse_inputs(text, "a.input", flatten(world, Report()), Report())
    ]


def test_input_entries_are_sorted_and_survive_printing():
    text = '2 avatar 1 2 3 90 -10 # looks left\n\n0.5 TOUCH T\n1 key "#"\n1 key 1\n3 hover "a #\\""\n4 hover'
    expected = [
        (30, Click("M_1.T")),
        (60, Press("#")),
        (60, Press("1")),
        (120, Stand((1, 2, 3), 90, -10)),
    ]
    expected += [(180, Point('a #"')), (240, Point(""))]
    assert inputs(text) == expected
    assert inputs(print_inputs(TimedInput(*entry) for entry in expected)) == expected


def test_every_faulty_input_line_is_reported():
    faults = {
        "1 tuch T": "did you mean 'touch'?",
        "1 touch M_1.S": "did you mean 'M_1.T'?",
        "1 touch U": "could be X.U or Y.U",
        "-1 key A": "between 0 and",
        "0,5 key A": "comma",
        "1 avatar 1 2": "expected a time and then",
        "1 avatar 1 2 nan": "finite",
        "1 avatar 1 2 1e300": "beyond the limit",
        '1 touch "T': "not closed",
    }
    with pytest.raises(InputError) as raised:
        inputs("\n".join(faults))
    assert [d.where.line for d in raised.value.diagnostics] == [*range(1, len(faults) + 1)]
    for found, message in zip(raised.value.diagnostics, faults.values(), strict=True):
        assert message in found.message
