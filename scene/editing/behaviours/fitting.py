"""Measures an object, for the first values of a behaviour's settings."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ....world.logic.behaviours import Fit
from ....world.passes.reuse import own_number
from ....world.space import transforms as tf
from ....world.space.transforms import Vec3
from ...blender.units import metres_per_unit
from ...objects.bounds import box_around
from ..items import ARMS_LENGTH

_OVERHEAD = 2.0  # metres, so that a standing avatar's eye is below it
_SPREAD = 0.8  # of a part's distance from the middle


def fitted(fit: Fit, obj: Any, company: Sequence[Any]) -> Any:
    """None where there is nothing to measure. `company` gets the behaviour at the same time."""
    size, middle = box_around(obj, 0.0)
    scale = tf.vec3(np.array([abs(part) or 1.0 for part in obj.matrix_world.to_scale()]))
    lengths, unit = tf.times(size, scale), metres_per_unit(bpy.context.scene)
    upright = max(range(3), key=lambda axis: abs(obj.matrix_world.col[axis].normalized().z))
    wide = max({0, 1, 2} - {upright}, key=lambda axis: lengths[axis])
    match fit:
        case Fit.HINGE:
            is_at_edge = abs(middle[wide]) > size[wide] / 4
            knobs = obj.children if obj.type != "EMPTY" else ()
            side = 1 if knobs and _away_from(obj, knobs)[wide] > lengths[wide] / 8 else -1
            return tf.ZERO if is_at_edge else tf.add(middle, _along(wide, side * size[wide] / 2))
        case Fit.UPRIGHT:
            return _along(upright, 1.0)
        case Fit.SIDEWAYS:
            return _along(wide, lengths[wide])
        case Fit.INWARD:
            thin = min((2, 1, 0), key=lambda axis: round(lengths[axis], 4))
            behind = -_away_from(obj, [obj.parent])[thin] if obj.parent else 0.0
            return _along(thin, np.copysign(lengths[thin] / 2, behind or (1 if thin == 1 else -1)))
        case Fit.OUTWARD:
            others = company if len(company) > 1 else [obj.parent or obj]
            return way if any(way := tf.scaled(_away_from(obj, others), _SPREAD)) else None
        case Fit.MIDDLE:
            return middle
        case Fit.AROUND:
            return box_around(obj, ARMS_LENGTH / unit)[0]
        case Fit.ABOVE:
            return tf.add(size, _along(upright, 2 * _OVERHEAD / unit / scale[upright]))
        case Fit.NAME:
            return obj.name
        case Fit.LABEL:
            texts = [part.data.body.strip() for part in (obj, *obj.children) if part.type == "FONT"]
            number = own_number(obj.name)
            return next(iter(texts), obj.name.split()[-1] if number is None else str(number))
        case Fit.ACTION:
            blocks = (obj, getattr(obj.data, "shape_keys", None))
            animations = filter(None, (getattr(b, "animation_data", None) for b in blocks))
            return next(filter(None, (found.action for found in animations)), None)
    return None


def _along(axis: int, length: float) -> Vec3:
    return tf.vec3(np.round(np.eye(3)[axis] * length, 4) + 0.0)


def _away_from(obj: Any, others: Sequence[Any]) -> Vec3:
    """From the middle of the others to the object's, along its own axes."""
    own, *rest = (one.matrix_world @ Vector(box_around(one, 0.0)[1]) for one in (obj, *others))
    axes = np.array(obj.matrix_world.to_3x3().normalized())
    return tf.vec3(np.round(axes.T @ (np.array(own) - np.mean(rest, axis=0)), 4) + 0.0)
