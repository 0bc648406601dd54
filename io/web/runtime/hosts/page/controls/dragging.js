// Holds a drag sensor for a mouse, a finger or a controller.

import { fromScene } from "../axes.js";

/**
 * @import { Ray } from "three"
 * @import { Grip } from "../../../logic/grip.js"
 * @import { Hit } from "../picking.js"
 * @import { Visit } from "../visit.js"
 */

export class Dragging {
  /** @type {{ thing: number, sensor: string, grip: Grip, ray: () => Ray } | undefined} */ #held;
  #visit;

  /** @param {Visit} visit */
  constructor(visit) {
    this.#visit = visit;
  }

  get thing() {
    return this.#held?.thing;
  }

  /** Says whether there was anything to take hold of. @param {Hit | undefined} hit @param {() => Ray} ray */
  begin(hit, ray) {
    const visit = this.#visit;
    const { touchSensors } = visit.view.program;
    const sensor = visit.usableSensors(hit?.thing).find((name) => !touchSensors.has(name));
    if (!hit || sensor === undefined) return false;
    const grip = visit.grip(sensor, hit.node, fromScene(hit.point));
    this.#held = { thing: hit.thing, sensor, grip, ray };
    visit.drag(sensor, grip.fraction);
    return true;
  }

  /** Once a frame, since the view may move under a pointer that does not. */
  update() {
    if (!this.#held) return;
    const { thing, sensor, grip, ray } = this.#held;
    if (!this.#visit.usableSensors(thing).includes(sensor)) return this.#letGo();
    const [{ origin, direction }, before] = [ray(), grip.fraction];
    const fraction = grip.follow(fromScene(origin), fromScene(direction));
    if (fraction !== before) this.#visit.drag(sensor, fraction);
  }

  end() {
    this.update();
    this.#letGo();
  }

  #letGo() {
    if (this.#held) this.#visit.drag("");
    this.#held = undefined;
  }
}
