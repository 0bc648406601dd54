// What is on the screen now, with its texts filled in. It changes nothing.

import { RunError, showValue } from "../events.js";
import { isOnScreen, openQuestion } from "../sensing/visitor.js";
import { carriedThings } from "../space/avatar.js";

/** @import { Interpreter } from "./expressions.js" */

export class Screen {
  #evaluate;
  #stage;

  /** @param {Interpreter} interpreter */
  constructor({ evaluate, stage }) {
    this.#evaluate = evaluate;
    this.#stage = stage;
  }

  /** The shown variables, each with the fraction of its bar if it has one. */
  readouts() {
    const { program, state } = this.#stage;
    return program.variables.flatMap(({ name, shown, caption, full }, number) => {
      if (!shown) return [];
      const value = state.variables[number];
      const fraction = full ? Math.min(Math.max(Number(value) / full, 0), 1) : null;
      return { text: this.#text(caption) || `${name}: ${showValue(value)}`, fraction };
    });
  }

  parts() {
    const { program, state } = this.#stage;
    const shown = program.parts.filter((_, number) => isOnScreen(this.#stage, number));
    return shown.map(({ name, term }) => ({
      name,
      term,
      title: term.kind === "ScreenCard" ? this.#text(term.title) : "",
      text: this.#text(term.message),
      value: term.kind === "ScreenSlider" ? Number(state.variables[term.target.variable ?? 0]) : 0,
    }));
  }

  /** Its `run` differs each time that one is asked. It has no answers if the answer is typed. */
  question() {
    const run = openQuestion(this.#stage);
    if (!run) return null;
    const term = /** @type {Term<"Ask" | "AskText">} */ (
      this.#stage.program.actions[run.action].term
    );
    const answers =
      term.kind === "Ask" ? term.answers.map(({ message }) => this.#text(message)) : [];
    return { run: run.number, text: this.#text(term.message), answers };
  }

  things() {
    const { program, state, graph } = this.#stage;
    const carried = carriedThings(graph);
    return state.taken
      .filter(({ node }) => carried.includes(node))
      .map(({ node, action }) => {
        const { text, image } = /** @type {Term<"Carry">} */ (program.actions[action].term);
        const label = text || program.nodes[program.originals[node] ?? node].name;
        return { name: program.nodes[node].name, label, image, isChosen: node === state.chosen };
      });
  }

  /**
   * A fault must not stop the run here, since a run without a screen would not stop.
   * @param {ReadonlyArray<Expression>} message
   */
  #text(message) {
    try {
      return this.#evaluate.text(message, true);
    } catch (error) {
      if (error instanceof RunError) return "?";
      throw error;
    }
  }
}
