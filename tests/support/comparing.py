"""Pictures of a scene, by Cycles and by its page. Each has rows from the top, and goes up to 255."""

import time

import bpy
import numpy as np

FLAGS = [
    "--disable-background-networking",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
]


def render(path, size, samples):
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples = "CYCLES", samples
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    return pixels_in(path)


def pixels_in(path):
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:]).reshape(*image.size[:][::-1], 4)
    bpy.data.images.remove(image)
    return pixels[::-1, :, :3] * 255


def save_picture(pixels, path):
    image = bpy.data.images.new("Picture", *pixels.shape[1::-1])
    image.pixels = np.insert(pixels[::-1] / 255, 3, 1, axis=2).ravel()
    image.file_format = {".png": "PNG", ".jpg": "JPEG"}[path.suffix]
    image.save(filepath=str(path))
    bpy.data.images.remove(image)


def page_picture(browser, path, size, then=None):
    """`then` is given the open page before its picture is taken."""
    context = browser.new_context(viewport={"width": size[0], "height": size[1]}, offline=True)
    try:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on(
            "console",
            lambda said: (
                ("GL_INVALID" in said.text or said.type == "error") and faults.append(said.text)
            ),
        )
        page.goto(path.as_uri())
        deadline = time.monotonic() + 120
        while not (faults or page.evaluate("document.getElementById('loading').hidden")):
            assert time.monotonic() < deadline
            page.wait_for_timeout(50)
        page.evaluate("document.getElementById('interface').style.display = 'none'")
        if then:
            then(page)
        page.evaluate(
            "async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame); }"
        )
        page.screenshot(path=path.with_suffix(".png"), timeout=120_000)
        assert faults == [], faults[0]
    finally:
        context.close()
    return pixels_in(path.with_suffix(".png"))
