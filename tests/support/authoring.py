"""What the panels show, for tests."""

import math

import bpy
from staging import logic_text

from worldcue.scene.editing.inventory import edited, invalidate


def shown():
    invalidate()
    return edited(bpy.context.scene)


def problems():
    return [found.message for listed in shown().problems.values() for found in listed]


def statements():
    """The scene's text without its definitions."""
    lines = logic_text().partition("\nDefine ")[0].splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def value(obj, setting, use=0):
    """The row that holds a use's value, as its panel edits it."""
    rows = [item for item in obj.worldcue.logic if item.terms[0].kind == "Behaviour"][use].terms
    return rows[1 + [row.setting for row in rows].index(setting)]


def turned(obj):
    return round(math.degrees(obj.matrix_world.to_euler().z), 2)
