// Shapes, vectors and poses as Rapier has them.

import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";

/**
 * @import { ColliderDesc, RigidBody } from "@dimforge/rapier3d-compat"
 * @import { CollisionShape } from "./solids.js"
 */

const THIN = 1e-5; // the least thickness, and the size of a point
export const UPRIGHT = v.turn(v.X, 90); // Rapier's round shapes run along y
const CORNERS = [-1, 1].flatMap((x) => [-1, 1].flatMap((y) => [-1, 1].map((z) => [x, y, z])));
/** Directions all round, in which the farthest points of a round shape make a hull like it. */
const GLOBE = Array.from({ length: 32 * 17 }, (_, i) =>
  v.rotate(v.multiply(v.turn(v.Z, i * 11.25), v.turn(v.X, (i >> 5) * 11.25)), v.Z),
);

/** @param {Vec3} parts */
export const vector = ([x, y, z]) => ({ x, y, z });
/** @param {Quat} parts */
export const quaternion = ([w, x, y, z]) => ({ w, x, y, z });

/** @param {RigidBody} body @returns {Rigid} */
export function poseOf(body) {
  const [at, { w, x, y, z }] = [body.translation(), body.rotation()];
  return { position: [at.x, at.y, at.z], rotation: [w, x, y, z] };
}

/** The collider, and the turn that stands it up. @param {Rapier} rapier @param {CollisionShape} form */
export function colliderOf(rapier, form) {
  const plan = exact(rapier, form);
  const isRound = ["Capsule", "Cylinder", "Cone"].includes(form.shape?.figure ?? "");
  if (plan) return { plan, turn: isRound ? UPRIGHT : v.NO_TURN };
  if (!form.isHollow) return { plan: hull(rapier, form), turn: v.NO_TURN };
  const points = new Float32Array(form.points.flat());
  // Without the flag, wheels trip on the edges between a floor's triangles.
  const smooth = rapier.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED;
  return { plan: rapier.ColliderDesc.trimesh(points, form.triangles, smooth), turn: v.NO_TURN };
}

/** What a hollow mesh would weigh if its hull were filled at density 1. @param {Rapier} rapier @param {CollisionShape} form */
export function weighHull(rapier, form) {
  const scales = new rapier.World(vector(v.ZERO));
  const body = scales.createRigidBody(rapier.RigidBodyDesc.dynamic());
  scales.createCollider(hull(rapier, form), body);
  body.recomputeMassPropertiesFromColliders();
  const { x, y, z } = body.principalInertia();
  const [volume, center, axes] = [body.mass(), body.localCom(), body.principalInertiaLocalFrame()];
  scales.free();
  return { volume, center, moments: [x, y, z], axes };
}

/** Rapier's own primitive, if the deformation leaves it one. @param {Rapier} rapier @param {CollisionShape} form */
function exact({ ColliderDesc: Plan, HalfSpace }, { shape, deformation, triangles }) {
  if (!shape || (shape.figure === "Mesh" && !triangles.length)) return Plan.ball(THIN);
  if (shape.figure === "Plane") return new Plan(new HalfSpace(vector(v.Z)));
  const [x, y, z] = m.AXES.map((i) => Math.abs(deformation[5 * i]));
  const slack = 1e-4 * Math.max(x, y, z);
  if (deformation.some((part, i) => i % 5 && Math.abs(part) > slack)) return undefined;
  if (shape.figure === "Box") {
    const [a, b, c] = v.times(shape.size, [x, y, z]).map((size) => Math.max(size / 2, THIN));
    return Plan.cuboid(a, b, c);
  }
  if (Math.abs(x - y) > slack) return undefined;
  const isEven = Math.abs(x - z) <= slack;
  if (shape.figure === "Sphere" && isEven) return Plan.ball(Math.max(shape.radius * x, THIN));
  if (!("height" in shape)) return undefined;
  const [half, radius] = [(shape.height * z) / 2, shape.radius * x].map((n) => Math.max(n, THIN));
  if (shape.figure === "Cylinder") return Plan.cylinder(half, radius);
  if (shape.figure === "Cone") return Plan.cone(half, radius);
  return isEven ? Plan.capsule(half, radius) : undefined;
}

/** @param {Rapier} rapier @param {CollisionShape} form */
function hull(rapier, form) {
  const back = m.transposed(m.invert(form.deformation));
  let points = form.points.length
    ? form.points
    : GLOBE.map((way) => form.filled(m.direct(back, way)));
  if (isFlat(points)) {
    // Flat things have no hull until they are given some thickness.
    const half = 5e-5 * Math.max(form.size, 1);
    points = points.flatMap((point) => CORNERS.map((way) => v.add(point, v.scaled(way, half))));
  }
  return /** @type {ColliderDesc} */ (
    rapier.ColliderDesc.convexHull(new Float32Array(points.flat()))
  );
}

/** @param {Vec3[]} points */
function isFlat(points) {
  const offsets = points.map((point) => v.subtract(point, points[0]));
  /** @type {(vectors: Vec3[]) => Vec3} */
  const longest = (vectors) => vectors.reduce((a, b) => (v.length(b) > v.length(a) ? b : a));
  const along = longest(offsets);
  const normal = v.unit(longest(offsets.map((offset) => v.cross(along, offset))));
  return offsets.every((offset) => Math.abs(v.dot(offset, normal)) <= THIN * v.length(along));
}
