// The shown variables, and their bars.

import { add, element, write } from "../elements.js";

/** @import { RunView } from "../../../view.js" */

// Milliseconds that one must stay as it is, to be read aloud. A clock would drown everything else.
const SETTLED = 1500;

export class Readouts {
  #view;
  #rows;

  /** @param {RunView} view */
  constructor(view) {
    this.#view = view;
    this.#rows = view.screen.readouts().map(({ fraction }, i) => {
      const row = add(element("values"), "div");
      const label = add(row, "span", { id: `value-${i}`, dir: "auto" });
      const bar = fraction === null ? undefined : add(row, "progress");
      bar?.setAttribute("aria-labelledby", label.id);
      return { label, bar, timer: 0 };
    });
  }

  update() {
    for (const [i, { text, fraction }] of this.#view.screen.readouts().entries()) {
      const row = this.#rows[i];
      if (row.bar && row.bar.value !== fraction) row.bar.value = fraction ?? 0;
      if (!write(row.label, text)) continue;
      clearTimeout(row.timer);
      row.timer = setTimeout(() => this.#announce(text), SETTLED);
    }
  }

  /** Several may settle at once, so each is added to what is being read. @param {string} text */
  #announce(text) {
    const line = add(element("announcer"), "div", { textContent: text });
    setTimeout(() => line.remove(), SETTLED);
  }
}
