"""A frame of Play against Blender's own playback. A frame is one tick and one scene update."""

import tempfile
import time
from pathlib import Path

import bpy
import numpy as np

import worldcue
from worldcue.engine.engine import Engine
from worldcue.scene.blender.compat import assign_action, new_curve
from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report

FRAMES = 120
ROUNDS = 3
MOTION = "by 0 0 4 For 4 sec"


def grid(count, each):
    side = int(count**0.5) + 1
    return "\n".join(each.format(i=i, x=i % side * 3, y=i // side * 3) for i in range(count))


def moving_world(moving, still=0, detectors=False, idle_rules=0):
    """Each detector watches a box and its neighbour, which stay two metres apart."""
    lines = [
        "Up z SpatialGraph < Touch Idle > Switch",
        grid(moving + still, "translation {x} {y} 0 SpatialGraph B{i} Box"),
        grid(moving, f"Move B{{i}} {MOTION} is M{{i}} When Startup play M{{i}}"),
        "When Touch Idle 2 Times play (Timer)\n" * idle_rules,
    ]
    if detectors:
        lines += [f"DetectCollision B{i} B{(i + 1) % moving} is D{i}" for i in range(moving)]
    return "\n".join(lines)


def falling_world(count):
    """Ten layers that land on each other, and a detector for each box and the floor."""
    # Its friction makes the floor a passive rigid body, without which Bullet would not see it.
    lines = ["Up z translation 0 0 -0.5 SpatialGraph Floor Box { size 99 99 1 friction 0.5 }"]
    for i in range(count):
        place = f"{i % 10 * 2 + i // 100 * 0.05} {i // 10 % 10 * 2} {1 + i // 100 * 1.5}"
        lines.append(f"translation {place} SpatialGraph B{i} Box {{ mass 1 }}")
        lines.append(f"DetectCollision B{i} Floor is D{i}")
    return "\n".join(lines)


def through_file(text, use):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "world.stedel").write_text(text)
        return use(path)


def open_scene(text):
    bpy.ops.wm.read_homefile(use_empty=True)
    through_file(text, lambda path: bpy.ops.worldcue.import_stedel(filepath=str(path)))
    bpy.context.scene.render.fps = 60


def per_frame(show_next):
    start = time.process_time()
    for _ in range(FRAMES):
        show_next()
    return (time.process_time() - start) / FRAMES


def played(as_crowd=True, shading="SOLID"):
    for area in bpy.context.window_manager.windows[0].screen.areas:
        if area.type == "VIEW_3D":
            area.spaces.active.shading.type = shading
    with Session(bpy.context, Report()) as session:
        engine = session.start(lambda _entry: None)
        session.move_in_bulk(as_crowd)
        engine.step()
        session.show()
        return per_frame(lambda: (engine.step(), session.show()))


def by_blender(check=lambda: True):
    scene = bpy.context.scene
    scene.frame_set(1)
    seconds = per_frame(lambda: scene.frame_set(scene.frame_current + 1))
    assert check(), "Blender did other work than Play"
    scene.frame_set(1)
    return seconds


def add_keyframes(moving):
    objects = [bpy.data.objects[f"B{i}"] for i in range(moving)]
    for obj in objects:
        action = bpy.data.actions.new(obj.name)
        for axis, start in enumerate(obj.location):
            points = new_curve(action, obj, "location", axis).keyframe_points
            points.add(2)
            points.foreach_set("co", np.array([1, start, 241, start + 4 * (axis == 2)], np.float32))
            points.foreach_set("interpolation", [1, 1])
        assign_action(obj.animation_data_create(), action, obj)
    return objects


def keyframed(moving):
    objects = add_keyframes(moving)
    seconds = by_blender()
    actions = [obj.animation_data.action for obj in objects]
    for obj in objects:
        obj.animation_data_clear()
    bpy.data.batch_remove(actions)
    return seconds


def compared(work, peer, theirs):
    yield work, peer, *best(played, theirs)
    yield "the same, not in Solid", peer, *best(lambda: played(shading="MATERIAL"), theirs)
    yield "the same, if each object must really move", peer, *best(lambda: played(False), theirs)


def best(ours, theirs):
    """Turn about, so that a busy spell on the machine hits both."""
    return map(min, zip(*[(ours(), theirs()) for _ in range(ROUNDS)], strict=True))


def ticks_of(world):
    engine = Engine(world)
    engine.step()
    return per_frame(engine.step)


def measure():
    busy = moving_world(1000, detectors=True, idle_rules=10_000)
    open_scene(busy)
    work = "Play frame: 1,000 moving, 1,000 detectors, 10,000 idle rules"
    yield from compared(work, "keyframes", lambda: keyframed(1000))

    with_rules = through_file(busy, worldcue.load)
    without = through_file(moving_world(1000, detectors=True), worldcue.load)
    times = best(lambda: ticks_of(with_rules), lambda: ticks_of(without))
    yield "tick with 10,000 idle rules", "the same without", *times

    open_scene(moving_world(10, still=10_000))
    yield "Play frame: 10 moving among 10,000", "keyframes", *best(played, lambda: keyframed(10))

    open_scene(falling_world(1000))
    scene = bpy.context.scene

    def bullet():
        scene.gravity = scene.gravity[:]  # outdates the cache, so that Bullet runs again
        return by_blender(check=lambda: bpy.data.objects["B0"].matrix_world.translation.z > 0.3)

    yield from compared("1,000 falling boxes with contact events", "Bullet", bullet)
