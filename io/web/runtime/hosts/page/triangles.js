// The triangles of a mesh where they are in the scene now, however it is bent or repeated.

import { InstancedMesh, Matrix4, Triangle } from "three";

/**
 * It yields one object again and again.
 * @param {import("three").Mesh} mesh
 * @param {number} most If there are more, so many are taken at even steps.
 */
export function* trianglesOf(mesh, most = Infinity) {
  const { index, attributes } = mesh.geometry;
  const each = Math.floor((index ?? attributes.position).count / 3);
  const count = each * (mesh instanceof InstancedMesh ? mesh.count : 1);
  const [triangle, instance] = [new Triangle(), new Matrix4()];
  for (let at = 0; at < count; at += Math.max(count / most, 1)) {
    if (mesh instanceof InstancedMesh) mesh.getMatrixAt(Math.floor(at / each), instance);
    for (const [i, corner] of [triangle.a, triangle.b, triangle.c].entries()) {
      const place = 3 * (Math.floor(at) % each) + i;
      mesh.getVertexPosition(index ? index.getX(place) : place, corner);
      corner.applyMatrix4(instance).applyMatrix4(mesh.matrixWorld);
    }
    yield triangle;
  }
}
