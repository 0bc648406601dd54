// The runs of groups of actions.

import { isRepeated, Runner } from "./runs.js";

/**
 * @import { GroupMemory, Lane, Run } from "../state.js"
 * @import { Player } from "./player.js"
 * @typedef {Run<GroupMemory>} GroupRun
 */

/** @param {Phase} phase */
export const isMoving = (phase) => phase === "running" || phase === "reversing";

/**
 * Plays its members, and remembers their runs so as to reverse or rewind just those.
 * @extends {Runner<"Serial" | "Parallel" | "PickAction">}
 */
export class GroupRunner extends Runner {
  /** @param {ActionEntry} action @param {Player} player */
  constructor(action, player) {
    super(action, player.stage, player.evaluate);
    this.player = player;
    this.members = action.lanes ?? [];
  }

  /** @returns {number | null} */
  period(lanes = this.members) {
    const length = (/** @type {number} */ member) =>
      (isRepeated(this.program.actions[member].term) ? null : this.player.period(member)) ??
      Infinity;
    const lengths = lanes.map((lane) => lane.reduce((sum, one) => sum + length(one), 0));
    return lengths.includes(Infinity) ? null : Math.max(0, ...lengths);
  }

  /** @param {GroupRun} run */
  begin(run) {
    run.duration = null; // its members say when it ends
    const lanes = this.members.map(() => ({ runs: [], endedAt: null }));
    const picked =
      this.term.kind === "PickAction" && lanes.length ? this.stage.draw(lanes.length) : null;
    run.memory = { lanes, history: [], picked };
    if (picked !== null) run.period = this.period([this.members[picked]]);
  }

  /** @param {GroupRun} run */
  resume(run) {
    for (const lane of run.memory.lanes) {
      if (!lane.runs.length || run.elapsed > (lane.endedAt ?? Infinity)) continue;
      lane.endedAt = null;
      if (this.#goesBack(run)) this.#tell(run, lane, "reverse");
      else if (!this.#latest(lane).atEnd) this.#tell(run, lane, "play");
    }
    this.settle(run);
  }

  /** @param {GroupRun} run @param {Verb} verb */
  passOn(run, verb) {
    for (const lane of run.memory.lanes) if (lane.endedAt === null) this.#tell(run, lane, verb);
  }

  /** Starts the members whose turn has come. @param {GroupRun} run */
  settle(run) {
    const goesBack = this.#goesBack(run);
    const arrived = run.memory.lanes.map((lane, i) =>
      goesBack
        ? this.#goBack(run, lane)
        : this.#goForward(run, lane, (run.memory.picked ?? i) === i ? this.members[i] : []),
    );
    if (arrived.every(Boolean) && isMoving(this.player.playback(run.action).phase)) {
      this.player.arrive(run.action);
    }
  }

  /** @param {GroupRun} run */
  undo(run) {
    for (const number of run.memory.history.splice(0).reverse()) {
      const part = this.state.runs[number];
      const member = this.player.playback(part.action);
      if (member.run === number) {
        this.player.control(part.action, "rewind");
      } else if (!part.atStart && member.phase !== "killed") {
        this.player.runner(part.action, part.numbers).undo(part);
        part.atStart = true;
      }
    }
  }

  /** @param {GroupRun} run */
  #goesBack(run) {
    return this.player.playback(run.action).backward;
  }

  /** @param {Lane} lane */
  #latest({ runs }) {
    return this.state.runs[runs[runs.length - 1]];
  }

  /** @param {GroupRun} run @param {Lane} lane @param {Verb} verb */
  #tell(run, lane, verb) {
    if (!lane.runs.length) return;
    const part = this.#latest(lane);
    const member = this.player.playback(part.action);
    if (member.run !== part.number && part.atEnd && ["idle", "finished"].includes(member.phase)) {
      // It is in the group more than once.
      this.state.playbacks[part.action] = { ...member, phase: "finished", run: part.number };
    }
    this.player.control(part.action, verb);
    if (verb === "play") this.#adopt(run, lane);
  }

  /** Takes the member's latest run for the lane's own. @param {GroupRun} run @param {Lane} lane */
  #adopt(run, lane) {
    const part = this.#latest(lane);
    const newest = this.player.playback(part.action).run;
    if (newest === null || newest === part.number) return;
    lane.runs[lane.runs.length - 1] = newest;
    run.memory.history.push(newest);
  }

  /** @param {GroupRun} run @param {Lane} lane */
  #settled(run, lane) {
    const part = this.#latest(lane);
    // A rule may have stopped it and played it afresh.
    if (!part.atEnd && !this.#goesBack(run)) this.#adopt(run, lane);
    this.player.settleGroup(part.action);
    return this.#latest(lane);
  }

  /** @param {GroupRun} run @param {Lane} lane @param {readonly number[]} members */
  #goForward(run, lane, members) {
    while (lane.endedAt === null) {
      if (lane.runs.length && !this.#settled(run, lane).atEnd) return false;
      if (lane.runs.length === members.length) {
        lane.endedAt = run.elapsed;
        break;
      }
      const member = members[lane.runs.length];
      if (this.player.playback(member).phase === "killed" || this.state.restart) return false;
      this.player.control(member, "play");
      const begun = /** @type {number} */ (this.player.playback(member).run);
      lane.runs.push(begun);
      run.memory.history.push(begun);
    }
    return true;
  }

  /** @param {GroupRun} run @param {Lane} lane */
  #goBack(run, lane) {
    if (lane.endedAt !== null) {
      if (run.elapsed > lane.endedAt) return !lane.runs.length;
      lane.endedAt = null;
      this.#tell(run, lane, "reverse");
    }
    while (lane.runs.length && this.#settled(run, lane).atStart) {
      lane.runs.pop();
      this.#tell(run, lane, "reverse");
    }
    return !lane.runs.length;
  }
}
