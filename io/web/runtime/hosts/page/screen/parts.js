// A world's buttons, sliders and cards.

import { NO_NODE } from "../../../program.js";
import { add, element, freeMouse, onPress, write } from "../elements.js";
import { Pins } from "./pins.js";

/**
 * @import { Screen } from "../../../logic/screen.js"
 * @import { Page } from "../page.js"
 * @typedef {ReturnType<Screen["parts"]>[number]} ShownPart
 * @typedef {{ box: HTMLElement, fill: (part: ShownPart) => void }} Widget
 */

const SAFE_LINK = /^(https?:\/\/|mailto:)/i;

/** Only a place with too little room takes the pointer and the focus, to be scrolled. @param {HTMLElement} box */
function watchOverflow(box) {
  const observer = new ResizeObserver(() => {
    if (box.scrollHeight > box.clientHeight + 1) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  });
  for (const watched of [box, ...box.children]) observer.observe(watched);
}

export class ScreenParts {
  /** @type {Map<string, Widget>} */ #widgets = new Map();
  #pins;
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    this.#pins = new Pins(page);
    for (const { name, term } of page.visit.view.program.parts) {
      const pinnedOn = term.kind === "ScreenCard" ? term.node : NO_NODE;
      const place = element(pinnedOn === NO_NODE ? `at-${term.place.replace(" ", "-")}` : "pins");
      const widget = this.#newWidget(place, name, term);
      widget.box.hidden = true;
      this.#widgets.set(name, widget);
      if (pinnedOn !== NO_NODE) this.#pins.add(widget.box, pinnedOn);
    }
    for (const box of document.querySelectorAll(".place, #pins .card")) {
      watchOverflow(/** @type {HTMLElement} */ (box));
    }
  }

  update() {
    const shown = new Map(this.#page.visit.view.screen.parts().map((part) => [part.name, part]));
    const news = [];
    for (const [name, { box, fill }] of this.#widgets) {
      const part = shown.get(name);
      if (part) fill(part);
      if (part && box.hidden) {
        if (part.term.kind === "ScreenCard") news.push(part.title, part.text);
        // A label that one walks past must not take the view out of one's hand.
        const asksForPointer = box.matches("button") || box.querySelector("button, a, input");
        if (asksForPointer && !box.matches("#pins *")) freeMouse();
      }
      box.toggleAttribute("hidden", !part);
    }
    if (news.length) element("news").textContent = news.filter(Boolean).join("\n");
    this.#pins.update();
  }

  /** @param {HTMLElement} place @param {string} name @param {ScreenPart} term @returns {Widget} */
  #newWidget(place, name, term) {
    if (term.kind === "ScreenButton") return this.#newButton(place, name, term);
    if (term.kind === "ScreenSlider") return this.#newSlider(place, name, term);
    return this.#newCard(place, name, term);
  }

  /** @param {HTMLElement} place @param {string} name @param {Term<"ScreenButton">} term @returns {Widget} */
  #newButton(place, name, { image }) {
    const box = add(place, "button");
    this.#page.images.addTo(box, image);
    const label = add(box, "span", { dir: "auto" });
    onPress(box, () => this.#page.visit.give({ kind: "Click", sensor: name }));
    return {
      box,
      fill({ text }) {
        write(label, text.trim() ? text : name);
        label.classList.toggle("unseen", !text.trim() && box.childElementCount > 1);
      },
    };
  }

  /** @param {HTMLElement} place @param {string} name @param {Term<"ScreenSlider">} term @returns {Widget} */
  #newSlider(place, name, { low, high, step }) {
    const { visit } = this.#page;
    const box = add(place, "label", { className: "plate slider" });
    const label = add(box, "span", { dir: "auto" });
    const limits = { min: `${low}`, max: `${high}`, step: `${step || "any"}` };
    const range = add(box, "input", { type: "range", ...limits });
    range.addEventListener("input", () => {
      visit.give({ kind: "Adjust", slider: name, value: range.valueAsNumber });
    });
    // Or the arrow keys would go on moving it, and not the visitor.
    range.addEventListener("pointerup", () => setTimeout(() => range.blur()));
    return {
      box,
      fill({ text, value }) {
        write(label, text.trim() ? text : name);
        if (!visit.isBehind && range.valueAsNumber !== value) range.valueAsNumber = value;
      },
    };
  }

  /** @param {HTMLElement} place @param {string} name @param {Term<"ScreenCard">} term @returns {Widget} */
  #newCard(place, name, { image, link, closable }) {
    const box = add(place, "article", { className: "plate card" });
    if (closable) {
      const close = add(box, "button", { className: "close", ariaLabel: "Close", title: "Close" });
      close.append(element("cross").cloneNode(true));
      close.firstElementChild?.removeAttribute("id");
      onPress(close, () => this.#page.visit.give({ kind: "Click", sensor: name }));
    }
    this.#page.images.addTo(box, image);
    const [heading, words] = [add(box, "h2", { dir: "auto" }), add(box, "p", { dir: "auto" })];
    if (SAFE_LINK.test(link)) {
      const textContent = link.replace(SAFE_LINK, "").replace(/\/$|\?.*/, "");
      add(box, "a", { href: link, target: "_blank", rel: "noopener noreferrer", textContent });
    }
    return {
      box,
      fill({ title, text }) {
        write(heading, title.trim());
        write(words, text);
      },
    };
  }
}
