// Keeps pinned cards beside their objects, in the window, and clear of all else on the screen.

import { Box2, Box3, Vector2, Vector3 } from "three";
import { toScene } from "../axes.js";
import { add, element } from "../elements.js";

/**
 * @import { Page } from "../page.js"
 * @typedef {{ card: HTMLElement, line: HTMLElement, node: number, corner?: Vector2 }} Pin
 * @typedef {{ box: Box2, cost: number }} Obstacle The cost is of a square pixel of it that is covered.
 */

const [GAP, LINE] = [8, 20]; // pixels: from other things, and from the object
// Against a cost of 1 for each pixel that a card is from its best place.
const [COVERING_CONTROLS, COVERING_OBJECT, JUMPING] = [50, 0.02, 0.3];
const CONTROLS = ".column :is(.plate:not(:empty), button:not(.plate *)), #stick";

/** @param {Element} shown */
function boxOf(shown) {
  const { left, top, right, bottom } = shown.getBoundingClientRect();
  return new Box2(new Vector2(left, top), new Vector2(right, bottom));
}

/** The best place for a card's top left corner. @param {Vector2} wanted @param {Vector2} size @param {Obstacle[]} obstacles @param {Vector2} [before] */
function bestCorner(wanted, size, obstacles, before) {
  const last = new Vector2(innerWidth, innerHeight).sub(size).subScalar(GAP);
  const [lefts, tops] = /** @type {const} */ (["x", "y"]).map((axis) => {
    const beside = obstacles.flatMap(({ box }) => [
      box.min[axis] - size[axis] - GAP,
      box.max[axis] + GAP,
    ]);
    return new Set([wanted[axis], ...beside].map((at) => Math.max(Math.min(at, last[axis]), GAP)));
  });
  let best = { corner: wanted, cost: Infinity };
  for (const x of lefts) {
    for (const y of tops) {
      const corner = new Vector2(x, y);
      let cost = corner.distanceTo(wanted) + JUMPING * corner.distanceTo(before ?? corner);
      for (const { box, cost: each } of cost < best.cost ? obstacles : []) {
        const width = Math.min(x + size.x, box.max.x) - Math.max(x, box.min.x);
        const height = Math.min(y + size.y, box.max.y) - Math.max(y, box.min.y);
        cost += each * Math.max(width, 0) * Math.max(height, 0);
      }
      if (cost < best.cost) best = { corner, cost };
    }
  }
  return best.corner;
}

export class Pins {
  /** @type {Pin[]} */ #pins = [];
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  /** @param {HTMLElement} card @param {number} node */
  add(card, node) {
    this.#pins.push({ card, node, line: add(element("pins"), "div", { className: "line" }) });
  }

  update() {
    if (this.#pins.every(({ card }) => card.hidden)) return;
    const controls = [...document.querySelectorAll(CONTROLS)].map(boxOf);
    const obstacles = controls
      .filter(({ min, max }) => max.x - min.x > 1)
      .map((box) => ({ box, cost: COVERING_CONTROLS }));
    // All is measured before anything is moved, so that the browser lays the page out once.
    const shown = this.#pins.filter(({ card }) => !card.hidden);
    const sizes = shown.map(({ card }) => new Vector2(card.offsetWidth, card.offsetHeight));
    for (const [i, pin] of shown.entries()) {
      const { point, outline } = this.#locate(pin.node);
      pin.card.classList.toggle("away", !point);
      if (!point && !pin.card.matches(":focus-within")) continue;
      const anchor = point ?? new Vector2(innerWidth / 2, innerHeight / 2);
      const wanted = new Vector2(anchor.x - sizes[i].x / 2, anchor.y - sizes[i].y - LINE);
      const own = outline.isEmpty() ? [] : [{ box: outline, cost: COVERING_OBJECT }];
      pin.corner = bestCorner(wanted, sizes[i], [...obstacles, ...own], pin.corner);
      const box = new Box2(pin.corner, pin.corner.clone().add(sizes[i]));
      obstacles.push({ box, cost: COVERING_CONTROLS });
      const way = box.clone().expandByScalar(-GAP).clampPoint(anchor, new Vector2()).sub(anchor);
      pin.card.style.translate = `${Math.round(box.min.x)}px ${Math.round(box.min.y)}px`;
      const [translate, rotate] = [`${anchor.x}px ${anchor.y}px`, `${way.angle()}rad`];
      Object.assign(pin.line.style, { translate, rotate, width: `${way.length()}px` });
    }
  }

  /** The pixel of the object's top, or else of its middle, if it is in the window. @param {number} node */
  #locate(node) {
    const { scenery, picker, visit } = this.#page;
    const box = new Box3();
    for (const part of visit.view.subtree(node)) {
      const object = visit.view.shown[part] && scenery.objectOf(part);
      if (object) box.expandByObject(object);
    }
    if (box.isEmpty()) box.expandByPoint(toScene(visit.view.position(node)));
    const middle = box.getCenter(new Vector3());
    const window = new Box2(new Vector2(), new Vector2(innerWidth, innerHeight));
    const pixels = [middle.clone().setY(box.max.y), middle].map((point) => picker.pixelOf(point));
    const point = pixels.find((pixel) => pixel && window.containsPoint(pixel));
    return { point, outline: picker.outlineOf(box) };
  }
}
