// STEDEL's joints: frames on a shape's surface, by which one node stands on another.

import * as m from "./matrices.js";
import * as v from "./vectors.js";

/**
 * The frame where a ray along the joint's direction, which has y up, leaves the node's shape.
 * @param {JointData} joint @param {NodeData} node @param {Vec3} stretch
 */
export function surfaceFrame(joint, { shape, extent, center, isLens }, stretch) {
  const [point, normal] = onUnitShape(joint.direction, shape);
  const [w, ...axis] = fromYTo(v.scaled(normal, joint.inward ? -1 : 1));
  const change = isLens ? m.IDENTITY : m.Y_TO_Z;
  const offset = v.times(m.direct(change, point), v.scaled(extent, 0.5));
  const at = v.times(v.add(center, offset), stretch);
  return m.compose(at, [w, ...m.direct(change, axis)]);
}

/** The point and the outward normal. @param {Vec3} toward @param {Shape} [shape] */
function onUnitShape(toward, shape) {
  if (shape?.figure === "Sphere") return [v.unit(toward), v.unit(toward)];
  const point = v.scaled(toward, 1 / Math.max(...toward.map(Math.abs)));
  const on = point.map((part) => (Math.abs(part) > 1 - 1e-9 ? Math.sign(part) : 0));
  const isCone = shape?.figure === "Cone";
  if (!(isCone || shape?.figure === "Cylinder") || !(on[0] || on[2])) return [point, on];
  const [x, , z] = v.unit([point[0], 0, point[2]]);
  const y = point[1];
  const isSlope = isCone && !on[1];
  const radius = isSlope ? (1 - y) / 2 : Number(!(isCone && y > 0));
  return [
    [x * radius, y, z * radius],
    [x, isSlope ? shape.radius / shape.height : on[1], z],
  ];
}

/** The shortest turn; for -y, half a turn about x. @param {Vec3} normal */
function fromYTo(normal) {
  const [x, y, z] = v.unit(normal);
  return y < -1 + 1e-12 ? [0, 1, 0, 0] : v.normalized([1 + y, z, 0, -x]);
}
