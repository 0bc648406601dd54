// Meshes for the things that are only solid. They are never drawn, but rays meet them.

import * as THREE from "three";
import * as m from "../../space/matrices.js";
import * as v from "../../space/vectors.js";
import { sceneMatrix } from "./axes.js";

/** @import { RunView } from "../../view.js" */

const BOTH_SIDES = new THREE.MeshBasicMaterial({ side: THREE.DoubleSide });

/** With z up. @param {RunView} view @param {number} node */
function geometryOf(view, node) {
  const shape = view.shape(node);
  const upright = Math.PI / 2;
  switch (shape?.figure) {
    case "Box":
      return new THREE.BoxGeometry(...shape.size);
    case "Plane":
      return new THREE.PlaneGeometry(shape.width, shape.width);
    case "Sphere":
      return new THREE.SphereGeometry(shape.radius);
    case "Cylinder":
      return new THREE.CylinderGeometry(shape.radius, shape.radius, shape.height).rotateX(upright);
    case "Cone":
      return new THREE.ConeGeometry(shape.radius, shape.height).rotateX(upright);
    case "Capsule":
      return new THREE.CapsuleGeometry(shape.radius, shape.height, 8, 16).rotateX(upright);
  }
  const surface = view.surface(node);
  if (!surface) return undefined;
  return new THREE.BufferGeometry()
    .setAttribute("position", new THREE.Float32BufferAttribute(surface.points, 3))
    .setIndex(new THREE.Uint32BufferAttribute(surface.triangles, 1));
}

export class Unseen {
  /** @type {Map<number, THREE.Mesh>} */ #meshes = new Map();

  /** @param {RunView} view */
  constructor(view) {
    const { nodes, avatar } = view.program;
    for (const [node, { role }] of nodes.slice(0, avatar).entries()) {
      const geometry = role === "collider" && geometryOf(view, node);
      if (geometry) this.#meshes.set(node, new THREE.Mesh(geometry, BOTH_SIDES));
    }
  }

  /** Those that are not hidden, each where it is now and with its node. @param {RunView} view */
  placed(view) {
    const shown = [...this.#meshes].filter(([node]) => view.shown[node]);
    return shown.map(([node, mesh]) => {
      const stretch = m.compose(v.ZERO, v.NO_TURN, view.stretch[node]);
      mesh.matrixWorld.copy(sceneMatrix(m.product(view.world[node], stretch)));
      return { mesh, node };
    });
  }
}
