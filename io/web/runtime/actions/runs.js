// Each kind of action has a class of runner, which says what a run of it does.
//
// A runner holds nothing that changes: that is all in the `Run` that it is handed.

import { ticks } from "../events.js";
import { LARGEST, tooLarge } from "../limits.js";

/**
 * @import { Stage } from "../stage.js"
 * @import { Run } from "../state.js"
 */

/**
 * The fields that mean the same in every kind that has them.
 * @typedef {object} Timed
 * @property {string} kind
 * @property {number} [seconds]
 * @property {number | null} [limit]
 * @property {Law} [law]
 * @property {number} [cycles]
 * @property {Repeat} [repeat]
 * @property {boolean} [loop]
 */

/** @type {Record<string, new (action: ActionEntry, stage: Stage, evaluate: Evaluate) => Runner>} */
export const RUNNERS = {};

/** @type {Record<Law, (u: number, cycles: number) => number>} */
const LAWS = {
  linear: (u) => u,
  smooth: (u) => u * u * (3 - 2 * u),
  accelerate: (u) => u * u,
  decelerate: (u) => 1 - (1 - u) ** 2,
  harmonic: (u, cycles) => Math.sin(2 * Math.PI * cycles * u),
};

/**
 * Registers the runner of some kinds.
 * @template {keyof Kinds} Kind
 * @param {Kind[]} kinds
 * @param {new (action: ActionEntry, stage: Stage, evaluate: Evaluate) => Runner<Kind>} runner
 */
export function runs(kinds, runner) {
  for (const kind of kinds) RUNNERS[kind] = runner;
}

/** @param {Timed} term */
export const isRepeated = ({ repeat = "once", loop = false }) => repeat !== "once" || loop;

/**
 * Takes time and does nothing, which is all that a timer, a wait or a sound needs.
 * @template {keyof Kinds} [Kind=keyof Kinds]
 */
export class Runner {
  /** @param {ActionEntry} action @param {Stage} stage @param {Evaluate} evaluate */
  constructor(action, stage, evaluate) {
    this.term = /** @type {Term<Kind>} */ (action.term);
    /** @type {Timed} */
    this.timing = action.term;
    this.node = action.node;
    this.stage = stage;
    this.evaluate = evaluate;
    this.program = stage.program;
    this.state = stage.state;
    this.graph = stage.graph;
  }

  /** The ticks of one pass, or null if it has no end. @returns {number | null} */
  period() {
    const { limit = 0, seconds = limit } = this.timing;
    return seconds === null ? null : ticks(seconds);
  }

  /** Called when it is played. A kind that has a memory sets it here. @param {Run} _run */
  begin(_run) {}

  /** Brings the world to what it is after `elapsed` ticks, forward or backward. @param {Run} _run */
  seek(_run) {}

  /** Takes back all that this run has done. @param {Run} _run */
  undo(_run) {}

  /** For a kind that cannot retrace its way: it waits, and at the start takes all back. @param {Run} run */
  isGoingBack(run) {
    const { backward } = this.state.playbacks[run.action];
    if (backward && !run.elapsed) this.undo(run);
    return backward;
  }

  /** Stops the run if these numbers of its node's have grown too large. @param {string} what @param {readonly number[]} numbers */
  checkRange(what, numbers) {
    const total = numbers.reduce((sum, number) => sum + Math.abs(number), 0);
    if (!(total < LARGEST)) throw tooLarge(what, this.program.nodes[this.node].name);
  }
}

/**
 * Goes from progress 0 to 1 by a law, in increments.
 * @template {keyof Kinds} Kind
 * @extends {Runner<Kind>}
 */
export class Progressing extends Runner {
  /** @param {Run} run */
  seek(run) {
    const [{ law = "linear", cycles = 1, repeat }, { period, elapsed }] = [this.timing, run];
    let fraction = 1;
    if (!period) {
      this.jump();
    } else if (run.duration !== null) {
      fraction = elapsed / period;
    } else {
      const [lap, tick] = [Math.floor(elapsed / period), elapsed % period];
      fraction = (repeat === "swing" && lap % 2 ? period - tick : tick) / period;
      if (repeat !== "swing" && lap !== run.lap) {
        run.lap = lap;
        this.undo(run);
      }
    }
    const progress = LAWS[law](fraction, cycles);
    this.advance(run, progress - run.progress, progress);
    run.progress = progress;
  }

  /** Goes to a progress, and to the tick at which the law comes nearest to that. @param {Run} run @param {number} progress */
  scrub(run, progress) {
    const period = Math.max(run.period ?? 0, 2); // so that it has a middle
    [run.period, run.duration] = [period, period];
    let [tick, end] = [0, period];
    while (tick < end) {
      const middle = Math.floor((tick + end) / 2);
      if (LAWS[this.timing.law ?? "linear"]((middle + 0.5) / period, 1) < progress)
        tick = middle + 1;
      else end = middle;
    }
    run.elapsed = Math.min(Math.max(tick, Number(progress > 0)), period - Number(progress < 1));
    this.advance(run, progress - run.progress, progress);
    run.progress = progress;
  }

  /** @param {Run} run */
  undo(run) {
    this.takeBack(run);
    run.progress = 0;
    this.jump();
  }

  /** Goes on by a step, to a progress. @param {Run} _run @param {number} _step @param {number} _progress */
  advance(_run, _step, _progress) {}

  /** @param {Run} run */
  takeBack(run) {
    this.advance(run, -run.progress, 0);
  }

  /** Called where the change is sudden. */
  jump() {}
}
