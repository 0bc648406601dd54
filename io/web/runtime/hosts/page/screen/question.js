// The open question. It takes the focus, and gives it back.

import { add, element, freeMouse, onPress, write } from "../elements.js";

/** @import { Visit } from "../visit.js" */

export class QuestionBox {
  #box = element("question");
  #field = /** @type {HTMLInputElement} */ (element("typed"));
  #asked = "";
  #isAnswered = false; // until the run has heard; a double click must not answer the next too
  /** @type {Element | null} */ #focusBefore = null;
  #visit;

  /** @param {Visit} visit */
  constructor(visit) {
    this.#visit = visit;
    // An input file holds this form, so a replay gets the same letters.
    const send = () => this.#reply(this.#field.value.normalize("NFC"));
    onPress(element("send"), send);
    this.#field.addEventListener("keydown", ({ key, isComposing, repeat }) => {
      if (key === "Enter" && !isComposing && !repeat) send();
    });
  }

  /** Says whether there is such an answer. @param {number} number From 1. */
  answer(number) {
    const exists = number <= (this.#visit.view.screen.question()?.answers.length ?? 0);
    if (exists) this.#reply(`${number}`);
    return exists;
  }

  update() {
    const { view, isBehind } = this.#visit;
    const question = view.screen.question();
    const asked = question ? `${view.restarts} ${question.run}` : "";
    const [isNew, wasOpen] = [asked !== this.#asked, this.#asked !== ""];
    const hadFocus = isNew && this.#box.matches(":focus-within");
    this.#asked = asked;
    this.#isAnswered &&= isBehind;
    this.#box.toggleAttribute("hidden", !question);
    if (!question) {
      if (hadFocus && this.#focusBefore instanceof HTMLElement) this.#focusBefore.focus();
      return;
    }
    const answers = element("answers");
    if (isNew || answers.childElementCount !== question.answers.length) {
      answers.replaceChildren();
      for (const i of question.answers.keys()) {
        onPress(add(answers, "button", { dir: "auto" }), () => this.answer(i + 1));
      }
      element("typing").hidden = question.answers.length > 0;
    }
    write(element("asked"), question.text);
    for (const [i, text] of question.answers.entries()) write(answers.children[i], text);
    if (!isNew) return;
    if (!wasOpen) this.#focusBefore = document.activeElement;
    this.#field.value = "";
    freeMouse();
    // Not an answer itself, which a jump with the space bar would choose.
    (question.answers.length ? this.#box : this.#field).focus();
  }

  /** @param {string} text */
  #reply(text) {
    if (!this.#isAnswered) this.#visit.give({ kind: "Reply", text });
    this.#isAnswered = true;
  }
}
