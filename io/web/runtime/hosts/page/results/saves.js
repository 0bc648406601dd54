// Keeps saved variables, and a resumable visit, in the browser's storage.

import { element } from "../elements.js";

/**
 * @import { Page } from "../page.js"
 * @typedef {object} Save
 * @property {number} format
 * @property {string} world The fingerprint of the world that the visit was made in.
 * @property {Record<string, Value>} variables
 * @property {KeptVisit} [visit]
 */

// Raise this when an earlier `Save`, or the `State` in it, can no longer be read as it is.
const FORMAT = 1;
const LEAST_REST = 1000; // milliseconds between two writes
const REST = 100; // and this many times as long as the last one took

export class Saves {
  /** The world waits while the visitor is asked whether to resume. */
  isAsking = false;
  #isOn;
  #key;
  #written = "";
  #restsUntil = 0;
  #hasWarned = false;
  #page;

  /** @param {Page} page @param {string} learner Those who share a browser each have their own. */
  constructor(page, learner) {
    this.#page = page;
    const { program } = page.visit.view;
    this.#isOn = program.page.resumable || program.variables.some(({ saved }) => saved);
    this.#key = `worldcue ${JSON.stringify([location.pathname, document.title, learner])}`;
    addEventListener("pagehide", () => this.#write());
    document.addEventListener("visibilitychange", () => document.hidden && this.#write());
  }

  /** Begins the visit, or offers the last one. @param {boolean} mayResume */
  open(mayResume) {
    const { visit, hud, data } = this.#page;
    const save = this.#isOn ? this.#read() : undefined;
    const variables = (save?.format === FORMAT && save.variables) || {};
    visit.begin(variables);
    if (!(save?.visit && mayResume && visit.view.program.page.resumable)) return;
    if (save.format !== FORMAT || save.world !== data.fingerprint) {
      hud.warn("This world has changed since your last visit, so you start from the beginning.");
      return;
    }
    try {
      visit.resume(save.visit);
    } catch {
      visit.begin(variables);
      hud.warn("Your last visit could not be read, so you start from the beginning.");
      return;
    }
    this.#ask();
  }

  update() {
    const began = performance.now();
    if (began < this.#restsUntil) return;
    this.#write();
    this.#restsUntil = began + Math.max(LEAST_REST, REST * (performance.now() - began));
  }

  #ask() {
    const dialog = /** @type {HTMLDialogElement} */ (element("welcome"));
    element("resume").onclick = () => dialog.close();
    element("afresh").onclick = () => dialog.close("afresh");
    // Esc resumes too, since that loses nothing.
    dialog.onclose = () => {
      if (dialog.returnValue === "afresh") this.#page.visit.begin();
      this.isAsking = false;
    };
    this.isAsking = true;
    dialog.showModal();
    element("resume").focus();
  }

  /** @returns {Partial<Save> | undefined} */
  #read() {
    try {
      return JSON.parse(localStorage.getItem(this.#key) ?? "{}");
    } catch {
      return undefined; // it is blocked, which `#write` tells, or holds what we did not write
    }
  }

  #write() {
    if (!this.#isOn || this.isAsking) return;
    const { visit, hud, data } = this.#page;
    const kept = visit.view.program.page.resumable ? visit.kept() : undefined;
    const variables = visit.savedValues();
    // Where room is short, the record of the input goes first, and then the visit.
    for (const tried of kept ? [kept, { ...kept, input: null }, undefined] : [undefined]) {
      /** @type {Save} */
      const save = { format: FORMAT, world: data.fingerprint, variables, visit: tried };
      if (!this.#store(JSON.stringify(save))) continue;
      if (tried || !kept) return;
      break;
    }
    if (!this.#hasWarned) hud.warn("This browser cannot keep your progress for next time.");
    this.#hasWarned = true;
  }

  /** Says whether it could. @param {string} text */
  #store(text) {
    try {
      if (text !== this.#written) localStorage.setItem(this.#key, text);
    } catch {
      return false;
    }
    this.#written = text;
    return true;
  }
}
