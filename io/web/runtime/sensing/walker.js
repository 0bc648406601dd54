// Works out where walking takes the avatar.
//
// Its result goes into the run as ordinary input, so a recorded walk replays without it.

import { TICKS_PER_SECOND } from "../events.js";
import { EYE_HEIGHT, Legs } from "../physics/walking.js";
import { yawAt } from "../space/avatar.js";
import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";

/**
 * @import { Stage } from "../stage.js"
 * @typedef {Standing & { kind: "Stand" }} StandInput
 */

export const [WALK, RUN] = [2.5, 5]; // metres a second
const [JUMP, FASTEST_FALL] = [4, 25];
const LONGEST_FALL = 42; // ticks, after which a visitor with nothing at all below is put back
const STILL = 5e-4; // metres
const CLEARANCE = [0, 0, 0.02]; // above the ground, for feet that are put there
const FEET_TO_EYE = [0, 0, EYE_HEIGHT];

/** Where the world's `Start` puts the avatar. @param {Stage} stage @returns {Standing | null} */
export function entrance({ graph }) {
  const start = graph.nodes.findIndex(({ shape }) => shape?.figure === "Start");
  if (start < 0) return null;
  const eye = v.add(graph.position(start), v.add(FEET_TO_EYE, CLEARANCE));
  return { eye, yaw: yawAt(graph, start), pitch: 0 };
}

export class Walker {
  yaw = 0;
  pitch = 0;
  #rise = 0;
  #falling = 0;
  #grounded = false;
  #restarts = 0;
  #teleports = 0;
  #stage;
  #home;
  #lowest;

  /**
   * @param {Stage} stage @param {Stand} home
   * @param {number} floor A height at which it can stand even where nothing is.
   */
  constructor(stage, home, floor) {
    this.#stage = stage;
    this.#home = home;
    this.#lowest = floor + EYE_HEIGHT;
    this.takeOver();
  }

  /** Goes on from where the run has the avatar, as after rewinding or a teleport. */
  takeOver() {
    const { standing, restarts, teleports } = this.#stage.state;
    const { yaw, pitch } = standing ?? this.#home;
    [this.yaw, this.pitch] = [yaw ?? 0, pitch];
    [this.#rise, this.#falling, this.#grounded, this.#restarts] = [0, 0, false, restarts];
    this.#teleports = teleports;
  }

  /** In degrees. @param {number} left @param {number} up */
  look(left, up) {
    const yaw = this.yaw + left;
    this.yaw = yaw - 360 * Math.floor((yaw + 180) / 360);
    this.pitch = Math.max(-89, Math.min(89, this.pitch + up));
  }

  /**
   * For the next tick. Standing still gives none.
   * @param {readonly number[]} heading Rightward and forward.
   * @param {boolean} runs @param {boolean} jumps
   */
  nextInput([rightward, forward], runs, jumps) {
    const pace = (runs ? RUN : WALK) / Math.max(Math.hypot(rightward, forward), 1);
    const { graph, program, state } = this.#stage;
    const stand = this.step(rightward * pace, forward * pace, jumps);
    const isSameWay = state.standing?.yaw === stand.yaw && state.standing.pitch === stand.pitch;
    return isSameWay && v.distance(stand.eye, graph.position(program.avatar)) < STILL
      ? null
      : stand;
  }

  /** One tick at these speeds, in metres a second. @param {number} rightward @param {number} forward */
  step(rightward, forward, jump = false) {
    const { graph, program, state, dynamics, hasAvatar } = this.#stage;
    const hasRestarted = this.#restarts !== state.restarts;
    if (!hasAvatar || (hasRestarted && !state.teleports)) return this.goHome();
    let eye = graph.position(program.avatar);
    if (hasRestarted || this.#teleports !== state.teleports) {
      this.takeOver();
      eye = v.add(eye, CLEARANCE);
    }
    const legs = new Legs(dynamics.start(), graph.subtree(program.avatar));
    const mayBeLost = this.#falling > LONGEST_FALL && this.#lowest === -Infinity;
    if (mayBeLost && legs.isOverNothing(eye)) return this.goHome();
    if (this.#grounded) this.#rise = jump ? JUMP : 0;
    this.#rise = Math.max(this.#rise + program.gravity[2] / TICKS_PER_SECOND, -FASTEST_FALL);
    const velocity = v.rotate(v.turn(v.Z, this.yaw), [rightward, forward, this.#rise]);
    const ground = this.#grounded ? legs.footing(eye) : null;
    if (ground !== null) {
      const ride = m.product(state.world[ground], m.invert(state.previous[ground]));
      eye = v.add(m.apply(ride, v.subtract(eye, FEET_TO_EYE)), FEET_TO_EYE);
    }
    const end = legs.walk(eye, v.scaled(velocity, 1 / TICKS_PER_SECOND));
    const [x, y, z] = end.eye;
    this.#grounded = (end.grounded || z <= this.#lowest) && this.#rise <= 0;
    this.#falling = this.#rise < 0 && !this.#grounded ? this.#falling + 1 : 0;
    return this.#stand([x, y, Math.max(z, this.#lowest)]);
  }

  /** The input that puts the avatar back at the start. */
  goHome() {
    this.takeOver();
    [this.yaw, this.pitch] = [this.#home.yaw ?? 0, this.#home.pitch];
    return this.#stand(this.#home.eye);
  }

  /** Rounded as an input file holds it. @param {Vec3} eye @returns {StandInput} */
  #stand(eye) {
    const [yaw, pitch] = [this.yaw, this.pitch].map((angle) => Number(angle.toFixed(2)));
    return { kind: "Stand", eye: eye.map((part) => Number(part.toFixed(4))), yaw, pitch };
  }
}
