// The runs of actions that change the graph itself.

import { event, RunError } from "../events.js";
import * as m from "../space/matrices.js";
import { Pose } from "../space/pose.js";
import * as v from "../space/vectors.js";
import { Progressing, Run } from "./runs.js";

/**
 * @import { Graph, Node } from "../space/graph.js"
 * @typedef {{ node: Node, parent: Node, basis: Matrix, base?: Matrix, carried: boolean }} Place
 */

/** @type {(graph: Graph, node: Node) => Place} */
const placeOf = (graph, node) => {
  const pose = graph.pose(node);
  return {
    node,
    parent: node.parent,
    basis: pose.matrix(),
    base: pose.base,
    carried: node.carried,
  };
};

/** @param {Graph} graph @param {Place[]} places */
function putBack(graph, places) {
  for (const { node } of places) graph.setParent(node, graph.root);
  for (const { node, parent, basis, base, carried } of places) {
    // Later changes may have ruled it out.
    if (!parent.lineage().includes(node)) graph.setParent(node, parent);
    graph.setPose(node, Pose.of(basis, base));
    node.carried = carried;
    graph.jump(node);
  }
}

/** @param {Node} node @param {Node} parent */
function refuseLoop(node, parent) {
  if (parent.lineage().includes(node)) {
    throw new RunError(`'${node.name}' cannot go under '${parent.name}', which is below it`);
  }
}

/** @param {Node} top @param {boolean} carried */
function carry(top, carried) {
  for (const node of top.subtree()) node.carried = carried;
}

export class Attach extends Progressing {
  /** @type {Place | undefined} */ #place;
  /** @type {Vec3} */ #way = v.ZERO;

  /** @param {number} step */
  advance(step) {
    const { graph, node, term } = this;
    if (!this.#place) {
      refuseLoop(node, graph.named(term.other));
      this.#place = placeOf(graph, node);
      graph.handOver(node, graph.named(term.other));
      carry(node, true);
      const { position } = graph.pose(node);
      this.#way = v.subtract(term.at ?? (term.seconds ? v.ZERO : position), position);
    }
    const pose = graph.pose(node);
    pose.position = v.add(pose.position, v.scaled(this.#way, step));
  }

  seek() {
    if (this.period && !this.elapsed) this.undo();
    else super.seek();
  }

  takeBack() {
    if (!this.#place) return;
    carry(this.node, false);
    putBack(this.graph, [this.#place]);
    this.#place = undefined;
  }

  jump() {
    this.graph.jump(this.node);
  }
}

class Grafting extends Run {
  /** @type {Place[]} */ #places = [];
  /** @type {Presence | undefined} */ #presence;

  /** @param {Node[]} nodes */
  remember(nodes) {
    for (const node of nodes) this.#places.push(placeOf(this.graph, node));
  }

  /** @param {Presence} presence */
  setPresence(presence) {
    this.#presence = this.node.presence;
    this.#show(presence);
  }

  undo() {
    putBack(this.graph, this.#places);
    if (this.#presence) this.#show(this.#presence);
    this.#places = [];
    this.#presence = undefined;
  }

  /** @param {Presence} presence */
  #show(presence) {
    if (presence === this.node.presence) return;
    this.graph.setPresence(this.node, presence);
    this.stage.announce(event("Restyled", this.node.name));
  }
}

export class Detach extends Grafting {
  seek() {
    this.remember([this.node]);
    this.graph.handOver(this.node, this.graph.root);
    carry(this.node, false);
  }
}

export class ShowOrHide extends Grafting {
  seek() {
    if (this.node.presence === "spare") return;
    this.setPresence(this.term.kind === "Show" ? "shown" : "hidden");
  }
}

export class Delete extends Grafting {
  seek() {
    const orphans = this.term.alone ? [...this.node.children] : [];
    this.remember(orphans);
    for (const child of orphans) this.graph.handOver(child, this.node.parent);
    this.setPresence("spare");
  }
}

export class Insert extends Grafting {
  seek() {
    const { graph, term, node } = this;
    const [parent, holder] = [graph.named(term.other), graph.named(term.holder || term.node)];
    refuseLoop(node, parent);
    const chain = holder.lineage().slice(0, holder.lineage().indexOf(node) + 1);
    if (!chain.length) {
      throw new RunError(`'${term.node}' cannot be held by '${term.holder}', which is not in it`);
    }
    this.remember([...chain].reverse());
    // The holder becomes the root, and those that were above it hang from it in turn.
    const own = graph.pose(node).matrix();
    const inside = m.product(own, m.invert(graph.matrix(node)), graph.matrix(holder));
    for (const [i, link] of chain.entries()) graph.handOver(link, chain[i - 1] ?? graph.root);
    graph.setParent(holder, parent);
    graph.setPose(holder, Pose.of(m.placed(inside, node.declaredPose().position)));
    graph.jump(holder);
    if (term.child) {
      const child = graph.named(term.child);
      refuseLoop(child, node);
      this.remember([child]);
      graph.setParent(child, node);
    }
    this.setPresence("shown");
  }
}
