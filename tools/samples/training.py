"""A pump room, in which a pump is to be made safe before its cover comes off."""

import bpy
import numpy as np
from kit import (
    ball,
    box,
    camera,
    empty,
    glowing,
    icon,
    lamp,
    material,
    mottled,
    ring,
    rod,
    sky,
    start,
    text,
)

YELLOW, RED = (0.9, 0.55, 0.01), (0.55, 0.015, 0.01)
ALONG_X, ALONG_Y = (0, 90, 0), (90, 0, 0)


def build(folder):
    steel = material("Steel", (0.6, 0.62, 0.64), 0.32, Metallic=1)
    yellow, red = material("Safety Yellow", YELLOW, 0.35), material("Signal Red", RED, 0.35)
    black = material("Black", (0.015,) * 3)
    room(yellow, black)
    pump(steel, red, yellow)
    controls(steel, red, yellow, black)
    icon(folder / "padlock.png", RED, padlock_outline)
    sky((0.75, 0.83, 1), 0.9)
    lamp("Sun", "SUN", (-3, -5, 8), 2.5, (0, 0, 0), angle=0.15, color=(1, 0.96, 0.9))
    start((0, -2.6, 0))
    camera("Overview", (1.9, -2.7, 1.65), (-0.1, 1.2, 1), 26)
    bpy.context.scene.view_settings.look = "AgX - Medium High Contrast"


def padlock_outline(x, y):
    shackle = (abs(np.hypot(x, np.maximum(y - 0.35, 0)) - 0.38) < 0.1) & (y > 0)
    return shackle | ((abs(x) < 0.65) & (abs(y + 0.35) < 0.5))


def room(yellow, black):
    concrete = mottled("Concrete", [(0.2, 0.2, 0.19), (0.29, 0.29, 0.27)], 0.6, (1.5,) * 3)
    wall, dado = material("Wall", (0.7, 0.7, 0.66), 0.8), material("Dado", (0.08, 0.16, 0.18), 0.5)
    box("Floor", (0, -0.5, -0.05), (7, 6, 0.1), concrete, bevel=0)
    for at, size in (
        ((0, 2.5), (7, 0.2)),
        ((0, -3.5), (7, 0.2)),
        ((-3.5, -0.5), (0.2, 6)),
        ((3.5, -0.5), (0.2, 6)),
    ):
        box("Wall", (*at, 2.25), (*size, 2.5), wall, bevel=0)
        box("Dado", (*at, 0.5), (*size, 1), dado, bevel=0)
    box("Floor Line", (0, 0.1, 0.002), (4.4, 0.1, 0.004), yellow, bevel=0)
    sign = box("Sign", (0.1, 2.39, 2.15), (1.9, 0.02, 0.5), yellow)
    text("Sign Text", (0, -0.012, 0), "PUMP 2\nISOLATE BEFORE WORK", 0.16, black, sign)
    box("Bench", (-2.5, 1, 0.45), (0.9, 1.4, 0.9), material("Bench", (0.25, 0.15, 0.07)))
    helmet = ball("Helmet", (-2.4, 0.7, 0.95), (0.24, 0.28, 0.3), yellow)
    rod("Brim", (0, -0.03, -0.03), 0.165, 0.015, yellow, helmet)


def pump(steel, red, yellow):
    blue = material("Machine Blue", (0.015, 0.12, 0.38), 0.3)
    box("Bed", (0, 1.2, 0.15), (2.2, 0.8, 0.3), material("Bed", (0.04,) * 3), bevel=0.02)
    motor = rod("Motor", (0.6, 1.2, 0.6), 0.27, 0.8, blue, turn=ALONG_X)
    fins = rod("Fins", (0, 0, -0.3), 0.3, 0.02, blue, motor).modifiers.new("Row", "ARRAY")
    fins.count, fins.relative_offset_displace = 11, (0, 0, 3)
    coupling = rod("Coupling", (0, 1.2, 0.6), 0.05, 0.5, steel, turn=ALONG_X)
    box("Coupling Jaw", (0, 0, 0), (0.24, 0.1, 0.1), yellow, coupling)
    rod("Casing", (-0.55, 1.2, 0.68), 0.38, 0.5, blue, turn=ALONG_Y)
    rod(
        "Impeller",
        (-0.55, 0.945, 0.68),
        0.24,
        0.01,
        material("Bronze", (0.8, 0.5, 0.2), 0.3, Metallic=1),
        turn=ALONG_Y,
    )
    cover = rod("Cover", (-0.55, 0.92, 0.68), 0.3, 0.04, steel, turn=ALONG_Y)
    for angle in np.linspace(0, 2 * np.pi, 8, endpoint=False):
        rod("Bolt", (0.25 * np.cos(angle), 0.25 * np.sin(angle), 0.03), 0.018, 0.03, steel, cover)
    rod("Riser", (-0.55, 1.2, 1.25), 0.09, 0.6, steel)
    ball("Bend", (-0.55, 1.2, 1.55), 0.22, steel)
    rod("Feed Pipe", (-2, 1.2, 1.55), 0.09, 2.9, steel, turn=ALONG_X)
    for x in (-1.5, -1.1):
        rod("Flange", (x, 1.2, 1.55), 0.15, 0.04, blue, turn=ALONG_X)
    ball("Valve Body", (-1.3, 1.2, 1.55), 0.32, blue)
    rod("Valve Stem", (-1.3, 0.98, 1.55), 0.02, 0.24, steel, turn=ALONG_Y)
    wheel = ring("Wheel", (-1.3, 0.87, 1.55), 0.2, 0.045, red, turn=ALONG_Y)
    for turn in (ALONG_X, ALONG_Y):
        rod("Spoke", (0, 0, 0), 0.016, 0.4, red, wheel, turn)


def controls(steel, red, yellow, black):
    panel = box("Cabinet", (2, 2.25, 1.35), (0.9, 0.3, 1), material("Cabinet", (0.45, 0.47, 0.45)))
    rod("Stop Plate", (-0.2, -0.15, 0), 0.11, 0.01, yellow, panel, ALONG_Y)
    ball("Stop Button", (-0.2, -0.17, 0), (0.14, 0.08, 0.14), red, panel)
    switch = box("Isolator", (0.2, -0.155, 0), (0.22, 0.02, 0.22), yellow, panel)
    box("Isolator Handle", (0, -0.03, 0), (0.045, 0.05, 0.19), black, switch)
    ball("Running Lamp", (0, -0.15, 0.32), 0.08, glowing("Running", (0.05, 1, 0.1), 5), panel)
    for x, words in ((-0.2, "STOP"), (0.2, "ISOLATOR")):
        text(f"{words.title()} Label", (x, -0.152, -0.2), words, 0.07, black, panel)
    padlock = box("Padlock", (-2.4, 1.3, 0.95), (0.11, 0.04, 0.1), red, bevel=0.012)
    ring("Shackle", (0, 0, 0.06), 0.035, 0.014, steel, padlock, ALONG_Y)
    empty("Hasp", (2.2, 2.02, 1.25))
