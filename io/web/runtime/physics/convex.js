// The distance between convex shapes, by the method of Gilbert, Johnson and Keerthi.

import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";

/** @typedef {(direction: Vec3) => Vec3} Convex A shape, as its farthest point in any direction. */

const MAX_STEPS = 64;
const PRECISION = 1e-7;

/** @type {(points: Vec3[]) => Convex} */
export const hull = (points) => (direction) =>
  points.reduce((a, b) => (v.dot(b, direction) > v.dot(a, direction) ? b : a));

/** @type {(shape: Convex, matrix: Matrix) => Convex} */
export const moved = (shape, matrix) => {
  const back = m.transposed(matrix);
  return (direction) => m.apply(matrix, shape(m.direct(back, direction)));
};

/** All that a shape covers on a straight way. @type {(shape: Convex, way: Vec3) => Convex} */
export const swept = (shape, way) => (direction) =>
  v.dot(way, direction) > 0 ? v.add(shape(direction), way) : shape(direction);

/** @type {(direction: Vec3, radius: number, z: number) => Vec3} */
const onRim = ([x, y], radius, z) => v.add(v.scaled(v.unit([x, y, 0]), radius), [0, 0, z]);

/** @type {(size: Vec3) => Convex} */
export const box = (size) => (d) => d.map((part, i) => (part < 0 ? -size[i] : size[i]) / 2);

/** @param {Shape} [shape] @returns {Convex | undefined} */
export function primitive(shape) {
  switch (shape?.figure) {
    case "Box":
      return box(shape.size);
    case "Sphere":
      return (d) => v.scaled(v.unit(d), shape.radius);
    case "Capsule":
      return (d) =>
        v.add(v.scaled(v.unit(d), shape.radius), [0, 0, (Math.sign(d[2]) * shape.height) / 2]);
    case "Cylinder":
      return (d) => onRim(d, shape.radius, (Math.sign(d[2]) * shape.height) / 2);
    case "Cone":
      return (d) => hull([[0, 0, shape.height / 2], onRim(d, shape.radius, -shape.height / 2)])(d);
  }
}

/** @type {(shape: Convex) => Bounds} */
export const bounds = (shape) => ({
  low: [v.X, v.Y, v.Z].map((axis, i) => shape(v.scaled(axis, -1))[i]),
  high: [v.X, v.Y, v.Z].map((axis, i) => shape(axis)[i]),
});

/** Whether the closest points are at most `limit` apart. @param {Convex} a @param {Convex} b @param {number} limit */
export function areWithin(a, b, limit) {
  /** @type {(away: Vec3) => Vec3} */
  const difference = (away) => v.subtract(a(v.scaled(away, -1)), b(away));
  let point = difference(v.X);
  let corners = [point];
  for (let step = 0; step < MAX_STEPS; step++) {
    const atMost = v.length(point);
    if (atMost <= limit) return true;
    const next = difference(point);
    const atLeast = v.dot(point, next) / atMost;
    if (atLeast > limit || atMost - atLeast < PRECISION) return false;
    ({ point, corners } = nearest([next, ...corners]));
  }
  return false;
}

/**
 * The point of a simplex that is nearest to the origin, and the corners of the face that it is on.
 * @param {Vec3[]} corners The first is the newest, which that face always has.
 * @returns {{ point: Vec3, corners: Vec3[] }}
 */
function nearest(corners) {
  const point = foot(corners);
  if (point) return { point, corners };
  return corners
    .slice(1)
    .map((_, skipped) => nearest(corners.filter((_, i) => i !== skipped + 1)))
    .reduce((a, b) => (v.length(b.point) < v.length(a.point) ? b : a));
}

/** The foot of the perpendicular from the origin, if that is inside. @param {Vec3[]} corners */
function foot([first, ...others]) {
  if (!others.length) return first;
  const edges = others.map((corner) => v.subtract(corner, first));
  // Normals stand in for the edges that it lacks, so that one inverse serves every case.
  const across = edges[1] ?? v.cross(edges[0], leastAxis(edges[0]));
  const frame = m.fromColumns(edges[0], across, edges[2] ?? v.cross(edges[0], across), first);
  const full = m.AXES.reduce((volume, i) => volume * v.length(m.column(frame, i)), 1);
  if (Math.abs(m.determinant(frame)) <= 1e-12 * full) return undefined;
  const shares = m.origin(m.invert(frame)).map((share, i) => (i < edges.length ? share : 0));
  const isInside = shares.every((share) => share >= 0) && v.dot(shares, v.ONE) <= 1;
  return isInside ? m.apply(frame, shares) : undefined;
}

/** An axis that is far from parallel to a vector. @param {Vec3} vector */
function leastAxis(vector) {
  return Math.abs(vector[0]) < Math.abs(vector[1]) ? v.X : v.Y;
}
