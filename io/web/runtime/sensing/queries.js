// What expressions ask about where things are.

import { TICKS_PER_SECOND } from "../events.js";
import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";
import { areClose, sidesOf } from "./closeness.js";

/** @import { Stage } from "../stage.js" */

const STILL = 1e-3; // metres a second
const CLOSE = 1e-6;
const SIDES = {
  "right of": [1, 0, 0],
  "left of": [-1, 0, 0],
  behind: [0, 1, 0],
  "in front of": [0, -1, 0],
  above: [0, 0, 1],
  below: [0, 0, -1],
};

/** @param {Stage} stage @param {number} node @param {Trait} trait */
export function hasTrait({ graph, state }, node, trait) {
  if (trait === "exists") return graph.exists(node);
  if (trait === "shown") return graph.exists(node) && state.shown[node];
  const changes = graph.matrix(node).map((part, i) => Math.abs(part - state.previous[node][i]));
  const isStill = Math.max(...changes) * TICKS_PER_SECOND < STILL;
  return isStill === (trait === "still");
}

/** @param {Stage} stage @param {number} node @param {Measure} measure */
export function measureOf({ graph, state }, node, measure) {
  const [matrix, at] = [graph.matrix(node), graph.position(node)];
  if (measure === "speed") return v.distance(at, m.origin(state.previous[node])) * TICKS_PER_SECOND;
  if (measure === "altitude") return at[2];
  const extent = v.times(state.stretch[node], graph.nodes[node].extent);
  const [width, depth, height] = extent.map(
    (size, i) => v.length(m.column(matrix, i)) * Math.abs(size),
  );
  return { width, depth, height, size: Math.max(width, depth, height) }[measure];
}

/** @param {Stage} stage @param {number} one @param {number} other */
export function distanceBetween({ graph }, one, other) {
  return v.distance(graph.position(one), graph.position(other));
}

/** @param {Stage} stage @param {number} one @param {Relation} relation @param {number} other */
export function areRelated(stage, one, relation, other) {
  const { graph, state } = stage;
  if (!(graph.exists(one) && graph.exists(other))) return false;
  graph.refresh();
  if (relation === "touching") return areClose(stage, sidesOf(stage, one, other), 0, false);
  if (relation === "approaching" || relation === "receding from") {
    const before = v.distance(m.origin(state.previous[one]), m.origin(state.previous[other]));
    const rate = (distanceBetween(stage, one, other) - before) * TICKS_PER_SECOND;
    return relation === "approaching" ? rate < -STILL : rate > STILL;
  }
  if (relation === "inside") {
    const frame = m.invert(graph.matrix(other));
    const [inner, outer] = [box(stage, one, frame), box(stage, other, frame)];
    return m.AXES.every(
      (i) => inner.low[i] >= outer.low[i] - CLOSE && inner.high[i] <= outer.high[i] + CLOSE,
    );
  }
  return v.dot(v.subtract(graph.position(one), graph.position(other)), SIDES[relation]) > CLOSE;
}

/**
 * The bounds of the node's own shape, or else of the solids below it, in a frame.
 * @param {Stage} stage @param {number} node @param {Matrix} frame
 */
function box({ graph, colliders, program }, node, frame) {
  const parts = graph.shape(node) || node === program.avatar ? [node] : colliders.below(node);
  return m.united(
    parts.map((part) => colliders.bounds(part, m.product(frame, graph.matrix(part)))),
  );
}
