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


def wait_until(page, test):
    """For a JavaScript expression. Playwright's own way needs `eval`, which a page forbids."""
    deadline = time.monotonic() + 120
    while not page.evaluate(test):
        assert time.monotonic() < deadline, f"never {test}"
        page.wait_for_timeout(50)


def picture_now(page, path):
    page.evaluate(
        "async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame); }"
    )
    page.screenshot(path=path, timeout=120_000)
    return pixels_in(path)


def page_picture(browser, path, size, then=None):
    """`then` is given the open page before its picture is taken."""
    context = browser.new_context(viewport={"width": size[0], "height": size[1]}, offline=True)
    faults = []

    def note(said):
        if "GL_INVALID" in said.text or said.type == "error":
            faults.append(said.text)

    try:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", note)
        page.goto(path.as_uri())
        wait_until(page, "document.getElementById('loading').hidden")
        page.evaluate("document.getElementById('interface').style.display = 'none'")
        if then and not faults:
            then(page)
        return picture_now(page, path.with_suffix(".png"))
    finally:
        context.close()
        assert faults == [], faults[0]
