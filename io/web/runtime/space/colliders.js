// The graph's collision shapes. Each is made, and brought up to date, only when it is asked for.

import { LARGEST, tooLarge } from "../limits.js";
import { CollisionShape, fitOf } from "../physics/solids.js";
import * as m from "./matrices.js";
import * as v from "./vectors.js";

/**
 * @import { Graph } from "./graph.js"
 * @import { Fit, Solid } from "../physics/solids.js"
 */

const ENDLESS = 1e9;
const GEOMETRY = new Set(["Box", "Sphere", "Cylinder", "Cone", "Capsule", "Plane", "Mesh"]);
const GROUND = { low: [-ENDLESS, -ENDLESS, -2 * ENDLESS], high: [ENDLESS, ENDLESS, 0] };

/** All that it holds is a cache. */
export class Colliders {
  /** @type {Map<number, CollisionShape>} */ #forms = new Map();
  /** @type {Map<number, { solid: Solid, placedAt: number }>} */ #solids = new Map();

  /** @param {Graph} graph */
  constructor(graph) {
    this.graph = graph;
    this.state = graph.state;
  }

  /** The solid nodes of a subtree. One without any counts as the point at its origin. @param {number} node */
  below(node) {
    const solids = this.graph.subtree(node).filter((found) => this.graph.nodes[found].isSolid);
    return solids.length ? solids : [node];
  }

  /** As `below`, but with what is only seen. @param {number} node */
  shaped(node) {
    const isShaped = (/** @type {number} */ n) => GEOMETRY.has(this.graph.shape(n)?.figure ?? "");
    const found = this.graph.subtree(node).filter(isShaped);
    return found.length ? found : [node];
  }

  /** The lowest and the highest that the boxes of a subtree's shapes reach. @param {number} node */
  heights(node) {
    const { low, high } = m.united(
      this.shaped(node).map((n) => this.bounds(n, this.graph.matrix(n))),
    );
    return [low[2], high[2]];
  }

  /** @param {number} node @returns {Surface | undefined} */
  surface(node) {
    const { surface } = this.graph.nodes[node];
    return surface === undefined ? undefined : this.graph.program.surfaces[surface];
  }

  /** @param {number} node @returns {Solid} */
  solid(node) {
    const [{ graph, state }, known] = [this, this.#solids.get(node)];
    if (known && Math.max(graph.movedAt[node], graph.reshapedAt[node]) <= known.placedAt) {
      return known.solid;
    }
    const matrix = m.product(state.world[node], m.compose(v.ZERO, v.NO_TURN, state.stretch[node]));
    state.fits[node] = fitOf(matrix, state.fits[node]);
    const { position, rotation } = m.decompose(matrix);
    const solid = { form: this.#form(node, state.fits[node]), pose: { position, rotation } };
    this.#solids.set(node, { solid, placedAt: graph.version });
    return solid;
  }

  /** @param {number} node @returns {Rigid} */
  poseBefore(node) {
    return m.decompose(this.state.previous[node]);
  }

  /** A box around the node's shape at a world matrix. @param {number} node @param {Matrix} matrix */
  bounds(node, matrix) {
    const [{ shape, center, extent }, stretch] = [this.graph.nodes[node], this.state.stretch[node]];
    if (shape?.figure === "Plane") return m.movedBounds(GROUND, matrix);
    const middle = v.times(stretch, center);
    const half = v.scaled(v.times(stretch, extent), 0.5);
    return m.movedBounds({ low: v.subtract(middle, half), high: v.add(middle, half) }, matrix);
  }

  /** @param {number} node @param {Fit} fit */
  #form(node, { deformation }) {
    const known = this.#forms.get(node);
    if (known?.deformation.every((part, i) => part === deformation[i])) return known;
    const { name, shape, isSolid } = this.graph.nodes[node];
    const form = new CollisionShape(isSolid ? shape : undefined, this.surface(node), deformation);
    // A large shape, its scale and its stretch may overflow only together.
    if (!(form.isPlane || form.size < 2000 * LARGEST)) throw tooLarge("size", name);
    this.#forms.set(node, form);
    return form;
  }
}
