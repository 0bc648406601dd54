// Keeps the graph and the rigid-body simulation in step.

import { RunError } from "../events.js";
import { quoted } from "../limits.js";
import { BARE, GROUND, Simulation } from "../physics/simulation.js";
import { NO_NODE } from "../program.js";
import { ChangeFlag } from "./graph.js";
import * as m from "./matrices.js";
import * as v from "./vectors.js";

/**
 * @import { Settings, SimulationSnapshot } from "../physics/simulation.js"
 * @import { Colliders } from "./colliders.js"
 * @import { Graph } from "./graph.js"
 */

/**
 * @typedef {object} BodiesSnapshot
 * @property {SimulationSnapshot} simulation
 * @property {[number, number[]][]} parts
 * @property {number[]} led
 * @property {[number, Matrix][]} scales
 */

const FARTHEST = 1e9; // Rapier's 32 bits mean nothing out there
const TOUCHED = ChangeFlag.MOVED_FOR_PHYSICS | ChangeFlag.RESHAPED_FOR_PHYSICS;
const FOR_PHYSICS = TOUCHED | ChangeFlag.JUMPED_FOR_PHYSICS;

/** A node with mass is a body made of the solids below it. Any other solid is one on its own. */
export class Dynamics {
  /** @type {Simulation | undefined} Made when something first needs it. */ simulation;
  /** @type {Map<number, number[]>} The solids of each body. */ #parts = new Map();
  /** @type {Map<number, number>} The other way round. */ #owners = new Map();
  /** @type {Map<number, Matrix>} What a body's pose leaves out of its matrix. */ #scales =
    new Map();
  /** @type {Set<number>} Bodies that an action moves. */ #led = new Set();
  /** @type {number[]} Bodies that hang from another. */ #nested = [];
  #structure = -1; // of the graph, as `#regroup` last saw it
  #rapier;
  #fields;

  /** Without Rapier, bodies stay where they are. @param {Graph} graph @param {Colliders} colliders @param {Rapier} [rapier] */
  constructor(graph, colliders, rapier) {
    this.graph = graph;
    this.colliders = colliders;
    this.state = graph.state;
    this.#rapier = rapier;
    const hasMass = (/** @type {number} */ node) => graph.nodes[node].body?.mass !== undefined;
    this.dynamic = new Set(rapier ? [...graph.nodes.keys()].filter(hasMass) : []);
    this.#fields = graph.nodes.flatMap(({ shape }, node) =>
      shape?.figure === "ForceField" ? [{ ...shape, node }] : [],
    );
  }

  /**
   * With no body that moves by itself, the simulation only serves walking: it is a cache.
   * @returns {BodiesSnapshot | null}
   */
  snapshot() {
    if (!this.simulation || !this.dynamic.size) return null;
    return {
      simulation: this.simulation.snapshot(),
      parts: [...this.#parts],
      led: [...this.#led],
      scales: [...this.#scales],
    };
  }

  /** @param {BodiesSnapshot | null} snapshot */
  restore(snapshot) {
    this.simulation?.free();
    this.simulation = snapshot ? this.#newSimulation() : undefined;
    if (snapshot) this.simulation?.restore(snapshot.simulation);
    this.#structure = -1;
    this.#parts = new Map(snapshot?.parts);
    this.#owners = new Map(snapshot?.parts.flatMap(([body, nodes]) => nodes.map((n) => [n, body])));
    this.#led = new Set(snapshot?.led);
    this.#scales = new Map(snapshot?.scales);
  }

  /** Pushes the body that the node is part of, or else the first below it. @param {number} node @param {Vec3} impulse */
  push(node, impulse) {
    const near = [...this.graph.lineage(node), ...this.graph.subtree(node)];
    const body = near.find((found) => this.dynamic.has(found));
    if (body === undefined) return;
    if (!(v.length(impulse) < FARTHEST * (this.#settings(body).mass ?? 0))) {
      const name = quoted(this.graph.nodes[body].name);
      throw new RunError(`${name} is pushed by more than 1e+09 m/s, too fast to simulate`);
    }
    this.state.impulses.push([body, impulse]);
  }

  /** Whether the last step had them push each other. @param {number} node @param {number} other */
  pressed(node, other) {
    const isFree = [node, other].some((n) => this.dynamic.has(this.#owners.get(n) ?? NO_NODE));
    const { shown } = this.state;
    return isFree && shown[node] && shown[other] && Boolean(this.simulation?.pressed(node, other));
  }

  start() {
    if (!this.simulation) {
      this.simulation = this.#newSimulation();
      this.#sync(this.simulation);
      this.#join(this.simulation);
      this.simulation.finishBuilding();
    }
    return this.simulation;
  }

  get isAvailable() {
    return Boolean(this.#rapier);
  }

  /** Makes a simulation that is only a cache the same as one that is built afresh would be. */
  catchUp() {
    if (this.dynamic.size || !this.#rapier) return;
    this.start();
    if (this.state.unseenChanges.some((changes) => changes & FOR_PHYSICS)) this.step();
  }

  step() {
    if (!this.simulation && !this.dynamic.size) return;
    const [simulation, { graph, state }] = [this.start(), this];
    this.#sync(simulation);
    for (const [body, impulse] of state.impulses.splice(0)) simulation.push(body, impulse);
    for (const body of this.#fields.length ? this.dynamic : []) {
      simulation.setForce(body, this.#forceAt(simulation.centerOfMass(body)));
    }
    /** @type {Map<number, Matrix>} */
    const matrices = new Map();
    for (const [body, pose] of simulation.step()) {
      this.#checkNear(body, pose);
      matrices.set(body, m.product(m.matrixOf(pose), this.#scales.get(body) ?? m.IDENTITY));
    }
    // A sleeping body must not ride along on a body that it hangs from.
    for (const body of matrices.size ? this.#nested : []) {
      if (!matrices.has(body) && !this.#led.has(body)) matrices.set(body, state.world[body]);
    }
    graph.impose(matrices);
    graph.refresh();
    graph.markSeen(FOR_PHYSICS);
  }

  #newSimulation() {
    if (!this.#rapier) throw new Error("bodies and walking need Rapier");
    return new Simulation(this.#rapier, this.graph.program.gravity, this.graph.program.physics);
  }

  /** @param {Vec3} point */
  #forceAt(point) {
    /** @type {Vec3} */
    let total = v.ZERO;
    for (const { node, kind, strength, radius = Infinity, falloff } of this.#fields) {
      const matrix = this.state.world[node];
      const away = v.subtract(point, m.origin(matrix));
      if (!this.state.shown[node] || v.length(away) > radius) continue;
      const direction = v.unit(kind === "wind" ? m.column(matrix, 2) : away);
      total = v.add(total, v.scaled(direction, strength * (1 + v.length(away)) ** -falloff));
    }
    return total;
  }

  /** @param {number} node */
  #owner(node) {
    return this.graph.lineage(node).find((found) => this.dynamic.has(found)) ?? node;
  }

  /** @param {number} body @returns {Rigid} */
  #pose(body) {
    const { position, rotation } = m.decompose(this.state.world[body]);
    this.#checkNear(body, { position, rotation });
    return { position, rotation };
  }

  /** @param {number} body @param {Rigid} pose */
  #checkNear(body, { position }) {
    if (!position.every((part) => Math.abs(part) < FARTHEST))
      throw this.#beyond(body, "away, too far");
  }

  /** @param {number} node @param {string} how */
  #beyond(node, how) {
    const name = quoted(this.graph.nodes[node].name);
    return new RunError(`${name} is more than 1e+09 m ${how} to simulate`);
  }

  /** Works out which solids make up which body, and says which bodies that changes. */
  #regroup() {
    const before = this.#parts;
    this.#owners.clear();
    this.#parts = new Map([...before.keys(), ...this.dynamic].map((body) => [body, []]));
    for (const [node, { isSolid }] of this.graph.nodes.entries()) {
      if (!isSolid && !this.dynamic.has(node)) continue;
      const body = this.#owner(node);
      this.#owners.set(node, body);
      if (!this.#parts.has(body)) this.#parts.set(body, []);
      if (isSolid) this.#parts.get(body)?.push(node);
    }
    this.#structure = this.graph.structure;
    const { parents } = this.state;
    this.#nested = [...this.dynamic].filter((body) => this.dynamic.has(this.#owner(parents[body])));
    return [...this.#parts.keys()].filter(
      (body) => this.#parts.get(body)?.join() !== before.get(body)?.join(),
    );
  }

  /** @param {Simulation} simulation */
  #sync(simulation) {
    const { graph, state } = this;
    graph.refresh();
    const changed = new Set(this.#structure === graph.structure ? [] : this.#regroup());
    for (const node of graph.unseen(TOUCHED)) {
      const body = this.#owners.get(node);
      if (body !== undefined) changed.add(body);
    }
    const led = new Set([...this.dynamic].filter((b) => state.carried[b] && simulation.has(b)));
    for (const body of [...new Set([...changed, ...led])].sort((a, b) => a - b)) {
      const [pose, changes] = [this.#pose(body), state.unseenChanges[body]];
      if (!simulation.has(body)) simulation.addBody(body, pose, this.#settings(body));
      else if (changes & ChangeFlag.JUMPED_FOR_PHYSICS) simulation.put(body, pose);
      else if (changes & ChangeFlag.MOVED_FOR_PHYSICS) led.add(body);
      if (led.has(body)) simulation.lead(body, pose);
      this.#fitParts(simulation, body, pose);
    }
    for (const body of this.dynamic) {
      if (this.#led.has(body) && !led.has(body)) simulation.release(body);
    }
    this.#led = new Set([...led].filter((body) => this.dynamic.has(body)));
    graph.markSeen(FOR_PHYSICS);
  }

  /** @param {Simulation} simulation @param {number} body @param {Rigid} pose */
  #fitParts(simulation, body, pose) {
    const { shown, world } = this.state;
    const parts = (this.#parts.get(body) ?? [])
      .filter((node) => shown[node])
      .map((number) => {
        const solid = this.colliders.solid(number);
        if (this.dynamic.has(body) && solid.form.size > FARTHEST && !solid.form.isPlane) {
          throw this.#beyond(number, "across, too large");
        }
        const atOrigin = { position: v.ZERO, rotation: v.NO_TURN };
        const inside = number === body ? atOrigin : v.relative(solid.pose, pose);
        return { number, form: solid.form, pose: inside };
      });
    simulation.setParts(body, parts);
    if (!this.dynamic.has(body)) return;
    simulation.enable(body, shown[body]);
    this.#scales.set(body, m.product(m.invert(m.matrixOf(pose)), world[body]));
  }

  /** @param {number} body @returns {Settings} */
  #settings(body) {
    const { nodes, program } = this.graph;
    const holder = this.graph
      .lineage(body)
      .map((node) => nodes[node])
      .find((node) => node.body);
    return holder?.body ? { ...holder.body, inertia: holder.inertia } : BARE[program.physics];
  }

  /** @param {Simulation} simulation */
  #join(simulation) {
    for (const [node, { bodyJoint, joined }] of this.graph.nodes.entries()) {
      if (!bodyJoint || !joined) continue;
      const ends = joined.map((end) => (end === NO_NODE ? GROUND : this.#owner(end)));
      for (const end of ends) {
        if (simulation.has(end)) continue;
        simulation.addBody(end, this.#pose(end), BARE.plain);
        this.#owners.set(end, end);
        this.#parts.set(end, []);
      }
      if (ends[0] !== ends[1]) simulation.join(ends, this.#pose(node), bodyJoint);
    }
  }
}
