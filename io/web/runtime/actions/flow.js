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

/** Remembers the value before and after it. @extends {Runner<"Set">} */
class SetRunner extends Runner {
  /** @param {Run<number[]>} run */
  seek(run) {
    const variable = variableOf(this.term.target);
    run.memory = [this.state.variables[variable], this.evaluate(this.term.value)];
    this.stage.assign(variable, run.memory[1]);
  }

  /** @param {Run<number[]>} run */
  undo({ memory: [before, after] }) {
    const variable = variableOf(this.term.target);
    const value = before + (this.state.variables[variable] - after);
    if (!Number.isFinite(value)) throw tooLarge("value", this.term.target.name);
    this.stage.assign(variable, value);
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
