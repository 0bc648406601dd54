// All that the page knows of the engine.

import { Engine } from "../../engine.js";
import { TICKS_PER_SECOND } from "../../events.js";
import * as v from "../../space/vectors.js";

/** One run of a world. Nodes are numbers, and z is up. */
export class Stage {
  #engine;
  #data;

  /** @param {PageData} data @param {Rapier | undefined} rapier @param {(entry: TraceEntry) => void} listener */
  constructor(data, rapier, listener) {
    this.#data = data;
    this.#engine = new Engine(data.world, { rapier, listener });
    /** For the scenery. */
    this.view = this.#engine.stage;
    this.nodeCount = data.world.nodes.length;
    /** @type {Map<number, string[]>} The touch sensors on each node that has any. */
    this.sensors = new Map();
    for (const [name, { number }] of this.#engine.visitor.sensors) {
      this.sensors.set(number, [...(this.sensors.get(number) ?? []), name]);
    }
  }

  /** The last that was run. */
  get tick() {
    return this.#engine.tick;
  }

  /** @param {Input[]} inputs */
  step(inputs) {
    this.#engine.step(inputs);
  }

  free() {
    this.view.dynamics.reset();
  }

  /** @param {Entrance} entrance */
  walker({ home }) {
    const { graph } = this.view;
    /** @type {{ yaw: number, pitch: number, look(left: number, up: number): void, nextInput(heading: number[], runs: boolean, jumps: boolean): Stand | undefined }} */
    const walker = {
      yaw: home.yaw,
      pitch: home.pitch,
      /** @param {number} left @param {number} up */
      look(left, up) {
        walker.yaw += left;
        walker.pitch = Math.max(-89, Math.min(89, walker.pitch + up));
      },
      /** @type {(heading: number[], runs: boolean, jumps: boolean) => Stand | undefined} */
      nextInput: ([x, y], runs) => {
        const pace = (runs ? 5 : 2.5) / Math.max(Math.hypot(x, y), 1) / TICKS_PER_SECOND;
        const from = this.view.hasAvatar ? graph.position(graph.avatar) : home.eye;
        const eye = v.add(from, v.rotate(v.turn(v.Z, walker.yaw), [x * pace, y * pace, 0]));
        return { eye, yaw: walker.yaw, pitch: walker.pitch };
      },
    };
    return walker;
  }

  get names() {
    return this.#data.world.nodes.map((node) => node.name);
  }

  /** @param {number} node */
  role(node) {
    return this.#data.roles[node];
  }

  /** @param {number} node */
  shape(node) {
    return this.#data.world.nodes[node].shape;
  }

  /** The triangles of a mesh that is only solid. @param {number} node @returns {Surface | undefined} */
  surface(node) {
    return this.#data.world.surfaces[this.shape(node)?.surface];
  }

  /** @param {number} node */
  matrix(node) {
    return this.view.graph.matrix(this.view.graph.nodes[node]);
  }

  /** @param {number} node */
  stretch(node) {
    return this.view.graph.nodes[node].stretch;
  }

  /** @param {number} node */
  isShown(node) {
    return this.view.graph.nodes[node].shown;
  }

  /** The nearest node up the tree that has a touch sensor. @param {number} node */
  thingOf(node) {
    return this.view.graph.nodes[node].lineage().find((up) => this.sensors.has(up.number))?.number;
  }

  /** The matrix of a camera that sees what the visitor sees, if the run has a view. */
  eye() {
    return this.view.view();
  }

  /** The node that `View` looks from, if it does. */
  get viewNode() {
    const { node } = this.view.viewpoint;
    return node === this.view.graph.avatar ? undefined : node.number;
  }

  get lensAngle() {
    return this.view.lensAngle;
  }

  get message() {
    return this.view.message;
  }

  /** @returns {[string, number][]} */
  shownVariables() {
    const shown = this.#data.world.declarations.filter(({ term, muted }) => term.shown && !muted);
    return shown.map(({ name }) => [name, this.view.variables.get(name) ?? 0]);
  }

  /** How the rules spell a key, if one waits for it. @param {string} spelling */
  awaitedKey(spelling) {
    return this.#engine.visitor.keyRoutes.get(spelling.toUpperCase());
  }

  /** @param {string} name @returns {{ phase: string, run: unknown, elapsed: number }} */
  soundProgress(name) {
    const { run, state = "idle" } = this.#engine.player.named.get(name) ?? {};
    return { phase: state, run, elapsed: run?.elapsed ?? 0 };
  }
}
