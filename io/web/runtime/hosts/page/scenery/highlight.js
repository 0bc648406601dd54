// Lights up what the visitor points at, as Play does: drawn over the picture, in the theme's accent.

import * as THREE from "three";
import { isShown } from "./meshes.js";

export class Highlight {
  /** @type {THREE.Mesh[]} */ #meshes = [];
  #material = new THREE.MeshBasicMaterial({
    transparent: true,
    opacity: 0.3,
    depthWrite: false,
    side: THREE.DoubleSide,
    forceSinglePass: true,
    polygonOffset: true,
    polygonOffsetUnits: -4,
  });

  /** @param {Vec3} accent */
  constructor(accent) {
    this.#material.color.fromArray(accent).convertLinearToSRGB();
  }

  /** Returns whether they differ from the last. @param {THREE.Mesh[]} meshes */
  choose(meshes) {
    const before = this.#meshes;
    this.#meshes = meshes.filter(isShown);
    return before.length !== this.#meshes.length || before.some((m, i) => m !== this.#meshes[i]);
  }

  /** After the scene, whose depth it needs. @param {THREE.WebGLRenderer} renderer @param {THREE.Camera} camera */
  draw(renderer, camera) {
    renderer.autoClear = false;
    for (const mesh of this.#meshes) {
      const { material } = mesh;
      renderer.render(Object.assign(mesh, { material: this.#material }), camera);
      mesh.material = material;
    }
    renderer.autoClear = true;
  }
}
