// The spatial graph while it runs. A change only marks its node; `refresh` then works out the world
// matrices and stamps them, so that each user of the graph can ask what changed since it last looked.

import { LARGEST, tooLarge } from "../events.js";
import * as m from "./matrices.js";
import { Pose } from "./pose.js";
import * as v from "./vectors.js";

export const EYE_HEIGHT = 1.6;
const BODY = {
  kind: "Capsule",
  radius: 0.25,
  height: 1.2,
  extent: [0.5, 0.5, 1.7],
  center: v.ZERO,
};

/** @type {(name: string, parent: number, position: Vec3) => WorldNode} */
const plainNode = (name, parent, position) => ({
  name,
  parent,
  pose: { position, rotation: v.NO_TURN, scale: v.ONE },
  presence: "shown",
});

export class Node {
  /** @type {Node} */ parent = this;
  /** @type {Node[]} */ children = [];
  /** @type {Matrix} */ local = m.IDENTITY;
  /** @type {Matrix} */ world = m.IDENTITY;
  previous = this.world; // at the end of the tick before
  /** @type {Pose | undefined} */ pose; // none after physics has set `local`
  /** @type {Vec3} */ stretch = v.ONE; // of the shape alone
  /** @type {Vec3 | undefined} */ slidTo; // the direction of its joint on its parent
  /** @type {Presence} */ presence = "shown";
  shown = true;
  carried = false;
  movedAt = 0;
  jumpedAt = 0; // it moved without passing the way
  reshapedAt = 0; // shape, visibility or parent

  /** @param {WorldNode} declared @param {number} number */
  constructor(declared, number) {
    this.declared = declared;
    this.number = number;
    this.name = declared.name;
    this.shape = declared.shape;
    // Cameras and lights have y up, whichever way is up in the world.
    this.isLens = this.shape?.kind === "Camera" || this.shape?.kind === "Light";
  }

  declaredPose() {
    const { pose, base } = this.declared;
    return "matrix" in pose ? Pose.of(pose.matrix, base) : new Pose(pose, base);
  }

  get isWhereDeclared() {
    return this.parent.number === this.declared.parent;
  }

  /** The node and all below it, parents first. */
  subtree() {
    /** @type {Node[]} */
    const found = [this];
    for (const member of found) for (const child of member.children) found.push(child);
    return found;
  }

  /** The node and all above it, but for the root. */
  lineage() {
    const found = [];
    for (let node = /** @type {Node} */ (this); node.number >= 0; node = node.parent)
      found.push(node);
    return found;
  }
}

export class Graph {
  version = 0;
  structure = 0; // counts changes of parent
  root = new Node(plainNode("", -1, v.ZERO), -1);
  /** @type {Set<Node>} */ #dirty = new Set();
  /** @type {Set<Node>} */ #jumps = new Set();
  /** @type {Set<Node>} */ #moved = new Set(); // in this tick

  /** @param {World} world */
  constructor(world) {
    const body = plainNode("", world.nodes.length, [0, 0, BODY.extent[2] / 2 - EYE_HEIGHT]);
    /** @type {WorldNode[]} */
    const avatar = [
      plainNode("Avatar", -1, v.ZERO),
      { ...body, shape: BODY, solid: true, presence: "spare" },
    ];
    this.nodes = [...world.nodes, ...avatar].map((declared, number) => new Node(declared, number));
    this.avatar = this.nodes[world.nodes.length];
    this.avatarBody = this.nodes[world.nodes.length + 1];
    const named = this.nodes.filter((node) => node.name).reverse();
    this.index = new Map(named.map((node) => [node.name, node]));
    this.reset();
  }

  reset() {
    this.root.children = [];
    for (const node of this.nodes) {
      node.parent = this.nodes[node.declared.parent] ?? this.root;
      node.parent.children.push(node);
      node.children = [];
      node.stretch = v.ONE;
      node.presence = node.declared.presence;
      node.carried = false;
      node.slidTo = undefined;
      this.setPose(node, node.declaredPose());
    }
    this.structure += 1;
    for (const node of this.root.children) {
      this.jump(node);
      this.#updateShown(node);
    }
    this.refresh();
  }

  /** The root, if there is no such node. @param {string} name */
  named(name) {
    return this.index.get(name) ?? this.root;
  }

  /** The node's pose, for the caller to change. @param {Node} node */
  pose(node) {
    this.#dirty.add(node);
    if (!node.pose) {
      const base = node.isWhereDeclared ? node.declaredPose().base : undefined;
      node.pose = Pose.of(base ? m.product(m.invert(base), node.local) : node.local, base);
    }
    return node.pose;
  }

  /** @param {Node} node @param {Pose} pose */
  setPose(node, pose) {
    node.pose = pose;
    this.#dirty.add(node);
  }

  /** The node's latest change was not a motion, so nothing on the way was hit. @param {Node} node */
  jump(node) {
    this.#jumps.add(node);
  }

  /** @param {Node} node */
  matrix(node) {
    this.refresh();
    return node.world;
  }

  /** @param {Node} node */
  position(node) {
    return m.origin(this.matrix(node));
  }

  /** The world matrix of the axes that the node moves in. @param {Node} node */
  frame(node) {
    const { base } = this.pose(node);
    return m.product(this.matrix(node.parent), base ?? m.IDENTITY);
  }

  /** Puts nodes at these world matrices. @param {Map<Node, Matrix>} matrices */
  impose(matrices) {
    this.refresh();
    for (const [node, matrix] of matrices) {
      node.local = m.product(m.invert(matrices.get(node.parent) ?? node.parent.world), matrix);
      node.pose = undefined;
      this.#dirty.add(node);
    }
  }

  /** @param {Node} node */
  reshape(node) {
    this.version += 1;
    node.reshapedAt = this.version;
  }

  /** @param {Node} node @param {Presence} presence */
  setPresence(node, presence) {
    node.presence = presence;
    this.#updateShown(node);
  }

  /** @param {Node} node */
  exists(node) {
    const lineage = (node === this.avatar ? this.avatarBody : node).lineage();
    return lineage.every((found) => found.presence !== "spare");
  }

  /** The node keeps its pose in its parent, so it jumps. @param {Node} node @param {Node} parent */
  setParent(node, parent) {
    this.pose(node);
    node.parent.children = node.parent.children.filter((child) => child !== node);
    node.parent = parent;
    parent.children.push(node);
    this.structure += 1;
    this.#updateShown(node);
  }

  /** Gives the node another parent, and leaves it where it is. @param {Node} node @param {Node} parent */
  handOver(node, parent) {
    const local = m.product(m.invert(this.matrix(parent)), this.matrix(node));
    this.setParent(node, parent);
    this.setPose(node, Pose.of(local));
  }

  beginTick() {
    this.refresh();
    for (const node of this.#moved) {
      node.previous = node.world;
      // Actions watch their own node's pose, but those of nested nodes multiply.
      if (!node.world.every((part) => Math.abs(part) < LARGEST)) {
        throw tooLarge("position or scale", node.name);
      }
    }
    this.#moved.clear();
  }

  refresh() {
    if (!this.#dirty.size) return;
    this.version += 1;
    for (const node of this.#dirty) {
      const { pose } = node;
      if (pose) node.local = pose.base ? m.product(pose.base, pose.matrix()) : pose.matrix();
    }
    for (const node of withDescendants(this.#dirty)) {
      node.world = m.product(node.parent.world, node.local);
      node.movedAt = this.version;
      this.#moved.add(node);
    }
    for (const node of withDescendants(this.#jumps)) {
      node.previous = node.world;
      node.jumpedAt = this.version;
    }
    this.#dirty.clear();
    this.#jumps.clear();
  }

  /** @param {Node} top */
  #updateShown(top) {
    for (const node of top.subtree()) {
      node.shown = node.presence === "shown" && node.parent.shown;
      this.reshape(node);
    }
  }
}

/** Each once, parents first. @param {Set<Node>} nodes */
function withDescendants(nodes) {
  const tops = [...nodes].filter((node) => !node.parent.lineage().some((up) => nodes.has(up)));
  return tops.flatMap((top) => top.subtree());
}
