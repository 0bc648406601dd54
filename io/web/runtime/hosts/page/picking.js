// Finds the thing that a click, a tap or a ray is meant for. All is in the scene's axes here.

import { Box2, Box3, Mesh, Raycaster, Vector2, Vector3 } from "three";
import { trianglesOf } from "./triangles.js";
import { Unseen } from "./unseen.js";

/**
 * @import { Ray } from "three"
 * @import { Page } from "./page.js"
 * @typedef {{ mesh: Mesh, node: number | undefined, thing: number | undefined }} Part
 * @typedef {{ thing: number, node: number, point: Vector3 }} Hit On a thing that can be used now.
 */

// Something seen and something solid, this many metres apart or less, make one wall.
const ONE_WALL = 0.3;
const MOST_TRIES = 40; // rays for one tap

export class Picker {
  #caster = new Raycaster();
  /** @type {Part[] | undefined} */ #parts;
  #page;
  #unseen;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    this.#unseen = new Unseen(page.visit.view);
  }

  /** Call this when the world may have changed. */
  forget() {
    this.#parts = undefined;
  }

  /** @param {Vector2} pixel */
  thingAt(pixel) {
    return this.hitAlong(this.rayThrough(pixel))?.thing;
  }

  /** At a pixel, or else the nearest that shows within reach. @param {Vector2} pixel @param {number} reach */
  hitNear(pixel, reach) {
    const direct = this.hitAlong(this.rayThrough(pixel));
    if (direct || !reach) return direct;
    const tried = new Set();
    for (const place of this.#edgesNear(pixel, reach)) {
      const square = `${Math.round(place.x / 2)} ${Math.round(place.y / 2)}`;
      const hit = tried.has(square) ? undefined : this.hitAlong(this.rayThrough(place));
      if (hit || tried.add(square).size > MOST_TRIES) return hit;
    }
    return undefined;
  }

  /**
   * What is only seen or only solid lets a ray through, unless it is part of a thing.
   * @param {Ray} ray @returns {Hit | undefined}
   */
  hitAlong(ray) {
    const parts = this.#allParts();
    const touchable = parts.filter(({ thing }) => thing !== undefined);
    const [first] = this.#hits(ray, touchable);
    if (!first || !this.#page.visit.usableSensors(first.thing).length) return undefined;
    const others = parts.filter(({ thing }) => thing === undefined);
    let [seenAt, solidAt] = [-Infinity, -Infinity];
    // What lies in the same plane as the thing does not hide it.
    for (const { node, distance } of this.#hits(ray, others, first.distance - 1e-4)) {
      if (this.#roleOf(node) !== "collider") seenAt = distance;
      if (this.#roleOf(node) !== "ghost") solidAt = distance;
      if (Math.abs(seenAt - solidAt) <= ONE_WALL) return undefined;
    }
    return /** @type {Hit} */ (first);
  }

  /** Where a ray first meets something solid, and which way that faces. @param {Ray} ray */
  solidAlong(ray) {
    const solids = this.#allParts().filter(({ node }) => this.#roleOf(node) !== "ghost");
    const [hit] = this.#hits(ray, solids);
    if (!hit?.face) return undefined;
    const normal = hit.face.normal.clone().transformDirection(hit.mesh.matrixWorld);
    return { point: hit.point, normal: normal.dot(ray.direction) > 0 ? normal.negate() : normal };
  }

  /** @param {number} thing */
  meshesOf(thing) {
    return this.#allParts().flatMap((part) => (part.thing === thing ? [part.mesh] : []));
  }

  /** @param {number} thing */
  boxOf(thing) {
    const box = new Box3();
    for (const { geometry, matrixWorld } of this.meshesOf(thing)) {
      if (!geometry.boundingBox) geometry.computeBoundingBox();
      box.union(new Box3().copy(geometry.boundingBox ?? box).applyMatrix4(matrixWorld));
    }
    return box;
  }

  /** None if the point is behind the camera. @param {Vector3} point */
  pixelOf(point) {
    const { x, y, z } = point.clone().project(this.#page.scenery.camera);
    if (Math.abs(z) > 1) return undefined;
    return new Vector2(((x + 1) * innerWidth) / 2, ((1 - y) * innerHeight) / 2);
  }

  /** The pixels round those of a box's corners that are before the camera. @param {Box3} box */
  outlineOf({ min, max }) {
    const corners = [min.x, max.x].flatMap((x) =>
      [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new Vector3(x, y, z))),
    );
    return new Box2().setFromPoints(corners.flatMap((corner) => this.pixelOf(corner) ?? []));
  }

  /** @param {Vector2} pixel */
  rayThrough({ x, y }) {
    const onScreen = new Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight);
    this.#caster.setFromCamera(onScreen, this.#page.scenery.camera);
    return this.#caster.ray.clone();
  }

  /**
   * Pixels just inside the edges of the things' triangles, the nearest first. Rays at fixed steps
   * round the finger would miss a wire.
   * @param {Vector2} pixel @param {number} reach
   */
  #edgesNear(pixel, reach) {
    const ray = this.rayThrough(pixel);
    const [point, middle] = [new Vector3(), new Vector3()];
    const found = [];
    for (const { mesh, thing } of this.#allParts()) {
      if (!this.#page.visit.usableSensors(thing).length) continue;
      for (const triangle of trianglesOf(mesh)) {
        const corners = [triangle.a, triangle.b, triangle.c];
        triangle.getMidpoint(middle);
        for (const [i, corner] of corners.entries()) {
          ray.distanceSqToSegment(corner, corners[(i + 1) % 3], undefined, point);
          const place = this.pixelOf(point.lerp(middle, 1e-3));
          if (place && place.distanceTo(pixel) <= reach) found.push(place);
        }
      }
    }
    return found.sort((a, b) => a.distanceTo(pixel) - b.distanceTo(pixel));
  }

  /** The nearest first. @param {Ray} ray @param {Part[]} parts */
  #hits(ray, parts, far = Infinity) {
    this.#caster.ray.copy(ray);
    this.#caster.far = far;
    const hitsOn = (/** @type {Part} */ part) =>
      this.#caster.intersectObject(part.mesh, false).map((hit) => ({ ...hit, ...part }));
    return parts.flatMap(hitsOn).sort((a, b) => a.distance - b.distance);
  }

  /** @param {number | undefined} node */
  #roleOf(node) {
    return node === undefined ? "ghost" : this.#page.visit.view.program.nodes[node].role;
  }

  #allParts() {
    if (this.#parts) return this.#parts;
    const { scenery, visit } = this.#page;
    /** @type {Omit<Part, "thing">[]} */
    const found = this.#unseen.placed(visit.view);
    scenery.scene.traverseVisible((mesh) => {
      if (mesh instanceof Mesh && !mesh.userData.unpickable) {
        found.push({ mesh, node: scenery.nodeOf(mesh) });
      }
    });
    this.#parts = found.map(({ mesh, node }) => {
      return { mesh, node, thing: node === undefined ? node : visit.thingOf(node) };
    });
    return this.#parts;
  }
}
