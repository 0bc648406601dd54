"""A study and a cellar, with a locked door between them and a keypad at the way out."""

import random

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
    opening,
    ring,
    rod,
    sheet,
    sky,
    start,
    text,
    tiled,
)

WARM = (1, 0.78, 0.52)


def build(folder):
    walnut = mottled("Walnut", [(0.06, 0.025, 0.01), (0.16, 0.07, 0.028)], 0.4, (3, 40, 40))
    brass = material("Brass", (0.9, 0.62, 0.22), 0.28, Metallic=1)
    rooms(walnut, brass)
    desk(walnut, brass)
    shelves(walnut)
    cellar(walnut)
    icon(folder / "key.png", (0.9, 0.62, 0.22), key_outline)
    sky((0.55, 0.42, 0.3), 0.5)
    start((0.2, -1.6, 0), 15)
    camera("Overview", (1.5, -1.9, 1.55), (-0.7, 2, 1.05), 24)


def key_outline(x, y):
    bow = abs(np.hypot(x + 0.55, y) - 0.3) < 0.1
    shaft = (abs(y) < 0.08) & (x > -0.3) & (x < 0.95)
    return bow | shaft | ((y < 0) & (y > -0.35) & (abs(abs(x - 0.72) - 0.14) < 0.08))


def rooms(walnut, brass):
    green = material("Green Wall", (0.07, 0.16, 0.13), 0.8)
    plaster = material("Plaster", (0.55, 0.5, 0.42), 0.9)
    planks = tiled("Planks", [(0.2, 0.1, 0.04), (0.3, 0.17, 0.07)], 0.45, 1.4, 0.16)
    box("Study Floor", (0, 0, -0.05), (5, 4.6, 0.1), planks, bevel=0)
    flags = tiled("Flagstones", [(0.2, 0.2, 0.19), (0.3, 0.29, 0.26)], 0.7, 0.7, 0.5, 0.012)
    box("Cellar Floor", (0, 4.8, -0.05), (5, 5, 0.1), flags, bevel=0)
    box("Ceiling", (0, 2, 2.85), (5, 8.6, 0.1), plaster, bevel=0)
    box("South Wall", (0, -2.3, 1.4), (5, 0.1, 2.8), green, bevel=0)
    for x in (-2.5, 2.5):
        box("Study Wall", (x, 0, 1.4), (0.1, 4.6, 2.8), green, bevel=0)
        box("Skirting", (x * 0.975, 0, 0.07), (0.03, 4.5, 0.14), walnut)
        box("Cellar Wall", (x, 4.3, 1.4), (0.1, 4, 2.8), plaster, bevel=0)
    for name, y, paint in (("Door", 2.3, green), ("Exit", 6.3, plaster)):
        wall = box(f"{name} Wall", (0, y, 1.4), (5, 0.14, 2.8), paint, bevel=0)
        opening(wall, f"{name}way", (1, y, 1), (1, 0.5, 2.2))
        for x in (0.46, 1.54):
            box("Jamb", (x, y, 1.05), (0.1, 0.18, 2.1), walnut)
        box("Lintel", (1, y, 2.15), (1.18, 0.18, 0.1), walnut)
    door = box("Door", (1, 2.3, 1.05), (0.97, 0.05, 2.08), walnut)
    for z, height in ((0.42, 0.9), (-0.55, 0.7)):
        box("Panel", (0, -0.025, z), (0.62, 0.025, height), walnut, door, bevel=0.011)
    box("Lock Plate", (-0.4, -0.03, -0.05), (0.06, 0.01, 0.2), brass, door)
    ball("Knob", (-0.4, -0.07, 0), 0.06, brass, door)
    box("Rug", (-0.2, 0.3, 0.006), (2.4, 1.7, 0.012), material("Rug", (0.2, 0.025, 0.02), 1))
    lamp("Study Light", "POINT", (0.2, 0.2, 2.3), 170, color=WARM, shadow_soft_size=0.12)
    box("Frame", (-1.1, 2.21, 1.8), (1.1, 0.04, 0.75), brass)
    colors = [(0.02, 0.05, 0.12), (0.1, 0.25, 0.3), (0.8, 0.5, 0.2)]
    sheet("Seascape", (-1.1, 2.185, 1.8), 1, 0.65, mottled("Oil Paint", colors, 0.5, (1.5, 7, 1)))


def desk(walnut, brass):
    top = box("Desk", (-1.1, 1.8, 0.77), (1.5, 0.7, 0.04), walnut)
    for x in (-0.52, 0.52):
        box("Pedestal", (x, 0, -0.395), (0.4, 0.62, 0.75), walnut, top)
    drawer = box("Drawer", (-1.1, 1.48, 0.68), (0.62, 0.02, 0.13), walnut)
    felt = material("Felt", (0.02, 0.08, 0.04), 1)
    box("Drawer Bottom", (0, 0.24, -0.05), (0.6, 0.46, 0.01), felt, drawer)
    for x in (-0.295, 0.295):
        box("Drawer Side", (x, 0.24, 0), (0.012, 0.46, 0.1), walnut, drawer)
    rod("Handle", (0, -0.03, 0), 0.011, 0.18, brass, drawer, (0, 90, 0))
    key = ring("Key", (-0.06, 0.2, -0.035), 0.028, 0.014, brass, drawer)
    rod("Key Shaft", (0.085, 0, 0), 0.007, 0.12, brass, key, (0, 90, 0))
    box("Key Bit", (0.13, -0.016, 0), (0.026, 0.03, 0.008), brass, key)
    rod("Lamp Foot", (-0.5, 0.1, 0.03), 0.08, 0.02, brass, top)
    rod("Lamp Stem", (-0.5, 0.1, 0.2), 0.008, 0.34, brass, top)
    rod("Lamp Shade", (-0.5, 0.1, 0.42), 0.07, 0.15, glowing("Shade", WARM, 4), top, tip=0.13)
    lamp("Desk Light", "POINT", (-1.55, 1.8, 1.06), 5, color=WARM, shadow_soft_size=0.03)


def shelves(walnut):
    chance = random.Random(3)
    colors = [(0.25, 0.03, 0.02), (0.02, 0.06, 0.14), (0.3, 0.2, 0.06), (0.04, 0.04, 0.035)]
    covers = [material("Book Cloth", color, 0.7) for color in colors]
    case = empty("Bookcase", (-2.28, 0.1, 0))
    for y in (-0.8, 0.8):
        box("Upright", (0, y, 1), (0.32, 0.03, 2), walnut, case)
    for z in (0.1, 0.57, 1.04, 1.51, 1.98):
        box("Shelf", (0, 0, z), (0.32, 1.6, 0.03), walnut, case)
        for y in (-0.6, -0.2, 0.2, 0.55) if z < 1.9 else ():
            height = chance.uniform(0.22, 0.36)
            at = (0, y - 0.15, z + 0.015 + height / 2)
            books = box("Books", at, (0.22, 0.05, height), chance.choice(covers), case, bevel=0)
            row = books.modifiers.new("Row", "ARRAY")
            row.count, row.relative_offset_displace = chance.randint(4, 7), (0, 1.12, 0)


def cellar(walnut):
    steel, ink = material("Steel", (0.3, 0.32, 0.34), 0.4, Metallic=1), material("Ink", (0.01,) * 3)
    paper = material("Paper", (0.8, 0.76, 0.62), 0.9)
    gate = box("Gate", (1, 6.3, 1.05), (0.97, 0.06, 2.08), steel)
    ring("Wheel", (0, -0.08, 0), 0.17, 0.03, steel, gate, (90, 0, 0))
    sheet("Daylight", (1, 7.25, 1.4), 4, 3, glowing("Daylight", (1, 0.97, 0.9), 6))
    empty("Outside", (1, 6.9, 1))
    pad = box("Keypad", (0, 6.21, 1.35), (0.34, 0.04, 0.56), material("Bakelite", (0.02,) * 3, 0.3))
    text("Display", (0, -0.022, 0.2), "----", 0.11, glowing("Digits", (0.2, 1, 0.3), 3), pad)
    for digit in range(10):
        row, column = divmod(digit - 1, 3) if digit else (3, 1)
        at = (column * 0.095 - 0.095, -0.025, 0.07 - row * 0.095)
        button = box(f"Button {digit}", at, (0.08, 0.025, 0.08), paper, pad)
        text(f"Digit {digit}", (0, -0.014, 0), str(digit), 0.07, ink, button)
    note = sheet("Note", (-2.44, 4.2, 1.5), 0.42, 0.3, paper, facing=90)
    text("Note Text", (0, 0, 0.002), "If I forget:\n0000", 0.075, ink, note, (0, 0, 0))
    for x, y in ((-1.9, 5.7), (-1.15, 5.8), (2, 3.2)):
        barrel = rod("Barrel", (x, y, 0.45), 0.33, 0.9, walnut)
        for z in (-0.3, 0.3):
            ring("Hoop", (0, 0, z), 0.33, 0.03, steel, barrel)
    lamp(
        "Cellar Light", "POINT", (-0.3, 4.6, 2.4), 110, color=(0.85, 0.92, 1), shadow_soft_size=0.1
    )
