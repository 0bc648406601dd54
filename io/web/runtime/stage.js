// Everything that actions change and expressions read.

import { Dynamics } from "./space/dynamics.js";
import { Graph } from "./space/graph.js";
import * as m from "./space/matrices.js";
import * as v from "./space/vectors.js";

/**
 * @import { Node } from "./space/graph.js"
 * @typedef {{ node: Node, origin?: Matrix, progress: number }} Viewpoint
 *   The view is `progress` of the way from the camera matrix `origin` to the node's.
 */

export class Stage {
  clock = 0; // ticks since the start or the last restart
  pitch = 0;
  message = "";
  /** @type {object | undefined} */ speaker;
  /** @type {Map<string, number>} */ variables = new Map();
  /** @type {Map<string, Term>} */ conditions = new Map();
  /** @type {string[] | undefined} The variables that a pending restart keeps. */ restart;
  /** @type {Set<Node>} For whoever shows the run to empty. */ restyled = new Set();
  /** @type {Map<Node, Look>} */ #looks = new Map();

  /**
   * @param {World} world
   * @param {Raise} raise
   * @param {{ has(key: string): boolean }} watched The events that some rule names.
   * @param {Rapier} [rapier]
   */
  constructor(world, raise, watched, rapier) {
    this.world = world;
    this.raise = raise;
    this.watched = watched;
    this.resources = new Map(world.resources);
    this.graph = new Graph(world);
    this.dynamics = new Dynamics(this.graph, world, rapier);
    /** @type {Viewpoint} */
    this.viewpoint = { node: this.graph.avatar, progress: 1 };
    this.#declare();
  }

  reset() {
    this.graph.reset();
    this.dynamics.reset();
    this.#declare();
    for (const node of this.#looks.keys()) this.restyled.add(node);
    this.#looks.clear();
    this.viewpoint = { node: this.graph.avatar, progress: 1 };
    this.clock = 0;
    this.message = "";
    this.speaker = undefined;
    this.restart = undefined;
  }

  #declare() {
    for (const { name, term, muted } of this.world.declarations) {
      if (term.kind === "Variable") this.variables.set(name, muted ? 0 : term.number);
      if (term.kind === "Condition") {
        this.conditions.set(name, muted ? { kind: "Number", number: 0 } : term.value);
      }
    }
  }

  /** Raises an event that would crowd the trace, if a rule waits for it. @param {Occurrence} event */
  announce(event) {
    if (this.watched.has(event.key)) this.raise(event);
  }

  /** @param {Node} node */
  look(node) {
    const start = this.#looks.get(node) ?? node.declared.look;
    const look = { color: start?.color ?? v.ONE, qualities: { ...start?.qualities } };
    this.#looks.set(node, look);
    return look;
  }

  get hasAvatar() {
    return this.graph.avatarBody.shown;
  }

  /** The matrix of a camera that sees what the visitor sees, if there is a visitor. */
  view() {
    const { node, origin, progress } = this.viewpoint;
    const isAvatar = node === this.graph.avatar;
    if (isAvatar && !this.hasAvatar) return undefined;
    const level = m.compose(v.ZERO, v.turn(v.X, 90 + (isAvatar ? this.pitch : 0)));
    const matrix = m.product(m.rigid(this.graph.matrix(node)), node.isLens ? m.IDENTITY : level);
    return origin && progress !== 1 ? m.blend(origin, matrix, progress) : matrix;
  }

  /** The vertical field of view, in degrees. @returns {number} */
  get lensAngle() {
    const { shape } = this.viewpoint.node;
    return shape?.kind === "Camera" ? shape.angle : 60;
  }
}
