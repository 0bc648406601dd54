// The runs of actions that change the graph itself.

import { event, RunError } from "../events.js";
import { NO_NODE } from "../program.js";
import * as m from "../space/matrices.js";
import { basisOf, poseOf } from "../space/pose.js";
import * as v from "../space/vectors.js";
import { Progressing, Runner, runs } from "./runs.js";

/**
 * @import { Graph } from "../space/graph.js"
 * @import { Run } from "../state.js"
 * @typedef {{ node: number, parent: number, basis: Matrix, base?: Matrix, carried: boolean }} Place
 *   Where a node was in the graph.
 * @typedef {Run<{ from: Place, way: Vec3 } | null>} AttachRun It remembers nothing until it leaves.
 * @typedef {Run<{ places: Place[], presence: Presence | null, standing?: Standing | null }>} RegraftRun
 */

/** @param {Graph} graph @param {number} node @returns {Place} */
function placeOf(graph, node) {
  const [pose, { parents, carried }] = [graph.pose(node), graph.state];
  const basis = basisOf(pose);
  return { node, parent: parents[node], basis, base: pose.base, carried: Boolean(carried[node]) };
}

/** @param {Graph} graph @param {Place[]} places */
function putBack(graph, places) {
  for (const { node } of places) graph.setParent(node, NO_NODE);
  for (const { node, parent, basis, base, carried } of places) {
    // Later changes may have ruled it out.
    if (!graph.lineage(parent).includes(node)) graph.setParent(node, parent);
    graph.setPose(node, poseOf(basis, base));
    graph.state.carried[node] = carried;
    graph.jump(node);
  }
}

/** @param {Graph} graph @param {number} node @param {number} parent */
function refuseLoop(graph, node, parent) {
  if (!graph.lineage(parent).includes(node)) return;
  const [name, below] = [graph.nodes[node].name, graph.nodes[parent].name];
  throw new RunError(`'${name}' cannot go under '${below}', which is below it`);
}

/** @param {Graph} graph @param {number} top @param {boolean} carried */
export function carry(graph, top, carried) {
  for (const node of graph.subtree(top)) graph.state.carried[node] = carried;
}

/** @extends {Progressing<"Attach">} */
class AttachRunner extends Progressing {
  /** @param {AttachRun} run @param {number} step */
  advance(run, step) {
    const { graph, node, term } = this;
    if (!run.memory) {
      refuseLoop(graph, node, term.other);
      const from = placeOf(graph, node);
      graph.handOver(node, term.other);
      carry(graph, node, true);
      const { position } = graph.pose(node);
      const goal = term.at ?? (term.seconds ? v.ZERO : position);
      run.memory = { from, way: v.subtract(goal, position) };
    }
    const pose = graph.pose(node);
    pose.position = v.add(pose.position, v.scaled(run.memory.way, step));
  }

  /** @param {AttachRun} run */
  seek(run) {
    if (run.period && !run.elapsed) this.undo(run);
    else super.seek(run);
  }

  /** @param {AttachRun} run */
  takeBack(run) {
    if (!run.memory) return;
    carry(this.graph, this.node, false);
    putBack(this.graph, [run.memory.from]);
    run.memory = null;
  }

  jump() {
    this.graph.jump(this.node);
  }
}
runs(["Attach"], AttachRunner);

/**
 * @template {keyof Kinds} Kind
 * @extends {Runner<Kind>}
 */
export class Regrafting extends Runner {
  /** @param {RegraftRun} run */
  begin(run) {
    run.memory = { places: [], presence: null };
  }

  /** @param {RegraftRun} run @param {number[]} nodes */
  remember(run, nodes) {
    for (const node of nodes) run.memory.places.push(placeOf(this.graph, node));
  }

  /** @param {RegraftRun} run @param {Presence} presence */
  setPresence(run, presence) {
    run.memory.presence = this.state.presence[this.node];
    this.#show(presence);
  }

  /** @param {RegraftRun} run */
  undo(run) {
    putBack(this.graph, run.memory.places);
    if (run.memory.presence) this.#show(run.memory.presence);
    this.begin(run);
  }

  /** Puts its node at once where a matrix without scale says, or only turns it so. @param {Matrix} turnedAs */
  put(turnedAs, at = m.origin(turnedAs)) {
    const { graph, node } = this;
    const matrix = m.compose(
      at,
      m.decompose(turnedAs).rotation,
      m.decompose(graph.matrix(node)).scale,
    );
    graph.setPose(
      node,
      poseOf(m.product(m.invert(graph.frame(node)), matrix), graph.pose(node).base),
    );
    graph.jump(node);
  }

  /** @param {Presence} presence */
  #show(presence) {
    if (presence === this.state.presence[this.node]) return;
    this.graph.setPresence(this.node, presence);
    this.stage.announce(event("Restyled", this.graph.nodes[this.node].name));
  }
}

/** @extends {Regrafting<"Detach">} */
class DetachRunner extends Regrafting {
  /** @param {RegraftRun} run */
  seek(run) {
    this.remember(run, [this.node]);
    this.graph.handOver(this.node, NO_NODE);
    carry(this.graph, this.node, false);
  }
}
runs(["Detach"], DetachRunner);

/** @extends {Regrafting<"Show" | "Hide">} */
class ShowRunner extends Regrafting {
  /** @param {RegraftRun} run */
  seek(run) {
    if (this.state.presence[this.node] === "spare") return;
    this.setPresence(run, this.term.kind === "Show" ? "shown" : "hidden");
  }
}
runs(["Show", "Hide"], ShowRunner);

/** @extends {Regrafting<"Delete">} */
class DeleteRunner extends Regrafting {
  /** @param {RegraftRun} run */
  seek(run) {
    const orphans = this.term.alone ? this.state.children[this.node] : [];
    this.remember(run, orphans);
    for (const child of orphans) this.graph.handOver(child, this.state.parents[this.node]);
    this.setPresence(run, "spare");
  }
}
runs(["Delete"], DeleteRunner);

/** @extends {Regrafting<"Insert">} */
class InsertRunner extends Regrafting {
  /** @param {RegraftRun} run */
  seek(run) {
    const { graph, term, node } = this;
    const holder = term.holder === NO_NODE ? node : term.holder;
    refuseLoop(graph, node, term.other);
    const lineage = graph.lineage(holder);
    const chain = lineage.slice(0, lineage.indexOf(node) + 1);
    if (!chain.length) {
      const [name, held] = [graph.nodes[node].name, graph.nodes[holder].name];
      throw new RunError(`'${name}' cannot be held by '${held}', which is not in it`);
    }
    this.remember(run, [...chain].reverse());
    // The holder becomes the root, and those that were above it hang from it in turn.
    const own = basisOf(graph.pose(node));
    const inside = m.product(own, m.invert(graph.matrix(node)), graph.matrix(holder));
    for (const [i, link] of chain.entries()) graph.handOver(link, chain[i - 1] ?? NO_NODE);
    graph.setParent(holder, term.other);
    graph.setPose(holder, poseOf(m.placed(inside, graph.declaredPose(node).position)));
    graph.jump(holder);
    if (term.child !== NO_NODE) {
      refuseLoop(graph, term.child, node);
      this.remember(run, [term.child]);
      graph.setParent(term.child, node);
    }
    this.setPresence(run, "shown");
  }
}
runs(["Insert"], InsertRunner);
