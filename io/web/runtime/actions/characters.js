// The runs of actions that turn toward something, walk after it, teleport and spawn.

import { event, RunError, TICKS_PER_SECOND } from "../events.js";
import { EYE_HEIGHT, Legs, SKIN } from "../physics/walking.js";
import { NO_NODE } from "../program.js";
import { placeAvatar, yawAt } from "../space/avatar.js";
import * as m from "../space/matrices.js";
import { forgetTurns, NO_RUN, poseOf, turn } from "../space/pose.js";
import * as v from "../space/vectors.js";
import { Handling } from "./hands.js";
import { Shifting } from "./motions.js";
import { Runner, runs } from "./runs.js";

/**
 * @import { Graph } from "../space/graph.js"
 * @import { Run } from "../state.js"
 * @import { RegraftRun } from "./hierarchy.js"
 * @typedef {Run<{ axis: Vec3, degrees: number }>} FaceRun
 */

const FALL = 4; // metres a second, of a walker with ground somewhere below it
const MAX_SPAWNS = 1000; // in one tick, beyond one for each node in the pools

/** A rig that was made y-up stands turned by 90°, so its front is its own z. @param {Graph} graph @param {number} node */
function frontOf(graph, node) {
  const [back, top] = [1, 2].map((axis) => m.column(graph.matrix(node), axis));
  if (graph.nodes[node].isLens) return v.scaled(top, -1);
  return Math.abs(back[2]) > 0.9 * v.length(back) ? top : v.scaled(back, -1);
}

/**
 * Remembers the upright in the parent's axes, and the degrees that it has turned about that.
 * @extends {Runner<"Face">}
 */
class FaceRunner extends Runner {
  /** @param {FaceRun} run */
  begin(run) {
    run.memory = { axis: v.Z, degrees: 0 };
  }

  /** @param {FaceRun} run */
  seek(run) {
    const [{ graph, node }, { other, turning }] = [this, this.term];
    if (this.isGoingBack(run)) return;
    const [x, y] = v.subtract(graph.position(other), graph.position(node));
    const front = frontOf(graph, node);
    let degrees = Math.atan2(front[0] * y - front[1] * x, front[0] * x + front[1] * y) / v.DEGREE;
    if (Math.hypot(x, y) < 1e-6 || Math.abs(degrees) < 1e-6 || !graph.exists(other)) return;
    if (Math.abs(degrees) > 180 - 1e-6) degrees = 180;
    if (turning !== null) {
      degrees = Math.sign(degrees) * Math.min(Math.abs(degrees), turning / TICKS_PER_SECOND);
    }
    const frame = graph.frame(node);
    const axis = v.scaled(m.column(m.invert(frame), 2), m.determinant(frame) < 0 ? -1 : 1);
    turn(graph.pose(node), { run: run.number, axis, degrees, local: false });
    run.memory = { axis, degrees: run.memory.degrees + degrees };
  }

  /** @param {FaceRun} run */
  undo(run) {
    const [pose, { axis, degrees }] = [this.graph.pose(this.node), run.memory];
    const rest = degrees - forgetTurns(pose, run.number);
    if (Math.abs(rest) > 1e-9) turn(pose, { run: NO_RUN, axis, degrees: -rest, local: false });
    this.graph.jump(this.node);
    this.begin(run);
  }
}
runs(["Face"], FaceRunner);

/**
 * It walks with the avatar's body. Remembers how far that body's eye is above its origin.
 * @extends {Shifting<"Chase">}
 */
class ChaseRunner extends Shifting {
  /** @param {Run<number | null>} run */
  seek(run) {
    const [{ graph, node }, { other, pace, gap }] = [this, this.term];
    if (this.isGoingBack(run) || !graph.exists(other)) return;
    const start = graph.position(node);
    const [x, y] = v.subtract(graph.position(other), start);
    const distance = Math.hypot(x, y);
    const stride = Math.min(pace / TICKS_PER_SECOND, distance - gap);
    const way = stride > 1e-5 ? v.scaled([x, y, 0], stride / distance) : v.ZERO;
    const step = this.stage.dynamics.isAvailable ? this.#walk(run, start, way) : way;
    if (v.length(step) > 1e-5) this.shift(run, m.direct(m.invert(graph.frame(node)), step));
  }

  /** @param {Run<number | null>} run @param {Vec3} start @param {Vec3} way */
  #walk(run, start, [x, y]) {
    const tops = [this.node, this.term.other, this.program.avatar];
    const passed = tops.flatMap((top) => this.graph.subtree(top));
    const legs = new Legs(this.stage.dynamics.start(), passed);
    run.memory ??= this.#sole(legs, start) + SKIN + EYE_HEIGHT - start[2];
    const eye = v.add(start, [0, 0, run.memory]);
    const fall = legs.isOverNothing(eye) ? 0 : -FALL / TICKS_PER_SECOND;
    return v.subtract(legs.walk(eye, [x, y, fall]).eye, eye);
  }

  /** The height of its lowest point, or of the ground if it stands partly in that. @param {Legs} legs @param {Vec3} origin */
  #sole(legs, [x, y]) {
    const [low, high] = this.stage.colliders.heights(this.node);
    const top = Math.max(high, low + 0.1);
    const depth = legs.distanceAlong([x, y, top], [0, 0, -1], top - low);
    return depth === null ? low : top - depth;
  }
}
runs(["Chase"], ChaseRunner);

/** @extends {Handling<"Teleport">} */
class TeleportRunner extends Handling {
  /** @param {RegraftRun} run */
  seek(run) {
    const [{ graph }, { other }] = [this, this.term];
    if (this.node !== this.program.avatar) {
      if (!this.letGo(run)) this.remember(run, [this.node]);
      this.put(m.rigid(graph.matrix(other)));
      return;
    }
    run.memory.standing = this.state.standing;
    const eye = v.add(graph.position(other), [0, 0, EYE_HEIGHT]);
    this.#moveAvatar({ eye, yaw: yawAt(graph, other), pitch: 0 });
  }

  /** @param {RegraftRun} run */
  undo(run) {
    if (run.memory.standing) this.#moveAvatar(run.memory.standing);
    super.undo(run);
  }

  /** @param {Stand} stand */
  #moveAvatar(stand) {
    placeAvatar(this.graph, stand);
    this.graph.jump(this.node);
    this.state.teleports += 1;
  }
}
runs(["Teleport"], TeleportRunner);

/** Remembers the root of the copy. @extends {Runner<"Spawn">} */
class SpawnRunner extends Runner {
  /** @param {Run<number | null>} run */
  seek(run) {
    const { graph, state } = this;
    const beyond = ++this.stage.spawns - MAX_SPAWNS;
    if (beyond > 0 && beyond > Object.keys(this.program.originals).length) {
      throw new RunError(`Spawn keeps making copies within tick ${state.tick}`);
    }
    /** A spare one comes first, or else the oldest. @param {CopyEntry} copy */
    const rank = ({ nodes: [top] }) =>
      Number(graph.exists(top)) * 2 ** 50 + (state.births[top] ?? -1);
    const copy = this.program.pools[this.node].reduce((a, b) => (rank(b) < rank(a) ? b : a));
    const [root] = copy.nodes;
    const { position, rotation } = m.decompose(graph.matrix(this.term.other));
    const { scale } = m.decompose(graph.matrix(this.node));
    this.#renewNodes(copy);
    this.#renewLogic(copy);
    graph.setPose(root, poseOf(m.compose(position, rotation, scale)));
    graph.setPresence(root, "shown");
    graph.jump(root);
    [run.memory, state.births[root]] = [root, run.number];
    this.stage.announce(event("Spawned", graph.nodes[root].name));
  }

  /** @param {Run<number | null>} run */
  undo({ memory: root, number }) {
    if (root !== null && this.state.births[root] === number) this.graph.setPresence(root, "spare");
  }

  /** @param {CopyEntry} copy */
  #renewNodes({ nodes }) {
    const { graph, state } = this;
    for (const node of nodes) graph.setParent(node, NO_NODE);
    state.taken = state.taken.filter(({ node }) => !nodes.includes(node));
    for (const node of nodes) {
      [state.presence[node], state.stretch[node]] = [graph.nodes[node].presence, v.ONE];
      for (const changed of [
        state.looks,
        state.texts,
        state.outfits,
        state.joints,
        state.carried,
      ]) {
        delete changed[node];
      }
      graph.setParent(node, this.program.parents[node]);
      graph.setPose(node, graph.declaredPose(node));
    }
  }

  /** @param {CopyEntry} copy */
  #renewLogic(copy) {
    const { program, state } = this;
    for (const action of copy.actions.filter((action) => state.playbacks[action])) {
      state.playbacks[action] = { ...state.playbacks[action], phase: "idle", backward: false };
      delete state.moving[action];
    }
    state.clips = state.clips.filter(([action]) => !copy.actions.includes(action));
    for (const detector of copy.detectors) {
      const { paused } = program.detectors[detector];
      state.detectorPhases[detector] = paused ? "paused" : "running";
      [state.close[detector], state.unchecked[detector]] = [false, true];
      state.detectorTicks[detector] = 0;
      state.unstarted[detector] ||= paused;
    }
    for (const variable of copy.variables) {
      const { start, readers } = program.variables[variable];
      state.variables[variable] = start;
      for (const reader of readers) state.dueConditions[reader] = true;
    }
    for (const condition of copy.conditions) delete state.trueConditions[condition];
    for (const part of copy.parts) state.onScreen[part] = !program.parts[part].hidden;
    for (const rule of copy.rules) delete state.rules[rule];
  }
}
runs(["Spawn"], SpawnRunner);
