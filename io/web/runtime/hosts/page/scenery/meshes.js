// What lighting needs to know of a mesh.

import * as THREE from "three";

/** @typedef {THREE.Mesh<THREE.BufferGeometry, THREE.MeshPhysicalMaterial>} PbrMesh */

// Layers. three.js keeps 1 and 2 for a headset's eyes.
export const CASTS = 3; // shadows
export const ONLY_REFLECTED = 4; // which Blender's camera does not see either
export const HIGHLIGHTED = 5;

/** @param {THREE.Object3D | null} object @returns {boolean} */
export const isShown = (object) => !object || (object.visible && isShown(object.parent));

/** A mark of its glTF node, which is its parent where that has many materials. @param {THREE.Object3D} mesh @param {string} name */
export const markOf = (mesh, name) => mesh.userData[name] ?? mesh.parent?.userData[name];

/** @param {THREE.Object3D} mesh @param {string} name */
export const isMarked = (mesh, name) => Boolean(markOf(mesh, name));

/** @param {THREE.MeshPhysicalMaterial} material */
export const glowOf = (material) => Math.max(...material.emissive) * material.emissiveIntensity;

/** Neither skinned nor many copies. @param {THREE.Mesh} mesh */
export const isRigid = (mesh) => !("isInstancedMesh" in mesh || "isSkinnedMesh" in mesh);

/** In the world. @param {THREE.Mesh} mesh */
export function ballAround(mesh) {
  const holder = /** @type {THREE.BufferGeometry} */ (
    "boundingSphere" in mesh ? mesh : mesh.geometry
  );
  if (!holder.boundingSphere) holder.computeBoundingSphere();
  const ball = /** @type {THREE.Sphere} */ (holder.boundingSphere);
  return ball.clone().applyMatrix4(mesh.matrixWorld);
}

/** Each is the same object, with other corners. @param {THREE.Mesh} mesh */
export function* trianglesInWorld({ geometry: { index, attributes }, matrixWorld }) {
  const triangle = new THREE.Triangle();
  const { a, b, c } = triangle;
  const points = matrixWorld.determinant() < 0 ? [a, c, b] : [a, b, c];
  for (let corner = 0; corner < (index ?? attributes.position).count; corner += 3) {
    for (const [step, point] of points.entries()) {
      const vertex = index ? index.getX(corner + step) : corner + step;
      point.fromBufferAttribute(attributes.position, vertex).applyMatrix4(matrixWorld);
    }
    yield triangle;
  }
}

/** Its area in the world, and its volume if it is closed. @param {THREE.Mesh} mesh */
export function measure(mesh) {
  const [facing, middle] = [new THREE.Vector3(), ballAround(mesh).center];
  let [area, volume] = [0, 0];
  for (const { a, b, c } of trianglesInWorld(mesh)) {
    const across = b.sub(a).cross(c.sub(a));
    area += across.length() / 2;
    volume += across.dot(a.sub(middle)) / 6;
    facing.addScaledVector(across, 0.5);
  }
  return { area, volume: facing.length() < area / 20 ? Math.abs(volume) : 0 };
}

/** @param {THREE.MeshPhysicalMaterial} material */
export const isShiny = (material) =>
  material.roughness < 0.5 || material.roughnessMap || material.clearcoat;

/** Returns a function that shows them again. Glass has the whole scene drawn once more. @param {PbrMesh[]} meshes */
export function hideGlass(meshes) {
  const glass = meshes.filter((mesh) => mesh.visible && mesh.material.transmission);
  for (const mesh of glass) mesh.visible = false;
  return () => {
    for (const mesh of glass) mesh.visible = true;
  };
}
