// The controls, and what they leave an action at.

// These fill RUNNERS.
import "./chance.js";
import "./characters.js";
import "./flow.js";
import "./following.js";
import "./hands.js";
import "./hierarchy.js";
import "./looks.js";
import "./motions.js";
import "./screen.js";

import { event, RunError } from "../events.js";
import { LARGEST } from "../limits.js";
import * as v from "../space/vectors.js";
import { GroupRunner, isMoving } from "./groups.js";
import { isRepeated, Progressing, RUNNERS } from "./runs.js";

/**
 * @import { Stage } from "../stage.js"
 * @import { Playback, Run } from "../state.js"
 * @import { GroupRun } from "./groups.js"
 * @import { Runner } from "./runs.js"
 */

/** @type {Playback} */
const IDLE = { phase: "idle", run: null, backward: false };
const SPARE_RUNS = 16; // that may pile up before a sweep, beyond twice the number in use

/** @param {Term} term */
const formulasOf = (term) => ("formulas" in term ? term.formulas : []);

/** With a number in the place of each formula. @param {Term} term @param {number[]} numbers @returns {Term} */
function filled(term, numbers) {
  /** @type {Record<string, unknown>} */
  const copy = { ...term };
  for (const [i, number] of numbers.entries()) {
    const { standsFor, part } = formulasOf(term)[i];
    const old = copy[standsFor];
    copy[standsFor] = Array.isArray(old)
      ? old.map((own, j) => (j === part ? number : own))
      : number;
  }
  return /** @type {Term} */ (copy);
}

/** Actions are their numbers in the program. */
export class Player {
  /**
   * Each is made when it is first needed, and again when its formulas come to other numbers.
   * @type {Record<number, { numbers: number[], runner: Runner }>}
   */
  #runners = {};

  /** @param {Stage} stage @param {Evaluate} evaluate */
  constructor(stage, evaluate) {
    this.stage = stage;
    this.evaluate = evaluate;
    this.state = stage.state;
    this.actions = stage.program.actions;
  }

  /** For the numbers of one of its runs; by default of its latest. @param {number} action @returns {Runner} */
  runner(action, numbers = this.run(action)?.numbers ?? []) {
    const known = this.#runners[action];
    const isSame = known?.numbers.length === numbers.length;
    if (isSame && numbers.every((number, i) => number === known.numbers[i])) return known.runner;
    const entry = { ...this.actions[action], term: filled(this.actions[action].term, numbers) };
    const runner = entry.lanes
      ? new GroupRunner(entry, this)
      : new RUNNERS[entry.term.kind](entry, this.stage, this.evaluate);
    this.#runners[action] = { numbers, runner };
    return runner;
  }

  /** @param {number} action */
  playback(action) {
    return this.state.playbacks[action] ?? IDLE;
  }

  /** The action's latest. @param {number} action */
  run(action) {
    const number = this.playback(action).run;
    return number === null ? null : this.state.runs[number];
  }

  /** The ticks of one pass, or null if it has no end. @param {number} action */
  period(action) {
    const run = this.run(action);
    return run ? run.period : this.runner(action).period();
  }

  /** @param {number} action @param {Verb} asked */
  control(action, asked) {
    const { phase, backward } = this.playback(action);
    let verb = asked;
    if (verb === "toggle") verb = backward || phase === "idle" ? "forward" : "reverse";
    if (phase === "killed" || (verb === "forward" && phase === "finished")) return;
    this.stage.acting = this.actions[action].order;
    if (verb === "play" || verb === "forward") this.#play(action);
    else if (verb === "reverse") this.#reverse(action);
    else this.#halt(action, verb);
  }

  /** How far along its motion a gradual action is. @param {number} action */
  fraction(action) {
    return this.playback(action).phase === "idle" ? 0 : (this.run(action)?.progress ?? 0);
  }

  /** Takes a gradual action to a fraction of its motion, and holds it there. @param {number} action @param {number} fraction */
  scrub(action, fraction) {
    const [{ order, marks }, { phase }] = [this.actions[action], this.playback(action)];
    const before = this.fraction(action);
    if (phase === "killed" || (fraction === before && !isMoving(phase))) return;
    this.stage.acting = order;
    const run = (phase !== "idle" && this.run(action)) || this.#begin(action);
    const runner = this.runner(action, run.numbers);
    if (runner instanceof Progressing) runner.scrub(run, fraction);
    [run.atEnd, run.atStart] = [false, false];
    this.#enter(action, { phase: "paused", run: run.number, backward: fraction < 0.5 });
    for (const mark of marks) {
      const at = Math.max(mark.detail, 1e-9);
      if (before < at && at <= fraction) this.stage.raiseEvent(mark, order);
    }
    if (fraction === 0 || fraction === 1) this.arrive(action);
  }

  step() {
    const { moving, runsBegun, nextSweep } = this.state;
    if (runsBegun > nextSweep) this.#sweep();
    const actions = Object.keys(moving)
      .map(Number)
      .sort((a, b) => moving[a] - moving[b]);
    for (const action of actions) {
      const [{ order, lanes }, { backward }] = [this.actions[action], this.playback(action)];
      const run = /** @type {Run} */ (this.run(action));
      this.stage.acting = order;
      run.elapsed += backward ? -1 : 1;
      this.runner(action, run.numbers).seek(run);
      if (!backward) this.#passMarks(run);
      if (!lanes && run.elapsed === (backward ? 0 : run.duration)) this.arrive(action);
    }
    for (const action of actions) this.settleGroup(action);
  }

  /** If the action is a group that is under way, starts the members whose turn has come. @param {number} action */
  settleGroup(action) {
    const runner = this.runner(action);
    if (runner instanceof GroupRunner && isMoving(this.playback(action).phase)) {
      runner.settle(/** @type {GroupRun} */ (this.run(action)));
    }
  }

  /** The run has reached its end, or going backward its start. @param {number} action */
  arrive(action) {
    const [run, { backward }] = [/** @type {Run} */ (this.run(action)), this.playback(action)];
    [run.atEnd, run.atStart] = [!backward, backward];
    this.#enter(action, { phase: backward ? "idle" : "finished", run: run.number, backward });
    this.#announce(backward ? "Reversed" : "Finished", action);
  }

  /** Forgets the runs that are no action's latest, and that no group could take back. */
  #sweep() {
    const { state } = this;
    const kept = new Set(Object.values(state.playbacks).flatMap(({ run }) => run ?? []));
    for (const number of kept) {
      if (!this.actions[state.runs[number].action].lanes) continue;
      const { history, lanes } = /** @type {GroupRun} */ (state.runs[number]).memory;
      for (const part of [...history, ...lanes.flatMap(({ runs }) => runs)]) kept.add(part);
    }
    state.runs = Object.fromEntries([...kept].map((number) => [number, state.runs[number]]));
    state.nextSweep = state.runsBegun + kept.size + SPARE_RUNS;
  }

  /** @param {number} action @param {Playback} playback */
  #enter(action, playback) {
    const { state } = this;
    state.playbacks[action] = playback;
    if (isMoving(playback.phase)) state.moving[action] = state.playsBegun++;
    else delete state.moving[action];
  }

  /** @param {string} kind @param {number} action */
  #announce(kind, action) {
    const { name, order } = this.actions[action];
    if (name && !this.state.restart) this.stage.raiseEvent(event(kind, name), order);
  }

  /** @param {Run} run */
  #passMarks({ action, period, elapsed }) {
    if (period === null) return;
    const { marks, order } = this.actions[action];
    for (const mark of marks) {
      const due = Math.ceil(Math.max(mark.detail * period - 1e-9, 0.5));
      if (!period || ((elapsed - 1) % period) + 1 === due) this.stage.raiseEvent(mark, order);
    }
  }

  /** @param {number} action */
  #begin(action) {
    const numbers = formulasOf(this.actions[action].term).map(({ value }) => this.evaluate(value));
    if (numbers.some((number) => Math.abs(number) > LARGEST)) {
      throw new RunError("a number of this action has grown too large");
    }
    const [{ state }, runner] = [this, this.runner(action, numbers)];
    state.playbacks[action] = { ...this.playback(action), run: null };
    const period = runner.period();
    /** @type {Run} */
    const run = {
      number: state.runsBegun++,
      action,
      period,
      duration: isRepeated(runner.term) ? null : period,
      memory: null,
      elapsed: 0,
      atEnd: false,
      atStart: false,
      progress: 0,
      lap: 0,
      shifted: v.ZERO,
      numbers,
    };
    state.runs[run.number] = run;
    runner.begin(run);
    this.#announce("Started", action);
    return run;
  }

  /** @param {number} action */
  #play(action) {
    const { phase } = this.playback(action);
    if (phase === "running") return;
    const isFresh = phase !== "paused" && phase !== "reversing";
    const run = isFresh ? this.#begin(action) : /** @type {Run} */ (this.run(action));
    const runner = this.runner(action, run.numbers);
    [run.atEnd, run.atStart] = [false, false];
    this.#enter(action, { phase: "running", run: run.number, backward: false });
    if (runner instanceof GroupRunner) {
      runner.resume(/** @type {GroupRun} */ (run));
    } else if (run.elapsed === run.duration) {
      if (isFresh) {
        runner.seek(run);
        this.#passMarks(run);
      }
      this.arrive(action);
    }
  }

  /** @param {number} action */
  #reverse(action) {
    const [run, runner] = [this.run(action), this.runner(action)];
    if (!run || ["idle", "reversing"].includes(this.playback(action).phase)) return;
    run.atEnd = false;
    this.#enter(action, { phase: "reversing", run: run.number, backward: true });
    if (runner instanceof GroupRunner) {
      runner.resume(/** @type {GroupRun} */ (run));
    } else if (run.elapsed === 0) {
      runner.undo(run);
      this.arrive(action);
    }
  }

  /** @param {number} action @param {Verb} verb */
  #halt(action, verb) {
    const [run, runner, before] = [this.run(action), this.runner(action), this.playback(action)];
    if (verb === "kill") {
      this.#enter(action, { ...before, phase: "killed" });
      for (const member of this.actions[action].lanes?.flat() ?? []) this.control(member, verb);
    } else if (verb === "rewind") {
      if (run && before.phase !== "idle") {
        runner.undo(run);
        run.atStart = true;
      }
      this.#enter(action, IDLE);
    } else if (isMoving(before.phase) || (before.phase === "paused" && verb === "stop")) {
      this.#enter(action, { ...before, phase: verb === "pause" ? "paused" : "stopped" });
      if (runner instanceof GroupRunner) runner.passOn(/** @type {GroupRun} */ (run), verb);
    }
  }
}
