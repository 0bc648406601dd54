// The mouse, fingers and pens on the picture: a click touches, and a drag moves a thing or the view.

import { Vector2 } from "three";
import { element } from "../elements.js";
import { Orbit } from "./orbit.js";

/**
 * @import { Page } from "../page.js"
 * @import { Hit } from "../picking.js"
 */

const CAPTURED_DEGREES = 0.15; // for a pixel, as in Play
const DRAGGED_DEGREES = 0.3;
const ZOOM_A_PIXEL = 1.002;
const LIT_AFTER_TAP = 300; // milliseconds
// In pixels: how far a click may slip, and how near a thing it must come.
const MOUSE = { slip: 4, reach: 0 };
const FINGER = { slip: 10, reach: 22 };

/** @param {MouseEvent} event */
const placeOf = ({ clientX, clientY }) => new Vector2(clientX, clientY);

/** @param {PointerEvent} event */
const limitsOf = ({ pointerType }) => (pointerType === "mouse" ? MOUSE : FINGER);

export class Pointers {
  /** @type {Map<number, Vector2>} Where each one that is down has come to. */ #down = new Map();
  #isDrag = false;
  /** @type {Hit | undefined} What the latest came down on. */ #pressed;
  /** @type {{ id: number, place: Vector2 } | undefined} The one that drags a thing. */ #holder;
  #canvas = element("view");
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", (event) => this.#lift(event));
    canvas.addEventListener("pointerleave", ({ pointerType }) => {
      if (pointerType === "mouse") page.aimWith(() => undefined);
    });
    canvas.addEventListener("wheel", (event) => this.#scroll(event), { passive: false });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("dblclick", (event) => {
      const isOnNothing = page.picker.thingAt(placeOf(event)) === undefined;
      if (isOnNothing && !document.body.classList.contains("touch")) this.capture();
    });
    document.addEventListener("pointerlockchange", () => {
      this.#down.clear();
      this.#letGo();
      document.body.classList.toggle("captured", this.#isCaptured);
      page.aimWith(() => (this.#isCaptured ? page.picker.thingAt(this.#middle) : undefined));
    });
  }

  /** Makes the mouse turn the walker with no button held, and click in the middle, as in Play. */
  capture() {
    if (!this.#page.data.entrance.walks) return;
    // A browser refuses for a moment after Esc, and in some frames. Dragging still works then.
    this.#canvas.requestPointerLock?.()?.catch(() => {});
  }

  get #isCaptured() {
    return document.pointerLockElement === this.#canvas;
  }

  get #middle() {
    return new Vector2(innerWidth / 2, innerHeight / 2);
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const { visit, picker, dragging } = this.#page;
    if (this.#isCaptured) {
      if (event.button !== 0) return;
      const ray = () => picker.rayThrough(this.#middle);
      const hit = picker.hitAlong(ray());
      visit.touch(hit?.thing);
      if (dragging.begin(hit, ray)) this.#holder = { id: event.pointerId, place: this.#middle };
      return;
    }
    const { pointerSensors, touchSensors } = visit.view.program;
    const mayGrab = pointerSensors.size > touchSensors.size && !this.#holder;
    this.#pressed = mayGrab ? picker.hitNear(placeOf(event), limitsOf(event).reach) : undefined;
    this.#down.set(event.pointerId, placeOf(event));
    this.#isDrag = this.#down.size > 1 || event.button !== 0;
    if (event.isTrusted) this.#canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const { visit, picker } = this.#page;
    const [before, now] = [this.#down.get(event.pointerId), placeOf(event)];
    if (this.#isCaptured) {
      visit.look(-event.movementX * CAPTURED_DEGREES, -event.movementY * CAPTURED_DEGREES);
    } else if (this.#holder?.id === event.pointerId) {
      this.#holder.place = now;
    } else if (!before) {
      this.#page.aimWith(() => picker.thingAt(now));
    } else if (this.#isDrag || now.distanceTo(before) > limitsOf(event).slip) {
      if (!this.#isDrag && this.#grab(event, before)) return;
      this.#isDrag = true;
      this.#down.set(event.pointerId, now);
      this.#page.aimWith(() => undefined);
      this.#drag(event, before, now);
    }
  }

  /** Says whether it came down on something to drag. @param {PointerEvent} event @param {Vector2} start */
  #grab(event, start) {
    const { picker, dragging } = this.#page;
    const holder = { id: event.pointerId, place: placeOf(event) };
    // A finger may have come down beside the thing.
    const missed =
      (this.#pressed && picker.pixelOf(this.#pressed.point)?.sub(start)) ?? new Vector2();
    const ray = () => picker.rayThrough(holder.place.clone().add(missed));
    if (!dragging.begin(this.#pressed, ray)) return false;
    this.#holder = holder;
    this.#down.delete(event.pointerId);
    return true;
  }

  #letGo() {
    if (this.#holder) this.#page.dragging.end();
    this.#holder = undefined;
  }

  /** @param {PointerEvent} event */
  #lift({ pointerId }) {
    this.#down.delete(pointerId);
    if (this.#holder?.id === pointerId) this.#letGo();
  }

  /** @param {PointerEvent} event @param {Vector2} before @param {Vector2} now */
  #drag(event, before, now) {
    const { x, y } = now.clone().sub(before);
    const other = [...this.#down.values()].find((place) => place !== now);
    const { orbit } = this.#page.visit;
    if (!orbit || !(other || event.shiftKey || event.buttons > 1)) {
      const degrees = DRAGGED_DEGREES / this.#down.size;
      this.#page.visit.look(-x * degrees, -y * degrees);
      return;
    }
    if (other) orbit.zoom((now.distanceTo(other) || 1) / (before.distanceTo(other) || 1));
    const share = 1 / this.#down.size / innerHeight;
    if (orbit instanceof Orbit) orbit.pan(-x * share, y * share);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const place = this.#down.get(event.pointerId);
    this.#lift(event);
    if (!place || this.#isDrag) return;
    const { visit, picker } = this.#page;
    const thing = picker.hitNear(place, limitsOf(event).reach)?.thing;
    // A finger is not there between taps, so it is taken to rest on what it last touched.
    if (event.pointerType === "touch") this.#page.aimWith(() => thing, LIT_AFTER_TAP);
    else this.#page.aimWith(() => picker.thingAt(place));
    visit.touch(thing);
  }

  /** @param {WheelEvent} event */
  #scroll(event) {
    const { orbit } = this.#page.visit;
    if (!orbit) return;
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    orbit.zoom(ZOOM_A_PIXEL ** (-event.deltaY * pixels));
  }
}
