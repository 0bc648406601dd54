// The engine's values, which have z up and linear colours, as X3D's fields.

import * as m from "../../space/matrices.js";
import * as v from "../../space/vectors.js";

/** @type {(value: number) => number} */
export const clamp = (value) => Math.min(Math.max(value, 0), 1);

/** @type {(color: Vec3) => Vec3} */
export const toSrgb = (color) =>
  color.map(clamp).map((c) => (c <= 0.0031308 ? 12.92 * c : 1.055 * c ** (1 / 2.4) - 0.055));

/** @param {X3DTypes} types @param {Quat} rotation */
export function rotationField(types, rotation) {
  const { axis, angle } = v.axisAngle(rotation);
  return new types.SFRotation(...axis, angle);
}

/** Sets a Transform to a matrix that has y up. @param {X3DTypes} types @param {X3DNode} transform @param {Matrix} matrix */
export function setTransform(types, transform, matrix) {
  const axes = m.isSheared(matrix) ? stretchAxes(matrix) : v.NO_TURN;
  const { position, rotation, scale } = m.decompose(m.product(matrix, m.compose(v.ZERO, axes)));
  transform.translation = new types.SFVec3f(...position);
  transform.rotation = rotationField(types, v.multiply(rotation, v.inverse(axes)));
  transform.scale = new types.SFVec3f(...scale);
  transform.scaleOrientation = rotationField(types, axes);
}

/** The axes that a matrix leaves at right angles, by Jacobi's method. @param {Matrix} matrix */
function stretchAxes(matrix) {
  /** @type {Quat} */
  let axes = v.NO_TURN;
  for (let step = 0; step < 18; step++) {
    const turned = m.product(matrix, m.compose(v.ZERO, axes));
    const [a, b] = [1, 2].map((next) => m.column(turned, (step + next) % 3));
    const radians = Math.atan2(2 * v.dot(a, b), v.dot(a, a) - v.dot(b, b)) / 2;
    axes = v.multiply(axes, v.turn([v.X, v.Y, v.Z][step % 3], radians / v.DEGREE));
  }
  return axes;
}
