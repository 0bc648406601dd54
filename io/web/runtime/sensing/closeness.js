// Whether the shapes of two nodes, with all below them, come within a distance.

import { areWithin, cameWithin, TOLERANCE } from "../physics/solids.js";
import { REACH } from "../physics/walking.js";
import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";

/**
 * @import { Stage } from "../stage.js"
 * @typedef {number[][]} Sides
 */

const MARGIN = 0.03; // bodies within Rapier's contact distance may be pressing on each other
const FARTHEST = 2 ** 30; // millimetres

/**
 * Where one node is below the other, it does not count as part of that one.
 * @param {Stage} stage @param {number} first @param {number} second @returns {Sides}
 */
export function sidesOf({ graph, colliders }, first, second) {
  const [ones, others] = [colliders.below(first), colliders.below(second)];
  /** @type {(all: number[], part: number[], top: number) => number[]} */
  const without = (all, part, top) => {
    const left = new Set(part);
    const rest = all.filter((node) => !left.has(node));
    return rest.length ? rest : [top];
  };
  if (graph.lineage(second).includes(first)) return [without(ones, others, first), others];
  return [ones, graph.lineage(first).includes(second) ? without(others, ones, second) : others];
}

/**
 * With `sweep`, at any time in this tick.
 * @param {Stage} stage @param {Sides} sides @param {number} distance @param {boolean} sweep
 */
export function areClose(stage, sides, distance, sweep) {
  const [ones, others] = sides.map((side) =>
    side
      .filter((node) => stage.state.shown[node])
      .map((node) => ({ node, box: sweptBounds(stage, node) })),
  );
  if (!others.length) return false;
  const [reach, all] = [distance + MARGIN + TOLERANCE, m.united(others.map(({ box }) => box))];
  return ones.some(
    (one) =>
      m.gap(one.box, all) <= reach &&
      others.some(
        ({ node, box }) =>
          m.gap(one.box, box) <= reach && partsAreClose(stage, one.node, node, distance, sweep),
      ),
  );
}

/** To the millimetre, by bisection. @param {Stage} stage @param {number} first @param {number} second */
export function gapBetween(stage, first, second) {
  const [{ graph, state }, sides] = [stage, sidesOf(stage, first, second)];
  graph.refresh();
  if (!sides.every((side) => side.some((node) => state.shown[node]))) {
    return v.distance(graph.position(first), graph.position(second));
  }
  let [near, far] = [0, 1024];
  while (far < FARTHEST && !areClose(stage, sides, far / 1000, false)) far *= 32;
  while (near < far) {
    const middle = Math.floor((near + far) / 2);
    if (areClose(stage, sides, middle / 1000, false)) far = middle;
    else near = middle + 1;
  }
  return near / 1000;
}

/** A box around all that the shape has covered in this tick. @param {Stage} stage @param {number} node @returns {Bounds} */
function sweptBounds({ state, colliders }, node) {
  const [now, before] = [state.world[node], state.previous[node]];
  const box = colliders.bounds(node, now);
  const [low, high] = [[...box.low], [...box.high]];
  // No point of a shape has gone farther than its origin did, plus what turning adds.
  let [turn, arm] = [0, 0];
  for (let i = 0; i < 3; i++) {
    const at = now[4 * i + 3];
    low[i] += Math.min(before[4 * i + 3] - at, 0);
    high[i] += Math.max(before[4 * i + 3] - at, 0);
    arm += Math.max(high[i] - at, at - low[i]) ** 2;
    const axis = m.column(now, i);
    turn = Math.max(turn, v.distance(m.column(before, i), axis) / Math.max(v.length(axis), 1e-9));
  }
  const swing = v.scaled(v.ONE, 1.25 * turn * Math.sqrt(arm));
  return turn ? { low: v.subtract(low, swing), high: v.add(high, swing) } : { low, high };
}

/** @param {Stage} stage @param {number} one @param {number} other @param {number} asked @param {boolean} sweep */
function partsAreClose({ dynamics, colliders, program }, one, other, asked, sweep) {
  if (dynamics.pressed(one, other)) return true;
  const least = [one, other].includes(program.avatarBody) ? REACH - TOLERANCE : 0;
  const distance = Math.max(asked, least);
  if (areWithin(colliders.solid(one), colliders.solid(other), distance)) return true;
  const moving = (/** @type {number} */ node) => ({
    ...colliders.solid(node),
    before: colliders.poseBefore(node),
  });
  return sweep && cameWithin(moving(one), moving(other), distance);
}
