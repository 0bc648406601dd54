"""Play's screen fits any view, and its controls give the input that they stand for."""

from itertools import combinations

import bpy
import pytest
from staging import box, write_logic

from worldcue.scene.play.screen.controls import ScreenControls
from worldcue.scene.play.screen.lines import text_width, wrap
from worldcue.scene.play.screen.marks import Clickable, Lettering, Rectangle, SliderRail
from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report
from worldcue.world.inputs import Adjust, Choose, Click, Reply
from worldcue.world.logic.screen import ScreenPlace

pytestmark = pytest.mark.usefixtures("blender")

CROWDED = """ScreenTheme { title "A rather long title" }  Variable n 3 shown "Lives {n}" as bar
    ScreenSlider Level "Level" sets n from 2 to 6
    ScreenCard Note { title "Note" text "Words that go on for more than one line of a card" at left closable }
    When Startup play (Ask "Old?" { "A" Go }), play (Ask "Which way?" { "Left" Go "Right" Go }),
        play (Carry Key), play (Say "A message"), play (Report score 1 of 2)
""" + "".join(f'ScreenButton B{n} "Button {n}" at {place}\n' for n, place in enumerate(ScreenPlace))


@pytest.fixture
def screen():
    box("Key")
    write_logic(CROWDED)
    with Session(bpy.context, Report()) as session:
        engine, sent = session.start(), []
        engine.step()
        controls = ScreenControls(engine.view, session.journal, sent.append)
        controls.update()
        yield controls, sent


def controls_of(marks):
    return {what.deed: area for area, what in marks if isinstance(what, Clickable) and what.deed}


@pytest.mark.parametrize(
    ("width", "height", "scale"), [(1900, 1000, 1), (1900, 1000, 2), (420, 800, 1), (900, 330, 1)]
)
def test_all_is_in_view_and_nothing_covers_another_part(screen, width, height, scale):
    marks = screen[0].arrange(Rectangle(0, 0, width, height), scale, lambda node: None)
    assert len(controls_of(marks)) == 9 + 5
    for area, _ in marks:
        assert min(area.left, area.bottom, width - area.right, height - area.top) > -0.01
    lines = [area for area, what in marks if isinstance(what, Lettering)]
    assert all(area.width > 0 for area in lines)
    for a, b in (*combinations(lines, 2), *combinations(controls_of(marks).values(), 2)):
        assert min(a.right - b.left, b.right - a.left, a.top - b.bottom, b.top - a.bottom) < 0.01


@pytest.mark.parametrize(("y", "hangs"), [(300, False), (540, True)])
def test_a_pinned_card_hangs_below_its_object_where_the_title_is_in_its_way(y, hangs):
    box("Key")
    write_logic('ScreenTheme { title "Title" }  ScreenCard Label { text "Brass" on Key }')
    with Session(bpy.context, Report()) as session:
        controls = ScreenControls(session.start().view, session.journal, print)
        marks = controls.arrange(Rectangle(0, 0, 800, 600), 1, lambda node: (40, y))
    (label,) = (area for area, what in marks if getattr(what, "text", "") == "Brass")
    assert label.top < y if hangs else label.bottom > y


def test_clicks_and_numbers_become_input_and_a_double_click_answers_once(screen):
    controls, sent = screen
    found = controls_of(controls.arrange(Rectangle(0, 0, 1900, 1000), 1, lambda node: None))
    for deed in (Click("B0"), Click("Note"), Reply("2"), Reply("1"), SliderRail("Level", 2, 6)):
        area = found[deed]
        controls.click(area.left + area.width / 4, area.bottom + 2)
    controls.slide(5000)
    controls.let_go()
    controls.slide(0)
    controls.choose_by_number(1)
    controls.choose_by_number(2)
    assert not controls.answer_by_number(3)
    slid = [Adjust("Level", 3), Adjust("Level", 6)]
    assert sent == [Click("B0"), Click("Note"), Reply("2"), *slid, Choose("Key")]


@pytest.mark.parametrize(
    "text", ["two words " * 9, "Rindfleischetikettierung" * 3, "没有空格" * 20]
)
def test_text_is_wrapped_without_losing_a_letter(text):
    lines = wrap(text, 120, 15)
    assert len(lines) > 3 and max(text_width(line, 15) for line in lines) <= 120
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
