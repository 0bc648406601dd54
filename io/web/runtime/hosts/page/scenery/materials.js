// Readies the loaded materials, and shows `Paint` and `Change` in them as Play does.

import * as THREE from "three";
import { ballAround, CASTS, isMarked, measure, ONLY_REFLECTED } from "./meshes.js";
import { isMirror } from "./probes.js";

/**
 * @import { RunView } from "../../../view.js"
 * @import { PbrMesh } from "./meshes.js"
 */

const MAIN_MAPS = ["map", "normalMap", "roughnessMap", "metalnessMap", "emissiveMap"];

/** @param {PbrMesh} mesh */
function takeOwnMaterial(mesh) {
  if (!mesh.userData.ownsMaterial) mesh.material = mesh.material.clone();
  mesh.userData.ownsMaterial = true;
}

/** @param {PbrMesh[]} meshes In their places. */
export function readyMaterials(meshes) {
  const mirrors = meshes.filter((mesh) => isMirror(mesh.material));
  mirrors.sort((a, b) => ballAround(b).radius - ballAround(a).radius);
  for (const mesh of mirrors.slice(0, 8)) takeOwnMaterial(mesh);
  for (const mesh of meshes) {
    let casts = !isMarked(mesh, "shadowless");
    if (mesh.material.transmission) {
      takeOwnMaterial(mesh);
      const { area, volume } = measure(mesh);
      const scale = new THREE.Vector3().setFromMatrixScale(mesh.matrixWorld);
      // The mean way through a solid. Cycles has a dark shadow under a lump, but not behind a pane.
      const through = (4 * volume) / area || 0;
      const isLump = through > ballAround(mesh).radius / 4;
      // three.js bends a ray once. A round lump bends it again, and so turns the picture over.
      const bending = isLump && !mesh.material.flatShading ? 4 : 1;
      mesh.material.thickness = (through * bending) / Math.max(...scale);
      if (volume) mesh.material.side = THREE.FrontSide;
      casts &&= isLump || isMarked(mesh, "hasCaustics");
    }
    if (isMarked(mesh, "onlyReflected")) mesh.layers.set(ONLY_REFLECTED);
    if (casts) mesh.layers.enable(CASTS);
    for (const map of Object.values(mesh.material)) if (map?.isTexture) map.anisotropy = 4;
    mesh.material.alphaToCoverage = mesh.material.alphaTest > 0; // for smooth edges
    mesh.material.forceSinglePass = !mesh.material.transparent;
  }
}

/** A shader with more textures than the device allows would draw nothing. @param {THREE.MeshPhysicalMaterial} material @param {number} most */
export function dropSpareMaps(material, most) {
  const rank = (/** @type {string} */ name) => (MAIN_MAPS.includes(name) ? 0 : 1);
  const maps = Object.entries(material).flatMap(([name, value]) => (value?.isTexture ? name : []));
  const spare = maps
    .sort((a, b) => rank(a) - rank(b))
    .slice(most - Number(material.transmission > 0));
  for (const name of spare) Object.assign(material, { [name]: null });
}

/**
 * What nodes feed in Blender is multiplied, and all else is replaced.
 * @param {THREE.MeshPhysicalMaterial} material @param {THREE.MeshPhysicalMaterial} plain As it was loaded.
 * @param {Look} look @param {Look} first
 */
function restyle(material, plain, look, first) {
  const { fed = [], glowGain = 1 } = plain.userData;
  const [color, isPainted] = [new THREE.Color(...look.color), `${look.color}` !== `${first.color}`];
  const changed = (/** @type {"glow" | "opacity" | "roughness" | "metallic"} */ name) =>
    look[name] !== first[name];
  const before = [material.map, material.transparent];
  material.color.copy(isPainted ? color : plain.color);
  // Here the texture is a bake of shaders that are mixed by a pattern, and Play paints them all.
  const isCovered =
    isPainted && plain.userData.fed && !fed.includes("color") && !fed.includes("alpha");
  material.map = isCovered ? null : plain.map;
  const lights = (changed("glow") && !plain.emissiveMap) || (isPainted && look.glow > 0);
  material.emissive.copy(lights ? color : plain.emissive);
  material.emissiveIntensity =
    changed("glow") || (lights && !plain.emissiveMap)
      ? look.glow * glowGain
      : plain.emissiveIntensity;
  material.opacity = changed("opacity") ? look.opacity : plain.opacity;
  material.transparent = plain.transparent || material.opacity < 1;
  material.depthWrite = plain.depthWrite && material.opacity > 0.9;
  material.roughness = changed("roughness") ? look.roughness : plain.roughness;
  material.metalness = changed("metallic") ? look.metallic : plain.metalness;
  if (before[0] !== material.map || before[1] !== material.transparent) material.needsUpdate = true;
}

export class LookWriter {
  /** @type {Map<number, { shown?: Look, write: ((look: Look, first: Look) => void)[] }>} */
  #nodes = new Map();

  /** Gives each mesh that logic may restyle a material of its own. @param {RunView} view @param {Map<number, THREE.Object3D>} objects */
  constructor(view, objects) {
    for (const node of Object.keys(view.program.looks).map(Number)) {
      const write = /** @type {((look: Look, first: Look) => void)[]} */ ([]);
      objects.get(node)?.traverse((object) => {
        if (isMarked(object, "scattered") || isMarked(object, "isScreen")) return;
        if (object instanceof THREE.Light) {
          const usual = object instanceof THREE.DirectionalLight ? 1 : 1 / (4 * Math.PI);
          const { tint = [1, 1, 1], perWatt = usual } = object.userData;
          write.push(({ color, power }) => {
            object.color.fromArray(color).multiply(new THREE.Color(...tint));
            object.intensity = power * perWatt;
          });
        } else if (object instanceof THREE.Mesh) {
          const plain = object.material;
          takeOwnMaterial(object);
          const own = object.material;
          write.push((look, first) => restyle(own, plain, look, first));
        }
      });
      this.#nodes.set(node, { write });
    }
  }

  /** Returns whether any changed. @param {RunView} view @param {boolean} always As after an animation has written to materials. */
  show(view, always) {
    let hasChanged = false;
    for (const [node, entry] of this.#nodes) {
      const [look, first] = [view.looks[node], view.program.looks[node]];
      if (look === entry.shown && !(always && look)) continue;
      for (const write of entry.write) write(look ?? first, first);
      [entry.shown, hasChanged] = [look, true];
    }
    return hasChanged;
  }
}
