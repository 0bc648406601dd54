"""Edges and fine detail, which Cycles averages as light, before the view transform."""

import numpy as np
import pytest

SIZE = (96, 60)
# Counts what is drawn. No time passes unless the test says so.
WATCH = """() => {
  self.now = performance.now();
  performance.now = () => now;
  self.draws = 0;
  const { prototype } = WebGL2RenderingContext, draw = prototype.drawElements;
  prototype.drawElements = function (...given) { draws++; draw.apply(this, given); };
}"""
FRAMES = "async (n) => { while (n--) await new Promise(requestAnimationFrame); return draws; }"


def error(first, second):
    return np.abs(first - second).mean()


@pytest.fixture
def bars(kit):
    """Slanted, bright, and narrower than a pixel."""
    glow = kit.paint((0, 0, 0), Emission_Color=(1, 1, 1, 1), Emission_Strength=2)
    for x in range(-4, 5):
        kit.add("plane", (x, 0, 0), (0.02, 4, 1), glow, turn=(0, 0, 0.3))
    kit.camera((0, 0, 9), (0, 0, 0), type="ORTHO", ortho_scale=9.6)


def test_thin_bright_bars_are_as_smooth_as_in_cycles_from_the_first_frames(bars, pictures):
    assert error(pictures.by_cycles(SIZE, 64), pictures.of_page(SIZE)) < 5


def test_a_new_picture_is_bright_enough_at_once_and_is_refined_only_once(bars, pictures):
    from comparing import picture_now

    seen = []

    def widen(page):
        page.evaluate(WATCH)
        page.set_viewport_size({"width": SIZE[0], "height": SIZE[1]})
        page.evaluate(FRAMES, 6)
        page.evaluate("view.dispatchEvent(new WheelEvent('wheel', { deltaY: 0.01 }))")
        seen.append(picture_now(page, pictures.folder / "moving.png"))
        before = page.evaluate(FRAMES, 1)
        page.evaluate("now += 1000")
        assert before < page.evaluate(FRAMES, 12) == page.evaluate(FRAMES, 12)

    still, wanted = pictures.of_page((60, 60), widen), pictures.by_cycles(SIZE, 64)
    assert seen[0].mean() == pytest.approx(wanted.mean(), rel=0.1)
    assert error(wanted, still) < 5 < error(wanted, seen[0])


def test_a_veil_is_mixed_with_the_light_behind_it(kit, pictures):
    kit.world((0.8, 0.8, 0.8))
    kit.add("plane", (0, 0, 0), 9, kit.paint((0, 0, 0), Alpha=0.7, Specular_IOR_Level=0))
    kit.camera((0, 0, 5), (0, 0, 0))
    wanted = pictures.by_cycles(SIZE, 32)
    assert pictures.of_page(SIZE).mean() == pytest.approx(wanted.mean(), abs=2)


def test_a_large_picture_gets_one_pass_a_frame(kit, pictures):
    kit.add("plane", (0, 0, 0), 1, kit.paint(roughness=1))  # one draw for each pass
    kit.camera((0, 0, 9), (0, 0, 0))
    each_frame = """async () => {
      const counts = [draws];
      while (draws < counts[0] + 3) counts.push(await new Promise(requestAnimationFrame) && draws);
      return counts;
    }"""
    counts = []

    def nudge(page):
        page.evaluate(WATCH)
        page.evaluate("view.dispatchEvent(new WheelEvent('wheel', { deltaY: 0.01 }))")
        page.evaluate(FRAMES, 3)
        counts.extend(page.evaluate(f"now += 1000, ({each_frame})()"))

    pictures.of_page((640, 400), nudge)
    assert max(np.diff(counts)) == 1
