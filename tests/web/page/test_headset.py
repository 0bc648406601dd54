"""The page in an emulated headset. Its room has y up, and the visitor begins facing its -z."""

import math

import pytest
from pages import npm_file
from pytest import approx
from visiting import ROOM, STUDIO

WORLD = """translation 0 1.2 0 SpatialGraph < Touch Bell > Button Box { size 0.4 0.4 0.4 }
    translation 0 1 -6 SpatialGraph Wall Box { size 30 30 1 }
    When Touch Bell Or Key E play (Say "Ding")"""
HEADSET = """;self.device = new IWER.XRDevice(IWER.metaQuest3, { stereoEnabled: true });
  device.installRuntime({ forceInstall: true });
  device.position.set(0, 1.6, 0);
  self.hand = device.controllers.right;
  hand.position.set(0, 1.2, 0);
  device.controllers.left.quaternion.set(1, 0, 0, 0);"""


@pytest.fixture
def in_vr(visit):
    def enter(text):
        emulator = npm_file("iwer/build/iwer.min.js").read_text() + HEADSET
        page = visit(text, before=emulator, viewport={"width": 240, "height": 160})
        page.page.get_by_role("button", name="Enter VR").click()
        page.until("Boolean(device.activeSession)")
        page.frames(4)
        return page

    return enter


def press(page, button, pitch=0):
    half = math.radians(pitch) / 2
    page.page.evaluate(f"void hand.quaternion.set({math.sin(half)}, 0, 0, {math.cos(half)})")
    for value in (0, 1, 0):
        page.page.evaluate(f"hand.updateButtonValue('{button}', {value})")
        page.frames(3)


def test_without_webxr_there_is_no_button(visit):
    assert visit(ROOM).page.get_by_role("button", name="Enter VR").count() == 0


def test_a_ray_touches_and_teleports_and_the_avatar_follows_the_head(in_vr):
    page = in_vr(ROOM + WORLD)
    page.wait_for("Hover", "Bell")
    press(page, "trigger")
    press(page, "a-button")
    assert (page.names("Touch"), page.names("Key")) == (["Bell"], ["E"])
    press(page, "trigger", pitch=20)  # a wall is no place to stand
    assert page.stands()[-1, 1:4] == approx([0, 1.6, 4], abs=0.03)
    press(page, "trigger", pitch=-45)
    assert page.stands()[-1, 1:4] == approx([0, 1.6, 4 - 1.2], abs=0.03)
    page.page.evaluate("hand.updateAxes('thumbstick', 1, 0)")
    page.frames(4)
    page.page.evaluate("void device.position.set(0, 1.6, -0.2)")
    page.frames(12)
    _, x, _, z, yaw, _ = page.stands()[-1]
    assert (x, z, yaw) == approx((0.1, 2.8 - 0.2 * math.cos(math.pi / 6), -30), abs=0.03)
    page.page.evaluate("device.activeSession.end()")
    page.frames(4)
    page.drag((200, 100), (100, 100))  # back to the front
    page.click((0, 1.2, 0.2), "Bell", eye=(x, 1.61, z))


def test_a_world_with_no_avatar_is_entered_at_its_camera_and_facing_its_way(in_vr):
    turned = f"rotation 0 1 0 70 SpatialGraph All {{ {STUDIO} {WORLD.split('When')[0]} }}"
    page = in_vr(turned)
    press(page, "trigger")
    assert page.names("Touch") == ["Bell"]


def test_a_question_is_read_and_answered_and_a_ray_drags(in_vr):
    page = in_vr(f"""{ROOM} translation 0 1.2 0 SpatialGraph < Drag Lift scrubs Rise > Sash Box
        Move Sash by 0 1 0 For 1 sec is Rise ScreenCard Note {{ text "Welcome" }} ScreenButton Hint "Hint"
        When Startup play (Ask "Tour?" {{ "Yes" Go "No" Bye }})""")
    page.page.evaluate("""self.drawn = []; const { fillText } = CanvasRenderingContext2D.prototype;
      CanvasRenderingContext2D.prototype.fillText = function (...given) { drawn.push(given[0]); fillText.apply(this, given); };
      hand.updateAxes("thumbstick", 0, 1)""")
    page.until("drawn.length")
    assert page.page.evaluate("drawn")[:3] == ["Welcome", "Tour?", "Yes · [ No ] · Hint"]
    press(page, "squeeze")
    press(page, "squeeze")
    assert (page.names("Signal"), page.names("Touch")) == (["Bye"], ["Hint"])
    page.page.evaluate("hand.updateButtonValue('trigger', 1)")
    page.frames(3)
    page.page.evaluate("void hand.position.set(0, 2.4, 0)")
    page.wait_for("Finished", "Rise")
