// The runs of actions that follow a path, as OpenSceneGraph's AnimationPathCallback does.

import { TICKS_PER_SECOND, ticks } from "../events.js";
import * as m from "../space/matrices.js";
import { follow } from "../space/pose.js";
import * as v from "../space/vectors.js";
import { Runner, runs } from "./runs.js";

/**
 * @import { Run } from "../state.js"
 * @typedef {Run<Rigid & { path: AnimationPath | null }>} FollowRun
 *   It remembers the pose that the node followed before, and the path unless that is a file's.
 */

/** @extends {Runner<"Follow" | "FollowCurve" | "FollowLine">} */
class FollowRunner extends Runner {
  period() {
    const { term } = this;
    const times = term.kind === "Follow" ? this.#file().times : [0, term.seconds];
    const [first, last] = [times[0], times[times.length - 1]];
    if (!term.speed) return null;
    if (term.repeat !== "once") return ticks((last - first) / Math.abs(term.speed));
    return ticks((term.speed > 0 ? last : first) / term.speed + term.offset);
  }

  /** @param {FollowRun} run */
  begin(run) {
    const [{ term }, { followed, anchor }] = [this, this.graph.pose(this.node)];
    run.memory = { position: followed, rotation: anchor, path: null };
    run.lap = null;
    if (term.kind === "FollowCurve") run.memory.path = this.#alongCurve(term, anchor);
    if (term.kind !== "FollowLine") return;
    const times = [0, Math.max(term.seconds, 1e-9)];
    run.memory.path = { times, positions: [term.start, term.end], rotations: [anchor, anchor] };
  }

  /** @param {FollowRun} run */
  seek(run) {
    const [{ term, node, graph }, path] = [this, run.memory.path ?? this.#file()];
    const [first, period] = span(path);
    let time = (run.elapsed / TICKS_PER_SECOND - term.offset) * term.speed;
    // Whole ticks may fall a little short of the end.
    if (run.elapsed === run.duration) time = Infinity * term.speed;
    let matrix = m.matrixOf(sample(path, time, term.repeat));
    if (term.inverse) matrix = m.invert(matrix);
    if (term.kind === "Follow" && term.up === "y") {
      matrix = m.product(m.Y_TO_Z, matrix, graph.nodes[node].isLens ? m.IDENTITY : m.Z_TO_Y);
    }
    const [pose, { position, rotation }] = [graph.pose(node), m.decompose(matrix)];
    const pivot = v.rotate(rotation, v.times(term.pivot, pose.scale));
    follow(pose, { position: v.subtract(position, pivot), rotation });
    const lap = term.repeat === "loop" && period ? Math.floor((time - first) / period) : 0;
    if (lap !== run.lap) graph.jump(node);
    run.lap = lap;
  }

  /** @param {FollowRun} run */
  undo(run) {
    follow(this.graph.pose(this.node), run.memory);
    this.graph.jump(this.node);
  }

  #file() {
    const { file } = /** @type {Term<"Follow">} */ (this.term);
    return /** @type {AnimationPath} */ (this.program.resources[file].path);
  }

  /** @param {Term<"FollowCurve">} term @param {Quat} rotation @returns {AnimationPath} */
  #alongCurve({ other, seconds }, rotation) {
    const { graph, node } = this;
    const intoParent = m.product(m.invert(graph.frame(node)), graph.matrix(other));
    const positions = /** @type {ShapeOf<"Curve">} */ (graph.shape(other)).points
      .map((point) => m.apply(intoParent, point))
      .filter((point, i, all) => !i || v.distance(point, all[i - 1]) > 1e-9);
    if (positions.length === 1) return { times: [0], positions, rotations: [rotation] };
    let total = 0;
    const lengths = positions.map((point, i) => {
      total += v.distance(point, positions[i - 1] ?? point);
      return total;
    });
    const { isLens } = graph.nodes[node];
    const rotations = positions.map((point, i) =>
      facing(v.subtract(positions[i + 1] ?? point, positions[i - 1] ?? point), isLens),
    );
    const times = lengths.map((length) => (length / total) * Math.max(seconds, 1e-9));
    return { times, positions, rotations };
  }
}
runs(["Follow", "FollowCurve", "FollowLine"], FollowRunner);

/** The path's first time, and its length. @param {AnimationPath} path */
function span({ times }) {
  return [times[0], times[times.length - 1] - times[0]];
}

/** @param {AnimationPath} path @param {number} asked @param {Repeat} repeat */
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
