// Places the camera and draws, but only when there is something new to see, or to refine.

import * as v from "../../space/vectors.js";
import { sceneMatrix } from "./axes.js";
import { Resolution } from "./resolution.js";
import { MOST_PASSES } from "./scenery/antialiasing.js";

/**
 * @import { Scenery } from "./scenery/index.js"
 * @import { Lens } from "./controls/viewpoints.js"
 * @import { Visit } from "./visit.js"
 */

const SHARPEN_AFTER = 400; // milliseconds of stillness, after which the picture is drawn in full
const REFINE_AFTER = 100; // likewise; it is longer than the gap between two ticks, or a film's frames
const REFINE_FOR = 1000; // likewise; a device that takes longer stops at the fewest passes
const FEWEST_PASSES = 4; // that are smoother than the multisampled picture
const WIDEST = 90; // degrees from top to bottom, on an upright screen

/** On an upright screen the angle is given to the width, or little would be in view. @param {number} angle */
function fitted(angle) {
  const half = Math.atan(Math.tan((angle * v.DEGREE) / 2) * (innerHeight / innerWidth));
  return Math.max(angle, Math.min((2 * half) / v.DEGREE, WIDEST));
}

export class Display {
  #resolution = new Resolution();
  #size = ""; // of the last picture, like the next
  #pose = "";
  #changedAt = -Infinity;
  #wasMoving = false;
  #passes = 0; // that the last picture has had
  #refinedFrom = 0;
  #scenery;

  /** @param {Scenery} scenery */
  constructor(scenery) {
    this.#scenery = scenery;
  }

  /** Makes the next frame draw. */
  invalidate() {
    [this.#size, this.#wasMoving] = ["", false];
  }

  /** @param {Visit} visit @param {boolean} hasChanged Whether the scene has. @param {number} now */
  draw(visit, hasChanged, now) {
    const pose = JSON.stringify(visit.viewpoints.shot());
    const isFirst = !this.#pose;
    const moves = !isFirst && (hasChanged || pose !== this.#pose);
    if (this.#wasMoving) this.#resolution.note(now - this.#changedAt);
    if (moves) this.#changedAt = now;
    const isStill = now - this.#changedAt > SHARPEN_AFTER;
    const ratio = isStill ? this.#resolution.best : this.#resolution.current;
    const size = `${innerWidth} ${innerHeight} ${ratio}`;
    const isResized = size !== this.#size;
    [this.#size, this.#pose, this.#wasMoving] = [size, pose, moves];
    if (!(innerWidth && innerHeight)) return;
    if (!(moves || isResized)) {
      const hasSettled = now - this.#changedAt > REFINE_AFTER && ratio === this.#resolution.best;
      if (hasSettled) this.#refine(now);
      return;
    }
    if (isResized) this.#scenery.resize(innerWidth, innerHeight, ratio);
    this.#placeCamera(visit);
    this.#scenery.render();
    this.#passes = 0;
  }

  /** @param {number} now */
  #refine(now) {
    if (!this.#passes) this.#refinedFrom = now;
    const most = now - this.#refinedFrom > REFINE_FOR ? FEWEST_PASSES : MOST_PASSES;
    const last = Math.min(this.#passes + this.#resolution.passesAFrame, most);
    if (last <= this.#passes || !this.#scenery.canRefine) return;
    this.#scenery.refine(this.#passes + 1, last, last >= FEWEST_PASSES);
    this.#passes = last;
  }

  /** @param {Visit} visit */
  #placeCamera({ viewpoints, view }) {
    const [{ eye, lens }, { departure }] = [viewpoints.shot(), viewpoints];
    const first = departure && this.#frame(departure.lens).clone();
    const camera = this.#frame(lens);
    // A flight also goes over from one lens to the other.
    if (first?.type === camera.type) {
      const [from, to] = [first, camera].map(({ projectionMatrix }) => projectionMatrix.elements);
      const mixed = from.map((part, i) => part + (to[i] - part) * view.viewpoint.progress);
      camera.projectionMatrixInverse.copy(camera.projectionMatrix.fromArray(mixed)).invert();
    }
    const aimed = this.#scenery.aimed(lens.node, sceneMatrix(eye));
    aimed.decompose(camera.position, camera.quaternion, camera.scale);
    camera.updateMatrixWorld();
  }

  /** @param {Lens} lens */
  #frame({ node, angle, zoom }) {
    this.#scenery.frame(node, fitted(angle), zoom);
    return this.#scenery.camera;
  }
}
