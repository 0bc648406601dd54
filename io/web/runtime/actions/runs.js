// A run is one playing of an action. Each kind of action has a class of run.

import { LARGEST, ticks, tooLarge } from "../events.js";

/** @import { Stage } from "../stage.js" */

/** @type {Record<string, (u: number, cycles: number) => number>} */
const LAWS = {
  linear: (u) => u,
  smooth: (u) => u * u * (3 - 2 * u),
  accelerate: (u) => u * u,
  decelerate: (u) => 1 - (1 - u) ** 2,
  harmonic: (u, cycles) => Math.sin(2 * Math.PI * cycles * u),
};

/** @type {(term: Term) => boolean} */
export const isRepeated = (term) => (term.repeat ?? "once") !== "once" || term.loop === true;

/** Takes time and does nothing, which is all that a timer or a wait needs. */
export class Run {
  elapsed = 0;
  atEnd = false;
  atStart = false;

  /** @param {Term} term @param {Stage} stage @param {Evaluate} evaluate */
  constructor(term, stage, evaluate) {
    this.term = term;
    this.stage = stage;
    this.graph = stage.graph;
    this.evaluate = evaluate;
    this.node = stage.graph.named(term.node);
    this.period = new.target.periodOf(term, stage);
    this.duration = isRepeated(term) ? Infinity : this.period;
  }

  /** The ticks of one pass, which may be endless. @param {Term} term @param {Stage} _stage */
  static periodOf(term, _stage) {
    return term.limit === null && !("seconds" in term)
      ? Infinity
      : ticks(term.seconds ?? term.limit ?? 0);
  }

  /** Stops the run if these numbers of its node's have grown too large. @param {string} what @param {readonly number[]} numbers */
  checkRange(what, numbers) {
    const total = numbers.reduce((sum, number) => sum + Math.abs(number), 0);
    if (!(total < LARGEST)) throw tooLarge(what, this.node.name);
  }

  /** Called when it is played. */
  begin() {}

  /** Brings the world to what it is after `elapsed` ticks, forward or backward. */
  seek() {}

  /** Takes back all that this run has done. */
  undo() {}
}

/** A run that goes from progress 0 to 1 by a law, in increments. */
export class Progressing extends Run {
  progress = 0;
  #pass = 0;

  seek() {
    const { term, period, elapsed } = this;
    let fraction = elapsed / period;
    if (!period) {
      this.jump();
      fraction = 1;
    } else if (this.duration === Infinity) {
      const [pass, tick] = [Math.floor(fraction), elapsed % period];
      fraction = (term.repeat === "swing" && pass % 2 ? period - tick : tick) / period;
      if (term.repeat !== "swing" && pass !== this.#pass) this.undo();
      this.#pass = pass;
    }
    const progress = LAWS[term.law ?? "linear"](fraction, term.cycles);
    this.advance(progress - this.progress, progress);
    this.progress = progress;
  }

  undo() {
    this.takeBack();
    this.progress = 0;
    this.jump();
  }

  /** Goes on by a step, to a progress. @param {number} _step @param {number} _progress */
  advance(_step, _progress) {}

  takeBack() {
    this.advance(-this.progress, 0);
  }

  /** Called where the change is sudden. */
  jump() {}
}
