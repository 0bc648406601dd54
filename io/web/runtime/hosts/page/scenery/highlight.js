// Lights up what the visitor points at, as Play does: drawn over the picture, in the theme's accent.

import * as THREE from "three";
import { HIGHLIGHTED, isShown } from "./meshes.js";

const SHARE = 0.3;

/** @param {THREE.MeshBasicMaterialParameters} look */
const overlay = (look) =>
  new THREE.MeshBasicMaterial({
    transparent: true,
    depthWrite: false,
    side: THREE.DoubleSide,
    forceSinglePass: true,
    polygonOffset: true,
    polygonOffsetUnits: -4,
    ...look,
  });

export class Highlight {
  /** @type {THREE.Mesh[]} */ #meshes = [];
  #tint = overlay({ opacity: SHARE });
  /** Before the view transform, it only marks alpha for shaders/antialiasing.js. */
  #mark = overlay({
    opacity: 1 + SHARE,
    blending: THREE.CustomBlending,
    blendSrc: THREE.ZeroFactor,
    blendDst: THREE.OneFactor,
    blendSrcAlpha: THREE.OneFactor,
    blendDstAlpha: THREE.ZeroFactor,
  });
  uniforms = { accent: { value: this.#tint.color } };

  /** @param {Vec3} accent */
  constructor(accent) {
    this.#tint.color.fromArray(accent).convertLinearToSRGB();
  }

  /** Returns whether they differ from the last. @param {THREE.Mesh[]} meshes */
  choose(meshes) {
    const before = this.#meshes;
    this.#meshes = [...new Set(meshes)].filter(isShown);
    return before.length !== this.#meshes.length || before.some((m, i) => m !== this.#meshes[i]);
  }

  /**
   * After the scene, whose depth it needs.
   * @param {THREE.WebGLRenderer} renderer @param {THREE.Scene} scene @param {THREE.Camera} camera
   * @param {boolean} isLinear Whether the view transform is still to come.
   */
  draw(renderer, scene, camera, isLinear) {
    const meshes = this.#meshes.filter((mesh) => mesh.layers.test(camera.layers));
    if (!meshes.length) return;
    const [materials, { mask }] = [meshes.map((mesh) => mesh.material), camera.layers];
    for (const mesh of meshes) {
      mesh.material = isLinear ? this.#mark : this.#tint;
      mesh.layers.enable(HIGHLIGHTED);
    }
    camera.layers.set(HIGHLIGHTED);
    renderer.autoClear = false;
    renderer.render(scene, camera);
    renderer.autoClear = true;
    camera.layers.mask = mask;
    for (const [index, mesh] of meshes.entries()) {
      mesh.material = materials[index];
      mesh.layers.disable(HIGHLIGHTED);
    }
  }
}
