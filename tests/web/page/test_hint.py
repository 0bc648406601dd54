"""A published page gives hints that were worked out while publishing."""

from visiting import STUDIO

WORLD = f"""{STUDIO}
    translation -1 1.6 0 SpatialGraph < Touch A > Bell Box {{ color 0 0 0.5 }}
    translation 1 1.6 0 SpatialGraph < Touch B > Gong Box {{ color 0 0 0.5 }}
    Variable won 0  Goal won is Done  When Touch A Seq Touch B play (Set won to 1)
    Hint For 60 sec is Help  When Key H rewind Help, play Help"""


def test_a_hint_names_the_next_thing_and_lights_it_up(visit):
    page = visit(WORLD)
    gong = page.pixel_of((1, 1.6, 0.5))
    page.page.keyboard.press("h")
    page.until("document.querySelector('#message').textContent === 'Touch Bell.'")
    unlit = page.color_at(*gong)
    page.click((-1, 1.6, 0.5), "A")
    page.page.keyboard.press("h")
    page.until("document.querySelector('#message').textContent === 'Touch Gong.'")
    page.frames(2)
    assert page.color_at(*gong)[0] > unlit[0] + 30
