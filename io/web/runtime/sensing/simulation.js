// Rigid bodies and their joints. This and forms.js are the only users of Rapier.

import { TICKS_PER_SECOND } from "../logic/events.js";
import * as v from "../space/vectors.js";
import { colliderOf, poseOf, quaternion, vector, weighHull } from "./forms.js";

/**
 * @import { Collider, RigidBody, UnitImpulseJoint } from "@dimforge/rapier3d-compat"
 * @import { Node } from "../space/graph.js"
 * @typedef {{ node: Node, form: import("./solids.js").Form, pose: Rigid }} Part Its pose is in its body.
 * @typedef {Part & { collider: Collider, turn: Quat }} FittedPart
 * @typedef {{ body: RigidBody, settings: BodySettings, parts: FittedPart[], led: boolean, awake: boolean }} Entry
 */

/** @type {BodySettings} */
export const PLAIN = {
  mass: null,
  inertia: null,
  center: v.ZERO,
  friction: 0.5,
  bounce: 0,
  linearDamping: 0,
  angularDamping: 0,
};

const MOTOR_FIRMNESS = 1e4; // high enough that a motor's strength is its only limit
const STILL = vector(v.ZERO);

export class Simulation {
  /** @type {Map<Node, Entry>} */ #entries = new Map();
  /** @type {Map<Node, Collider>} */ #colliders = new Map();

  /** @param {Rapier} rapier @param {Vec3} gravity */
  constructor(rapier, gravity) {
    this.rapier = rapier;
    this.world = new rapier.World(vector(gravity));
    this.world.timestep = 1 / TICKS_PER_SECOND;
  }

  free() {
    this.world.free();
  }

  /** @param {Node} key */
  has(key) {
    return this.#entries.has(key);
  }

  /** @param {Node} key */
  #entry(key) {
    return /** @type {Entry} */ (this.#entries.get(key));
  }

  /** @param {Node} key @param {Rigid} pose @param {BodySettings} settings */
  addBody(key, { position: [x, y, z], rotation }, settings) {
    const { RigidBodyDesc } = this.rapier;
    const plan =
      settings.mass === null
        ? RigidBodyDesc.fixed()
        : RigidBodyDesc.dynamic()
            .setCcdEnabled(true)
            .setLinearDamping(settings.linearDamping)
            .setAngularDamping(settings.angularDamping);
    const body = this.world.createRigidBody(
      plan.setTranslation(x, y, z).setRotation(quaternion(rotation)),
    );
    this.#entries.set(key, { body, settings, parts: [], led: false, awake: false });
  }

  /** @param {Node} key @param {Part[]} parts */
  setParts(key, parts) {
    const entry = this.#entry(key);
    const old = entry.parts;
    if (
      old.length &&
      old.length === parts.length &&
      old.every((p, i) => p.form === parts[i].form)
    ) {
      for (const [i, { pose }] of parts.entries()) {
        if (JSON.stringify(pose) === JSON.stringify(old[i].pose)) continue;
        old[i].pose = pose;
        old[i].collider.setTranslationWrtParent(vector(pose.position));
        old[i].collider.setRotationWrtParent(quaternion(v.multiply(pose.rotation, old[i].turn)));
      }
      return;
    }
    for (const { node, collider } of old) {
      if (this.#colliders.get(node) === collider) this.#colliders.delete(node);
      this.world.removeCollider(collider, true);
    }
    entry.parts = parts.map((part) => this.#fit(part, entry));
    this.#weigh(entry);
  }

  /** @param {Part} part @param {Entry} entry @returns {FittedPart} */
  #fit(part, { body, settings }) {
    const { plan, turn } = colliderOf(this.rapier, part.form);
    const [x, y, z] = part.pose.position;
    plan
      .setTranslation(x, y, z)
      .setRotation(quaternion(v.multiply(part.pose.rotation, turn)))
      .setFriction(settings.friction)
      .setRestitution(settings.bounce)
      .setRestitutionCombineRule(this.rapier.CoefficientCombineRule.Max)
      .setDensity(0);
    const collider = this.world.createCollider(plan, body);
    this.#colliders.set(part.node, collider);
    return { ...part, collider, turn };
  }

  /** Spreads the body's mass over its parts, unless it has an inertia of its own. @param {Entry} entry */
  #weigh({ body, settings: { mass, inertia, center }, parts }) {
    if (mass === null) return;
    const solid = parts.filter(({ form }) => !form.isPlane);
    const hulls = solid.map(({ form }) =>
      form.isHollow ? weighHull(this.rapier, form) : undefined,
    );
    const volume = solid.reduce((sum, p, i) => sum + (hulls[i]?.volume ?? p.collider.volume()), 0);
    if (inertia || !volume) {
      const { moments, axes } = inertia ?? { moments: v.ONE, axes: v.NO_TURN };
      body.setAdditionalMassProperties(
        mass,
        vector(center),
        vector(moments),
        quaternion(axes),
        true,
      );
    } else {
      const density = mass / volume;
      body.setAdditionalMass(0, true);
      for (const [i, { collider }] of solid.entries()) {
        const hull = hulls[i];
        if (!hull) collider.setDensity(density);
        else {
          const moments = vector(v.scaled(hull.moments, density));
          collider.setMassProperties(hull.volume * density, hull.center, moments, hull.axes);
        }
      }
    }
    body.recomputeMassPropertiesFromColliders();
  }

  /** @param {Node[]} ends @param {Rigid} at @param {BodyJoint} joint */
  join(ends, at, joint) {
    const { JointData } = this.rapier;
    const along = vector(v.X); // Rapier's joints are free about or along their x
    const plan = {
      fixed: () => JointData.fixed(STILL, quaternion(v.NO_TURN), STILL, quaternion(v.NO_TURN)),
      ball: () => JointData.spherical(STILL, STILL),
      hinge: () => JointData.revolute(STILL, STILL, along),
      slider: () => JointData.prismatic(STILL, STILL, along),
    }[joint.kind]();
    const [x, y, z] = v.unit(joint.axis);
    const aim = x > -1 + 1e-9 ? v.normalized([1 + x, 0, -z, y]) : [0, 0, 0, 1];
    const frame = { position: at.position, rotation: v.multiply(at.rotation, aim) };
    const bodies = ends.map((end) => this.#entry(end).body);
    const [first, second] = bodies.map((body) => v.relative(frame, poseOf(body)));
    const made = this.world.createImpulseJoint(plan, bodies[0], bodies[1], true);
    made.setLocalFrame1(vector(first.position), quaternion(first.rotation));
    made.setLocalFrame2(vector(second.position), quaternion(second.rotation));
    made.setContactsEnabled(joint.collide);
    if (joint.kind !== "hinge" && joint.kind !== "slider") return;
    const free = /** @type {UnitImpulseJoint} */ (made);
    const unit = joint.kind === "slider" ? 1 : v.DEGREE;
    if (joint.limits) free.setLimits(joint.limits[0] * unit, joint.limits[1] * unit);
    if (joint.motor) {
      free.configureMotorVelocity(joint.motor.speed * unit, MOTOR_FIRMNESS);
      free.setMotorMaxForce(joint.motor.strength);
    }
  }

  /** Puts a body somewhere at once, at rest. @param {Node} key @param {Rigid} pose */
  put(key, pose) {
    const { body } = this.#entry(key);
    body.setTranslation(vector(pose.position), true);
    body.setRotation(quaternion(pose.rotation), true);
    halt(body);
  }

  /** Moves a body there during the next step, pushing what is in its way. @param {Node} key @param {Rigid} pose */
  lead(key, pose) {
    const entry = this.#entry(key);
    if (!entry.led) entry.body.setBodyType(this.rapier.RigidBodyType.KinematicPositionBased, true);
    entry.led = true;
    entry.body.setNextKinematicTranslation(vector(pose.position));
    entry.body.setNextKinematicRotation(quaternion(pose.rotation));
  }

  /** Hands a body that was led back to its dynamics, at rest. @param {Node} key */
  release(key) {
    const entry = this.#entry(key);
    entry.led = false;
    entry.body.setBodyType(this.rapier.RigidBodyType.Dynamic, true);
    halt(entry.body);
  }

  /** @param {Node} key @param {boolean} enabled */
  enable(key, enabled) {
    this.#entry(key).body.setEnabled(enabled);
  }

  /** @param {Node} key @param {Vec3} impulse */
  push(key, impulse) {
    this.#entry(key).body.applyImpulse(vector(impulse), true);
  }

  /** @param {Node} key @param {Vec3} force */
  setForce(key, force) {
    const { body } = this.#entry(key);
    body.resetForces(false);
    if (force.some(Boolean)) body.addForce(vector(force), true);
  }

  /** @param {Node} key */
  centerOfMass(key) {
    const { x, y, z } = this.#entry(key).body.worldCom();
    return [x, y, z];
  }

  /** The bodies that their dynamics moved, with their poses. */
  step() {
    this.world.step();
    /** @type {[Node, Rigid][]} */
    const moved = [];
    for (const [key, entry] of this.#entries) {
      if (entry.settings.mass === null) continue;
      const wasAwake = entry.awake; // a body moves once more in the step that it dozes off
      entry.awake = entry.body.isEnabled() && !entry.body.isSleeping();
      if ((wasAwake || entry.awake) && !entry.led) moved.push([key, poseOf(entry.body)]);
    }
    return moved;
  }

  /** Whether two parts pushed each other in the last step. @param {Node} part @param {Node} other */
  pressed(part, other) {
    const [a, b] = [this.#colliders.get(part), this.#colliders.get(other)];
    let impulse = 0;
    if (!(a && b)) return false;
    this.world.contactPair(a, b, (contacts) => {
      for (let i = 0; i < contacts.numContacts(); i++) impulse += contacts.contactImpulse(i);
    });
    return impulse > 0;
  }
}

/** @param {RigidBody} body */
function halt(body) {
  body.setLinvel(STILL, true);
  body.setAngvel(STILL, true);
}
