"""The page while it loads, on a slow device, in a hidden tab and without WebGL."""

import pytest
from visiting import STUDIO, world_of

import worldcue

SPINNING = f"""{STUDIO} translation 0 1.6 0 SpatialGraph Top Box
    Rotate Top axis 0 1 0 angle 3600 For 60 sec is Spin When Startup play Spin When Key S stop Spin When Every 0.05 sec play (Timer)"""
LAST_TICK = "trace.at(-1).tick"
# Each frame seems to take this many milliseconds, however fast the machine is.
PACE = """self.pace = 16; let now = 0;
  performance.now = () => now;
  const next = () => { now += pace; requestAnimationFrame(next); }; next();"""


@pytest.fixture
def published(tmp_path):
    worldcue.save(world_of(SPINNING), tmp_path / "top.html")
    return tmp_path / "top.html"


def test_the_bar_fills_while_the_page_loads(visit):
    watch = """self.bar = []; new MutationObserver((all) => bar.push(...all.map((one) => one.target.value)))
      .observe(document, { subtree: true, attributeFilter: ["value"] });"""
    page = visit(SPINNING, before=watch)
    bar = page.page.evaluate("bar")
    assert len(set(bar)) > 2 and bar == sorted(bar) and bar[-1] == 1
    assert page.page.is_hidden("#loading")


def test_without_webgl_the_page_says_so(visit, published):
    page = visit(published, before="HTMLCanvasElement.prototype.getContext = () => null")
    assert "needs WebGL 2" in page.page.get_by_role("alert").inner_text()
    assert page.page.is_hidden("#progress")


def test_a_page_that_was_cut_short_says_so(visit, published):
    published.write_bytes(published.read_bytes()[:100_000])
    page = visit(published)
    page.page.get_by_text("could not be opened").wait_for()
    assert page.faults
    page.faults.clear()


def test_a_lost_context_is_told_and_stops_the_world_until_it_is_back(visit):
    page = visit(SPINNING)
    sky = page.color_at(30, 200)
    page.page.evaluate(
        "self.gl = view.getContext('webgl2').getExtension('WEBGL_lose_context'); gl.loseContext()"
    )
    page.page.get_by_text("stopped drawing").wait_for()
    tick = page.page.evaluate(LAST_TICK)
    page.frames(8)
    assert page.page.evaluate(LAST_TICK) == tick
    page.page.evaluate("gl.restoreContext()")
    page.until(f"{LAST_TICK} > {tick}")
    assert page.color_at(30, 200) == pytest.approx(sky, abs=3)


def test_a_hidden_tab_pauses_and_does_not_catch_up(visit):
    page = visit(SPINNING, before=PACE)
    hide = """(value) => { Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange")); return trace.at(-1).tick; }"""
    tick = page.page.evaluate(hide, True)
    page.frames(20)
    back = f"""async () => {{ const before = ({hide})(false);
      for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
      return [before, {LAST_TICK}]; }}"""
    before, after = page.page.evaluate(back)
    assert before == tick and after <= tick + 5
    page.until(f"{LAST_TICK} > {tick + 5}")


def test_a_slow_device_gets_fewer_pixels_and_a_slower_clock_but_every_tick(visit):
    page = visit(SPINNING, before=PACE, device_scale_factor=1)
    assert page.page.evaluate("view.width") == 640
    page.page.evaluate("pace = 1000")
    page.until("view.width === 320")
    ticks = page.ticks("Every", "0.05")
    assert ticks == list(range(3, ticks[-1] + 1, 3))
    assert ticks[-1] < page.page.evaluate("performance.now()") / 1000 * 60 / 3
    page.page.evaluate("pace = 17")
    page.until("view.width > 320")
