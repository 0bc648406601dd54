// Between the engine's axes, which have z up, and those of three.js, which have y up.

import { Matrix4, Vector3 } from "three";
import * as m from "../../space/matrices.js";

/** @param {Vec3} point */
export const toScene = ([x, y, z]) => new Vector3(x, z, -y);

/** @type {(point: Vector3) => Vec3} */
export const fromScene = ({ x, y, z }) => [x, -z, y];

/** The matrix that puts a thing into the scene. Its own axes stay the engine's. @param {Matrix} matrix */
export const sceneMatrix = (matrix) =>
  new Matrix4().fromArray([...m.product(m.Z_TO_Y, matrix), 0, 0, 0, 1]).transpose();
