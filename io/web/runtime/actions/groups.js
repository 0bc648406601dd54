// The runs of serial and parallel groups.

import { Run } from "./runs.js";

/**
 * @import { Playable, Player } from "./player.js"
 * @typedef {{ members: Playable[], runs: Run[], endedAt: number | null }} Lane
 *   `runs` are those of the members that it has reached.
 */

/** @type {(state: string) => boolean} */
export const isMoving = (state) => state === "running" || state === "reversing";

/** Plays its members, and remembers their runs so as to reverse or rewind just those. */
export class GroupRun extends Run {
  /** @type {[Playable, Run][]} */ #history = [];

  /** @param {Playable} action @param {Player} player */
  constructor(action, player) {
    super(action.term, player.stage, player.evaluate);
    this.action = action;
    this.player = player;
    /** @type {Lane[]} */
    this.lanes = player.lanes(action).map((members) => ({ members, runs: [], endedAt: null }));
    this.period = player.period(action);
    this.duration = Infinity; // its members say when it ends
  }

  resume() {
    for (const lane of this.lanes) {
      if (!lane.runs.length || this.elapsed > (lane.endedAt ?? Infinity)) continue;
      lane.endedAt = null;
      if (this.action.backward) this.#tell(lane, "reverse");
      else if (!latest(lane).run.atEnd) this.#tell(lane, "play");
    }
    this.settle();
  }

  /** @param {string} verb */
  passOn(verb) {
    for (const lane of this.lanes) if (lane.endedAt === null) this.#tell(lane, verb);
  }

  /** Starts the members whose turn has come. */
  settle() {
    const { backward } = this.action;
    const arrived = this.lanes.map((lane) => (backward ? this.#goBack(lane) : this.#goOn(lane)));
    if (arrived.every(Boolean) && isMoving(this.action.state))
      this.player.arrive(this.action, this);
  }

  undo() {
    for (const [member, run] of this.#history.reverse()) {
      if (member.run === run) {
        this.player.control(member, "rewind");
      } else if (!run.atStart && member.state !== "killed") {
        run.undo();
        run.atStart = true;
      }
    }
    this.#history = [];
  }

  /** @param {Lane} lane @param {string} verb */
  #tell(lane, verb) {
    if (!lane.runs.length) return;
    const { member, run } = latest(lane);
    if (member.run !== run && run.atEnd && ["idle", "finished"].includes(member.state)) {
      member.run = run; // it is in the group more than once
      member.state = "finished";
    }
    this.player.control(member, verb);
    if (verb === "play") this.#adopt(lane);
  }

  /** @param {Lane} lane */
  #adopt(lane) {
    const { member, run } = latest(lane);
    if (!member.run || member.run === run) return;
    lane.runs[lane.runs.length - 1] = member.run;
    this.#history.push([member, member.run]);
  }

  /** @param {Lane} lane */
  #settled(lane) {
    const { member, run } = latest(lane);
    // A rule may have stopped it and played it afresh.
    if (!run.atEnd && !this.action.backward) this.#adopt(lane);
    if (member.run instanceof GroupRun && isMoving(member.state)) member.run.settle();
    return latest(lane).run;
  }

  /** @param {Lane} lane */
  #goOn(lane) {
    while (lane.endedAt === null && (!lane.runs.length || this.#settled(lane).atEnd)) {
      const member = lane.members[lane.runs.length];
      if (!member) lane.endedAt = this.elapsed;
      if (!member || member.state === "killed" || this.stage.restart) break;
      this.player.control(member, "play");
      const run = /** @type {Run} */ (member.run);
      lane.runs.push(run);
      this.#history.push([member, run]);
    }
    return lane.endedAt !== null;
  }

  /** @param {Lane} lane */
  #goBack(lane) {
    if (lane.endedAt !== null && this.elapsed <= lane.endedAt) {
      lane.endedAt = null;
      this.#tell(lane, "reverse");
    }
    while (lane.runs.length && lane.endedAt === null && this.#settled(lane).atStart) {
      lane.runs.pop();
      this.#tell(lane, "reverse");
    }
    return !lane.runs.length;
  }
}

/** @param {Lane} lane */
function latest({ members, runs }) {
  return { member: members[runs.length - 1], run: runs[runs.length - 1] };
}
