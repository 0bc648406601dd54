// STEDEL's joints: frames on a shape's surface, by which one node stands on another.

import * as m from "./matrices.js";
import * as v from "./vectors.js";

/** @import { Node } from "./graph.js" */

/** The point by which a node stands on its parent, in its own axes. @param {Node} node */
export function ownJoint(node) {
  const joint = node.declared.toJoint;
  return joint ? m.origin(surfaceFrame(joint, node)) : v.ZERO;
}

/** The frame of the parent's joint that a node stands on, as it is now. @param {Node} node */
export function footing(node) {
  const joint = node.declared.fromJoint;
  if (!joint || node.parent.number < 0 || !node.isWhereDeclared) return m.IDENTITY;
  return surfaceFrame({ ...joint, direction: node.slidTo ?? joint.direction }, node.parent);
}

/** Where a ray along the joint's direction, which has y up, leaves the shape. @param {Joint} joint @param {Node} node */
function surfaceFrame(joint, { shape, stretch, isLens }) {
  const [point, normal] = onUnitShape(joint.direction, shape);
  const [w, ...axis] = fromYTo(v.scaled(normal, joint.inward ? -1 : 1));
  const change = isLens ? m.IDENTITY : m.Y_TO_Z;
  const offset = v.times(m.direct(change, point), v.scaled(shape?.extent ?? v.ZERO, 0.5));
  const at = v.times(v.add(shape?.center ?? v.ZERO, offset), stretch);
  return m.compose(at, [w, ...m.direct(change, axis)]);
}

/** The point and the outward normal. @param {Vec3} toward @param {Shape} [shape] */
function onUnitShape(toward, shape) {
  if (shape?.kind === "Sphere") return [v.unit(toward), v.unit(toward)];
  const point = v.scaled(toward, 1 / Math.max(...toward.map(Math.abs)));
  const on = point.map((part) => (Math.abs(part) > 1 - 1e-9 ? Math.sign(part) : 0));
  const isCone = shape?.kind === "Cone";
  if (!(isCone || shape?.kind === "Cylinder") || !(on[0] || on[2])) return [point, on];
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
