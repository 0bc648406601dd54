// The runs of actions that steer the logic itself.

import { event } from "../events.js";
import { tooLarge } from "../limits.js";
import { Runner, runs } from "./runs.js";

/** @import { Run } from "../state.js" */

/** The checker has made sure that it is one. @param {Reference} name */
const variableOf = (name) => /** @type {number} */ (name.variable);

runs(["Timer", "Wait"], Runner);

/** @extends {Runner<"Send">} */
class SendRunner extends Runner {
  seek() {
    this.stage.raiseEvent(event("Signal", this.term.signal));
  }
}
runs(["Send"], SendRunner);

/**
 * Gives its variable a value, and remembers the one before and the one after.
 * @template {"Set" | "Pick" | "PickValue"} Kind
 * @extends {Runner<Kind>}
 */
export class Assigning extends Runner {
  variable = variableOf(this.term.target);

  /** @returns {Value} */
  value() {
    return 0;
  }

  /** @param {Run<Value[]>} run */
  seek(run) {
    run.memory = [this.state.variables[this.variable], this.value()];
    this.stage.assign(this.variable, run.memory[1]);
  }

  /** A number keeps what others have added to it since. @param {Run<Value[]>} run */
  undo({ memory: [before, after] }) {
    const since = Number(this.state.variables[this.variable]) - Number(after);
    const value = typeof before === "string" ? before : before + since;
    if (value === Infinity || value === -Infinity) throw tooLarge("value", this.term.target.name);
    this.stage.assign(this.variable, value);
  }
}

/** @extends {Assigning<"Set">} */
class SetRunner extends Assigning {
  value() {
    return this.evaluate.value(this.term.value);
  }
}
runs(["Set"], SetRunner);

/** @extends {Runner<"Restart">} */
class RestartRunner extends Runner {
  seek() {
    this.state.restart = this.term.keep.map(({ target }) => variableOf(target));
  }
}
runs(["Restart"], RestartRunner);
