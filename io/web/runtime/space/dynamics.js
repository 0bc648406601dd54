// Keeps the graph and the rigid-body simulation in step. A node with mass is a body made of the
// solids below it; any other solid is one on its own.

import { quoted, RunError } from "../events.js";
import { BARE, Simulation } from "../physics/simulation.js";
import { solidOf } from "./colliders.js";
import * as m from "./matrices.js";
import * as v from "./vectors.js";

/** @import { Graph, Node } from "./graph.js" */

const FARTHEST = 1e9; // Rapier's 32 bits mean nothing out there

export class Dynamics {
  /** @type {Simulation | undefined} */ #simulation;
  /** @type {Map<Node, Node>} */ #owners = new Map();
  /** @type {Map<Node, Node[]>} */ #parts = new Map();
  /** @type {Map<Node, Matrix>} What a body's pose leaves out of its matrix. */ #scales = new Map();
  /** @type {Set<Node>} Bodies that an action moves. */ #led = new Set();
  /** @type {[Node, Vec3][]} */ #impulses = [];
  #syncedAt = -1;
  #structure = -1;

  /** Without Rapier, bodies stay where they are. @param {Graph} graph @param {World} world @param {Rapier} [rapier] */
  constructor(graph, world, rapier) {
    this.graph = graph;
    this.world = world;
    this.rapier = rapier;
    this.physics = world.physics;
    const hasMass = (/** @type {Node} */ node) => (node.declared.body?.mass ?? null) !== null;
    this.dynamic = new Set(rapier ? graph.nodes.filter(hasMass) : []);
    this.fields = graph.nodes.filter((node) => node.shape?.kind === "ForceField");
  }

  reset() {
    this.#simulation?.free();
    this.#simulation = undefined;
    for (const known of [this.#owners, this.#parts, this.#led]) known.clear();
    [this.#impulses, this.#syncedAt, this.#structure] = [[], -1, -1];
  }

  /** Pushes the body that the node is part of, or else the first below it. @param {Node} node @param {Vec3} impulse */
  push(node, impulse) {
    const body = [...node.lineage(), ...node.subtree()].find((found) => this.dynamic.has(found));
    if (!body) return;
    if (!(v.length(impulse) < FARTHEST * (body.declared.body?.mass ?? 0))) {
      const name = quoted(body.name);
      throw new RunError(`${name} is pushed by more than 1e+09 m/s, too fast to simulate`);
    }
    this.#impulses.push([body, impulse]);
  }

  /** Whether the last step had them push each other. @param {Node} one @param {Node} other */
  pressed(one, other) {
    const isFree = [one, other].some((node) => this.dynamic.has(this.#owners.get(node) ?? node));
    return isFree && this.#simulation?.pressed(one, other);
  }

  start() {
    if (!this.#simulation && this.rapier && this.dynamic.size) {
      this.#simulation = new Simulation(this.rapier, this.world.gravity, this.physics);
      this.#simulation.addBody(this.graph.root, poseOf(this.graph.root), BARE[this.physics]);
      this.#sync(this.#simulation);
      this.#join(this.#simulation);
      this.#simulation.supportHeavyBodies();
    }
    return this.#simulation;
  }

  step() {
    const simulation = this.start();
    if (!simulation) return;
    this.#sync(simulation);
    for (const [body, impulse] of this.#impulses.splice(0)) simulation.push(body, impulse);
    for (const body of this.fields.length ? this.dynamic : []) {
      simulation.setForce(body, this.#forceAt(simulation.centerOfMass(body)));
    }
    const matrices = new Map();
    for (const [body, pose] of simulation.step()) {
      checkNear(body, pose);
      matrices.set(body, m.product(m.matrixOf(pose), this.#scales.get(body) ?? m.IDENTITY));
    }
    // A sleeping body must not ride along on a body that it hangs from.
    for (const body of matrices.size ? this.dynamic : []) {
      const hangs = this.dynamic.has(this.#owner(body.parent));
      if (hangs && !matrices.has(body) && !this.#led.has(body)) matrices.set(body, body.world);
    }
    this.graph.impose(matrices);
    this.graph.refresh();
    this.#syncedAt = this.graph.version;
  }

  /** @param {Vec3} point */
  #forceAt(point) {
    /** @type {Vec3} */
    let total = v.ZERO;
    for (const { shape: field, world, shown } of this.fields) {
      const away = v.subtract(point, m.origin(world));
      if (!field || !shown || v.length(away) > (field.radius ?? Infinity)) continue;
      const direction = v.unit(field.type === "wind" ? m.column(world, 2) : away);
      total = v.add(
        total,
        v.scaled(direction, field.strength * (1 + v.length(away)) ** -field.falloff),
      );
    }
    return total;
  }

  /** @param {Node} node */
  #owner(node) {
    return node.lineage().find((found) => this.dynamic.has(found)) ?? node;
  }

  /** Works out which solids make up which body, and says which bodies that changes. */
  #regroup() {
    const before = this.#parts;
    this.#owners.clear();
    this.#parts = new Map([...before.keys(), ...this.dynamic].map((body) => [body, []]));
    for (const node of this.graph.nodes) {
      if (!node.declared.solid && !this.dynamic.has(node)) continue;
      const body = this.#owner(node);
      this.#owners.set(node, body);
      if (node.declared.solid) this.#parts.set(body, [...(this.#parts.get(body) ?? []), node]);
    }
    this.#structure = this.graph.structure;
    const numbers = (/** @type {Node[] | undefined} */ parts) => parts?.map((p) => p.number).join();
    return [...this.#parts.keys()].filter(
      (body) => numbers(this.#parts.get(body)) !== numbers(before.get(body)),
    );
  }

  /** @param {Simulation} simulation */
  #sync(simulation) {
    const [graph, since] = [this.graph, this.#syncedAt];
    graph.refresh();
    const changed = new Set(this.#structure === graph.structure ? [] : this.#regroup());
    for (const [node, body] of this.#owners) {
      if (Math.max(node.movedAt, node.reshapedAt) > since) changed.add(body);
    }
    const led = new Set([...this.dynamic].filter((body) => body.carried && simulation.has(body)));
    for (const body of [...new Set([...changed, ...led])].sort((a, b) => a.number - b.number)) {
      const pose = poseOf(body);
      if (!simulation.has(body)) {
        const settings = body.lineage().find((node) => node.declared.body)?.declared.body;
        simulation.addBody(body, pose, settings ?? BARE[this.physics]);
      } else if (body.jumpedAt > since) simulation.put(body, pose);
      else if (body.movedAt > since) led.add(body);
      if (led.has(body)) simulation.lead(body, pose);
      this.#fitParts(simulation, body, pose);
    }
    for (const body of this.#led) if (!led.has(body)) simulation.release(body);
    this.#led = new Set([...led].filter((body) => this.dynamic.has(body)));
    this.#syncedAt = graph.version;
  }

  /** @param {Simulation} simulation @param {Node} body @param {Rigid} pose */
  #fitParts(simulation, body, pose) {
    const parts = (this.#parts.get(body) ?? [])
      .filter((node) => node.shown)
      .map((node) => {
        const solid = solidOf(node, this.world.surfaces);
        if (this.dynamic.has(body) && solid.form.size > FARTHEST && !solid.form.isPlane) {
          throw beyond(node, "across, too large");
        }
        return {
          node,
          form: solid.form,
          pose: v.relative(solid.pose, node === body ? solid.pose : pose),
        };
      });
    simulation.setParts(body, parts);
    if (!this.dynamic.has(body)) return;
    simulation.enable(body, body.shown);
    this.#scales.set(
      body,
      m.product(m.invert(m.compose(pose.position, pose.rotation)), body.world),
    );
  }

  /** @param {Simulation} simulation */
  #join(simulation) {
    for (const node of this.graph.nodes) {
      const joint = node.declared.bodyJoint;
      if (!joint) continue;
      const ends = [joint.first, joint.second].map((name) => this.#owner(this.graph.named(name)));
      for (const end of ends) {
        if (simulation.has(end)) continue;
        simulation.addBody(end, poseOf(end), BARE[this.physics]);
        this.#owners.set(end, end);
        this.#parts.set(end, []);
      }
      if (ends[0] !== ends[1]) simulation.join(ends, poseOf(node), joint);
    }
  }
}

/** @param {Node} body @returns {Rigid} */
function poseOf(body) {
  const pose = m.decompose(body.world);
  checkNear(body, pose);
  return pose;
}

/** @param {Node} body @param {Rigid} pose */
function checkNear(body, { position }) {
  if (!position.every((part) => Math.abs(part) < FARTHEST)) throw beyond(body, "away, too far");
}

/** @param {Node} node @param {string} how */
function beyond(node, how) {
  return new RunError(`${quoted(node.name)} is more than 1e+09 m ${how} to simulate`);
}
