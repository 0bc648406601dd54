// The X3D browser walks the visitor, and the engine may take the view or carry the visitor off.
//
// The visitor looks through the Viewpoint "Eye", which stands in the Transform "Carrier". While an
// action has the view, "Shot" is bound instead.

import * as m from "../../space/matrices.js";
import * as v from "../../space/vectors.js";
import { rotationField, setTransform } from "./fields.js";

/** @import { RunView } from "../../view.js" */

const LOST_DEPTH = 100;
// Before the visitor gets the view back, the browser's sensors need time to see where that is.
const SETTLING_FRAMES = 3;

export class Viewer {
  /** @type {Matrix} With z up, like the two below. */ #carrier = m.IDENTITY;
  /** @type {Vec3} In the carrier. */ #eye = v.ZERO;
  /** @type {Vec3} */ #facing = v.Y;
  /** @type {Stand | undefined} */ #pending;
  #framesToWait = 0;

  /** @param {Staging} staging @param {Host} host */
  constructor({ home, navigation }, host) {
    this.walks = navigation === "WALK";
    this.home = home;
    this.host = host;
    this.#put(home);
  }

  /** Whether the view is the visitor's own. */
  get isFree() {
    return !this.#framesToWait;
  }

  /** @param {X3DNode} position */
  moved({ x, y, z }) {
    if (!this.isFree) return;
    this.#eye = m.direct(m.Y_TO_Z, [x, y, z]);
    this.#stand();
  }

  /** @param {X3DNode} orientation */
  turned({ x, y, z, angle }) {
    if (!this.isFree) return;
    this.#facing = m.direct(m.Y_TO_Z, v.rotate(v.turn([x, y, z], angle / v.DEGREE), [0, 0, -1]));
    this.#stand();
  }

  goHome() {
    this.#put(this.home);
    this.#takeView();
  }

  /** Where the visitor has gone since this was last asked. @returns {Input[]} */
  inputs() {
    const stand = this.#pending;
    this.#pending = undefined;
    return stand ? [{ kind: "Stand", ...stand }] : [];
  }

  /** @param {RunView} view @param {Standing} given The latest that the engine got. */
  update(view, given) {
    const { avatar } = view.program;
    const [eye, facing] = [view.position(avatar), m.column(view.world[avatar], 1)];
    const now = { eye, yaw: yawOf(facing), pitch: given.pitch };
    if (!view.isAvatarsView || view.viewpoint.progress !== 1) this.#takeView();
    if (this.isFree) this.#carry(given, now);
    else this.#show(view, now);
    if (this.walks && now.eye[2] < this.home.eye[2] - LOST_DEPTH) this.goHome();
  }

  /** Moves the visitor by as much as actions moved the avatar. @param {Standing} given @param {Standing} now */
  #carry(given, now) {
    const [from, to] = [given, now].map(({ eye, yaw }) => m.compose(eye, v.turn(v.Z, yaw)));
    if (to.every((part, i) => Math.abs(part - from[i]) < 1e-9)) return;
    this.#setCarrier(m.product(to, m.invert(from), this.#carrier));
    this.#stand();
  }

  /** @param {RunView} view @param {Standing} avatar */
  #show(view, avatar) {
    const { find, types } = this.host;
    const { position, rotation } = m.decompose(m.product(m.Z_TO_Y, view.eye() ?? m.IDENTITY));
    this.#framesToWait -= 1;
    Object.assign(find(this.isFree ? "Eye" : "Shot"), {
      position: new types.SFVec3f(...position),
      orientation: rotationField(types, rotation),
    });
    find("Shot").fieldOfView = view.lens().angle * v.DEGREE;
    if (!this.isFree) return;
    this.#put(avatar);
    find("Eye").set_bind = true;
    find("Walking").set_bind = true;
  }

  #takeView() {
    if (this.isFree) {
      this.#setCarrier(m.IDENTITY);
      for (const name of ["Watching", "Shot"]) this.host.find(name).set_bind = true;
    }
    this.#framesToWait = SETTLING_FRAMES;
  }

  /** @param {Matrix} matrix */
  #setCarrier(matrix) {
    this.#carrier = matrix;
    setTransform(this.host.types, this.host.find("Carrier"), m.product(m.Z_TO_Y, matrix, m.Y_TO_Z));
  }

  /** @param {Standing} stand */
  #put(stand) {
    this.#eye = stand.eye;
    this.#facing = v.rotate(v.multiply(v.turn(v.Z, stand.yaw), v.turn(v.X, stand.pitch)), v.Y);
    this.#pending = stand;
  }

  #stand() {
    const facing = m.direct(this.#carrier, this.#facing);
    const pitch = Math.atan2(facing[2], Math.hypot(facing[0], facing[1])) / v.DEGREE;
    this.#pending = { eye: m.apply(this.#carrier, this.#eye), yaw: yawOf(facing), pitch };
  }
}

/** @param {Vec3} facing */
function yawOf([x, y]) {
  return Math.atan2(-x, y) / v.DEGREE;
}
