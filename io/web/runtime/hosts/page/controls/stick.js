// The thumb stick of a touch screen.

import { Vector2 } from "three";
import { element } from "../elements.js";

const DEAD_ZONE = 0.12; // of its radius, like the next
const RUNS_FROM = 1.3;

export class Stick {
  /** From its middle to the thumb, in radii, with y up. */
  #push = new Vector2();
  #base = element("stick");

  constructor() {
    const base = this.#base;
    base.addEventListener("pointerdown", (event) => {
      base.setPointerCapture(event.pointerId);
      this.#follow(event);
    });
    base.addEventListener("pointermove", (event) => {
      if (base.hasPointerCapture(event.pointerId)) this.#follow(event);
    });
    base.addEventListener("lostpointercapture", () => this.#set(0, 0));
  }

  get heading() {
    const push = this.#push.clone().clampLength(0, 1);
    return push.length() < DEAD_ZONE ? [0, 0] : push.toArray();
  }

  get runs() {
    return this.#push.length() > RUNS_FROM;
  }

  /** @param {PointerEvent} event */
  #follow({ clientX, clientY }) {
    const { left, top, width } = this.#base.getBoundingClientRect();
    this.#set((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / width);
  }

  /** @param {number} x @param {number} y */
  #set(x, y) {
    this.#push.set(x, y);
    const [rightward, forward] = this.heading;
    this.#base.style.setProperty("--x", `${rightward}`);
    this.#base.style.setProperty("--y", `${-forward}`);
    this.#base.classList.toggle("running", this.runs);
  }
}
