// The scene's lights, the suns of its sky and its glowing meshes, as one kind of lamp.

import * as THREE from "three";
import { toScene } from "../axes.js";
import { ballAround, glowOf, isRigid, isShown, measure, trianglesInWorld } from "./meshes.js";
import { MOST_CIRCUITS } from "./shaders/ambient.js";

/** @import { PbrMesh } from "./meshes.js" */

export const LampKind = { SUN: 0, BALL: 1, PANEL: 2, TWO_SIDED: 3 }; // as in shaders/shadows.js
const MOST_LAMPS = 32; // as in io/web/omissions.py
const MOST_GLOWING = 6;
const LARGEST_SHADE = 1; // metres from its middle
const DRUM = 4 / Math.PI; // how much brighter it is from the side than a ball of the same power
const ROW = 28; // numbers

/** The axes that shaders/shadows.js's `axesAround` gives. @param {THREE.Vector3} z */
export function axesAround(z) {
  const x = new THREE.Vector3(0.28, 0, 0.96).cross(z).normalize();
  return new THREE.Matrix4().makeBasis(x, z.clone().cross(x), z);
}

/** It shines along its negative z. */
export class Lamp {
  kind = LampKind.BALL;
  frame = new THREE.Matrix4();
  light = new THREE.Color(0); // straight ahead, a metre away
  radius = 0; // of a sun: a metre away
  halfSize = [0, 0];
  cone = [-3, -2]; // the cosines at which its light begins and is full
  spread = Math.PI;
  hasShadow = true;
  /** @type {number | undefined} The layer of the baked light that has its bounces: 0, or its circuit's. */
  layer;
  /** @type {PbrMesh | undefined} The mesh that it stands for. */
  glowing;
  /** Its place in the atlas: x, y, size, the number of faces; near, far, and half its view's slope. */
  shadow = [0, 0, 0, 0, 0, 0, 0];
  /** Brings it up to date with what it stands for. */
  update = () => {};

  get isBaked() {
    return this.layer !== undefined;
  }

  get strength() {
    return Math.max(...this.light) * (this.kind === LampKind.SUN ? 1e9 : 1);
  }

  row() {
    const { elements: m } = this.frame;
    return [
      [m[12], m[13], m[14], this.kind, ...this.light, this.radius],
      [m[0], m[1], m[2], this.halfSize[0], m[4], m[5], m[6], this.halfSize[1]],
      [...this.cone, this.glowing ? 1 + Number(this.isBaked) : 0, this.spread, ...this.shadow, 0],
    ].flat();
  }

  /** Returns the scale that it took out. @param {THREE.Matrix4} matrix */
  place(matrix) {
    const [position, turn, scale] = [
      new THREE.Vector3(),
      new THREE.Quaternion(),
      new THREE.Vector3(),
    ];
    matrix.decompose(position, turn, scale);
    this.frame.makeRotationFromQuaternion(turn.normalize()).setPosition(position);
    return scale;
  }

  /** @param {number} width @param {number} height */
  resize(width, height) {
    this.halfSize = [width, height].map((side) => Math.max(Math.abs(side) / 2, 1e-3));
    this.radius = Math.sqrt((4 * this.halfSize[0] * this.halfSize[1]) / Math.PI);
  }
}

/** @param {THREE.Light} light With the `extras` of scene/publishing/shading/lights.py, if it is Blender's. */
export function lampOfLight(light) {
  const { area, angle = 0.02, radius = 0, spread, shadowless, layer, copy } = light.userData;
  const lamp = Object.assign(new Lamp(), {
    hasShadow: !shadowless,
    layer: copy === undefined ? layer : undefined, // one that is spawned is elsewhere
    radius,
  });
  if (area) Object.assign(lamp, { kind: LampKind.PANEL, spread });
  else if (light instanceof THREE.DirectionalLight) {
    Object.assign(lamp, { kind: LampKind.SUN, radius: Math.tan(Math.min(angle, 2) / 2) });
  } else if (light instanceof THREE.SpotLight) {
    lamp.cone = [Math.cos(light.angle), Math.cos(light.angle * (1 - light.penumbra)) + 1e-5];
  }
  lamp.update = () => {
    const { x, y } = lamp.place(light.matrixWorld);
    if (area) lamp.resize(area[0] * x, area[1] * y);
    lamp.light.copy(light.color).multiplyScalar(isShown(light) ? Math.max(light.intensity, 0) : 0);
  };
  return lamp;
}

/** @param {number[]} sun The way to it with z up, its light, and its angle across. */
export function lampOfSun([x, y, z, red, green, blue, angle]) {
  const frame = axesAround(toScene([x, y, z]).normalize());
  const light = new THREE.Color(red, green, blue);
  const radius = Math.tan(angle / 2);
  return Object.assign(new Lamp(), { kind: LampKind.SUN, frame, light, radius, layer: 0 });
}

/** A flat mesh is a panel, a long one two panels crosswise, and any other a ball. @param {PbrMesh} mesh */
function lampsOfMesh(mesh) {
  const box = /** @type {THREE.Box3} */ (mesh.geometry.boundingBox);
  const scale = new THREE.Vector3().setFromMatrixScale(mesh.matrixWorld);
  const sides = box.getSize(new THREE.Vector3()).multiply(scale).toArray();
  const [thin, narrow, long] = [0, 1, 2].sort((a, b) => sides[a] - sides[b]);
  const { area, volume } = measure(mesh);
  const isFlat = sides[thin] < sides[narrow] / 3;
  const isRod = !isFlat && sides[long] > 5 * sides[narrow];
  const outline = isFlat
    ? Math.min(area / (volume ? 2 : 1), sides[long] * sides[narrow])
    : area / 4;
  return (isRod ? [narrow, thin] : [narrow]).map((across) => {
    const lamp = Object.assign(new Lamp(), {
      glowing: mesh,
      layer: mesh.userData.isGlowBaked ? 0 : undefined,
      kind: isFlat || isRod ? LampKind.TWO_SIDED : LampKind.BALL,
    });
    const [x, y] = [long, across].map((axis) => new THREE.Vector3().setComponent(axis, 1));
    const own = new THREE.Matrix4().makeBasis(x, y, x.clone().cross(y));
    own.setPosition(box.getCenter(new THREE.Vector3()));
    lamp.resize(sides[long], sides[across]);
    lamp.update = () => {
      const { emissive, emissiveIntensity } = mesh.material;
      lamp.place(mesh.matrixWorld.clone().multiply(own));
      lamp.light.copy(emissive).multiplyScalar(isShown(mesh) ? emissiveIntensity * outline : 0);
    };
    return lamp;
  });
}

/** A translucent mesh round a lamp gives off, as a ball, what it catches. @param {PbrMesh} mesh @param {Lamp} bulb */
function lampOfShade(mesh, bulb) {
  const [from, way] = [new THREE.Vector3().setFromMatrixPosition(bulb.frame), new THREE.Vector3()];
  let caught = 0; // of all directions
  for (const { a, b, c } of trianglesInWorld(mesh)) {
    for (const corner of [a, b, c]) corner.sub(from).normalize();
    const volume = Math.abs(way.crossVectors(b, c).dot(a));
    caught += Math.atan2(volume, 1 + a.dot(b) + b.dot(c) + c.dot(a)) / (2 * Math.PI);
  }
  caught = Math.min(caught, 1);
  const layer = "_lightmap" in mesh.geometry.attributes ? bulb.layer : undefined;
  const lamp = Object.assign(new Lamp(), { glowing: mesh, layer });
  lamp.update = () => {
    const [{ color, userData }, { center, radius }] = [mesh.material, ballAround(mesh)];
    // What is reflected inside gets further chances to pass.
    const passed = color.toArray().map((part) => {
      const kept = part * (1 - userData.translucency) * caught;
      return isShown(mesh) ? (caught * part * userData.translucency) / (1 - kept) : 0;
    });
    lamp.frame.setPosition(center);
    lamp.radius = radius / 2;
    lamp.light.fromArray(passed).multiply(bulb.light).multiplyScalar(DRUM);
  };
  return lamp;
}

/** @param {PbrMesh[]} meshes @param {Lamp[]} lamps */
export function lampsOfShades(meshes, lamps) {
  const bulbs = lamps.filter(({ kind, cone }) => kind === LampKind.BALL && cone[0] < -1);
  for (const bulb of bulbs) bulb.update();
  const shades = meshes.filter((mesh) => isRigid(mesh) && mesh.material.userData.translucency);
  return shades.flatMap((mesh) => {
    const ball = ballAround(mesh);
    const isInside = (/** @type {Lamp} */ { frame }) =>
      ball.containsPoint(new THREE.Vector3().setFromMatrixPosition(frame));
    const inside = ball.radius < LARGEST_SHADE ? bulbs.filter(isInside) : [];
    return inside.map((bulb) => lampOfShade(mesh, bulb));
  });
}

/** The brightest of the meshes that glow evenly. @param {PbrMesh[]} meshes @param {number} reach The scene's radius. */
export function lampsOfGlow(meshes, reach) {
  const lamps = meshes
    .filter((mesh) => isRigid(mesh) && isShown(mesh))
    .filter(({ material }) => glowOf(material) > 0.5 && !material.emissiveMap)
    .flatMap(lampsOfMesh);
  for (const lamp of lamps) lamp.update();
  return lamps
    .filter(
      (lamp) =>
        lamp.strength > 0.01 * reach ** 2 &&
        (lamp.kind !== LampKind.BALL || lamp.radius < reach / 2),
    )
    .sort((a, b) => b.strength - a.strength)
    .slice(0, MOST_GLOWING);
}

/**
 * How much of each circuit's baked light there is now.
 * @param {Lamp[]} lamps @param {number[][]} circuits What the lamps of each gave when it was baked.
 */
export function sharesOfCircuits(lamps, circuits) {
  return Array.from({ length: MOST_CIRCUITS }, (_, index) => {
    const own = lamps.filter((lamp) => lamp.layer === index + 1 && !lamp.glowing);
    const now = own.reduce((sum, lamp) => sum.add(lamp.light), new THREE.Color(0)).toArray();
    return now.map((part, channel) => part / (circuits[index]?.[channel] || Infinity));
  }).flat();
}

/** The lamps as rows of a texture, so that none that comes or goes needs a new shader. */
export class LampTable {
  #numbers = new Float32Array(ROW * MOST_LAMPS);
  #texture = new THREE.DataTexture(
    this.#numbers,
    ROW / 4,
    MOST_LAMPS,
    THREE.RGBAFormat,
    THREE.FloatType,
  );
  uniforms = { lamps: { value: this.#texture }, lampCount: { value: 0 } };

  /** @param {Lamp[]} lamps The brightest first. */
  write(lamps) {
    const lit = lamps.filter((lamp) => lamp.strength > 0).slice(0, MOST_LAMPS);
    this.#numbers.set(lit.flatMap((lamp) => lamp.row()));
    this.uniforms.lampCount.value = lit.length;
    this.#texture.needsUpdate = true;
  }
}
