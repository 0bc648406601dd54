// The runs of what the visitor reads and hears.

import { showNumber, ticks } from "../events.js";
import { Runner, runs } from "./runs.js";

/** @import { Run } from "../state.js" */

/** Whoever shows the run makes the noise. @extends {Runner<"Sound">} */
class SoundRunner extends Runner {
  period() {
    return ticks(this.program.resources[this.term.file]?.seconds ?? 0);
  }
}
runs(["Sound"], SoundRunner);

/** @extends {Runner<"Say">} */
class SayRunner extends Runner {
  period() {
    return ticks(this.term.limit ?? 0);
  }

  /** @param {Run} run */
  begin(run) {
    this.state.speaker = run.number;
    this.seek(run);
  }

  /** @param {Run} run */
  seek(run) {
    if (run.period && run.elapsed === run.period) this.undo(run);
    if (this.state.speaker !== run.number) return;
    this.state.message = this.term.message
      .map((part) => (part.kind === "Words" ? part.text : showNumber(this.evaluate(part))))
      .join("");
  }

  /** @param {Run} run */
  undo(run) {
    if (this.state.speaker !== run.number) return;
    this.state.speaker = null;
    this.state.message = "";
  }
}
runs(["Say"], SayRunner);
