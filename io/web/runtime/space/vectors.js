// Vectors and quaternions, as arrays that are never changed.

export const ZERO = [0, 0, 0];
export const ONE = [1, 1, 1];
export const X = [1, 0, 0];
export const Y = [0, 1, 0];
export const Z = [0, 0, 1];
export const NO_TURN = [1, 0, 0, 0];
export const DEGREE = Math.PI / 180;

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const times = (a, b) => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];
/** @type {(a: Vec3, factor: number) => Vec3} */
export const scaled = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];
/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vec3) => number} */
export const length = (a) => Math.sqrt(dot(a, a));
/** @type {(a: Vec3, b: Vec3) => number} */
export const distance = (a, b) => length(subtract(a, b));
/** @type {(a: Vec3) => Vec3} */
export const unit = (a) => scaled(a, 1 / (length(a) || 1));
/** @type {(a: Vec3, b: Vec3, fraction: number) => Vec3} */
export const mix = (a, b, fraction) => add(a, scaled(subtract(b, a), fraction));
/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** @type {(axis: Vec3, degrees: number) => Quat} */
export const turn = (axis, degrees) => {
  const half = (degrees * DEGREE) / 2;
  return length(axis) ? [Math.cos(half), ...scaled(axis, Math.sin(half) / length(axis))] : NO_TURN;
};

/** The axis, and the angle in radians: at most half a turn. @param {Quat} rotation */
export function axisAngle(rotation) {
  const [w, ...axis] = rotation[0] < 0 ? rotation.map((part) => -part) : rotation;
  const sine = length(axis);
  return sine < 1e-12
    ? { axis: Z, angle: 0 }
    : { axis: unit(axis), angle: 2 * Math.atan2(sine, w) };
}

/** The rotation `b`, then `a`. @type {(a: Quat, b: Quat) => Quat} */
export const multiply = ([aw, ax, ay, az], [bw, bx, by, bz]) => [
  aw * bw - ax * bx - ay * by - az * bz,
  aw * bx + ax * bw + ay * bz - az * by,
  aw * by - ax * bz + ay * bw + az * bx,
  aw * bz + ax * by - ay * bx + az * bw,
];

/** @type {(rotation: Quat) => Quat} */
export const inverse = ([w, x, y, z]) => [w, -x, -y, -z];

/** @type {(rotation: Quat) => Quat} */
export const normalized = (rotation) => {
  const size = Math.hypot(...rotation);
  return size ? rotation.map((part) => part / size) : NO_TURN;
};

/** @type {(rotation: Quat, vector: Vec3) => Vec3} */
export const rotate = ([w, ...axis], vector) => {
  const twice = scaled(cross(axis, vector), 2);
  return add(add(vector, scaled(twice, w)), cross(axis, twice));
};

/** Blends along the shorter arc. @type {(a: Quat, b: Quat, fraction: number) => Quat} */
export const slerp = (a, b, fraction) => {
  const cosine = a.reduce((sum, part, i) => sum + part * b[i], 0);
  let shares = [1 - fraction, fraction];
  if (1 - Math.abs(cosine) > 1e-5) {
    const angle = Math.acos(Math.abs(cosine));
    shares = shares.map((share) => Math.sin(share * angle) / Math.sin(angle));
  }
  return a.map((part, i) => part * shares[0] + b[i] * (cosine < 0 ? -shares[1] : shares[1]));
};

/** @type {(pose: Rigid, frame: Rigid) => Rigid} */
export const relative = (pose, frame) => ({
  position: rotate(inverse(frame.rotation), subtract(pose.position, frame.position)),
  rotation: multiply(inverse(frame.rotation), pose.rotation),
});

/** @type {(a: Rigid, b: Rigid, fraction: number) => Rigid} */
export const between = (a, b, fraction) => ({
  position: mix(a.position, b.position, fraction),
  rotation: normalized(slerp(a.rotation, b.rotation, fraction)),
});
