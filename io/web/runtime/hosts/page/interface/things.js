// A button for each thing that can be touched now, for keyboards and screen readers.

import { Box2, Vector2, Vector3 } from "three";
import * as m from "../../../space/matrices.js";
import { fromScene, toScene } from "../axes.js";
import { Orbit } from "../controls/orbit.js";
import { element } from "../elements.js";
import { findSight, searchSight } from "./sight.js";

/** @import { Page } from "../page.js" */

const REST = 30; // the search for covered things rests this many times as long as it has worked
const LONGEST_WAIT = 250; // milliseconds that Tab waits for it
const MARGIN = 0.15; // of the window; a thing in it is brought to the middle

export class Things {
  /** @type {Map<number, HTMLButtonElement>} */ #buttons = new Map();
  /** @type {Set<number>} Those that no click could reach. */ #covered = new Set();
  #search = this.#searchAll();
  #restsUntil = 0;
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    const { things, view } = page.visit;
    for (const thing of things) {
      const name = view.program.nodes[thing].name || view.sensorsFor(thing)[0];
      const button = element("things").appendChild(document.createElement("button"));
      button.appendChild(document.createElement("span")).textContent = name;
      button.addEventListener("focus", () => this.#show(thing));
      button.addEventListener("blur", () => page.aimWith(() => undefined));
      button.addEventListener("click", () => {
        if (this.#show(thing)) page.visit.touch(thing);
      });
      this.#buttons.set(thing, button);
    }
    addEventListener("keydown", ({ key }) => {
      if (key !== "Tab") return;
      this.#search = this.#searchAll();
      this.#work(LONGEST_WAIT);
      this.update();
    });
  }

  update() {
    if (performance.now() > this.#restsUntil) this.#work(1);
    for (const [thing, button] of this.#buttons) {
      const hasFocus = button === document.activeElement;
      // The focus is not lost to something that only passes in front.
      const isAway = !this.#page.visit.view.shown[thing];
      button.toggleAttribute("hidden", isAway || (this.#covered.has(thing) && !hasFocus));
      if (hasFocus) this.#frame(thing, button);
    }
  }

  *#searchAll() {
    for (const thing of this.#buttons.keys()) {
      const isShown = this.#page.visit.view.shown[thing];
      const isCovered = isShown && !(yield* searchSight(this.#page, thing));
      this.#covered[isCovered ? "add" : "delete"](thing);
      yield;
    }
  }

  /** @param {number} milliseconds */
  #work(milliseconds) {
    const began = performance.now();
    let done;
    do ({ done } = this.#search.next());
    while (!done && performance.now() < began + milliseconds);
    if (done) this.#search = this.#searchAll();
    const now = performance.now();
    this.#restsUntil = now + Math.min(REST * (now - began), 1000);
  }

  /** Points at the thing and brings it into view. Says whether it can be reached. @param {number} thing */
  #show(thing) {
    const { picker, visit } = this.#page;
    const sight = findSight(this.#page, thing);
    this.#page.aimWith(() => (sight ? thing : undefined));
    if (!sight) return false;
    const size = new Vector2(innerWidth, innerHeight);
    const inner = new Box2(new Vector2(MARGIN, MARGIN), new Vector2(1 - MARGIN, 1 - MARGIN));
    const pixel = picker.pixelOf(sight.point);
    const isFromHere = sight.eye.equals(toScene(m.origin(visit.eye())));
    if (!visit.steers || (isFromHere && pixel && inner.containsPoint(pixel.divide(size)))) {
      return true;
    }
    if (visit.way instanceof Orbit) visit.way.lookAt(fromScene(sight.point), fromScene(sight.eye));
    else visit.way.lookAlong(fromScene(sight.point.clone().sub(sight.eye)));
    return true;
  }

  /** Lays the button over its thing, within the window. @param {number} thing @param {HTMLElement} button */
  #frame(thing, button) {
    const { picker } = this.#page;
    const { min, max } = picker.boxOf(thing);
    const corners = [min.x, max.x].flatMap((x) =>
      [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new Vector3(x, y, z))),
    );
    const pixels = corners.flatMap((corner) => picker.pixelOf(corner) ?? []);
    const [low, high] = [new Vector2(24, 24), new Vector2(innerWidth - 24, innerHeight - 56)];
    const box = new Box2().setFromPoints(pixels.map((pixel) => pixel.clamp(low, high)));
    const [middle, size] = [box.getCenter(new Vector2()), box.getSize(new Vector2())];
    const place = { left: middle.x, top: middle.y, width: size.x + 12, height: size.y + 12 };
    for (const [name, value] of Object.entries(place)) button.style.setProperty(name, `${value}px`);
  }
}
