// The runs of actions that draw at random.

import { RunError, showNumber } from "../events.js";
import { Assigning } from "./flow.js";
import { runs } from "./runs.js";

/** @extends {Assigning<"Pick">} */
class PickRunner extends Assigning {
  value() {
    const [low, high] = [Math.ceil(this.term.low - 1e-9), Math.floor(this.term.high + 1e-9)];
    if (high < low) throw new RunError(`there is no whole number from ${low} to ${high}`);
    const number = low + this.stage.draw(high - low + 1);
    return typeof this.state.variables[this.variable] === "string" ? showNumber(number) : number;
  }
}
runs(["Pick"], PickRunner);

/** @extends {Assigning<"PickValue">} */
class PickValueRunner extends Assigning {
  value() {
    const { choices } = this.term;
    return this.evaluate.value(choices[this.stage.draw(choices.length)]);
  }
}
runs(["PickValue"], PickValueRunner);
