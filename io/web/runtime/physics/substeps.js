// How many steps a tick needs, so that no body passes through another.

import { TICKS_PER_SECOND } from "../events.js";
import * as v from "../space/vectors.js";

/**
 * @typedef {{ reach: number, stride: number, arm: number }} Bulk A body's rough size, in metres: no
 *   part is farther than `reach` from its origin, something may sink in by `stride` in one step, and
 *   `arm` sticks out of its core, since rolling takes a ball nowhere.
 * @typedef {{ position: Vec3, velocity: Vec3, spin: number, bulk: Bulk, led: boolean }} Mover
 */

const LEAST_STRIDE = 0.02; // metres; Rapier sees a contact coming from this far
const MOST = 64;
const AS_IN_BLENDER = 4; // its default of 10 substeps at 24 frames a second
const BODY_STEPS = 4000; // the work that a tick may take, where that is more than Blender's default

/** @param {{ form: import("./solids.js").CollisionShape, pose: Rigid }[]} parts @returns {Bulk} */
export function bulkOf(parts) {
  let [reach, depth] = [0, Number.MAX_VALUE]; // JSON has no Infinity
  for (const { form, pose } of parts.filter((part) => !part.form.isPlane)) {
    const { low, high } = form.whole.bounds;
    const middle = v.length(v.mix(low, high, 0.5));
    reach = Math.max(reach, v.length(pose.position) + middle + form.size / 2);
    depth = form.isHollow ? 0 : Math.min(depth, Math.min(...v.subtract(high, low)) / 2);
  }
  const arm = Math.max(reach - Math.sqrt(3) * depth, 0);
  return { reach, stride: Math.max(depth, LEAST_STRIDE), arm };
}

/** The most that a tick takes with so many free bodies. @param {number} free */
export function mostSubsteps(free) {
  return Math.min(Math.max(Math.floor(BODY_STEPS / free), AS_IN_BLENDER), MOST);
}

/** @param {Mover[]} movers */
export function countSubsteps(movers) {
  const bodies = movers.map(({ position, velocity, spin, bulk, led }) => {
    const way = v.scaled(velocity, 1 / TICKS_PER_SECOND);
    const swing = (spin * (led ? bulk.reach : bulk.arm)) / TICKS_PER_SECOND;
    return { ...bulk, position, led, way, swing, travel: v.length(way) + swing };
  });
  const stride = bodies.reduce((least, body) => Math.min(least, body.stride), Infinity);
  let needed = 1;
  for (const one of bodies.filter(({ travel }) => 2 * travel > stride)) {
    for (const other of bodies) {
      if (one === other || (one.led && other.led)) continue;
      const span = one.reach + one.travel + other.reach + other.travel;
      if (one.position.some((part, i) => Math.abs(part - other.position[i]) > span)) continue;
      const closing = v.distance(one.way, other.way) + one.swing + other.swing;
      needed = Math.max(needed, closing / Math.min(one.stride, other.stride));
    }
  }
  return Math.ceil(needed);
}
