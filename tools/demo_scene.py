"""The part of demo.py that runs in Blender: `-- SAMPLE` in a window, `-- SAMPLE FOLDER` without."""

import sys
from pathlib import Path
from typing import Any

import bpy

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
SECONDS_AFTER_INPUT = 3.0

# The stubs know neither an add-on's operators nor Cycles' settings.
blender: Any = bpy


def show(sample: str) -> None:
    blender.context.preferences.view.show_splash = False
    blender.data.batch_remove(list(blender.data.objects))  # the default cube, camera and light
    window = blender.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    regions = {region.type: region for region in area.regions}
    with blender.context.temp_override(window=window, area=area, region=regions["WINDOW"]):
        blender.ops.worldcue.open_sample(name=sample)
    area.spaces.active.show_region_ui = True
    tries = iter(range(100))

    def pick_tab() -> float | None:
        try:
            regions["UI"].active_panel_category = "Worldcue"
        except (AttributeError, TypeError):  # a tab exists only once it has been drawn
            return None if next(tries, None) is None else 0.1
        area.tag_redraw()
        return None

    blender.app.timers.register(pick_tab)


def play(sample: str, folder: Path) -> None:
    blender.ops.wm.read_homefile(use_empty=True)
    blender.ops.worldcue.open_sample(name=sample)
    scene = blender.context.scene
    inputs = SAMPLES / sample / f"{sample}.input"
    seconds = _last_time(inputs) + SECONDS_AFTER_INPUT
    last_frame = scene.frame_current + round(seconds * scene.render.fps / scene.render.fps_base)
    blender.ops.worldcue.bake(seconds=seconds, inputs=str(inputs))
    scene.frame_end = last_frame
    blender.ops.wm.save_as_mainfile(filepath=str(folder / f"{sample}.blend"))
    scene.frame_set(last_frame)
    _render(scene, folder / f"{sample}.png")


def _last_time(inputs: Path) -> float:
    lines = inputs.read_text(encoding="utf-8").splitlines()
    return max((float(line.split()[0]) for line in lines if line[:1].isdigit()), default=0.0)


def _render(scene: Any, picture: Path) -> None:
    if scene.world is None:
        scene.world = blender.data.worlds.new("Sky")
        scene.world.use_nodes = True
        scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.5, 0.6, 0.8, 1)
    if not any(each.type == "LIGHT" for each in scene.objects):
        sun = blender.data.objects.new("Sun", blender.data.lights.new("Sun", "SUN"))
        sun.data.energy = 3.0
        sun.rotation_euler = (0.8, 0.0, 0.7)
        scene.collection.objects.link(sun)
    scene.render.engine = "CYCLES"  # the one engine that needs no graphics driver
    scene.cycles.samples = 8
    scene.render.resolution_x, scene.render.resolution_y = 640, 360
    scene.render.filepath = str(picture)
    blender.ops.render.render(write_still=True)


def main() -> None:
    sample, *folder = sys.argv[sys.argv.index("--") + 1 :]
    if not folder:
        show(sample)
        return
    import worldcue  # in a window it is an extension, under another name

    worldcue.register()
    try:
        play(sample, Path(folder[0]))
    finally:
        worldcue.unregister()  # or the module hangs or crashes at exit


if __name__ == "__main__":
    main()
