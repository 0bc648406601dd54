// The largest flat and shiny surface, such as a polished floor, gets a mirrored picture of the scene.

import * as THREE from "three";
import { isRigid, isShiny, isShown, ONLY_REFLECTED, trianglesInWorld } from "./meshes.js";

/** @import { PbrMesh } from "./meshes.js" */

const MOST_TRIANGLES = 20_000; // of a mesh that is searched for flat parts
const WIDER = 1.3; // than the view, since a rough surface reflects what is beside it
const MOST_PIXELS = 640; // along the longer side

/** @param {PbrMesh[]} meshes @param {THREE.Vector3} eye @param {number} reach The scene's radius. */
function shiniestPlane(meshes, eye, reach) {
  /** @type {Map<string, { plane: THREE.Plane, area: number }>} */
  const found = new Map();
  for (const mesh of meshes) {
    const { geometry, material } = mesh;
    const isSimple = isRigid(mesh) && (geometry.index?.count ?? 0) < 3 * MOST_TRIANGLES;
    if (!(isSimple && isShown(mesh) && isShiny(material)) || material.transmission) continue;
    for (const triangle of trianglesInWorld(mesh)) {
      if (triangle.getArea() < (reach / 100) ** 2) continue;
      const plane = triangle.getPlane(new THREE.Plane());
      if (plane.distanceToPoint(eye) <= 0) continue;
      const key = `${[...plane.normal, plane.constant / reach].map((n) => Math.round(n * 500))}`;
      const entry = found.get(key) ?? { plane, area: 0 };
      // Metal reflects far more.
      entry.area += Math.min(triangle.getArea(), 2 * reach ** 2) * (1 + 20 * material.metalness);
      found.set(key, entry);
    }
  }
  const [best] = [...found.values()].sort((a, b) => b.area - a.area);
  return best?.area > reach ** 2 / 2 ? best.plane : undefined;
}

/** The camera's image behind the plane. It sees nothing on that side. @param {THREE.Camera} camera @param {THREE.Plane} plane */
function mirrored(camera, plane) {
  const flip = new THREE.Matrix4().makeScale(-1, 1, 1); // which keeps faces' fronts in front
  const [x, y, z] = [0, 1, 2].map((axis) =>
    new THREE.Vector3().setFromMatrixColumn(camera.matrixWorld, axis).reflect(plane.normal),
  );
  const eye = new THREE.Vector3().setFromMatrixPosition(camera.matrixWorld);
  eye.addScaledVector(plane.normal, -2 * plane.distanceToPoint(eye));
  const image = camera.clone();
  image.matrixAutoUpdate = false;
  image.layers.enable(ONLY_REFLECTED);
  image.matrix.makeBasis(x.negate(), y, z).setPosition(eye);
  image.updateMatrixWorld(true);
  const lens = image.projectionMatrix.multiply(flip);
  lens.premultiply(flip).premultiply(new THREE.Matrix4().makeScale(1 / WIDER, 1 / WIDER, 1));
  // Lengyel's oblique near plane.
  const { normal, constant } = plane.clone().applyMatrix4(image.matrixWorldInverse);
  const near = new THREE.Vector4(...normal, constant);
  const corner = new THREE.Vector4(Math.sign(near.x), Math.sign(near.y), 1, 1);
  near.multiplyScalar(2 / near.dot(corner.applyMatrix4(lens.clone().invert())));
  for (const [column, part] of near.toArray().entries()) {
    lens.elements[4 * column + 2] = part - lens.elements[4 * column + 3];
  }
  return image;
}

export class FlatMirror {
  /** @type {THREE.Plane | undefined} */ #plane;
  #target = new THREE.WebGLRenderTarget(1, 1, {
    type: THREE.HalfFloatType,
    generateMipmaps: true,
    minFilter: THREE.LinearMipmapLinearFilter,
  });
  uniforms = {
    mirrorMap: { value: /** @type {THREE.Texture | null} */ (null) },
    mirrorPlane: { value: new THREE.Vector4() },
    mirrorView: { value: new THREE.Matrix4() },
    mirrorState: { value: 0 }, // as shaders/flat_mirror.js names it
  };

  /** @param {PbrMesh[]} meshes @param {THREE.Vector3} eye @param {number} reach */
  choose(meshes, eye, reach) {
    this.#plane = shiniestPlane(meshes, eye, reach);
    if (!this.#plane) return;
    this.uniforms.mirrorPlane.value.set(...this.#plane.normal.toArray(), this.#plane.constant);
    this.#plane.constant -= reach / 1000; // so that it does not hide its own picture
  }

  get exists() {
    return Boolean(this.#plane);
  }

  /** Until the next `draw`. */
  clear() {
    [this.uniforms.mirrorMap.value, this.uniforms.mirrorState.value] = [null, 0];
  }

  /** @param {THREE.WebGLRenderer} renderer @param {THREE.Scene} scene @param {THREE.Camera} camera */
  draw(renderer, scene, camera) {
    const eye = new THREE.Vector3().setFromMatrixPosition(camera.matrixWorld);
    if (!this.#plane || this.#plane.distanceToPoint(eye) <= 0) return;
    const { mirrorMap, mirrorView, mirrorState } = this.uniforms;
    const size = renderer.getDrawingBufferSize(new THREE.Vector2());
    size.multiplyScalar(Math.min(0.7, MOST_PIXELS / Math.max(...size))).ceil();
    this.#target.setSize(size.x, size.y);
    const image = mirrored(camera, this.#plane);
    mirrorView.value.multiplyMatrices(image.projectionMatrix, image.matrixWorldInverse);
    mirrorState.value = 1;
    renderer.setRenderTarget(this.#target);
    renderer.render(scene, image);
    [mirrorMap.value, mirrorState.value] = [this.#target.texture, 2];
  }
}
