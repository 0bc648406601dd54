// Cube maps of the scene itself: a tiny one for bounced light, and larger ones for reflections.

import * as THREE from "three";
import { LampKind } from "./lamps.js";
import { ballAround, hideGlass, isRigid, isShiny, isShown, ONLY_REFLECTED } from "./meshes.js";
import { RoomBox } from "./rooms.js";
import { NUDGE } from "./shaders/shadows.js";

/**
 * @import { Lamp } from "./lamps.js"
 * @import { PbrMesh } from "./meshes.js"
 */

const NO_ROOM = new RoomBox(new THREE.Vector3(), []);
const BOUNCES = 4;
const MOST_MIRRORS = 3; // that get a view of their own

/** @param {number} size */
const cube = (size) =>
  new THREE.WebGLCubeRenderTarget(size, {
    type: THREE.HalfFloatType,
    generateMipmaps: true,
    minFilter: THREE.LinearMipmapLinearFilter,
  });

/** @param {THREE.MeshPhysicalMaterial} material */
export const isMirror = (material) => material.metalness > 0.5 && material.roughness < 0.4;

/** Returns a function that gives them their glow back. @param {THREE.MeshPhysicalMaterial[]} materials */
function darken(materials) {
  const glows = new Map(materials.map((material) => [material, material.emissiveIntensity]));
  for (const material of materials) material.emissiveIntensity = 0;
  return () => {
    for (const [material, glow] of glows) material.emissiveIntensity = glow;
  };
}

export class Probes {
  #bounces = [cube(32), cube(32)];
  /** @type {THREE.WebGLCubeRenderTarget[]} */ #general = [];
  /** @type {Map<THREE.Material, THREE.WebGLCubeRenderTarget>} */ #own = new Map();
  /** @type {THREE.WebGLCubeRenderTarget | undefined} */ #drawing;
  /** @type {THREE.Vector3 | undefined} */ #place;
  #clip = [0.01, 1];
  uniforms = {
    bounced: { value: /** @type {THREE.Texture | null} */ (null) },
    isBouncing: { value: false },
  };
  #renderer;
  #scene;
  #meshes;

  /** @param {THREE.WebGLRenderer} renderer @param {THREE.Scene} scene @param {PbrMesh[]} meshes */
  constructor(renderer, scene, meshes) {
    this.#renderer = renderer;
    this.#scene = scene;
    this.#meshes = meshes;
  }

  /** @param {THREE.Material} material */
  uniformsOf(material) {
    const target = () => {
      const own = this.#own.get(material);
      return own && own !== this.#drawing
        ? own
        : this.#general.find((one) => one !== this.#drawing);
    };
    return {
      reflections: {
        get value() {
          return target()?.texture ?? null;
        },
      },
      room: {
        get value() {
          return target()?.texture.userData.room ?? NO_ROOM;
        },
      },
      reflectsGlow: {
        get value() {
          return target()?.texture.userData.hasGlow ?? false;
        },
      },
      reflectionSize: {
        get value() {
          return target()?.width ?? 0;
        },
      },
    };
  }

  /**
   * Chooses a place in the open, between the first view and what it looks at. It keeps away from
   * lamps, since a shade's bright inside would fill its picture, and so light the whole scene.
   * @param {THREE.Camera} camera @param {THREE.Sphere} focus @param {THREE.Sphere} all
   * @param {Lamp[]} lamps
   */
  choosePlace(camera, focus, all, lamps) {
    if (this.#place) return;
    const eye = new THREE.Vector3().setFromMatrixPosition(camera.matrixWorld);
    const caster = new THREE.Raycaster(eye, camera.getWorldDirection(new THREE.Vector3()));
    const meshes = this.#meshes.filter((mesh) => isShown(mesh) && !("isInstancedMesh" in mesh));
    const [hit] = caster.intersectObjects(meshes, false);
    const away = hit?.distance ?? eye.distanceTo(focus.center);
    const best = Math.max(away / 2, away - 0.6 * focus.radius);
    const bulbs = lamps
      .filter((lamp) => lamp.kind !== LampKind.SUN)
      .map((lamp) => new THREE.Vector3().setFromMatrixPosition(lamp.frame));
    const clearance = (/** @type {THREE.Vector3} */ place) =>
      Math.min(0.35 * focus.radius, ...bulbs.map((bulb) => bulb.distanceTo(place)));
    [this.#place] = [1, 0.8, 0.6, 0.4, 0.2]
      .map((share) => caster.ray.at(share * best, new THREE.Vector3()))
      .sort((a, b) => clearance(b) - clearance(a));
    this.#clip = [focus.radius / 200, 2 * all.radius + this.#place.distanceTo(all.center)];
  }

  /** Alpha is 1 where there is a thing. @param {THREE.MeshPhysicalMaterial[]} dark Their glow is counted elsewhere. */
  bounce(dark) {
    const relight = darken(dark);
    const [general, own] = [this.#general, this.#own];
    [this.#general, this.#own, this.uniforms.bounced.value] = [[], new Map(), null];
    for (let count = 0; count < BOUNCES; count++) {
      this.uniforms.bounced.value = this.#draw(this.#bounces[count % 2]).texture;
    }
    [this.#general, this.#own] = [general, own];
    relight();
  }

  /**
   * @param {boolean} always Though nothing shines.
   * @param {THREE.MeshPhysicalMaterial[]} lit Those whose glow lamps stand for, except in a mirror.
   */
  reflect(always, lit) {
    const shown = this.#meshes.filter((mesh) => isShown(mesh) && mesh.material.visible);
    if (!(always || shown.some((mesh) => isShiny(mesh.material)))) return;
    if (!this.#general.length) this.#general = [cube(128)];
    const relight = darken(lit);
    this.#draw(this.#general[0]);
    relight();
    const mirrors = shown
      .filter((mesh) => isMirror(mesh.material) && !("isInstancedMesh" in mesh))
      .map((mesh) => ({ mesh, ball: ballAround(mesh) }))
      .filter(
        ({ mesh, ball }) =>
          mesh.userData.ownsMaterial && this.#place && !ball.containsPoint(this.#place),
      )
      .sort((a, b) => b.ball.radius - a.ball.radius);
    for (const { mesh, ball } of mirrors.slice(0, MOST_MIRRORS)) {
      const target =
        this.#own.get(mesh.material) ?? cube(mesh.material.roughness < 0.15 ? 256 : 64);
      target.texture.userData.hasGlow = true;
      mesh.visible = false;
      this.#own.set(mesh.material, this.#draw(target, ball.center));
      mesh.visible = true;
    }
  }

  /** @param {THREE.WebGLCubeRenderTarget} target */
  #draw(target, place = this.#place) {
    const camera = new THREE.CubeCamera(this.#clip[0], this.#clip[1], target);
    camera.layers.enable(ONLY_REFLECTED);
    if (place) camera.position.fromArray(NUDGE).multiplyScalar(this.#clip[0]).add(place);
    const showGlass = hideGlass(this.#meshes);
    this.#drawing = target;
    this.uniforms.isBouncing.value = this.#bounces.includes(target);
    const { userData } = target.texture;
    if (!this.#bounces.includes(target) && !userData.room?.place.equals(camera.position)) {
      const walls = this.#meshes.filter((mesh) => isShown(mesh) && isRigid(mesh));
      userData.room = new RoomBox(camera.position, walls);
    }
    this.#renderer.setClearColor(0, 0);
    camera.update(this.#renderer, this.#scene);
    this.#drawing = undefined;
    this.uniforms.isBouncing.value = false;
    showGlass();
    return target;
  }
}
