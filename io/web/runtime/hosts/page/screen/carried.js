// The bar of carried things.

import { add, element, onPress } from "../elements.js";

/** @import { Page } from "../page.js" */

export class CarriedBar {
  #bar = element("carried");
  #listed = "[]";
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  /** Chooses a thing, or puts the chosen one back. Says whether there is one. @param {number} number From 1. */
  toggle(number) {
    const { visit } = this.#page;
    const thing = visit.view.screen.things()[number - 1];
    if (thing) visit.give({ kind: "Choose", node: thing.isChosen ? "" : thing.name });
    return Boolean(thing);
  }

  update() {
    const things = this.#page.visit.view.screen.things();
    const listed = JSON.stringify(things.map(({ name, label, image }) => [name, label, image]));
    if (listed !== this.#listed) {
      this.#listed = listed;
      this.#bar.replaceChildren();
      for (const [i, { label, image }] of things.entries()) {
        const button = add(this.#bar, "button");
        this.#page.images.addTo(button, image);
        add(button, "span", { textContent: label, dir: "auto" });
        onPress(button, () => this.toggle(i + 1));
      }
    }
    for (const [i, { isChosen }] of things.entries()) {
      const button = this.#bar.children[i];
      if (button.ariaPressed !== `${isChosen}`) button.ariaPressed = `${isChosen}`;
    }
  }
}
