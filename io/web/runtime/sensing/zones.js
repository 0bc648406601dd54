// Proximity and visibility sensors: boxes that watch the avatar's eye and the view.

import { event } from "../events.js";
import * as convex from "../physics/convex.js";
import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";

/**
 * @import { Stage } from "../stage.js"
 * @typedef {Declaration & { order: number, inside: boolean }} Zone
 */

const VIEW_ASPECT = 16 / 9;

export class Zones {
  /** @type {Map<string, boolean>} What the X3D browser's own sensors say, where that counts. */
  reported = new Map();
  /** @type {Zone[]} */ #zones = [];

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
  }

  /** @param {Declaration} declaration @param {number} order */
  add(declaration, order) {
    this.#zones.push({ ...declaration, order, inside: false });
  }

  reset() {
    for (const zone of this.#zones) zone.inside = false;
  }

  check() {
    const { graph } = this.stage;
    for (const zone of this.#zones) {
      const node = graph.nodes[zone.node];
      const box = m.product(graph.matrix(node), m.compose(zone.term.center));
      const sees = zone.term.kind === "VisibilitySensor";
      const measure = () => (sees ? this.#inView(zone.term, box) : this.#aroundEye(zone.term, box));
      const inside = node.shown && (this.reported.get(zone.name) ?? measure());
      if (inside === zone.inside) continue;
      zone.inside = inside;
      const kinds = sees ? ["NotVisible", "Visible"] : ["Exit", "Enter"];
      this.stage.raise(event(kinds[Number(inside)], zone.name), zone.order);
    }
  }

  /** @param {Term} term @param {Matrix} box */
  #aroundEye({ size }, box) {
    const eye = m.apply(m.invert(box), m.origin(this.stage.graph.avatar.world));
    return this.stage.hasAvatar && eye.every((part, i) => Math.abs(part) <= size[i] / 2 + 1e-9);
  }

  /** @param {Term} term @param {Matrix} box */
  #inView(term, box) {
    const view = this.stage.view();
    if (!view) return false;
    const seen = convex.moved(convex.PRIMITIVES.Box(term), m.product(m.invert(view), box));
    // The view has no far end, so a pyramid that reaches past the box stands for it.
    const depth = Math.max(1 - seen([0, 0, -1])[2], 1);
    const tall = depth * Math.tan((this.stage.lensAngle * v.DEGREE) / 2);
    const corners = [-1, 1].flatMap((x) =>
      [-1, 1].map((y) => [x * tall * VIEW_ASPECT, y * tall, -depth]),
    );
    return convex.areWithin(convex.hull([v.ZERO, ...corners]), seen, 1e-6);
  }
}
