// A controller: its ray, what that points at, and its stick and buttons.

import * as THREE from "three";

/** @import { Picker } from "../picking.js" */

const LEVEL = Math.cos((50 * Math.PI) / 180); // the steepest ground that the walker stands on
const FARTHEST = 30; // metres of one teleport
const [PLAIN, ON_THING] = [0xffffff, 0xffc43d];
const FACE_BUTTONS = [4, 5]; // in WebXR's standard mapping, like the next
const STICK = [2, 3];

export class Hand {
  /** @type {number | undefined} */ thing;
  /** @type {THREE.Vector3 | undefined} Where a teleport would lead. */ ground;
  /** @type {XRInputSource | undefined} */ source;
  /** For the scene to hold. */
  marker = new THREE.Mesh(
    new THREE.RingGeometry(0.17, 0.25).rotateX(-Math.PI / 2).translate(0, 0.02, 0),
    new THREE.MeshBasicMaterial({ color: 0x5ec8ff, toneMapped: false }),
  );
  #beam = new THREE.Line(
    new THREE.BufferGeometry().setFromPoints([new THREE.Vector3(), new THREE.Vector3(0, 0, -1)]),
    new THREE.LineBasicMaterial({ toneMapped: false }),
  );
  #tilts = [0, 0];
  #pressed = [false, false];

  /** @param {THREE.XRTargetRaySpace} controller */
  constructor(controller) {
    this.controller = controller.add(this.#beam);
    Object.assign(this.marker, { visible: false, userData: { unpickable: true } });
    controller.addEventListener("connected", ({ data }) => {
      this.source = data;
    });
    controller.addEventListener("disconnected", () => {
      this.source = this.thing = this.ground = undefined;
      this.marker.visible = false;
    });
  }

  /** @param {Picker} picker @param {boolean} hasFloor Whether height 0 is ground. */
  aim(picker, hasFloor) {
    if (!this.source) return;
    const ray = this.ray();
    const normal = new THREE.Vector3(0, 1, 0);
    const point = hasFloor && ray.intersectPlane(new THREE.Plane(normal), new THREE.Vector3());
    const hit = picker.solidAlong(ray) ?? (point ? { point, normal } : undefined);
    const distance = hit?.point.distanceTo(ray.origin) ?? Infinity;
    this.thing = picker.hitAlong(ray)?.thing;
    const isGround = hit && hit.normal.y > LEVEL && distance < FARTHEST;
    this.ground = isGround && this.thing === undefined ? hit.point : undefined;
    this.marker.visible = this.ground !== undefined;
    if (this.ground) this.marker.position.copy(this.ground);
    this.#beam.scale.z = Math.min(distance, FARTHEST);
    this.#beam.material.color.set(this.thing === undefined ? PLAIN : ON_THING);
  }

  ray() {
    this.controller.updateWorldMatrix(true, false);
    return new THREE.Ray().applyMatrix4(this.controller.matrixWorld);
  }

  /** Rightward and downward: 1 once for each flick of the stick that way, and -1 for the other. */
  flicks() {
    return STICK.map((axis, i) => {
      const [push, before] = [this.source?.gamepad?.axes[axis] ?? 0, this.#tilts[i]];
      if (Math.abs(push) > 0.7) this.#tilts[i] = Math.sign(push);
      else if (Math.abs(push) < 0.3) this.#tilts[i] = 0;
      return this.#tilts[i] === before ? 0 : this.#tilts[i];
    });
  }

  /** The buttons that have just gone down or up, from 0 for A, B, X and Y. */
  buttonChanges() {
    const before = this.#pressed;
    this.#pressed = FACE_BUTTONS.map((i) => this.source?.gamepad?.buttons[i]?.pressed ?? false);
    const first = this.source?.handedness === "left" ? 2 : 0;
    return this.#pressed.flatMap((isDown, i) =>
      isDown === before[i] ? [] : [{ button: first + i, isDown }],
    );
  }
}
