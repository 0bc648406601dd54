"""Opening the logic map, from reading the scene to the finished node tree."""

import time

import bpy
from playback import open_scene

from worldcue.scene.editing.inventory import invalidate
from worldcue.scene.editing.map import following

DOOR = (
    "translation {i} 0 0 SpatialGraph < Touch T{i} > D{i} Box Move D{i} by 0 1 0 For 1 sec is M{i} "
    "When Touch T{i} toggle M{i}, play (Set n to n + 1)\n"
)


def seconds_to_open(rules):
    open_scene("Variable n 0 " + "".join(DOOR.format(i=i) for i in range(rules)))
    invalidate()
    following.stop_following()
    start = time.process_time()
    following.refresh(bpy.context)
    return time.process_time() - start


def measure():
    yield "opening the logic map at 500 rules", "one second", seconds_to_open(500), 1.0
