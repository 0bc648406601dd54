"""A lounge chair in a studio."""

import bpy
import numpy as np
from kit import box, camera, empty, icon, lamp, material, mottled, rod, sky

FINISHES = {
    "Wool": (0.5, 0.46, 0.38),
    "Leather": (0.26, 0.075, 0.02),
    "Velvet": (0.008, 0.07, 0.16),
}


def build(folder):
    oak = mottled("Oak", [(0.3, 0.15, 0.055), (0.48, 0.29, 0.12)], 0.42, (60, 4, 60))
    wool = mottled(
        "Wool", [(0.38, 0.35, 0.28), FINISHES["Wool"]], 0.95, (90,) * 3, Sheen_Weight=0.3
    )
    material("Leather", FINISHES["Leather"], 0.38, Coat_Weight=0.15, Coat_Roughness=0.3)
    material("Velvet", FINISHES["Velvet"], 0.8, Sheen_Weight=0.6, Sheen_Tint=(0.2, 0.5, 0.9, 1))
    for name, color in FINISHES.items():
        icon(folder / f"{name.lower()}.png", color, lambda x, y: np.hypot(x, y) < 0.95)

    chair = empty("Chair", (0, 0, 0))
    for name, side in (("Left", -1), ("Right", 1)):
        frame = empty(name, (side * 0.36, 0, 0), chair)
        box(f"{name} Arm", (0, -0.02, 0.56), (0.07, 0.66, 0.028), oak, frame, (-3, 0, 0), 0.012)
        rod(f"{name} Front Leg", (0, -0.29, 0.28), 0.024, 0.57, oak, frame, (-6, 0, 0), 0.014)
        rod(f"{name} Back Leg", (0, 0.31, 0.27), 0.024, 0.57, oak, frame, (17, 0, 0), 0.014)
        box(f"{name} Rail", (0, 0.01, 0.28), (0.026, 0.6, 0.055), oak, frame, (-6, 0, 0))
    base = empty("Base", (0, 0, 0.28), chair, (-6, 0, 0))
    for y in (-0.26, -0.09, 0.09, 0.26):
        box("Slat", (0, y, 0), (0.71, 0.07, 0.022), oak, base)
    back = empty("Back", (0, 0.33, 0.58), chair, (-17, 0, 0))
    for x in np.linspace(-0.28, 0.28, 6):
        rod("Spindle", (x, 0, 0), 0.011, 0.62, oak, back)
    box("Crest", (0, 0, 0.31), (0.66, 0.03, 0.05), oak, back, bevel=0.012)
    box("Seat", (0, -0.03, 0.365), (0.65, 0.62, 0.14), wool, chair, (-6, 0, 0), 0.05)
    box("Cushion", (0, 0.275, 0.67), (0.63, 0.13, 0.52), wool, chair, (-17, 0, 0), 0.055)
    for name in ("Seat", "Cushion"):
        edges = bpy.data.objects[name].modifiers["Bevel"]
        edges.segments, edges.harden_normals = 6, False

    rod("Floor", (0, 0, -0.05), 30, 0.1, material("Studio", (0.62, 0.6, 0.57), 0.7))
    sky((0.8, 0.8, 0.8), 0.55)
    lamp("Key Light", "AREA", (-1.8, -1.8, 2.6), 110, (0, 0, 0.4), size=1.6, color=(1, 0.96, 0.9))
    lamp("Rim Light", "AREA", (1.8, 1.4, 2), 50, (0, 0, 0.5), size=1.2, color=(0.9, 0.95, 1))
    camera("Overview", (1.9, -2.75, 1.4), (0, 0, 0.42))
    camera("Detail", (0.95, -0.85, 0.85), (0, -0.03, 0.4))
    bpy.context.scene.view_settings.look = "AgX - Medium High Contrast"
