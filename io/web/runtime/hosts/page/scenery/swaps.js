// Shows `Dress`, `Write` and films. An object has a mesh for each thing that it may wear or say, and
// this decides which of them are seen.

import { addScreens } from "./films.js";
import { Typesetter } from "./letters.js";
import { isMarked, markOf } from "./meshes.js";

/**
 * @import * as THREE from "three"
 * @import { RunView } from "../../../view.js"
 * @import { Film } from "./films.js"
 * @import { PbrMesh } from "./meshes.js"
 */

/** The name of the material that a mesh had at first. @param {PbrMesh} mesh @returns {string} */
const ownOf = (mesh) => markOf(mesh, "replaces") ?? mesh.material.name;

/** @type {Map<string, Typesetter>} Copies and outfits share one. */
const typesetters = new Map();

/** @param {PbrMesh} mesh */
function typesetterOf(mesh) {
  const [grid, layout] = [mesh.geometry, markOf(mesh, "letters")];
  const key = JSON.stringify([grid.id, layout]);
  const typesetter = typesetters.get(key) ?? new Typesetter(grid, layout);
  typesetters.set(key, typesetter);
  mesh.geometry = typesetter.set("");
  return typesetter;
}

class Swapped {
  /** @type {Map<PbrMesh, Typesetter>} */ #letters = new Map();
  /** @type {PbrMesh[]} */ screens = [];
  /** @type {string | undefined} */ #text;
  #state = "";
  #node;
  #meshes;
  #films;

  /** @param {number} node @param {PbrMesh[]} meshes @param {Film[]} films */
  constructor(node, meshes, films) {
    this.#node = node;
    this.#films = films;
    this.#meshes = meshes.map((mesh) => ({ mesh, own: ownOf(mesh), wears: mesh.material.name }));
    for (const mesh of meshes.filter((found) => isMarked(found, "letters"))) {
      this.#letters.set(mesh, typesetterOf(mesh));
    }
    const plain = meshes.filter((mesh) => !this.#letters.has(mesh) && !isDouble(mesh));
    if (films.length) this.screens = addScreens(plain, films[0].texture);
    for (const mesh of [...meshes, ...this.screens]) mesh.visible = plain.includes(mesh);
  }

  /** Returns the meshes that came, went or changed shape. @param {RunView} view */
  show(view) {
    const [text, film] = [view.texts[this.#node], this.#film(view)];
    const worn = this.#meshes.map(({ own }) => this.#worn(view, own));
    const state = JSON.stringify([text, film?.entry.action, worn]);
    if (state === this.#state) return [];
    this.#state = state;
    for (const [mesh, typesetter] of text === this.#text ? [] : this.#letters) {
      mesh.geometry.dispose();
      mesh.geometry = typesetter.set(text ?? "");
    }
    this.#text = text;
    const isWritten = text !== undefined && this.#letters.size > 0;
    for (const [index, { mesh, wears }] of this.#meshes.entries()) {
      mesh.visible = !film && wears === worn[index] && this.#letters.has(mesh) === isWritten;
    }
    for (const screen of this.screens) {
      screen.visible = Boolean(film);
      if (film) screen.material.emissiveMap = film.texture;
    }
    return [...this.#meshes.map(({ mesh }) => mesh), ...this.screens];
  }

  /** A material that was not published leaves it as it is. @param {RunView} view @param {string} own */
  #worn(view, own) {
    const name = view.material(this.#node, own);
    return this.#meshes.some((one) => one.own === own && one.wears === name) ? name : own;
  }

  /** The one that was begun last, or else the first. @param {RunView} view */
  #film(view) {
    const begun = (/** @type {Film} */ { entry }) =>
      Number(view.progress(entry.action).run?.split(" ")[1] ?? -1);
    return this.#films.filter((film) => film.hasPicture).sort((a, b) => begun(b) - begun(a))[0];
  }
}

/** @param {PbrMesh} mesh */
const isDouble = (mesh) => markOf(mesh, "replaces") !== undefined;

export class SwapWriter {
  /** @type {Swapped[]} */ #objects = [];
  /** @type {unknown} */ #outfits;
  #films;

  /** Adds the films' screens to `meshes`. @param {Map<number, THREE.Object3D>} objects By node. @param {Film[]} films @param {PbrMesh[]} meshes */
  constructor(objects, films, meshes) {
    this.#films = films;
    for (const [node, object] of objects) {
      const all = /** @type {PbrMesh[]} */ (object.getObjectsByProperty("isMesh", true));
      const own = all.filter((mesh) => !isMarked(mesh, "scattered"));
      const shown = films.filter(({ entry }) => entry.node === node);
      if (shown.length || own.some((mesh) => isDouble(mesh) || isMarked(mesh, "letters"))) {
        this.#objects.push(new Swapped(node, own, shown));
      }
    }
    meshes.push(...this.#objects.flatMap(({ screens }) => screens));
  }

  /** @param {RunView} view */
  show(view) {
    const hasNewFrame = this.#films.filter((film) => film.follow(view)).length > 0;
    const changed = this.#objects.flatMap((object) => object.show(view));
    const outfits = changed.length ? JSON.stringify(view.outfits) : this.#outfits;
    const isRedressed = outfits !== this.#outfits;
    this.#outfits = outfits;
    return { changed, isRedressed, hasNewFrame };
  }
}
