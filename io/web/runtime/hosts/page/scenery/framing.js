// Frames the picture as Blender's camera does.

import * as THREE from "three";

/** @typedef {{ orthographic: boolean, fit: string, span: number, shift: number[], near: number, far: number, isWide: boolean }} Framing scene/publishing/reading/cameras.py's. */

export class FramedCamera {
  #perspective = new THREE.PerspectiveCamera(60, 1, 0.05, 5000);
  #orthographic = new THREE.OrthographicCamera();
  /** @type {THREE.PerspectiveCamera | THREE.OrthographicCamera} */
  camera = this.#perspective;
  aspect = 1;

  /** @param {Framing | undefined} framing @param {number} angle @param {number} zoom */
  frame(framing, angle, zoom) {
    const span = 2 * Math.tan(THREE.MathUtils.degToRad(angle) / 2);
    const plain = {
      orthographic: false,
      fit: "VERTICAL",
      span,
      shift: [0, 0],
      near: 0.05,
      far: 5000,
      isWide: false,
    };
    const { orthographic, fit, shift, near, far, isWide, span: side } = framing ?? plain;
    const fitsWidth = fit === "HORIZONTAL" || (fit === "AUTO" && this.aspect >= 1);
    let height = fitsWidth ? side / this.aspect : side;
    // An upright screen would show only a strip of a picture that was composed to be wide.
    if (isWide && this.aspect < 1)
      height = Math.min(side / this.aspect, orthographic ? Infinity : Math.max(side, 2));
    const width = height * this.aspect;
    const [x, y] = shift.map((part) => part * side);
    if (orthographic) {
      const edges = {
        left: x - width / 2,
        right: x + width / 2,
        bottom: y - height / 2,
        top: y + height / 2,
      };
      this.camera = Object.assign(this.#orthographic, edges, { near, far, zoom });
    } else {
      const fov = THREE.MathUtils.radToDeg(2 * Math.atan(height / 2));
      this.#perspective.setViewOffset(width, height, x, -y, width, height);
      this.camera = Object.assign(this.#perspective, { fov, near, far });
    }
    this.camera.updateProjectionMatrix();
  }
}
