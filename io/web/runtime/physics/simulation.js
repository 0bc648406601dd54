// Rigid bodies and their joints. The caller numbers its bodies and their parts.

import { TICKS_PER_SECOND } from "../events.js";
import * as v from "../space/vectors.js";
import { colliderOf, poseOf, quaternion, vector, weighHull } from "./forms.js";
import { bulkOf, countSubsteps, mostSubsteps } from "./substeps.js";

/**
 * @import { Collider, RigidBody, UnitImpulseJoint } from "@dimforge/rapier3d-compat"
 * @import { CollisionShape } from "./solids.js"
 * @import { Bulk, Mover } from "./substeps.js"
 * @typedef {BodySettings & { inertia?: Inertia }} Settings
 * @typedef {{ number: number, form: CollisionShape, pose: Rigid }} Part Its pose is in its body.
 * @typedef {{ number: number, version: string, pose: Rigid, turn: Quat, handle: number }} FittedPart
 *   The version is equal where the form is the same, as a snapshot cannot keep the form.
 */

/**
 * @typedef {object} Entry
 * @property {RigidBody} body
 * @property {Settings} settings
 * @property {FittedPart[]} parts
 * @property {Bulk} bulk
 * @property {boolean} led It goes where `lead` says, whatever is in the way.
 * @property {Rigid} [goal] Where it is led in the next step.
 * @property {boolean} [driven] A motor turns it, so it must not doze off however slowly it starts.
 * @property {boolean} awake
 */

/**
 * @typedef {object} SimulationSnapshot
 * @property {string} rapier Its own snapshot, in Base64.
 * @property {(Omit<Entry, "body"> & { key: number, handle: number })[]} entries
 * @property {[number, number][]} colliders
 * @property {number} probe
 * @property {string[]} pressed
 */

export const GROUND = -1;

/** @type {BodySettings} */
const PLAIN = {
  center: v.ZERO,
  friction: 0.5,
  bounce: 0,
  linearDamping: 0,
  angularDamping: 0,
};

/** What a solid has that belongs to no body. @type {Record<Physics, BodySettings>} */
export const BARE = { plain: PLAIN, blender: { ...PLAIN, friction: 0.7, bounce: 1 } };

const MOTOR_FIRMNESS = 1e4; // high enough that a motor's strength is its only limit
const STILL = vector(v.ZERO);
const SLOWEST = 1e-3; // metres a second; Rapier's own 5 cm would stop a ball that is rolling slowly
const SPEED_LIMIT = 400; // Rapier's, in units of length a second
const SPIN_LIMIT = (Math.PI / 4) * TICKS_PER_SECOND; // Rapier's, in radians a second
// A contact is a spring that is tuned to the lighter body, so a much heavier one squashes it.
const MUCH_HEAVIER = 20;
const STIFF_HERTZ = 240;
const STIFF_ITERATIONS = 28;

export class Simulation {
  /** @type {Map<number, Entry>} */ #entries = new Map();
  /** @type {Map<number, number>} Handles, by part. */ colliders = new Map();
  /** @type {Set<string>} Pairs of colliders, in the last tick's earlier steps. */ #pressed =
    new Set();
  /** The handle of a collider that touches nothing, for walking.js to move about. */ probe = 0;
  #isBlender;

  /** @param {Rapier} rapier @param {Vec3} gravity @param {Physics} physics */
  constructor(rapier, gravity, physics) {
    this.#isBlender = physics === "blender";
    this.rapier = rapier;
    this.world = new rapier.World(vector(gravity));
    this.addBody(GROUND, { position: v.ZERO, rotation: v.NO_TURN }, PLAIN);
  }

  /** @returns {SimulationSnapshot} */
  snapshot() {
    const entries = [...this.#entries].map(([key, { body, ...rest }]) => ({
      ...structuredClone(rest),
      key,
      handle: body.handle,
    }));
    const characters = Array.from(this.world.takeSnapshot(), (byte) => String.fromCharCode(byte));
    return {
      rapier: btoa(characters.join("")),
      entries,
      colliders: [...this.colliders],
      probe: this.probe,
      pressed: [...this.#pressed],
    };
  }

  /** @param {SimulationSnapshot} snapshot */
  restore({ rapier, entries, colliders, probe, pressed }) {
    this.world.free();
    const bytes = Uint8Array.from(atob(rapier), (character) => character.charCodeAt(0));
    this.world = this.rapier.World.restoreSnapshot(bytes);
    this.#entries = new Map(
      structuredClone(entries).map(({ key, handle, ...rest }) => [
        key,
        { ...rest, body: this.world.getRigidBody(handle) },
      ]),
    );
    [this.colliders, this.probe, this.#pressed] = [new Map(colliders), probe, new Set(pressed)];
  }

  /** Once all bodies and joints are added. */
  finishBuilding() {
    this.#supportHeavyBodies();
    // It is made even if nobody walks, so that a recorded walk replays in the very same world.
    const plan = this.rapier.ColliderDesc.ball(1).setEnabled(false);
    this.probe = this.world.createCollider(plan).handle;
    // Queries find only what a step has seen.
    this.world.timestep = 0;
    this.world.step();
  }

  free() {
    this.world.free();
  }

  /** @param {number} key */
  has(key) {
    return this.#entries.has(key);
  }

  /** @param {number} key */
  #entry(key) {
    return /** @type {Entry} */ (this.#entries.get(key));
  }

  /** @param {number} key @param {Rigid} pose @param {Settings} settings */
  addBody(key, { position: [x, y, z], rotation }, settings) {
    const { RigidBodyDesc } = this.rapier;
    const plan =
      settings.mass === undefined
        ? RigidBodyDesc.fixed()
        : RigidBodyDesc.dynamic()
            // This sweep against moving bodies holds a ball back inside the bat that drives it.
            .setCcdEnabled(!this.#isBlender)
            .setLinearDamping(settings.linearDamping)
            .setAngularDamping(settings.angularDamping);
    const body = this.world.createRigidBody(
      plan.setTranslation(x, y, z).setRotation(quaternion(rotation)),
    );
    this.#entries.set(key, {
      body,
      settings,
      parts: [],
      bulk: bulkOf([]),
      led: false,
      awake: false,
    });
  }

  /** @param {number} key @param {Part[]} parts */
  setParts(key, parts) {
    const entry = this.#entry(key);
    const old = entry.parts;
    entry.bulk = bulkOf(parts);
    if (
      old.length &&
      old.length === parts.length &&
      old.every((p, i) => p.number === parts[i].number && p.version === versionOf(parts[i]))
    ) {
      for (const [i, { pose }] of parts.entries()) {
        if (JSON.stringify(pose) === JSON.stringify(old[i].pose)) continue;
        old[i].pose = pose;
        const collider = this.world.getCollider(old[i].handle);
        collider.setTranslationWrtParent(vector(pose.position));
        collider.setRotationWrtParent(quaternion(v.multiply(pose.rotation, old[i].turn)));
      }
      return;
    }
    for (const { number, handle } of old) {
      if (this.colliders.get(number) === handle) this.colliders.delete(number);
      this.world.removeCollider(this.world.getCollider(handle), true);
    }
    entry.parts = parts.map((part) => this.#fit(part, entry));
    this.#weigh(entry, parts);
  }

  /** @param {Part} part @param {Entry} entry @returns {FittedPart} */
  #fit(part, { body, settings }) {
    const { plan, turn } = colliderOf(this.rapier, part.form);
    const [x, y, z] = part.pose.position;
    const { Average, Max, Multiply } = this.rapier.CoefficientCombineRule;
    plan
      .setTranslation(x, y, z)
      .setRotation(quaternion(v.multiply(part.pose.rotation, turn)))
      .setFriction(settings.friction)
      .setFrictionCombineRule(this.#isBlender ? Multiply : Average)
      .setRestitution(settings.bounce)
      .setRestitutionCombineRule(this.#isBlender ? Multiply : Max)
      .setDensity(0);
    const { handle } = this.world.createCollider(plan, body);
    this.colliders.set(part.number, handle);
    return { number: part.number, version: versionOf(part), pose: part.pose, turn, handle };
  }

  /** Spreads the body's mass over its parts, unless it has an inertia of its own. @param {Entry} entry @param {Part[]} parts */
  #weigh({ body, settings: { mass, inertia, center }, parts: fitted }, parts) {
    if (mass === undefined) return;
    const solid = parts
      .map(({ form }, i) => ({ form, collider: this.world.getCollider(fitted[i].handle) }))
      .filter(({ form }) => !form.isPlane);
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

  /** Lets a heavy one rest on a light one without sinking in. */
  #supportHeavyBodies() {
    const bodies = [...this.#entries.values()].flatMap(({ body, settings: { mass } }) =>
      mass && this.#isBlender ? [{ body, mass }] : [],
    );
    bodies.sort((a, b) => a.mass - b.mass);
    const heavy = bodies.filter(({ mass }) => mass > bodies[0].mass * MUCH_HEAVIER);
    if (!heavy.length) return;
    const light = bodies.filter(({ mass }) => mass * MUCH_HEAVIER < heavy[heavy.length - 1].mass);
    this.world.integrationParameters.contact_natural_frequency = STIFF_HERTZ;
    // All that touches such a body gets its iterations too, so the smaller group will do.
    for (const { body } of light.length < heavy.length ? light : heavy) {
      body.setAdditionalSolverIterations(STIFF_ITERATIONS);
    }
  }

  /** @param {number[]} ends @param {Rigid} at @param {BodyJoint} joint */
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
      this.world.integrationParameters.numInternalPgsIterations = 8; // a loaded motor needs more
      for (const end of joint.motor.speed ? ends : []) this.#entry(end).driven = true;
    }
  }

  /** Puts a body somewhere at once, at rest. @param {number} key @param {Rigid} pose */
  put(key, pose) {
    const { body } = this.#entry(key);
    body.setTranslation(vector(pose.position), true);
    body.setRotation(quaternion(pose.rotation), true);
    halt(body);
  }

  /** Moves a body there during the next step, pushing what is in its way. @param {number} key @param {Rigid} pose */
  lead(key, pose) {
    const entry = this.#entry(key);
    if (!entry.led) entry.body.setBodyType(this.rapier.RigidBodyType.KinematicPositionBased, true);
    entry.led = true;
    entry.goal = pose;
    aim(entry.body, pose);
  }

  /** Hands a body that was led back to its dynamics, at rest. @param {number} key */
  release(key) {
    const entry = this.#entry(key);
    entry.led = false;
    entry.body.setBodyType(this.rapier.RigidBodyType.Dynamic, true);
    halt(entry.body);
  }

  /** @param {number} key @param {boolean} enabled */
  enable(key, enabled) {
    this.#entry(key).body.setEnabled(enabled);
  }

  /** @param {number} key @param {Vec3} impulse */
  push(key, impulse) {
    this.#entry(key).body.applyImpulse(vector(impulse), true);
  }

  /** @param {number} key @param {Vec3} force */
  setForce(key, force) {
    const { body } = this.#entry(key);
    body.resetForces(false);
    if (force.some(Boolean)) body.addForce(vector(force), true);
  }

  /** @param {number} key */
  centerOfMass(key) {
    const { x, y, z } = this.#entry(key).body.worldCom();
    return [x, y, z];
  }

  /** The bodies that their dynamics moved, with their poses. */
  step() {
    const free = [...this.#entries.values()]
      .filter(({ settings, led, parts }) => settings.mass !== undefined && !led && parts.length)
      .map((entry) => ({ ...entry, ...motionOf(entry.body) }));
    for (const { body, bulk, velocity, spin, driven } of free) {
      // This build of Rapier has no setting for when a body dozes off, so it is kept awake instead.
      const creeps = this.#isBlender && v.length(velocity) + spin * bulk.reach > SLOWEST;
      if (driven || (creeps && !body.isSleeping())) body.wakeUp();
    }
    const topSpeed = free.reduce((most, { velocity }) => Math.max(most, v.length(velocity)), 0);
    this.#allowSpeed(topSpeed);
    this.#advance(this.#substeps(free, topSpeed));
    /** @type {[number, Rigid][]} */
    const moved = [];
    for (const [key, entry] of this.#entries) {
      if (entry.settings.mass === undefined) continue;
      const wasAwake = entry.awake; // a body moves once more in the step that it dozes off
      entry.awake = entry.body.isEnabled() && !entry.body.isSleeping();
      if ((wasAwake || entry.awake) && !entry.led) moved.push([key, poseOf(entry.body)]);
    }
    return moved.sort(([a], [b]) => a - b);
  }

  /** Rapier's speed limit is in units of length, and only those can be set here. @param {number} speed */
  #allowSpeed(speed) {
    const parameters = this.world.integrationParameters;
    const unit = 2 ** Math.max(Math.ceil(Math.log2((2 * speed) / SPEED_LIMIT)), 0);
    parameters.normalizedAllowedLinearError *= parameters.lengthUnit / unit;
    parameters.normalizedPredictionDistance *= parameters.lengthUnit / unit;
    parameters.lengthUnit = unit;
  }

  /** @param {Mover[]} free @param {number} topSpeed */
  #substeps(free, topSpeed) {
    const most = mostSubsteps(free.length);
    // Python lifts the limit on spin and stiffens the walls. Here, only shorter steps do the same.
    if (topSpeed > SPEED_LIMIT) return most;
    const spun = free.reduce((n, { spin }) => Math.max(n, Math.ceil((1.5 * spin) / SPIN_LIMIT)), 1);
    if (!this.#isBlender || !free.length) return Math.min(spun, most);
    const led = [...this.#entries.values()]
      .filter((entry) => entry.led && entry.parts.length)
      .map((entry) => ({ ...entry, ...motionTo(poseOf(entry.body), entry.goal) }));
    return Math.min(Math.max(spun, countSubsteps([...free, ...led])), most);
  }

  /** One tick, in so many steps. What is led goes an equal part of its way in each. @param {number} substeps */
  #advance(substeps) {
    const entries = [...this.#entries.values()];
    const ways = entries.flatMap(({ body, goal }) =>
      goal && substeps > 1 ? [{ body, start: poseOf(body), goal }] : [],
    );
    for (const entry of entries) entry.goal = undefined;
    this.#pressed.clear();
    this.world.timestep = 1 / TICKS_PER_SECOND / substeps;
    for (let done = 1; done <= substeps; done++) {
      for (const { body, start, goal } of ways) aim(body, v.between(start, goal, done / substeps));
      this.world.step();
      if (done < substeps) this.#notePressed();
    }
  }

  #notePressed() {
    for (const { settings, parts } of this.#entries.values()) {
      for (const { handle } of settings.mass === undefined ? [] : parts) {
        const collider = this.world.getCollider(handle);
        this.world.contactPairsWith(collider, (other) => {
          if (this.#pushes(collider, other)) this.#pressed.add(pairKey(collider, other));
        });
      }
    }
  }

  /** Whether two parts pushed each other in the last tick. @param {number} part @param {number} other */
  pressed(part, other) {
    const [first, second] = [this.colliders.get(part), this.colliders.get(other)];
    if (first === undefined || second === undefined) return false;
    const [a, b] = [this.world.getCollider(first), this.world.getCollider(second)];
    return this.#pressed.has(pairKey(a, b)) || this.#pushes(a, b);
  }

  /** @param {Collider} a @param {Collider} b */
  #pushes(a, b) {
    let impulse = 0;
    this.world.contactPair(a, b, (contacts) => {
      for (let i = 0; i < contacts.numContacts(); i++) impulse += contacts.contactImpulse(i);
    });
    return impulse > 0;
  }
}

/** @param {Part} part */
const versionOf = ({ form }) => form.deformation.join();

/** @type {(a: Collider, b: Collider) => string} */
const pairKey = (a, b) => [a.handle, b.handle].sort().join();

/** @param {RigidBody} body */
function motionOf(body) {
  const [position, velocity, turning] = [body.translation(), body.linvel(), body.angvel()].map(
    ({ x, y, z }) => [x, y, z],
  );
  return { position, velocity, spin: v.length(turning) };
}

/** The motion that gets there in one tick. @param {Rigid} start @param {Rigid} goal */
function motionTo(start, goal = start) {
  const { angle } = v.axisAngle(v.multiply(goal.rotation, v.inverse(start.rotation)));
  const velocity = v.scaled(v.subtract(goal.position, start.position), TICKS_PER_SECOND);
  return { position: start.position, velocity, spin: angle * TICKS_PER_SECOND };
}

/** @param {RigidBody} body @param {Rigid} pose */
function aim(body, pose) {
  body.setNextKinematicTranslation(vector(pose.position));
  body.setNextKinematicRotation(quaternion(pose.rotation));
}

/** @param {RigidBody} body */
function halt(body) {
  body.setLinvel(STILL, true);
  body.setAngvel(STILL, true);
}
