"""Opening the logic map, from reading the scene to the finished node tree."""

import bpy
from costs import cpu_seconds
from playback import open_scene

from worldcue.scene.editing.inventory import invalidate
from worldcue.scene.editing.map import following

DOOR = (
    "translation {i} 0 0 SpatialGraph < Touch T{i} > D{i} Box Move D{i} by 0 1 0 For 1 sec is M{i} "
    "When Touch T{i} toggle M{i}, play (Set n to n + 1)\n"
)


def open_doors(rules):
    open_scene("Variable n 0 " + "".join(DOOR.format(i=i) for i in range(rules)))


def close_map():
    invalidate()
    following.stop_following()
    bpy.data.batch_remove(list(bpy.data.node_groups))


def open_map():
    following.refresh(bpy.context)


def measure():
    open_doors(500)
    yield "opening the logic map at 500 rules", "one second", cpu_seconds(open_map, close_map), 1.0
