// The runs of actions that set the pose which others add to: paths, and Blender's Actions.

import { TICKS_PER_SECOND, ticks } from "../events.js";
import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";
import { Progressing, Run } from "./runs.js";

/** @import { Stage } from "../stage.js" */

/** A Blender Action, from poses that were sampled at even steps. */
export class Animate extends Progressing {
  #poses = new Map(this.stage.resources.get(this.term.clip)?.clips).get(this.term.node);

  /** @param {Term} term @param {Stage} stage */
  static periodOf(term, stage) {
    return ticks((term.limit ?? stage.resources.get(term.clip)?.seconds ?? 0) / term.speed);
  }

  /** @param {number} _step @param {number} progress */
  advance(_step, progress) {
    if (!this.#poses) return;
    const place = progress * (this.#poses.length - 1);
    const [before, after] = [this.#poses[Math.floor(place)], this.#poses[Math.ceil(place)]];
    const wanted = m.decompose(m.blend(before, after, place % 1));
    const pose = this.graph.pose(this.node);
    pose.follow(wanted);
    pose.followScale(wanted.scale);
  }

  jump() {
    this.graph.jump(this.node);
  }
}

/** As OpenSceneGraph's AnimationPathCallback does it. */
export class Follow extends Run {
  #before = {
    position: this.graph.pose(this.node).followed,
    rotation: this.graph.pose(this.node).anchor,
  };
  #path = this.stage.resources.get(this.term.file)?.path ?? this.#makePath();
  #lap = NaN;

  /** @param {Term} term @param {Stage} stage */
  static periodOf(term, stage) {
    const times = stage.resources.get(term.file)?.path?.times ?? [0, term.seconds];
    const [first, last] = [times[0], times[times.length - 1]];
    if (!term.speed) return Infinity;
    if (term.repeat !== "once") return ticks((last - first) / Math.abs(term.speed));
    return ticks((term.speed > 0 ? last : first) / term.speed + term.offset);
  }

  seek() {
    const { term, node, graph } = this;
    const [first, period] = span(this.#path);
    let time = (this.elapsed / TICKS_PER_SECOND - term.offset) * term.speed;
    // Whole ticks may fall a little short of the end.
    if (this.elapsed === this.duration) time = Infinity * term.speed;
    let matrix = m.matrixOf(sample(this.#path, time, term.repeat));
    if (term.inverse) matrix = m.invert(matrix);
    if (term.up === "y") matrix = m.product(m.Y_TO_Z, matrix, node.isLens ? m.IDENTITY : m.Z_TO_Y);
    const [pose, { position, rotation }] = [graph.pose(node), m.decompose(matrix)];
    const pivot = v.rotate(rotation, v.times(term.pivot, pose.scale));
    pose.follow({ position: v.subtract(position, pivot), rotation });
    const lap = term.repeat === "loop" && period ? Math.floor((time - first) / period) : 0;
    if (lap !== this.#lap) graph.jump(node);
    this.#lap = lap;
  }

  undo() {
    this.graph.pose(this.node).follow(this.#before);
    this.graph.jump(this.node);
  }

  /** Between two points, or along a curve. @returns {Path} */
  #makePath() {
    const { term, graph, node } = this;
    const [seconds, { rotation }] = [Math.max(term.seconds, 1e-9), this.#before];
    if (term.kind === "FollowLine") {
      return {
        times: [0, seconds],
        positions: [term.start, term.end],
        rotations: [rotation, rotation],
      };
    }
    const curve = graph.named(term.other);
    const intoParent = m.product(m.invert(graph.frame(node)), graph.matrix(curve));
    const positions = /** @type {Vec3[]} */ (curve.shape?.points ?? [])
      .map((point) => m.apply(intoParent, point))
      .filter((point, i, all) => !i || v.distance(point, all[i - 1]) > 1e-9);
    if (positions.length === 1) return { times: [0], positions, rotations: [rotation] };
    let total = 0;
    const lengths = positions.map((point, i) => {
      total += v.distance(point, positions[i - 1] ?? point);
      return total;
    });
    const rotations = positions.map((point, i) =>
      facing(v.subtract(positions[i + 1] ?? point, positions[i - 1] ?? point), node.isLens),
    );
    return { times: lengths.map((length) => (length / total) * seconds), positions, rotations };
  }
}

/** The path's first time, and its length. @param {Path} path */
function span({ times }) {
  return [times[0], times[times.length - 1] - times[0]];
}

/** @param {Path} path @param {number} asked @param {string} repeat */
function sample(path, asked, repeat) {
  const [first, period] = span(path);
  let time = asked;
  if (period && repeat !== "once") {
    const cycles = (time - first) / (repeat === "swing" ? period * 2 : period);
    const part = cycles - Math.floor(cycles);
    time = first + period * (repeat === "swing" ? 2 * Math.min(part, 1 - part) : part);
  }
  const { times } = path;
  /** @type {(i: number) => Rigid} */
  const at = (i) => ({ position: path.positions[i], rotation: path.rotations[i] });
  const after = times.findIndex((other) => other >= time);
  if (after <= 0) {
    const end = at(after ? times.length - 1 : 0);
    return { ...end, rotation: v.normalized(end.rotation) };
  }
  const fraction = (time - times[after - 1]) / (times[after] - times[after - 1]);
  return v.between(at(after - 1), at(after), fraction);
}

/** Upright, with the node's front or a camera's view along a tangent. @param {Vec3} tangent @param {boolean} isLens */
function facing([x, y, z], isLens) {
  const heading = Math.atan2(-x, y) / v.DEGREE;
  const climb = Math.atan2(z, Math.hypot(x, y)) / v.DEGREE;
  return isLens
    ? v.multiply(v.turn(v.Z, heading), v.turn(v.X, 90 + climb))
    : v.multiply(v.turn(v.Z, heading + 180), v.turn(v.X, -climb));
}
