// The graph's collision shapes. Each is made, and brought up to date, only when it is asked for.

import { Form } from "../physics/solids.js";
import * as m from "./matrices.js";
import * as v from "./vectors.js";

/**
 * @import { Node } from "./graph.js"
 * @import { Solid } from "../physics/solids.js"
 */

const FAR = 1e9;
const GROUND = { low: [-FAR, -FAR, -2 * FAR], high: [FAR, FAR, 0] };

/** @type {WeakMap<Node, { form: Form, sizes: Matrix }>} */
const forms = new WeakMap();

/** The solid nodes of a subtree. One without any counts as the point at its origin. @param {Node} node */
export function solidsBelow(node) {
  const solids = node.subtree().filter((found) => found.declared.solid);
  return solids.length ? solids : [node];
}

/** @param {Node} node @param {Surface[]} surfaces @returns {Solid} */
export function solidOf(node, surfaces) {
  const matrix = m.product(
    m.placed(node.world, v.ZERO),
    m.compose(v.ZERO, v.NO_TURN, node.stretch),
  );
  const { rotation } = m.decompose(matrix);
  // The columns' lengths and the angles between them say whether the shape has changed.
  const sizes = m.product(m.transposed(matrix), matrix);
  const limit = 1e-5 * Math.max(...sizes);
  let known = forms.get(node);
  if (!known || known.sizes.some((size, i) => Math.abs(size - sizes[i]) > limit)) {
    const shape = node.declared.solid ? node.shape : undefined;
    const deformation = m.product(m.compose(v.ZERO, v.inverse(rotation)), matrix);
    known = { form: new Form(shape, surfaces[shape?.surface], deformation), sizes };
    forms.set(node, known);
  }
  const pose = { position: m.origin(node.world), rotation };
  return { form: known.form, pose, before: m.decompose(node.previous) };
}

/** A box around the node's shape at a world matrix. @param {Node} node @param {Matrix} matrix */
export function boundsOf({ shape, stretch }, matrix) {
  if (shape?.kind === "Plane") return m.movedBounds(GROUND, matrix);
  const middle = v.times(stretch, shape?.center ?? v.ZERO);
  const half = v.scaled(v.times(stretch.map(Math.abs), shape?.extent ?? v.ZERO), 0.5);
  return m.movedBounds({ low: v.subtract(middle, half), high: v.add(middle, half) }, matrix);
}

/** A box around all that the shape has covered in this tick. @param {Node} node @returns {Bounds} */
export function sweptBounds(node) {
  const { world, previous } = node;
  const at = m.origin(world);
  const { low, high } = m.swept(boundsOf(node, world), v.subtract(m.origin(previous), at));
  // No point of a shape has gone farther than its origin did, plus what turning adds.
  const turns = m.AXES.map((i) => {
    const axis = m.column(world, i);
    return v.distance(m.column(previous, i), axis) / Math.max(v.length(axis), 1e-9);
  });
  const arm = v.length(m.AXES.map((i) => Math.max(high[i] - at[i], at[i] - low[i])));
  const swing = v.scaled(v.ONE, 1.25 * Math.max(...turns) * arm);
  return { low: v.subtract(low, swing), high: v.add(high, swing) };
}
