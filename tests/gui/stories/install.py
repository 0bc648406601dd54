"""The zip installs and enables, and the window answers to the pointer and the keyboard."""

import importlib
import sys

import bpy
import driver

LIBRARIES = ("ebmlite", "lark", "lxml", "rapier3d")


def story():
    assert driver.PACKAGE in bpy.context.preferences.addons
    assert not set(LIBRARIES) & set(sys.modules)
    for name in LIBRARIES:
        assert "/profile/extensions/" in importlib.import_module(name).__file__
    assert driver.addon("world.model").__name__ == f"{driver.PACKAGE}.world.model"

    cube = bpy.data.objects["Cube"]
    cube.location = (3, 0, 1)
    cube.select_set(False)
    yield from driver.set_view(eye=(0, -14, 4), target=(0, 0, 0))
    yield from driver.click((3, 0, 1))
    yield from driver.wait_until(cube.select_get)

    yield from driver.press("F2")
    yield from driver.type_text((driver.INPUT / "name.txt").read_text())
    yield from driver.press("RET")
    yield from driver.wait_until(lambda: cube.name == "Front door")

    yield from driver.open_sidebar("Item")
    for part in ("window", "view", "sidebar"):
        yield from driver.screenshot(part, part)

    yield from driver.press("A", alt=True)
    yield from driver.wait_until(lambda: not cube.select_get())


driver.run(story)
