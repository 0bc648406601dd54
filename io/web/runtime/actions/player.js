// The controls, and the state that they leave an action in.

import { event, eventOf } from "../events.js";
import { Animate, Follow } from "./following.js";
import { GroupRun, isMoving } from "./groups.js";
import { Attach, Delete, Detach, Insert, ShowOrHide } from "./hierarchy.js";
import { Assign, Change, Paint, Restart, Say, Send, Sound, View } from "./looks.js";
import { Launch, Move, MoveTo, Push, Resize, Rotate, Scale, Slide } from "./motions.js";
import { isRepeated, Run } from "./runs.js";

/** @import { Stage } from "../stage.js" */

/** @type {Record<string, typeof Run>} */
export const RUNS = {
  ...{ Launch, Move, MoveTo, Push, Resize, Rotate, Scale, Slide },
  ...{ Animate, Follow, FollowCurve: Follow, FollowLine: Follow },
  ...{ Attach, Delete, Detach, Insert, Show: ShowOrHide, Hide: ShowOrHide },
  ...{ Change, Paint, Restart, Say, Send, Set: Assign, Sound, View, Timer: Run, Wait: Run },
};

/** An action or a sound, and its latest run. One without a name raises no events. */
export class Playable {
  state = "idle";
  backward = false; // the way that it last went
  /** @type {Run | undefined} */ run;
  /** @type {Term[]} The `Passed` events that rules wait for. */ marks = [];
  /** @type {Playable[][] | undefined} Of a group. */ lanes;

  /** @param {Term} term */
  constructor(term, name = "", order = 0) {
    this.term = term;
    this.name = name;
    this.order = order;
  }
}

export class Player {
  /** @type {Map<string, Playable>} */ named = new Map();
  acting = 0; // the order of declaration of the action that is taking effect
  /** @type {Set<Playable>} In the order in which they were played. */ #moving = new Set();
  /** @type {Set<Playable>} */ #used = new Set();

  /** @param {Stage} stage @param {Evaluate} evaluate */
  constructor(stage, evaluate) {
    this.stage = stage;
    this.evaluate = evaluate;
  }

  reset() {
    for (const action of this.#used) this.#forget(action);
    this.#used.clear();
  }

  /** @param {Playable} action @param {string} asked */
  control(action, asked) {
    const { state } = action;
    let verb = asked;
    if (verb === "toggle") verb = action.backward || state === "idle" ? "forward" : "reverse";
    if (state === "killed" || (verb === "forward" && state === "finished")) return;
    this.#used.add(action);
    this.acting = action.order;
    if (verb === "play" || verb === "forward") this.#play(action);
    else if (verb === "reverse") this.#reverse(action);
    else this.#halt(action, verb);
  }

  step() {
    for (const action of [...this.#moving]) {
      const run = /** @type {Run} */ (action.run);
      this.acting = action.order;
      run.elapsed += action.backward ? -1 : 1;
      run.seek();
      if (!action.backward) this.#passMarks(action, run);
      const end = action.backward ? 0 : run.duration;
      if (run.elapsed === end && !action.lanes) this.arrive(action, run);
    }
    for (const action of [...this.#moving]) {
      if (action.run instanceof GroupRun && isMoving(action.state)) action.run.settle();
    }
  }

  /** The ticks of one pass, which may be endless. @param {Playable} action @returns {number} */
  period(action) {
    const { run, term } = action;
    if (run) return run.period;
    if (!term.members) return RUNS[term.kind].periodOf(term, this.stage);
    const lengths = this.lanes(action).map((lane) =>
      lane.reduce((sum, one) => sum + (isRepeated(one.term) ? Infinity : this.period(one)), 0),
    );
    return Math.max(...lengths);
  }

  /** A group's members as sequences that run side by side, without muted ones. @param {Playable} group */
  lanes(group) {
    if (group.lanes) return group.lanes;
    /** @type {Playable[][]} */
    const lanes = [[]];
    for (const term of group.term.members) {
      const member =
        term.kind === "Use" ? this.named.get(term.target) : new Playable(term, "", group.order);
      if (member) lanes[lanes.length - 1].push(member);
      if (group.term.kind === "Parallel" && term.kind !== "Wait") lanes.push([]);
    }
    group.lanes = lanes;
    return lanes;
  }

  /** The run has reached its end, or going backward its start. @param {Playable} action @param {Run} run */
  arrive(action, run) {
    [run.atEnd, run.atStart] = [!action.backward, action.backward];
    this.#enter(action, action.backward ? "idle" : "finished");
    this.#announce(action.backward ? "Reversed" : "Finished", action);
  }

  /** @param {Playable} action @param {string} state */
  #enter(action, state) {
    action.state = state;
    this.#moving.delete(action);
    if (isMoving(state)) this.#moving.add(action);
  }

  /** @param {Playable} action */
  #forget(action) {
    [action.run, action.backward] = [undefined, false];
    this.#enter(action, "idle");
  }

  /** @param {string} kind @param {Playable} action */
  #announce(kind, action) {
    if (action.name && !this.stage.restart)
      this.stage.raise(event(kind, action.name), action.order);
  }

  /** @param {Playable} action @param {Run} run */
  #passMarks(action, { period, elapsed }) {
    for (const mark of period === Infinity ? [] : action.marks) {
      const due = Math.ceil(Math.max(mark.fraction * period - 1e-9, 0.5));
      if (!period || ((elapsed - 1) % period) + 1 === due) {
        this.stage.raise(eventOf(mark), action.order);
      }
    }
  }

  /** @param {Playable} action */
  #play(action) {
    const { state, term } = action;
    if (state === "running") return;
    const fresh = state !== "paused" && state !== "reversing";
    if (fresh || !action.run) {
      action.run = undefined;
      action.run = term.members
        ? new GroupRun(action, this)
        : new RUNS[term.kind](term, this.stage, this.evaluate);
      action.run.begin();
      this.#announce("Started", action);
    }
    const { run } = action;
    [action.backward, run.atEnd, run.atStart] = [false, false, false];
    this.#enter(action, "running");
    if (run instanceof GroupRun) {
      run.resume();
    } else if (run.elapsed === run.duration) {
      if (fresh) {
        run.seek();
        this.#passMarks(action, run);
      }
      this.arrive(action, run);
    }
  }

  /** @param {Playable} action */
  #reverse(action) {
    const { run, state } = action;
    if (!run || state === "idle" || state === "reversing") return;
    [action.backward, run.atEnd] = [true, false];
    this.#enter(action, "reversing");
    if (run instanceof GroupRun) {
      run.resume();
    } else if (run.elapsed === 0) {
      run.undo();
      this.arrive(action, run);
    }
  }

  /** @param {Playable} action @param {string} verb */
  #halt(action, verb) {
    const { run, state } = action;
    if (verb === "kill") {
      this.#enter(action, "killed");
      for (const member of action.term.members ? this.lanes(action).flat() : []) {
        this.control(member, verb);
      }
    } else if (verb === "rewind") {
      if (run && state !== "idle") {
        run.undo();
        run.atStart = true;
      }
      this.#forget(action);
    } else if (isMoving(state) || (state === "paused" && verb === "stop")) {
      this.#enter(action, verb === "pause" ? "paused" : "stopped");
      if (run instanceof GroupRun) run.passOn(verb);
    }
  }
}
