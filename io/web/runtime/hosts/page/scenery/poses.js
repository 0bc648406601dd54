// Puts the drawn objects where the engine has their nodes. The engine has z up, and three.js y.

import * as THREE from "three";
import { sceneMatrix } from "../axes.js";

/**
 * @import { RunView } from "../../../view.js"
 * @typedef {{ node: number, target: number, influence: number, forward: number[], up?: number[], locked?: number[] }} Aim
 */

const Z_TO_Y = new THREE.Matrix4().makeRotationX(-Math.PI / 2);
const Y_TO_Z = Z_TO_Y.clone().transpose();
const [SPARE, STRETCH] = [new THREE.Matrix4(), new THREE.Vector3()];

/** With z up still. @param {Matrix} m */
function matrixFrom(m) {
  const matrix = new THREE.Matrix4();
  for (let i = 0; i < 12; i++) matrix.elements[4 * (i % 4) + (i >> 2)] = m[i];
  return matrix;
}

/** The turn that a Track To, Damped Track or Locked Track adds, in the world. @param {Aim} aim @param {THREE.Matrix4} own @param {THREE.Matrix4} target */
function turnOf({ forward, up, locked, influence }, own, target) {
  const place = new THREE.Vector3().setFromMatrixPosition(own);
  const way = new THREE.Vector3().setFromMatrixPosition(target).sub(place).normalize();
  const axis = (/** @type {number[]} */ local) =>
    new THREE.Vector3(...local).transformDirection(own);
  const [ahead, turn] = [axis(forward), new THREE.Quaternion()];
  /** Turns about `pivot` until `from` is as near to `to` as it can be. @param {THREE.Vector3[]} vectors */
  const swing = (...[pivot, from, to]) => {
    const [a, b] = [from, to].map((vector) => vector.clone().projectOnPlane(pivot));
    const angle = Math.atan2(a.clone().cross(b).dot(pivot), a.dot(b));
    turn.premultiply(new THREE.Quaternion().setFromAxisAngle(pivot, angle));
  };
  if (locked) swing(axis(locked), ahead, way);
  else if (way.lengthSq()) turn.setFromUnitVectors(ahead, way);
  if (up && way.lengthSq()) swing(way, axis(up).applyQuaternion(turn), new THREE.Vector3(0, 0, 1));
  const matrix = new THREE.Matrix4().makeRotationFromQuaternion(
    new THREE.Quaternion().slerp(turn, influence),
  );
  return matrix.setPosition(place.clone().sub(place.clone().applyMatrix4(matrix)));
}

export class PoseWriter {
  /** @type {Map<THREE.Object3D, number>} */ #nodes = new Map();
  /** @type {Map<number, THREE.Matrix4>} With z up, where a constraint has a say. */ #aimed =
    new Map();
  /** @type {RunView | undefined} */ #view;
  #version = -1;
  #aims;

  /** @param {THREE.Object3D} model @param {THREE.Scene} scene @param {Picture} picture */
  constructor(model, scene, { names, settings }) {
    /** @type {Aim[]} */
    this.#aims = settings.aims ?? [];
    const numbers = new Map(names.map((name, number) => [name || number, number]));
    model.traverse((object) => {
      const node = numbers.get(object.userData.worldcue);
      if (node !== undefined) this.#nodes.set(object, node);
    });
    this.objects = new Map([...this.#nodes].map(([object, node]) => [node, object]));
    // The engine keeps the hierarchy, and gives world matrices.
    for (const object of this.#nodes.keys())
      scene.add(Object.assign(object, { matrixAutoUpdate: false }));
  }

  /** @param {THREE.Object3D | null} object @returns {number | undefined} */
  nodeOf(object) {
    return object ? (this.#nodes.get(object) ?? this.nodeOf(object.parent)) : undefined;
  }

  /** A camera's matrix in the scene, with what its constraint adds. @param {number | undefined} node @param {THREE.Matrix4} eye */
  aimed(node, eye) {
    const matrix = this.#aimed.get(node ?? -1);
    if (!(matrix && this.#view && node !== undefined)) return eye;
    const plain = sceneMatrix(this.#view.world[node]);
    return eye.premultiply(plain.invert()).premultiply(matrix).premultiply(Z_TO_Y);
  }

  /** Returns the objects that moved, and whether any came or went. @param {RunView} view */
  show(view) {
    const since = view === this.#view ? this.#version : -Infinity;
    [this.#view, this.#version] = [view, view.version];
    const changes = { moved: /** @type {THREE.Object3D[]} */ ([]), cameOrWent: false };
    if (since === this.#version) return changes;
    const matrixOf = (/** @type {number} */ node) =>
      this.#aimed.get(node) ?? matrixFrom(view.world[node]);
    this.#aimed.clear();
    for (const aim of this.#aims) {
      const turn = turnOf(aim, matrixOf(aim.node), matrixOf(aim.target));
      for (const node of view.subtree(aim.node))
        this.#aimed.set(node, matrixOf(node).premultiply(turn));
    }
    for (const [object, node] of this.#nodes) {
      const isDue = Math.max(view.movedAt[node], view.reshapedAt[node]) > since;
      if (!(isDue || this.#aimed.has(node))) continue;
      const matrix = SPARE.copy(matrixOf(node)).scale(STRETCH.fromArray(view.stretch[node]));
      // glTF's lights and cameras keep their own axes.
      if (!("isLight" in object || "isCamera" in object)) matrix.multiply(Y_TO_Z);
      const isShown = view.shown[node] || Boolean(object.userData.isAlwaysThere);
      const cameOrWent = object.visible !== isShown;
      if (matrix.premultiply(Z_TO_Y).equals(object.matrix) && !cameOrWent && since > -Infinity)
        continue;
      object.matrix.copy(matrix);
      object.visible = isShown;
      changes.moved.push(object);
      changes.cameOrWent ||= cameOrWent;
    }
    return changes;
  }
}
