// Rapier's character controller, which walks the avatar and whatever chases.

import * as v from "../space/vectors.js";
import { quaternion, UPRIGHT, vector } from "./forms.js";

/**
 * @import { Collider } from "@dimforge/rapier3d-compat"
 * @import { Simulation } from "./simulation.js"
 */

export const EYE_HEIGHT = 1.6;
export const STEP_HEIGHT = 0.35;
const [RADIUS, HALF_HEIGHT] = [0.25, 0.85];
const BODY_CENTER = [0, 0, HALF_HEIGHT - EYE_HEIGHT]; // from the eye

export const SKIN = 0.01; // the gap that the controller keeps
export const REACH = 3 * SKIN; // so this near counts as touching

const LIFT = 0.002;
const TREAD = 0.1; // the least depth of a step
const STEEPEST = 50 * v.DEGREE;
const DOWN = vector([0, 0, -1]);

/** Good for one tick, since what the avatar carries may change. */
export class Legs {
  #simulation;
  #world;
  #shape;
  #others;
  /** Rapier's queries take four other kinds of filter before the one that is a function. */
  #filters;

  /** @param {Simulation} simulation @param {number[]} ownParts */
  constructor(simulation, ownParts) {
    const own = new Set(ownParts.map((part) => simulation.colliders.get(part)));
    this.#simulation = simulation;
    this.#world = simulation.world;
    // A flat sole gets up steps that a capsule's round one slides off.
    this.#shape = new simulation.rapier.Cylinder(HALF_HEIGHT, RADIUS);
    this.#others = (/** @type {Collider} */ collider) => !own.has(collider.handle);
    const none = undefined;
    this.#filters = /** @type {const} */ ([none, none, none, none, this.#others]);
  }

  /** The part that is underfoot. @param {Vec3} eye */
  footing(eye) {
    const hit = this.#below(v.add(eye, BODY_CENTER), HALF_HEIGHT + STEP_HEIGHT);
    for (const [part, handle] of hit ? this.#simulation.colliders : []) {
      if (handle === hit?.collider.handle) return part;
    }
    return null;
  }

  /** @param {Vec3} eye */
  isOverNothing(eye) {
    return !this.#below(eye, 1e9);
  }

  /** To the first solid in a direction of length 1. @param {Vec3} point @param {Vec3} direction @param {number} reach */
  distanceAlong(point, direction, reach) {
    return this.#cast(point, vector(direction), reach)?.timeOfImpact ?? null;
  }

  /** Where the eye gets to, and whether the avatar then stands on something. @param {Vec3} eye @param {Vec3} wish */
  walk(eye, [x, y, z]) {
    // Asked to go ahead and down at once, the controller snags on level ground now and then.
    const ahead = this.#move(eye, [x, y, LIFT]);
    const end = this.#move(ahead.eye, [0, 0, z - LIFT]);
    if (end.grounded && apart(eye, end.eye) < Math.hypot(x, y) / 10) {
      end.eye = this.#stepUp(eye, [x, y, z]) ?? end.eye;
    }
    const hasClimbed = end.grounded && end.eye[2] > eye[2] + LIFT;
    if (hasClimbed && this.#isSteep(end.eye)) return this.#move(eye, [0, 0, z]);
    return end.grounded && !(x || y) && onlyBobs(eye, end.eye) ? { eye, grounded: true } : end;
  }

  /**
   * Met squarely, a stair often stops the controller for good: it catches on the riser.
   * @param {Vec3} eye @param {Vec3} wish
   */
  #stepUp(eye, [x, y]) {
    const ahead = v.scaled([x, y, 0], 1 / Math.hypot(x, y));
    const back = this.#move(eye, v.scaled(ahead, -SKIN)).eye;
    const raised = this.#move(back, [0, 0, STEP_HEIGHT]).eye;
    const over = this.#move(raised, v.scaled(ahead, TREAD + 2 * SKIN)).eye;
    if (apart(raised, over) < TREAD + SKIN) return null;
    const end = this.#move(v.add(v.scaled(ahead, 3 * SKIN), raised), [0, 0, -STEP_HEIGHT]);
    return end.grounded && end.eye[2] > eye[2] + SKIN ? end.eye : null;
  }

  /** @param {Vec3} point @param {number} reach */
  #below(point, reach) {
    return this.#cast(point, DOWN, reach);
  }

  /** @param {Vec3} point @param {typeof DOWN} direction @param {number} reach */
  #cast(point, direction, reach) {
    const ray = new this.#simulation.rapier.Ray(vector(point), direction);
    return this.#world.castRay(ray, reach, true, ...this.#filters);
  }

  /** @param {Vec3} eye @param {Vec3} wish */
  #move(eye, wish) {
    const world = this.#world;
    const probe = world.getCollider(this.#simulation.probe);
    probe.setShape(this.#shape);
    probe.setRotation(quaternion(UPRIGHT));
    probe.setTranslation(vector(v.add(eye, BODY_CENTER)));
    const controller = world.createCharacterController(SKIN);
    controller.setUp(vector(v.Z));
    controller.enableAutostep(STEP_HEIGHT, TREAD, true);
    controller.setMaxSlopeClimbAngle(STEEPEST);
    controller.setMinSlopeSlideAngle(STEEPEST);
    controller.enableSnapToGround(STEP_HEIGHT);
    world.timestep = 0; // or it would add a platform's motion, which the caller has done
    controller.computeColliderMovement(probe, vector(wish), undefined, undefined, this.#others);
    const [{ x, y, z }, grounded] = [controller.computedMovement(), controller.computedGrounded()];
    world.removeCharacterController(controller);
    return { eye: v.add(eye, [x, y, z]), grounded };
  }

  /** The controller takes a steep slope for a flight of very small steps. @param {Vec3} eye */
  #isSteep(eye) {
    const [at, turn] = [vector(v.add(eye, BODY_CENTER)), quaternion(UPRIGHT)];
    const hit = this.#world.castShape(
      at,
      turn,
      DOWN,
      this.#shape,
      0,
      STEP_HEIGHT,
      true,
      ...this.#filters,
    );
    return hit !== null && Math.abs(hit.normal1.z) < Math.cos(STEEPEST);
  }
}

/** Seen from above. @param {Vec3} one @param {Vec3} other */
const apart = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);

/** On a large floor the controller finds the ground a few millimetres off each time. @param {Vec3} eye @param {Vec3} end */
function onlyBobs(eye, end) {
  const [x, y, z] = v.subtract(end, eye);
  return Math.hypot(x, y) < 1e-4 && Math.abs(z) < 0.75 * SKIN;
}
