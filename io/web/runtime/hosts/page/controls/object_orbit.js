// Going round the object of a `View … orbit`, within its limits. The object stays where the camera
// framed it, also if it moves.

import * as m from "../../../space/matrices.js";
import * as v from "../../../space/vectors.js";
import { MOST_ZOOM } from "./orbit.js";
import { anglesOf } from "./walk.js";

/** @import { RunView } from "../../../view.js" */

const STEEPEST = 89.9; // degrees; straight above, there is no telling which way is down

/** A camera that begins outside the limits does not jump, but goes no farther out. @param {number[]} numbers */
const limited = (...[wanted, now, low, high]) =>
  Math.min(Math.max(wanted, Math.min(low, now)), Math.max(high, now));

export class ObjectOrbit {
  /** How many times nearer than at first. */
  magnification = 1;
  /** @type {Matrix | undefined} The eye, from the object. None until the visitor moves it. */ #moved;
  #view;
  #term;
  #camera;

  /** @param {RunView} view @param {Term<"View">} term @param {() => Matrix} camera */
  constructor(view, term, camera) {
    this.#view = view;
    this.#term = term;
    this.#camera = camera;
  }

  restingEye() {
    return m.product(m.compose(this.#middle), this.#fromMiddle);
  }

  /** @param {number} left @param {number} up */
  look(left, up) {
    const [eye, { lowest, highest }] = [this.#fromMiddle, this.#term];
    const { pitch } = anglesOf(m.origin(eye));
    const [low, high] = [Math.max(lowest, -STEEPEST), Math.min(highest, STEEPEST)];
    const rise = limited(pitch - up, pitch, low, high) - pitch;
    const isAbove = Math.abs(pitch) > STEEPEST;
    const axis = isAbove ? v.scaled(m.column(eye, 0), -1) : v.cross(m.origin(eye), v.Z);
    const turn = v.multiply(v.turn(v.Z, left), v.turn(v.unit(axis), rise));
    this.#moved = m.rigid(m.product(m.compose(v.ZERO, turn), eye));
  }

  /** @param {number} factor Above 1 to come nearer. */
  zoom(factor) {
    const [eye, { nearest, farthest }] = [this.#fromMiddle, this.#term];
    const now = v.length(m.origin(eye));
    if (!now) return;
    const first = now * this.magnification;
    const distance = limited(
      now / factor,
      now,
      nearest || first / MOST_ZOOM,
      farthest || first * MOST_ZOOM,
    );
    this.magnification = first / distance;
    this.#moved = m.placed(eye, v.scaled(m.origin(eye), distance / now));
  }

  /** Where one could go to see the object from its other sides. */
  placesAround() {
    const offset = m.origin(this.#fromMiddle);
    return [90, -90, 180].map((yaw) => v.add(this.#middle, v.rotate(v.turn(v.Z, yaw), offset)));
  }

  /** It goes round to that side, and keeps facing the object. @param {Vec3} _point @param {Vec3} eye */
  lookAt(_point, eye) {
    const [from, to] = [m.origin(this.#fromMiddle), v.subtract(eye, this.#middle)].map(anglesOf);
    this.look(to.yaw - from.yaw, 0);
  }

  get #middle() {
    return this.#view.position(this.#term.other);
  }

  get #fromMiddle() {
    return this.#moved ?? m.product(m.compose(v.scaled(this.#middle, -1)), this.#camera());
  }
}
