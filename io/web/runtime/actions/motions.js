// The runs of actions that move, turn and scale.

import { event, TICKS_PER_SECOND } from "../events.js";
import { NO_NODE } from "../program.js";
import * as m from "../space/matrices.js";
import { basisOf, forgetTurns, NO_RUN, offsetOf, poseOf, turn } from "../space/pose.js";
import { surfaceFrame } from "../space/surface_joints.js";
import * as v from "../space/vectors.js";
import { Progressing, Runner, runs } from "./runs.js";

/**
 * @import { Graph } from "../space/graph.js"
 * @import { Pose, Run } from "../state.js"
 */

const SMALLEST = 1e-6; // a factor of zero could not be taken back

/**
 * @template {keyof Kinds} Kind
 * @extends {Progressing<Kind>}
 */
export class Shifting extends Progressing {
  get pose() {
    return this.graph.pose(this.node);
  }

  /** @param {Run} run @param {Vec3} by */
  shift(run, by) {
    const { pose } = this;
    pose.position = v.add(pose.position, by);
    this.checkRange("position", pose.position);
    run.shifted = v.add(run.shifted, by);
  }

  /** @param {Run} run */
  takeBack(run) {
    this.shift(run, v.scaled(run.shifted, -1));
  }

  jump() {
    this.graph.jump(this.node);
  }
}

/** The point by which a node stands on its parent, in its own axes. @param {Graph} graph @param {number} node */
function ownJoint({ nodes, state }, node) {
  const joint = nodes[node].toJoint;
  return joint ? m.origin(surfaceFrame(joint, nodes[node], state.stretch[node])) : v.ZERO;
}

/** The frame of the parent's joint that a node stands on, as it is now. @param {Graph} graph @param {number} node */
function footing({ nodes, state, program }, node) {
  const [joint, parent] = [nodes[node].fromJoint, state.parents[node]];
  if (!joint || parent === NO_NODE || parent !== program.parents[node]) return m.IDENTITY;
  const direction = state.joints[node] ?? joint.direction;
  return surfaceFrame({ ...joint, direction }, nodes[parent], state.stretch[parent]);
}

/** @extends {Shifting<"Move">} */
class MoveRunner extends Shifting {
  /** @param {Run} run @param {number} step */
  advance(run, step) {
    const { by, local } = this.term;
    this.shift(run, v.scaled(local ? v.rotate(this.pose.rotation, by) : by, step));
  }
}
runs(["Move"], MoveRunner);

/** Remembers the time that it has reached. @extends {Shifting<"Launch">} */
class LaunchRunner extends Shifting {
  /** @param {Run<number>} run */
  begin(run) {
    run.memory = 0;
  }

  /** @param {Run<number>} run */
  seek(run) {
    const { velocity, acceleration, local } = this.term;
    const [then, now] = [run.memory, run.elapsed / TICKS_PER_SECOND];
    const step = v.scaled(v.add(velocity, v.scaled(acceleration, (now + then) / 2)), now - then);
    this.shift(run, local ? v.rotate(this.pose.rotation, step) : step);
    run.memory = now;
  }
}
runs(["Launch"], LaunchRunner);

/** Remembers where it began, and the whole way from there. @extends {Shifting<"MoveTo">} */
class MoveToRunner extends Shifting {
  /** @param {Run<{ start: Vec3, way: Vec3 }>} run */
  begin(run) {
    run.memory = { start: this.pose.position, way: v.ZERO };
  }

  /** @param {Run<{ start: Vec3, way: Vec3 }>} run @param {number} step @param {number} progress */
  advance(run, step, progress) {
    const [{ graph, node }, { other }, { memory }] = [this, this.term, run];
    // Going back, or toward something that it carries along, it keeps the way that it had.
    if (!memory.way.some(Boolean) || (step > 0 && !graph.lineage(other).includes(node))) {
      const goal = m.apply(m.invert(graph.frame(node)), graph.position(other));
      memory.way = v.subtract(goal, memory.start);
    }
    this.shift(run, v.subtract(v.scaled(memory.way, progress), run.shifted));
  }
}
runs(["MoveTo"], MoveToRunner);

/** Remembers the degrees that it has turned. @extends {Shifting<"Rotate">} */
class RotateRunner extends Shifting {
  /** @param {Run<number>} run */
  begin(run) {
    run.memory = 0;
  }

  /** @param {Run<number>} run @param {number} step */
  advance(run, step) {
    const [{ axis, angle, about, local }, { pose }] = [this.term, this];
    const pivot = about ?? ownJoint(this.graph, this.node);
    const before = offsetOf(pose, pivot);
    turn(pose, { run: run.number, axis, degrees: angle * step, local });
    run.memory += angle * step;
    this.shift(run, v.subtract(before, offsetOf(pose, pivot)));
  }

  /** @param {Run<number>} run */
  takeBack(run) {
    super.takeBack(run);
    const [{ axis, local }, rest] = [this.term, run.memory - forgetTurns(this.pose, run.number)];
    if (Math.abs(rest) > 1e-9) turn(this.pose, { run: NO_RUN, axis, degrees: -rest, local });
    run.memory = 0;
  }
}
runs(["Rotate"], RotateRunner);

/** What takes a size from one progress to another. @type {(factors: Vec3, from: number, to: number) => Vec3} */
const ratio = (factors, from, to) =>
  factors.map((f) => (1 + (f - 1) * to || SMALLEST) / (1 + (f - 1) * from || SMALLEST));

/** @extends {Shifting<"Scale">} */
class ScaleRunner extends Shifting {
  /** @param {Run} run @param {number} _step @param {number} progress */
  advance(run, _step, progress) {
    const [pose, pivot] = [this.pose, ownJoint(this.graph, this.node)];
    const before = offsetOf(pose, pivot);
    pose.scale = v.times(pose.scale, ratio(this.term.factors, run.progress, progress));
    this.checkRange("scale", pose.scale);
    this.shift(run, v.subtract(before, offsetOf(pose, pivot)));
    this.stage.announce(event("Resized", this.graph.nodes[this.node].name));
  }

  /** @param {Run} run */
  takeBack(run) {
    this.advance(run, -run.progress, 0);
    super.takeBack(run);
  }
}
runs(["Scale"], ScaleRunner);

/** @extends {Progressing<"Resize">} */
class ResizeRunner extends Progressing {
  /** @param {Run} run @param {number} _step @param {number} progress */
  advance(run, _step, progress) {
    const [{ graph, node }, { children, stretch }] = [this, this.state];
    const standing = children[node].filter((child) => graph.nodes[child].fromJoint);
    const before = standing.map((child) => m.origin(footing(graph, child)));
    const joint = ownJoint(graph, node);
    stretch[node] = v.times(stretch[node], ratio(this.term.factors, run.progress, progress));
    this.checkRange("size", stretch[node]);
    graph.reshape(node);
    for (const [i, child] of standing.entries()) {
      displace(graph.pose(child), v.subtract(m.origin(footing(graph, child)), before[i]));
    }
    if (joint.some(Boolean)) {
      const pose = graph.pose(node);
      displace(pose, offsetOf(pose, v.subtract(joint, ownJoint(graph, node))));
    }
    this.stage.announce(event("Resized", graph.nodes[node].name));
  }
}
runs(["Resize"], ResizeRunner);

/** @param {Pose} pose @param {Vec3} by */
function displace(pose, by) {
  pose.position = v.add(pose.position, by);
  pose.followed = v.add(pose.followed, by);
}

/** @typedef {Run<{ start: Vec3, axis: Vec3, degrees: number }>} SlideRun */

/** Remembers the joint's direction, and the turn that takes it to the new one. @extends {Shifting<"Slide">} */
class SlideRunner extends Shifting {
  /** @param {SlideRun} run */
  begin(run) {
    const joint = /** @type {JointData} */ (this.graph.nodes[this.node].fromJoint);
    const start = this.state.joints[this.node] ?? joint.direction;
    const [first, last] = [v.unit(start), v.unit(this.term.joint.direction)];
    let axis = v.cross(first, last);
    // To the opposite side: over the front, or else the top.
    if (v.length(axis) < 1e-9) axis = v.cross(first, Math.abs(first[2]) > 0.9 ? v.Y : v.Z);
    const degrees = Math.acos(Math.max(-1, Math.min(1, v.dot(first, last)))) / v.DEGREE;
    run.memory = { start, axis, degrees };
  }

  /** @param {SlideRun} run @param {number} _step @param {number} progress */
  advance({ memory: { start, axis, degrees } }, _step, progress) {
    const { graph, node, pose } = this;
    const back = m.invert(footing(graph, node));
    this.state.joints[node] = v.rotate(v.turn(axis, degrees * progress), start);
    graph.setPose(node, poseOf(m.product(footing(graph, node), back, basisOf(pose)), pose.base));
  }

  /** @param {SlideRun} run */
  takeBack(run) {
    this.advance(run, -run.progress, 0);
  }
}
runs(["Slide"], SlideRunner);

/** @extends {Runner<"Push">} */
class PushRunner extends Runner {
  seek() {
    const axes = this.graph.matrix(this.term.local ? this.node : this.state.parents[this.node]);
    this.stage.dynamics.push(this.node, v.rotate(m.decompose(axes).rotation, this.term.impulse));
  }
}
runs(["Push"], PushRunner);
