// Proximity and visibility sensors: boxes that watch the avatar's eye and the view.

import { event } from "../events.js";
import * as convex from "../physics/convex.js";
import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";

/** @import { Stage } from "../stage.js" */

// The view's shape is fixed, so that a run does not depend on the size of a window.
const VIEW_ASPECT = 16 / 9;

export class Zones {
  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
  }

  check() {
    const { graph, state, program, reports } = this.stage;
    for (const [number, { name, term, order, node }] of program.zones.entries()) {
      const box = m.product(graph.matrix(node), m.compose(term.center));
      const sees = term.kind === "VisibilitySensor";
      const measure = () => (sees ? this.#inView(term.size, box) : this.#aroundEye(term.size, box));
      const inside = state.shown[node] && (reports?.zones.get(name) ?? measure());
      if (inside === state.inside[number]) continue;
      state.inside[number] = inside;
      const kinds = sees ? ["NotVisible", "Visible"] : ["Exit", "Enter"];
      this.stage.raiseEvent(event(kinds[Number(inside)], name), order);
    }
  }

  /** @param {Vec3} size @param {Matrix} box */
  #aroundEye(size, box) {
    const { graph, program, hasAvatar } = this.stage;
    const eye = m.apply(m.invert(box), graph.position(program.avatar));
    return hasAvatar && eye.every((part, i) => Math.abs(part) <= size[i] / 2 + 1e-9);
  }

  /** @param {Vec3} size @param {Matrix} box */
  #inView(size, box) {
    const view = this.stage.view();
    if (!view) return false;
    const seen = convex.moved(convex.box(size), m.product(m.invert(view), box));
    // The view has no far end, so a pyramid that reaches past the box stands for it.
    const depth = Math.max(1 - seen([0, 0, -1])[2], 1);
    const tall = depth * Math.tan((this.stage.lens().angle * v.DEGREE) / 2);
    const corners = [-1, 1].flatMap((x) =>
      [-1, 1].map((y) => [x * tall * VIEW_ASPECT, y * tall, -depth]),
    );
    return convex.areWithin(convex.hull([v.ZERO, ...corners]), seen, 1e-6);
  }
}
