// What lighting needs to know of a mesh.

import * as THREE from "three";

/** @typedef {THREE.Mesh<THREE.BufferGeometry, THREE.MeshPhysicalMaterial>} PbrMesh */

/** @param {THREE.Object3D | null} object @returns {boolean} */
export const isShown = (object) => !object || (object.visible && isShown(object.parent));

/** A mark of its glTF node, which is its parent where that has many materials. @param {THREE.Object3D} mesh @param {string} name */
export const isMarked = (mesh, name) => Boolean(mesh.userData[name] ?? mesh.parent?.userData[name]);

/** In the world. @param {THREE.Mesh} mesh */
export function ballAround(mesh) {
  const holder = /** @type {THREE.BufferGeometry} */ (
    "boundingSphere" in mesh ? mesh : mesh.geometry
  );
  if (!holder.boundingSphere) holder.computeBoundingSphere();
  const ball = /** @type {THREE.Sphere} */ (holder.boundingSphere);
  return ball.clone().applyMatrix4(mesh.matrixWorld);
}

/** Its area in the world, and its volume if it is closed. @param {THREE.Mesh} mesh */
export function measure({ geometry, matrixWorld }) {
  const { index, attributes } = geometry;
  const [a, b, c, facing] = Array.from({ length: 4 }, () => new THREE.Vector3());
  const linear = new THREE.Matrix3().setFromMatrix4(matrixWorld);
  let [area, volume] = [0, 0];
  for (let corner = 0; corner < (index ?? attributes.position).count; corner += 3) {
    for (const [step, point] of [a, b, c].entries()) {
      const vertex = index ? index.getX(corner + step) : corner + step;
      point.fromBufferAttribute(attributes.position, vertex).applyMatrix3(linear);
    }
    b.sub(a).cross(c.sub(a));
    [area, volume] = [area + b.length() / 2, volume + b.dot(a) / 6];
    facing.addScaledVector(b, 0.5);
  }
  return { area, volume: facing.length() < area / 20 ? Math.abs(volume) : 0 };
}
