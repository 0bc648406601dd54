// Keeps lamps, shadows, bounced light and reflections in step with the scene.

import * as THREE from "three";
import { toScene } from "../axes.js";
import { FlatMirror } from "./flat_mirror.js";
import {
  LampTable,
  lampOfLight,
  lampOfSun,
  lampsOfGlow,
  lampsOfShades,
  sharesOfCircuits,
} from "./lamps.js";
import { dropSpareMaps } from "./materials.js";
import { ballAround, glowOf, hideGlass, isMarked, isShown } from "./meshes.js";
import { Probes } from "./probes.js";
import { SKY_PATCHES } from "./shaders/ambient.js";
import { CUTOUT, declarations, GLASS, LIGHTING, OUTPUT, SAMPLERS } from "./shaders/index.js";
import { Shadows } from "./shadows.js";
import { loadRadiance, skyMesh, viewTable } from "./sky.js";

/**
 * @import { Lamp } from "./lamps.js"
 * @import { PbrMesh } from "./meshes.js"
 */

const RELIGHT_AFTER = 700; // milliseconds between two looks around, while the light keeps changing

/** For a world that does not come from Blender. @param {boolean} hasLamps */
function daylight(hasLamps) {
  const seen = { color: [0.34, 0.48, 0.69] };
  const suns = hasLamps ? [] : [[-0.35, -0.55, 0.76, 1.9, 1.85, 1.75, 0.02]];
  return { seen, reflected: seen, suns, patches: [], even: hasLamps ? 0.3 : 0.5 };
}

export class Lighting {
  #table = new LampTable();
  #shadows = new Shadows();
  #mirror = new FlatMirror();
  /** @type {Lamp[]} */ #lamps = [];
  /** @type {Lamp[]} */ #glowing = [];
  /** @type {THREE.Vector3[]} */ #patches = [];
  /** @type {Map<PbrMesh, THREE.Sphere>} */ #balls = new Map();
  /** @type {THREE.Mesh[]} The sky as it is seen, and as it is reflected. */ #skies = [];
  /** @type {Record<string, THREE.IUniform>} */ #uniforms = {};
  #probes;
  #isArranged = false;
  #isLit = false; // whether the surroundings show the light as it is
  #litAt = -Infinity;
  #renderer;
  #scene;
  #meshes;
  #picture;

  /** @param {THREE.WebGLRenderer} renderer @param {THREE.Scene} scene @param {PbrMesh[]} meshes @param {Picture} picture */
  constructor(renderer, scene, meshes, picture) {
    this.#renderer = renderer;
    this.#scene = scene;
    this.#meshes = meshes;
    this.#picture = picture;
    this.#probes = new Probes(renderer, scene, meshes);
    renderer.domElement.addEventListener("webglcontextrestored", () => {
      [this.#isArranged, this.#isLit, this.#litAt] = [false, false, -Infinity];
    });
  }

  /** @param {THREE.Light[]} lights */
  async load(lights) {
    const [{ settings, files }, renderer] = [this.#picture, this.#renderer];
    const sky = settings.sky ?? daylight(lights.length > 0);
    for (const light of lights) light.layers.disableAll();
    for (const mesh of this.#meshes) {
      const wasInBake = "_lightmap" in mesh.geometry.attributes && !isMarked(mesh, "replaces");
      mesh.userData.isGlowBaked = wasInBake && glowOf(mesh.material) > 0;
    }
    this.#lamps = [...lights.map(lampOfLight), ...sky.suns.map(lampOfSun)];
    this.#lamps.push(...lampsOfShades(this.#meshes, this.#lamps));
    /** @type {number[][]} */
    const patches = settings.light ? [] : sky.patches;
    this.#patches = patches.map(toScene);
    const skyLight = Array.from({ length: SKY_PATCHES }, (_, index) =>
      patches.length
        ? new THREE.Vector3().fromArray(patches[index], 3).multiplyScalar(SKY_PATCHES / 4 / Math.PI)
        : new THREE.Vector3().setScalar(sky.even ?? 0),
    );
    const { size = [0, 0], gridBox = [], gridCounts = [], gridRow = 0 } = settings.light ?? {};
    const { map, range } = await loadRadiance(settings.light, files);
    const values = {
      viewTable: viewTable(files.view),
      exposure: settings.exposure ?? 1,
      pass: 0, // of antialiasing.js
      skyDirections: patches.length ? this.#patches : skyLight,
      skyLight,
      baked: map,
      bakedRange: new THREE.Vector4(range.x, range.y, 1, gridRow),
      circuitCount: settings.light?.circuits.length ?? 0,
      circuitShares: sharesOfCircuits([], []),
      bakedSize: new THREE.Vector2(...size),
      gridLow: new THREE.Vector3(...(gridBox[0] ?? [])),
      gridHigh: new THREE.Vector3(...(gridBox[1] ?? [])),
      gridCounts: new THREE.Vector3(...gridCounts),
    };
    this.#uniforms = {
      ...Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }])),
      ...this.#table.uniforms,
      ...this.#shadows.uniforms,
      ...this.#mirror.uniforms,
      ...this.#probes.uniforms,
      // One shader serves the screen and the textures, and glass draws into one unasked.
      isOnScreen: {
        get value() {
          const target = renderer.getRenderTarget();
          return !target || "isXRRenderTarget" in target;
        },
      },
    };
    const skies = [sky.seen, sky.reflected].map((one) => skyMesh(one, files, this.#uniforms));
    this.#skies = await Promise.all(skies);
    this.#scene.add(this.#skies[0], Object.assign(this.#skies[1], { visible: false }));
  }

  /** Those that all materials share. */
  get uniforms() {
    return this.#uniforms;
  }

  /** Has a material take this light, and not three.js's own. @param {THREE.MeshPhysicalMaterial} material */
  adopt(material) {
    dropSpareMaps(material, this.#renderer.capabilities.maxTextures - SAMPLERS);
    Object.assign(material, { defaultAttributeValues: { _lightmap: [0, 0, 0] } });
    const { translucency } = material.userData;
    if (translucency)
      material.defines = { ...material.defines, TRANSLUCENCY: translucency.toFixed(3) };
    const isBaked = Boolean(this.#picture.settings.light);
    material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, this.#uniforms, this.#probes.uniformsOf(material));
      shader.vertexShader = shader.vertexShader.replace(
        "void main() {",
        "attribute vec3 _lightmap; centroid varying vec3 vBaked; void main() { vBaked = _lightmap;",
      );
      shader.fragmentShader = shader.fragmentShader
        .replace(
          "void main() {",
          `${declarations(isBaked, this.#patches.length > 0, this.#mirror.exists)}\n$&`,
        )
        .replace("#include <alphatest_fragment>", CUTOUT)
        .replace("#include <lights_fragment_maps>", LIGHTING)
        .replace("#include <transmission_fragment>", `$&${GLASS}`)
        .replace("#include <tonemapping_fragment>", OUTPUT);
    };
  }

  /** @param {Iterable<PbrMesh>} meshes That moved, came, went or changed shape. */
  markStale(meshes) {
    const balls = [];
    for (const mesh of this.#isArranged ? meshes : []) {
      const [before, now] = [this.#balls.get(mesh), ballAround(mesh)];
      this.#balls.set(mesh, now);
      balls.push(now, before ?? now);
    }
    this.#shadows.markStale(balls);
  }

  /** After a change of colour, glow or power, or of what is there. */
  relight() {
    this.#isLit = false;
  }

  /** Whether the picture would change if it were drawn again, though the scene has not. */
  get isBehind() {
    return this.#shadows.isBehind || this.#isDue;
  }

  get #isDue() {
    return !this.#isLit && performance.now() - this.#litAt > RELIGHT_AFTER;
  }

  /** Draws the textures that the next picture needs. @param {THREE.Camera} camera */
  prepare(camera) {
    const [renderer, { settings }] = [this.#renderer, this.#picture];
    const [target, isXR, isDue] = [renderer.getRenderTarget(), renderer.xr.enabled, this.#isDue];
    renderer.xr.enabled = false;
    const eye = new THREE.Vector3().setFromMatrixPosition(camera.matrixWorld);
    this.#mirror.clear();
    if (!this.#isArranged) this.#measure(eye);
    const glows = isDue && settings.sky;
    const glowing = glows
      ? lampsOfGlow(this.#meshes, this.#shadows.regions[1].radius)
      : this.#glowing;
    if (glowing.some((lamp) => !this.#glowing.some((old) => old.glowing === lamp.glowing))) {
      [this.#glowing, this.#isArranged] = [glowing, false];
    }
    const lamps = [...this.#lamps, ...this.#glowing];
    for (const lamp of lamps) lamp.update();
    this.#uniforms.circuitShares.value = sharesOfCircuits(lamps, settings.light?.circuits ?? []);
    lamps.sort((a, b) => b.strength - a.strength);
    if (!this.#isArranged) {
      this.#shadows.arrange(lamps, this.#patches);
      renderer.initRenderTarget(this.#shadows.atlas);
    }
    this.#isArranged = true;
    this.#shadows.draw(renderer, this.#scene, this.#meshes, eye);
    if (isDue) this.#lookAround(camera, lamps);
    this.#table.write(lamps);
    if (!renderer.xr.isPresenting) this.#drawMirror(camera); // which would take one for each eye
    renderer.xr.enabled = isXR;
    renderer.setRenderTarget(target);
  }

  /** @param {THREE.Camera} camera */
  #drawMirror(camera) {
    const showGlass = hideGlass(this.#meshes);
    for (const sky of this.#skies) sky.visible = !sky.visible;
    this.#mirror.draw(this.#renderer, this.#scene, camera);
    for (const sky of this.#skies) sky.visible = !sky.visible;
    showGlass();
  }

  /** @param {THREE.Vector3} eye */
  #measure(eye) {
    const [, focus, all] = this.#shadows.regions;
    const box = new THREE.Box3();
    for (const mesh of this.#meshes.filter((found) => !found.userData.isBatch)) {
      this.#balls.set(mesh, ballAround(mesh));
      if (isShown(mesh)) box.expandByObject(mesh);
    }
    (box.isEmpty() ? box.expandByPoint(new THREE.Vector3()) : box).getBoundingSphere(all);
    all.radius = 1.2 * all.radius || 1;
    const given = this.#picture.settings.focus;
    focus.copy(given ? new THREE.Sphere(toScene(given), 1.6 * given[3]) : all);
    if (focus.radius > 0.7 * all.radius) focus.copy(all);
    if (given) this.#mirror.choose(this.#meshes, eye, given[3]);
    else all.radius *= 4; // room for what moves
  }

  /** @param {THREE.Camera} camera @param {Lamp[]} lamps */
  #lookAround(camera, lamps) {
    const [{ settings }, [seen, reflected]] = [this.#picture, this.#skies];
    const [, focus, all] = this.#shadows.regions;
    const probes = this.#probes;
    probes.choosePlace(camera, focus, all, lamps);
    seen.visible = false;
    const glowing = this.#glowing.flatMap((lamp) => lamp.glowing ?? []);
    // A bake has the bounces of all but the lamps that move.
    const bouncing = settings.light ? lamps.filter((lamp) => !lamp.isBaked) : lamps;
    if (settings.sky && (bouncing.length || !settings.light)) {
      const dark = settings.light ? this.#meshes : glowing;
      this.#table.write(bouncing);
      this.#uniforms.bakedRange.value.z = 0;
      probes.bounce(dark.map((mesh) => mesh.material));
      this.#uniforms.bakedRange.value.z = 1;
    }
    this.#table.write(lamps);
    reflected.visible = true;
    probes.reflect(
      Boolean(settings.light),
      glowing.map((mesh) => mesh.material),
    );
    [seen.visible, reflected.visible] = [true, false];
    [this.#isLit, this.#litAt] = [true, performance.now()];
  }
}
