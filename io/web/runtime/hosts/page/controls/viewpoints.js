// Where the page looks from. The run knows nothing of orbiting, so its flights are redone here,
// each from where the visitor really was.

import * as m from "../../../space/matrices.js";
import { ObjectOrbit } from "./object_orbit.js";
import { Orbit } from "./orbit.js";

/**
 * @import { RunView } from "../../../view.js"
 * @import { Walk } from "./walk.js"
 * @typedef {{ node: number | undefined, angle: number, zoom: number }} Lens What the scenery frames with.
 * @typedef {{ eye: Matrix, lens: Lens }} Shot
 * @typedef {{ run: string | null, from: Shot, orbit?: ObjectOrbit }} Flight
 */

export class Viewpoints {
  /** @type {Map<number | undefined, Flight>} The latest of each `View`. */ #flights = new Map();
  #view;
  #entrance;

  /** @param {RunView} view @param {Walk | Orbit} way @param {Entrance} entrance */
  constructor(view, way, entrance) {
    this.#view = view;
    this.#entrance = entrance;
    this.way = way;
    // A resumed visit may have flown somewhere already.
    this.follow({ eye: view.viewpoint.origin ?? way.restingEye(), lens: this.#lens() });
  }

  /** After each tick. @param {Shot} before */
  follow(before) {
    const view = this.#view;
    const { action } = view.viewpoint;
    if (action === undefined) return;
    const { run, elapsed, period } = view.progress(action);
    const isYetToMove = period && !elapsed;
    let flight = this.#flight;
    if (!flight || (flight.run !== run && !isYetToMove)) flight = { run, from: before };
    this.#flights.set(action, flight);
    const term = view.orbit();
    if (term) flight.orbit ??= new ObjectOrbit(view, term, () => this.#goal(term.node));
  }

  get orbit() {
    const [{ viewpoint, isAvatarsView }, { way }] = [this.#view, this];
    if (viewpoint.progress !== 1) return undefined;
    return this.#flight?.orbit ?? (isAvatarsView && way instanceof Orbit ? way : undefined);
  }

  /** @returns {Shot} */
  shot() {
    const goal = this.#flight?.orbit?.restingEye() ?? this.#goal(this.#view.viewpoint.node);
    const { departure } = this;
    const eye = departure ? m.blend(departure.eye, goal, this.#view.viewpoint.progress) : goal;
    return { eye, lens: this.#lens() };
  }

  /** Where the flight began, while one is under way. */
  get departure() {
    return this.#view.viewpoint.progress === 1 ? undefined : this.#flight?.from;
  }

  get #flight() {
    return this.#flights.get(this.#view.viewpoint.action);
  }

  /** @param {number} node */
  #goal(node) {
    return this.#view.eyeOf(node) ?? this.way.restingEye();
  }

  /** @returns {Lens} */
  #lens() {
    const [view, { way }, { camera, angle }] = [this.#view, this, this.#entrance];
    if (view.isAvatarsView && way instanceof Orbit) {
      return { node: camera ?? undefined, angle, zoom: way.magnification };
    }
    const node = view.isAvatarsView ? undefined : view.viewpoint.node;
    return { node, angle: view.lens().angle, zoom: this.#flight?.orbit?.magnification ?? 1 };
  }
}
