"""A node's placement as an object's transform, and back."""

from dataclasses import replace

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Quaternion

from ...world.nodes import Node, Placement, basis_matrix
from ...world.space import transforms as tf
from ...world.space.shapes import Shape, own_up
from ...world.space.surface_joints import Joint, joint_frame
from ...world.space.transforms import NO_TURN, Array, Quat, Vec3
from ..blender.floats import degrees, tidy, tidy3
from ..stored.access import stored
from ..stored.exact import Exact

_AXES: dict[str, Vec3] = {"X": (1.0, 0.0, 0.0), "Y": (0.0, 1.0, 0.0), "Z": (0.0, 0.0, 1.0)}
_IDENTITY = Matrix.Identity(4).freeze()
_NOISE_DECIMALS = 6


def place(obj: Object, node: Node, parent: Node | None) -> None:
    """Give an object, which already has its parent, the node's pose."""
    wanted = node.placement
    position, rotation, scale = wanted.translation, tf.turn(wanted.axis, wanted.angle), wanted.scale
    if wanted.from_joint or wanted.to_joint:
        basis = basis_matrix(node, parent, "z")
        position, rotation, scale = tf.decompose(basis)
        stored(obj).node.from_joint = str(wanted.from_joint or "")
        stored(obj).node.to_joint = str(wanted.to_joint or "")
    obj.location, obj.scale = position, scale
    if rotation != NO_TURN:
        _turn(obj, rotation)
    if wanted.base is not None:
        obj.matrix_parent_inverse = Matrix(wanted.base_matrix().tolist())
    reading = _reading(obj, node.shape, parent.shape if parent else None)
    exact = Exact(obj)
    exact.keep("translation", wanted.translation, reading.translation)
    exact.keep("rotation", (wanted.axis, wanted.angle), (reading.axis, reading.angle))
    exact.keep("scale", wanted.scale, reading.scale)


def _turn(obj: Object, rotation: Quat) -> None:
    """Set XYZ Euler angles, worked out in doubles: `mathutils` is far off near a quarter turn."""
    m = tf.compose(rotation=rotation)
    level = np.hypot(m[0, 0], m[1, 0])
    if level > 1e-9:
        x, z = np.arctan2(m[2, 1], m[2, 2]), np.arctan2(m[1, 0], m[0, 0])
    else:
        x, z = np.arctan2(-m[1, 2], m[1, 1]), 0.0
    obj.rotation_euler = (np.round([x, np.arctan2(-m[2, 0], level), z], 12) + 0.0).tolist()


def read_placement(obj: Object, shape: Shape | None, below: Shape | None) -> Placement:
    """`matrix_basis`, on top of whatever else lies between the object and its parent."""
    reading = _reading(obj, shape, below)
    if not stored(obj).node.exact:
        return reading
    exact = Exact(obj)
    axis, angle = exact.recall("rotation", (reading.axis, reading.angle))
    translation = exact.recall("translation", reading.translation)
    scale = exact.recall("scale", reading.scale)
    return replace(reading, translation=translation, axis=axis, angle=angle, scale=scale)


def own_axes(obj: Object) -> Array:
    """The unit vectors of the object's own axes in its parent's, mirrored as the object is."""
    linear = np.array(obj.matrix_basis)[:3, :3]
    return np.asarray(linear / np.maximum(np.linalg.norm(linear, axis=0), 1e-30))


def placement_of(matrix: Array) -> Placement:
    """The placement for a matrix from Blender, without the noise of its 32-bit arithmetic."""
    place = Placement.from_matrix(matrix)
    if place.base is not None:
        return place
    angle = round(place.angle, 4)
    axis = rounded(place.axis) if angle else Placement().axis
    return Placement(rounded(place.translation), axis, angle, rounded(place.scale))


def rounded(vector: Vec3) -> Vec3:
    return tidy3(round(part, _NOISE_DECIMALS) for part in vector)


def _reading(obj: Object, shape: Shape | None, below: Shape | None) -> Placement:
    translation, scale = tidy3(obj.location[:]), tidy3(obj.scale[:])
    if (shift := obj.delta_location[:]) != tf.ZERO:
        translation = tidy3(tf.add(translation, tidy3(shift)))
    if (stretch := obj.delta_scale[:]) != tf.ONE:
        scale = tidy3(tf.times(scale, tidy3(stretch)))
    place = Placement(translation, *_rotation(obj), scale, base=_base(obj))
    node = stored(obj).node
    if not (node.from_joint or node.to_joint):
        return place
    start, end = _joint(node.from_joint), _joint(node.to_joint)
    between = placement_of(
        tf.invert(joint_frame(start, below, own_up(below, "z")))
        @ basis_matrix(Node(placement=place), None, "z")
        @ joint_frame(end, shape, own_up(shape, "z"))
    )
    if between.base is not None:  # scaled in such a way that the joints cannot say it
        return place
    return replace(between, from_joint=start, to_joint=end, base=place.base)


def _joint(words: str) -> Joint | None:
    try:
        return Joint.from_words(words)
    except ValueError:
        return None


def _rotation(obj: Object) -> tuple[Vec3, float]:
    mode = obj.rotation_mode
    if mode == "AXIS_ANGLE":  # it has no delta
        angle, *axis = obj.rotation_axis_angle
        return (tidy3(axis), degrees(angle)) if any(axis) and angle else (_AXES["Z"], 0.0)
    if mode == "QUATERNION":
        rotation = tf.multiply(_unit(obj.delta_rotation_quaternion), _unit(obj.rotation_quaternion))
    elif obj.rotation_euler[:] == obj.delta_rotation_euler[:] == tf.ZERO:
        return (_AXES["Z"], 0.0)
    else:
        turns = [
            (_AXES[letter], degrees(angles["XYZ".index(letter)]))
            for angles in (obj.rotation_euler[:], obj.delta_rotation_euler[:])
            if any(angles)
            for letter in mode
        ]
        turns = [turn for turn in turns if turn[1]]
        if len(turns) < 2:
            return turns[0] if turns else (_AXES["Z"], 0.0)
        rotation = NO_TURN
        for about, angle in turns:
            rotation = tf.multiply(tf.turn(about, angle), rotation)
    direction, angle = tf.axis_angle(rotation)
    return tidy3(round(part, 9) for part in direction), tidy(angle)


def _unit(rotation: Quaternion) -> Quat:
    return tf.normalized((rotation.w, rotation.x, rotation.y, rotation.z))


def _base(obj: Object) -> tuple[float, ...] | None:
    parent = obj.parent
    if parent is None:  # Blender then ignores the parent inverse
        return None
    on_path = parent.type == "CURVE" and getattr(parent.data, "use_path", False)
    if obj.parent_type in ("OBJECT", "ARMATURE", "LATTICE") and not on_path:
        matrix = obj.matrix_parent_inverse
    else:  # a bone, a vertex or a path lies between them
        matrix = parent.matrix_world.inverted_safe() @ obj.matrix_world
        matrix = matrix @ obj.matrix_basis.inverted_safe()
    if matrix == _IDENTITY:
        return None
    return tuple(tidy(number) for row in range(3) for number in matrix[row][:])
