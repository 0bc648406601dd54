// Makes pixels as Cycles does: it averages the light around each, and only then applies the view
// transform. Pass 0 is one multisampled picture, for what moves. The passes after it replace that
// with the mean of many pictures, each of which is shifted by a part of a pixel.

import * as THREE from "three";
import { FullScreenQuad } from "three/addons/postprocessing/Pass.js";
import { COVER, FILTER, PRESENT } from "./shaders/antialiasing.js";

const FILTER_RADIUS = 1.5; // in pixels, at Cycles' default width

/** For each pass, in sixteenths of a pixel from its middle. Both halves cover the pixel evenly. */
const SPOTS = [0, 0, -3, -5, 5, -3, 3, 5, -5, 3, -7, -1, 1, -7, 7, 1, -1, 7];

export const MOST_PASSES = SPOTS.length / 2 - 1;

/** Blackman and Harris's window. @param {number} away From a pixel's middle. */
function weightAt(away) {
  const terms = [0.35875, 0.48829, 0.14128, 0.01168];
  const angle = (Math.PI * away) / FILTER_RADIUS;
  return terms.reduce((sum, term, index) => sum + term * Math.cos(index * angle), 0);
}

/** @param {string} fragmentShader @param {Record<string, THREE.IUniform>} uniforms */
const quad = (fragmentShader, uniforms) =>
  new FullScreenQuad(
    new THREE.ShaderMaterial({ vertexShader: COVER, fragmentShader, uniforms, depthTest: false }),
  );

/** @param {THREE.RenderTargetOptions} options */
const target = (options) =>
  new THREE.WebGLRenderTarget(1, 1, { type: THREE.HalfFloatType, ...options });

export class Antialiasing {
  #multisampled = target({ samples: 4, resolveDepthBuffer: false });
  #shifted = target({});
  #mean = target({ depthBuffer: false });
  #weight = 0; // of all that is in the mean
  /** @type {WebGLSync | null} */ #fence = null;
  #taps = {
    drawn: { value: this.#shifted.texture },
    across: { value: new THREE.Vector3() },
    up: { value: new THREE.Vector3() },
  };
  #filter = quad(FILTER, this.#taps);
  #present;
  #pass;
  #renderer;

  /** @param {THREE.WebGLRenderer} renderer @param {Record<string, THREE.IUniform>} uniforms The materials' and the highlight's. */
  constructor(renderer, uniforms) {
    this.#renderer = renderer;
    this.#pass = uniforms.pass;
    renderer.domElement.addEventListener("webglcontextlost", () => {
      this.#fence = null;
    });
    this.#present = quad(PRESENT, { ...uniforms, mean: { value: this.#mean.texture } });
    Object.assign(this.#filter.material, {
      blending: THREE.CustomBlending,
      blendSrc: THREE.ConstantAlphaFactor,
      blendDst: THREE.OneMinusConstantAlphaFactor,
    });
  }

  /** @param {number} pass @param {THREE.Camera} camera @param {() => void} draw */
  add(pass, camera, draw) {
    const [renderer, lens] = [this.#renderer, camera.projectionMatrix.clone()];
    const size = renderer.getDrawingBufferSize(new THREE.Vector2());
    const drawn = pass ? this.#shifted : this.#multisampled;
    for (const one of [drawn, this.#mean]) one.setSize(size.x, size.y);
    const spot = new THREE.Vector2().fromArray(SPOTS, 2 * pass).divideScalar(16);
    const { x, y } = spot.clone().divide(size).multiplyScalar(-2);
    camera.projectionMatrix.premultiply(new THREE.Matrix4().makeTranslation(x, y, 0));
    this.#pass.value = pass;
    renderer.setRenderTarget(drawn);
    draw();
    this.#pass.value = 0;
    camera.projectionMatrix.copy(lens);
    this.#mixIn(drawn.texture, spot, pass <= 1);
  }

  /** After passes that `isBusy` is to wait for. */
  send() {
    const gl = this.#gl;
    gl.deleteSync(this.#fence);
    this.#fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
  }

  /** A browser would queue any number of passes, and show the visitor's next move behind them. */
  get isBusy() {
    const [gl, fence] = [this.#gl, this.#fence];
    return fence !== null && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED;
  }

  get #gl() {
    return /** @type {WebGL2RenderingContext} */ (this.#renderer.getContext());
  }

  /** Puts the mean on the canvas. */
  present() {
    this.#renderer.setRenderTarget(null);
    this.#present.render(this.#renderer);
  }

  /** @param {THREE.Texture} texture @param {THREE.Vector2} spot @param {boolean} isFirst */
  #mixIn(texture, spot, isFirst) {
    const [renderer, { drawn, across, up }] = [this.#renderer, this.#taps];
    let weight = 1;
    for (const [axis, { value }] of [across, up].entries()) {
      value.fromArray([-1, 0, 1].map((step) => weightAt(step + spot.getComponent(axis))));
      weight *= value.manhattanLength();
      value.divideScalar(value.manhattanLength());
    }
    this.#weight = weight + (isFirst ? 0 : this.#weight);
    [drawn.value, this.#filter.material.blendAlpha] = [texture, weight / this.#weight];
    renderer.setRenderTarget(this.#mean);
    renderer.autoClear = isFirst;
    this.#filter.render(renderer);
    renderer.autoClear = true;
  }
}
