// Watches pairs of nodes.

import { event } from "../events.js";
import { ChangeFlag } from "../space/graph.js";
import { areClose, gapBetween, sidesOf } from "./closeness.js";

/**
 * @import { Stage } from "../stage.js"
 * @import { Sides } from "./closeness.js"
 */

// An X3D browser may stop the visitor short, and does not say when a contact ends: it lasts to here.
const BUMP_REACH = 0.3;

/** Detectors are their numbers in the program. */
export class Detectors {
  /** @type {Sides[]} */ #sides = [];
  #structure = -1; // of the graph, as `#regroup` last saw it

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.state = stage.state;
    this.graph = stage.graph;
    this.entries = stage.program.detectors;
  }

  /** @param {number} detector @param {Verb} verb */
  control(detector, verb) {
    const [{ state }, entry] = [this, this.entries[detector]];
    const phase = state.detectorPhases[detector];
    if (phase === "killed") return;
    if (verb === "test") {
      this.#regroup();
      const was = state.close[detector] && phase === "running";
      const close = areClose(this.stage, this.#sides[detector], entry.distance, false);
      this.#record(detector, close, close && !was);
      if (close) this.#raise(detector, entry.whileClose);
      this.#announceGap(detector);
    } else if (verb === "play") {
      if (!["running", "paused"].includes(phase) || state.unstarted[detector]) {
        state.unstarted[detector] = false;
        state.detectorTicks[detector] = 0;
        state.close[detector] = false;
        delete state.gaps[detector];
        this.#raise(detector, event("Started", entry.name));
      }
      state.unchecked[detector] ||= phase !== "running";
      state.detectorPhases[detector] = "running";
    } else if (verb !== "pause") {
      state.detectorPhases[detector] = verb === "stop" ? "stopped" : "killed";
    } else if (phase === "running") {
      state.detectorPhases[detector] = "paused";
    }
  }

  check() {
    if (!this.entries.length) return;
    const { detectorPhases, detectorTicks, unchecked, close, clock } = this.state;
    this.#regroup();
    for (const [detector, entry] of this.entries.entries()) {
      if (detectorPhases[detector] !== "running") continue;
      if (entry.isTimed && clock) detectorTicks[detector] += 1;
      // One that takes steps looks afresh at each, and misses what passes between them.
      unchecked[detector] ||= entry.step > 1 && detectorTicks[detector] % entry.step === 0;
      if (entry.step === 1 || unchecked[detector]) {
        const isStirred = this.#checkMoved(detector);
        if (close[detector]) this.#raise(detector, entry.whileClose);
        if (isStirred) this.#announceGap(detector);
      }
      if (detectorTicks[detector] >= (entry.duration ?? Infinity)) {
        detectorPhases[detector] = "finished";
        this.#raise(detector, event("Finished", entry.name));
      }
    }
    this.graph.markSeen(ChangeFlag.FOR_DETECTORS);
  }

  /** @param {number} detector @param {Occurrence} [raised] */
  #raise(detector, raised) {
    if (raised) this.stage.raiseEvent(raised, this.entries[detector].order);
  }

  /** @param {number} detector @param {boolean} close @param {boolean} entered */
  #record(detector, close, entered) {
    const { onEnter, onExit } = this.entries[detector];
    if (entered) this.#raise(detector, onEnter);
    else if (this.state.close[detector] && !close) this.#raise(detector, onExit);
    this.state.close[detector] = close;
  }

  /** @param {number} detector */
  #announceGap(detector) {
    const { onDistance, first, second } = this.entries[detector];
    if (!onDistance) return;
    const gap = gapBetween(this.stage, first, second);
    if (gap !== this.state.gaps[detector]) this.#raise(detector, onDistance);
    this.state.gaps[detector] = gap;
  }

  #regroup() {
    this.graph.refresh();
    if (this.#structure === this.graph.structure) return;
    this.#structure = this.graph.structure;
    this.#sides = this.entries.map(({ first, second }) => sidesOf(this.stage, first, second));
  }

  /** Returns whether its objects have changed since its last check. @param {number} detector */
  #checkMoved(detector) {
    const [{ stage, state }, sides] = [this, this.#sides[detector]];
    const { name, distance } = this.entries[detector];
    const isBumped = stage.reports?.bumps.has(name);
    const hasChanged = (/** @type {number} */ node) =>
      state.unseenChanges[node] & ChangeFlag.FOR_DETECTORS;
    const isStirred = sides.some((side) => side.some(hasChanged));
    if (!(isStirred || isBumped || state.unchecked[detector])) return false;
    const sweep = !(state.close[detector] || state.unchecked[detector]);
    const close = areClose(stage, sides, isBumped ? BUMP_REACH : distance, sweep);
    if (!close) stage.reports?.bumps.delete(name);
    // What only passed by is gone by the next tick, even if it then stands still.
    state.unchecked[detector] = close && sweep;
    if (close !== state.close[detector]) this.#record(detector, close, close);
    return true;
  }
}
