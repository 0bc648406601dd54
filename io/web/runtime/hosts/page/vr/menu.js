// The screen's words and choices in a headset: a stick moves through the choices, and a squeeze takes one.

import { NO_NODE } from "../../../program.js";
import * as m from "../../../space/matrices.js";
import * as v from "../../../space/vectors.js";

/**
 * @import { Visit } from "../visit.js"
 * @typedef {{ label: string, input: Input }} Choice
 */

export class HeadsetMenu {
  #current = 0;
  #offered = "";
  #visit;

  /** @param {Visit} visit */
  constructor(visit) {
    this.#visit = visit;
  }

  /** @param {number} steps */
  move(steps) {
    const { length } = this.#choices();
    if (length) this.#current = (this.#current + steps + length) % length;
  }

  take() {
    const choice = this.#choices()[this.#current];
    if (choice) this.#visit.give(choice.input);
  }

  text() {
    const { screen } = this.#visit.view;
    const question = screen.question();
    const labels = this.#choices().map(({ label }, i) =>
      i === this.#current ? `[ ${label} ]` : label,
    );
    const lines = [
      ...screen.readouts().map(({ text }) => text),
      ...this.#parts().flatMap(({ term, title, text }) =>
        term.kind === "ScreenCard" ? [title, text] : [],
      ),
      this.#visit.message,
      question?.text,
      question?.answers.length === 0 && "Leave VR to type the answer.",
      labels.join(" · "),
      labels.length && "Push the stick up or down, and squeeze to choose.",
    ];
    return lines.filter(Boolean).join("\n");
  }

  /** Of the pinned cards, only the nearest, since all are shown in one place. */
  #parts() {
    const [{ view }, eye] = [this.#visit, m.origin(this.#visit.eye())];
    const parts = view.screen.parts().map((part) => {
      const node = part.term.kind === "ScreenCard" ? part.term.node : NO_NODE;
      return {
        ...part,
        distance: node === NO_NODE ? Infinity : v.distance(view.position(node), eye),
      };
    });
    const nearest = Math.min(...parts.map(({ distance }) => distance));
    return parts.filter(({ distance }) => distance === Infinity || distance === nearest);
  }

  #choices() {
    const { screen } = this.#visit.view;
    const answers = screen.question()?.answers ?? [];
    /** @type {Choice[]} */
    const choices = answers.map((label, i) => ({
      label,
      input: { kind: "Reply", text: `${i + 1}` },
    }));
    for (const { name, term, title, text } of this.#parts()) {
      const input = /** @type {const} */ ({ kind: "Click", sensor: name });
      if (term.kind === "ScreenButton") choices.push({ label: text || name, input });
      if (term.kind === "ScreenCard" && term.closable)
        choices.push({ label: `Close ${title}`.trim(), input });
    }
    for (const { name, label, isChosen } of screen.things()) {
      const input = /** @type {const} */ ({ kind: "Choose", node: isChosen ? "" : name });
      choices.push({ label: isChosen ? `Put back ${label}` : label, input });
    }
    const offered = `${choices.length} ${screen.question()?.run}`;
    if (offered !== this.#offered) [this.#current, this.#offered] = [0, offered];
    return choices;
  }
}
