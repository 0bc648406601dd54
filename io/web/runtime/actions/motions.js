// The runs of actions that move, turn and scale.

import { event, TICKS_PER_SECOND } from "../events.js";
import * as m from "../space/matrices.js";
import { Pose } from "../space/pose.js";
import { footing, ownJoint } from "../space/surface_joints.js";
import * as v from "../space/vectors.js";
import { Progressing, Run } from "./runs.js";

const SMALLEST = 1e-6; // a factor of zero could not be taken back

/** What takes a size from one progress to another. @type {(factors: Vec3, from: number, to: number) => Vec3} */
const ratio = (factors, from, to) =>
  factors.map((f) => (1 + (f - 1) * to || SMALLEST) / (1 + (f - 1) * from || SMALLEST));

/** @param {Pose} pose @param {Vec3} by */
function displace(pose, by) {
  pose.position = v.add(pose.position, by);
  pose.followed = v.add(pose.followed, by);
}

/** Remembers how far it has moved its node's origin. */
class Motion extends Progressing {
  /** @type {Vec3} */ shifted = v.ZERO;

  get pose() {
    return this.graph.pose(this.node);
  }

  /** @param {Vec3} by */
  shift(by) {
    this.pose.position = v.add(this.pose.position, by);
    this.checkRange("position", this.pose.position);
    this.shifted = v.add(this.shifted, by);
  }

  /** In the parent's axes. @param {Vec3} vector */
  aimed(vector) {
    return this.term.local ? v.rotate(this.pose.rotation, vector) : vector;
  }

  takeBack() {
    this.shift(v.scaled(this.shifted, -1));
  }

  jump() {
    this.graph.jump(this.node);
  }
}

export class Move extends Motion {
  /** @param {number} step */
  advance(step) {
    this.shift(v.scaled(this.aimed(this.term.by), step));
  }
}

export class Launch extends Motion {
  #time = 0;

  seek() {
    const now = this.elapsed / TICKS_PER_SECOND;
    const mean = v.add(
      this.term.velocity,
      v.scaled(this.term.acceleration, (now + this.#time) / 2),
    );
    this.shift(this.aimed(v.scaled(mean, now - this.#time)));
    this.#time = now;
  }
}

export class MoveTo extends Motion {
  #start = this.pose.position;
  /** @type {Vec3} */ #way = v.ZERO;

  /** @param {number} step @param {number} progress */
  advance(step, progress) {
    const { graph, node } = this;
    const other = graph.named(this.term.other);
    // Going back, or toward something that it carries along, it keeps the way that it had.
    if (!this.#way.some(Boolean) || (step > 0 && !other.lineage().includes(node))) {
      const goal = m.apply(m.invert(graph.frame(node)), graph.position(other));
      this.#way = v.subtract(goal, this.#start);
    }
    this.shift(v.subtract(v.scaled(this.#way, progress), this.shifted));
  }
}

export class Rotate extends Motion {
  #degrees = 0;

  /** @param {number} step */
  advance(step) {
    const { term, pose } = this;
    const pivot = term.about ?? ownJoint(this.node);
    const before = pose.offsetOf(pivot);
    pose.turn(this, term.axis, term.angle * step, term.local);
    this.#degrees += term.angle * step;
    this.shift(v.subtract(before, pose.offsetOf(pivot)));
  }

  takeBack() {
    super.takeBack();
    const rest = this.#degrees - this.pose.forgetTurns(this);
    if (Math.abs(rest) > 1e-9) this.pose.turn({}, this.term.axis, -rest, this.term.local);
    this.#degrees = 0;
  }
}

export class Scale extends Motion {
  /** @param {number} _step @param {number} progress */
  advance(_step, progress) {
    const [pose, pivot] = [this.pose, ownJoint(this.node)];
    const before = pose.offsetOf(pivot);
    pose.scale = v.times(pose.scale, ratio(this.term.factors, this.progress, progress));
    this.checkRange("scale", pose.scale);
    this.shift(v.subtract(before, pose.offsetOf(pivot)));
    this.stage.announce(event("Resized", this.term.node));
  }

  takeBack() {
    this.advance(-this.progress, 0);
    super.takeBack();
  }
}

export class Resize extends Progressing {
  /** @param {number} _step @param {number} progress */
  advance(_step, progress) {
    const { graph, node } = this;
    const standing = node.children.filter((child) => child.declared.fromJoint);
    const before = standing.map((child) => m.origin(footing(child)));
    const joint = ownJoint(node);
    node.stretch = v.times(node.stretch, ratio(this.term.factors, this.progress, progress));
    this.checkRange("size", node.stretch);
    graph.reshape(node);
    for (const [i, child] of standing.entries()) {
      displace(graph.pose(child), v.subtract(m.origin(footing(child)), before[i]));
    }
    if (joint.some(Boolean)) {
      displace(graph.pose(node), graph.pose(node).offsetOf(v.subtract(joint, ownJoint(node))));
    }
    this.stage.announce(event("Resized", this.term.node));
  }
}

export class Slide extends Motion {
  #start = this.node.slidTo ?? this.node.declared.fromJoint?.direction ?? v.Y;

  /** @param {number} _step @param {number} progress */
  advance(_step, progress) {
    const { node, pose } = this;
    const [first, last] = [v.unit(this.#start), v.unit(this.term.joint.direction)];
    let axis = v.cross(first, last);
    // To the opposite side: over the front, or else the top.
    if (v.length(axis) < 1e-9) axis = v.cross(first, Math.abs(first[2]) > 0.9 ? v.Y : v.Z);
    const degrees = Math.acos(Math.max(-1, Math.min(1, v.dot(first, last)))) / v.DEGREE;
    const back = m.invert(footing(node));
    node.slidTo = v.rotate(v.turn(axis, degrees * progress), this.#start);
    this.graph.setPose(node, Pose.of(m.product(footing(node), back, pose.matrix()), pose.base));
  }

  takeBack() {
    this.advance(-this.progress, 0);
  }
}

export class Push extends Run {
  seek() {
    const axes = this.graph.matrix(this.term.local ? this.node : this.node.parent);
    this.stage.dynamics.push(this.node, v.rotate(m.decompose(axes).rotation, this.term.impulse));
  }
}
