// A run as whoever shows it sees it. Nothing may be changed through this.

import { event, keyOf, ticks } from "./events.js";
import { Deeds } from "./logic/deeds.js";
import { Screen } from "./logic/screen.js";
import { NO_NODE } from "./program.js";
import { entrance } from "./sensing/walker.js";

/**
 * @import { Interpreter } from "./logic/expressions.js"
 * @import { Viewpoint } from "./state.js"
 * @typedef {Rigid & { scale: Vec3, base?: Matrix }} DeclaredPose A node's pose as it was declared.
 */

/**
 * How far an action or a sound has come.
 * @typedef {object} Progress
 * @property {Phase} phase
 * @property {boolean} backward
 * @property {string | null} run Differs for each fresh run, over restarts too.
 * @property {number} elapsed
 * @property {number | null} period
 */

/** It follows the run, through restores too, but an array that it gave out does not. */
export class RunView {
  #stage;
  #state;
  #graph;
  #deeds;
  #player;
  /** @type {Map<number, string[]>} */ #sensors = new Map();

  /** @param {Interpreter} interpreter */
  constructor(interpreter) {
    const { stage } = interpreter;
    this.screen = new Screen(interpreter);
    this.#deeds = new Deeds(interpreter);
    this.#player = interpreter.player;
    this.#stage = stage;
    this.#state = stage.state;
    this.#graph = stage.graph;
    this.program = stage.program;
    /** @type {readonly boolean[]} */
    this.isSolid = this.program.nodes.map((node) => node.isSolid);
    /** @type {ReadonlySet<number>} The nodes with mass. */
    this.bodies = stage.dynamics.dynamic;
    // The `version` at which each node's world matrix, local matrix or shape last changed.
    /** @type {readonly number[]} */
    this.movedAt = stage.graph.movedAt;
    /** @type {readonly number[]} */
    this.posedAt = stage.graph.posedAt;
    /** @type {readonly number[]} */
    this.reshapedAt = stage.graph.reshapedAt;
    for (const [name, { node }] of this.program.pointerSensors) {
      this.#sensors.set(node, [...(this.#sensors.get(node) ?? []), name]);
    }
  }

  /** Read this before the matrices, which it brings up to date. */
  get version() {
    this.#graph.refresh();
    return this.#graph.version;
  }

  /** @returns {readonly number[]} */
  get parents() {
    return this.#state.parents;
  }

  /** @returns {readonly Vec3[]} */
  get stretch() {
    return this.#state.stretch;
  }

  /** @returns {readonly Matrix[]} */
  get local() {
    return this.#state.local;
  }

  /** @returns {readonly Matrix[]} */
  get world() {
    return this.#state.world;
  }

  /** @returns {readonly boolean[]} */
  get present() {
    return this.#state.present;
  }

  /** @returns {readonly boolean[]} */
  get shown() {
    return this.#state.shown;
  }

  /** Where they have changed. Each change makes a new one. @returns {Readonly<Record<number, Look>>} */
  get looks() {
    return this.#state.looks;
  }

  /** The Blender Actions that have been played, the latest last. */
  get clips() {
    const { actions, resources } = this.program;
    return this.#state.clips.map(([action, progress]) => {
      const { node, clip } = /** @type {Term<"Animate">} */ (actions[action].term);
      return { action, node, clip: resources[clip]?.clip ?? "", progress };
    });
  }

  get clock() {
    return this.#state.clock;
  }

  get restarts() {
    return this.#state.restarts;
  }

  get message() {
    return this.#state.message;
  }

  /** The node that a `Hint` points at. */
  get hinted() {
    return this.#state.hinted?.[1];
  }

  get variables() {
    return new Map(this.program.variables.map(({ name }, i) => [name, this.#state.variables[i]]));
  }

  /** The touch sensor that the run takes the pointer to be on. */
  get pointed() {
    return this.#state.pointed;
  }

  /** Where input last put the avatar. @returns {Readonly<Standing> | null} */
  get standing() {
    return this.#state.standing;
  }

  /** Those that have been written, by node. @returns {Readonly<Record<number, string>>} */
  get texts() {
    return this.#state.texts;
  }

  /** What `Dress` has put on, by node. */
  get outfits() {
    return this.#state.outfits;
  }

  /** The last that was reported. */
  get result() {
    return this.#state.result;
  }

  /** The `View` whose `orbit` the visitor may go round, once the view has arrived. */
  orbit() {
    const { action, progress } = this.#state.viewpoint;
    const term = action === undefined ? undefined : this.#player.runner(action).term;
    return term?.kind === "View" && term.other !== NO_NODE && progress === 1 ? term : null;
  }

  /** The name of what a node wears in place of one of its own materials. @param {number} node @param {string} own */
  material(node, own) {
    const outfit = new Map(this.#state.outfits[node]);
    return outfit.get(own) ?? outfit.get("") ?? own;
  }

  /** How far an `Animate` has faded in, from 0 to 1. @param {number} action */
  clipWeight(action) {
    const [{ term }, run] = [this.#player.runner(action), this.#player.run(action)];
    const fade = term.kind === "Animate" ? ticks(term.blend) : 0;
    return fade && run && !run.atEnd ? Math.min(run.elapsed / fade, 1) : 1;
  }

  /** Whether a touch or drag sensor would now take the pointer. @param {string} sensor */
  isUsable(sensor) {
    return this.#deeds.isUsable(sensor);
  }

  get isAvatarsView() {
    return this.#state.viewpoint.node === this.program.avatar;
  }

  /** @returns {Readonly<Viewpoint>} */
  get viewpoint() {
    return this.#state.viewpoint;
  }

  /** The matrix of a camera that sees what the visitor sees, if there is a visitor. */
  eye() {
    return this.#stage.view();
  }

  /** The same once a flight to this node has arrived. @param {number} node */
  eyeOf(node) {
    return this.#stage.viewFrom(node);
  }

  lens() {
    return this.#stage.lens();
  }

  entrance() {
    return entrance(this.#stage);
  }

  /** @param {number} node */
  position(node) {
    return this.#graph.position(node);
  }

  /** @param {number} node */
  shape(node) {
    return this.#graph.shape(node);
  }

  /** A solid mesh's triangles, if they were published. @param {number} node */
  surface(node) {
    return this.#stage.colliders.surface(node);
  }

  /** @param {number} node @returns {DeclaredPose} */
  restPose(node) {
    const { position, rotation, scale, base } = this.#graph.declaredPose(node);
    return { position, rotation, scale, base };
  }

  /** @param {number} node @returns {readonly number[]} */
  children(node) {
    return this.#state.children[node];
  }

  /** @param {number} node */
  subtree(node) {
    return this.#graph.subtree(node);
  }

  /** @param {number} node */
  lineage(node) {
    return this.#graph.lineage(node);
  }

  /** @param {number} node */
  hasTouchSensor(node) {
    return this.#sensors.has(node);
  }

  /** The touch and drag sensors for the pointer on this node: the nearest up the tree. @param {number} node */
  sensorsFor(node) {
    const sensors = this.lineage(node).map((found) => this.#sensors.get(found));
    return [...(sensors.find(Boolean) ?? [])];
  }

  /** Whether a rule waits for this event. @param {string} kind @param {string} name */
  awaits(kind, name) {
    return this.program.listeners.has(keyOf(event(kind, name)));
  }

  /** How far along its motion an action is, as a drag sensor counts. @param {number} action */
  fraction(action) {
    return this.#player.fraction(action);
  }

  /** @param {number} action @returns {Progress} */
  progress(action) {
    const { phase = "idle", run = null, backward = false } = this.#state.playbacks[action] ?? {};
    if (run === null) return { phase, backward, run, elapsed: 0, period: null };
    const { elapsed, period } = this.#state.runs[run];
    return { phase, backward, run: `${this.#state.restarts} ${run}`, elapsed, period };
  }
}
