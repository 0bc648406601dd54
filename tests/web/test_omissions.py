"""What is said of the screen, hands and results before a world is published."""

import re

import pytest
from visiting import png

from worldcue.io.formats import load_world, write_world
from worldcue.io.options import Options
from worldcue.world.diagnostics import Report

# Each line that X3D cannot carry, and a word that its warning must hold.
ONLY_ON_A_PAGE = {
    'ScreenButton Blue "b"': "button 'Blue'",
    'ScreenSlider Turn "t" sets n from 0 to 1': "slider 'Turn'",
    'ScreenCard Info { text "i" }': "card 'Info'",
    'ScreenTheme { title "t" }': "theme",
    "Page { resumable }": "resumed",
    "Variable best 0 saved": "'best' is not saved",
    "Variable air 9 shown as bar": "'air' has no bar",
    "SpatialGraph < Drag Pull scrubs Slid > Drawer Box": "'Pull'",
    "SpatialGraph < Touch Glow { highlight } > Lamp Box": "'Glow'",
    "SpatialGraph < Video Film { } > Wall Box": "film 'Film'",
    'When Startup play (Ask "q" { "a" Go })': "Ask",
    'When Startup play (Write Lamp "w")': "Write does not change 'Lamp'",
    "When Startup play (Report score 1 of 2)": "Report",
    'When Startup play (Dress Lamp with "Red")': "Dress does not change 'Lamp'",
    "When Startup play (Spawn Ball at Wall)": "copies of 'Ball'",
    "When Startup play (Chase Lamp after Wall)": "'Lamp' chases",
    "When Startup play (Carry Wall)": "choose 'Wall'",
    "When Time 1 sec play (Drop Wall)": "'Wall' is dropped",
    "When Startup play (View from Lens orbit Lamp)": "round 'Lamp'",
    "When KeyUp E play (Timer)": "key E",
    "When Startup If held F play (Timer)": "key F",
}
REST = "SpatialGraph Lens Camera SpatialGraph Ball Box Variable n 0 Move Drawer by 1 0 0 For 1 sec is Slid"


def warnings(text, path):
    (source := path.with_suffix(".stedel")).write_text(text)
    write_world(load_world(source, Report(), Options()), path, report := Report(), Options())
    return report.warnings


@pytest.mark.parametrize("extension", [".x3d", ".wrl"])
def test_x3d_names_what_only_a_page_has_with_its_line(tmp_path, extension):
    found = warnings("\n".join([*ONLY_ON_A_PAGE, REST]), tmp_path / f"a{extension}")
    said = {one.where.line: one.message for one in found if "publish .html" in one.message}
    for line, words in enumerate(ONLY_ON_A_PAGE.values(), 1):
        assert words in said.pop(line)
    assert said == {}


def test_a_page_names_images_that_it_cannot_show_and_a_theme_that_cannot_be_read(tmp_path):
    (tmp_path / "good.png").write_bytes(png([[(0, 0, 0)]]))
    (tmp_path / "scan.tif").write_bytes(b"II*\0")
    text = """ScreenTheme { logo "gone.png" background 0.5 0.5 0.5 } ScreenButton A "a" image "good.png"
        SpatialGraph Key Box When Touch A play (Carry Key image "scan.tif")"""
    said = [one.message for one in warnings(text, tmp_path / "a.html")]
    assert re.findall(r"\w+\.\w+|hard to read", " ".join(said)) == [
        "gone.png",
        "hard to read",
        "scan.tif",
    ]


def test_a_page_without_blender_names_the_texts_and_materials_that_it_lacks(tmp_path):
    text = (
        'SpatialGraph A Box\nWhen Startup play (Write A "w")\nWhen Key E play (Dress A with "Red")'
    )
    assert [(one.where.line, one.message) for one in warnings(text, tmp_path / "a.html")] == [
        (2, "Write does not change 'A'; publish it from Blender instead"),
        (3, "Dress does not change 'A': no mesh has 'Red'"),
    ]
