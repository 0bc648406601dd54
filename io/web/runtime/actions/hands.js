// The runs of actions that take things, put them down and throw them.

import { EYE_HEIGHT, Legs, STEP_HEIGHT } from "../physics/walking.js";
import { NO_NODE } from "../program.js";
import { carriedThings, choose } from "../space/avatar.js";
import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";
import { carry, Regrafting } from "./hierarchy.js";
import { runs } from "./runs.js";

/** @import { RegraftRun } from "./hierarchy.js" */

const HAND = [0.2, 0.5, -0.3]; // from the eye; a large thing is held farther out
const AHEAD = 0.6; // from the feet, to where a thing is put down
const CLEARANCE = 0.05; // from a wall

/**
 * @template {keyof Kinds} Kind
 * @extends {Regrafting<Kind>}
 */
export class Handling extends Regrafting {
  radius() {
    const [low, high] = this.stage.colliders.heights(this.node);
    return (high - low) / 2;
  }

  /** For rays that pass through the avatar and the thing itself. None without physics. */
  legs() {
    const [{ graph, node }, { dynamics }] = [this, this.stage];
    const own = [...graph.subtree(this.program.avatar), ...graph.subtree(node)];
    return dynamics.isAvailable ? new Legs(dynamics.start(), own) : undefined;
  }

  /** Leaves it where it is, in view. False if it is not carried. @param {RegraftRun} run */
  letGo(run) {
    const { graph, node } = this;
    if (!carriedThings(graph).includes(node)) return false;
    this.remember(run, [node]);
    graph.handOver(node, NO_NODE);
    carry(graph, node, false);
    this.setPresence(run, "shown");
    choose(graph, this.state.chosen);
    return true;
  }

  /** @param {RegraftRun} run */
  undo(run) {
    super.undo(run);
    choose(this.graph, this.state.chosen);
  }
}

/** @extends {Handling<"Carry">} */
class CarryRunner extends Handling {
  /** @param {RegraftRun} run */
  seek(run) {
    const [{ graph, node, state }, { avatar }] = [this, this.program];
    if (carriedThings(graph).includes(node) || graph.lineage(avatar).includes(node)) return;
    this.remember(run, [node]);
    const others = state.taken.filter((taken) => taken.node !== node);
    state.taken = [...others, { node, action: run.action, matrix: graph.matrix(node) }];
    graph.handOver(node, avatar);
    carry(graph, node, true);
    const hand = m.apply(graph.matrix(avatar), v.add(HAND, [0, this.radius(), 0]));
    this.put(m.rigid(graph.matrix(node)), hand);
    this.setPresence(run, "hidden");
    choose(graph, this.stage.dynamics.dynamic.has(node) ? node : state.chosen);
  }
}
runs(["Carry"], CarryRunner);

/** @extends {Handling<"Drop">} */
class DropRunner extends Handling {
  /** @param {RegraftRun} run */
  seek(run) {
    const taken = this.state.taken.find(({ node }) => node === this.node);
    if (!(taken && this.letGo(run))) return;
    if (this.term.other !== NO_NODE) {
      this.put(m.rigid(this.graph.matrix(this.term.other)));
      return;
    }
    const first = m.rigid(taken.matrix);
    this.put(first);
    if (!this.stage.hasAvatar) return;
    const [low] = this.stage.colliders.heights(this.node);
    this.put(first, v.add(this.#spot(), [0, 0, m.origin(first)[2] - low]));
  }

  /** On the ground in front of the feet, short of any wall, and never over an edge. */
  #spot() {
    const [{ graph }, { avatar }, legs] = [this, this.program, this.legs()];
    const feet = v.subtract(graph.position(avatar), [0, 0, EYE_HEIGHT]);
    if (!legs) return feet;
    const [knee, ahead] = [v.add(feet, [0, 0, STEP_HEIGHT]), m.column(graph.matrix(avatar), 1)];
    const margin = this.radius() + CLEARANCE;
    const room = legs.distanceAlong(knee, ahead, AHEAD + 2 * margin);
    const over = v.add(knee, v.scaled(ahead, room === null ? AHEAD + margin : room - margin));
    const depth = legs.distanceAlong(over, [0, 0, -1], 2 * STEP_HEIGHT);
    return depth === null ? feet : v.subtract(over, [0, 0, depth]);
  }
}
runs(["Drop"], DropRunner);

/** @extends {Handling<"Throw">} */
class ThrowRunner extends Handling {
  /** @param {RegraftRun} run */
  seek(run) {
    if (!this.letGo(run)) return;
    const [mass, view] = [this.graph.nodes[this.node].body?.mass, this.stage.view()];
    this.graph.jump(this.node);
    if (mass === undefined || !view) return;
    // It sets out on the line of sight, and short of any wall that it was held through.
    const [eye, ahead, radius] = [m.origin(view), v.scaled(m.column(view, 2), -1), this.radius()];
    const reach = HAND[1] + 2 * radius;
    const room = this.legs()?.distanceAlong(eye, ahead, reach) ?? reach;
    this.put(m.rigid(this.graph.matrix(this.node)), v.add(eye, v.scaled(ahead, room - radius)));
    this.stage.dynamics.push(this.node, v.scaled(ahead, this.term.pace * mass));
  }
}
runs(["Throw"], ThrowRunner);
