// Draws meshes that are alike in one call. Each is still there, unseen, to be moved and clicked.

import * as THREE from "three";
import { glowOf, isShown } from "./meshes.js";

/** @import { PbrMesh } from "./meshes.js" */

const FEWEST = 4;
const NOWHERE = new THREE.Matrix4().makeScale(0, 0, 0);

/** Instances can be neither mirrored nor sheared. @param {THREE.Matrix4} matrix */
function isPlain(matrix) {
  const [x, y, z] = [0, 1, 2].map((i) =>
    new THREE.Vector3().setFromMatrixColumn(matrix, i).normalize(),
  );
  return x.cross(y).dot(z) > 0.9999;
}

export class InstanceBatches {
  /** @type {Map<PbrMesh, { batch: THREE.InstancedMesh & PbrMesh, index: number, unseen: PbrMesh["material"] }>} */
  #members = new Map();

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
  }

  /** @param {PbrMesh} mesh After it moved, came or went. */
  update(mesh) {
    const member = this.#members.get(mesh);
    if (!member) return;
    const { batch, index, unseen } = member;
    const isBatched = isPlain(mesh.matrixWorld);
    mesh.material = isBatched ? unseen : batch.material;
    batch.setMatrixAt(index, isBatched && isShown(mesh) ? mesh.matrixWorld : NOWHERE);
    batch.instanceMatrix.needsUpdate = true;
  }
}
