"""Logic and media beyond a limit are refused at their line, before the work on them is done."""

import struct

import pytest
from playing import Played, diagnose

from worldcue.cli import main
from worldcue.io.disk.images import image_size


def many(count, line):
    """With the number in the place of @, and the next in the place of ^."""
    return " ".join(line.replace("@", str(n)).replace("^", str(n + 1)) for n in range(count))


NODES = "SpatialGraph < Touch T > A Box SpatialGraph B Box"
SUM = "+".join("1" * 100)  # 199 parts
HEAVY = many(30, f"When Touch T If {SUM} play (Hide A)")  # some 6,000 parts
REUSED = "the behaviours and the rules for collections expand to more than 1,000,000 things"
# What comes first, the second line, and the cause.
WORLDS = {
    "text": ("", f'Variable t "{"a" * 10_001}"', "a text has more than 10,000 letters"),
    "answers": ("", f"""Ask "?" {{ {many(101, '"a" S@')} }} is Q""", "more than 100 answers"),
    "step": ("Variable n 0", 'ScreenSlider S "" sets n from 0 to 1 step 1e-320', "below 1e-12"),
    "buttons": (many(2000, 'ScreenButton B@ ""'), "ScreenCard C { }", "more than 2,000 buttons"),
    "goals": (many(100, "Goal 1 is G@"), "Goal 1 is Last", "more than 100 goals"),
    "uses": (f"Define D for Self {{ {HEAVY} }}", many(200, "Behaviour D on A"), REUSED),
    "members": (
        f"{many(400, 'SpatialGraph N@')} Collection K {{ {many(400, 'N@')} }}",
        many(15, f"Each K When Startup If {SUM} play (Hide Self)"),
        REUSED,
    ),
    "use of itself": (
        "Behaviour D on A Define D for Self {",
        "Behaviour D on Self }",
        "a behaviour holds only settings",
    ),
    "spawned logic": (HEAVY, "When Startup play (Spawn A at B pool 200)", "1,000,000 parts"),
    "spawned sensors": (
        f"Sensors A < {many(100, 'Touch T@')} >",
        "When Startup play (Spawn A at B pool 1000)",
        "more than 100,000 things",
    ),
}
GRAPHS = {
    "groups": (
        f"Timer For 1 sec is G0 {many(13, 'Serial { G@ G@ } is G^')}",
        "Serial { G13 } is All When Touch T play All",
    ),
    "paths": (
        f"SpatialGraph Way Curve {{ points {many(1000, '@ 0 0')} }}",
        many(500, "SpatialGraph N@ When Touch T play (Follow N@ curve Way For 1 sec)"),
    ),
}


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def of(first, second, *call):
        (tmp_path / "w.stedel").write_text(f"{NODES} {first}\n{second}")
        assert main([call[0], "w.stedel", *call[1:]]) == 1
        [error] = (line for line in capsys.readouterr().err.splitlines() if ": error: " in line)
        return error

    return of


@pytest.mark.parametrize(("first", "second", "cause"), WORLDS.values(), ids=WORLDS)
def test_a_world_is_refused_where_it_passes_a_limit(refusal, first, second, cause):
    error = refusal(first, second, "check")
    assert error.startswith("w.stedel:2:") and cause in error


@pytest.mark.parametrize(("first", "second"), GRAPHS.values(), ids=GRAPHS)
def test_a_gltf_graph_is_measured_as_it_would_be_written_out(refusal, first, second):
    error = refusal(first, second, "convert", "w.glb")
    assert error.startswith("w.stedel:2:") and error.endswith("a graph takes 10,000")


def test_what_is_just_within_the_limits_is_taken():
    answers = many(100, '"a" S@')
    text = f'Variable t "{"a" * 10_000}" Ask "?" {{ {answers} }} is Q {many(100, "Goal 1 is G@")}'
    played = Played(f'{text} When Startup play (Say "{"{t}" * 10}")')
    assert played.engine.view.message == "a" * 100_000


def test_only_the_first_of_many_missing_members_get_a_suggestion():
    found = diagnose(f"SpatialGraph Key Collection K {{ {many(100, 'Key@')} }}").errors
    assert [("did you mean" in error.message) for error in found] == [True] * 30 + [False] * 70


def test_a_long_goal_is_not_repeated_whole(refusal):
    error = refusal("", "", "solve", "--goal", "1+" * 1000 + "1")
    assert error.endswith("...': this is nested more than 200 deep") and len(error) < 200


def test_an_image_of_too_many_pixels_is_refused(refusal, tmp_path):
    header = b"\x89PNG\r\n\x1a\n" + struct.pack(">I4sII", 13, b"IHDR", 9000, 8000)
    (tmp_path / "a.png").write_bytes(header)
    error = refusal("", 'ScreenCard C { image "a.png" }', "check")
    assert error.startswith("w.stedel:2:") and "9,000 by 8,000 pixels, more than 8,192" in error


def test_a_page_takes_200_megabytes_of_films_and_images(refusal, tmp_path):
    for name, megabytes in (("a.png", 60), ("a.mp4", 141)):
        with (tmp_path / name).open("wb") as file:
            file.write(b"\0\0\0\0ftyp")
            file.truncate(megabytes << 20)
    film = 'SpatialGraph < Video V { file "a.mp4" } > C Box'
    error = refusal('ScreenButton Go "" image "a.png"', film, "convert", "w.html")
    assert error.startswith("w.stedel:2:") and "the limit of 200 MB for a page" in error
    assert not (tmp_path / "w.html").exists()


@pytest.mark.parametrize(
    ("kind", "quality", "alpha"),
    [
        *((kind, 90, 1) for kind in ("PNG", "JPEG", "BMP", "WEBP")),
        ("WEBP", 100, 1),  # lossless
        ("WEBP", 90, 0.5),  # with an extended header
    ],
)
def test_an_images_size_is_read_from_its_header(blender, tmp_path, kind, quality, alpha):
    image = blender.data.images.new("Image", 300, 7, alpha=alpha < 1)
    image.generated_color, image.file_format = (1, 0, 0, alpha), kind
    image.save(filepath=str(tmp_path / "image"), quality=quality)
    assert image_size((tmp_path / "image").read_bytes()) == (300, 7)


def test_rules_that_share_a_large_group_are_counted_with_it(refusal):
    group = f"Parallel {{ {many(500, '(Move A by @ 0 0 For 1 sec)')} }} is G"
    error = refusal(group, many(400, "When Touch T play G"), "convert", "w.glb")
    assert error.startswith("w.stedel:2:") and "lead to more than 200,000 actions" in error
