// The runs of what the visitor reads and hears.

import { ticks } from "../events.js";
import { Runner, runs } from "./runs.js";

/** @import { Run } from "../state.js" */

/** Whoever shows the run makes the noise, or shows the film. @extends {Runner<"Sound" | "Video">} */
class SoundRunner extends Runner {
  period() {
    return ticks(this.program.resources[this.term.file]?.seconds ?? 0);
  }
}
runs(["Sound", "Video"], SoundRunner);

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
    this.state.message = this.evaluate.text(this.term.message);
    if (!run.period) this.state.standingMessage = [run.number, this.state.message];
  }

  /** @param {Run} run */
  undo(run) {
    const { state } = this;
    if (state.standingMessage[0] === run.number) state.standingMessage = [null, ""];
    if (state.speaker === run.number) [state.speaker, state.message] = state.standingMessage;
  }
}
runs(["Say"], SayRunner);

/** The engine fills its message in when the tick is over. @extends {Runner<"Hint">} */
class HintRunner extends Runner {
  /** @param {Run} run */
  begin(run) {
    this.state.speaker = run.number;
    this.state.hintAsked = run.number;
  }

  /** @param {Run} run */
  seek(run) {
    if (run.elapsed === run.period) this.undo(run);
  }

  /** @param {Run} run */
  undo({ number }) {
    const { state } = this;
    if (state.hinted?.[0] === number) state.hinted = null;
    if (state.hintAsked === number) state.hintAsked = null;
    if (state.speaker === number) [state.speaker, state.message] = state.standingMessage;
  }
}
runs(["Hint"], HintRunner);

/** It has no end until an answer gives it one. @extends {Runner<"Ask" | "AskText">} */
class AskRunner extends Runner {
  period() {
    return null;
  }
}
runs(["Ask", "AskText"], AskRunner);

/** Remembers whether the part was shown. @extends {Runner<"ShowOnScreen" | "HideOnScreen">} */
class OnScreenRunner extends Runner {
  /** @param {Run<boolean>} run */
  seek(run) {
    run.memory = this.#swap(this.term.kind === "ShowOnScreen");
  }

  /** @param {Run<boolean>} run */
  undo(run) {
    this.#swap(run.memory);
  }

  /** @param {boolean} shown */
  #swap(shown) {
    const { part } = this.term.target;
    if (part === undefined) return shown; // it is muted
    const before = this.state.onScreen[part];
    this.state.onScreen[part] = shown;
    return before;
  }
}
runs(["ShowOnScreen", "HideOnScreen"], OnScreenRunner);

/** Remembers what was written there before. @extends {Runner<"Write">} */
class WriteRunner extends Runner {
  /** @param {Run<string | null>} run */
  seek(run) {
    run.memory = this.state.texts[this.node] ?? null;
    this.state.texts[this.node] = this.evaluate.text(this.term.message, true);
  }

  /** @param {Run<string | null>} run */
  undo({ memory }) {
    if (memory === null) delete this.state.texts[this.node];
    else this.state.texts[this.node] = memory;
  }
}
runs(["Write"], WriteRunner);

/** What has been reported cannot be taken back. @extends {Runner<"ReportScore">} */
class ReportRunner extends Runner {
  seek() {
    const { value, total, test } = this.term;
    const passed = test && this.evaluate(test) !== 0;
    this.state.result = { score: this.evaluate(value), total, passed, tick: this.state.tick };
  }
}
runs(["ReportScore"], ReportRunner);
