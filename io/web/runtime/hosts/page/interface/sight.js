// Works out whether the visitor could click a thing, by turning or by orbiting, and from where.

import { Ray, Vector3 } from "three";
import * as m from "../../../space/matrices.js";
import { fromScene, toScene } from "../axes.js";
import { trianglesOf } from "../triangles.js";

/**
 * @import { Page } from "../page.js"
 * @typedef {{ eye: Vector3, point: Vector3 }} Sight In the scene's axes.
 */

const POINTS = 12; // of a thing's surface that are tried, besides its middle

/**
 * It yields after each ray, so that the work can be spread over frames.
 * @param {Page} page @param {number} thing
 * @returns {Generator<void, Sight | undefined>}
 */
export function* searchSight({ picker, visit }, thing) {
  const meshes = picker.meshesOf(thing);
  if (!meshes.length) return undefined;
  const points = [picker.boxOf(thing).getCenter(new Vector3())];
  for (const mesh of meshes.slice(0, POINTS)) {
    for (const triangle of trianglesOf(mesh, Math.ceil(POINTS / meshes.length))) {
      points.push(triangle.getMidpoint(new Vector3()));
    }
  }
  const others = visit.orbit?.placesAround(fromScene(points[0])) ?? [];
  for (const eye of [m.origin(visit.eye()), ...others].map(toScene)) {
    for (const point of points) {
      const ray = new Ray(eye, point.clone().sub(eye).normalize());
      if (picker.hitAlong(ray)?.thing === thing) return { eye, point };
      yield;
    }
  }
  return undefined;
}

/** @param {Page} page @param {number} thing */
export function findSight(page, thing) {
  const search = searchSight(page, thing);
  for (;;) {
    const { done, value } = search.next();
    if (done) return value;
  }
}
