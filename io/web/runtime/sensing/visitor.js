// What the visitor can reach, and what is on the screen for them.

import { NO_NODE } from "../program.js";
import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";

/** @import { Stage } from "../stage.js" */

/**
 * Whether the eye is that near the box around any shape of the node's, or else its origin.
 * @param {Stage} stage @param {number} node @param {number} reach
 */
export function isWithinReach({ graph, colliders, program, hasAvatar }, node, reach) {
  const eye = graph.position(program.avatar);
  const isNear = (/** @type {number} */ part) => {
    const [matrix, { low, high }] = [graph.matrix(part), colliders.bounds(part, m.IDENTITY)];
    const own = m.apply(m.invert(matrix), eye);
    const nearest = own.map((along, axis) => Math.min(Math.max(along, low[axis]), high[axis]));
    return v.distance(m.apply(matrix, nearest), eye) <= reach + 1e-6;
  };
  return hasAvatar && colliders.shaped(node).some(isNear);
}

/**
 * A card that is pinned on a hidden object is not, nor is any part of a spare copy.
 * @param {Stage} stage @param {number} part
 */
export function isOnScreen({ program, state }, part) {
  const { term, copy = NO_NODE } = program.parts[part];
  const anchors = [term.kind === "ScreenCard" ? term.node : NO_NODE, copy];
  return state.onScreen[part] && anchors.every((node) => node === NO_NODE || state.present[node]);
}

/** The latest that runs and has no answer yet. @param {Stage} stage */
export function openQuestion({ program, state }) {
  const playbacks = program.questions.map((action) => state.playbacks[action]);
  const asking = playbacks.flatMap((p) => (p?.phase === "running" ? (p.run ?? []) : []));
  const runs = asking.sort((a, b) => b - a).map((number) => state.runs[number]);
  return runs.find(({ duration }) => duration === null);
}
