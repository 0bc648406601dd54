// Draws meshes that are alike in one call. Each is still there, unseen, to be moved and clicked.

import * as THREE from "three";
import { glowOf, HIGHLIGHTED, isShown } from "./meshes.js";

/** @import { PbrMesh } from "./meshes.js" */

const FEWEST = 4;
const SCALE = new THREE.Vector3();
const NOWHERE = new THREE.Matrix4().makeScale(0, 0, 0);

/** Instances can be neither mirrored nor sheared. @param {THREE.Matrix4} matrix */
function isPlain(matrix) {
  const { x, y, z } = SCALE.setFromMatrixScale(matrix);
  return matrix.determinant() > 0.9999 * x * y * z;
}

/** The highest object that holds nothing else. @param {THREE.Object3D} object @returns {THREE.Object3D} */
const holderOf = (object) =>
  object.parent?.parent && object.parent.children.length === 1 ? holderOf(object.parent) : object;

export class InstanceBatches {
  /** @type {Map<PbrMesh, { batch: THREE.InstancedMesh & PbrMesh, index: number, unseen: PbrMesh["material"] }>} */
  #members = new Map();
  /** @type {Set<THREE.Object3D>} Those that are shown, and hold only a batched mesh. */
  #holders = new Set();

  /** Adds the batches to both. @param {THREE.Scene} scene @param {PbrMesh[]} meshes */
  constructor(scene, meshes) {
    /** @type {Map<string, PbrMesh[]>} */
    const groups = new Map();
    for (const mesh of meshes) {
      const { material, geometry, layers } = mesh;
      const isSpecial =
        mesh.morphTargetInfluences || "isSkinnedMesh" in mesh || "isInstancedMesh" in mesh;
      if (isSpecial || material.transparent || glowOf(material)) continue;
      const key = `${geometry.id} ${material.uuid} ${layers.mask}`;
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(mesh);
    }
    for (const group of [...groups.values()].filter((found) => found.length >= FEWEST)) {
      const [{ geometry, material, layers }] = group;
      const batch = new THREE.InstancedMesh(geometry, material, group.length);
      Object.assign(batch, { frustumCulled: false, userData: { unpickable: true, isBatch: true } });
      batch.layers.mask = layers.mask;
      const unseen = Object.assign(material.clone(), { visible: false });
      for (const [index, mesh] of group.entries())
        this.#members.set(mesh, { batch, index, unseen });
      scene.add(batch);
      meshes.push(batch);
    }
    // A frame has many passes, and three.js would look into each holder for each.
    scene.onBeforeRender = (_renderer, _scene, camera) =>
      this.#showHolders(camera.layers.isEnabled(HIGHLIGHTED));
    scene.onAfterRender = () => this.#showHolders(true);
  }

  /** @param {PbrMesh} mesh After it moved, came or went. */
  update(mesh) {
    const member = this.#members.get(mesh);
    if (!member) return;
    const { batch, index, unseen } = member;
    const isBatched = isPlain(mesh.matrixWorld);
    mesh.material = isBatched ? unseen : batch.material;
    const isDrawn = isBatched && isShown(mesh);
    batch.setMatrixAt(index, isDrawn ? mesh.matrixWorld : NOWHERE);
    batch.instanceMatrix.needsUpdate = true;
    if (isDrawn && !mesh.children.length) this.#holders.add(holderOf(mesh));
    else this.#holders.delete(holderOf(mesh));
  }

  /** @param {boolean} visible */
  #showHolders(visible) {
    for (const holder of this.#holders) holder.visible = visible;
  }
}
