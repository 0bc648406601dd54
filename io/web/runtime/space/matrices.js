// Affine matrices, and the boxes around what they move.

import * as v from "./vectors.js";

export const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0];
export const Y_TO_Z = [1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0];
export const Z_TO_Y = [1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0];
export const AXES = [0, 1, 2];

const SHEAR_TOLERANCE = 1e-5;

/** @type {(m: Matrix, i: number) => Vec3} */
export const column = (m, i) => [m[i], m[4 + i], m[8 + i]];
/** @type {(m: Matrix) => Vec3} */
export const origin = (m) => column(m, 3);
/** @type {(...columns: Vec3[]) => Matrix} */
export const fromColumns = (x, y, z, at = v.ZERO) => [
  x[0],
  y[0],
  z[0],
  at[0],
  x[1],
  y[1],
  z[1],
  at[1],
  x[2],
  y[2],
  z[2],
  at[2],
];
/** @type {(m: Matrix, at: Vec3) => Matrix} */
export const placed = (m, at) => fromColumns(column(m, 0), column(m, 1), column(m, 2), at);
/** @type {(m: Matrix, vector: Vec3) => Vec3} */
export const direct = (m, [x, y, z]) => [
  m[0] * x + m[1] * y + m[2] * z,
  m[4] * x + m[5] * y + m[6] * z,
  m[8] * x + m[9] * y + m[10] * z,
];
/** @type {(m: Matrix, point: Vec3) => Vec3} */
export const apply = (m, point) => v.add(direct(m, point), origin(m));
/** The linear part alone. @type {(m: Matrix) => Matrix} */
export const transposed = (m) => fromColumns(m.slice(0, 3), m.slice(4, 7), m.slice(8, 11));

/** @type {(...factors: Matrix[]) => Matrix} */
export const product = (...factors) =>
  factors.reduce((a, b) =>
    fromColumns(...AXES.map((i) => direct(a, column(b, i))), apply(a, origin(b))),
  );

/** @type {(position: Vec3, rotation?: Quat, scale?: Vec3) => Matrix} */
export const compose = (position, [w, x, y, z] = v.NO_TURN, scale = v.ONE) =>
  fromColumns(
    v.scaled([1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)], scale[0]),
    v.scaled([2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)], scale[1]),
    v.scaled([2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)], scale[2]),
    position,
  );

/** @type {(pose: Rigid & { scale?: Vec3 }) => Matrix} */
export const matrixOf = (pose) => compose(pose.position, pose.rotation, pose.scale);

/** @type {(m: Matrix) => number} */
export const determinant = (m) => v.dot(column(m, 0), v.cross(column(m, 1), column(m, 2)));

/**
 * A mirror becomes a negative x scale; shear is left out.
 * @param {Matrix} m
 * @returns {Rigid & { scale: Vec3 }}
 */
export function decompose(m) {
  const position = origin(m);
  const scale = AXES.map((axis) => v.length(column(m, axis)));
  if (determinant(m) < 0) scale[0] = -scale[0];
  if (scale.includes(0)) return { position, rotation: v.NO_TURN, scale };
  const [a, b, c, , d, e, f, , g, h, i] = m.map((part, at) => part / scale[at % 4]);
  // Of the four ways to read a quaternion, take the one that divides by the largest number.
  let rotation = [d - b, c + g, f + h, 1 - a - e + i];
  if (a + e + i > 0) rotation = [1 + a + e + i, h - f, c - g, d - b];
  else if (a >= e && a >= i) rotation = [h - f, 1 + a - e - i, b + d, c + g];
  else if (e >= i) rotation = [c - g, b + d, 1 - a + e - i, f + h];
  return { position, rotation: v.normalized(rotation), scale };
}

/** `m` without its scale and shear. @type {(m: Matrix) => Matrix} */
export const rigid = (m) => compose(origin(m), decompose(m).rotation);

/** @param {Matrix} m */
export function isSheared(m) {
  const rebuilt = matrixOf(decompose(m));
  const largest = AXES.map((i) => Math.max(...column(m, i).map(Math.abs)));
  return m.some((part, i) => Math.abs(part - rebuilt[i]) > SHEAR_TOLERANCE * largest[i % 4]);
}

/** The inverse, or the nearest thing to it where a scale of zero leaves none. @param {Matrix} m */
export function invert(m) {
  const [x, y, z] = AXES.map((i) => column(m, i));
  const volume = determinant(m);
  const rows = volume
    ? [v.cross(y, z), v.cross(z, x), v.cross(x, y)].map((row) => v.scaled(row, 1 / volume))
    : [x, y, z].map((row) => v.scaled(row, 1 / (v.dot(row, row) || 1)));
  return rows.flatMap((row) => [...row, -v.dot(row, origin(m))]);
}

/** @type {(a: Matrix, b: Matrix, fraction: number) => Matrix} */
export const blend = (a, b, fraction) => {
  const [from, to] = [decompose(a), decompose(b)];
  return matrixOf({
    ...v.between(from, to, fraction),
    scale: v.mix(from.scale, to.scale, fraction),
  });
};

/** @type {(box: Bounds, m: Matrix) => Bounds} */
export const movedBounds = ({ low, high }, m) => {
  const box = { low: [m[3], m[7], m[11]], high: [m[3], m[7], m[11]] };
  for (let row = 0; row < 3; row++) {
    for (let i = 0; i < 3; i++) {
      box.low[row] += Math.min(m[4 * row + i] * low[i], m[4 * row + i] * high[i]);
      box.high[row] += Math.max(m[4 * row + i] * low[i], m[4 * row + i] * high[i]);
    }
  }
  return box;
};

/** @type {(boxes: Bounds[]) => Bounds} */
export const united = (boxes) =>
  boxes.reduce((a, b) => ({
    low: AXES.map((i) => Math.min(a.low[i], b.low[i])),
    high: AXES.map((i) => Math.max(a.high[i], b.high[i])),
  }));

/** All that a box covers on a straight way. @type {(box: Bounds, way: Vec3) => Bounds} */
export const swept = (box, way) =>
  united([box, { low: v.add(box.low, way), high: v.add(box.high, way) }]);

/** @type {(a: Bounds, b: Bounds) => number} */
export const gap = (a, b) =>
  v.length(AXES.map((i) => Math.max(a.low[i] - b.high[i], b.low[i] - a.high[i], 0)));
