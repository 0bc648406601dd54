// Plays the GLB's animations: the timeline by the run's clock, and clips as the engine has them.

import * as THREE from "three";
import { TICKS_PER_SECOND } from "../../../events.js";

/**
 * @import { GLTFParser } from "three/addons/loaders/GLTFLoader.js"
 * @import { RunView } from "../../../view.js"
 * @import { PbrMesh } from "./meshes.js"
 * @typedef {{ pointer: string, end: number, period?: number, curve: THREE.Interpolant }} Channel
 * @typedef {{ node?: string, clip?: string, channels: Channel[] }} Clip
 * @typedef {{ targets: any[], name: string, copy?: number, first: number[], shown: string }} Slot
 */

/** By the last word of a KHR_animation_pointer: three.js's property. */
const PROPERTIES = /** @type {Record<string, string>} */ ({
  translation: "position",
  rotation: "quaternion",
  baseColorFactor: "color",
  roughnessFactor: "roughness",
  metallicFactor: "metalness",
  emissiveFactor: "emissive",
  emissiveStrength: "emissiveIntensity",
});

/** three.js's loader leaves pointers out, so they are taken before it sees them. @param {GLTFParser} parser */
export function takeAnimations(parser) {
  const { json } = parser;
  [json.pointed, json.animations] = [json.animations ?? [], []];
  // Its own record of which object came from what is lost for meshes that are used twice.
  for (const kind of ["nodes", "materials"]) {
    for (const [index, entry] of json[kind]?.entries() ?? []) {
      const shown = entry.extensions?.KHR_node_visibility?.visible;
      entry.extras = { ...entry.extras, pointer: `/${kind}/${index}`, shown };
    }
  }
  for (const [index, entry] of json.extensions?.KHR_lights_punctual?.lights.entries() ?? []) {
    entry.extras = {
      ...entry.extras,
      lightPointer: `/extensions/KHR_lights_punctual/lights/${index}`,
    };
  }
  return { name: "KHR_animation_pointer" };
}

/** @param {GLTFParser} parser @returns {Promise<Clip[]>} */
export async function loadClips(parser) {
  const numbers = async (/** @type {number} */ index) =>
    Float32Array.from((await parser.getDependency("accessor", index)).array);
  const clips = [];
  for (const { channels: found, samplers, extras } of parser.json.pointed) {
    const channels = [];
    for (const { sampler, target } of found) {
      const { input, output, interpolation, extras: own } = samplers[sampler];
      const { pointer } = target.extensions.KHR_animation_pointer;
      const [times, values] = [await numbers(input), await numbers(output)];
      const smooth = pointer.endsWith("rotation")
        ? THREE.QuaternionLinearInterpolant
        : THREE.LinearInterpolant;
      const Curve = interpolation === "STEP" ? THREE.DiscreteInterpolant : smooth;
      const curve = new Curve(times, values, values.length / times.length);
      channels.push({ pointer, curve, end: times[times.length - 1], ...own });
    }
    clips.push({ ...extras, channels });
  }
  return clips;
}

export class AnimationPlayer {
  /** @type {Map<string, Slot[]>} By pointer: the original's, and one for each of its copies. */
  #slots = new Map();
  /** @type {Map<number, number>} For each node of a copy, the copy's root. */ #copies;
  #clips;

  /** @param {Clip[]} clips @param {THREE.Scene} scene @param {PbrMesh[]} meshes @param {Program} program */
  constructor(clips, scene, meshes, { pools }) {
    this.#clips = clips;
    const copies = Object.values(pools).flat();
    this.#copies = new Map(copies.flatMap(({ nodes }) => nodes.map((node) => [node, nodes[0]])));
    /** @type {Map<string, Set<object>>} */
    const owners = new Map();
    const note = (/** @type {string} */ key, /** @type {object} */ owner) =>
      owners.set(key, (owners.get(key) ?? new Set()).add(owner));
    scene.traverse((object) => {
      const { pointer, lightPointer, shown = object.visible } = object.userData;
      object.visible = shown;
      for (const key of [pointer, lightPointer]) note(key, object);
    });
    for (const { material } of meshes) note(material.userData.pointer, material);
    for (const { pointer } of clips.flatMap((clip) => clip.channels)) {
      const [, owner, last] = /^(.*?\d+).*\/(\w+)$/.exec(pointer) ?? [];
      const found = /** @type {THREE.Mesh[]} */ ([...(owners.get(owner) ?? [])]);
      const all = found.flatMap((one) =>
        one.isMesh || !/weights/.test(pointer) ? one : one.children,
      );
      const name = PROPERTIES[last] ?? last;
      const slots = [...new Set(all.map(({ userData }) => userData.copy))].map((copy) => {
        const targets = all.filter(({ userData }) => userData.copy === copy);
        return { targets, name, copy, first: read(targets[0], name), shown: "" };
      });
      this.#slots.set(pointer, slots);
    }
  }

  /** Returns the objects, lights and materials that changed. @param {RunView} view */
  show(view) {
    const values = this.#values(view);
    /** @type {Set<THREE.Object3D | THREE.Material>} */
    const changed = new Set();
    for (const slot of [...this.#slots.values()].flat()) {
      const value = values.get(slot) ?? slot.first;
      if (slot.shown === `${value}`) continue;
      slot.shown = `${value}`;
      for (const target of slot.targets) changed.add(write(target, slot.name, value));
    }
    return changed;
  }

  /** The timeline's, and over them those of each clip in turn. @param {RunView} view */
  #values(view) {
    /** @type {Map<Slot, number[]>} */
    const values = new Map();
    const now = view.clock / TICKS_PER_SECOND + 1e-6;
    const timeline = this.#clips.find(({ clip }) => !clip);
    for (const { pointer, curve, end, period } of timeline?.channels ?? []) {
      const time = period && now > end ? end - period + ((now - end) % period) : now;
      for (const slot of this.#slots.get(pointer) ?? [])
        values.set(slot, [...curve.evaluate(time)]);
    }
    for (const { action, node, clip, progress } of this.#slots.size ? view.clips : []) {
      const { name } = view.program.nodes[view.program.originals[node] ?? node];
      const found = this.#clips.find((one) => one.clip === clip && one.node === name);
      const [copy, weight] = [this.#copies.get(node), view.clipWeight(action)];
      for (const { pointer, curve, end } of found?.channels ?? []) {
        const slots = this.#slots.get(pointer) ?? [];
        // Copies share their materials.
        const slot = slots.find((one) => one.copy === copy) ?? slots[0];
        if (!slot) continue;
        const value = [...curve.evaluate(end * progress + 1e-6)];
        values.set(slot, faded(slot.name, values.get(slot) ?? slot.first, value, weight));
      }
    }
    return values;
  }
}

/** @param {string} name @param {number[]} from @param {number[]} to @param {number} weight */
function faded(name, from, to, weight) {
  if (weight === 1 || name === "visible") return to;
  if (name !== "quaternion") return to.map((part, i) => from[i] + (part - from[i]) * weight);
  return new THREE.Quaternion(...from).slerp(new THREE.Quaternion(...to), weight).toArray();
}

/** A name that is a number is a shape key's. @param {any} target @param {string} name @returns {number[]} */
function read(target, name) {
  const value = /\d/.test(name) ? target.morphTargetInfluences[name] : target[name];
  return [
    ...(value.toArray?.() ?? [Number(value)]),
    ...(name === "color" && target.isMaterial ? [target.opacity] : []),
  ];
}

/** @param {any} target @param {string} name @param {number[]} value */
function write(target, name, value) {
  if (/\d/.test(name)) target.morphTargetInfluences[name] = value[0];
  else if (value.length > 1) target[name].fromArray(value);
  else target[name] = name === "visible" ? value[0] > 0 : value[0];
  if (name === "color" && target.isMaterial) target.opacity = value[3];
  return target;
}
