// What is seen behind everything.

import * as THREE from "three";
import { VIEW } from "./shaders/view.js";

/**
 * A plain colour, or one of the picture's files with the numbers that decode it.
 * @typedef {{ color?: number[], file?: string, unit?: number, stops?: number }} Radiance
 */

/** One triangle that covers the screen. */
const vertexShader = /* glsl */ `
varying vec3 vDirection;
void main() {
  gl_Position = vec4(position.xy, 1.0, 1.0);
  vec2 aside = (position.xy + projectionMatrix[2].xy) / vec2(projectionMatrix[0].x, projectionMatrix[1].y);
  vDirection = vec3(projectionMatrix[3].w == 1.0 ? vec2(0.0) : aside, -1.0) * mat3(viewMatrix);
}`;

const fragmentShader = /* glsl */ `
${VIEW}
uniform sampler2D map;
uniform vec2 range;
uniform vec3 color;
varying vec3 vDirection;
void main() {
  vec3 way = normalize(vDirection);
  vec2 place = vec2(atan(-way.z, way.x) / 6.2831853, asin(way.y) / 3.14159265) + 0.5;
  gl_FragColor = vec4(displayed(color + decoded(textureLod(map, place, 0.0).rgb, range)), 1.0);
}`;

/** @param {Radiance | undefined} radiance @param {Files} files */
export async function loadRadiance(radiance, files) {
  /** @type {THREE.Texture | null} */
  let map = null;
  if (radiance?.file) {
    const url = URL.createObjectURL(new Blob([files[radiance.file]], { type: "image/webp" }));
    map = await new THREE.TextureLoader().loadAsync(url);
    URL.revokeObjectURL(url);
    Object.assign(map, { generateMipmaps: false, minFilter: THREE.LinearFilter });
  }
  const range = new THREE.Vector2(radiance?.unit ?? 0, radiance?.stops ?? 0);
  return { map, range, color: new THREE.Vector3().fromArray(radiance?.color ?? [0, 0, 0]) };
}

/** @param {Radiance} radiance @param {Files} files @param {Record<string, THREE.IUniform>} shared */
export async function skyMesh(radiance, files, shared) {
  const { map, range, color } = await loadRadiance(radiance, files);
  if (map) map.wrapS = THREE.RepeatWrapping;
  const own = { map: { value: map }, range: { value: range }, color: { value: color } };
  const uniforms = { ...shared, ...own };
  const corners = new THREE.Float32BufferAttribute([-1, -1, 0, 3, -1, 0, -1, 3, 0], 3);
  const mesh = new THREE.Mesh(
    new THREE.BufferGeometry().setAttribute("position", corners),
    new THREE.ShaderMaterial({ vertexShader, fragmentShader, uniforms, depthWrite: false }),
  );
  mesh.userData.unpickable = true;
  return Object.assign(mesh, { frustumCulled: false, renderOrder: 1 }); // where nothing else is
}

/** Blender's table, or else its Standard transform. @param {Uint8Array | undefined} file */
export function viewTable(file) {
  const size = 33;
  const levels = Array.from({ length: size }, (_, step) => {
    const light = step && Math.min(2 ** (step / 2 - 12), 1);
    return Math.round(255 * new THREE.Color(light, 0, 0).convertLinearToSRGB().r);
  });
  const standard = (/** @type {unknown} */ _, /** @type {number} */ index) =>
    levels[Math.floor(index / 4 / size ** (index % 4)) % size];
  const bytes = file ?? Uint8Array.from({ length: 4 * size ** 3 }, standard);
  const filters = { minFilter: THREE.LinearFilter, magFilter: THREE.LinearFilter };
  const table = new THREE.Data3DTexture(bytes, size, size, size);
  return Object.assign(table, filters, { needsUpdate: true });
}
