"""A hall with sculptures, a film, a guide, and a lift to a balcony."""

import math

import bpy
import guide
from kit import (
    ball,
    box,
    camera,
    empty,
    glowing,
    lamp,
    material,
    mottled,
    ring,
    rod,
    sheet,
    sky,
    start,
    text,
    tiled,
)


def build(folder):
    film(folder / "orbits.webm")
    white = material("Gallery White", (0.78, 0.77, 0.74), 0.8)
    dark = material("Charcoal", (0.025, 0.025, 0.03), 0.5)
    hall(white, dark)
    exhibits(white, dark)
    balcony(white, dark)
    guide.build((1.2, -1.5, 0))
    sky((0.8, 0.87, 1), 1.1)
    lamp("Sun", "SUN", (5, -6, 11), 3, (0, 0, 0), color=(1, 0.94, 0.84), angle=0.03)
    start((0, -6, 0))
    camera("Overview", (2.6, -5.6, 1.65), (-0.9, 1.5, 1.75), 24)
    bpy.context.scene.view_settings.look = "AgX - Medium High Contrast"


def hall(white, dark):
    stone = tiled("Limestone", [(0.46, 0.42, 0.36), (0.56, 0.52, 0.45)], 0.35, 1.2, 0.8, 0.006)
    box("Floor", (0, 0, -0.05), (10, 14, 0.1), stone, bevel=0)
    box("West Wall", (-5, 0, 2.75), (0.2, 14, 5.5), material("Madder", (0.3, 0.05, 0.035), 0.8))
    box("East Wall", (5, 0, 2.75), (0.2, 14, 5.5), white)
    for y in (-7, 7):
        box("End Wall", (0, y, 2.75), (10, 0.2, 5.5), white)
    beams = box("Roof Beams", (0, -6, 5.4), (10, 0.15, 0.3), white)
    row = beams.modifiers.new("Row", "ARRAY")
    row.count, row.relative_offset_displace = 7, (0, 2 / 0.15, 0)
    text("Title", (-1, 6.88, 4.95), "ORBITS", 0.6, dark)
    box("Screen Frame", (-1.5, 6.87, 1.4), (3.3, 0.06, 1.9), dark)
    sheet("Screen", (-1.5, 6.83, 1.4), 3.2, 1.8, glowing("Screen", (0.02, 0.03, 0.06), 1))
    empty("Before the Screen", (-1.5, 4.8, 1))


def exhibits(white, dark):
    bronze = material("Bronze", (0.8, 0.5, 0.2), 0.25, Metallic=1)
    chrome = material("Chrome", (0.85, 0.87, 0.9), 0.12, Metallic=1)
    marble = mottled("Marble", [(0.05, 0.16, 0.14), (0.6, 0.7, 0.65)], 0.2, (9, 9, 4))
    for name, y in (("First Plinth", -1.6), ("Second Plinth", 1.6)):
        box(name, (-2.4, y, 0.5), (0.7, 0.7, 1), white)
    rings = ball("Armillary", (-2.4, -1.6, 1.5), 0.22, bronze)
    for radius, turn in ((0.48, (90, 0, 0)), (0.41, (60, 0, 70)), (0.34, (20, 30, 0))):
        ring("Orbit", (0, 0, 0), radius, 0.035, bronze, rings, turn)
    moons = ball("Moons", (-2.4, 1.6, 1.28), 0.56, marble)
    ball("Second Moon", (0.04, 0, 0.44), 0.34, chrome, moons)
    ball("Third Moon", (-0.01, 0, 0.7), 0.19, marble, moons)
    colors = [(0.01, 0.03, 0.14), (0.05, 0.3, 0.5), (0.9, 0.8, 0.6), (0.9, 0.35, 0.03)]
    for number, y in enumerate((-3, 0, 3)):
        box("Frame", (-4.87, y, 1.9), (0.05, 1.9, 1.5), dark)
        paint = mottled("Canvas", colors[:: (-1) ** number], 0.6, (0.9 + number / 2, 1.6, 1))
        sheet("Painting", (-4.84, y, 1.9), 1.8, 1.4, paint, facing=90)


def balcony(white, dark):
    box("Balcony", (0, 5.65, 2.9), (9.8, 2.5, 0.2), white)
    glass = material("Railing", (0.7, 0.85, 0.85), 0.05, Alpha=0.2)
    box("Railing", (-1, 4.43, 3.5), (7.8, 0.02, 1), glass)
    box("Handrail", (-1, 4.43, 4), (7.8, 0.05, 0.04), dark)
    lift = box("Lift", (3.9, 3.45, 0.05), (1.9, 1.85, 0.1), dark)
    rod("Lift Post", (0.7, 0.6, 0.55), 0.03, 1.1, dark, lift)
    ball("Lift Button", (0.7, 0.6, 1.15), 0.14, glowing("Amber", (1, 0.5, 0.05), 3), lift)
    box("Lift Rail", (4.87, 3.45, 2.2), (0.06, 0.3, 4.4), dark)
    ball("Call Button", (4.85, 2.2, 1.2), 0.14, bpy.data.materials["Amber"])


def film(path):
    """Four seconds of planets, from a scene of their own."""
    own = bpy.context.window.scene
    scene = bpy.context.window.scene = bpy.data.scenes.new("Film")
    before = {*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.cameras}
    ball("Star", (0, 0, 0), 1.3, glowing("Star", (1, 0.6, 0.15), 2))
    trail = glowing("Trail", (0.2, 0.3, 0.5), 0.5)
    for turns, radius, color in (
        (3, 1.4, (1, 0.4, 0.2)),
        (2, 2.3, (0.2, 0.6, 1)),
        (1, 3.3, (1, 1, 0.7)),
    ):
        orbit = ring("Trail", (0, 0, 0), radius, 0.03, trail)
        ball("Planet", (radius, 0, 0), 0.2 + radius / 12, glowing("Planet", color, 1), orbit)
        orbit.driver_add("rotation_euler", 2).driver.expression = f"frame * {turns * math.tau / 96}"
    camera("Film Camera", (0, -9, 4.5), (0, 0, -0.3), 45)
    scene.frame_end, scene.view_settings.view_transform = 96, "Standard"
    render = scene.render
    render.engine, render.filepath = "CYCLES", str(path)
    scene.cycles.samples, scene.cycles.use_denoising = 4, False
    render.resolution_x, render.resolution_y = 480, 270
    render.image_settings.file_format = "FFMPEG"
    render.ffmpeg.format, render.ffmpeg.codec = "WEBM", "WEBM"
    if not path.exists():  # it takes a minute
        bpy.ops.render.render(animation=True)
    bpy.context.window.scene = own
    made = {*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.cameras} - before
    bpy.data.batch_remove([*made, scene])
