// What actions change and expressions read: the program, its state, and the space that it is in.

import { event, keyOf } from "./events.js";
import { Colliders } from "./space/colliders.js";
import { Dynamics } from "./space/dynamics.js";
import { Graph } from "./space/graph.js";
import * as m from "./space/matrices.js";
import * as v from "./space/vectors.js";
import { State } from "./state.js";

/**
 * What an X3D browser's own sensors say, by name. The host keeps these up to date.
 * @typedef {object} Reports
 * @property {Map<string, boolean>} zones They count in place of what the engine would measure.
 * @property {Set<string>} bumps Collision sensors. The engine removes each when the contact ends.
 */

/** @type {ShapeOf<"Camera">} */
const USUAL_LENS = { figure: "Camera", angle: 60, near: 0.1, far: 1000 };

export class Stage {
  // These four matter only within a tick.
  /** @type {Occurrence[]} */ queue = [];
  acting = 0; // the order of the action that is taking effect
  spawns = 0;
  /** @type {{ order: number, event: Occurrence }[] | undefined} */ #batch;

  /** @param {Program} program @param {Rapier} [rapier] @param {Reports} [reports] */
  constructor(program, rapier, reports) {
    this.program = program;
    this.reports = reports;
    this.state = new State(program);
    this.graph = new Graph(program, this.state);
    this.colliders = new Colliders(this.graph);
    this.dynamics = new Dynamics(this.graph, this.colliders, rapier);
  }

  /** @param {Occurrence} event */
  raiseEvent(event, order = this.acting) {
    if (this.#batch) this.#batch.push({ order, event });
    else this.queue.push(event);
  }

  /** Raises an event that would crowd the trace, if a rule waits for it. @param {Occurrence} event */
  announce(event) {
    if (this.program.listeners.has(keyOf(event))) this.raiseEvent(event);
  }

  /**
   * Does some work, and queues its events in the order in which their sources were declared.
   * @param {() => void} work
   */
  inDeclaredOrder(work) {
    this.#batch = [];
    const batch = this.#batch;
    try {
      work();
    } finally {
      this.#batch = undefined;
    }
    for (const { event } of batch.sort((a, b) => a.order - b.order)) this.queue.push(event);
  }

  /** @param {number} variable @param {Value} value */
  assign(variable, value) {
    const { name, readers } = this.program.variables[variable];
    if (value !== this.state.variables[variable]) this.announce(event("Changed", name));
    this.state.variables[variable] = value;
    for (const reader of readers) this.state.dueConditions[reader] = true;
  }

  /** A whole number from 0 up to but without `count`, at random. @param {number} count */
  draw(count) {
    const fraction = ((this.#randomWord() >>> 5) * 2 ** 26 + (this.#randomWord() >>> 6)) / 2 ** 53;
    return Math.floor(fraction * count);
  }

  /** A counter, scrambled by MurmurHash3's finaliser. */
  #randomWord() {
    this.state.random = (this.state.random + 0x9e3779b9) >>> 0;
    let word = this.state.random;
    word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
    word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
    return word ^ (word >>> 16);
  }

  /** @param {number} node */
  look(node) {
    return this.state.looks[node] ?? this.program.looks[node];
  }

  get hasAvatar() {
    return this.state.shown[this.program.avatarBody];
  }

  /** The matrix of a camera that sees what the visitor sees, if there is a visitor. */
  view() {
    const { node, origin, progress } = this.state.viewpoint;
    const matrix = this.viewFrom(node);
    return matrix && origin && progress !== 1 ? m.blend(origin, matrix, progress) : matrix;
  }

  /** The same once a flight to this node has arrived. @param {number} node */
  viewFrom(node) {
    const isAvatar = node === this.program.avatar;
    if (isAvatar && !this.hasAvatar) return null;
    const matrix = m.rigid(this.graph.matrix(node));
    if (this.program.nodes[node].isLens) return matrix;
    const pitch = isAvatar ? (this.state.standing?.pitch ?? 0) : 0;
    return m.product(matrix, m.compose(v.ZERO, v.turn(v.X, 90 + pitch)));
  }

  lens() {
    const shape = this.graph.shape(this.state.viewpoint.node);
    return shape?.figure === "Camera" ? shape : USUAL_LENS;
  }
}
