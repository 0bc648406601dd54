"""Published worlds in Chromium, with real clicks and keys."""

from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Report


def test_a_click_reaches_the_rules_and_a_body_falls(visit):
    text = """SpatialGraph < Touch T > Crate Box translation 0 1.5 0 SpatialGraph Ball Sphere { radius 0.1 mass 1 }
        DetectCollision Ball Crate is Lands When Touch T play (Say "touched")"""
    page = visit(parse(text, "test.stedel", Report()))
    page.wait_for("Enter", "Lands")
    page.page.mouse.click(320, 280)
    page.wait_for("Touch", "T")
    assert page.text("#message") == "touched"
