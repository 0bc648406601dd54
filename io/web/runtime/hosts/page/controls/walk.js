// Getting about on foot. The engine's walker does the walking, as in Play.

import * as m from "../../../space/matrices.js";
import * as v from "../../../space/vectors.js";

/** @import { Engine } from "../../../engine.js" */

const TURN_A_TICK = 1.5; // degrees, while a key is held

/** Of a direction, in degrees. @param {Vec3} direction */
export const anglesOf = ([x, y, z]) => ({
  yaw: Math.atan2(-x, y) / v.DEGREE,
  pitch: Math.atan2(z, Math.hypot(x, y)) / v.DEGREE,
});

/** A camera's matrix. @param {Entrance["home"]} stand */
export const eyeAt = ({ eye, yaw, pitch }) =>
  m.compose(eye, v.multiply(v.turn(v.Z, yaw), v.turn(v.X, 90 + pitch)));

export class Walk {
  /** @type {Vec3 | undefined} */ #destination;
  #view;
  #walker;
  #home;

  /** @param {Engine} engine @param {Entrance} entrance */
  constructor(engine, { home, needsFloor }) {
    this.#view = engine.view;
    this.#walker = engine.walker(home, needsFloor ? 0 : -Infinity);
    this.#home = home;
  }

  /** @param {Steering} steering @returns {Input[]} */
  step({ heading, turning, runs, jumps }) {
    if (this.#view.isAvatarsView) {
      this.look(turning[0] * TURN_A_TICK, turning[1] * TURN_A_TICK);
    }
    const { yaw, pitch } = this.#walker;
    const stand = this.#destination
      ? { eye: this.#destination, yaw, pitch }
      : this.#walker.nextInput(heading, runs, jumps);
    this.#destination = undefined;
    return stand ? [{ ...stand, kind: "Stand" }] : [];
  }

  /** @param {number} left @param {number} up */
  look(left, up) {
    this.#walker.look(left, up);
  }

  /** @param {Vec3} direction */
  lookAlong(direction) {
    const { yaw, pitch } = anglesOf(direction);
    this.look(yaw - this.#walker.yaw, pitch - this.#walker.pitch);
  }

  /** @param {Vec3} eye */
  teleport(eye) {
    this.#destination = eye;
  }

  /** Until the first tick has brought the avatar into the world. */
  restingEye() {
    return eyeAt(this.#home);
  }
}
