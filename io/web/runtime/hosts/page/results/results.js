// Hands what `Report` gives to the visitor, a learning system and a host page.

import { showNumber } from "../../../events.js";
import { download, element, freeMouse, onPress } from "../elements.js";

/**
 * @import { Result } from "../../../state.js"
 * @import { Page } from "../page.js"
 * @import { Lesson } from "./scorm.js"
 */

/** @param {Result} result @param {Date} date */
function asText({ score, total, passed }, date) {
  const lines = [
    document.title,
    `Score: ${showNumber(score)} of ${showNumber(total)}`,
    ...(passed === null ? [] : [`Passed: ${passed ? "yes" : "no"}`]),
    `Date: ${date.toISOString().replace(/\.\d+/, "")}`,
  ];
  return `${lines.join("\n")}\n`;
}

export class Results {
  #reported = "null";
  #text = "";
  #lesson;
  #page;

  /** @param {Page} page @param {Lesson | undefined} lesson */
  constructor(page, lesson) {
    this.#page = page;
    this.#lesson = lesson;
    onPress(element("result"), () => download(`${document.title} result.txt`, this.#text));
  }

  update() {
    const { visit, host, hud } = this.#page;
    const { result } = visit.view;
    if (JSON.stringify(result) === this.#reported) return;
    this.#reported = JSON.stringify(result);
    element("result").hidden = !result;
    if (!result) return;
    this.#text = asText(result, new Date());
    freeMouse();
    host.report(result);
    if (this.#lesson?.report(result) === false) {
      hud.warn("The learning system did not take your result. Download it, to keep it.");
    }
  }
}
