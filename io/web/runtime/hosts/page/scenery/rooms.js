// Fits a box to the walls around a place, so that a picture taken there serves the whole room.

import * as THREE from "three";

/** @import { PbrMesh } from "./meshes.js" */

const OPEN = 1e6; // the distance to a side that has no wall
const FAN = [-0.7, 0, 0.7].flatMap((a) => [-0.7, 0, 0.7].map((b) => [a, b]));
const FEWEST_HITS = 4; // of the fan, for a wall and not a piece of furniture

/** It stands upright, and its corners are in its own axes, from `place`. */
export class RoomBox {
  axes = new THREE.Matrix3();
  low = new THREE.Vector3().setScalar(-OPEN);
  high = new THREE.Vector3().setScalar(OPEN);

  /** @param {THREE.Vector3} place @param {PbrMesh[]} meshes */
  constructor(place, meshes) {
    this.place = place;
    /** @param {THREE.Vector3} way */
    const hitAlong = (way) => {
      const [hit] = new THREE.Raycaster(place, way.normalize()).intersectObjects(meshes, false);
      const normal = hit?.face?.normal.clone().transformDirection(hit.object.matrixWorld);
      return normal ? [{ offset: hit.point.sub(place), normal }] : [];
    };
    // Walls at right angles agree on four times their angle.
    const sum = new THREE.Vector2();
    for (let step = 0; step < 8; step++) {
      const [hit] = hitAlong(new THREE.Vector3().setFromCylindricalCoords(1, 0.8 * step, 0.1));
      const angle = hit && Math.abs(hit.normal.y) < 0.3 && Math.atan2(hit.normal.x, hit.normal.z);
      if (hit && angle !== false) sum.add({ x: Math.cos(4 * angle), y: Math.sin(4 * angle) });
    }
    this.axes.setFromMatrix4(new THREE.Matrix4().makeRotationY(Math.atan2(sum.y, sum.x) / 4));
    for (const axis of [0, 1, 2]) {
      const [out, x, y] = [0, 1, 2].map((step) =>
        new THREE.Vector3().setFromMatrix3Column(this.axes, (axis + step) % 3),
      );
      for (const corner of [this.high, this.low]) {
        const distances = FAN.map(([a, b]) =>
          out.clone().addScaledVector(x, a).addScaledVector(y, b),
        )
          .flatMap(hitAlong)
          .filter(({ normal }) => Math.abs(normal.dot(out)) > 0.8)
          .map(({ offset }) => offset.dot(out));
        const reach =
          distances.length < (axis === 1 ? 1 : FEWEST_HITS) ? OPEN : Math.max(...distances);
        corner.setComponent(axis, corner === this.high ? reach : -reach);
        out.negate();
      }
    }
  }
}
