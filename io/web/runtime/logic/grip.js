// Works out how far a pointer has dragged a thing. Its result goes into the run as input.

import * as m from "../space/matrices.js";
import * as v from "../space/vectors.js";
import { Stage } from "../stage.js";
import { Interpreter } from "./expressions.js";

const STEPS = 64;
const LOOKED_AT = STEPS / 4; // on each side of where it is, so that a valve does not skip a turn
const STRAIGHT = 0.5; // metres to the right, for an action that does not move the point

/** The way that a grabbed point would go, from the action's start to its end. */
export class Grip {
  #way;

  /**
   * @param {Stage} stage @param {string} sensor @param {number} node
   * @param {Vec3} point On the node, in the world's axes. @param {Vec3} right The view's.
   */
  constructor(stage, sensor, node, point, right) {
    const action = stage.program.pointerSensors.get(sensor)?.action;
    const own = m.apply(m.invert(stage.graph.matrix(node)), point);
    const trial = new Stage(stage.program);
    trial.state.load(stage.state.frozen());
    trial.graph.noteRestored();
    const { player } = new Interpreter(trial);
    const start = action === undefined ? 0 : player.fraction(action);
    const way = Array.from({ length: STEPS + 1 }, (_, step) => {
      if (action !== undefined) player.scrub(action, step / STEPS);
      return m.apply(trial.graph.matrix(node), own);
    });
    const straight = way.map((_, i) =>
      v.add(point, v.scaled(right, (i / STEPS - start) * STRAIGHT)),
    );
    this.#way = way.some((place) => v.distance(place, way[0]) > 1e-3) ? way : straight;
    this.fraction = start;
  }

  /**
   * The fraction at which the point is nearest to a ray, rounded as input files hold it.
   * @param {Vec3} origin @param {Vec3} direction
   */
  follow(origin, direction) {
    const [along, now] = [v.unit(direction), this.fraction * STEPS];
    const across = this.#way.map((place) => {
      const offset = v.subtract(place, origin);
      return v.subtract(offset, v.scaled(along, v.dot(offset, along)));
    });
    const found = across.slice(0, -1).flatMap((start, step) => {
      if (Math.abs(step + 0.5 - now) > LOOKED_AT) return [];
      const way = v.subtract(across[step + 1], start);
      const part = Math.min(Math.max(-v.dot(start, way) / Math.max(v.dot(way, way), 1e-18), 0), 1);
      const gap = Number(v.length(v.add(start, v.scaled(way, part))).toFixed(6));
      return { gap, at: step + part };
    });
    found.sort((a, b) => a.gap - b.gap || Math.abs(a.at - now) - Math.abs(b.at - now));
    this.fraction = Number((found[0].at / STEPS).toFixed(4));
    return this.fraction;
  }
}
