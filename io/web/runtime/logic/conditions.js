// Raises `Becomes` when a condition that a rule waits for turns true.

import { event } from "../events.js";

/** @import { Interpreter } from "./expressions.js" */

/** One that reads only variables is looked at only after they were assigned. */
export class Conditions {
  #interpreter;

  /** @param {Interpreter} interpreter */
  constructor(interpreter) {
    this.#interpreter = interpreter;
  }

  check() {
    const { stage, state, program, evaluate } = this.#interpreter;
    for (const [number, { name, value, isRestless }] of program.conditions.entries()) {
      if (!(isRestless || state.dueConditions[number])) continue;
      state.dueConditions[number] = false;
      const holds = evaluate(value) !== 0;
      if (holds && !state.trueConditions[number]) stage.raiseEvent(event("Becomes", name));
      state.trueConditions[number] = holds;
    }
  }
}
