"""The page for those who have only keys, or a screen reader."""

import pytest
from pages import npm_file
from pytest import approx
from visiting import PHONE, ROOM, STUDIO


def waiting_for(keys):
    return "".join(f'When Key "{key}" play (Timer)\n' for key in keys)


def focused(page):
    return page.page.evaluate(
        "document.activeElement.ariaLabel ?? document.activeElement.textContent"
    )


def test_the_keyboard_reaches_rules_that_use_blenders_names(visit):
    keys = {
        "ONE": "1",
        "NUMPAD_2": "Numpad2",
        "3": "Numpad3",
        "UP": "ArrowUp",
        "LEFT_SHIFT": "ShiftLeft",
        "CTRL": "ControlRight",
        "DEL": "Delete",
        "RET": "NumpadEnter",
        "SEMI_COLON": ";",
        "?": "?",
        "PAGE_UP": "PageUp",
        "TAB": "Tab",
    }
    page = visit(waiting_for(keys))
    for key in ("ShiftRight", "2", *keys.values()):  # no rule waits for the first two
        page.page.keyboard.press(key)
    page.wait_for("Key", "TAB")
    assert page.names("Key") == [*keys]
    assert focused(page) == "Restart"  # Tab still moves on


def test_a_letter_is_found_by_its_place_only_on_a_keyboard_of_another_script(visit):
    page = visit(waiting_for(["E", "Q", "COMMA", "Ж", "LEFT_BRACKET", "Z"]))
    presses = [
        ("\N{GREEK SMALL LETTER EPSILON}", "KeyE", "E"),
        ("\N{CYRILLIC SMALL LETTER U}", "KeyE", "E"),
        (";", "KeyQ", "Q"),  # Greek
        ("\N{CYRILLIC SMALL LETTER BE}", "Comma", "COMMA"),
        ("ж", "Semicolon", "Ж"),
        (".", "KeyE", None),  # Dvorak
        ("a", "KeyQ", None),  # French
        ("ü", "BracketLeft", None),
        ("z", "KeyY", "Z"),  # German
    ]
    for key, code, _ in presses:
        for kind in ("keyDown", "keyUp"):
            page.devtools.send("Input.dispatchKeyEvent", {"type": kind, "key": key, "code": code})
    page.wait_for("Key", "Z")
    assert page.names("Key") == [name for *_, name in presses if name]


@pytest.mark.parametrize("stage", [ROOM, STUDIO], ids=["walking", "orbiting"])
def test_tab_shows_each_thing_that_can_be_touched_and_enter_touches_it(visit, stage):
    page = visit(f"""{stage} Variable rings 0 shown
        translation 0 1.6 0 SpatialGraph < Touch Ring > "Door bell" Box {{ size 0.3 0.3 0.3 }}
        translation 1 1.6 0 hidden SpatialGraph < Touch Later > Prize Box {{ size 0.3 0.3 0.3 }}
        translation -2 1.6 0 SpatialGraph Safe Box {{ SpatialGraph < Touch Steal > Gem Sphere {{ radius 0.1 }} }}
        translation 2 2.6 9 SpatialGraph < Touch Behind > Clock Box {{ size 0.3 0.3 0.3 }}
        When Touch Ring play (Say "Ding"), play (Show Prize), play (Set rings to 1) When Key ENTER play (Timer)""")
    order = []
    for _ in range(2):
        page.page.keyboard.press("Tab")
        page.frames(3)
        order.append(focused(page))
    assert order == ["Door bell", "Clock"]
    frame = page.page.get_by_role("button", name="Clock").bounding_box()
    middle = [frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2]
    assert middle == approx([320, 200], abs=5)
    page.page.keyboard.press("Shift+Tab")
    page.page.keyboard.press("Enter")
    page.wait_for("Touch", "Ring")
    assert (page.names("Touch"), page.names("Key")) == (["Ring"], [])
    assert page.names("Hover")[:2] == ["Ring", "Behind"]
    page.until("announcer.textContent === 'rings: 1'")
    assert page.page.get_by_role("status").all_text_contents() == ["Ding", "rings: 1"]
    page.page.keyboard.press("Tab")
    assert focused(page) == "Prize"
    page.page.keyboard.press("Tab")
    page.frames(3)
    page.page.mouse.click(320, 200)  # the picture itself has turned to it
    page.wait_for("Touch", "Behind")


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_axe_finds_no_violation(visit, device):
    text = f"""{ROOM} Variable score 0 shown translation 0 1 0 SpatialGraph < Touch T > Crate Box
        When Startup Or Key E play (Say "Welcome")"""
    page = visit(text, before=npm_file("axe-core/axe.min.js").read_text(), **device)
    check = "axe.run().then((found) => [found.violations.map((v) => [v.id, v.nodes[0].html]), found.passes.length > 10])"
    page.page.keyboard.press("Tab")
    assert page.page.evaluate(check) == [[], True]
    page.page.get_by_role("button", name="Help").click()
    page.page.get_by_text("Licences").click()
    assert page.page.evaluate(check) == [[], True]
