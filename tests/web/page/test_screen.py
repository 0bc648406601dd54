"""A world's buttons, sliders, cards, questions and carried things, as HTML."""

from itertools import combinations

import pytest
from pages import npm_file
from pytest import approx
from visiting import PHONE, ROOM, SIDEWAYS, STUDIO, png

import worldcue

CROWDED = f"""{ROOM} ScreenTheme {{ title "The cellar" logo "dot.png" color 0 0 0 background 1 1 1 accent 0 0 0.2140 }}
    Variable left 300 shown "Time {{left as clock}}" Variable air 30 shown "Air" as bar of 120 Variable who ""
    translation 0 1.2 0 SpatialGraph < Drag Pull scrubs Slid > Crate Box Move Crate by 1 0 0 For 1 sec is Slid
    SpatialGraph Key Box ScreenButton Hint "Hint" at top left ScreenButton Map "" image "dot.png" at top right
    ScreenButton Oak "Oak" image "dot.png" ScreenButton Ash "Pale ash" ScreenSlider Air "Air {{air}}" sets air from 0 to 120 at right
    ScreenCard Label {{ title "Crate" on Crate }}
    hidden ScreenCard Note {{ title "Note" text "{"Many words. " * 60}" image "dot.png" link "https://example.org" closable }}
    When Startup play (Carry Key as "Brass key" image "dot.png"), play (Say "Find the way out")
    When Key E play (Show Note), play (Ask "Your name?" into who), play (Hide Label)"""
# The part of each thing on the screen that is not scrolled out of sight.
SEEN = """() => [...document.querySelectorAll(".column .plate:not(:empty), .column button:not(.plate *), #stick, #pins .card")]
  .filter((one) => one.checkVisibility()).map((one) => {
    const [box, frame] = [one, one.closest(".place") ?? one].map((found) => found.getBoundingClientRect());
    if (box.left < frame.left || box.right > frame.right) throw new Error(`cut off: ${one.outerHTML}`);
    return [one.outerHTML.slice(0, 70), box.left, Math.max(box.top, frame.top), box.right, Math.min(box.bottom, frame.bottom)];
  }).filter(([, , top, , bottom]) => bottom > top)"""


@pytest.fixture
def crowded(tmp_path):
    (tmp_path / "dot.png").write_bytes(png([[(200, 120, 40)] * 96] * 64))
    (tmp_path / "a.stedel").write_text(CROWDED)
    return worldcue.load(tmp_path / "a.stedel")


@pytest.mark.parametrize("device", [{}, PHONE, SIDEWAYS], ids=["desktop", "upright", "sideways"])
def test_a_crowded_screen_fits_without_overlap_and_axe_finds_no_violation(visit, crowded, device):
    page = visit(crowded, before=npm_file("axe-core/axe.min.js").read_text(), **device)
    width, height = page.page.viewport_size.values()
    for moment in ("pinned", "asked"):
        if moment == "asked":
            page.page.keyboard.press("e")
            page.wait_for("Key", "E")
        boxes = page.page.evaluate(SEEN)
        assert len(boxes) > 10
        assert all(a >= 0 and b >= 0 and c <= width and d <= height for _, a, b, c, d in boxes)
        for (a, *first), (b, *second) in combinations(boxes, 2):
            assert not all(first[i] < second[i + 2] and second[i] < first[i + 2] for i in (0, 1)), (
                a,
                b,
            )
        for target in page.page.locator(".column :is(button, input, a):visible").all():
            assert min(list(target.bounding_box().values())[2:]) >= 44
    found = "axe.run().then((found) => found.violations.map((v) => [v.id, v.nodes[0].html]))"
    assert page.page.evaluate(found) == []


@pytest.mark.parametrize("device", [PHONE, SIDEWAYS], ids=["upright", "sideways"])
def test_a_configurators_screen_leaves_the_middle_free_and_its_buttons_in_a_row(visit, device):
    text = """Box ScreenButton A "Undyed wool" ScreenButton B "Leather" ScreenButton C "Apart" at left
        ScreenTheme { title "A rather long title" } ScreenCard Price { text "Solid oak, with cushions" at top right }"""
    page = visit(text, **device)
    x, y = (side / 2 for side in page.page.viewport_size.values())
    assert not any(a < x < c and b - 40 < y < d + 40 for _, a, b, c, d in page.page.evaluate(SEEN))
    assert len({one.bounding_box()["y"] for one in page.page.locator("#foot button").all()}) == 1


def test_the_theme_images_and_bars_are_shown(visit, crowded):
    page = visit(crowded)
    assert (page.page.title(), page.text("h1")) == ("The cellar", "The cellar")
    page.until("[...document.images].every((image) => image.naturalWidth === 96)")
    assert page.page.locator("img").count() == 5
    assert page.page.locator("#values span").all_text_contents() == ["Time 5:00", "Air"]
    assert (
        page.page.get_by_role("progressbar", name="Air").evaluate("(bar) => bar.position") == 0.25
    )
    colors = "(one) => [getComputedStyle(one).color, getComputedStyle(one).backgroundColor]"
    assert page.page.evaluate(f"({colors})(document.body)") == [
        "rgb(0, 0, 0)",
        "rgb(255, 255, 255)",
    ]
    assert page.page.locator("#send").evaluate(colors) == ["rgb(255, 255, 255)", "rgb(0, 0, 127)"]
    assert page.page.get_by_role("button", name="Map").is_visible()


def test_buttons_sliders_and_cards_are_input_and_their_words_stay_text(visit, tmp_path):
    words = "<img src=x onerror=alert(1)>"
    text = f"""{STUDIO} Variable turn 0 ScreenButton About "{words}"
        ScreenSlider Turn "{words} {{turn}}" sets turn from 0 to 90 step 15
        hidden ScreenCard Info {{ title "{words}" text "{words}" link "https://example.org/a?b" closable }}
        When Touch About play (Show Info) When Touch Info play (Set turn to 75) When Changed turn play (Timer)"""
    page = visit(text)
    slider = page.page.get_by_role("slider")
    slider.press("ArrowRight")
    page.wait_for("Changed", "turn")
    assert page.text(".slider") == f"{words} 15"
    page.page.get_by_role("button", name=words).click()
    page.wait_for("Touch", "About")
    assert [page.text(part) for part in (".card h2", ".card p", "#news")] == [
        words,
        words,
        f"{words}\n{words}",
    ]
    link = page.page.get_by_role("link", name="example.org/a")
    assert link.evaluate("(a) => [a.href, a.target]") == ["https://example.org/a?b", "_blank"]
    assert (page.page.locator("img").count(), len(page.page.context.pages)) == (0, 1)
    page.page.get_by_role("button", name="Close").click()
    page.wait_for("Changed", "turn", times=2)
    assert (page.page.is_hidden(".card"), slider.input_value()) == (True, "75")
    page.check_replay(text, tmp_path)


def test_a_pinned_card_follows_its_object_and_leaves_the_view_with_it(visit):
    page = visit(f"""{STUDIO} translation 0 1 0 SpatialGraph Vase Box {{ size 0.4 0.4 0.4 }}
        ScreenCard Label {{ text "Ming" on Vase }}
        When Key G play (Move Vase by 1.5 0 0) When Key B play (Move Vase by 0 0 9)""")

    def foot():
        x, y, width, height = page.page.locator(".card").bounding_box().values()
        return x + width / 2, y + height + 20

    assert foot() == approx(page.pixel_of((0, 1.2, 0)), abs=2)
    page.page.keyboard.press("g")
    page.wait_for("Key", "G")
    assert foot() == approx(page.pixel_of((1.5, 1.2, 0)), abs=2)
    page.page.keyboard.press("b")
    page.wait_for("Key", "B")
    assert (
        page.page.evaluate("getComputedStyle(document.querySelector('.card')).clipPath")
        == "inset(50%)"
    )


def test_a_question_frees_the_mouse_takes_the_focus_and_typing_does_not_walk(visit, tmp_path):
    text = f"""{ROOM} Variable who "" Serial {{ (Ask "Name?" into who) (Ask "Tour, {{who}}?" {{ "Yes" Go "No" Bye }}) }} is Talk
        When Key E play Talk When Signal Bye If who = "wé \\"e\\" #1" play (Say "Bye")"""
    page = visit(text)
    page.page.mouse.dblclick(10, 200)
    page.until("Boolean(document.pointerLockElement)")
    page.page.keyboard.down("w")
    page.page.keyboard.press("e")
    page.wait_for("Started", "Talk")
    page.until("!document.pointerLockElement")
    assert page.focused() == "Name?"
    steps = len(page.stands())
    page.page.keyboard.down("w")  # it repeats
    page.page.keyboard.up("w")
    page.page.keyboard.type('we\N{COMBINING ACUTE ACCENT} "e" #1')
    page.frames(4)
    assert (len(page.stands()), page.names("Key")) == (steps, ["E"])
    page.page.keyboard.press("Enter")
    page.page.get_by_role("button", name="Yes").wait_for()
    assert page.focused() == 'Tour, wé "e" #1?'
    page.page.keyboard.press("Space")
    page.page.keyboard.press("2")
    page.wait_for("Finished", "Talk")
    assert (page.names("Signal"), page.text("#message")) == (["Bye"], "Bye")
    assert page.page.is_hidden("#question")
    page.check_replay(text, tmp_path)
