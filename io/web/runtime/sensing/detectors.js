// Watches pairs of nodes.

import { event, ticks } from "../events.js";
import { areWithin, TOLERANCE } from "../physics/solids.js";
import { solidOf, solidsBelow, sweptBounds } from "../space/colliders.js";
import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";

/**
 * @import { Stage } from "../stage.js"
 * @import { Graph, Node } from "../space/graph.js"
 */

const MARGIN = 0.03; // bodies within Rapier's contact distance may be pressing on each other
const AVATAR_REACH = 0.03;
const FARTHEST = 2 ** 30; // millimetres
// A browser may stop the visitor short, and does not say when a contact ends: it lasts to here.
const BUMP_REACH = 0.3;

/** A detector, or a collision sensor, which is a detector on the avatar with other events. */
class Watch {
  state = "running";
  elapsed = 0;
  close = false;
  unchecked = true;
  unstarted = false;
  bumped = false;
  /** @type {number | undefined} As last announced. */ gap;
  /** @type {Node[][]} */ sides = [];

  /** @param {Declaration} declaration @param {number} order @param {Graph} graph */
  constructor({ name, term, node }, order, graph) {
    const isSensor = term.kind === "CollisionSensor";
    this.term = term;
    this.order = order;
    this.name = name || `${term.node}, ${term.other}`;
    this.first = isSensor ? graph.avatarBody : graph.named(term.node);
    this.second = isSensor ? graph.nodes[node] : graph.named(term.other);
    this.duration = ticks(term.limit ?? Infinity);
    this.step = Math.max(ticks(term.time_step ?? 0), 1); // ticks from one check to the next
    this.onEnter = event(isSensor ? "Collide" : "Enter", this.name);
    this.onExit = isSensor ? undefined : event("Exit", this.name);
    this.whileClose =
      term.kind === "DetectCollision" ? event("DetectedCollision", this.name) : undefined;
    this.reset();
  }

  reset() {
    this.state = this.term.paused ? "paused" : "running";
    [this.elapsed, this.close, this.unchecked] = [0, false, true];
    this.gap = undefined;
    this.unstarted = this.state === "paused";
  }
}

export class Detectors {
  /** @type {Watch[]} */ watches = [];
  /** @type {Map<string, Watch>} */ named = new Map();
  #structure = -1;
  #checkedAt = -1;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.graph = stage.graph;
  }

  /** @param {Declaration} declaration @param {number} order */
  add(declaration, order) {
    const watch = new Watch(declaration, order, this.graph);
    this.watches.push(watch);
    this.named.set(declaration.name, watch);
  }

  reset() {
    for (const watch of this.watches) watch.reset();
  }

  /** @param {Watch} watch @param {string} verb */
  control(watch, verb) {
    const { state, order } = watch;
    if (state === "killed") return;
    if (verb === "test") {
      this.#regroup();
      const close = this.#areClose(watch.sides, watch.term.radius ?? 0, false);
      this.#record(watch, close, close && !(watch.close && state === "running"));
      if (close && watch.whileClose) this.stage.raise(watch.whileClose, order);
      this.#announceGap(watch);
    } else if (verb === "play") {
      if (!["running", "paused"].includes(state) || watch.unstarted) {
        [watch.unstarted, watch.elapsed, watch.close] = [false, 0, false];
        watch.gap = undefined;
        this.stage.raise(event("Started", watch.name), order);
      }
      watch.unchecked ||= state !== "running";
      watch.state = "running";
    } else if (verb !== "pause" || state === "running") {
      watch.state = { pause: "paused", stop: "stopped" }[verb] ?? "killed";
    }
  }

  /** Takes word of a contact from the X3D browser's own Collision node. @param {string} sensor */
  bump(sensor) {
    const watch = this.named.get(sensor);
    if (watch) [watch.bumped, watch.unchecked] = [true, true];
  }

  check() {
    if (!this.watches.length) return;
    this.#regroup();
    for (const watch of this.watches) {
      if (watch.state !== "running") continue;
      watch.elapsed += Number(this.stage.clock > 0);
      // One that takes steps looks afresh at each, and misses what passes between them.
      watch.unchecked ||= watch.step > 1 && watch.elapsed % watch.step === 0;
      if (watch.step === 1 || watch.unchecked) {
        const stirred = this.#checkIfMoved(watch);
        if (watch.close && watch.whileClose) this.stage.raise(watch.whileClose, watch.order);
        if (stirred) this.#announceGap(watch);
      }
      if (watch.elapsed >= watch.duration) {
        watch.state = "finished";
        this.stage.raise(event("Finished", watch.name), watch.order);
      }
    }
    this.#checkedAt = this.graph.version;
  }

  /** The distance between the closest points, to the millimetre. @param {Watch} watch */
  measure({ first, second }) {
    this.#regroup();
    const sides = sidesOf(first, second);
    if (!sides.every((side) => side.some((node) => node.shown))) {
      return v.distance(this.graph.position(first), this.graph.position(second));
    }
    let [near, far] = [0, 1024];
    while (far < FARTHEST && !this.#areClose(sides, far / 1000, false)) far *= 32;
    while (near < far) {
      const middle = Math.floor((near + far) / 2);
      if (this.#areClose(sides, middle / 1000, false)) far = middle;
      else near = middle + 1;
    }
    return near / 1000;
  }

  /** @param {Watch} watch */
  #announceGap(watch) {
    const changed = event("DetectedDistance", watch.name);
    if (!this.stage.watched.has(changed.key)) return;
    const gap = this.measure(watch);
    if (gap !== watch.gap) this.stage.raise(changed, watch.order);
    watch.gap = gap;
  }

  /** @param {Node} first @param {Node} second */
  touching(first, second) {
    this.graph.refresh();
    return this.#areClose(sidesOf(first, second), 0, false);
  }

  /** @param {Watch} watch */
  #checkIfMoved(watch) {
    const stirred = watch.sides.some((side) =>
      side.some((node) => Math.max(node.movedAt, node.reshapedAt) > this.#checkedAt),
    );
    if (!(stirred || watch.unchecked)) return false;
    const sweep = !(watch.close || watch.unchecked);
    const distance = watch.bumped ? BUMP_REACH : (watch.term.radius ?? 0);
    const close = this.#areClose(watch.sides, distance, sweep);
    watch.bumped &&= close;
    // What only passed by is gone by the next tick, even if it then stands still.
    watch.unchecked = close && sweep;
    if (close !== watch.close) this.#record(watch, close, close);
    return true;
  }

  /** @param {Watch} watch @param {boolean} close @param {boolean} entered */
  #record(watch, close, entered) {
    if (entered) this.stage.raise(watch.onEnter, watch.order);
    else if (watch.close && !close && watch.onExit) this.stage.raise(watch.onExit, watch.order);
    watch.close = close;
  }

  #regroup() {
    this.graph.refresh();
    if (this.#structure === this.graph.structure) return;
    this.#structure = this.graph.structure;
    for (const watch of this.watches) watch.sides = sidesOf(watch.first, watch.second);
  }

  /** @param {Node[][]} sides @param {number} distance @param {boolean} sweep */
  #areClose(sides, distance, sweep) {
    const [ones, others] = sides.map((side) =>
      side.filter((node) => node.shown).map((node) => ({ node, box: sweptBounds(node) })),
    );
    if (!others.length) return false;
    const [reach, all] = [distance + MARGIN + TOLERANCE, m.united(others.map(({ box }) => box))];
    return ones.some(
      (one) =>
        m.gap(one.box, all) <= reach &&
        others.some(
          ({ node, box }) =>
            m.gap(one.box, box) <= reach && this.#partsAreClose(one.node, node, distance, sweep),
        ),
    );
  }

  /** @param {Node} one @param {Node} other @param {number} distance @param {boolean} sweep */
  #partsAreClose(one, other, distance, sweep) {
    if (this.stage.dynamics.pressed(one, other)) return true;
    const least = [one, other].includes(this.graph.avatarBody) ? AVATAR_REACH - TOLERANCE : 0;
    const [a, b] = [one, other].map((node) => solidOf(node, this.stage.world.surfaces));
    return areWithin(a, b, Math.max(distance, least), sweep);
  }
}

/** Where one node is below the other, it does not count as part of that one. @param {Node} first @param {Node} second */
function sidesOf(first, second) {
  const [ones, others] = [solidsBelow(first), solidsBelow(second)];
  /** @type {(all: Node[], part: Node[], top: Node) => Node[]} */
  const without = (all, part, top) => {
    const left = new Set(part);
    const rest = all.filter((node) => !left.has(node));
    return rest.length ? rest : [top];
  };
  if (second.lineage().includes(first)) return [without(ones, others, first), others];
  return [ones, first.lineage().includes(second) ? without(others, ones, second) : others];
}
