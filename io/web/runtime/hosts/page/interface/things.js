// For keyboards and screen readers: a button for each thing that can be touched now, and a slider
// for each that can be dragged.

import { Box2, Vector2 } from "three";
import * as m from "../../../space/matrices.js";
import { fromScene, toScene } from "../axes.js";
import { Walk } from "../controls/walk.js";
import { add, element, freeMouse } from "../elements.js";
import { findSight, searchSight } from "./sight.js";

/**
 * @import { Page } from "../page.js"
 * @typedef {{ thing: number, sensors: string[], box: HTMLElement, refresh?: () => void }} StandIn
 */

const REST = 30; // the search for covered things rests this many times as long as it has worked
const LONGEST_WAIT = 250; // milliseconds that Tab waits for it
const MARGIN = 0.15; // of the window; a thing in it is brought to the middle

export class Things {
  /** @type {StandIn[]} */ #standIns = [];
  /** @type {Set<number>} Those that no click could reach. */ #covered = new Set();
  #search = this.#searchAll();
  #restsUntil = 0;
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    const { things, view } = page.visit;
    const { nodes, originals, touchSensors } = view.program;
    for (const thing of things) {
      const sensors = view.sensorsFor(thing);
      const name = nodes[originals[thing] ?? thing].name || sensors[0];
      const touches = sensors.filter((sensor) => touchSensors.has(sensor));
      const drags = sensors.filter((sensor) => !touchSensors.has(sensor));
      if (touches.length) this.#addButton(thing, touches, name);
      for (const sensor of drags) {
        this.#addSlider(thing, sensor, drags.length > 1 ? `${name}: ${sensor}` : name);
      }
    }
    for (const { thing, box } of this.#standIns) {
      box.addEventListener("focusin", () => this.#show(thing));
      box.addEventListener("focusout", () => page.aimWith(() => undefined));
    }
    addEventListener("keydown", ({ key }) => {
      if (key !== "Tab") return;
      freeMouse();
      this.#search = this.#searchAll();
      this.#work(LONGEST_WAIT);
      this.update();
    });
  }

  update() {
    if (performance.now() > this.#restsUntil) this.#work(1);
    for (const { thing, sensors, box, refresh } of this.#standIns) {
      const hasFocus = box.contains(document.activeElement);
      const isUsable = this.#page.visit.usableSensors(thing).some((one) => sensors.includes(one));
      // The focus is not lost to something that only passes in front.
      box.toggleAttribute("hidden", !isUsable || (this.#covered.has(thing) && !hasFocus));
      refresh?.();
      if (hasFocus) this.#frame(thing, box);
    }
  }

  /** @param {number} thing @param {string[]} sensors @param {string} name */
  #addButton(thing, sensors, name) {
    const box = add(element("things"), "button");
    add(box, "span", { textContent: name });
    box.addEventListener("click", () => {
      if (this.#show(thing)) this.#page.visit.touch(thing);
    });
    this.#standIns.push({ thing, sensors, box });
  }

  /** @param {number} thing @param {string} sensor @param {string} name */
  #addSlider(thing, sensor, name) {
    const { visit } = this.#page;
    const box = add(element("things"), "label");
    const plate = add(box, "span", { textContent: name });
    const range = add(plate, "input", { type: "range", step: "10" });
    // It is held for as long as a key is. A screen reader moves it with none.
    let [isKeyDown, isHeld] = [false, false];
    const letGo = () => {
      if (isHeld) visit.drag("");
      [isKeyDown, isHeld] = [false, false];
    };
    range.addEventListener("keydown", () => {
      isKeyDown = true;
    });
    range.addEventListener("input", () => {
      visit.drag(sensor, range.valueAsNumber / 100);
      isHeld = true;
      if (!isKeyDown) letGo();
    });
    for (const type of ["keyup", "blur"]) range.addEventListener(type, letGo);
    const action = visit.view.program.pointerSensors.get(sensor)?.action;
    const refresh = () => {
      if (visit.isBehind || action === undefined) return;
      const value = 10 * Math.round(10 * visit.view.fraction(action));
      if (value !== range.valueAsNumber) range.valueAsNumber = value;
    };
    this.#standIns.push({ thing, sensors: [sensor], box, refresh });
  }

  *#searchAll() {
    for (const thing of this.#page.visit.things) {
      const isUsable = this.#page.visit.usableSensors(thing).length > 0;
      const isCovered = isUsable && !(yield* searchSight(this.#page, thing));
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
    if (isFromHere && pixel && inner.containsPoint(pixel.divide(size))) return true;
    if (visit.orbit) visit.orbit.lookAt(fromScene(sight.point), fromScene(sight.eye));
    else if (visit.steers && visit.way instanceof Walk) {
      visit.way.lookAlong(fromScene(sight.point.clone().sub(sight.eye)));
    }
    return true;
  }

  /** Lays the stand-in over its thing, within the window. @param {number} thing @param {HTMLElement} box */
  #frame(thing, box) {
    const { picker } = this.#page;
    const outline = picker.outlineOf(picker.boxOf(thing));
    if (outline.isEmpty()) return;
    const [low, high] = [new Vector2(24, 24), new Vector2(innerWidth - 24, innerHeight - 72)];
    for (const corner of [outline.min, outline.max]) corner.clamp(low, high);
    const [middle, size] = [outline.getCenter(new Vector2()), outline.getSize(new Vector2())];
    const place = { left: middle.x, top: middle.y, width: size.x + 12, height: size.y + 12 };
    for (const [name, value] of Object.entries(place)) box.style.setProperty(name, `${value}px`);
  }
}
