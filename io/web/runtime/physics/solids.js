// Collision shapes, and whether they come within a distance. None of this needs Rapier.

import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";
import * as convex from "./convex.js";

/**
 * @import { Convex } from "./convex.js"
 * @typedef {{ bounds: Bounds, piece?: Convex, halves: Tree[] }} Tree Boxes around convex pieces.
 * @typedef {{ form: Form, pose: Rigid, before: Rigid }} Solid
 */

export const TOLERANCE = 5e-4; // as in Play, where Rapier's 32 bits need it

const SWEEP_DEGREES = 3;

/** A shape with a node's scale and shear in it. Without a shape it is a point. */
export class Form {
  /** @type {Tree | undefined} */ #tree;
  /** @type {Vec3[]} */ points = [];

  /** @param {Shape | undefined} shape @param {Surface | undefined} surface @param {Matrix} deformation */
  constructor(shape, surface, deformation) {
    this.shape = shape;
    this.deformation = deformation;
    this.triangles = surface?.triangles ?? [];
    for (let i = 0; surface && i < surface.points.length; i += 3) {
      this.points.push(m.direct(deformation, surface.points.slice(i, i + 3)));
    }
    this.isPlane = shape?.kind === "Plane";
    this.isHollow = this.triangles.length > 0 && !shape?.convex;
    const primitive = shape && convex.PRIMITIVES[shape.kind]?.(shape);
    /** The shape, or a hollow mesh's convex hull. */
    this.filled = primitive
      ? convex.moved(primitive, deformation)
      : convex.hull(this.triangles.length ? this.points : [v.ZERO]);
    this.whole = leaf(this.filled);
    const { low, high } = this.whole.bounds;
    this.size = this.isPlane ? Infinity : v.distance(low, high);
  }

  get tree() {
    if (!this.isHollow) return this.whole;
    this.#tree ??= split(
      Array.from({ length: this.triangles.length / 3 }, (_, i) =>
        leaf(convex.hull(this.triangles.slice(3 * i, 3 * i + 3).map((at) => this.points[at]))),
      ),
    );
    return this.#tree;
  }
}

/** @type {(piece: Convex) => Tree} */
const leaf = (piece) => ({ bounds: convex.bounds(piece), piece, halves: [] });

/** @param {Tree[]} leaves @returns {Tree} */
function split(leaves) {
  if (leaves.length === 1) return leaves[0];
  const bounds = m.united(leaves.map((one) => one.bounds));
  const sizes = v.subtract(bounds.high, bounds.low);
  const axis = sizes.indexOf(Math.max(...sizes));
  leaves.sort(
    ({ bounds: a }, { bounds: b }) => a.low[axis] + a.high[axis] - b.low[axis] - b.high[axis],
  );
  const middle = leaves.length >> 1;
  return { bounds, halves: [split(leaves.slice(0, middle)), split(leaves.slice(middle))] };
}

/**
 * Whether `moving` comes within a distance of `target` on a straight way, in the target's axes.
 * @param {Form} target @param {Form} moving @param {Rigid} start @param {Vec3} way @param {number} distance
 */
function cast(target, moving, start, way, distance) {
  if (moving.isPlane) return false;
  const [matrix, limit] = [m.matrixOf(start), distance * (1 + 1e-5) + TOLERANCE];
  /** @type {(piece: Convex) => Convex} */
  const passing = (piece) => convex.swept(convex.moved(piece, matrix), way);
  if (target.isPlane) return passing(moving.filled)([0, 0, -1])[2] <= limit;

  /** @type {(a: Tree, b: Tree) => boolean} */
  const meet = (a, b) => {
    if (m.gap(a.bounds, m.swept(m.movedBounds(b.bounds, matrix), way)) > limit) return false;
    if (a.piece && b.piece) return convex.areWithin(a.piece, passing(b.piece), limit);
    const [sizeA, sizeB] = [a, b].map(({ bounds }) => v.distance(bounds.low, bounds.high));
    return b.piece || (!a.piece && sizeA > sizeB)
      ? a.halves.some((half) => meet(half, b))
      : b.halves.some((half) => meet(a, half));
  };
  // For a distance between two meshes, the smaller counts as its hull.
  return meet(target.tree, target.isHollow && distance > 0.05 ? moving.whole : moving.tree);
}

/**
 * Whether the closest points are at most `distance` apart; with `sweep`, at any time in this tick.
 * @param {Solid} one @param {Solid} other @param {number} distance @param {boolean} sweep
 */
export function areWithin(one, other, distance, sweep) {
  const [a, b] = one.form.size < other.form.size ? [other, one] : [one, other];
  if (cast(a.form, b.form, v.relative(b.pose, a.pose), v.ZERO, distance)) return true;
  if (!sweep) return false;
  // A cast goes straight and does not turn, so a turning pair is swept in short pieces.
  const [turnA, turnB] = [a, b].map(
    ({ pose, before }) => v.axisAngle(v.multiply(pose.rotation, v.inverse(before.rotation))).angle,
  );
  const pieces = 1 + Math.floor((turnA + turnB) / v.DEGREE / SWEEP_DEGREES);
  const poses = Array.from({ length: pieces + 1 }, (_, i) =>
    v.relative(v.between(b.before, b.pose, i / pieces), v.between(a.before, a.pose, i / pieces)),
  );
  return poses
    .slice(1)
    .some((end, i) =>
      cast(a.form, b.form, poses[i], v.subtract(end.position, poses[i].position), distance),
    );
}
