// Going round a world that has no avatar. As in Play, the run knows nothing of it.

import * as m from "../../../space/matrices.js";
import * as v from "../../../space/vectors.js";
import { anglesOf, eyeAt } from "./walk.js";

/** @import { RunView } from "../../../view.js" */

// While a key is held.
const TURN_A_TICK = 1.5;
const ZOOM_A_TICK = 1.02;
export const MOST_ZOOM = 100;

/** For one tick. @param {Pick<Orbit, "look" | "zoom">} orbit @param {Steering} steering */
export function steerOrbit(orbit, { heading: [rightward, forward], turning: [left, up] }) {
  if (left || up || rightward) orbit.look((rightward - left) * TURN_A_TICK, -up * TURN_A_TICK);
  if (forward) orbit.zoom(ZOOM_A_TICK ** forward);
}

export class Orbit {
  /** How many times nearer than at first. */
  magnification = 1;
  /** @type {Matrix | undefined} None until the visitor moves the view. */ #eye;
  #reach = 0; // from the eye to the point that it goes round
  #view;
  #entrance;

  /** @param {RunView} view @param {Entrance} entrance */
  constructor(view, entrance) {
    this.#view = view;
    this.#entrance = entrance;
    this.reset();
  }

  /** Back to the opening view. */
  reset() {
    const { home, middle } = this.#entrance;
    [this.#eye, this.magnification] = [undefined, 1];
    this.#reach = Math.max(v.distance(home.eye, middle), 0.1);
  }

  /** Until the visitor moves it, the view goes wherever the opening camera does. */
  restingEye() {
    const { camera, home } = this.#entrance;
    return this.#eye ?? (camera === null ? eyeAt(home) : m.rigid(this.#view.world[camera]));
  }

  /** @param {number} left @param {number} up */
  look(left, up) {
    const eye = this.restingEye();
    const middle = m.apply(eye, [0, 0, -this.#reach]);
    const { pitch } = anglesOf(m.direct(eye, [0, 0, -1]));
    const tilt = Math.min(Math.max(pitch + up, -90), 90) - pitch;
    const { rotation } = m.decompose(eye);
    const turned = v.multiply(v.turn(v.Z, left), v.multiply(rotation, v.turn(v.X, tilt)));
    this.#eye = m.compose(v.add(middle, v.rotate(turned, [0, 0, this.#reach])), turned);
  }

  /** @param {number} factor Above 1 to come nearer. */
  zoom(factor) {
    const before = this.magnification;
    this.magnification = Math.min(Math.max(before * factor, 1 / MOST_ZOOM), MOST_ZOOM);
    const reach = (this.#reach * before) / this.magnification;
    this.#shift([0, 0, reach - this.#reach]);
    this.#reach = reach;
  }

  /** By fractions of the distance to the middle. @param {number} rightward @param {number} up */
  pan(rightward, up) {
    this.#shift([rightward * this.#reach, up * this.#reach, 0]);
  }

  /** Where one could go to see a point from each side. @param {Vec3} point */
  placesAround(point) {
    const sides = [v.X, v.Y, [0, -0.2, 1]].flatMap((side) => [side, v.scaled(side, -1)]);
    const distance = v.distance(point, m.origin(this.restingEye()));
    return sides.map((side) => v.add(point, v.scaled(v.unit(side), distance)));
  }

  /** @param {Vec3} point @param {Vec3} eye */
  lookAt(point, eye) {
    this.#eye = eyeAt({ eye, ...anglesOf(v.subtract(point, eye)) });
    this.#reach = v.distance(point, eye);
  }

  /** @param {Vec3} eye */
  teleport(eye) {
    this.#eye = m.placed(this.restingEye(), eye);
  }

  /** @param {Vec3} offset In the eye's own axes. */
  #shift(offset) {
    this.teleport(m.apply(this.restingEye(), offset));
  }
}
