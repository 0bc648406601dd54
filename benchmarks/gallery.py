"""Unlike scenes, made by script, for `look.py` to compare with Cycles."""

import math
import random

import bpy
import numpy as np
from scene_kit import add, camera, hdri, lamp, mapped, node, paint, patterned, shader, world


def product():
    """Three area lights on metal, lacquer and plastic, over an endless floor."""
    world()
    add("plane", (0, 0, 0), 60, paint((0.5, 0.5, 0.52), 0.35))
    add("uv_sphere", (-1.3, 0, 0.6), 0.6, paint((1, 0.75, 0.3), 0.2, Metallic=1), True)
    head = add("monkey", (0.3, 0.3, 0.75), 0.75, paint((0.6, 0.03, 0.03), 0.4, Coat_Weight=1), True)
    head.modifiers.new("Smooth", "SUBSURF")
    add("torus", (1.5, -0.6, 0.13), 0.5, paint((0.05, 0.2, 0.6), 0.3), True)
    add("cube", (1.9, 1, 0.5), 0.5, paint(), turn=(0, 0, 0.5)).modifiers.new("Edges", "BEVEL")
    lamp("AREA", (-3, -3, 4), 400, size=2.5)
    lamp("AREA", (4, -2, 2), 80, size=1.5, shape="DISK", color=(0.7, 0.8, 1))
    lamp("AREA", (0, 4, 3), 120, shape="RECTANGLE", size=3, size_y=0.5)
    camera((0.5, -6, 2.4), (0.2, 0, 0.5))


def courtyard():
    """An HDRI alone, on glass, chrome and procedural stone."""
    hdri("courtyard")
    add(
        "cube",
        (0, 0, -0.1),
        (3, 2, 0.1),
        patterned("TexNoise", (0.2, 0.18, 0.15), (0.6, 0.55, 0.5)),
    )
    add("uv_sphere", (-1.4, 0, 0.55), 0.55, paint((0.9, 0.9, 0.9), 0.05, Metallic=1), True)
    add("uv_sphere", (0, -0.8, 0.45), 0.45, paint((1, 1, 1), 0, Transmission_Weight=1), True)
    add("cube", (1.3, 0.2, 0.5), 0.5, patterned("TexVoronoi", (0.1, 0.3, 0.05), (0.8, 0.7, 0.2)))
    add("cone", (0, 1, 0.8), (0.5, 0.5, 0.8), paint((0.7, 0.2, 0.1)))
    camera((1, -6, 2.2), (0, 0, 0.4), lens=42)


def village():
    """A sky texture with its sun, Filmic, and trees that geometry scatters."""
    made, color = world(strength=0.25)
    sky = node(made, "TexSky", color)
    sky.sun_elevation, sky.sun_rotation = math.radians(30), math.radians(130)
    view = bpy.context.scene.view_settings
    view.view_transform, view.look, view.exposure = "Filmic", "Medium High Contrast", -1.5
    add("plane", (0, 0, 0), 200, paint((0.12, 0.2, 0.05), 0.9))
    bricks, roof = paint(roughness=0.8), paint((0.35, 0.08, 0.04), 0.7)
    node(bricks, "TexBrick", shader(bricks).inputs["Base Color"], Scale=2)
    for x, y, material in ((-5, 2, paint((0.8, 0.75, 0.6))), (1, 5, bricks), (7, 0, paint())):
        add("cube", (x, y, 1.5), (2, 2, 1.5), material)
        add("cone", (x, y, 4), (3.2, 3.2, 1), roof, turn=(0, 0, math.pi / 4), vertices=4)
    wood = add("grid", (0, 12, 0), 1, size=22, x_subdivisions=6, y_subdivisions=2)
    random.seed(1)
    for vertex in wood.data.vertices:
        vertex.co.xy = vertex.co.x + random.random(), vertex.co.y / 4 + 2 * random.random()
    wood.instance_type, wood.show_instancer_for_render = "VERTS", False
    add("cone", (0, 0, 2.5), (1.2, 1.2, 2.5), paint((0.03, 0.12, 0.03), 0.8)).parent = wood
    camera((3, -17, 2.5), (1, 0, 2.5), lens=30, shift_y=0.05)


def stage():
    """Coloured spots and a glowing sign in the dark, with the Standard view."""
    world((0.004, 0.005, 0.01))
    bpy.context.scene.view_settings.view_transform = "Standard"
    add("plane", (0, 0, 0), 6, patterned("TexWave", (0.2, 0.1, 0.04), (0.4, 0.25, 0.1), 0.5))
    add("plane", (0, 2.5, 2), (6, 2, 1), paint((0.5, 0.5, 0.5), 0.9), turn=(math.pi / 2, 0, 0))
    add("monkey", (0, 0, 1.5), 0.6, paint())
    add("cylinder", (0, 0, 0.5), 0.5, paint((0.3, 0.3, 0.3)))
    add(
        "ico_sphere",
        (2, -0.5, 0.25),
        0.25,
        paint(Emission_Color=(1, 0.4, 0.1, 1), Emission_Strength=12),
    )
    bpy.ops.object.text_add(location=(-3, 2.3, 2.4), rotation=(math.pi / 2, 0, 0))
    text = bpy.context.object.data
    text.body, text.extrude = "Stage", 0.03
    text.materials.append(paint(Emission_Color=(0.1, 0.8, 1, 1), Emission_Strength=2))
    lamp("SPOT", (-3, -3, 4), 700, (0, 0, 1), color=(1, 0.4, 0.3), spot_size=0.6, spot_blend=0.4)
    lamp("SPOT", (3, -3, 4), 700, (0, 0, 1), color=(0.3, 0.5, 1), spot_size=0.8)
    lamp("POINT", (-2.5, 0.5, 0.8), 25, shadow_soft_size=0.15)
    camera((0, -7, 2), (0, 0, 1.3), lens=35)


def diorama():
    """An orthographic view under an overcast sky, with mixed shaders and vertex colours."""
    world((0.7, 0.8, 1), 0.8)
    add("cube", (0, 0, -0.2), (3, 3, 0.2), paint((0.75, 0.7, 0.6), 0.9))
    mixed = paint()
    mix = node(mixed, "MixShader", mixed.node_tree.nodes["Material Output"].inputs[0])
    node(mixed, "BsdfDiffuse", mix.inputs[1], Color=(0.1, 0.4, 0.3, 1))
    node(mixed, "BsdfAnisotropic", mix.inputs[2], Color=(0.9, 0.6, 0.4, 1), Roughness=0.3)
    node(mixed, "TexChecker", mix.inputs[0], output=1, Scale=3)
    add("cube", (-1.5, 1.5, 0.8), 0.8, mixed)
    tinted = paint()
    node(tinted, "VertexColor", shader(tinted).inputs["Base Color"])
    ball = add("uv_sphere", (1.5, -1.2, 0.7), 0.7, tinted, True).data
    colors = ball.color_attributes.new("Color", "FLOAT_COLOR", "POINT")
    for vertex, entry in zip(ball.vertices, colors.data, strict=True):
        entry.color = (*(abs(part) for part in vertex.co), 1)
    add("cube", (-1, -1.3, 1), (1, 0.7, 0.05), paint((0.5, 0.25, 0.1)))
    leg = add("cube", (-1.85, -1.9, 0.5), (0.06, 0.06, 0.5), paint((0.5, 0.25, 0.1)))
    for offset in ((14, 0, 0), (0, 10, 0)):
        leg.modifiers.new("Legs", "ARRAY").relative_offset_displace = offset
    add("plane", (1.5, 1.2, 1), 1, paint((0.9, 0.2, 0.2), Alpha=0.4), turn=(math.pi / 2, 0, 0.4))
    lamp("SUN", (2, -3, 6), 1.5, angle=0.3)
    camera((9, -9, 8), (0, 0, 0.4), type="ORTHO", ortho_scale=9.5)


def room():
    """An interior, lit by the sun and the sky through one window."""
    world((0.6, 0.75, 1), 6)
    walls = add("cube", (0, 0, 1.4), (3, 2.5, 1.4), paint((0.75, 0.73, 0.68), 0.8))
    walls.modifiers.new("Thick", "SOLIDIFY").thickness = -0.05
    window = add("cube", (3, 0.3, 1.55), (0.5, 1.2, 0.7))
    window.hide_render, window.display_type = True, "BOUNDS"
    walls.modifiers.new("Window", "BOOLEAN").object = window
    add(
        "cube",
        (0, 0, 0.01),
        (3, 2.5, 0.02),
        patterned("TexWave", (0.25, 0.13, 0.06), (0.4, 0.24, 0.1), 0.4),
    )
    add("cube", (-0.5, 2, 0.3), (1.1, 0.45, 0.25), paint((0.1, 0.2, 0.4), 0.9))
    add("cube", (-0.5, 2.35, 0.7), (1.1, 0.12, 0.3), paint((0.1, 0.2, 0.4), 0.9))
    add("cylinder", (0.4, 0.5, 0.25), (0.5, 0.5, 0.25), paint((0.7, 0.1, 0.05)))
    add("uv_sphere", (0.4, 0.5, 0.7), 0.2, paint((0.9, 0.9, 0.9), 0.15, Metallic=1), True)
    lamp("SUN", (6, -1, 4), 8, color=(1, 0.93, 0.8))
    camera((-2.6, -2.2, 1.5), (1, 1.2, 1), lens=22)


def museum():
    """A closed hall that is one cube, under a glowing panel and two lamps."""
    world()
    add("cube", (0, 0, 1.75), (5, 3, 1.75), paint((0.7, 0.7, 0.7), 0.7))
    add(
        "plane",
        (0, 0, 3.45),
        (1.5, 0.5, 1),
        paint(Emission_Color=(1, 1, 1, 1), Emission_Strength=8),
    )
    for x, color in ((-2, (0.7, 0.1, 0.1)), (0.5, (0.8, 0.6, 0.2)), (3, (0.1, 0.4, 0.2))):
        add("cube", (x, 1, 0.5), (0.35, 0.35, 0.5), paint((0.1, 0.1, 0.1)))
        add("monkey", (x, 1, 1.35), 0.4, paint(color, 0.4), True)
        add("cube", (x, 2.97, 1.9), (0.7, 0.03, 0.5), patterned("TexMagic", color, (0.9, 0.9, 0.8)))
    lamp("POINT", (4, -1, 2.6), 60, color=(1, 0.7, 0.4), shadow_soft_size=0.2)
    lamp("SPOT", (-2, -0.5, 3.3), 150, (-2, 1, 1.3), spot_blend=0.6)
    camera((-4.2, -2.6, 1.6), (0.5, 1.2, 1.4), lens=24)


def garden():
    """Image maps for colour, roughness, normals and alpha, under an HDRI with a low sun."""
    hdri("sunrise")
    x, y = np.meshgrid(*[np.linspace(0, 1, 256)] * 2)
    one, waves = np.ones_like(x), np.sin(x * 40) * np.sin(y * 40)
    tiles, leaves = paint(), paint()
    mapped(tiles, "Base Color", np.dstack([0.6 + waves / 4, 0.5 * one, 0.3 + y / 3, one]))
    mapped(tiles, "Roughness", np.dstack([*[0.3 + x / 2] * 3, one]), False)
    normals = node(tiles, "NormalMap", shader(tiles).inputs["Normal"]).inputs["Color"]
    mapped(tiles, normals, np.dstack([0.5 + np.cos(x * 40) / 6, 0.5 + waves / 6, one, one]), False)
    cutout = mapped(leaves, "Base Color", np.dstack([x / 3, 0.6 * one, y / 4, waves > -0.1]))
    leaves.node_tree.links.new(cutout.outputs["Alpha"], shader(leaves).inputs["Alpha"])
    add("plane", (0, 0, 0), 5, tiles)
    add("plane", (-1.5, 1, 1), 1, leaves, turn=(math.pi / 2, 0, 0.6))
    add("cylinder", (1.6, 0.5, 0.7), (0.5, 0.5, 0.7), tiles, True)
    add("monkey", (0, -0.5, 0.5), 0.5, paint((0.9, 0.5, 0.3), 0.45, Metallic=1), True)
    camera((1, -5.5, 2.4), (0, 0, 0.5), lens=35)


def tabletop():
    """A close view of a tumbler, a bottle and a pane of glass, by one soft lamp."""
    world((0.2, 0.2, 0.2))
    wood = patterned("TexNoise", (0.2, 0.08, 0.03), (0.5, 0.3, 0.12), 0.3, Scale=12)
    add("cube", (0, 0, -0.02), (0.6, 0.4, 0.02), wood)
    add("plane", (0, 0.4, 0.3), (1, 0.6, 1), paint((0.3, 0.45, 0.5), 0.9), turn=(math.pi / 2, 0, 0))
    clear, green = (
        paint(color, 0, Transmission_Weight=1) for color in ((1, 1, 1), (0.4, 0.8, 0.4))
    )
    cup = add(
        "cylinder",
        (-0.13, -0.05, 0.061),
        1,
        clear,
        True,
        radius=0.04,
        depth=0.12,
        end_fill_type="NOTHING",
    )
    cup.modifiers.new("Thick", "SOLIDIFY").thickness = 0.003
    cup.modifiers.new("Sharp", "EDGE_SPLIT")
    add("uv_sphere", (0, 0.1, 0.111), (0.05, 0.05, 0.11), green, True)
    add("cube", (0.16, -0.05, 0.081), (0.07, 0.003, 0.08), clear, turn=(0, 0, 0.4))
    add("uv_sphere", (0.15, 0.06, 0.04), 0.04, paint((0.9, 0.35, 0.02), 0.4), True)
    add("torus", (0, -0.12, 0.012), 0.045, paint((0.3, 0.02, 0.2), 1, Sheen_Weight=1), True)
    lamp("AREA", (-0.6, -0.4, 0.8), 15, size=0.6)
    camera((0.05, -0.7, 0.25), (0, 0, 0.08))


def street():
    """A row of lamps at night, on a wet road."""
    world((0.01, 0.015, 0.04))
    add("plane", (0, 0, 0), 50, paint((0.06, 0.06, 0.06), 0.25))
    random.seed(2)
    for y in range(0, 36, 6):
        for side in (-1, 1):
            color, height = [random.uniform(0.2, 0.7) for _ in "rgb"], random.uniform(3, 6)
            add("cube", (8 * side, y, height), (3, 2.8, height), paint(color, 0.8))
        x = 3.5 * (-1) ** (y // 6)
        add("cylinder", (x, y, 1.7), (0.06, 0.06, 1.7), paint((0.1, 0.1, 0.1)))
        lamp("POINT", (x, y, 3.7), 200, color=(1, 0.7, 0.35), shadow_soft_size=0.15)
    add("cube", (2, 4, 0.6), (0.9, 2, 0.5), paint((0.5, 0.02, 0.02), 0.3, Coat_Weight=1))
    camera((-1, -8, 1.7), (0, 10, 2.5), lens=28)


def office():
    """Two rooms of single walls, with ceiling lights and a glazed window."""
    world((0.8, 0.9, 1), 2)
    wall, upright, across = paint((0.8, 0.8, 0.75), 0.9), (math.pi / 2, 0, 0), (0, math.pi / 2, 0)
    add("plane", (0, 0, 0), (5, 3, 1), paint((0.2, 0.25, 0.3), 0.8))
    add("plane", (0, 0, 2.6), (5, 3, 1), wall)
    add("plane", (0, -3, 1.3), (5, 1.3, 1), wall, turn=upright)
    add("plane", (0, 3, 0.5), (5, 0.5, 1), wall, turn=upright)
    add("cube", (0, 3, 1.8), (5, 0.005, 0.8), paint((1, 1, 1), 0, Transmission_Weight=1))
    for x, y, half, material in (
        (-5, 0, 3, wall),
        (5, 0, 3, wall),
        (1.5, 1.2, 1.8, paint((0.8, 0.3, 0.05))),
    ):
        add("plane", (x, y, 1.3), (1.3, half, 1), material, turn=across)
    for x in (-2.5, -0.3):
        add("cube", (x, 1.5, 0.73), (0.8, 0.45, 0.02), paint((0.6, 0.45, 0.25), 0.4))
        add("cube", (x + 0.5, 1.5, 0.35), (0.25, 0.4, 0.35), paint())
        add("cube", (x, 1.7, 1), (0.3, 0.02, 0.2), paint((0.02, 0.02, 0.02), 0.2))
    for x in (-2, 3):
        lamp("AREA", (x, 0, 2.55), 70, (x, 0, 0), size=1.2)
    camera((-4.3, -2.4, 1.6), (1, 0.8, 1.1), lens=22)


LIT_DIRECTLY = (product, courtyard, village, stage, diorama, garden, tabletop, street)
INTERIORS = (room, museum, office)
SCENES = {make.__name__: make for make in (*LIT_DIRECTLY, *INTERIORS)}
