// A node's changing pose in its parent.

import * as m from "./matrices.js";
import * as v from "./vectors.js";

const REMEMBERED_TURNS = 2000;

/**
 * The rotation is `outer · anchor · inner`. Turns do not commute, so taking one run's back means
 * replaying the others: hence the log.
 */
export class Pose {
  /** @type {Quat} */ #outer = v.NO_TURN;
  /** @type {Quat} */ #inner = v.NO_TURN;
  #forgotten = [this.#outer, this.#inner];
  /** @type {{ run: object, axis: Vec3, degrees: number, local: boolean }[]} */ #log = [];

  /** @param {Rigid & { scale: Vec3 }} pose @param {Matrix} [base] */
  constructor({ position, rotation, scale }, base) {
    this.position = position;
    this.followed = position; // without what actions added
    this.rotation = rotation;
    this.anchor = rotation;
    this.scale = scale;
    this.followedScale = scale;
    this.base = base;
  }

  /** The pose `base · matrix`. @param {Matrix} matrix @param {Matrix} [base] */
  static of(matrix, base) {
    const parts = m.decompose(matrix);
    if (!m.isSheared(matrix)) return new Pose(parts, base);
    return new Pose(parts, m.product(base ?? m.IDENTITY, matrix, m.invert(m.matrixOf(parts))));
  }

  matrix() {
    return m.matrixOf(this);
  }

  /** From the origin to a point of the node's own, in the parent's axes. @param {Vec3} point */
  offsetOf(point) {
    return v.rotate(this.rotation, v.times(point, this.scale));
  }

  /** @param {object} run @param {Vec3} axis @param {number} degrees @param {boolean} local */
  turn(run, axis, degrees, local) {
    const last = this.#log.at(-1);
    if (last?.run === run) {
      last.degrees += degrees;
    } else {
      if (this.#log.length >= REMEMBERED_TURNS) {
        this.#log = [];
        this.#forgotten = [this.#outer, this.#inner];
      }
      this.#log.push({ run, axis, degrees, local });
    }
    this.#apply(axis, degrees, local);
    this.#combine();
  }

  /** Undoes what the log still has of a run, and says how many degrees that was. @param {object} run */
  forgetTurns(run) {
    const own = this.#log.filter((entry) => entry.run === run);
    this.#log = this.#log.filter((entry) => entry.run !== run);
    [this.#outer, this.#inner] = this.#forgotten;
    for (const { axis, degrees, local } of this.#log) this.#apply(axis, degrees, local);
    this.#combine();
    return own.reduce((sum, entry) => sum + entry.degrees, 0);
  }

  /** Sets the pose that actions add to. @param {Rigid} pose */
  follow({ position, rotation }) {
    this.position = v.add(this.position, v.subtract(position, this.followed));
    this.followed = position;
    this.anchor = rotation;
    this.#combine();
  }

  /** Sets the scale that actions multiply. @param {Vec3} scale */
  followScale(scale) {
    const { followedScale } = this;
    this.scale = scale.map(
      (part, i) => part * (followedScale[i] ? this.scale[i] / followedScale[i] : 1),
    );
    this.followedScale = scale;
  }

  /** @param {Vec3} axis @param {number} degrees @param {boolean} local */
  #apply(axis, degrees, local) {
    if (local) this.#inner = v.multiply(this.#inner, v.turn(axis, degrees));
    else this.#outer = v.multiply(v.turn(axis, degrees), this.#outer);
  }

  #combine() {
    this.rotation = v.multiply(v.multiply(this.#outer, this.anchor), this.#inner);
  }
}
