// The spatial graph while it runs: who hangs from whom, and where everything is.
//
// Nodes are numbers. A change only marks its node; `refresh` then works out the world matrices of
// all marked nodes at once.

import { LARGEST, tooLarge } from "../limits.js";
import { NO_NODE } from "../program.js";
import * as m from "./matrices.js";
import { basisOf, newPose, poseOf } from "./pose.js";

/** @import { Pose, State } from "../state.js" */

/** The bits of `State.unseenChanges`. Each part of the tick clears its own once seen. */
export const ChangeFlag = {
  MOVED_THIS_TICK: 1,
  MOVED_FOR_PHYSICS: 2,
  JUMPED_FOR_PHYSICS: 4, // it moved without passing the way
  RESHAPED_FOR_PHYSICS: 8, // shape, visibility or parent
  FOR_DETECTORS: 16,
};
const MOVED = ChangeFlag.MOVED_THIS_TICK | ChangeFlag.MOVED_FOR_PHYSICS | ChangeFlag.FOR_DETECTORS;
const RESHAPED = ChangeFlag.RESHAPED_FOR_PHYSICS | ChangeFlag.FOR_DETECTORS;

/** The stamps are no part of the state. They tell caches and viewers what is out of date. */
export class Graph {
  version = 0;
  structure = 0; // counts changes of parent
  /** @type {Set<number>} */ #dirty = new Set();
  /** @type {Set<number>} Its world matrix is wrong, its local one right. */ #stale = new Set();
  /** @type {Set<number>} */ #jumps = new Set();

  /** @param {Program} program @param {State} state */
  constructor(program, state) {
    this.program = program;
    this.state = state;
    this.nodes = program.nodes;
    this.movedAt = this.nodes.map(() => 0); // its world matrix
    this.posedAt = this.nodes.map(() => 0); // its local matrix
    this.reshapedAt = this.nodes.map(() => 0);
    for (const node of this.nodes.keys()) this.#setLocal(node, this.declaredPose(node));
    for (const root of state.children[NO_NODE]) {
      this.#stale.add(root);
      this.jump(root);
      this.#updateShown(root);
    }
    this.refresh();
  }

  /** The state is another now, so whatever was worked out from it is out of date. */
  noteRestored() {
    for (const marked of [this.#dirty, this.#stale, this.#jumps]) marked.clear();
    this.version += 1;
    this.structure += 1;
    for (const stamps of [this.movedAt, this.posedAt, this.reshapedAt]) stamps.fill(this.version);
  }

  /** The nodes that have had one of these changes. @param {number} changes */
  unseen(changes) {
    const [bits, found] = [this.state.unseenChanges, /** @type {number[]} */ ([])];
    for (let node = 0; node < bits.length; node++) if (bits[node] & changes) found.push(node);
    return found;
  }

  /** @param {number} changes */
  markSeen(changes) {
    for (const node of this.unseen(changes)) this.state.unseenChanges[node] &= ~changes;
  }

  /** @param {number} node */
  declaredPose(node) {
    const { position, rotation, scale, base, jointed } = this.nodes[node];
    return jointed ? poseOf(jointed, base) : newPose(position, rotation, scale, base);
  }

  /** The node's pose, for the caller to change. @param {number} node */
  pose(node) {
    const { state } = this;
    this.#dirty.add(node);
    if (state.poses[node]) return state.poses[node];
    let pose = this.declaredPose(node);
    if (state.imposed[node]) {
      const base = state.parents[node] === this.program.parents[node] ? pose.base : undefined;
      pose = poseOf(base ? m.product(m.invert(base), state.local[node]) : state.local[node], base);
    }
    this.setPose(node, pose);
    return pose;
  }

  /** @param {number} node @param {Pose} pose */
  setPose(node, pose) {
    this.state.poses[node] = pose;
    delete this.state.imposed[node];
    this.#dirty.add(node);
  }

  /** The node's latest change was not a motion, so nothing on the way was hit. @param {number} node */
  jump(node) {
    this.#jumps.add(node);
  }

  /** @param {number} node */
  matrix(node) {
    this.refresh();
    return this.state.world[node] ?? m.IDENTITY;
  }

  /** @param {number} node */
  position(node) {
    return m.origin(this.matrix(node));
  }

  /** The world matrix of the axes that the node moves in. @param {number} node */
  frame(node) {
    const { base } = this.pose(node);
    return m.product(this.matrix(this.state.parents[node]), base ?? m.IDENTITY);
  }

  /** @param {number} node */
  shape(node) {
    return this.nodes[node].shape;
  }

  /** Puts nodes at these world matrices. @param {Map<number, Matrix>} matrices */
  impose(matrices) {
    const { state } = this;
    this.refresh();
    for (const [node, matrix] of matrices) state.world[node] = matrix;
    for (const [node, matrix] of matrices) {
      const above = state.world[state.parents[node]];
      state.local[node] = above ? m.product(m.invert(above), matrix) : matrix;
      delete state.poses[node];
      state.imposed[node] = true;
      this.posedAt[node] = this.version + 1;
      this.#stale.add(node);
    }
  }

  /** @param {number} node */
  reshape(node) {
    this.version += 1;
    this.reshapedAt[node] = this.version;
    this.state.unseenChanges[node] |= RESHAPED;
  }

  /** @param {number} node @param {Presence} presence */
  setPresence(node, presence) {
    this.state.presence[node] = presence;
    this.#updateShown(node);
  }

  /** Hides just this node, and not its children, as Blender's keys do. @param {number} node @param {boolean} isBlank */
  blank(node, isBlank) {
    const { blanked, shown, present } = this.state;
    if (isBlank === Boolean(blanked[node])) return;
    blanked[node] = isBlank;
    shown[node] = present[node] && !isBlank;
    this.reshape(node);
  }

  /** @param {number} node */
  exists(node) {
    const lineage = this.lineage(node === this.program.avatar ? this.program.avatarBody : node);
    return lineage.every((found) => this.state.presence[found] !== "spare");
  }

  /** The node keeps its pose in its parent, so it jumps. @param {number} node @param {number} parent */
  setParent(node, parent) {
    const { children, parents } = this.state;
    this.pose(node);
    children[parents[node]] = children[parents[node]].filter((child) => child !== node);
    children[parent] = [...children[parent], node];
    parents[node] = parent;
    this.structure += 1;
    this.#updateShown(node);
  }

  /** Gives the node another parent, and leaves it where it is. @param {number} node @param {number} parent */
  handOver(node, parent) {
    const local = m.product(m.invert(this.matrix(parent)), this.matrix(node));
    this.setParent(node, parent);
    this.setPose(node, poseOf(local));
  }

  /** The node and all below it, parents first. @param {number} node */
  subtree(node) {
    const found = [node];
    for (const member of found) for (const child of this.state.children[member]) found.push(child);
    return found;
  }

  /** The node and all above it. @param {number} node */
  lineage(node) {
    const found = [];
    for (let at = node; at !== NO_NODE; at = this.state.parents[at]) found.push(at);
    return found;
  }

  beginTick() {
    const { world, previous } = this.state;
    this.refresh();
    for (const node of this.unseen(ChangeFlag.MOVED_THIS_TICK)) {
      previous[node] = world[node];
      // Actions watch their own node's pose, but those of nested nodes multiply.
      if (!world[node].every((part) => Math.abs(part) < LARGEST)) {
        throw tooLarge("position or scale", this.nodes[node].name);
      }
    }
    this.markSeen(ChangeFlag.MOVED_THIS_TICK);
  }

  refresh() {
    if (!(this.#dirty.size || this.#stale.size)) return;
    const { poses, world, local, parents, unseenChanges } = this.state;
    this.version += 1;
    for (const node of this.#dirty) {
      this.#setLocal(node, poses[node]);
      this.#stale.add(node);
    }
    for (const node of this.#withDescendants(this.#stale)) {
      const above = world[parents[node]];
      world[node] = above ? m.product(above, local[node]) : local[node];
      this.movedAt[node] = this.version;
      unseenChanges[node] |= MOVED;
    }
    this.#dirty.clear();
    this.#stale.clear();
    this.#noteJumps();
  }

  /** Leaves nothing pending outside the state. */
  endTick() {
    this.refresh();
    this.#noteJumps();
  }

  #noteJumps() {
    const { world, previous, unseenChanges } = this.state;
    for (const node of this.#withDescendants(this.#jumps)) {
      previous[node] = world[node];
      unseenChanges[node] |= ChangeFlag.JUMPED_FOR_PHYSICS;
    }
    this.#jumps.clear();
  }

  /** @param {number} root */
  #updateShown(root) {
    const { presence, present, shown, parents, blanked } = this.state;
    for (const node of this.subtree(root)) {
      present[node] = presence[node] === "shown" && (present[parents[node]] ?? true);
      shown[node] = present[node] && !blanked[node];
      this.reshape(node);
    }
  }

  /** @param {number} node @param {Pose} pose */
  #setLocal(node, pose) {
    this.state.local[node] = pose.base ? m.product(pose.base, basisOf(pose)) : basisOf(pose);
    this.posedAt[node] = this.version;
  }

  /** Each once, parents first. @param {Set<number>} nodes */
  #withDescendants(nodes) {
    const isBelowOne = (/** @type {number} */ node) =>
      this.lineage(this.state.parents[node]).some((above) => nodes.has(above));
    return [...nodes].flatMap((node) => (isBelowOne(node) ? [] : this.subtree(node)));
  }
}
