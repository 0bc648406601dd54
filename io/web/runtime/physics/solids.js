// Collision shapes, and whether they come within a distance. None of this needs Rapier.

import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";
import * as convex from "./convex.js";

/**
 * @import { Convex } from "./convex.js"
 * @typedef {{ bounds: Bounds, piece?: Convex, halves: Tree[] }} Tree Boxes around convex pieces.
 * @typedef {{ form: CollisionShape, pose: Rigid }} Solid A collision shape at its place.
 * @typedef {{ deformation: Matrix, sizes: Matrix }} Fit The scale and shear that are built into a
 *   collision shape. The sizes are the products of its columns, which no rotation changes.
 */

export const TOLERANCE = 5e-4; // as in Play, where Rapier's 32 bits need it

const SWEEP_DEGREES = 3;

/** A shape with a node's scale and shear in it. Without a shape it is a point. */
export class CollisionShape {
  /** @type {Tree | undefined} */ #tree;
  /** @type {Vec3[]} */ points = [];

  /** @param {Shape | undefined} shape @param {Surface | undefined} surface @param {Matrix} deformation */
  constructor(shape, surface, deformation) {
    this.shape = shape;
    this.deformation = deformation;
    this.triangles = surface?.triangles ?? new Uint32Array();
    for (let i = 0; surface && i < surface.points.length; i += 3) {
      this.points.push(m.direct(deformation, [...surface.points.subarray(i, i + 3)]));
    }
    this.isPlane = shape?.figure === "Plane";
    this.isHollow = this.triangles.length > 0 && shape?.figure === "Mesh" && !shape.convex;
    const primitive = convex.primitive(shape);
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
        leaf(convex.hull([0, 1, 2].map((at) => this.points[this.triangles[3 * i + at]]))),
      ),
    );
    return this.#tree;
  }
}

/**
 * The old one stays unless the shape has really changed, since a new shape is costly.
 * @param {Matrix} matrix @param {Fit} [old] @returns {Fit}
 */
export function fitOf(matrix, old) {
  const linear = m.placed(matrix, v.ZERO);
  const sizes = m.product(m.transposed(linear), linear);
  const limit = 1e-5 * Math.max(...sizes);
  if (old?.sizes.every((size, i) => Math.abs(size - sizes[i]) <= limit)) return old;
  const back = m.compose(v.ZERO, v.inverse(m.decompose(linear).rotation));
  return { deformation: m.product(back, linear), sizes };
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
 * @param {CollisionShape} target @param {CollisionShape} moving @param {Rigid} start @param {Vec3} way @param {number} distance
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

/** Whether the closest points are at most `distance` apart. @param {Solid} a @param {Solid} b @param {number} distance @returns {boolean} */
export function areWithin(a, b, distance) {
  if (a.form.size < b.form.size) return areWithin(b, a, distance);
  return cast(a.form, b.form, v.relative(b.pose, a.pose), v.ZERO, distance);
}

/**
 * Whether they were within `distance` at any time on their way from the poses before.
 * @param {Solid & { before: Rigid }} a @param {Solid & { before: Rigid }} b @param {number} distance
 * @returns {boolean}
 */
export function cameWithin(a, b, distance) {
  if (a.form.size < b.form.size) return cameWithin(b, a, distance);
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
